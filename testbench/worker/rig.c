#include "config.h"

#include "testbench/worker/rig.h"

#include "testbench/protocol/worker-api.h"
#include "testbench/vector/device-info.h"
#include "testbench/worker/build-log.h"
#include "testbench/worker/cache-location.h"
#include "testbench/worker/oclgrind-log.h"
#include "testbench/worker/open-devices.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/run-statistics.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/stall.h"
#include "testbench/worker/symptom.h"
#include "util/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Smaller runs need no reservation, and so take no lock that would order the threads. */
#define RESERVED_BYTES_MIN (RESERVED_BYTES_MAX / HOST_MAX_THREADS)

struct rig {
	struct worker_shm *worker_shm;
	struct rig_options rig_options;
	struct devices devices;
	struct worker_api *layer;
	pthread_mutex_t turn;
	struct programs *programs;
	int home; /* the user's folder */
	char *scratch, *library;
	char *firmware, *harness; /* as the user named them; one is NULL */
	struct plugin plugin;
	struct suppressions *suppressions;
	pthread_mutex_t suppressions_lock;

	pthread_mutex_t memory_lock;
	pthread_cond_t memory_freed;
	size_t reserved;
};

MESSAGE_TYPE(rig_request, MESSAGE_POINTER(rig_request, device),
	     MESSAGE_POINTER(rig_request, second_device), MESSAGE_POINTER(rig_request, partition),
	     MESSAGE_POINTER(rig_request, sweep), MESSAGE_POINTER(rig_request, tolerance),
	     MESSAGE_POINTER(rig_request, scratch), MESSAGE_POINTER(rig_request, library),
	     MESSAGE_POINTER(rig_request, firmware), MESSAGE_POINTER(rig_request, harness),
	     MESSAGE_POINTER(rig_request, suppressions));
MESSAGE_TYPE(rig_description, MESSAGE_POINTER(rig_description, error),
	     MESSAGE_POINTER(rig_description, devices), MESSAGE_POINTER(rig_description, identity));

static struct worker_api *ask_for_layer(const struct clrig_device *device)
{
	cl_platform_id platform = NULL;

	clGetDeviceInfo(clrig_device_get_id(device), CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
			&platform, NULL);
	return clGetExtensionFunctionAddressForPlatform(platform, WORKER_API_NAME);
}

struct rig *rig_open(const struct rig_request *request, struct worker_shm *worker_shm,
		     struct rig_description *description)
{
	struct rig_settings settings = {.device = request->device,
					.second_device = request->second_device,
					.partition = request->partition,
					.sweep = request->sweep,
					.tolerance = request->tolerance,
					.profile = request->profile};
	struct rig *rig = xcalloc(1, sizeof(*rig));

	rig->worker_shm = worker_shm;
	rig->plugin =
		(struct plugin){.is_harness = request->harness != NULL, .worker_shm = worker_shm};
	rig->home = open(".", O_PATH | O_CLOEXEC);
	rig->scratch = xstrdup(request->scratch);
	rig->programs = programs_new(rig->scratch);
	rig->firmware = xstrdup(request->firmware);
	rig->harness = xstrdup(request->harness);
	rig->library = xstrdup(request->library);
	pthread_mutex_init(&rig->memory_lock, NULL);
	pthread_cond_init(&rig->memory_freed, NULL);

	pthread_mutex_init(&rig->turn, NULL);
	cache_location_choose(rig->scratch);
	rig_options_parse(&settings, &rig->rig_options);
	pthread_mutex_init(&rig->suppressions_lock, NULL);
	if (request->suppressions)
		rig->suppressions = suppressions_load(request->suppressions, &description->error);
	if (description->error || devices_open(&rig->devices, &settings, &rig->rig_options,
					       rig->scratch, &description->error) < 0) {
		rig_free(rig);
		return NULL;
	}
	rig->layer = ask_for_layer(rig_get_device(rig, 0));
	description->has_sim = simulation_open(rig->layer, worker_shm,
					       rig->firmware ?: rig->harness, !rig_is_sim(rig, 0));
	if (request->hides_others)
		devices_hide_others(&rig->devices);
	description->devices = devices_describe(&rig->devices);
	description->visible = devices_count_visible(&rig->devices, &description->identity);
	description->is_gpu =
		device_number(rig_get_device(rig, 0), CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
	description->is_oclgrind = rig_is_oclgrind(rig, 0);
	return rig;
}

void rig_free(struct rig *rig)
{
	programs_free(rig->programs);
	devices_close(&rig->devices);
	suppressions_free(rig->suppressions);
	close(rig->home);
	free(rig->firmware);
	free(rig->harness);
	free(rig->library);
	free(rig->scratch);
	free(rig);
}

const struct rig_options *rig_get_options(const struct rig *rig)
{
	return &rig->rig_options;
}

size_t rig_count_devices(const struct rig *rig)
{
	return rig->devices.count;
}

size_t rig_count_root_devices(const struct rig *rig)
{
	return rig->devices.roots;
}

const char *rig_get_device_label(const struct rig *rig, size_t index)
{
	return rig->devices.items[index].label;
}

bool rig_is_oclgrind(const struct rig *rig, size_t index)
{
	return rig->devices.items[index].is_oclgrind;
}

bool rig_is_sim(const struct rig *rig, size_t index)
{
	return rig->devices.items[index].is_sim;
}

struct clrig_device *rig_get_device(const struct rig *rig, size_t index)
{
	return rig->devices.items[index].device;
}

void rig_take_turn(struct rig *rig, size_t index)
{
	if (rig_is_oclgrind(rig, index))
		pthread_mutex_lock(&rig->turn);
}

void rig_end_turn(struct rig *rig, size_t index)
{
	if (rig_is_oclgrind(rig, index))
		pthread_mutex_unlock(&rig->turn);
}

void rig_listen(const struct rig *rig, size_t index, const struct sim_settings *settings)
{
	if (rig_is_oclgrind(rig, index))
		oclgrind_listen(rig->scratch);
	else if (rig_is_sim(rig, index))
		simulation_begin(settings);
}

struct sim_counts rig_collect(struct rig *rig, size_t index, const struct vector *vector,
			      struct findings *findings)
{
	if (rig_is_oclgrind(rig, index))
		oclgrind_collect(&(struct kernel_origin){vector, rig->firmware, rig->harness},
				 findings);

	struct findings found = {0};
	struct sim_counts counts = simulation_end(vector, &found);

	rig_suppress(rig, &found);
	findings_merge(findings, &found);
	return counts;
}

void rig_suppress(struct rig *rig, struct findings *findings)
{
	if (!rig->suppressions || !findings->count)
		return;
	pthread_mutex_lock(&rig->suppressions_lock);
	suppressions_apply(rig->suppressions, findings);
	for (size_t i = 0; i < rig->suppressions->count; i++) {
		struct suppression *suppression = &rig->suppressions->items[i];
		const char *key;
		json_t *unused;

		json_object_foreach(suppression->matched, key, unused)
			run_statistics_add_suppressed(suppression->line, key);
		json_object_clear(suppression->matched);
	}
	pthread_mutex_unlock(&rig->suppressions_lock);
}

void rig_announce(struct rig *rig, const char *preposition, const char *name)
{
	char *activity = rig->worker_shm->activity;

	activity[0] = '\0';
	if (name)
		snprintf(activity, sizeof(rig->worker_shm->activity), ", %s %s", preposition, name);
}

struct programs *rig_get_programs(const struct rig *rig)
{
	return rig->programs;
}

const char *rig_get_scratch(const struct rig *rig)
{
	return rig->scratch;
}

void rig_enter_scratch(const struct rig *rig, bool enter)
{
	/* To go on would test another firmware.cl than the one asked for. */
	if ((enter ? chdir(rig->scratch) : fchdir(rig->home)) < 0) {
		perror("clrig: cannot change the folder");
		abort();
	}
}

/* A driver can only say NULL, and the likeliest cause is one that we can show. */
void rig_explain_failed_init(struct rig *rig, struct finding *finding)
{
	char path[] = "firmware.cl";
	struct vector_source source = {.path = path, .text = file_read(path, SIZE_MAX, NULL)};
	struct vector_program firmware = {&source, .n_sources = 1, .include_dirs = &rig->scratch,
					  .n_include_dirs = 1};

	if (!source.text)
		return;

	const struct built *built = programs_get(rig->programs, rig_get_device(rig, 0), &firmware);

	if (built->status == CL_BUILD_PROGRAM_FAILURE) {
		text_append(&finding->message, ", and firmware.cl does not build");
		finding->blame = BLAME_FIRMWARE;
		finding->detail = build_log_get(built->program, &firmware);
	} else if (getenv("CLRIG_DRIVER_PATH")) {
		finding->hint = text_format(
			"CLRIG_DRIVER_PATH is '%s', and clrig's own driver takes only auto, plain, batch, zero-copy or pinned",
			getenv("CLRIG_DRIVER_PATH"));
	} else {
		finding->hint = xstrdup("--verbose shows what the driver prints");
	}
	free(source.text);
}

struct plugin *rig_get_plugin(struct rig *rig)
{
	return &rig->plugin;
}

/* The simulator needs source, and libclrig's cache would give its users binaries. */
static void start_plugin(struct rig *rig, struct findings *failure)
{
	char *cache = rig_is_sim(rig, 0) ? cache_location_suspend() : NULL;

	plugin_start(&rig->plugin, failure);
	/* A harness may build at any time, and no vector runs beside it. */
	if (rig->harness)
		free(cache);
	else
		cache_location_resume(cache);
}

enum driver_state rig_start_driver(struct rig *rig, struct findings *findings)
{
	enum phase phase = rig->worker_shm->phase;
	char *error = NULL;

	if (!rig->harness)
		rig_enter_scratch(rig, true);
	if (rig->plugin.is_running)
		return DRIVER_READY;
	if (plugin_load(rig->library, &rig->plugin, &error) < 0) {
		worker_shm_enter(rig->worker_shm, phase);
		findings_append_blamed(findings, RULE_BAD_INPUT, BLAME_HOST, "%s", error);
		free(error);
		return DRIVER_UNUSABLE;
	}

	struct findings failure = {0};

	rig_listen(rig, 0, NULL);
	start_plugin(rig, &failure);
	rig_collect(rig, 0, NULL, findings);
	worker_shm_enter(rig->worker_shm, phase);
	if (failure.count)
		symptom_show(SYMPTOM_ERROR);
	if (failure.count && !rig->harness)
		rig_explain_failed_init(rig, failure.items);
	findings_merge(findings, &failure);
	return findings_have_error(findings) ? DRIVER_FAILED : DRIVER_READY;
}

void rig_stop_driver(struct rig *rig, struct findings *findings)
{
	enum phase phase = rig->worker_shm->phase;

	if (!rig->plugin.is_running)
		return;
	rig_listen(rig, 0, NULL);
	plugin_stop(&rig->plugin, findings);
	rig_collect(rig, 0, NULL, findings);
	worker_shm_enter(rig->worker_shm, phase);
}

int rig_execute(struct rig *rig, const struct vector *vector, struct clrig_run *run)
{
	struct stall_watch watch;

	stall_begin(&watch, rig->worker_shm, vector, run);
	concurrency_enter(&rig->worker_shm->concurrency);

	int status = clrig_run_execute(run);

	concurrency_leave(&rig->worker_shm->concurrency);
	stall_end(&watch);
	worker_shm_tick(rig->worker_shm);
	return status;
}

struct worker_shm *rig_get_worker_shm(const struct rig *rig)
{
	return rig->worker_shm;
}

struct worker_api *rig_find_layer(const struct rig *rig)
{
	return rig->layer;
}

bool rig_can_inject_faults(const struct rig *rig)
{
	return rig->layer && rig->layer->clients.faults;
}

/* Not the control block's run, which other workers under the same layer would share. */
struct run_control *rig_plan_faults(const struct rig *rig, const struct fault_plan *plan)
{
	if (!rig_can_inject_faults(rig))
		return NULL;

	struct run_control *run = xcalloc(1, sizeof(*run));

	run->has_faults = true;
	run->faults.plan = *plan;
	return run;
}

void rig_arm(const struct rig *rig, struct run_control *run)
{
	if (run)
		rig->layer->arm(run);
}

void rig_disarm(const struct rig *rig, struct run_control *run)
{
	if (run)
		rig->layer->disarm(run);
}

void rig_reserve(struct rig *rig, size_t bytes)
{
	if (bytes < RESERVED_BYTES_MIN)
		return;
	pthread_mutex_lock(&rig->memory_lock);
	while (rig->reserved && rig->reserved + bytes > RESERVED_BYTES_MAX)
		pthread_cond_wait(&rig->memory_freed, &rig->memory_lock);
	rig->reserved += bytes;
	pthread_mutex_unlock(&rig->memory_lock);
}

void rig_release(struct rig *rig, size_t bytes)
{
	if (bytes < RESERVED_BYTES_MIN)
		return;
	pthread_mutex_lock(&rig->memory_lock);
	rig->reserved -= bytes;
	pthread_cond_broadcast(&rig->memory_freed);
	pthread_mutex_unlock(&rig->memory_lock);
}
