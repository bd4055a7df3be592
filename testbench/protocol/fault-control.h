/* The faults' part of the control block: which to inject, and what came of them. */
#ifndef PROTOCOL_FAULT_CONTROL_H
#define PROTOCOL_FAULT_CONTROL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FAULTS_MAX 8
#define FAULT_MAX_POINTS 4096
#define FAULT_CALL_SIZE 48
#define FAULT_KERNEL_SIZE 256
#define FAULT_FOREVER UINT32_MAX
#define FAULT_POINT_DIGITS 12

enum fault_kind {
	FAULT_ERROR,	 /* the call returns `code` */
	FAULT_TERMINATE, /* the command ends with a negative status, and its dependants too */
	FAULT_LOSE,	 /* so do all that are pending, and all later ones of that context */
	FAULT_BUSY,	 /* the launch does nothing */
	FAULT_FIRMWARE,	 /* the launch only puts `code` in the status word */
};

struct fault {
	enum fault_kind kind;
	char call[FAULT_CALL_SIZE]; /* a function; empty for any command */
	uint64_t point;		    /* its id; 0 for any */
	uint32_t nth;		    /* of the calls that match, from 1 */
	uint32_t times;		    /* in a row; after the first, at any point */
	int32_t code;
	bool drops_arg; /* a kernel argument whose setting fails loses its former value */
};

struct fault_plan {
	struct fault faults[FAULTS_MAX];
	size_t count;

	/* Where the status word is. With no name, in the kernels of our own firmware. */
	char status_kernel[FAULT_KERNEL_SIZE];
	uint32_t status_arg;

	/* Besides, each call fails with this chance, but never two of a thread in close order. */
	double rate;
	uint64_t seed;

	bool poisons_queries; /* a query that fails leaves poison in its outputs */
	/* clRetain* and clRelease* are points, and fail by chance. A fault may name them anyway. */
	bool fails_references;

	/*
	 * A longer `streak` is reported as `unbounded-retry`, and the faults stop. 0 for no limit.
	 */
	uint64_t retry_limit;
	bool survey;	 /* list the points */
	bool in_library; /* the main program is the rig, so its frames do not tell points apart */
};

/* The calls of one function with one stack. */
struct fault_point {
	_Atomic uint64_t id; /* the same in every run of one build; 0 in an empty row */
	char call[FAULT_CALL_SIZE];
	uint64_t site;	/* the same for all points at one call in the source */
	uint32_t order; /* in which points were first reached */
	uint32_t phase; /* the block's at the time */
	uint32_t codes; /* bits for fault_codes[]: those that it may fail with */
	bool makes_command, has_status_word;
	atomic_uint calls;
};

/* Zero all but the plan before arming it. */
struct fault_block {
	struct fault_plan plan;

	/* The owner may set these at any time. */
	atomic_uint phase;
	_Atomic uint64_t streak; /* firings since it was last zeroed */

	atomic_uint matched[FAULTS_MAX], fired[FAULTS_MAX];
	_Atomic uint64_t firings; /* of all faults, and by chance */
	_Atomic uint64_t draws;	  /* calls that might have failed by chance */
	atomic_uint untold;	  /* threads that lost a command, and were never shown an error */
	atomic_bool went_on;	  /* a command was asked for after a fault had fired */
	atomic_bool cleaned_up;	  /* likewise, an object was released */
	atomic_bool loop_broken;  /* a loop was reported as endless, and then let out */

	atomic_uint n_points; /* more than FAULT_MAX_POINTS if some found no room */
	struct fault_point points[FAULT_MAX_POINTS];
};

#endif
