#include "config.h"

#include "testbench/commands/verify/schedule/parallel-search.h"

#include "util/digest.h"
#include "util/interrupt.h"
#include "util/process-info.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_SCOUTS 8
#define MAX_AHEAD 256
#define NAP_US 10000
/* SIGTERM would set the reaper on the whole run. */
#define DISMISSAL SIGHUP

struct dispatch {
	_Atomic uint64_t number; /* of the trial, from 1; written last */
	uint64_t trial;		 /* its digest */
	enum word word;
	struct table_summary summary;
	char kind[64], message[512], where[256]; /* of a failure */
};

/* In shared memory. Trials are numbered from the hiring. */
struct camp {
	_Atomic uint64_t claimed, asked;
	atomic_uint warm;
	atomic_bool is_over;
	struct dispatch dispatches[MAX_AHEAD];
};

struct scouts {
	struct camp *camp;
	pid_t pids[MAX_SCOUTS]; /* 0 once it has been waited for */
	size_t count;
	const struct dispatch *last;
};

/* In its own process. */
struct scout {
	struct camp *camp;
	struct dealer dealer;
	struct trial trial;
	struct table *table;
	uint64_t dealt;
	uint64_t *told; /* digests of the warnings that the search has been made to see */
	size_t n_told;
	bool has_had_last_word;
};

static bool is_news(struct scout *scout, uint64_t digest)
{
	for (size_t i = 0; i < scout->n_told; i++)
		if (scout->told[i] == digest)
			return false;
	*PUSH(scout->told, scout->n_told) = digest;
	return true;
}

static bool has_news(struct scout *scout, const struct findings *findings)
{
	bool any = false;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		any |= is_news(scout, digest_text(digest_text(0, finding->kind) + finding->severity,
						  finding->where));
	}
	return any;
}

static enum word judge(struct scout *scout)
{
	const struct table *table = scout->table;
	const struct upshot *upshot = &table->upshot;
	bool matters = upshot->ending.kind != ENDING_DONE;

	if (table->failure)
		return WORD_FAILED;
	if (table->lost)
		return WORD_LAST;
	matters |= has_news(scout, &upshot->breaches);
	matters |= has_news(scout, &upshot->symptoms);
	matters |= has_news(scout, &upshot->failures);
	matters |= table->log.n_cycle && is_news(scout, table_digest_cycle(table));
	return matters ? WORD_NONE : WORD_PASSED;
}

static void describe_failure(const struct finding *failure, struct dispatch *dispatch)
{
	snprintf(dispatch->kind, sizeof(dispatch->kind), "%s", failure->kind);
	snprintf(dispatch->message, sizeof(dispatch->message), "%s", failure->message);
	snprintf(dispatch->where, sizeof(dispatch->where), "%s",
		 failure->where ? failure->where : "");
}

/* @return whether to go on */
static bool play_next(struct scout *scout)
{
	struct camp *camp = scout->camp;
	uint64_t number = ++camp->claimed, cost = scout->table->cost;
	struct dispatch *dispatch = &camp->dispatches[number % MAX_AHEAD];

	while (!camp->is_over && !interrupt_signal() && number >= camp->asked + MAX_AHEAD)
		usleep(NAP_US);
	while (scout->dealt < number)
		scout->dealt += dealer_deal(&scout->dealer, &scout->trial);
	if (camp->is_over || !table_play(scout->table, &scout->trial))
		return false;

	enum word word = judge(scout);

	if (word == WORD_FAILED)
		describe_failure(scout->table->failure, dispatch);
	dispatch->word = word;
	dispatch->trial = trial_digest(&scout->trial);
	dispatch->summary =
		(struct table_summary){scout->table->log.hash, scout->table->log.contested,
				       scout->table->cost - cost, scout->table->log.limits};
	dispatch->number = number;
	scout->has_had_last_word = word == WORD_FAILED || word == WORD_LAST;
	return !scout->has_had_last_word;
}

/*
 * With trials that have passed, so that the search does not wait while a compiler starts. If one
 * fails now, the subject or the device does not allow a second process.
 */
static bool warm_up(struct scout *scout, const struct stage_run *run)
{
	struct dealer dealer = dealer_for(run);

	for (int i = 0; i < WARM_UP; i++) {
		dealer_deal(&dealer, &scout->trial);
		if (scout->camp->is_over || !table_play(scout->table, &scout->trial) ||
		    scout->table->failure)
			return false;
	}
	scout->camp->warm++;
	return true;
}

/* It frees only what would outlast the process. */
__attribute__((noreturn)) static void become_scout(struct camp *camp, const struct dealer *dealer,
						   pid_t parent)
{
	struct scout *scout = xcalloc(1, sizeof(*scout));
	struct stage_run run = *dealer->run;

	closefrom(STDERR_FILENO + 1);
	signal(DISMISSAL, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, DISMISSAL);
	if (getppid() != parent)
		_exit(0);
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	run.report = report_new("verify", run.options->seed, false);
	run.result = report_add(run.report, run.stage->name, NULL);
	run.subject = subject_open(run.options, subject_get_suppressions(run.subject), run.report);
	if (!run.subject)
		_exit(0);
	scout->camp = camp;
	scout->dealer = *dealer;
	scout->table = table_new(&run);
	if (warm_up(scout, &run))
		while (play_next(scout))
			;
	subject_close(run.subject);
	/* To end now would look like a death, and its last word might then go unheard. */
	while (scout->has_had_last_word && !camp->is_over && getppid() == parent)
		usleep(NAP_US);
	_exit(0);
}

struct scouts *scouts_hire(const struct dealer *dealer)
{
	size_t cores = process_count_cores();
	pid_t self = getpid();
	struct camp *camp = cores < 2 ? MAP_FAILED
				      : mmap(NULL, sizeof(*camp), PROT_READ | PROT_WRITE,
					     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (camp == MAP_FAILED)
		return NULL;

	struct scouts *scouts = xcalloc(1, sizeof(*scouts));

	scouts->camp = camp;
	fflush(NULL);
	while (scouts->count < cores && scouts->count < MAX_SCOUTS) {
		pid_t pid = fork();

		if (pid == 0)
			become_scout(camp, dealer, self);
		if (pid < 0)
			break;
		scouts->pids[scouts->count++] = pid;
	}
	return scouts;
}

void scouts_dismiss(struct scouts *scouts)
{
	if (!scouts)
		return;
	scouts->camp->is_over = true;
	for (size_t i = 0; i < scouts->count; i++)
		if (scouts->pids[i])
			kill(scouts->pids[i], DISMISSAL);
	for (size_t i = 0; i < scouts->count; i++)
		if (scouts->pids[i])
			TEMP_FAILURE_RETRY(waitpid(scouts->pids[i], NULL, 0));
	munmap(scouts->camp, sizeof(*scouts->camp));
	free(scouts);
}

static bool has_lost_one(struct scouts *scouts)
{
	for (size_t i = 0; i < scouts->count; i++) {
		if (scouts->pids[i] && waitpid(scouts->pids[i], NULL, WNOHANG) != 0) {
			scouts->pids[i] = 0;
			return true;
		}
	}
	return false;
}

enum word scouts_ask(struct scouts *scouts, const struct trial *trial, struct table *table)
{
	struct camp *camp = scouts->camp;
	uint64_t number = ++camp->asked, earlier = number - 1;
	const struct dispatch *dispatch = scouts->last = &camp->dispatches[number % MAX_AHEAD];

	if (atomic_compare_exchange_strong(&camp->claimed, &earlier, number))
		return WORD_NONE;
	while (dispatch->number != number) {
		if (interrupt_signal() || has_lost_one(scouts))
			return WORD_LAST;
		usleep(NAP_US);
	}
	if (dispatch->trial != trial_digest(trial))
		return WORD_LAST;
	if (dispatch->word == WORD_PASSED)
		table_take_summary(table, &dispatch->summary);
	return dispatch->word;
}

void scouts_add_failure(const struct scouts *scouts, struct findings *findings)
{
	const struct dispatch *dispatch = scouts->last;

	findings_add(findings, dispatch->kind, BLAME_UNKNOWN, "%s", dispatch->message)->where =
		dispatch->where[0] ? xstrdup(dispatch->where) : NULL;
}

bool scouts_are_warm(const struct scouts *scouts)
{
	return scouts->camp->warm == scouts->count;
}
