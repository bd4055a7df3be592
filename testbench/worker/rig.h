/*
 * The rig is what a worker keeps from one request to the next: the open devices, the programs that
 * were built for them, and the driver or harness under test. Each worker has one, which its first
 * request sets up, and every service gets it.
 */
#ifndef WORKER_RIG_H
#define WORKER_RIG_H

#include "testbench/worker/driver-plugin.h"
#include "testbench/worker/message.h"
#include "testbench/worker/rig-settings.h"

struct rig;

/* A worker's first request. Only `scratch` is needed. */
struct rig_request {
	const char *device, *second_device, *partition, *sweep, *tolerance; /* as in rig_settings */
	bool profile;
	bool hides_others; /* the code under test sees only the first device */
	const char *scratch;
	const char *library;		/* of the driver or harness, compiled */
	const char *firmware, *harness; /* as the user named them; one is NULL */
	const char *suppressions;	/* the file of them */
};

/* The reply. */
struct rig_description {
	char *error;	 /* why there is no rig; or NULL */
	json_t *devices; /* as the JSON report has them */
	size_t visible;	 /* how many devices the worker can see */
	/* Of the first device. */
	char *identity;
	bool is_gpu, is_oclgrind;
	bool has_sim; /* the layer is there, with the simulator's client */
};

extern const struct message_type rig_request_type, rig_description_type;

/* Fills @p description, which starts zeroed. @return NULL on failure */
struct rig *rig_open(const struct rig_request *request, struct worker_shm *worker_shm,
		     struct rig_description *description);
void rig_free(struct rig *rig);

const struct rig_options *rig_get_options(const struct rig *rig);
struct worker_shm *rig_get_worker_shm(const struct rig *rig);

/* Device 0 is the one that --device chose. A second root may follow, then sub-devices. */
size_t rig_count_devices(const struct rig *rig);
size_t rig_count_root_devices(const struct rig *rig);
const char *rig_get_device_label(const struct rig *rig, size_t index);
bool rig_is_oclgrind(const struct rig *rig, size_t index);
bool rig_is_sim(const struct rig *rig, size_t index);
struct clrig_device *rig_get_device(const struct rig *rig, size_t index);

struct fault_plan;
struct run_control;
struct worker_api;

/* NULL if the worker is not under the layer. */
struct worker_api *rig_find_layer(const struct rig *rig);

#define RIG_CANNOT_INJECT_FAULTS                                                                   \
	"faults cannot be injected, since the layer did not load; it needs an OpenCL loader that " \
	"honours OPENCL_LAYERS, such as ocl-icd 2.3"

bool rig_can_inject_faults(const struct rig *rig);

/* A run with only these faults. NULL if none can be injected. Release it with free(). */
struct run_control *rig_plan_faults(const struct rig *rig, const struct fault_plan *plan);

/*
 * Turn the layer's clients on and off for @p run, unless it is NULL. No request may be in flight.
 */
void rig_arm(const struct rig *rig, struct run_control *run);
void rig_disarm(const struct rig *rig, struct run_control *run);

/* Bracket every use of a device. Threads take turns on one that is not thread-safe. */
void rig_take_turn(struct rig *rig, size_t index);
void rig_end_turn(struct rig *rig, size_t index);

/*
 * Bracket whatever may run kernels, within a turn: what Oclgrind or the simulator finds meanwhile
 * becomes findings. @p settings are for the simulator, or NULL for those of the command line.
 * @p vector is the one that runs, or NULL.
 */
void rig_listen(const struct rig *rig, size_t index, const struct sim_settings *settings);
struct sim_counts rig_collect(struct rig *rig, size_t index, const struct vector *vector,
			      struct findings *findings);

/* Drops those that --suppressions lists, from any thread. */
void rig_suppress(struct rig *rig, struct findings *findings);

/* Tells the supervisor what the only thread is trying, in case it dies of it. NULL ends that. */
void rig_announce(struct rig *rig, const char *preposition, const char *name);

/* The devices' built programs. */
struct programs *rig_get_programs(const struct rig *rig);

const char *rig_get_scratch(const struct rig *rig);

/*
 * Drivers read ./firmware.cl, so they run in the scratch folder; vectors are loaded in
 * the user's, where the worker starts. Only one thread may be at work when this changes.
 */
void rig_enter_scratch(const struct rig *rig, bool enter);

enum driver_state {
	DRIVER_READY,
	DRIVER_FAILED,	 /* with a finding */
	DRIVER_UNUSABLE, /* bad input, with the cause as a finding's message */
};

/* The driver or harness, for requests once it runs. */
struct plugin *rig_get_plugin(struct rig *rig);

/* Loads and starts it, unless it is running. For a driver, this enters the scratch folder. */
enum driver_state rig_start_driver(struct rig *rig, struct findings *findings);

/* Adds to the finding of an init_driver() that gave NULL: firmware.cl's build log, or a hint. */
void rig_explain_failed_init(struct rig *rig, struct finding *finding);

/* Shuts it down, if it is running. */
void rig_stop_driver(struct rig *rig, struct findings *findings);

/* clrig_run_execute(), from any thread. */
int rig_execute(struct rig *rig, const struct vector *vector, struct clrig_run *run);

/* A run holds a few copies of its buffers, so this is a fraction of what a machine has. */
#define RESERVED_BYTES_MAX ((size_t)1 << 30)

/* Waits until a run of @p bytes fits in memory beside the others, and gives the room back. */
void rig_reserve(struct rig *rig, size_t bytes);
void rig_release(struct rig *rig, size_t bytes);

#endif
