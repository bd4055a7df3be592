#include "config.h"

#include "testbench/commands/mutate/mutant-service.h"

#include "testbench/worker/fixture.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/simulation.h"

#include <stdlib.h>

/* A mutant's loop counts as endless past this many times the vector's own work, and a little. */
#define WORK_FACTOR 10
#define WORK_ALLOWANCE 2000000

#define MAX_LOADED_BYTES ((size_t)256 << 20)

static MESSAGE_TYPE(baseline, MESSAGE_POINTER(baseline, place.file),
		    MESSAGE_POINTER(baseline, place.name), MESSAGE_POINTER(baseline, warnings));
static MESSAGE_TYPE(trial);
MESSAGE_TYPE(mutant_request, MESSAGE_ARRAY(mutant_request, vectors, n_vectors, baseline),
	     MESSAGE_ARRAY(mutant_request, trials, n_trials, trial));
MESSAGE_TYPE(kill, MESSAGE_POINTER(kill, trouble));

/* Neighbouring mutants need the same vectors, so those stay loaded between requests. */
static struct {
	struct loaded_files files;
	struct fixture **fixtures;
	size_t count, bytes;
	bool is_driver_used; /* by another mutant, whose results it may still hold */
} loaded = {.files.load_flags = LOAD_MAPPED};

static void unload(void)
{
	for (size_t i = 0; i < loaded.count; i++)
		fixture_free(loaded.fixtures[i]);
	free(loaded.fixtures);
	loaded.fixtures = NULL;
	loaded.count = loaded.bytes = 0;
	loaded_files_clear(&loaded.files);
}

static const struct fixture *load(struct rig *rig, const struct vector_place *place, char **error)
{
	rig_enter_scratch(rig, false);

	const struct vector *vector =
		loaded_files_get(&loaded.files, place->file, place->entry, place->name, error);

	for (size_t i = 0; vector && i < loaded.count; i++)
		if (fixture_get_vector(loaded.fixtures[i]) == vector)
			return loaded.fixtures[i];
	if (!vector)
		return NULL;
	loaded.bytes += vector_bytes(vector);
	return *PUSH(loaded.fixtures, loaded.count) = fixture_new_to_judge(rig, vector);
}

static int start_driver(struct rig *rig, char **error)
{
	struct findings findings = {0};

	if (loaded.is_driver_used)
		rig_stop_driver(rig, &findings);
	loaded.is_driver_used = false;
	findings_clear(&findings);

	int rc = rig_start_driver(rig, &findings) == DRIVER_READY
			 ? 0
			 : FAIL(error, "the driver did not start again: %s",
				findings.items->message);

	findings_clear(&findings);
	return rc;
}

static bool is_known(const struct finding *finding, const struct findings *known)
{
	for (size_t i = 0; i < known->count; i++)
		if (known->items[i].rule == finding->rule &&
		    text_equal(known->items[i].where, finding->where))
			return true;
	return false;
}

/* What the simulator does not find in the vector by itself; or else any error. */
static const struct finding *find_kill(const struct findings *findings,
				       const struct baseline *baseline)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		if (finding->kernel && (finding->severity == SEVERITY_ERROR ||
					!is_known(finding, &baseline->warnings)))
			return finding;
	}
	return findings_find_error(findings);
}

/* @return whether it kills the mutant, with the cause in @p kill */
static bool run_trial(const struct fixture *fixture, const struct baseline *baseline, uint64_t id,
		      struct kill *kill, char **error)
{
	struct sim_mutation mutation = {
		.mutant = id, .work_limit = WORK_FACTOR * baseline->work + WORK_ALLOWANCE};
	struct findings findings = {0};

	simulation_set_mutation(&mutation, true);
	fixture_check(fixture, NULL, 0, NULL, &findings);
	simulation_set_mutation(NULL, true);

	const struct finding *finding = find_kill(&findings, baseline);
	const struct finding *trouble = findings_find_last(&findings, RULE_MACHINE);
	bool is_endless = mutation.work > mutation.work_limit, is_killed = finding || is_endless;

	kill->rule = is_endless || !finding ? RULE_TIMEOUT : finding->rule;
	if (trouble)
		*error = xstrdup(trouble->message);
	findings_clear(&findings);
	return is_killed;
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const void *message)
{
	const struct mutant_request *request = message;
	struct mutant_shm *shm = (struct mutant_shm *)worker_shm->service;
	const struct fixture **fixtures = xcalloc(request->n_vectors, sizeof(*fixtures));
	bool is_killed = false, has_called = false;
	char *error = NULL;

	for (size_t i = 0; !error && i < request->n_trials; i++) {
		const struct trial *trial = &request->trials[i];
		const struct baseline *baseline = &request->vectors[trial->vector];
		struct kill kill = {.trial = i};

		if (is_killed && !trial->is_first)
			continue;
		shm->trial = i;
		worker_shm_enter(worker_shm, PHASE_PREPARE);
		has_called &= !trial->is_first;
		if (!fixtures[trial->vector])
			fixtures[trial->vector] = load(rig, &baseline->place, &error);
		if (!error && baseline->is_call && !has_called && start_driver(rig, &error) == 0)
			loaded.is_driver_used = has_called = true;
		rig_enter_scratch(rig, true);
		worker_shm_enter(worker_shm, PHASE_RUN);
		shm->is_mutated = true;
		is_killed = error || run_trial(fixtures[trial->vector], baseline, trial->mutant,
					       &kill, &error);
		shm->is_mutated = false;
		kill.trouble = error;
		if (is_killed || error)
			service_reply(&kill_type, &kill);
	}
	if (loaded.bytes > MAX_LOADED_BYTES) {
		unload();
		programs_evict(rig_get_programs(rig));
	}
	free(fixtures);
	free(error);
}

const struct service mutant_service = {
	.request_type = &mutant_request_type, .run = serve, .finish = unload};
