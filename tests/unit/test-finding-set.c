#include "config.h"

#include "testbench/finding/finding-set.h"
#include "testbench/report/describe.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

static struct finding_set *set;
static struct findings run, groups;

/* In d.c, lines 1 to 99 are one function, and 100 to 199 another. */
static struct finding *see(enum rule rule, unsigned int line)
{
	struct finding *finding = findings_append(&run, rule, "seen");

	finding->where = text_format("d.c:%u", line);
	finding->order = run.count;
	finding->first_request = finding->last_request = 1;
	site_intern(&(struct site){finding->where, line < 100 ? "upload" : "launch", .line = line});
	return finding;
}

static void end_run(struct finding_run about)
{
	if (!set)
		set = finding_set_new();
	finding_set_add(set, &about, &run);
}

static void end_plain_run(void)
{
	end_run((struct finding_run){.threads = 1});
}

/* Each group as "kind@line", then "+" or ">" and the same for what is with it or under it. */
static void expect_groups(const char *expected)
{
	char *text = xstrdup("");

	findings_clear(&groups);
	finding_set_close(set, &groups);
	set = NULL;
	for (size_t i = 0; i < groups.count; i++) {
		const struct finding *head = &groups.items[i];

		text_append(&text, "%s%s@%s", i ? " " : "", head->kind, head->where + 4);
		for (size_t k = 0; k < head->related.count; k++) {
			const struct finding *other = &head->related.items[k];

			text_append(&text, "%s%s@%s", other->is_effect ? ">" : "+", other->kind,
				    other->where + 4);
		}
	}
	ck_assert_str_eq(text, expected);
	free(text);
}

START_TEST(the_same_finding_is_counted_once_for_each_run)
{
	see(RULE_LEAK, 5)->amount = 2;
	see(RULE_LEAK, 5)->amount = 1;
	end_plain_run();
	see(RULE_LEAK, 5)->amount = 9;
	end_run((struct finding_run){.stage = 2});
	expect_groups("leak@5");
	ck_assert_uint_eq(groups.items->count, 2);
	ck_assert_uint_eq(groups.items->amount, 3);
	ck_assert_uint_eq(groups.items->stages, 5);
}
END_TEST

START_TEST(a_race_is_the_same_whichever_side_came_first)
{
	for (int i = 0; i < 2; i++) {
		struct finding *race = see(RULE_DATA_RACE, i ? 5 : 105);

		finding_add_side(race, race->where);
		finding_add_side(race, i ? "d.c:105" : "d.c:5");
		end_plain_run();
	}
	expect_groups("data-race@105");
}
END_TEST

START_TEST(one_function_joins_findings_of_one_rule_however_far_apart)
{
	see(RULE_LEAK, 1);
	end_plain_run();
	see(RULE_LEAK, 99);
	see(RULE_LEAK, 100);
	see(RULE_WAIT_LIST, 2);
	end_plain_run();
	expect_groups("wait-list@2 leak@1+leak@99 leak@100");

	json_t *json = findings_to_json(&groups);

	ck_assert_str_eq(json_string_value(json_object_get(json_array_get(json, 1), "sides")),
			 "d.c:1\nd.c:99");
	json_decref(json);
	describe_findings(&groups);
	ck_assert_str_eq(groups.items[1].detail, "it came with leak at d.c:99: seen\n");
}
END_TEST

START_TEST(a_site_in_common_joins_findings_of_one_rule)
{
	finding_add_side(see(RULE_MISSING_FLUSH, 5), "d.c:50");
	end_plain_run();
	finding_add_side(see(RULE_MISSING_FLUSH, 105), _i ? "d.c:50" : "d.c:150");
	end_plain_run();
	expect_groups(_i ? "missing-flush@5+missing-flush@105"
			 : "missing-flush@5 missing-flush@105");
}
END_TEST

START_TEST(a_fault_among_threads_is_a_warning_once_threads_alone_fail)
{
	see(RULE_FALSE_SUCCESS, 5);
	end_run((struct finding_run){.threads = 8, .fault = 1});
	see(RULE_NO_RECOVERY, 6);
	end_run((struct finding_run){.threads = 1, .fault = 2});
	ck_assert(!finding_set_fails_among_threads(set));
	see(RULE_WRONG_OUTPUT, 105);
	end_run((struct finding_run){.threads = 2});
	ck_assert(finding_set_fails_among_threads(set));
	finding_set_demote_faults(set);
	expect_groups("no-recovery@6 wrong-output@105 false-success@5");
	ck_assert_int_eq(groups.items[2].severity, SEVERITY_WARNING);
}
END_TEST

START_TEST(an_error_stands_for_its_group_and_never_goes_under_a_warning)
{
	see(RULE_UNORDERED_ACCESS, 5)->severity = SEVERITY_WARNING;
	see(RULE_WRONG_OUTPUT, 105);
	see(RULE_LEAK, 6)->severity = SEVERITY_WARNING;
	see(RULE_LEAK, 7);
	end_plain_run();
	expect_groups("wrong-output@105 leak@7+leak@6 unordered-access@5");
}
END_TEST

START_TEST(one_fault_joins_what_shows_only_with_faults)
{
	see(RULE_LEAK, 9);
	end_plain_run();
	see(RULE_LEAK, 9);
	see(RULE_LEAK, 105);
	see(RULE_HELD_LOCK, 6);
	end_run((struct finding_run){.fault = 1});
	see(RULE_LEAK, 105);
	see(RULE_FALSE_SUCCESS, 7);
	end_run((struct finding_run){.fault = 2});
	expect_groups("held-lock@6+leak@105 false-success@7 leak@9");
}
END_TEST

START_TEST(a_symptom_goes_under_a_violation_only_if_it_always_follows_it)
{
	for (unsigned int i = 0; i < 3; i++) {
		if (i < 2 || !_i)
			see(RULE_TRANSFER_OVERRUN, 5 + i % 2);
		see(RULE_CRASH, 105);
		end_plain_run();
	}
	expect_groups(_i ? "transfer-overrun@5+transfer-overrun@6 crash@105"
			 : "transfer-overrun@5+transfer-overrun@6>crash@105");
}
END_TEST

START_TEST(a_wrong_result_goes_only_under_a_violation_of_its_request)
{
	static const char *const expected[] = {"wait-list@5 wrong-output@105",
					       "wait-list@5>wrong-output@105"};
	struct finding *cause = see(RULE_WAIT_LIST, 5);

	cause->first_request = 2;
	cause->last_request = 3;
	see(RULE_WRONG_OUTPUT, 105)->first_request = (uint64_t)_i;
	end_plain_run();
	expect_groups(expected[_i == 2 || _i == 3]);
}
END_TEST

START_TEST(a_violation_goes_only_under_an_earlier_one_on_its_object)
{
	see(RULE_USE_AFTER_RELEASE, 5)->object = 1;
	see(RULE_DOUBLE_RELEASE, 105)->object = 1 + (uint64_t)_i;
	end_plain_run();
	expect_groups(_i ? "use-after-release@5 double-release@105"
			 : "use-after-release@5>double-release@105");
}
END_TEST

START_TEST(a_violation_explains_only_the_harm_that_it_can_do)
{
	see(RULE_LEAK, 4);
	see(RULE_TRANSFER_OVERRUN, 5);
	see(RULE_TIMEOUT, 105);
	see(RULE_WRONG_OUTPUT, 106)->blame = BLAME_FIRMWARE;
	see(RULE_WRONG_STATUS, 107)->status = -52;
	end_plain_run();
	expect_groups("transfer-overrun@5 timeout@105 wrong-output@106 wrong-status@107 leak@4");
}
END_TEST

START_TEST(a_schedule_stands_for_what_free_threads_met_by_chance)
{
	see(RULE_DEADLOCK, 5);
	end_run((struct finding_run){.threads = _i ? 1 : 8});
	see(RULE_LOST_WAKEUP, 5);
	end_run((struct finding_run){.stage = 4, .threads = 2, .replays = true});
	finding_set_move_symptoms(set, "d.c:5", "d.c:7");
	expect_groups(_i ? "deadlock@5" : "lost-wakeup@7");
}
END_TEST

START_TEST(symptoms_of_one_rule_are_one_only_while_they_take_threads)
{
	see(RULE_WRONG_OUTPUT, 5);
	end_run((struct finding_run){.threads = _i ? 1 : 8});
	see(RULE_CRASH, 6);
	end_run((struct finding_run){.threads = 8});
	see(RULE_WRONG_OUTPUT, 105);
	end_run((struct finding_run){.stage = 4, .threads = 2, .replays = true});
	expect_groups(_i ? "wrong-output@5 wrong-output@105 crash@6"
			 : "wrong-output@105+wrong-output@5 crash@6");
}
END_TEST

START_TEST(a_kind_of_a_later_version_is_kept)
{
	json_t *stored = json_loads(
		"[{\"kind\": \"new-rule\", \"severity\": \"warning\", \"blame\": \"host\", \"message\": \"m\", \"where\": \"e.c:1\", \"count\": 2, \"sides\": \"e.c:1\\ne.c:2\"}]",
		0, NULL);

	findings_from_json(&run, stored);

	json_t *again = findings_to_json(&run);

	ck_assert_int_eq(run.items->rule, RULE_UNKNOWN);
	ck_assert(json_equal(stored, again));
	findings_clear(&run);
	json_decref(again);
	json_decref(stored);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, the_same_finding_is_counted_once_for_each_run);
	tcase_add_test(tests, a_race_is_the_same_whichever_side_came_first);
	tcase_add_test(tests, one_function_joins_findings_of_one_rule_however_far_apart);
	tcase_add_loop_test(tests, a_site_in_common_joins_findings_of_one_rule, 0, 2);
	tcase_add_test(tests, a_fault_among_threads_is_a_warning_once_threads_alone_fail);
	tcase_add_test(tests, an_error_stands_for_its_group_and_never_goes_under_a_warning);
	tcase_add_test(tests, one_fault_joins_what_shows_only_with_faults);
	tcase_add_loop_test(tests, a_symptom_goes_under_a_violation_only_if_it_always_follows_it, 0,
			    2);
	tcase_add_loop_test(tests, a_wrong_result_goes_only_under_a_violation_of_its_request, 1, 5);
	tcase_add_loop_test(tests, a_violation_goes_only_under_an_earlier_one_on_its_object, 0, 2);
	tcase_add_test(tests, a_violation_explains_only_the_harm_that_it_can_do);
	tcase_add_loop_test(tests, a_schedule_stands_for_what_free_threads_met_by_chance, 0, 2);
	tcase_add_loop_test(tests, symptoms_of_one_rule_are_one_only_while_they_take_threads, 0, 2);
	tcase_add_test(tests, a_kind_of_a_later_version_is_kept);
}
