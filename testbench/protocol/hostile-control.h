/*
 * How clrig turns the hostile device on, and how a worker steers it from within the same process.
 * This is shared with clrig's side, so it includes nothing of the layer's. The device works only
 * beside the monitor, and its findings come with the monitor's.
 */
#ifndef PROTOCOL_HOSTILE_CONTROL_H
#define PROTOCOL_HOSTILE_CONTROL_H

#include "testbench/protocol/caller-array.h"

#include <inttypes.h>

#define HOSTILE_VARIABLE "CLRIG_HOSTILE"
/* Loads it into a worker, where it does nothing until it is armed. */
#define HOSTILE_IDLE HOSTILE_VARIABLE "=idle"
/* Arms it for a whole program. The values are the members of struct hostile_settings. */
#define HOSTILE_ARMED_FORMAT HOSTILE_VARIABLE "=%" PRIu64 ":%u:%u"

/*
 * clGetExtensionFunctionAddressForPlatform() gives a `const struct hostile_control *` for this
 * name, or NULL if the device is not there.
 */
#define HOSTILE_CONTROL_NAME "clrigHostileControl"

enum hostile_poison {
	HOSTILE_POISON_VARIED, /* one of the others, drawn for each piece of memory */
	HOSTILE_POISON_ZEROS,
	HOSTILE_POISON_ONES,   /* every bit: -1, or a NaN */
	HOSTILE_POISON_RANDOM, /* as ints, large and positive */
	HOSTILE_POISON_COUNT
};

enum hostile_behaviour {
	/* Only what is waited for runs, and a read's destination holds poison until then. */
	HOSTILE_LATE = 1,
	/* With HOSTILE_LATE: commands that nobody waits for may overtake. Try with and without. */
	HOSTILE_SHUFFLE = 2,
	HOSTILE_FRESH = 4, /* new and invalidated memory holds poison */
	HOSTILE_CACHE =
		8, /* the device works on a copy of CL_MEM_USE_HOST_PTR storage, and of SVM */
	HOSTILE_SHADOW = 16, /* a map gives a guarded copy */
	HOSTILE_ALL = 31
};

struct hostile_settings {
	uint64_t seed;
	unsigned poison;     /* enum hostile_poison */
	unsigned behaviours; /* of enum hostile_behaviour */
};

/* Also the payload of the JOURNAL_HOSTILE record that an armed program writes as it exits. */
struct hostile_counts {
	uint64_t held;	    /* commands */
	uint64_t reordered; /* commands that ran ahead of an older one that was ready */
	uint64_t poisoned;  /* buffers, images, SVM allocations and invalidated regions */
	uint64_t veiled;    /* destinations of non-blocking reads */
	uint64_t cached;    /* buffers and SVM allocations */
	uint64_t shadowed;  /* maps */
	uint64_t compared;  /* transfers and buffers that were compared with a lent array */
};

/* All are for the rig's threads, outside the monitor's begin_driver() and end_driver(). */
struct hostile_control {
	/* Both while no driver call runs. Disarming gives the counts since the last time. */
	void (*arm)(const struct hostile_settings *settings);
	struct hostile_counts (*disarm)(void);

	/*
	 * Lets late commands and callbacks catch up, armed or not. Call it after the driver's
	 * shutdown, before the leak check and before unloading the driver.
	 */
	void (*drain)(void);

	/*
	 * Around each run_driver(), on its thread, armed or not. No two arrays that are lent at one
	 * time may overlap, so one array for both inputs is lent once. Any thread may use them.
	 *
	 * @p status is what the driver returned. docs/hostile.md lists the findings. A plain
	 * transfer is put right after its report, so that the process survives it.
	 */
	void (*lend)(const struct lent_array *arrays, size_t count);
	void (*reclaim)(int status);
};

#endif
