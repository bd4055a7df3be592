/* The hostile device's part of the control block. Its findings come with the monitor's. */
#ifndef PROTOCOL_HOSTILE_CONTROL_H
#define PROTOCOL_HOSTILE_CONTROL_H

#include <stdint.h>

/* With SEED:POISON:BEHAVIOURS in this, a user arms the device under `clrig monitor`. */
#define HOSTILE_VARIABLE "CLRIG_HOSTILE"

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
	HOSTILE_MODEST = 32, /* the device reports the limits of a small GPU */
	HOSTILE_ALL = 63
};

struct hostile_settings {
	uint64_t seed;
	unsigned poison;     /* enum hostile_poison */
	unsigned behaviours; /* of enum hostile_behaviour */
};

struct hostile_counts {
	uint64_t held;		 /* commands */
	uint64_t reordered;	 /* commands that ran ahead of an older one that was ready */
	uint64_t poisoned;	 /* buffers, images, SVM allocations and invalidated regions */
	uint64_t poisoned_reads; /* destinations of non-blocking reads */
	uint64_t cached;	 /* buffers and SVM allocations */
	uint64_t shadowed;	 /* maps */
	uint64_t compared; /* transfers and buffers that were compared with a caller's array */
};

#endif
