/* Each thread of the application: its vector clock, its locks, and what it is waiting for. */
#ifndef SYNC_THREAD_STATE_H
#define SYNC_THREAD_STATE_H

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/callback.h"
#include "testbench/layer/sync/vclock.h"
#include "testbench/protocol/thread-table-format.h"

#include <pthread.h>

struct thread_state {
	struct thread_table_thread row;
	uint32_t slot;
	struct thread_state *next, **link;
	struct thread *thread; /* these two hold until it has ended */
	pthread_t pthread;
	bool is_foreign; /* the runtime's or the worker's: in the application only for a call at a
			    time */
	unsigned visits; /* the callbacks and driver calls that it is in */
	unsigned last_rounds; /* of thread-specific destructors, as it ends */

	struct vclock clock;
	struct moment latest;

	bool holds_more;	   /* it has held more locks than `shown` has room for */
	struct callback *callback; /* the innermost that it is in */
};

/* For a thread that has none yet. */
struct thread_state *thread_state_new(void);

static inline struct thread_state *thread_state_self(void)
{
	return layer_thread()->slot[CLIENT_SYNC] ?: thread_state_new();
}

/* All that have not ended, or that ended with locks held, linked by `next`. */
struct thread_state *thread_state_first(void);

/* Puts `shown` on the thread table. */
void thread_state_show(struct thread_state *state);
void thread_state_show_wait(struct thread_state *state, enum thread_table_wait wait,
			    uint32_t stack);

/* Around a foreign thread's time in the application. */
void thread_state_enter_application(struct thread_state *state);
void thread_state_leave_application(struct thread_state *state);

/* Whether another thread is in the application, and not just waiting for one to end. */
bool thread_state_has_others(const struct thread_state *state);

/* NULL unless `shown` lists it. */
struct thread_table_lock *thread_state_find_held(struct thread_state *state, const void *lock);
bool thread_state_holds_exclusive_lock(const struct thread_state *state);

/* @p ended is called as a thread that has a state ends, after the application's destructors. */
void thread_state_on_end(void (*ended)(void));

/* The service's hooks, for happens-before.c. */
void thread_state_forked(void);
void thread_state_enter(struct call *call);
void thread_state_leave(void);
void thread_state_callback_begin(struct callback *callback);
void thread_state_callback_end(struct callback *callback);

#endif
