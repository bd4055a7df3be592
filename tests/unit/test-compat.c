/* A stored schedule is read whole, whether or not it still fits a driver. See compat.test. */
#include "config.h"

#include "testbench/commands/verify/schedule/schedule-file.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

START_TEST(a_schedule_of_version_1_opens_whole)
{
	static const struct task_switch switches[] = {
		{{1, 3, 0}, 1217574158, WAKE_REASON_READY},
		{{1217574158, 4, 2}, 1, WAKE_REASON_SPURIOUS},
		{{2, 5, 0}, 3, WAKE_REASON_EARLY},
		{{3, 6, 1}, (uint32_t)-7, WAKE_REASON_INLINE},
	};
	const char *path = suite_source_path("tests/data/compat/faults.schedule");
	struct saved_schedule *saved = xcalloc(1, sizeof(*saved));
	const struct scenario *scenario = &saved->schedule.scenario;
	const struct schedule_faults *schedule_faults = &saved->schedule.faults;
	char *error = NULL;

	ck_assert_msg(schedule_file_read(saved, path, &error) == 0, "%s", error);
	ck_assert_str_eq(saved->kind, "false-success");
	ck_assert(saved->subject == 0xb7511fde5f076139 && saved->trace == 0x2998ca8d6dd59a10);
	ck_assert(scenario->seed == 0x9b38e2bd8aae9120 && scenario->traffic == TRAFFIC_MIXED);
	ck_assert(scenario->threads == 3 && scenario->requests == 2 && scenario->before == 1);
	ck_assert(schedule_faults->odds == 16 && schedule_faults->fault.nth == 2);
	ck_assert_int_eq(schedule_faults->fault.code, CL_OUT_OF_RESOURCES);
	ck_assert_str_eq(schedule_faults->fault.call, "clFinish");
	ck_assert_uint_eq(saved->schedule.switches.count, ARRAY_SIZE(switches));
	ck_assert_mem_eq(saved->schedule.switches.items, switches, sizeof(switches));
	free(error);
	free(saved);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_schedule_of_version_1_opens_whole);
}
