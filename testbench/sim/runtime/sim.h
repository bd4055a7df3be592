/*
 * The simulator's runtime: it runs one launch of an instrumented kernel on host memory, and says
 * what the kernel did wrong. It knows nothing of the OpenCL API, links only libc, and never prints
 * a finding. docs/internals/simulator.md has the overview.
 *
 * Launches may run on several threads at once if they share no sim_memory.
 */
#ifndef SIM_RUNTIME_SIM_H
#define SIM_RUNTIME_SIM_H

#include "testbench/protocol/rule.h"
#include "testbench/protocol/sim-control.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIM_MAX_GROUP_SIZE 4096
#define SIM_MAX_SIDES 3

struct sim_globals;
struct sim_kernel;
struct sim_memory;

/* One level of a kernel's call stack. */
struct sim_frame {
	const char *function;
	const char *file; /* "" for the program's own source, unless #line names it */
	const char *text; /* of the line; "" if unknown */
	unsigned int line;
};

/* Something that took part in a finding: an access, a barrier, a declaration. */
struct sim_side {
	const char *label;	  /* "write", "declared" */
	struct sim_frame *frames; /* innermost first; at least one */
	size_t n_frames;
	bool has_item;
	size_t global_id[3];
};

struct sim_finding {
	enum rule rule;
	enum severity severity;
	const char *kernel;
	const char *message; /* one line, with the names, indexes, sizes and work-items */
	const char *hint;    /* or NULL */
	const char *subject; /* the variable or argument, or NULL */
	const char *type;    /* the struct whose size the subject does not fit, or NULL */
	int argument;	     /* the subject's index among the arguments, or -1 */
	uint64_t offset;     /* of the access within the subject, in bytes */
	bool never_written;  /* an uninitialised value came from unwritten bytes of a buffer */
	bool is_aliased;     /* a race is on bytes that another argument points to as well */
	bool is_time_limit;  /* a hang that is not proven, so the kernel may be only slow */
	uint64_t count;	     /* how often it happened in the launch */
	size_t n_sides; /* the first is the line to look at; 0 only for the launch as a whole */
	struct sim_side sides[SIM_MAX_SIDES];
};

/* The finding lasts only for the call. */
typedef void sim_report_fn(void *context, const struct sim_finding *finding);

/*
 * Which bytes of one allocation on the device have been written. Sub-buffers share their parent's.
 * It does not hold the contents. @return NULL if memory ran out
 */
struct sim_memory *sim_memory_new(size_t size, bool is_written);
void sim_memory_free(struct sim_memory *memory);

/* The host, or anything but a simulated launch, wrote these bytes. */
void sim_memory_write(struct sim_memory *memory, size_t offset, size_t size);

/* These bytes count as never written again. */
void sim_memory_discard(struct sim_memory *memory, size_t offset, size_t size);

void sim_memory_copy(struct sim_memory *to, size_t to_offset, struct sim_memory *from,
		     size_t from_offset, size_t size);

/*
 * The host reads these bytes. Each store that put an uninitialised value there is reported. Bytes
 * that were merely never written are not.
 */
void sim_memory_read(struct sim_memory *memory, size_t offset, size_t size, sim_report_fn *report,
		     void *context);

/* Loads what clrig-sim-compiler made. @return NULL, with the cause in @p error */
struct sim_kernel *sim_kernel_open(const char *path, char *error, size_t error_size);
void sim_kernel_close(struct sim_kernel *kernel);

/* One of the program's, if the kernel is built with them. @return false past the last */
bool sim_kernel_get_mutant(const struct sim_kernel *kernel, size_t index, struct sim_mutant *mutant,
			   struct sim_frame *frame);

/* The program-scope variables that a program's kernels share. @return NULL if memory ran out */
struct sim_globals *sim_globals_new(void);
void sim_globals_free(struct sim_globals *globals);

/* Gives them their initial values again. */
void sim_globals_reset(struct sim_globals *globals);

/* The codes are OpenCL's: CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_FLOAT. Unused sizes are 1. */
struct sim_image {
	uint32_t type, channel_order, channel_type;
	size_t width, height, depth, array_size;
	size_t row_pitch, slice_pitch;
};

struct sim_range {
	size_t begin, end;
};

/* Sorted and apart. Release `items` with free(). */
struct sim_ranges {
	struct sim_range *items;
	size_t count;
};

/* The kernel's parameter decides which fields are read. */
struct sim_argument {
	/* A value's bytes; a sampler's CLK_ bits, as a uint32_t; a buffer's or an image's contents.
	 */
	void *data;
	size_t size; /* also of local memory. A null buffer has no data and no size */

	struct sim_memory *memory; /* of a buffer or an image */
	size_t offset;		   /* of `data` within `memory` */
	size_t pointer_offset;	   /* what the kernel gets is data plus this: for SVM */
	bool is_read_only, is_write_only;
	bool is_shared_with_host; /* the host may use it during the launch */
	struct sim_image image;

	/* Set by a complete launch with `wants_footprint`: the bytes of `data` that it used. */
	struct sim_ranges read, written;
};

struct sim_launch {
	struct sim_kernel *kernel;
	struct sim_globals *globals;
	/* One for each parameter, then any memory that the kernel may reach by stored pointers. */
	struct sim_argument *arguments;
	size_t n_arguments;

	unsigned int work_dim;
	size_t global_offset[3], global_size[3];
	size_t local_size[3];	     /* divides global_size; or all 0, to leave the choice to us */
	unsigned int sub_group_size; /* at least 1 */

	uint64_t seed;	      /* orders groups and work-items */
	unsigned int threads; /* at most; findings do not depend on it */
	uint64_t budget;      /* of work, after which no more groups start; or 0 for none */
	double timeout;	 /* seconds without the end of a group that make a hang; or 0 for none */
	uint64_t mutant; /* the id of the one to run in place of the original code; or 0 */
	uint64_t work_limit; /* past which a thread stops the launch, with no finding; or 0 for none
			      */
	bool wants_footprint;
	/* NULL, or a byte for each of the program's counters. Those that are reached become 1. */
	uint8_t *reached;

	void *context;
	sim_report_fn *report; /* called after the run, by the caller's thread */
	void (*print)(void *context, const char *text, size_t size); /* printf's output; or NULL */
	void (*tick)(void *context); /* called now and then, by any thread; or NULL */
	/* For a kernel that was built to trace them; or NULL. It keeps the launch to one thread. */
	void (*compare)(void *context, const struct sim_comparison *comparison);
};

enum sim_end {
	SIM_COMPLETE,
	/* The budget ran out. The contents are as before, so the caller runs the launch elsewhere.
	 */
	SIM_SAMPLED,
	SIM_STOPPED, /* it hung or trapped, which is reported; the contents are partly written */
	SIM_UNABLE,  /* nothing was run or changed: see `cause` */
};

struct sim_result {
	enum sim_end end;
	uint64_t groups, groups_checked;
	uint64_t work;	   /* an estimate that is the same on every machine, in about nanoseconds */
	const char *cause; /* for SIM_UNABLE, or a check that was left out; otherwise NULL */
};

struct sim_result sim_run(const struct sim_launch *launch);

#endif
