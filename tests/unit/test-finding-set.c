#include "config.h"

#include "testbench/finding/finding-set.h"
#include "tests/unit/suite.h"

#include <string.h>

static struct report *report;
static struct result *first, *second;
static struct finding_set *finding_set;

static void open_finding_set(void)
{
	report = report_new("verify", 1, false);
	first = report_add(report, "first", NULL);
	second = report_add(report, "second", NULL);
	first->runs = second->runs = 1;
	finding_set = finding_set_new(NULL);
}

/* One scenario with a violation, a symptom or both, each at the line after its kind. */
static void enter(struct occasion occasion, const char *violation, const char *violation_line,
		  const char *symptom, const char *symptom_line)
{
	struct run_result run_result = {0};

	if (violation)
		findings_add(&run_result.violations, violation, BLAME_DRIVER, "broken")->where =
			xstrdup(violation_line);
	if (symptom)
		findings_add(&run_result.symptoms, symptom, BLAME_DRIVER, "seen")->where =
			xstrdup(symptom_line);
	finding_set_enter(finding_set, &occasion, &run_result);
	run_result_clear(&run_result);
}

static void expect_counts(size_t in_first, size_t in_second)
{
	finding_set_close(finding_set);
	ck_assert_uint_eq(first->findings.count, in_first);
	ck_assert_uint_eq(second->findings.count, in_second);
}

START_TEST(a_crash_among_threads_is_folded_under_a_race_that_is_proven_later)
{
	open_finding_set();
	enter((struct occasion){.result = first}, NULL, NULL, "crash", "d.c:9");
	enter((struct occasion){.result = second}, "arg-race", "d.c:5", NULL, NULL);
	expect_counts(0, 1);
	ck_assert_contains(second->findings.items[0].detail, "it came with crash at d.c:9");
	ck_assert_int_eq(report_get_result_verdict(report, first), VERDICT_SKIP);
	report_free(report);
}
END_TEST

START_TEST(a_race_does_not_explain_what_one_thread_does_alone)
{
	open_finding_set();
	enter((struct occasion){.result = first, .alone = true}, NULL, NULL, "wrong-output",
	      "d.c:9");
	enter((struct occasion){.result = second}, "arg-race", "d.c:5", "wrong-output", "d.c:9");
	expect_counts(1, 1);
	report_free(report);
}
END_TEST

START_TEST(a_leak_explains_nothing)
{
	open_finding_set();
	enter((struct occasion){.result = first}, "leak", "d.c:5", "wrong-output", "d.c:9");
	expect_counts(2, 0);
	report_free(report);
}
END_TEST

START_TEST(an_injected_fault_does_not_explain_what_happens_without_one)
{
	open_finding_set();
	enter((struct occasion){.result = first, .alone = true}, NULL, NULL, "exit", "d.c:9");
	enter((struct occasion){.result = second, .alone = true, .injected = true}, "false-success",
	      "d.c:9", NULL, NULL);
	expect_counts(1, 1);
	report_free(report);
}
END_TEST

START_TEST(wrong_and_unwritten_output_at_one_line_are_one_finding)
{
	open_finding_set();
	enter((struct occasion){.result = first}, NULL, NULL, "unwritten-output", "d.c:9");
	enter((struct occasion){.result = second}, NULL, NULL, "wrong-output", "d.c:9");
	enter((struct occasion){.result = second}, NULL, NULL, "wrong-status", "d.c:9");
	expect_counts(1, 1);
	ck_assert_uint_eq(first->findings.items[0].count, 2);
	report_free(report);
}
END_TEST

static void enter_ignored(const char *kind, const char *call, const char *line)
{
	struct run_result run_result = {0};
	struct finding *finding =
		findings_add(&run_result.violations, kind, BLAME_DRIVER, "ignored");

	finding->where = xstrdup(line);
	finding->subject = xstrdup(call);
	finding_set_enter(finding_set, &(struct occasion){.result = first, .injected = true},
			  &run_result);
	run_result_clear(&run_result);
}

START_TEST(a_row_of_ignored_calls_of_one_function_is_one_finding)
{
	open_finding_set();
	enter_ignored("false-success", "clSetKernelArg", "d.c:10");
	enter_ignored("unset-argument", "clSetKernelArg", "d.c:11");
	enter_ignored("false-success", "clEnqueueWriteBuffer", "d.c:12");
	enter_ignored("false-success", "clSetKernelArg", "d.c:90");
	enter_ignored("false-success", "clSetKernelArg", "e.c:10");
	expect_counts(4, 0);
	ck_assert_contains(first->findings.items[0].detail,
			   "it came with unset-argument at d.c:11");
	report_free(report);
}
END_TEST

START_TEST(a_memory_error_explains_a_crash_of_another_stage)
{
	open_finding_set();
	enter((struct occasion){.result = first}, "memory-error", "d.c:5", NULL, NULL);
	enter((struct occasion){.result = second}, NULL, NULL, "crash", "d.c:5");
	enter((struct occasion){.result = second, .injected = true}, NULL, NULL, "crash", "d.c:9");
	expect_counts(1, 1);
	ck_assert_str_eq(second->findings.items[0].where, "d.c:9");
	report_free(report);
}
END_TEST

START_TEST(a_schedule_tells_what_free_threads_met_by_chance)
{
	open_finding_set();
	enter((struct occasion){.result = first}, NULL, NULL, "wrong-output", "d.c:5");
	enter((struct occasion){.result = second, .claims_races = true}, NULL, NULL, "wrong-output",
	      "d.c:9");
	expect_counts(0, 1);
	report_free(report);
}
END_TEST

/* One scenario that leaks an object at each of @p lines: "d.c:5 buffer", "d.c:6 event *". */
static void enter_leaks(bool injected, const char *const *lines)
{
	struct run_result run_result = {0};

	for (; *lines; lines++) {
		const char *noun = strchr(*lines, ' ') + 1;
		struct finding *leak =
			findings_add(&run_result.violations, "leak", BLAME_DRIVER, "lost%s",
				     strchr(noun, '*') ? " (6 times)" : "");

		leak->where = text_format("%.*s", (int)strcspn(*lines, " "), *lines);
		leak->subject = text_format("%.*s", (int)strcspn(noun, " "), noun);
	}
	finding_set_enter(finding_set, &(struct occasion){.result = first, .injected = injected},
			  &run_result);
	run_result_clear(&run_result);
}

#define LEAKS(injected, ...) enter_leaks(injected, (const char *const[]){__VA_ARGS__, NULL})

START_TEST(a_missed_clean_up_is_one_finding_that_names_every_creation)
{
	open_finding_set();
	LEAKS(true, "d.c:10 buffer");
	LEAKS(true, "d.c:10 buffer", "d.c:25 buffer");
	LEAKS(true, "d.c:10 buffer", "d.c:25 buffer", "d.c:40 buffer");
	expect_counts(1, 0);
	ck_assert_str_eq(first->findings.items[0].where, "d.c:10");
	ck_assert_contains(first->findings.items[0].detail, "it came with leak at d.c:25");
	ck_assert_contains(first->findings.items[0].detail, "it came with leak at d.c:40");
	report_free(report);
}
END_TEST

START_TEST(leaks_on_different_paths_stay_apart)
{
	open_finding_set();
	LEAKS(false, "d.c:9 buffer *");
	LEAKS(true, "d.c:9 buffer", "d.c:10 buffer");
	LEAKS(true, "d.c:9 buffer", "d.c:11 buffer");
	expect_counts(3, 0);
	report_free(report);
}
END_TEST

START_TEST(what_the_shutdown_forgets_is_apart_from_what_requests_forget)
{
	open_finding_set();
	LEAKS(false, "d.c:5 context", "d.c:60 kernel", "d.c:70 buffer *", "d.c:71 buffer *",
	      "d.c:72 event *");
	LEAKS(true, "d.c:5 context");
	expect_counts(3, 0);
	ck_assert_contains(first->findings.items[0].detail, "it came with leak at d.c:60");
	ck_assert_contains(first->findings.items[1].detail, "it came with leak at d.c:71");
	report_free(report);
}
END_TEST

START_TEST(a_memory_error_explains_wrong_output_unless_that_came_first)
{
	open_finding_set();

	struct occasion plain = {.result = first, .alone = true, .scenario = 1}, sanitized = plain;

	sanitized.scenario = 2;
	enter(plain, NULL, NULL, "wrong-output", "d.c:9");
	enter(sanitized, "memory-error", "d.c:5", _i ? "wrong-output" : NULL, "d.c:9");
	expect_counts(_i ? 2 : 1, 0);
	report_free(report);
}
END_TEST

START_TEST(a_fault_is_not_blamed_for_what_threads_do_without_it)
{
	open_finding_set();

	struct occasion fault = {.result = second, .alone = _i, .crowd = !_i, .injected = true};

	enter((struct occasion){.result = first, .crowd = true}, NULL, NULL, "wrong-output",
	      "d.c:9");
	enter(fault, "false-success", "d.c:50", NULL, NULL);
	expect_counts(1, _i);
	report_free(report);
}
END_TEST

START_TEST(faults_that_are_lost_only_among_threads_are_one_finding)
{
	open_finding_set();

	struct occasion fault = {.result = first, .alone = _i, .crowd = !_i, .injected = true};

	enter(fault, "false-success", "d.c:10", NULL, NULL);
	enter(fault, "false-success", "d.c:90", NULL, NULL);
	expect_counts(_i ? 2 : 1, 0);
	report_free(report);
}
END_TEST

START_TEST(a_lost_wake_up_tells_the_deadlock_that_free_threads_met)
{
	open_finding_set();
	enter((struct occasion){.result = first}, NULL, NULL, "deadlock", "d.c:9");
	enter((struct occasion){.result = second, .claims_races = true}, NULL, NULL, "lost-wakeup",
	      "d.c:9");
	expect_counts(0, 1);
	ck_assert_str_eq(second->findings.items[0].kind, "lost-wakeup");
	report_free(report);
}
END_TEST

START_TEST(what_a_schedule_shows_at_one_line_is_one_finding)
{
	open_finding_set();

	struct occasion schedule = {.result = first, .claims_races = true};

	enter(schedule, NULL, NULL, "crash", "d.c:9");
	enter(schedule, NULL, NULL, "wrong-status", _i ? "d.c:30" : "d.c:9");
	expect_counts(_i ? 2 : 1, 0);
	report_free(report);
}
END_TEST

static void enter_pair(struct occasion occasion, const char *kind, const char *one,
		       const char *other)
{
	struct run_result run_result = {0};
	struct finding *finding =
		findings_add(&run_result.violations, kind, BLAME_DRIVER, "in no order");

	finding->where = xstrdup(one);
	finding->sides = text_format("%s\n%s", one, other);
	finding_set_enter(finding_set, &occasion, &run_result);
	run_result_clear(&run_result);
}

static void enter_failing_schedule(const char *window)
{
	enter((struct occasion){.result = first, .claims_races = true, .scenario = 7}, NULL, NULL,
	      "wrong-output", "d.c:200");
	finding_set_set_window(finding_set, 7, window);
}

START_TEST(a_schedule_takes_in_only_the_race_that_it_turns_on)
{
	open_finding_set();
	enter_failing_schedule("e.c:90\nd.c:50\n");
	enter_pair((struct occasion){.result = second}, "data-race", "d.c:20", "d.c:51");
	enter_pair((struct occasion){.result = second}, "data-race", "d.c:52", "d.c:52");
	enter_pair((struct occasion){.result = second}, "data-race", "d.c:90", "d.c:95");
	expect_counts(1, 2);
	ck_assert_contains(first->findings.items[0].detail, "between d.c:20 and d.c:51");
	report_free(report);
}
END_TEST

START_TEST(a_rule_that_threads_break_takes_in_the_schedule_that_turns_on_it)
{
	open_finding_set();
	enter_pair((struct occasion){.result = second, .crowd = true}, "mapped-access", "d.c:20",
		   "d.c:48");
	enter_failing_schedule(_i ? "d.c:90\n" : "d.c:50\n");
	expect_counts(_i, 1);
	report_free(report);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, what_a_schedule_shows_at_one_line_is_one_finding, 0, 2);
	tcase_add_test(tests, a_missed_clean_up_is_one_finding_that_names_every_creation);
	tcase_add_test(tests, leaks_on_different_paths_stay_apart);
	tcase_add_test(tests, what_the_shutdown_forgets_is_apart_from_what_requests_forget);
	tcase_add_loop_test(tests, a_memory_error_explains_wrong_output_unless_that_came_first, 0,
			    2);
	tcase_add_loop_test(tests, a_fault_is_not_blamed_for_what_threads_do_without_it, 0, 2);
	tcase_add_loop_test(tests, faults_that_are_lost_only_among_threads_are_one_finding, 0, 2);
	tcase_add_test(tests, a_lost_wake_up_tells_the_deadlock_that_free_threads_met);
	tcase_add_test(tests, a_schedule_takes_in_only_the_race_that_it_turns_on);
	tcase_add_loop_test(tests, a_rule_that_threads_break_takes_in_the_schedule_that_turns_on_it,
			    0, 2);
	tcase_add_test(tests, a_row_of_ignored_calls_of_one_function_is_one_finding);
	tcase_add_test(tests, a_memory_error_explains_a_crash_of_another_stage);
	tcase_add_test(tests, a_schedule_tells_what_free_threads_met_by_chance);
	tcase_add_test(tests, a_crash_among_threads_is_folded_under_a_race_that_is_proven_later);
	tcase_add_test(tests, a_race_does_not_explain_what_one_thread_does_alone);
	tcase_add_test(tests, a_leak_explains_nothing);
	tcase_add_test(tests, an_injected_fault_does_not_explain_what_happens_without_one);
	tcase_add_test(tests, wrong_and_unwritten_output_at_one_line_are_one_finding);
}
