#include "config.h"

#include "testbench/supervisor/hang-detect.h"

#include "util/file.h"
#include "util/process-info.h"

#include <dirent.h>
#include <linux/futex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#define THREADS_PER_SHARE 8
/* Looks are far closer than this. A machine that is paused may charge the pause to its threads. */
#define MAX_SECONDS_PER_LOOK 0.25
/* For each second of the limit on spinning. Looks are a tenth of a second apart. */
#define CHURNING_LOOKS 3

struct thread_clock {
	long id;
	uint64_t nanoseconds; /* on a CPU in all its life, at the last look */
	double used;	      /* the seconds of that which fall in the stretch */
};

/* The numbers that begin a file of /proc; zeros where there are none. */
static void read_numbers(int pid, long thread, const char *name, uint64_t *numbers, size_t count)
{
	char *path = text_format("/proc/%d/task/%ld/%s", pid, thread, name);
	char *text = file_read(path, 4096, NULL), *rest = text;

	for (size_t i = 0; i < count; i++)
		numbers[i] = text ? strtoull(rest, &rest, 0) : 0;
	free(text);
	free(path);
}

/* Whether no other process can reach the memory at @p address. */
static bool is_private(int pid, uint64_t address)
{
	char *path = text_format("/proc/%d/maps", pid);
	char *maps = file_read(path, SIZE_MAX, NULL), *rest = maps;
	bool found = false;

	for (char *line; !found && (line = strsep(&rest, "\n")) && *line;) {
		uint64_t start = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);

		found = address >= start && address < end && text_starts_with(line, " rw-p");
	}
	free(maps);
	free(path);
	return found;
}

/* Whether it waits, with no time limit, for something that only another of the threads can do. */
static bool is_asleep(int pid, long thread)
{
	enum {
		CALL,
		ADDRESS,
		OPERATION,
		VALUE,
		TIMEOUT,
		WORDS
	};
	uint64_t words[WORDS];

	read_numbers(pid, thread, "syscall", words, WORDS);

	int command = (int)words[OPERATION] & FUTEX_CMD_MASK;

	if (words[CALL] != SYS_futex || words[TIMEOUT] ||
	    (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET))
		return false;
	/* pthread_join() does not say that its futex is private, and a damaged lock may not. */
	return words[OPERATION] & FUTEX_PRIVATE_FLAG || is_private(pid, words[ADDRESS]);
}

/* A thread that has just ended reads as 0, and a new one may have the id of an old one. */
static double seconds_used(struct hang_detector *hang_detector, long thread, uint64_t nanoseconds)
{
	for (size_t i = 0; i < hang_detector->n_threads; i++) {
		struct thread_clock *clock = &hang_detector->threads[i];

		if (clock->id != thread)
			continue;
		if (nanoseconds < clock->nanoseconds)
			clock->used = 0;
		else
			clock->used += fmin((double)(nanoseconds - clock->nanoseconds) / 1e9,
					    MAX_SECONDS_PER_LOOK);
		clock->nanoseconds = nanoseconds;
		return clock->used;
	}
	*PUSH(hang_detector->threads, hang_detector->n_threads) =
		(struct thread_clock){.id = thread, .nanoseconds = nanoseconds};
	return 0;
}

/* Threads that spin together each get only a part of a core. A large crowd is slow even if sound.
 */
static double count_shares(const struct hang_detector *hang_detector)
{
	return fmax(process_count_cores(), (double)hang_detector->n_threads / THREADS_PER_SHARE);
}

static void look_for_churn(struct hang_detector *hang_detector, int pid, const long *awake,
			   size_t n_awake)
{
	struct thread_dump thread_table;

	if (!hang_detector->is_crowd || hang_detector->spin_limit <= 0 ||
	    !watch_read_thread_table(hang_detector->watch, pid, &thread_table))
		return;
	churn_look(&hang_detector->churn, &thread_table, awake, n_awake);
	if (hang_detector->churn.looks > hang_detector->spin_limit * CHURNING_LOOKS)
		hang_detector->verdict = HANG_DETECTOR_CHURNING;
}

/* The threads are not read at one instant, so it takes two looks with no turn on a CPU between. */
static void look(struct hang_detector *hang_detector, int pid)
{
	char *path = text_format("/proc/%d/task", pid);
	DIR *threads = opendir(path);
	long *awake = NULL;
	size_t n_awake = 0;
	uint64_t turns = 0;
	double together = 0;

	for (const struct dirent *entry; threads && (entry = readdir(threads));) {
		enum {
			RUNNING,
			WAITING,
			TURNS,
			WORDS
		};
		long thread = strtol(entry->d_name, NULL, 10);
		uint64_t words[WORDS];

		if (thread <= 0)
			continue;
		if (!is_asleep(pid, thread))
			*PUSH(awake, n_awake) = thread;
		read_numbers(pid, thread, "schedstat", words, WORDS);
		turns += words[TURNS];
		if (hang_detector->spin_limit <= 0)
			continue;

		double used = seconds_used(hang_detector, thread, words[RUNNING]);

		together += used;
		if (used > hang_detector->spin_limit)
			hang_detector->verdict = HANG_DETECTOR_SPINNING;
	}
	if (!hang_detector->verdict &&
	    together > hang_detector->spin_limit * count_shares(hang_detector))
		hang_detector->verdict = HANG_DETECTOR_CROWDING;
	look_for_churn(hang_detector, pid, awake, n_awake);
	if (!n_awake && turns && turns == hang_detector->turns)
		hang_detector->verdict = HANG_DETECTOR_ASLEEP;
	hang_detector->turns = n_awake ? 0 : turns;
	free(awake);
	if (threads)
		closedir(threads);
	free(path);
}

bool hang_detector_is_proven(struct hang_detector *hang_detector, int pid)
{
	char *error = NULL;
	/* A journal that cannot be read is reported when the scenario has ended. */
	bool deadlocked = !hang_detector->ignores_locks &&
			  watch_read(hang_detector->watch, &error) == 0 &&
			  watch_is_deadlocked(hang_detector->watch);

	free(error);
	look(hang_detector, pid);
	return deadlocked || hang_detector->verdict != HANG_DETECTOR_UNPROVEN;
}

void hang_detector_reset(struct hang_detector *hang_detector)
{
	free(hang_detector->threads);
	churn_clear(&hang_detector->churn);
	*hang_detector = (struct hang_detector){.watch = hang_detector->watch,
						.ignores_locks = hang_detector->ignores_locks,
						.is_crowd = hang_detector->is_crowd};
}

void hang_detector_explain(const struct hang_detector *hang_detector, struct finding *death)
{
	if (strcmp(death->kind, "timeout") != 0)
		return;
	if (hang_detector->verdict == HANG_DETECTOR_SPINNING) {
		text_replace(
			&death->message,
			"a thread has used %g seconds of CPU time, and no request has returned",
			hang_detector->spin_limit);
	} else if (hang_detector->verdict == HANG_DETECTOR_CROWDING) {
		text_replace(
			&death->message,
			"the threads have used %g seconds of CPU time for each core, and no request has returned",
			hang_detector->spin_limit);
	} else if (hang_detector->verdict == HANG_DETECTOR_CHURNING) {
		text_replace(
			&death->message,
			"the threads only lock, wait and yield, round and round, and no request returns");
	} else if (hang_detector->verdict == HANG_DETECTOR_ASLEEP) {
		text_replace(&death->kind, "deadlock");
		text_replace(&death->message,
			     "every thread waits, and nothing is left that could wake one");
		text_replace(
			&death->hint,
			"look for a path that leaves without its unlock, signal or post, and for a wait that does not check its condition first");
	}
}
