/*
 * What went wrong in a launch, as numbers. Each runner logs the first event of each kind at each
 * site, and explain.h turns those into findings once the launch has ended.
 */
#ifndef SIM_RUNTIME_EVENT_H
#define SIM_RUNTIME_EVENT_H

#include "testbench/sim/runtime/run.h"

/* The comments say what `other`, `a` and `b` hold. */
enum event_kind {
	EVENT_OUT_OF_BOUNDS,   /* whether it writes, offset, size */
	EVENT_MISALIGNED,      /* whether it writes, offset, size */
	EVENT_ACCESS_FLAGS,    /* whether it writes, offset, size */
	EVENT_RACE,	       /* the other site, offset */
	EVENT_UNFENCED_RACE,   /* the same, and the site of a barrier between them that lacks a flag
				*/
	EVENT_SAME_VALUE_RACE, /* the other site, offset */
	EVENT_SEED_RACE,       /* the same */
	EVENT_DIVERGENCE,      /* another site or 0, how many came, of how many */
	EVENT_UNINITIALISED_USE, /* origin, whether as an address */
	EVENT_TAINT,		 /* origin, offset, the taint */
	EVENT_SITE,		 /* -, and the numbers that go with the site's kind */
	EVENT_HANG,		 /* -, an enum hang */
	EVENT_NULL_WAIT,	 /* for an event that is 0 */
	EVENT_BUILTIN,		 /* the rule; it has `text` */
};

enum hang {
	HANG_ENDLESS,
	HANG_WAITING,
	HANG_TIMEOUT
};

/* For a work-item that is not known. */
#define NO_STAMP 0

struct event {
	/* These tell events apart. */
	enum event_kind kind;
	uint32_t site, other, object;

	uint64_t a, b;
	uint64_t stamp, other_stamp; /* of the work-items */
	char *text;

	uint64_t position, number; /* the group's in the launch, and its own in the group */
	uint64_t count;
	uint32_t next; /* at the same site, counted from 1 */
};

struct event_log {
	struct event *items;
	size_t count, room;
	uint32_t first[]; /* for each site, counted from 1 */
};

struct event_log *event_log_new(const struct sim_kernel *kernel);
void event_log_free(struct event_log *log);

/*
 * Logs @p event, with the work-item's stamp, or counts it.
 * @return the logged one, which lasts until the next call; or NULL if memory ran out
 */
struct event *event_add(struct item *item, struct event event);

/* Moves all of @p from into @p into, keeping the earlier of two that are the same. */
bool event_log_merge(struct event_log *into, struct event_log *from);

/* Puts the events in the order in which one thread would meet them. None can be added afterwards.
 */
void event_log_sort(struct event_log *log);

#endif
