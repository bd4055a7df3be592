#include "config.h"

#include "testbench/worker/harness-plugin.h"

#include "testbench/supervisor/driver-stage.h"
#include "testbench/worker/service.h"
#include "util/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WHY_BYTES 512

struct harness {
	struct worker_shm *worker_shm;
	__typeof__(clrig_harness_setup) *setup;
	__typeof__(clrig_harness_request) *request;
	__typeof__(clrig_harness_teardown) *teardown;
	void *state;
	bool running;
};

enum trouble harness_stage(const char *file, struct rig_settings settings, bool gpu,
			   const char *scratch, char **library, char **error)
{
	bool is_source = text_ends_with(file, ".c");

	if (access(file, R_OK) < 0) {
		text_replace(error, "%s: %s", file, strerror(errno));
		return TROUBLE_INPUT;
	}
	settings.driver = file;
	*library = is_source ? text_format("%s/harness.so", scratch) : path_absolute(file);
	return is_source ? driver_stage_compile(&settings, NULL, gpu, *library, error)
			 : TROUBLE_NONE;
}

static bool find(void *handle, const char *name, void *function, char **error)
{
	void *address = dlsym(handle, name);

	if (!address)
		text_replace(error, "the harness does not export %s()", name);
	memcpy(function, &address, sizeof(address));
	return address != NULL;
}

struct harness *harness_load(const char *library, struct worker_shm *worker_shm, char **error)
{
	struct harness harness = {.worker_shm = worker_shm};
	void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);

	if (!handle) {
		text_replace(error, "cannot load the harness: %s", dlerror());
		return NULL;
	}
	if (!find(handle, "clrig_harness_setup", &harness.setup, error) ||
	    !find(handle, "clrig_harness_request", &harness.request, error) ||
	    !find(handle, "clrig_harness_teardown", &harness.teardown, error))
		return NULL;
	return xmemdup(&harness, sizeof(harness));
}

void harness_free(struct harness *harness)
{
	free(harness);
}

bool harness_start(struct harness *harness, struct findings *findings)
{
	enum phase phase = harness->worker_shm->phase;

	harness->state = NULL;
	worker_shm_enter(harness->worker_shm, PHASE_DRIVER_INIT);

	int status = harness->setup(&harness->state);

	service_after_call();
	worker_shm_enter(harness->worker_shm, phase);
	if (status != 0)
		findings_add(findings, "init-failed", BLAME_DRIVER,
			     "clrig_harness_setup returned %d", status);
	harness->running = status == 0;
	return harness->running;
}

void harness_stop(struct harness *harness, struct findings *findings)
{
	enum phase phase = harness->worker_shm->phase;

	if (!harness->running)
		return;
	worker_shm_enter(harness->worker_shm, PHASE_DRIVER_SHUTDOWN);

	int status = harness->teardown(harness->state);

	service_after_call();
	worker_shm_enter(harness->worker_shm, phase);
	harness->running = false;
	if (status != 0)
		findings_add(findings, "wrong-status", BLAME_DRIVER,
			     "clrig_harness_teardown returned %d, expected 0", status);
}

static void report_answer(enum clrig_answer answer, const char *why, struct findings *findings)
{
	struct finding *finding;

	if (answer == CLRIG_ANSWER_CLEAN_ERROR)
		finding = findings_add(findings, "wrong-status", BLAME_DRIVER,
				       "the library failed a legal request");
	else if (answer == CLRIG_ANSWER_WRONG)
		finding = findings_add(findings, "wrong-output", BLAME_DRIVER,
				       "the harness found a wrong result");
	else
		finding = findings_add(findings, "wrong-output", BLAME_HOST,
				       "the harness answered %d, which is no enum clrig_answer",
				       (int)answer);
	if (*why)
		text_append(&finding->message, ": %.*s", (int)strcspn(why, "\n"), why);
}

enum clrig_answer harness_request(struct harness *harness, struct stimulus_key key,
				  struct findings *findings)
{
	char why[WHY_BYTES + 1] = "";

	concurrency_enter(&harness->worker_shm->concurrency);

	enum clrig_answer answer =
		harness->request(harness->state, key.seed, key.thread, key.index, why, WHY_BYTES);

	service_after_call();
	concurrency_leave(&harness->worker_shm->concurrency);
	worker_shm_tick(harness->worker_shm);
	if (answer != CLRIG_ANSWER_RIGHT)
		report_answer(answer, why, findings);
	return answer;
}

struct finding *harness_explain(const struct worker *worker, struct ending ending,
				struct findings *findings)
{
	const char *when = ending.phase == PHASE_DRIVER_INIT	   ? " in clrig_harness_setup"
			   : ending.phase == PHASE_DRIVER_SHUTDOWN ? " in clrig_harness_teardown"
			   : ending.phase == PHASE_PREPARE	   ? " while loading the harness"
								   : "";

	ending.phase = PHASE_RUN;

	struct finding *finding = worker_explain(worker, ending, BLAME_DRIVER, findings);

	text_append(&finding->message, "%s", when);
	return finding;
}
