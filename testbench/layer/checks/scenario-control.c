/* The functions of struct monitor_api. They run on the rig's threads, which are `inside`. */
#include "config.h"

#include "testbench/layer/sync/thread-state.h"

#include <string.h>

/* All driver calls that have ended; and those of them that precede every new one. */
static struct vclock ended, published;
static _Thread_local enum driver_call current_call;

static void begin_rig(void)
{
	layer_arrive();

	struct thread_state *thread_state = thread_state_self();

	monitor.steered = thread_state->guest = true;
	thread_state->shown.life = THREAD_TABLE_AWAY;
	thread_state_show(thread_state);
	layer_depart(true);
}

static void begin_driver(enum driver_call call)
{
	layer_arrive();

	struct thread_state *thread_state = thread_state_self();

	current_call = call;
	/* What the thread did in an earlier call would only mislead. */
	thread_state->shown.call[0] = '\0';
	thread_state->shown.call_stack = 0;
	thread_state->guest = true;
	vclock_join(&thread_state->clock, call == DRIVER_ALONE ? &ended : &published);
	thread_state_arrive(thread_state);
	layer_depart(false);
}

static size_t report_held_locks(struct thread_state *thread_state)
{
	struct thread_table_thread *shown = &thread_state->shown;

	for (size_t i = 0; i < shown->n_held; i++) {
		struct violation violation = {
			.rule = RULE_HELD_LOCK,
			.sides = {{"locked", shown->id, shown->held[i].stack}},
		};

		if (shown->call[0])
			violation.sides[1] =
				(struct side){"last OpenCL call", shown->id, shown->call_stack};
		violation_report(
			&violation,
			"the driver returned with this lock held, so its next call will hang");
	}
	return shown->n_held;
}

static size_t end_driver(void)
{
	layer_arrive();

	struct thread_state *thread_state = thread_state_self();
	size_t n_held = report_held_locks(thread_state);

	monitor_end_request();
	vclock_join(&ended, &thread_state->clock);
	if (current_call == DRIVER_ALONE)
		vclock_join(&published, &ended);
	thread_state_depart(thread_state);
	layer_depart(true);
	return n_held;
}

static void begin_scenario(uint64_t scenario)
{
	bool was_inside = layer_arrive();

	vclock_join(&published, &ended);
	monitor_begin_scenario(scenario);
	layer_depart(was_inside);
}

static size_t check_leaks(void)
{
	bool was_inside = layer_arrive();
	size_t count = monitor_conclude();

	layer_depart(was_inside);
	return count;
}

static size_t count_errors(void)
{
	bool was_inside = layer_arrive();
	size_t count = violation_count(LEVEL_ERROR);

	layer_depart(was_inside);
	return count;
}

static uint64_t count_calls(void)
{
	bool was_inside = layer_arrive();
	uint64_t count = monitor.calls;

	layer_depart(was_inside);
	return count;
}

const struct monitor_api monitor_api = {
	begin_rig, begin_driver, end_driver, begin_scenario, check_leaks, count_errors, count_calls,
};
