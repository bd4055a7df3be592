/*
 * The activity client tells `clrig verify` what the rules do not: whether a driver launches at all,
 * or without end; where it was last; and whether anything of it is still at work. This is shared
 * with clrig's side, so it includes nothing of the layer's.
 */
#ifndef PROTOCOL_ACTIVITY_CONTROL_H
#define PROTOCOL_ACTIVITY_CONTROL_H

#include <stddef.h>
#include <stdint.h>

#define ACTIVITY_VARIABLE "CLRIG_WITNESS"
#define ACTIVITY_WORKER ACTIVITY_VARIABLE "=worker"
/* With nobody to ask it, the activity client names the process's first launch by itself. */
#define ACTIVITY_PROGRAM ACTIVITY_VARIABLE "=program"

/* For clGetExtensionFunctionAddressForPlatform(). */
#define ACTIVITY_CONTROL_NAME "clrigWitnessControl"

/* The kinds of the evidence that it gives. */
#define ACTIVITY_LAUNCH "last-launch"
#define ACTIVITY_ERROR "first-error" /* also given when the driver calls exit() */
#define ACTIVITY_CALL "last-call"

/* The kind of a violation that it reports. */
#define ACTIVITY_ACCESS_FLAGS "access-flags"

struct activity_counts {
	uint64_t launches; /* that were accepted so far, and unknown calls that may be some */
	size_t threads;	   /* that the driver started, and that have not ended */
	size_t pending;	   /* callbacks and held commands that are still to come */
};

struct activity_control {
	/*
	 * This thread is about to call the driver. After @p limit launches and failed calls, while
	 * no thread begins another call, `unbounded-retry` is reported and @p give_up is called. A
	 * limit of 0 is none.
	 */
	void (*begin_call)(uint64_t limit, void (*give_up)(void));

	/*
	 * Gives as evidence the first failed call, the last launch, and the last call but for
	 * releases, of the driver call that this thread began. @p entry, the driver's function,
	 * stands in for the latter two if there was none.
	 */
	void (*note_sites)(const void *entry);

	struct activity_counts (*count)(void);
};

#endif
