#include "config.h"

#include "testbench/commands/verify/schedule/parallel-search.h"

#include "util/child.h"
#include "util/cores.h"
#include "util/digest.h"
#include "util/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SEARCHERS 256
#define MAX_AHEAD 4096
#define POLL_US 4000
/* SIGTERM would set the reaper on the whole run. */
#define STOP_SIGNAL SIGHUP

struct searcher_outcome {
	_Atomic uint64_t number; /* of the schedule, from 1; written last */
	uint64_t schedule;	 /* its digest */
	enum searcher_answer answer;
	struct schedule_summary summary;
	enum rule rule; /* of a failure */
	char message[512], where[256];
};

/* In shared memory. Schedules are numbered from the start. */
struct searcher_shm {
	_Atomic uint64_t claimed, asked;
	atomic_uint warm;
	atomic_bool is_over;
	struct searcher_outcome outcomes[MAX_AHEAD];
};

struct searchers {
	struct searcher_shm *shm;
	pid_t pids[MAX_SEARCHERS]; /* 0 once it has been waited for */
	size_t count;
	const struct searcher_outcome *last;
};

/* In its own process. */
struct searcher {
	struct searcher_shm *shm;
	struct schedule_generator generator;
	struct schedule schedule;
	struct schedule_runner *runner;
	uint64_t generated;
	uint64_t *seen; /* digests of the warnings that the search has been made to see */
	size_t n_seen;
	bool has_final_answer;
};

static bool is_new(struct searcher *searcher, uint64_t digest)
{
	for (size_t i = 0; i < searcher->n_seen; i++)
		if (searcher->seen[i] == digest)
			return false;
	*PUSH(searcher->seen, searcher->n_seen) = digest;
	return true;
}

static bool has_new_finding(struct searcher *searcher, const struct findings *findings)
{
	bool any = false;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		any |= is_new(searcher,
			      digest_text(digest_text(0, finding->kind) + finding->severity,
					  finding->where));
	}
	return any;
}

static enum searcher_answer judge(struct searcher *searcher)
{
	const struct schedule_runner *runner = searcher->runner;
	const struct run_result *run_result = &runner->run_result;
	bool matters = run_result->ending.kind != ENDING_DONE;

	if (runner->failure)
		return SEARCHER_FAILED;
	if (runner->lost)
		return SEARCHER_GAVE_UP;
	matters |= has_new_finding(searcher, &run_result->violations);
	matters |= has_new_finding(searcher, &run_result->symptoms);
	matters |= has_new_finding(searcher, &run_result->failures);
	matters |= runner->log.n_cycle && is_new(searcher, runner_digest_cycle(runner));
	return matters ? SEARCHER_NO_ANSWER : SEARCHER_PASSED;
}

static void describe_failure(const struct finding *failure, struct searcher_outcome *outcome)
{
	outcome->rule = failure->rule;
	snprintf(outcome->message, sizeof(outcome->message), "%s", failure->message);
	snprintf(outcome->where, sizeof(outcome->where), "%s",
		 failure->where ? failure->where : "");
}

/* @return whether to go on */
static bool run_next(struct searcher *searcher)
{
	struct searcher_shm *shm = searcher->shm;
	uint64_t number = ++shm->claimed, cost = searcher->runner->cost;
	struct searcher_outcome *outcome = &shm->outcomes[number % MAX_AHEAD];

	while (!shm->is_over && !interrupt_signal() && number >= shm->asked + MAX_AHEAD)
		usleep(POLL_US);
	while (searcher->generated < number)
		searcher->generated += generator_next(&searcher->generator, &searcher->schedule);
	if (shm->is_over || !runner_run(searcher->runner, &searcher->schedule))
		return false;

	enum searcher_answer answer = judge(searcher);

	if (answer == SEARCHER_FAILED)
		describe_failure(searcher->runner->failure, outcome);
	outcome->answer = answer;
	outcome->schedule = schedule_digest(&searcher->schedule);
	outcome->summary = (struct schedule_summary){
		searcher->runner->log.hash, searcher->runner->log.contested,
		searcher->runner->cost - cost, searcher->runner->log.limits};
	outcome->number = number;
	searcher->has_final_answer = answer == SEARCHER_FAILED || answer == SEARCHER_GAVE_UP;
	return !searcher->has_final_answer;
}

/*
 * With schedules that have passed, so that the search does not wait while a compiler starts. If one
 * fails now, the target or the device does not allow a second process.
 */
static bool warm_up(struct searcher *searcher, const struct stage_run *run)
{
	struct schedule_generator generator = generator_for(run);

	for (int i = 0; i < WARM_UP; i++) {
		generator_next(&generator, &searcher->schedule);
		if (searcher->shm->is_over || !runner_run(searcher->runner, &searcher->schedule) ||
		    searcher->runner->failure)
			return false;
	}
	searcher->shm->warm++;
	return true;
}

/* It frees only what would outlast the process. */
__attribute__((noreturn)) static void
become_searcher(struct searcher_shm *shm, const struct schedule_generator *generator, pid_t parent)
{
	struct searcher *searcher = xcalloc(1, sizeof(*searcher));
	struct stage_run run = *generator->run;

	closefrom(STDERR_FILENO + 1);
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	run.report = report_new("verify", run.options->seed, false);
	run.result = report_add(run.report, run.stage->name, NULL);
	run.target = target_reopen(run.target, run.report);
	if (!run.target)
		_exit(0);
	searcher->shm = shm;
	searcher->generator = *generator;
	searcher->runner = runner_new(&run);
	if (warm_up(searcher, &run))
		while (run_next(searcher))
			;
	target_close(run.target);
	/* To end now would look like a crash, and its final answer might then be missed. */
	while (searcher->has_final_answer && !shm->is_over && getppid() == parent)
		usleep(POLL_US);
	_exit(0);
}

struct searchers *searchers_start(const struct schedule_generator *generator)
{
	size_t cores = generator->run->options->jobs ?: cores_count();
	pid_t self = getpid();
	struct searcher_shm *shm = cores < 2 ? MAP_FAILED
					     : mmap(NULL, sizeof(*shm), PROT_READ | PROT_WRITE,
						    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shm == MAP_FAILED)
		return NULL;

	struct searchers *searchers = xcalloc(1, sizeof(*searchers));

	searchers->shm = shm;
	while (searchers->count < cores && searchers->count < MAX_SEARCHERS) {
		pid_t pid = child_fork(STOP_SIGNAL);

		if (pid == 0)
			become_searcher(shm, generator, self);
		if (pid < 0)
			break;
		searchers->pids[searchers->count++] = pid;
	}
	return searchers;
}

void searchers_stop(struct searchers *searchers)
{
	if (!searchers)
		return;
	searchers->shm->is_over = true;
	for (size_t i = 0; i < searchers->count; i++)
		if (searchers->pids[i])
			kill(searchers->pids[i], STOP_SIGNAL);
	for (size_t i = 0; i < searchers->count; i++)
		if (searchers->pids[i])
			child_reap(searchers->pids[i]);
	munmap(searchers->shm, sizeof(*searchers->shm));
	free(searchers);
}

static bool has_lost_one(struct searchers *searchers)
{
	for (size_t i = 0; i < searchers->count; i++) {
		if (searchers->pids[i] && child_has_ended(searchers->pids[i])) {
			child_reap(searchers->pids[i]);
			searchers->pids[i] = 0;
			return true;
		}
	}
	return false;
}

enum searcher_answer searchers_ask(struct searchers *searchers, const struct schedule *schedule,
				   struct schedule_runner *runner)
{
	struct searcher_shm *shm = searchers->shm;
	uint64_t number = ++shm->asked, earlier = number - 1;
	const struct searcher_outcome *outcome = searchers->last =
		&shm->outcomes[number % MAX_AHEAD];

	if (atomic_compare_exchange_strong(&shm->claimed, &earlier, number))
		return SEARCHER_NO_ANSWER;
	while (outcome->number != number) {
		if (interrupt_signal() || has_lost_one(searchers))
			return SEARCHER_GAVE_UP;
		usleep(POLL_US);
	}
	if (outcome->schedule != schedule_digest(schedule))
		return SEARCHER_GAVE_UP;
	if (outcome->answer == SEARCHER_PASSED)
		runner_take_summary(runner, &outcome->summary);
	return outcome->answer;
}

void searchers_add_failure(const struct searchers *searchers, struct findings *findings)
{
	const struct searcher_outcome *outcome = searchers->last;

	findings_append(findings, outcome->rule, "%s", outcome->message)->where =
		outcome->where[0] ? xstrdup(outcome->where) : NULL;
}

bool searchers_are_warm(const struct searchers *searchers)
{
	return searchers->shm->warm == searchers->count;
}
