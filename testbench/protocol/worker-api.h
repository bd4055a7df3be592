/*
 * The functions by which a worker tells the layer, in its own process, where a run and each call
 * into the target begin and end. Settings and results are in the control block.
 */
#ifndef PROTOCOL_WORKER_API_H
#define PROTOCOL_WORKER_API_H

#include "testbench/protocol/caller-array.h"
#include "testbench/protocol/control-block.h"

/*
 * clGetExtensionFunctionAddressForPlatform() gives a `struct worker_api *` for this name, or NULL
 * without the layer. Ask before the monitor's begin_worker().
 */
#define WORKER_API_NAME "clrigWorkerApi"

enum driver_call {
	DRIVER_EXCLUSIVE, /* init, shutdown, dlopen: after all calls that ended, before all to come
			   */
	DRIVER_REQUEST,	  /* unordered with the requests of other threads in its scenario */
};

struct monitor_api {
	/*
	 * From now on this thread is the worker's, as are the threads that it starts: no client
	 * sees their OpenCL calls, and their locks and hand-offs are not edges.
	 */
	void (*begin_worker)(void);

	/* Around each call into the driver, on a thread of the worker's. */
	void (*begin_driver)(enum driver_call call);
	/*
	 * Returns how many locks the driver left held by this thread. Each is reported as
	 * `held-lock`. The next call may hang on them, so that driver should not be used again.
	 */
	size_t (*end_driver)(void);

	/*
	 * While no driver call runs. Findings are tagged with @p scenario from now on, and those of
	 * earlier scenarios can be reported again. Calls that have ended precede all to come.
	 */
	void (*begin_scenario)(uint64_t scenario);

	/*
	 * After the driver's shutdown. Reports the objects that were created since the last check
	 * and are still held, and whatever else only the end can tell. Returns how many leaked.
	 */
	size_t (*check_leaks)(void);

	/* The findings of severity error in this scenario so far, from any client. */
	size_t (*count_errors)(void);

	/* The OpenCL calls that the driver has made so far. */
	uint64_t (*count_calls)(void);
};

struct activity_counts {
	uint64_t launches; /* that were accepted so far, and unknown calls that may be some */
	size_t threads;	   /* that the driver started, and that have not ended */
	size_t pending;	   /* callbacks and held commands that are still to come */
};

struct activity_api {
	/*
	 * This thread is about to call the driver. After @p limit launches and failed calls, while
	 * no thread begins another call, `unbounded-retry` is reported and give_up() is called. A
	 * limit of 0 is none.
	 */
	void (*begin_call)(uint64_t limit);

	/*
	 * Gives as evidence the first failed call, the last launch, and the last call but for
	 * releases, of the driver call that this thread began. @p entry, the driver's function,
	 * stands in for the latter two if there was none.
	 */
	void (*note_sites)(const void *entry);

	struct activity_counts (*count)(void);
};

/* For the worker's threads, outside the monitor's begin_driver() and end_driver(); armed or not. */
struct hostile_api {
	/*
	 * Lets late commands and callbacks catch up. Call it after the driver's shutdown, before
	 * the leak check and before unloading the driver.
	 */
	void (*drain)(void);

	/*
	 * Around each run_driver(), on its thread. No two arrays that are in use at one time may
	 * overlap, so one array for both inputs is listed once. Any thread may use them.
	 *
	 * @p status is what the driver returned. A plain transfer is put right after its report, so
	 * that the process survives it.
	 */
	void (*begin_arrays)(const struct caller_array *arrays, size_t count);
	void (*end_arrays)(int status);
};

/* For the worker's threads, outside the target's calls. Without a schedule they do nothing. */
struct scheduler_api {
	/*
	 * First on each of @p count threads that the main one starts and then waits for. It returns
	 * when all have come and it is this one's turn. The task lasts as long as the thread.
	 */
	void (*join_group)(uint32_t id, uint32_t index, uint32_t count);
	/* A scheduling point that counts as progress. @p name must be a constant. */
	void (*pass)(const char *name);
	/* On the main thread: lets all other tasks run for as long as they get anywhere. */
	void (*drain)(void);
};

struct races_api {
	/* Until the next run, no access to these bytes is a race. */
	void (*exempt)(const void *start, size_t size);
};

/* For the worker's main thread, outside the target's calls. */
struct libc_api {
	/*
	 * After the library with this handle is loaded: its own calls of libc-calls.def fail when a
	 * fault is due, and what it allocates is noted.
	 */
	void (*watch)(void *handle);
	/* Before it is unloaded: finds the blocks that its variables still lead to. */
	void (*find_kept)(void);
	/* Ends the watch. With @p is_unloaded, the blocks that are left are reported. */
	void (*conclude)(bool is_unloaded);
};

struct worker_api {
	struct layer_clients clients;
	struct control_block *block; /* NULL outside clrig */

	/*
	 * Both while no call into the target runs. They touch only the clients that @p run has
	 * settings for. It is the block's, or the caller's own if it lasts until the disarming.
	 *
	 * Under a schedule the arming thread becomes MAIN_TASK, and threads that are still alive at
	 * the disarming never run again. Disarming faults brings a lost device back.
	 */
	void (*arm)(struct run_control *run);
	void (*disarm)(struct run_control *run);

	/* The worker sets this. It ends the process, once a client has said why it cannot go on. */
	void (*give_up)(void);

	/* It may set these too. Any thread calls them, while a kernel is simulated or compiled. */
	void (*note_progress)(void);
	void (*note_compiling)(bool begins);

	/* Each is NULL if its client has not started. */
	const struct monitor_api *monitor;
	const struct activity_api *activity;
	const struct hostile_api *hostile;
	const struct scheduler_api *scheduler;
	const struct races_api *races;
	const struct libc_api *libc;
	const struct sim_api *simulator;
};

#endif
