/* A worker's control block serves many runs, and nothing of one may reach the next. */
#include "config.h"

#include "testbench/protocol/control-block.h"
#include "tests/unit/suite.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

/* As a run, or a wild write, may leave it. */
static struct control_block *map_used_block(void)
{
	struct control_block *block = control_block_map(".", CONTROL_BLOCK_SIZE(run));

	ck_assert_ptr_nonnull(block);
	memset(&block->run, 1, sizeof(block->run));
	return block;
}

START_TEST(an_empty_plan_arms_nothing)
{
	struct control_block *block = map_used_block();
	const struct run_control *run = &block->run;

	control_block_plan(block, &(struct layer_plan){0});
	ck_assert(!run->probe && !run->has_hostile && !run->has_faults && !run->has_schedule);
	ck_assert(!block->clients.hostile && !block->clients.faults && !block->clients.scheduler);
	ck_assert_uint_eq(run->race_counts.accesses, 0);
	control_block_unmap(block);
}
END_TEST

START_TEST(a_plan_clears_the_results_of_the_last_run)
{
	static const struct switches switches = {1, {{.to = 7}}};
	struct control_block *block = map_used_block();
	const struct run_control *run = &block->run;

	control_block_plan(block,
			   &(struct layer_plan){.faults = &(struct fault_plan){.count = 2},
						.schedule = &(struct schedule_plan){.seed = 5},
						.switches = &switches});
	ck_assert(block->clients.faults && block->clients.scheduler);
	ck_assert_uint_eq(run->faults.plan.count, 2);
	ck_assert_uint_eq(run->faults.firings + run->faults.points[FAULT_MAX_POINTS - 1].id, 0);
	ck_assert_uint_eq(run->schedule.plan.seed, 5);
	ck_assert_uint_eq(run->schedule.to_replay.items[0].to, 7);
	ck_assert_uint_eq(run->schedule.log.n_moves + run->schedule.log.switches.count, 0);
	control_block_unmap(block);
}
END_TEST

START_TEST(a_limit_on_file_size_is_an_error_and_not_a_signal)
{
	ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){65536, 65536}), 0);
	ck_assert_ptr_null(control_block_map(".", CONTROL_BLOCK_SIZE(run)));
	ck_assert_int_eq(errno, EFBIG);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, an_empty_plan_arms_nothing);
	tcase_add_test(tests, a_plan_clears_the_results_of_the_last_run);
	tcase_add_test(tests, a_limit_on_file_size_is_an_error_and_not_a_signal);
}
