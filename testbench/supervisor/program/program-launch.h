/* Running someone's program under the layer. */
#ifndef PROGRAM_PROGRAM_LAUNCH_H
#define PROGRAM_PROGRAM_LAUNCH_H

#include "testbench/supervisor/program/layer-environment.h"

struct trace_outcome {
	int pid;
	int exit_status; /* as a shell gives it: 128 plus the signal, if one ended the program */
	int signal;	 /* that ended it, or 0 */
	bool timed_out;
	int interrupted; /* a signal that told clrig itself to stop meanwhile, or 0 */
	double seconds;
};

enum trace_result {
	TRACE_RAN,
	TRACE_BAD_PROGRAM = 2, /* these two are clrig's exit statuses */
	TRACE_BAD_MACHINE = 3,
};

/*
 * Runs @p argv, found by PATH, with clrig's standard streams, and passes signals on to it. Returns
 * once it and all its descendants have ended; after @p timeout seconds, unless that is 0, they are
 * killed. The caller must have no other children meanwhile.
 */
enum trace_result trace_launch(const struct trace_setup *setup, char *const *argv, double timeout,
			       struct trace_outcome *outcome, char **error);

/*
 * After a run: fails, with the cause and the cure, unless the layer checked in and every journal
 * is whole. That is exit status 3. @p program is what was run.
 */
int trace_confirm(const struct trace_setup *setup, const char *program, char **error);

/* The same, but it passes if it finds no cause: the program may have ended before its first call.
 */
int trace_find_obstacle(const struct trace_setup *setup, const char *program, char **error);

/* Such as "exited with status 1" or "was killed by SIGSEGV". Release it with free(). */
char *trace_describe(const struct trace_outcome *outcome);
char *trace_describe_signal(int signal);

#endif
