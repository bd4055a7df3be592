/*
 * How clrig turns the monitor on, and how a worker steers it from within the same process. This is
 * shared with clrig's side, so it includes nothing of the layer's.
 */
#ifndef PROTOCOL_MONITOR_CONTROL_H
#define PROTOCOL_MONITOR_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For trace_setup.settings, which should also have `preload`. */
#define MONITOR_VARIABLE "CLRIG_MONITOR"
#define MONITOR_WATCH MONITOR_VARIABLE "=watch"
/* Also provokes what it suspects, by short pauses and other legal means, to prove it. */
#define MONITOR_PROBE MONITOR_VARIABLE "=probe"

/*
 * clGetExtensionFunctionAddressForPlatform() gives a `const struct monitor_control *` for this
 * name, or NULL if the monitor is not there. Ask before begin_rig().
 */
#define MONITOR_CONTROL_NAME "clrigMonitorControl"

enum driver_call {
	DRIVER_ALONE,	/* init, shutdown, dlopen: after all calls that ended, before all to come */
	DRIVER_REQUEST, /* unordered with the requests of other threads in its scenario */
};

struct monitor_control {
	/*
	 * From now on this thread is the rig's, as are the threads that it starts: no client sees
	 * their OpenCL calls, and their locks and hand-offs are not edges.
	 */
	void (*begin_rig)(void);

	/* Around each call into the driver, on a thread of the rig's. */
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

	/* Switches between MONITOR_PROBE and MONITOR_WATCH. */
	void (*set_probing)(bool on);
};

#endif
