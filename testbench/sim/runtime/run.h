/*
 * The state of one launch, which the parts of the runtime share.
 *
 * A run has runners, one for each thread. A runner has resident groups: one, unless groups wait for
 * each other. A group's work-items each have a fiber from when they start until they end, so a
 * kernel that never blocks uses a single one.
 */
#ifndef SIM_RUNTIME_RUN_H
#define SIM_RUNTIME_RUN_H

#include "testbench/sim/runtime/builtin.h"
#include "testbench/sim/runtime/footprint.h"
#include "testbench/sim/runtime/kernel.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/*
 * A record of an access. From the top: the group's index, the group's clock, the work-item's index
 * in the group, three flags and the site. The clock has the bits that the groups leave of 32. A
 * stamp is a record without flags or site.
 */
#define RECORD_SITE 0xffffULL
#define RECORD_MANY (1ULL << 16)	 /* others have made the same kind of access */
#define RECORD_OTHER_GROUPS (1ULL << 17) /* so have other groups */
#define RECORD_LOCKED (1ULL << 18)
#define RECORD_ITEM_SHIFT 19
#define RECORD_ITEM (0x1fffULL << RECORD_ITEM_SHIFT)
#define RECORD_TICK (1ULL << 32)

/* The index under which a group's asynchronous copies make their accesses. */
#define COPIER_INDEX SIM_MAX_GROUP_SIZE

/* The spaces that are ordered apart, numbered as the bits of a fence's flags are. */
enum shared_space {
	SHARED_LOCAL,
	SHARED_GLOBAL,
	N_SHARED
};

/* The latest write to a block of memory, and a read since then. */
struct cell {
	uint64_t write, read;
};

/* A buffer or a variable, as one resident group sees it. */
struct object {
	uint8_t *base;
	uint64_t limit[2];   /* to read and to write: its size, or 0 if that needs a closer look */
	uint64_t bias;	     /* added to an offset, gives the place in shadow, origins and cells */
	struct cell *cells;  /* NULL if nothing can write it */
	bool *has_unwritten; /* while false, all of the shadow is zero */
	uint8_t *shadow;
	uint8_t shift, space;
	bool is_plain;	     /* only barriers order its accesses, and none is atomic */
	uint8_t local_block; /* if it is plain and local, the size of a cell's block; else 0 */
	bool is_read_only, is_write_only;
	uint32_t index;
	uint64_t size;
	struct use_map used[2];
	const struct cell *slice, *slice_end; /* the cells that this pass checks */
	uint32_t *origins;
	struct sim_memory *memory; /* in global memory */
};

/* Where a work-item waits for the others. */
struct arrival {
	uint32_t site;
	bool is_sub_group;
	union abi_mode mode;
	uint64_t iterations;
	bool may_diverge;	   /* some of the sub-group may stay away */
	struct builtin_call *call; /* of a collective */
	void (*complete)(struct builtin_call **calls, size_t count);
};

/* The search for a repeat in the state of a loop, by Brent's method. */
struct loop_watch {
	uint64_t state, changes, age, span;
	uint32_t site;
	bool repeats;
};

/* What a work-item has learned, and will tell, through atomics. */
struct item_sync {
	struct release *known[N_SHARED];    /* all that happens before it */
	struct release *pending[N_SHARED];  /* what an acquire fence would add to that */
	struct release *released[N_SHARED]; /* at its latest release fence */
	bool released_widely[N_SHARED];	    /* to other groups too */
	bool has_legacy_acquire;
	uint64_t sub_group_floor[N_SHARED];
};

/* All that a barrier and a checked access use of it is in its first cache line. */
struct item {
	struct object *objects;
	struct group *group;
	uint64_t stamp;
	void *stack_pointer;
	struct abi_item abi;
	bool has_polled; /* it has read what another may change, and changed nothing */
	uint32_t n_copies;
	struct arrival arrival;
	struct item *next_free;
	struct loop_watch watch;
	struct item_sync sync;
};

enum group_state {
	GROUP_RUNNING, /* it pauses now and then, so that its runner can look at the clock */
	GROUP_WAITING, /* perhaps for another group */
	GROUP_DONE,
	GROUP_STOPPED, /* by a finding */
};

struct group {
	struct abi_group abi;
	struct run *run;
	struct runner *runner;
	struct object *objects;

	/* Its records below `floor` happen before all that it does. The others are within `span`.
	 */
	uint64_t floor[N_SHARED], span[N_SHARED];
	uint64_t clock;		    /* as a stamp */
	uint64_t changes[N_SHARED]; /* stores that changed a value, and other progress */
	struct {
		uint64_t clock;
		uint32_t site;
	} unfenced[N_SHARED]; /* the latest barrier that did not fence the space */
	bool is_clock_spent;

	uint64_t index, position; /* among all groups, and in the order of running */
	uint64_t first_id[3];
	uint64_t work, n_events;
	enum group_state state;

	uint32_t n_started, n_ended, rotation, polls, samples;
	struct item *current; /* when it has paused */
	struct item **queue;  /* a ring of those that can run */
	uint32_t queue_head, queue_count;
	struct item **blocked; /* by local index; NULL for the others */
	struct item **members; /* room for a list of them */
	uint32_t n_arrived, *n_arrived_in_sub_group;
	struct arrival barrier; /* where all that are blocked wait, unless `has_arrivals` */
	bool has_arrivals;	/* each that is blocked has its own */
	bool has_diverged;
	struct builtin_call **calls;

	uint8_t *stacks;
	uint32_t n_fibers;
	size_t stack_depth; /* of the latest work-item to go on, and so likely of the next */
	struct item *free_items;
	uint8_t *local_memory;
	size_t local_memory_size;
	bool has_local_origins;

	struct release *known[N_SHARED]; /* what all have learned by the latest barrier */
	struct release *barrier_release;
	bool is_barrier_wide;
	struct {
		const void *address;
		uint32_t value;
	} ticket; /* see race_note_ticket() */

	struct item copier;
	struct async_copy *copies;
	size_t n_copies, copies_room, fewest_copies;
	uint64_t copy_floor, n_copy_events;
};

struct runner {
	struct run *run;
	void *stack_pointer;
	struct group **groups; /* the residents, then spare ones */
	size_t n_resident, n_groups;
	uint64_t changes; /* to global memory, by groups up to their latest pause */
	struct event_log *events;
	struct output *output;
	struct sync_state *sync;
	struct extra_records *extra_records;
	uint8_t *counters;
};

struct local_id {
	uint16_t x, y, z, linear;
};

enum run_stop {
	STOP_NONE,
	STOP_REPEAT_IN_ORDER, /* on one thread, since what comes next depends on the order */
	STOP_FINDING,
	STOP_OUT_OF_MEMORY,
};

struct run {
	const struct sim_launch *launch;
	const struct sim_kernel *kernel;
	struct abi_group shape;
	struct object *objects; /* what each resident copies: the kernel's, then other memory */
	void **pointers;
	size_t n_objects;
	struct local_id *item_order; /* twice over, so that it can start anywhere */
	uint64_t n_groups, group_mask;
	unsigned int group_shift;
	struct abi_calls calls;
	unsigned int slice,
		n_slices; /* of each buffer's cells, when there are too many for one pass */
	bool is_parallel;
	bool is_shared_with_host;
	bool has_unchecked_races;
	enum run_stop stop;
};

static inline enum run_stop run_get_stop(const struct run *run)
{
	return __atomic_load_n(&run->stop, __ATOMIC_RELAXED);
}

static inline void run_stop(struct run *run, enum run_stop reason)
{
	if (run_get_stop(run) < reason)
		__atomic_store_n(&run->stop, reason, __ATOMIC_RELAXED);
}

static inline struct item *item_from_abi(struct abi_item *abi)
{
	return (struct item *)((char *)abi - offsetof(struct item, abi));
}

static inline const struct abi_site *item_get_site(const struct item *item, uint32_t site)
{
	return &item->group->run->kernel->sites[site];
}

static inline uint32_t record_get_item(uint64_t record)
{
	return (record & RECORD_ITEM) >> RECORD_ITEM_SHIFT;
}

static inline enum shared_space object_get_shared_space(const struct object *object)
{
	return object->space == SPACE_LOCAL ? SHARED_LOCAL : SHARED_GLOBAL;
}

/* Gives @p item a later stamp than any in its group so far. */
static inline void item_tick(struct item *item)
{
	struct group *group = item->group;

	if ((group->clock ^ (group->clock + RECORD_TICK)) & group->run->group_mask)
		group->is_clock_spent = group->run->has_unchecked_races = true;
	else
		group->clock += RECORD_TICK;
	item->stamp = group->clock | (item->stamp & RECORD_ITEM);
}

#endif
