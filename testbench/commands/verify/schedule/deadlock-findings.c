#include "config.h"

#include "testbench/commands/verify/schedule/deadlock-findings.h"

#include <stdlib.h>

static const struct stuck *find_stuck(const struct schedule_log *log, uint32_t task)
{
	for (size_t i = 0; i < log->n_stuck; i++)
		if (log->stuck[i].at.task == task)
			return &log->stuck[i];
	return NULL;
}

/* Follows who waits for whom, to a thread that waits for no other, or to one on a cycle. */
static const struct stuck *follow(const struct schedule_log *log, const struct stuck *stuck)
{
	for (size_t i = 0; i < log->n_stuck; i++) {
		const struct stuck *next = stuck->wait == WAIT_LOCK || stuck->wait == WAIT_THREAD
						   ? find_stuck(log, stuck->other)
						   : NULL;

		if (!next)
			break;
		stuck = next;
	}
	return stuck;
}

static size_t last_move_of(const struct schedule_log *log, uint32_t task)
{
	size_t i = log->n_moves;

	while (i && log->moves[i - 1].task != task)
		i--;
	return i;
}

/* A thread that waits for a signal while it keeps a lock from others is a matter of locks. */
static int weight_of(const struct schedule_log *log, const struct stuck *stuck)
{
	if (log->end == SCHEDULE_LIVELOCK)
		return stuck->wait != WAIT_NONE ? 0 : stuck->at.kind == TASK_CALLER ? 2 : 1;
	if (stuck->wait == WAIT_LOCK)
		return follow(log, stuck)->wait == WAIT_LOCK ? 3 : 2;
	return stuck->wait == WAIT_SIGNAL;
}

/*
 * The thread whose line says most. Of equals it is the last to have moved, which closed the cycle.
 */
static const struct stuck *find_most_relevant(const struct schedule_log *log)
{
	const struct stuck *best = log->stuck;

	for (const struct stuck *stuck = best + 1; stuck < log->stuck + log->n_stuck; stuck++) {
		int lead = weight_of(log, stuck) - weight_of(log, best);

		if (lead > 0 || (lead == 0 && last_move_of(log, stuck->at.task) >
						      last_move_of(log, best->at.task)))
			best = stuck;
	}
	return best->wait == WAIT_LOCK ? follow(log, best) : best;
}

static bool is_lost_wake_up(const struct schedule_log *log)
{
	for (size_t i = 0; i < log->n_stuck; i++)
		if (log->stuck[i].wait == WAIT_LOCK)
			return false;
	return find_most_relevant(log)->wait == WAIT_SIGNAL;
}

void deadlock_add_finding(const struct schedule_log *log, struct findings *findings)
{
	struct finding *finding;

	if (log->end == SCHEDULE_LIVELOCK)
		finding = findings_append(
			findings, RULE_LIVELOCK,
			"the threads keep running, in fair turns, and nothing gets done");
	else if (is_lost_wake_up(log))
		finding =
			findings_append(findings, RULE_LOST_WAKEUP,
					"a thread waits for a signal that nobody is left to give");
	else
		finding =
			findings_append(findings, RULE_DEADLOCK, "every thread waits for another");
	finding->hint = xstrdup(rule_get(finding->rule)->hint);
}

static void describe_wait(const struct stuck *stuck, struct task_names *task_names, char **text)
{
	const char *other =
		stuck->other == stuck->at.task ? "it" : task_names_task(task_names, stuck->other);

	if (stuck->wait == WAIT_LOCK)
		text_append(text, ", for the lock that %s took%s%s", other,
			    task_names_at(task_names, stuck->other_stack),
			    stuck->other_ended ? " and never gave back" : "");
	else if (stuck->wait == WAIT_SIGNAL && stuck->other_stack)
		text_append(text, "; the last signal came from %s%s",
			    task_names_task(task_names, stuck->other),
			    task_names_at(task_names, stuck->other_stack));
	else if (stuck->wait == WAIT_SIGNAL)
		text_append(text, "; there has been no signal");
	else if (stuck->wait == WAIT_THREAD)
		text_append(text, ", for %s to end", other);
	else if (stuck->wait == WAIT_DEVICE)
		text_append(text, ", behind a user event that is not set");
}

void deadlock_explain(const struct schedule_log *log, struct task_names *task_names,
		      struct finding *finding)
{
	for (const struct stuck *stuck = log->stuck; stuck < log->stuck + log->n_stuck; stuck++) {
		text_append(&finding->detail, "%s %s %s%s",
			    task_names_task(task_names, stuck->at.task),
			    stuck->wait == WAIT_NONE	 ? "goes round and round, now in"
			    : stuck->wait == WAIT_UNSEEN ? "waits in a system call, after"
							 : "waits in",
			    task_names_call(task_names, &stuck->at),
			    task_names_at(task_names, stuck->at.stack));
		describe_wait(stuck, task_names, &finding->detail);
		text_append(&finding->detail, "\n");
	}
	if (log->n_stuck == SCHEDULE_MAX_STUCK)
		text_append(&finding->detail, "only the first %d threads are listed\n",
			    SCHEDULE_MAX_STUCK);
	if (!log->n_stuck)
		return;

	const struct stuck *first = find_most_relevant(log), *stuck = first;

	finding->where = xstrdup(task_names_where(task_names, first->at.stack));
	/* A cycle of locks has a side for each thread on it, as on free threads. */
	for (size_t i = 0;
	     i < log->n_stuck && stuck && stuck->wait == WAIT_LOCK && (!i || stuck != first); i++) {
		finding_add_side(finding, task_names_where(task_names, stuck->at.stack));
		stuck = find_stuck(log, stuck->other);
	}
}

void deadlock_add_cycle(const struct schedule_log *log, struct task_names *task_names,
			struct findings *findings)
{
	struct finding *finding = findings_append(
		findings, RULE_LOCK_ORDER,
		"%u locks are taken in orders that form a cycle, though no schedule that was steered at it deadlocked",
		log->n_cycle);

	finding->where = xstrdup(task_names_where(task_names, log->cycle[0].stack));
	for (size_t i = 0; i < log->n_cycle; i++)
		text_append(&finding->detail,
			    "a thread takes lock %c%s while it holds lock %c, taken%s\n",
			    (char)('A' + (i + 1) % log->n_cycle),
			    task_names_at(task_names, log->cycle[i].stack), (char)('A' + i),
			    task_names_at(task_names, log->cycle[i].held_stack));
}
