#include "config.h"

#include "testbench/supervisor/hang-proof.h"

#include "util/proc.h"

#include <dirent.h>
#include <stdlib.h>

struct thread_sample *threads_sample(int pid, size_t *count)
{
	char *path = text_format("/proc/%d/task", pid);
	DIR *listing = opendir(path);
	struct thread_sample *threads = NULL;

	*count = 0;
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		long id = strtol(entry->d_name, NULL, 10);
		uint64_t words[3]; /* time on a CPU, time waiting for one, and turns */

		if (id <= 0)
			continue;

		bool asleep = proc_thread_awaits_sibling(pid, (pid_t)id);

		proc_read_numbers(pid, (pid_t)id, "schedstat", words, ARRAY_SIZE(words));
		*PUSH(threads, *count) = (struct thread_sample){id, asleep, words[0], words[2]};
	}
	if (listing)
		closedir(listing);
	free(path);
	return threads;
}

enum hang hang_prove(struct hang_prover *prover, const struct thread_sample *threads, size_t count)
{
	uint64_t earlier_turns = prover->turns;
	bool all_asleep = true;
	char *error = NULL;
	/* A journal that cannot be read is reported when the scenario has ended. */
	bool has_cycle = !prover->ignores_locks && watch_read(prover->watch, &error) == 0 &&
			 watch_is_deadlocked(prover->watch);

	free(error);
	prover->turns = 0;
	for (size_t i = 0; i < count; i++) {
		all_asleep &= threads[i].is_asleep;
		prover->turns += threads[i].turns;
	}
	if (!all_asleep)
		prover->turns = 0;
	/* The threads are not read at one instant, so it takes two samples with no turn between. */
	if (prover->turns && prover->turns == earlier_turns)
		return HANG_ALL_ASLEEP;
	return has_cycle ? HANG_LOCK_CYCLE : HANG_NONE;
}

void hang_explain(enum hang hang, double seconds, struct finding *finding)
{
	if (finding->rule != RULE_TIMEOUT)
		return;
	if (hang == HANG_SPIN) {
		text_replace(
			&finding->message,
			"a thread, or each core, has used %g seconds of CPU time, and no request has returned",
			seconds);
	} else if (hang == HANG_LIVELOCK) {
		text_replace(
			&finding->message,
			"the threads only lock, wait and yield, round and round, and no request returns");
	} else if (hang == HANG_ALL_ASLEEP) {
		finding_set_rule(finding, RULE_DEADLOCK);
		text_replace(&finding->message,
			     "every thread waits, and nothing is left that could wake one");
		text_replace(
			&finding->hint,
			"look for a path that leaves without its unlock, signal or post, and for a wait that does not check its condition first");
	}
}
