/* What clrig and a worker tell the layer's simulator client, and what it counts for them. */
#ifndef PROTOCOL_SIM_CONTROL_H
#define PROTOCOL_SIM_CONTROL_H

#include "testbench/protocol/violation-format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What --device calls the simulator. */
#define SIM_DEVICE_NAME "sim"

#define SIM_DEFAULT_SUB_GROUP_SIZE 8

enum sim_mode {
	SIM_MODE_OFF,
	SIM_MODE_ON_REQUEST, /* only in a worker's sim_session, or a run with `has_simulator` */
	SIM_MODE_ALWAYS,     /* --device sim */
};

struct sim_settings {
	uint64_t seed; /* orders groups and work-items */
	/*
	 * Of work in a session or a run, or 0 for none. A launch that needs more than is left is
	 * sampled. Once it is spent, a kernel is simulated only at its 1st, 2nd, 4th... launch.
	 */
	uint64_t budget;
	double timeout;		 /* seconds without the end of a group; or 0 for none */
	uint32_t threads;	 /* or 0 for one on each core */
	uint32_t sub_group_size; /* or 0 for the default */
	bool warns_of_timeout;	 /* a group that runs out of time, in no proven hang, is no error */
	bool for_debugger;	 /* kernels trap at an error */
	bool has_mutants;	 /* kernels are built with them: see struct sim_mutation */
};

struct sim_counts {
	uint64_t launches;    /* that were meant for the simulator. Among them are those that: */
	uint64_t unchecked;   /* it could not take, and so ran on the device */
	uint64_t passed_over; /* ran there since the budget was spent */
	uint64_t sampled;     /* ran there after some of their groups were checked */
	uint64_t stopped;     /* hung or trapped */

	uint64_t sampled_groups, sampled_groups_checked; /* in the sampled launches */
	uint64_t work;					 /* in the unit of `budget` */
};

/* Several processes may add to one @p sum. */
static inline void sim_counts_add(struct sim_counts *sum, const struct sim_counts *more)
{
	for (size_t i = 0; i < sizeof(*sum) / sizeof(uint64_t); i++)
		__atomic_fetch_add((uint64_t *)sum + i, ((const uint64_t *)more)[i],
				   __ATOMIC_RELAXED);
}

/* Bytes of the host's memory. */
struct host_range {
	const void *start;
	size_t size;
};

/* One comparison of numbers, as it was executed. A switch makes one for each of its cases. */
struct sim_comparison {
	uint64_t a, b; /* the operands' bits, extended with zeros */
	uint32_t site; /* the same for each execution of it in one program */
	uint8_t size;  /* of an operand, in bytes */
	bool is_float;
	bool is_b_constant; /* if one operand is a constant, it is b */
};

/*
 * What a session's launches did, for a caller that steers by it. Either function may be NULL. One
 * thread at a time calls them, not always the session's, and they must make no OpenCL call.
 */
struct sim_feedback {
	void *context;
	/*
	 * After each launch. A program has a counter for each stretch of straight code and each way
	 * out of a branch, over all of its kernels, and @p reached is 1 for those that ran. The
	 * same sources and options give the same @p program and counters, in any process.
	 */
	void (*reach)(void *context, uint64_t program, const uint8_t *reached, size_t n_counters);
	/*
	 * During a launch, on a small stack. With this, kernels are compiled a second time, and run
	 * on one thread.
	 */
	void (*compare)(void *context, const struct sim_comparison *comparison);
};

/* One change to a program. */
struct sim_mutant {
	uint64_t id;	  /* not 0, and the same in each build that has this change to this line */
	uint32_t counter; /* that says whether it was reached */
	uint32_t column;
	const char *line;   /* the text of its line */
	const char *change; /* in words */
	/* The same change as an edit at the column. Both are "" if it is none, as within a macro.
	 */
	const char *original, *replacement;
};

/* Which mutant a session's launches run. The functions are called as those of struct sim_feedback.
 */
struct sim_mutation {
	uint64_t mutant;     /* its id; or 0 for none */
	uint64_t work_limit; /* launches stop once `work` is past it; or 0 for none */
	uint64_t work;	     /* the layer adds to it */

	void *context;
	/* After each launch; or NULL. @return whether `list` is to get the program's mutants now */
	bool (*reach)(void *context, uint64_t program, const uint8_t *reached, size_t n_counters);
	void (*list)(void *context, const struct sim_mutant *mutant, uint32_t stack);
};

/*
 * A stretch of a worker's work whose launches are simulated. It and its lists are the caller's, and
 * must last until it ends. A command belongs to the session of the thread that enqueues it or, if
 * that has none, to that of the process.
 */
struct sim_session {
	struct sim_settings settings;
	bool is_of_process; /* at most one such at a time */
	bool is_warm_up;    /* it only fills the cache, so the control block does not count it */

	/* What is uploaded from here is only a pattern, and counts as never written. */
	const struct host_range *unwritten;
	size_t n_unwritten;
	/*
	 * If `checks_only_some`, an uninitialised value is reported only when it is read to here.
	 */
	bool checks_only_some;
	const struct host_range *checked;
	size_t n_checked;

	bool omits_host; /* the calls are clrig's own, so findings need not show them */
	/* Gets each finding in place of the journal. It must make no OpenCL call. */
	violation_sink *report;
	void *context;
	struct sim_feedback feedback;
	struct sim_mutation *mutation; /* or NULL. It may change while no command is in flight */

	struct sim_counts counts; /* the layer adds to these */
};

/* A text that a program is made of. */
struct sim_text {
	const char *text;
	const char *label; /* a source's options, or the name by which a header is included */
	const char *path;  /* of the file that has the text; or NULL */
};

struct sim_recipe {
	const struct sim_text *sources, *headers;
	size_t n_sources, n_headers;
};

struct sim_api {
	/* Both on one thread. All of the session's commands must have ended before its end. */
	void (*begin)(struct sim_session *session);
	void (*end)(struct sim_session *session);

	/*
	 * Until it is called with NULL, each program that this thread builds or links is taken to
	 * be made of @p recipe, even one that comes as a binary from a cache.
	 */
	void (*describe_builds)(const struct sim_recipe *recipe);
};

#endif
