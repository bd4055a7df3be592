#include "config.h"

#include "testbench/worker/driver-plugin.h"

#include "testbench/coverage/driver-coverage.h"
#include "testbench/worker/service.h"

#include <dlfcn.h>
#include <string.h>

#define WHY_BYTES 512

static const char *name_kind(const struct plugin *plugin)
{
	return plugin->is_harness ? "harness" : "driver";
}

static const char *name_shutdown(const struct plugin *plugin)
{
	return plugin->is_harness ? "clrig_harness_teardown" : "shutdown_driver";
}

static void enter_phase(const struct plugin *plugin, enum phase phase)
{
	if (plugin->worker_shm)
		worker_shm_enter(plugin->worker_shm, phase);
}

static bool find(const struct plugin *plugin, const char *name, void *function, char **error)
{
	void *address = dlsym(plugin->handle, name);

	if (!address)
		text_replace(error, "the %s does not export %s()", name_kind(plugin), name);
	memcpy(function, &address, sizeof(address));
	return address != NULL;
}

int plugin_load(const char *library, struct plugin *plugin, char **error)
{
	enter_phase(plugin, PHASE_DRIVER_LOAD);
	plugin->handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
	if (!plugin->handle)
		return FAIL(error, "cannot load the %s: %s", name_kind(plugin), dlerror());
	driver_coverage_attach(plugin->handle);

	bool found =
		plugin->is_harness
			? find(plugin, "clrig_harness_setup", &plugin->setup, error) &&
				  find(plugin, "clrig_harness_request", &plugin->request, error)
			: find(plugin, "init_driver", &plugin->init, error) &&
				  find(plugin, "run_driver", &plugin->run, error);

	return found && find(plugin, name_shutdown(plugin), &plugin->shutdown, error) ? 0 : -1;
}

void plugin_unload(struct plugin *plugin)
{
	dlclose(plugin->handle);
	*plugin =
		(struct plugin){.is_harness = plugin->is_harness, .worker_shm = plugin->worker_shm};
}

struct finding *plugin_start(struct plugin *plugin, struct findings *findings)
{
	int status = 0;

	enter_phase(plugin, PHASE_DRIVER_INIT);
	plugin->object = NULL;
	if (plugin->is_harness)
		status = plugin->setup(&plugin->object);
	else
		plugin->object = plugin->init();
	service_after_call();
	plugin->is_running = plugin->is_harness ? status == 0 : plugin->object != NULL;
	if (plugin->is_running)
		return NULL;
	if (plugin->is_harness)
		return findings_append(findings, RULE_INIT_FAILED,
				       "clrig_harness_setup returned %d", status);
	return findings_append(findings, RULE_INIT_FAILED, "init_driver returned NULL");
}

int plugin_stop(struct plugin *plugin, struct findings *findings)
{
	enter_phase(plugin, PHASE_DRIVER_SHUTDOWN);

	int status = plugin->shutdown(plugin->object);

	service_after_call();
	plugin->is_running = false;
	if (status != 0)
		findings_append(findings, RULE_WRONG_STATUS, "%s returned %d, expected 0",
				name_shutdown(plugin), status);
	return status;
}

static void end_request(const struct plugin *plugin)
{
	service_after_call();
	concurrency_leave(&plugin->worker_shm->concurrency);
	worker_shm_tick(plugin->worker_shm);
}

int plugin_call_driver(const struct plugin *plugin, unsigned int count, int *input1, int *input2,
		       int w1, int w2, int *output)
{
	concurrency_enter(&plugin->worker_shm->concurrency);

	int status = plugin->run(plugin->object, count, input1, input2, w1, w2, output);

	end_request(plugin);
	return status;
}

enum clrig_answer plugin_call_harness(const struct plugin *plugin, struct stimulus_key key,
				      struct findings *findings)
{
	char why[WHY_BYTES + 1] = "";
	struct finding *finding;

	concurrency_enter(&plugin->worker_shm->concurrency);

	enum clrig_answer answer =
		plugin->request(plugin->object, key.seed, key.thread, key.index, why, WHY_BYTES);

	end_request(plugin);
	if (answer == CLRIG_ANSWER_RIGHT)
		return answer;
	if (answer == CLRIG_ANSWER_CLEAN_ERROR)
		finding = findings_append(findings, RULE_WRONG_STATUS,
					  "the library failed a legal request");
	else if (answer == CLRIG_ANSWER_WRONG)
		finding = findings_append(findings, RULE_WRONG_OUTPUT,
					  "the harness found a wrong result");
	else
		finding = findings_append_blamed(
			findings, RULE_WRONG_OUTPUT, BLAME_HOST,
			"the harness answered %d, which is no enum clrig_answer", (int)answer);
	if (*why)
		text_append(&finding->message, ": %.*s", (int)strcspn(why, "\n"), why);
	return answer;
}
