/* What the monitor knows about a thread. */
#ifndef SYNC_THREAD_STATE_H
#define SYNC_THREAD_STATE_H

#include "testbench/layer/checks/monitor-parts.h"
#include "testbench/layer/sync/vclock.h"
#include "testbench/protocol/thread-table-format.h"

struct thread_state {
	struct thread_table_thread shown;
	uint32_t slot;
	struct thread_state *next, **link;
	bool guest; /* the runtime's or the rig's: in the application only for a call at a time */
	unsigned visits;      /* the callbacks and driver calls that it is in */
	unsigned last_rounds; /* of thread-specific destructors, as it ends */

	struct vclock clock;
	struct moment latest;

	bool holds_more;	/* it has held more locks than `shown` has room for */
	const void *waits_with; /* the mutex of the condition variable that it waits on */

	/* Kernel arguments. */
	struct kernel *preparing;  /* it has set arguments of this, and not launched it since */
	struct side first_setting; /* of those */
	uint64_t spell;		   /* changes when it gives up what it was preparing */
	uint64_t signals;	   /* how often it has told another thread to go on */

	/* Its latest failure to make something. */
	struct side failure;
	cl_int failure_status;
	enum object_kind failed_kind; /* of what that call was to make */
	cl_event unwritten_event;     /* what was left in a failed enqueue's event */

	struct callback *callback; /* the innermost that it is in */
	struct command *awaiting;  /* the latest command for which it registered a callback */
	bool polled_last;	   /* it has made no other call since it polled an event */
	uint64_t failed_event;	   /* the generation of one that it keeps polling */
	unsigned failed_polls;
};

/* For a thread that has none yet. */
struct thread_state *thread_state_new(void);

static inline struct thread_state *thread_state_self(void)
{
	return layer_thread()->slot[CLIENT_MONITOR] ?: thread_state_new();
}

/* All that have not ended, or that ended with locks held, linked by `next`. */
struct thread_state *thread_state_first(void);

/* Puts `shown` on the thread table. */
void thread_state_show(struct thread_state *thread_state);
void thread_state_show_wait(struct thread_state *thread_state, enum thread_table_wait wait,
			    uint32_t stack);

/* Around a guest's time in the application. */
void thread_state_arrive(struct thread_state *thread_state);
void thread_state_depart(struct thread_state *thread_state);

/* Whether another thread is in the application, and not just waiting for one to end. */
bool thread_state_has_company(const struct thread_state *thread_state);

/* NULL unless `shown` lists it. */
struct thread_table_lock *thread_state_find_held(struct thread_state *thread_state,
						 const void *lock);
bool thread_state_holds_exclusive_lock(const struct thread_state *thread_state);

#endif
