/* The scheduler's part of the control block: the plan that clrig writes, and the log. */
#ifndef PROTOCOL_SCHEDULE_LOG_H
#define PROTOCOL_SCHEDULE_LOG_H

#include <stdbool.h>
#include <stdint.h>

#define SCHEDULE_MAX_SWITCHES 8192
#define SCHEDULE_MAX_MOVES 32768
#define SCHEDULE_MAX_NAMES 255
#define SCHEDULE_NAME_SIZE 48
#define SCHEDULE_MAX_STUCK 32
#define SCHEDULE_MAX_CYCLE 4
/* After this many moves without progress, tasks simply take turns, and nothing is logged. */
#define SCHEDULE_STALL_MOVES 1000
/* In place of that, if it makes more. */
#define SCHEDULE_STALL_MOVES_PER_THREAD 40
/* A thread that outlives the shutdown may well keep busy for ever. */
#define SCHEDULE_DRAIN_MOVES 500
#define SCHEDULE_MAX_NESTINGS 256
#define SCHEDULE_MAX_PAUSES 32
#define SCHEDULE_MAX_SITES 16
#define SCHEDULE_MAX_WEIGHTS 128

/* What keeps part of a schedule from being searched or judged. */
enum schedule_limit {
	LIMIT_SWITCHES,
	LIMIT_STALL,
	LIMIT_NESTINGS,
	LIMIT_CYCLE_LENGTH,
	LIMIT_DRAIN,
	LIMIT_PAUSES,
	LIMIT_SKIPPED_TIME, /* a failure was excused, since the log is `skipped time` */
	SCHEDULE_LIMITS
};

/* The task that loads, starts and shuts down a library, or a program's first. */
#define MAIN_TASK 0

enum strategy {
	STRATEGY_REPLAY, /* the plan's switches, and otherwise the usual choice: see decide.c */
	STRATEGY_RANDOM,
	STRATEGY_PCT1,
	STRATEGY_PCT2,
	STRATEGY_PCT3,
	STRATEGY_POS,
	STRATEGY_SITES,
	STRATEGY_NAPS,
	STRATEGY_SURW,
	STRATEGY_STEER,
	STRATEGY_DELAY, /* no control: the threads run freely, with pauses */
};

enum task_kind {
	TASK_CALLER, /* the worker's; callers that run side by side have the ids from 1 */
	TASK_THREAD, /* the target's own */
	TASK_COMMAND,
	TASK_CALLBACK,
};

/* Why a task goes on. */
enum wake_reason {
	WAKE_REASON_READY,
	WAKE_REASON_SPURIOUS, /* a condition variable wakes it for no reason */
	WAKE_REASON_EARLY,    /* its time runs out although others could still run */
	WAKE_REASON_INLINE,   /* it runs the callback that it has just set, within that call */
};

/*
 * The moment of a decision, told by the thread that ran last. The device's moves, and returns from
 * waiting for it, are counted apart, so that running a command sooner shifts no later moment.
 */
struct instant {
	uint32_t thread, moves, device_moves;
};

/* A decision other than the usual one. */
struct task_switch {
	struct instant at;
	uint32_t to, wake_reason;
};

struct switches {
	uint32_t count;
	struct task_switch items[SCHEDULE_MAX_SWITCHES];
};

/* A site is a call stack, as a hash that holds in any process. */
struct site_set {
	uint32_t count;
	uint32_t items[SCHEDULE_MAX_SITES];
};

static inline bool site_set_has(const struct site_set *sites, uint32_t site)
{
	for (uint32_t i = 0; i < sites->count && i < SCHEDULE_MAX_SITES; i++)
		if (sites->items[i] == site)
			return true;
	return false;
}

/* @return false if it was there already, or finds no room */
static inline bool site_set_add(struct site_set *sites, uint32_t site)
{
	if (sites->count >= SCHEDULE_MAX_SITES || site_set_has(sites, site))
		return false;
	sites->items[sites->count++] = site;
	return true;
}

/* The steps whose order STRATEGY_SURW and STRATEGY_STEER are after. */
struct focus {
	struct site_set sites;
	/* How many such steps each task is expected to take. One that is not listed takes one. */
	uint32_t n_weights;
	struct weight {
		uint32_t task, steps;
	} weights[SCHEDULE_MAX_WEIGHTS];
};

struct schedule_plan {
	enum strategy strategy;
	uint64_t seed;
	uint32_t horizon;  /* the contested moves to expect */
	uint32_t patience; /* the moves for each thread, without progress, that make a livelock */
	uint32_t grace_ms; /* real time for unseen parties to end a deadlock or livelock */
	uint32_t stall_ms; /* CPU time for a long loop to end, before it is taken for a livelock */
	uint32_t
		process; /* which of a program's to schedule, from 0 in the order of their starts */
	bool is_light;	 /* its kernels are too small to need a second core */
	bool debugged;	 /* so a thread may stand still for any time */
	/* Sites at which a thread that holds a lock is kept from taking another; 0 if unused. */
	uint64_t delay_sites[SCHEDULE_MAX_CYCLE];
	struct focus focus;
	struct site_set accesses; /* plain ones of instrumented code, that are scheduling points */
};

/* A task went on from a scheduling point. Stacks are ids in the process's journal. */
struct move {
	uint32_t task;
	uint32_t owner; /* the thread that enqueued a command; otherwise the task */
	uint32_t stack;
	uint32_t site;	 /* of `stack` */
	uint32_t object; /* a hash of what it acts on, or 0 */
	uint8_t name;	 /* an index of `names` */
	uint8_t kind, wake_reason;
	bool is_switch : 1;
	bool is_preemption : 1; /* a switch away from a thread that could have gone on */
	bool is_return : 1;	/* from the call that is named */
	bool is_beginning : 1;	/* of what is named, which is no call: a thread, say */
};

enum schedule_end {
	SCHEDULE_RAN, /* the scheduler did not end it */
	SCHEDULE_DEADLOCK,
	SCHEDULE_LIVELOCK,
	SCHEDULE_LOST, /* something went on that the scheduler cannot see or control */
};

enum wait_kind {
	WAIT_NONE,
	WAIT_LOCK,   /* `other` took it at `other_stack` */
	WAIT_SIGNAL, /* `other` gave the last at `other_stack`, if there was any */
	WAIT_THREAD, /* for `other` to end */
	WAIT_DEVICE,
	WAIT_OTHER,
	WAIT_UNSEEN, /* in a call that the layer does not see, after the one that is named */
};

/* Where a thread stood in a deadlock or livelock. */
struct stuck {
	struct move at;
	enum wait_kind wait;
	uint32_t other, other_stack;
	bool other_ended;
};

/* A thread took a lock at `stack` while it held one from `held_stack`. */
struct nesting {
	uint32_t held_stack, stack;
	uint64_t site; /* `stack` in a form that holds in any process */
};

struct schedule_log {
	int32_t pid;	    /* of the process that was scheduled; 0 if none did */
	uint32_t processes; /* of a program, that could have been */
	uint32_t limits;    /* a bit for each enum schedule_limit that was reached */
	enum schedule_end end;
	char why_lost[96];
	bool held_up;		   /* the running task stood still while others could have run */
	bool skipped_time;	   /* a time limit ran out through the scheduler's doing */
	bool has_idled;		   /* it has waited in real time for something outside */
	uint64_t hash;		   /* of all moves */
	uint64_t total, contested; /* moves; and those made while several threads were alive */
	struct site_set suspects; /* the calls of hazards and argument races that were not proven */
	bool needs_bytes;	  /* for one of them, it takes the simulator to tell */
	struct site_set racing;	  /* the accesses of data races */

	uint32_t n_stuck, n_cycle, n_names, n_moves;
	struct stuck stuck[SCHEDULE_MAX_STUCK];
	struct nesting cycle[SCHEDULE_MAX_CYCLE]; /* the first cycle in the order of locks */
	char names[SCHEDULE_MAX_NAMES][SCHEDULE_NAME_SIZE];
	struct switches switches;
	struct move moves[SCHEDULE_MAX_MOVES]; /* the first ones */
};

struct schedule_block {
	struct schedule_plan plan;
	struct schedule_log log;
	struct switches to_replay;
};

#endif
