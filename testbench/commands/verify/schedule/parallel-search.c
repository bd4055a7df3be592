#include "config.h"

#include "testbench/commands/verify/schedule/parallel-search.h"

#include "util/child.h"
#include "util/digest.h"
#include "util/interrupt.h"
#include "util/process-info.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SEARCHERS 8
#define MAX_AHEAD 256
#define NAP_US 10000
/* SIGTERM would set the reaper on the whole run. */
#define DISMISSAL SIGHUP

struct dispatch {
	_Atomic uint64_t number; /* of the trial, from 1; written last */
	uint64_t trial;		 /* its digest */
	enum word word;
	struct table_summary summary;
	enum rule rule; /* of a failure */
	char message[512], where[256];
};

/* In shared memory. Trials are numbered from the hiring. */
struct camp {
	_Atomic uint64_t claimed, asked;
	atomic_uint warm;
	atomic_bool is_over;
	struct dispatch dispatches[MAX_AHEAD];
};

struct searchers {
	struct camp *camp;
	pid_t pids[MAX_SEARCHERS]; /* 0 once it has been waited for */
	size_t count;
	const struct dispatch *last;
};

/* In its own process. */
struct searcher {
	struct camp *camp;
	struct dealer dealer;
	struct trial trial;
	struct table *table;
	uint64_t dealt;
	uint64_t *told; /* digests of the warnings that the search has been made to see */
	size_t n_told;
	bool has_had_last_word;
};

static bool is_news(struct searcher *searcher, uint64_t digest)
{
	for (size_t i = 0; i < searcher->n_told; i++)
		if (searcher->told[i] == digest)
			return false;
	*PUSH(searcher->told, searcher->n_told) = digest;
	return true;
}

static bool has_news(struct searcher *searcher, const struct findings *findings)
{
	bool any = false;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		any |= is_news(searcher,
			       digest_text(digest_text(0, finding->kind) + finding->severity,
					   finding->where));
	}
	return any;
}

static enum word judge(struct searcher *searcher)
{
	const struct table *table = searcher->table;
	const struct run_result *run_result = &table->run_result;
	bool matters = run_result->ending.kind != ENDING_DONE;

	if (table->failure)
		return WORD_FAILED;
	if (table->lost)
		return WORD_LAST;
	matters |= has_news(searcher, &run_result->violations);
	matters |= has_news(searcher, &run_result->symptoms);
	matters |= has_news(searcher, &run_result->failures);
	matters |= table->log.n_cycle && is_news(searcher, table_digest_cycle(table));
	return matters ? WORD_NONE : WORD_PASSED;
}

static void describe_failure(const struct finding *failure, struct dispatch *dispatch)
{
	dispatch->rule = failure->rule;
	snprintf(dispatch->message, sizeof(dispatch->message), "%s", failure->message);
	snprintf(dispatch->where, sizeof(dispatch->where), "%s",
		 failure->where ? failure->where : "");
}

/* @return whether to go on */
static bool play_next(struct searcher *searcher)
{
	struct camp *camp = searcher->camp;
	uint64_t number = ++camp->claimed, cost = searcher->table->cost;
	struct dispatch *dispatch = &camp->dispatches[number % MAX_AHEAD];

	while (!camp->is_over && !interrupt_signal() && number >= camp->asked + MAX_AHEAD)
		usleep(NAP_US);
	while (searcher->dealt < number)
		searcher->dealt += dealer_deal(&searcher->dealer, &searcher->trial);
	if (camp->is_over || !table_play(searcher->table, &searcher->trial))
		return false;

	enum word word = judge(searcher);

	if (word == WORD_FAILED)
		describe_failure(searcher->table->failure, dispatch);
	dispatch->word = word;
	dispatch->trial = trial_digest(&searcher->trial);
	dispatch->summary =
		(struct table_summary){searcher->table->log.hash, searcher->table->log.contested,
				       searcher->table->cost - cost, searcher->table->log.limits};
	dispatch->number = number;
	searcher->has_had_last_word = word == WORD_FAILED || word == WORD_LAST;
	return !searcher->has_had_last_word;
}

/*
 * With trials that have passed, so that the search does not wait while a compiler starts. If one
 * fails now, the subject or the device does not allow a second process.
 */
static bool warm_up(struct searcher *searcher, const struct stage_run *run)
{
	struct dealer dealer = dealer_for(run);

	for (int i = 0; i < WARM_UP; i++) {
		dealer_deal(&dealer, &searcher->trial);
		if (searcher->camp->is_over || !table_play(searcher->table, &searcher->trial) ||
		    searcher->table->failure)
			return false;
	}
	searcher->camp->warm++;
	return true;
}

/* It frees only what would outlast the process. */
__attribute__((noreturn)) static void become_searcher(struct camp *camp,
						      const struct dealer *dealer, pid_t parent)
{
	struct searcher *searcher = xcalloc(1, sizeof(*searcher));
	struct stage_run run = *dealer->run;

	closefrom(STDERR_FILENO + 1);
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	run.report = report_new("verify", run.options->seed, false);
	run.result = report_add(run.report, run.stage->name, NULL);
	run.target = target_open(run.options, target_get_suppressions(run.target), run.report);
	if (!run.target)
		_exit(0);
	searcher->camp = camp;
	searcher->dealer = *dealer;
	searcher->table = table_new(&run);
	if (warm_up(searcher, &run))
		while (play_next(searcher))
			;
	target_close(run.target);
	/* To end now would look like a death, and its last word might then go unheard. */
	while (searcher->has_had_last_word && !camp->is_over && getppid() == parent)
		usleep(NAP_US);
	_exit(0);
}

struct searchers *searchers_hire(const struct dealer *dealer)
{
	size_t cores = process_count_cores();
	pid_t self = getpid();
	struct camp *camp = cores < 2 ? MAP_FAILED
				      : mmap(NULL, sizeof(*camp), PROT_READ | PROT_WRITE,
					     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (camp == MAP_FAILED)
		return NULL;

	struct searchers *searchers = xcalloc(1, sizeof(*searchers));

	searchers->camp = camp;
	while (searchers->count < cores && searchers->count < MAX_SEARCHERS) {
		pid_t pid = child_fork(DISMISSAL);

		if (pid == 0)
			become_searcher(camp, dealer, self);
		if (pid < 0)
			break;
		searchers->pids[searchers->count++] = pid;
	}
	return searchers;
}

void searchers_dismiss(struct searchers *searchers)
{
	if (!searchers)
		return;
	searchers->camp->is_over = true;
	for (size_t i = 0; i < searchers->count; i++)
		if (searchers->pids[i])
			kill(searchers->pids[i], DISMISSAL);
	for (size_t i = 0; i < searchers->count; i++)
		if (searchers->pids[i])
			child_reap(searchers->pids[i]);
	munmap(searchers->camp, sizeof(*searchers->camp));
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

enum word searchers_ask(struct searchers *searchers, const struct trial *trial, struct table *table)
{
	struct camp *camp = searchers->camp;
	uint64_t number = ++camp->asked, earlier = number - 1;
	const struct dispatch *dispatch = searchers->last = &camp->dispatches[number % MAX_AHEAD];

	if (atomic_compare_exchange_strong(&camp->claimed, &earlier, number))
		return WORD_NONE;
	while (dispatch->number != number) {
		if (interrupt_signal() || has_lost_one(searchers))
			return WORD_LAST;
		usleep(NAP_US);
	}
	if (dispatch->trial != trial_digest(trial))
		return WORD_LAST;
	if (dispatch->word == WORD_PASSED)
		table_take_summary(table, &dispatch->summary);
	return dispatch->word;
}

void searchers_add_failure(const struct searchers *searchers, struct findings *findings)
{
	const struct dispatch *dispatch = searchers->last;

	findings_append(findings, dispatch->rule, "%s", dispatch->message)->where =
		dispatch->where[0] ? xstrdup(dispatch->where) : NULL;
}

bool searchers_are_warm(const struct searchers *searchers)
{
	return searchers->camp->warm == searchers->count;
}
