#include "config.h"

#include "testbench/supervisor/livelock-detect.h"

static const struct thread_table_thread *find_active(const struct thread_dump *thread_table,
						     long task)
{
	for (size_t i = 0; i < thread_table->header.n_slots; i++) {
		const struct thread_table_thread *thread = &thread_table->threads[i];

		if (thread->state == THREAD_TABLE_ACTIVE && thread->task == task)
			return thread;
	}
	return NULL;
}

static bool is_opencl_at_work(const struct thread_dump *thread_table)
{
	for (size_t i = 0; i < thread_table->header.n_slots; i++) {
		if (thread_table->threads[i].state == THREAD_TABLE_ACTIVE &&
		    thread_table->threads[i].in_call)
			return true;
	}
	return thread_table->header.callbacks;
}

static bool has_gone_round(const struct thread_dump *former, const struct thread_dump *thread_table,
			   long task)
{
	const struct thread_table_thread *then = find_active(former, task),
					 *now = find_active(thread_table, task);

	return then && now && now->tries - then->tries >= LIVELOCK_LAPS;
}

void livelock_look(struct livelock *livelock, struct thread_dump *thread_table, const long *awake,
		   size_t n_awake)
{
	bool counts = n_awake && !is_opencl_at_work(thread_table);

	for (size_t i = 0; counts && i < n_awake; i++)
		counts = has_gone_round(&livelock->former, thread_table, awake[i]);
	if (thread_table->header.calls != livelock->former.header.calls)
		livelock->looks = 0;
	else
		livelock->looks += counts;
	thread_dump_clear(&livelock->former);
	livelock->former = *thread_table;
}

void livelock_clear(struct livelock *livelock)
{
	thread_dump_clear(&livelock->former);
	*livelock = (struct livelock){0};
}
