#include "config.h"

#include "testbench/commands/mutate/mutant-runner.h"

#include "testbench/supervisor/sim-pass.h"
#include "util/child.h"
#include "util/cores.h"
#include "util/interrupt.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define MAX_PROCESSES 256
#define MAX_CHUNK 8
#define POLL_SECONDS 0.1
/* In the simulator's unit of work, about nanoseconds. */
#define COST_OF_TRIAL 500000
#define COST_OF_PROCESS 100000000

/* In shared memory. */
struct progress {
	_Atomic size_t claimed, done;
	struct mutant_outcome outcomes[];
};

struct runner {
	const struct mutant_set *set;
	struct rig_settings settings;
	struct progress *progress;
	size_t chunk;
	bool shows_progress;

	struct report *report; /* its own */
	struct supervisor *supervisor;
	/* For the request in flight. */
	struct mutant_request request;
	size_t *mutants, *vectors; /* in the set, for each of its trials and each of its vectors */
};

static void show_progress(const struct worker_shm *worker_shm, void *context)
{
	const struct runner *runner = context;

	(void)worker_shm;
	if (runner->shows_progress)
		report_progress_of("mutants", runner->progress->done, runner->set->count);
}

static void add_trials(struct runner *runner, size_t index, size_t *places)
{
	const struct mutant *mutant = &runner->set->mutants[index];
	struct mutant_request *request = &runner->request;

	for (size_t i = 0; i < mutant->n_vectors; i++) {
		size_t vector = mutant->vectors[i], count = request->n_trials;

		if (!places[vector]) {
			runner->vectors[request->n_vectors] = vector;
			*PUSH(request->vectors, request->n_vectors) = runner->set->vectors[vector];
			places[vector] = request->n_vectors;
		}
		*PUSH(runner->mutants, count) = index;
		*PUSH(request->trials, request->n_trials) =
			(struct trial){mutant->id, places[vector] - 1, i == 0};
	}
}

static void note_kill(const struct runner *runner, size_t trial, enum rule rule)
{
	runner->progress->outcomes[runner->mutants[trial]] = (struct mutant_outcome){
		MUTANT_KILLED, runner->vectors[runner->request.trials[trial].vector], rule};
}

static void on_reply(void *reply, void *context)
{
	struct runner *runner = context;
	const struct kill *kill = reply;

	if (kill->trouble)
		result_set_trouble(report_add(runner->report, "mutants", NULL), TROUBLE_MACHINE,
				   "%s", kill->trouble);
	else
		note_kill(runner, kill->trial, kill->rule);
}

/* Trouble is all that gets into the runner's own report. */
static bool can_go_on(const struct runner *runner)
{
	return !report_count(runner->report) && !interrupt_signal();
}

/* A worker that dies of a mutant has killed it. @return the first of the rest to try again */
static size_t settle_crash(struct runner *runner, const struct worker *worker, struct ending ending)
{
	const struct mutant_shm *shm = (const struct mutant_shm *)worker_get_shm(worker)->service;
	struct findings crash = {0};
	const struct finding *finding = worker_explain(worker, ending, BLAME_UNKNOWN, &crash);

	if (shm->is_mutated)
		note_kill(runner, shm->trial, finding->rule);
	else
		result_set_trouble(report_add(runner->report, "mutants", NULL), TROUBLE_MACHINE,
				   "between two mutants, %s", finding->message);
	findings_clear(&crash);
	return runner->mutants[shm->trial] + 1;
}

/* Tries the untried ones from @p first up to @p end. @return how far it got */
static size_t ask(struct runner *runner, size_t first, size_t end)
{
	struct mutant_outcome *outcomes = runner->progress->outcomes;
	size_t *places = xcalloc(runner->set->n_vectors + 1, sizeof(*places));
	struct worker_request request = {
		.type = &mutant_request_type,
		.message = &runner->request,
		.timeout = runner->settings.timeout,
		.reply_type = &kill_type,
		.on_reply = on_reply,
		.on_tick = show_progress,
		.context = runner,
	};
	struct ending ending = {ENDING_DONE};
	const struct worker *worker = NULL;

	for (size_t i = first; i < end; i++)
		if (outcomes[i].state == MUTANT_UNTRIED)
			add_trials(runner, i, places);
	if (runner->request.n_trials && !runner->supervisor)
		runner->supervisor = supervisor_new(&runner->settings, runner->report);
	if (runner->request.n_trials && runner->supervisor)
		worker = supervisor_ask(runner->supervisor, &request, &ending);
	if (worker && ending.kind != ENDING_DONE && ending.kind != ENDING_INTERRUPT)
		end = settle_crash(runner, worker, ending);
	for (size_t i = first; worker && can_go_on(runner) && i < end; i++)
		if (outcomes[i].state == MUTANT_UNTRIED && runner->set->mutants[i].n_vectors)
			outcomes[i].state = MUTANT_SURVIVED;
	free(runner->request.vectors);
	free(runner->request.trials);
	free(runner->mutants);
	runner->request = (struct mutant_request){0};
	runner->mutants = NULL;
	free(places);
	return end;
}

static void run_range(struct runner *runner, size_t first, size_t end)
{
	while (first < MIN(end, runner->set->count) && can_go_on(runner))
		first = ask(runner, first, MIN(end, runner->set->count));
}

static void run_chunks(struct runner *runner)
{
	struct progress *progress = runner->progress;

	for (size_t first;
	     can_go_on(runner) &&
	     (first = atomic_fetch_add(&progress->claimed, runner->chunk)) < runner->set->count;) {
		run_range(runner, first, first + runner->chunk);
		progress->done += MIN(runner->chunk, runner->set->count - first);
		show_progress(NULL, runner);
	}
}

static void finish(struct runner *runner)
{
	if (runner->supervisor)
		supervisor_finish(runner->supervisor, 0, NULL);
}

/* As many as would each have work for longer than they take to start, if no mutant died. */
static size_t count_processes(const struct mutant_set *set)
{
	uint64_t cost = 0;

	for (size_t i = 0; i < set->count; i++)
		for (size_t k = 0; k < set->mutants[i].n_vectors; k++)
			cost += set->vectors[set->mutants[i].vectors[k]].work + COST_OF_TRIAL;
	return MIN(MIN(cores_count(), MAX_PROCESSES), cost / COST_OF_PROCESS + 1);
}

static void run_in_processes(struct runner *runner, size_t count)
{
	pid_t others[MAX_PROCESSES];

	for (size_t i = 1; i < count; i++) {
		others[i] = child_fork(SIGHUP);
		if (others[i] == 0) {
			run_chunks(runner);
			finish(runner);
			_exit(0);
		}
	}
	runner->shows_progress = true;
	run_chunks(runner);
	for (size_t i = 1; i < count; i++) {
		while (others[i] > 0 && can_go_on(runner) && !child_await(others[i], POLL_SECONDS))
			show_progress(NULL, runner);
		if (others[i] > 0 && !child_has_ended(others[i]))
			kill(others[i], SIGHUP);
		if (others[i] > 0)
			child_reap(others[i]);
	}
	/* What another process gave up is tried here, where its trouble can be reported. */
	for (size_t first = 0; first < runner->set->count; first += runner->chunk)
		run_range(runner, first, first + runner->chunk);
}

static struct rig_settings get_settings(const struct mutant_set *set,
					const struct rig_settings *given)
{
	struct rig_settings settings = sim_pass_get_settings(given);
	bool has_calls = false;

	/* Work, not time, ends a kernel. Only a driver that waits for one needs the clock. */
	settings.sim = given->sim;
	settings.sim.threads = 1;
	for (size_t i = 0; i < set->n_vectors; i++)
		has_calls |= set->vectors[i].is_call;
	if (!has_calls)
		settings.driver = settings.firmware = NULL;
	return settings;
}

void mutants_run(struct mutant_set *set, const struct rig_settings *settings, struct report *report)
{
	size_t size = sizeof(struct progress) + set->count * sizeof(struct mutant_outcome);
	size_t processes = count_processes(set);
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct runner runner = {
		.set = set,
		.settings = get_settings(set, settings),
		.progress = must(shared == MAP_FAILED ? NULL : shared),
		.chunk = MIN(set->count / (MAX_CHUNK * processes) + 1, MAX_CHUNK),
		.report = report_new("mutate", report_get_seed(report), false),
		.vectors = xcalloc(set->n_vectors + 1, sizeof(size_t)),
	};

	run_in_processes(&runner, processes);
	for (size_t i = 0; i < report_count(runner.report); i++) {
		const struct result *own = report_get(runner.report, i);

		result_set_trouble(report_add(report, own->name, NULL), own->trouble, "%s",
				   own->findings.items->message);
	}
	finish(&runner);
	for (size_t i = 0; i < set->count; i++)
		set->mutants[i].outcome = runner.progress->outcomes[i];
	if (interrupt_signal())
		report_set_interrupted(report, interrupt_signal());
	report_free(runner.report);
	free(runner.vectors);
	munmap(shared, size);
}
