/* From a folder of journals to findings, while the processes run or after they have ended. */
#ifndef PROGRAM_JOURNAL_WATCH_H
#define PROGRAM_JOURNAL_WATCH_H

#include "testbench/finding/suppressions.h"
#include "testbench/report/report.h"
#include "testbench/supervisor/program/thread-dump.h"

#define WATCH_EVERY_SCENARIO UINT64_MAX

struct watch;

/* @p suppressions may be NULL, and must outlast the watch. */
struct watch *watch_new(const char *folder, struct suppressions *suppressions);
void watch_free(struct watch *watch);

/* Where kernels are looked for first. @p path must outlast the watch. */
void watch_name_kernel_file(struct watch *watch, const char *path);

/* Reads what has been written since the last time. Failure is the machine's fault. */
int watch_read(struct watch *watch, char **error);

/*
 * Moves the violations that have been read for @p scenario, but for those suppressed, to
 * @p findings. A process with no scenarios has scenario 0.
 *
 * @p evidence gets what is no defect in itself, such as the calls that OpenCL refused, oldest
 * first. Show it only beside a failure.
 */
void watch_take(struct watch *watch, uint64_t scenario, struct findings *findings,
		struct findings *evidence);

/* Puts @p evidence into a failure's detail. If it has no `where` or hint, it gets the first's. */
void watch_attach_evidence(struct finding *failure, const struct findings *evidence);

/*
 * For a process that hangs, was killed, crashed or called exit(), after watch_read(): adds to
 * @p failure the stack of the crash, each thread's last call and the locks that it holds or waits
 * for, and sets `where`. If the threads can be shown to wait for ever, the kind becomes "deadlock".
 * A @p pid of 0 picks the worst of those that neither exited nor crashed. False if nothing is known
 * about it.
 */
bool watch_explain(struct watch *watch, int pid, struct finding *failure);

/* How a process ended, as far as is known. */
struct process_end {
	int pid;
	const char *name; /* lasts as long as the watch */
	int signal;	  /* of its crash, or else the one that killed it; or 0 */
	bool handled;	  /* a handler of its own ended it after the crash */
	bool by_layer;
};

/* Of the processes that watch_read() has met, oldest first. False past the last. */
bool watch_get_end(const struct watch *watch, size_t index, struct process_end *end);

/* Merges the `crash` of the process at that index, called @p name, into @p findings. */
void watch_add_crash(struct watch *watch, size_t index, const char *name,
		     struct findings *findings);

/*
 * Whether any running process has a cycle of locks, or a thread that waits for a lock whose holder
 * has ended or returned to the rig. It saves waiting for a timeout. Call watch_read() first.
 */
bool watch_is_deadlocked(struct watch *watch);

/* The same, and no thread of that process is still running, so it will do nothing more. */
bool watch_is_all_blocked(struct watch *watch);

/*
 * Reads the thread table of a running process. Release it with thread_dump_clear(). False if it has
 * none.
 */
bool watch_read_thread_table(struct watch *watch, int pid, struct thread_dump *thread_table);

/* Whether an error has been read for @p scenario, and not yet taken. */
bool watch_has_error(const struct watch *watch, uint64_t scenario);

/* Forgets a process that has ended and been explained, so that long campaigns stay small. */
void watch_forget(struct watch *watch, int pid);

#define UNCHECKED_LEAKS "leaks, in a process that did not end by exit()"

struct watch_totals {
	uint64_t calls, commands;
	size_t unfinished; /* processes that did not reach the end of exit(), where leaks are found
			    */
};

/* Over the processes that used OpenCL, however they ended, but for those that are forgotten. */
struct watch_totals watch_get_totals(const struct watch *watch);

/* Adds what went unchecked. */
void watch_report(const struct watch *watch, struct report *report);

#endif
