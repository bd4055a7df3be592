/* The scoreboard, on outcomes that are staged by hand. */
#include "config.h"

#include "testbench/scoreboard/score.h"
#include "testbench/vector/load.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

#define JOB "clrig: 1\nprogram: {text: unused}\n"
/* Its line 5 is left for `expect`. */
#define ONE_STEP(buffers) \
	JOB "buffers: {" buffers "}\nsteps: [{kernel: k, global: 1, args: [{int: 1}, out]}]\n"
#define CALL "clrig: 1\ncall: {input1: [1, 2], input2: [3, 4], w1: 1, w2: 1}\n"
#define VALUES(c_type, ...) (c_type[]){__VA_ARGS__}, sizeof((c_type[]){__VA_ARGS__})
#define INTS(...) VALUES(int32_t, __VA_ARGS__)

static struct vector_file file;
static const struct vector *vector;
static struct outcome runs[2];
static struct findings findings;

static void *starting_contents(size_t buffer, unsigned char poison)
{
	const struct array *array = &vector->buffers[buffer].array;

	if (array->data)
		return xmemdup(array->data, array_bytes(array));
	return memset(xmalloc(array_bytes(array)), poison, array_bytes(array));
}

static void start_run(struct outcome *run, unsigned char poison)
{
	*run = (struct outcome){.failed_step = CLRIG_NONE,
				.has_data = true,
				.poison = poison,
				.buffers = xcalloc(vector->n_buffers, sizeof(*run->buffers)),
				.snapshots = xcalloc(vector->n_expectations, sizeof(void *))};
	for (size_t i = 0; i < vector->n_buffers; i++)
		run->buffers[i].data = starting_contents(i, poison);
	for (size_t i = 0; i < vector->n_expectations; i++) {
		if (vector->expectations[i].step != CLRIG_NONE)
			run->snapshots[i] =
				starting_contents(vector->expectations[i].buffer, poison);
	}
}

/* Loads a vector, with two runs in which nothing has been written yet. */
static void stage(const char *yaml)
{
	for (size_t i = 0; vector && i < ARRAY_SIZE(runs); i++)
		outcome_clear(&runs[i], vector);
	vector_file_clear(&file);
	findings_clear(&findings);
	suite_write("v.yaml", yaml);
	vector_file_load("v.yaml", 0, &file);
	ck_assert_msg(file.entries->vector, "%s", file.entries->error);
	vector = file.entries->vector;
	start_run(&runs[0], POISON_FIRST);
	start_run(&runs[1], POISON_SECOND);
}

static void write_buffer(size_t buffer, const void *data, size_t size)
{
	memcpy(runs[0].buffers[buffer].data, data, size);
	memcpy(runs[1].buffers[buffer].data, data, size);
}

static void write_after_step(size_t step, const void *data, size_t size)
{
	for (size_t i = 0; i < vector->n_expectations; i++) {
		if (vector->expectations[i].step == step) {
			memcpy(runs[0].snapshots[i], data, size);
			memcpy(runs[1].snapshots[i], data, size);
		}
	}
}

/* Scores as a replay does. @p expected has a line of "kind: message" for each finding. */
static void expect_findings(const char *expected)
{
	char *text = xstrdup("");

	findings_clear(&findings);
	score_review(vector, &findings);
	score_outcome(vector, &runs[0], score_needs_second_run(vector, &runs[0]) ? &runs[1] : NULL,
		      &findings);
	for (size_t i = 0; i < findings.count; i++)
		text_append(&text, "%s%s: %s", i ? "\n" : "", findings.items[i].kind,
			    findings.items[i].message);
	ck_assert_str_eq(text, expected);
	free(text);
}

START_TEST(a_wrong_call_is_blamed_on_the_driver)
{
	stage(CALL "expect: {buffers: {output: [10, 20]}}");
	write_buffer(CALL_OUTPUT, INTS(10, 20));
	ck_assert(!score_needs_second_run(vector, &runs[0]));
	expect_findings("");
	write_buffer(CALL_OUTPUT, INTS(10, 21));
	expect_findings("wrong-output: output[1] is 21, expected 20 (1 of 2 differ)");
	ck_assert_int_eq(findings.items->blame, BLAME_DRIVER);
	ck_assert_str_eq(findings.items->where, "v.yaml:3");
}
END_TEST

START_TEST(r1_half_an_output_is_unwritten_and_the_rest_is_still_judged)
{
	stage(ONE_STEP("out: {type: int, count: 4}") "expect: {buffers: {out: {fill: 0}}}");
	write_buffer(0, INTS(0, 0));
	expect_findings("unwritten-output: out[2] was never written (2 of 4 unwritten)");
	ck_assert_int_eq(findings.items->blame, BLAME_FIRMWARE);
	ck_assert_str_eq(findings.items->detail,
			 "unwritten: out[2] to out[3]\nout is argument 1 of step 1 (k)");
	write_buffer(0, INTS(0, 7));
	expect_findings("unwritten-output: out[2] was never written (2 of 4 unwritten)\n"
			"wrong-output: out[1] is 7, expected 0 (1 of 2 differ)");
}
END_TEST

START_TEST(a_value_that_equals_the_poison_takes_a_second_run)
{
	stage(ONE_STEP("out: {type: uchar, count: 2}") "expect: {buffers: {out: [1, 0xcb]}}");
	write_buffer(0, VALUES(uint8_t, 1));
	expect_findings("unwritten-output: out[1] was never written (1 of 2 unwritten)");
	write_buffer(0, VALUES(uint8_t, 1, 0xcb));
	expect_findings("");
	*(uint8_t *)runs[1].buffers[0].data = 2;
	expect_findings("wrong-output: out[0] is 2, expected 1 (1 of 2 differ)");
	runs[1].status = 1;
	expect_findings("wrong-status: status is 1, expected 0");
}
END_TEST

START_TEST(no_tolerance_excuses_an_unwritten_value)
{
	stage(ONE_STEP(
		"out: {type: uchar, count: 1}") "expect: {buffers: {out: {fill: 160, tolerance: {abs: 60}}}}");
	expect_findings("unwritten-output: out[0] was never written (1 of 1 unwritten)");
}
END_TEST

static const char *const poisoned_types[] = {"uchar", "short", "half", "int", "float3", "double2"};

START_TEST(one_unwritten_number_is_found_deep_in_a_long_buffer)
{
	const struct type *type = type_find(poisoned_types[_i]);
	const struct leaf *last = &type->leaves[type->n_leaves - 1];
	char *text = text_format(
		ONE_STEP("out: {type: %s, count: 1000}") "expect: {buffers: {out: {fill: 0}}}",
		type->name);

	stage(text);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		char *data = memset(runs[i].buffers[0].data, 0, 1000 * type->size);

		memset(data + 767 * type->size + last->offset, runs[i].poison,
		       scalar_size(last->scalar));
	}
	text_replace(&text, "unwritten-output: out[767]%s was never written (1 of 1000 unwritten)",
		     last->path);
	expect_findings(text);
	free(text);
}
END_TEST

START_TEST(padding_and_masked_elements_may_stay_unwritten)
{
	stage(ONE_STEP(
		"out: {type: int3, count: 2}") "expect: {buffers: {out: {fill: 1, mask: [1, 0]}}}");
	write_buffer(0, INTS(1, 1, 1));
	ck_assert(!score_needs_second_run(vector, &runs[0]));
	expect_findings("");
}
END_TEST

START_TEST(in_any_order_both_poisons_may_meet_by_chance)
{
	stage(ONE_STEP(
		"out: {type: uchar, count: 2}") "expect: {buffers: {out: {data: [0xcb, 0x6d], order: any}}}");
	write_buffer(0, VALUES(uint8_t, 0x6d));
	expect_findings("unwritten-output: out[1] was never written (1 of 2 unwritten)");
	*(uint8_t *)runs[1].buffers[0].data = 0xcb;
	expect_findings("");
}
END_TEST

START_TEST(a_length_is_checked_and_bounds_the_rest)
{
	stage(ONE_STEP(
		"out: {type: int, count: 4}, n: {type: int, count: 1}") "expect: {buffers: {out: {data: [5, 6], length: {buffer: n}, order: any}}}");
	write_buffer(0, INTS(6, 5));
	expect_findings("unwritten-output: n[0], the length of out, was never written");
	write_buffer(1, INTS(2));
	expect_findings("");
	write_buffer(1, INTS(1));
	expect_findings("wrong-output: n[0], the length of out, is 1, expected 2");
	write_buffer(1, INTS(1000000));
	expect_findings("wrong-output: n[0], the length of out, is 1000000, expected 2");
	write_buffer(1, INTS(-1));
	expect_findings("wrong-output: n[0], the length of out, is -1, expected 2");
}
END_TEST

START_TEST(a_hash_is_checked)
{
	char *hash = array_hash(&(struct array){type_find("int"), 2, .data = (int32_t[]){1, 2}});
	char *yaml = text_format(
		ONE_STEP("out: {type: int, count: 2}") "expect: {buffers: {out: {hash: '%s'}}}",
		hash);

	stage(yaml);
	write_buffer(0, INTS(1));
	expect_findings("unwritten-output: out[1] was never written (1 of 2 unwritten)");
	write_buffer(0, INTS(1, 2));
	expect_findings("");
	write_buffer(0, INTS(2, 1));
	score_outcome(vector, &runs[0], NULL, &findings);
	ck_assert_uint_eq(findings.count, 1);
	ck_assert_str_eq(findings.items->kind, "wrong-output");
	ck_assert_contains(findings.items->message, hash);
	free(yaml);
	free(hash);
}
END_TEST

START_TEST(the_first_wrong_step_of_each_branch_is_named)
{
	stage(JOB
	      "origin: {launches: [3, 4, 5, 6, 7]}\n"
	      "buffers: {a: {type: int, data: [0]}, b: {type: int, data: [0]}}\n"
	      "steps:\n"
	      "- {kernel: one, global: 1, args: [a], expect: {buffers: {a: [1]}}}\n"
	      "- {kernel: two, global: 1, args: [null, a], expect: {buffers: {a: [2]}}}\n"
	      "- {kernel: three, global: 1, args: [a], expect: {buffers: {a: [3]}}}\n"
	      "- {kernel: four, global: 1, args: [a], expect: {buffers: {a: [3]}}}\n"
	      "- {kernel: aside, global: 1, args: [b], after: [], expect: {buffers: {b: [4]}}}\n"
	      "expect: {buffers: {a: [3]}}");
	write_after_step(0, INTS(1));
	expect_findings(
		"wrong-output: after step 2 (two), launch 4, argument 1: a[0] is 0, expected 2 (1 of 1 differ)\n"
		"wrong-output: after step 5 (aside), launch 7, argument 0: b[0] is 0, expected 4 (1 of 1 differ)");
	ck_assert_str_eq(findings.items->where, "v.yaml:7");
}
END_TEST

START_TEST(buffers_on_one_line_stay_apart_over_many_runs)
{
	stage(ONE_STEP(
		"out: {type: int, data: [0]}, b: {type: int, data: [0]}") "expect: {buffers: {out: [1], b: [1]}}");
	for (int32_t run = 0; run < 100; run++) {
		write_buffer(0, INTS(run + 2));
		score_outcome(vector, &runs[0], NULL, &findings);
	}
	ck_assert_uint_eq(findings.count, 2);
	ck_assert_uint_eq(findings.items[0].count, 100);
	ck_assert_uint_eq(findings.items[1].count, 100);
}
END_TEST

START_TEST(a_wrong_status_is_explained_and_hides_the_outputs)
{
	stage(ONE_STEP("out: {type: int, count: 1}") "expect: {buffers: {out: [1]}}");
	runs[0].status = CL_INVALID_WORK_GROUP_SIZE;
	runs[0].failure = xstrdup("clEnqueueNDRangeKernel");
	runs[0].failed_step = 0;
	expect_findings(
		"wrong-status: status is CL_INVALID_WORK_GROUP_SIZE (-54), expected 0: clEnqueueNDRangeKernel");
	ck_assert_contains(findings.items->hint, "must divide the global size");
	ck_assert_int_eq(findings.items->blame, BLAME_HOST);
	ck_assert_str_eq(findings.items->where, "v.yaml:4");

	runs[0].status = CL_BUILD_PROGRAM_FAILURE;
	runs[0].failed_step = CLRIG_NONE;
	runs[0].log = xstrdup("k.cl:1: error");
	expect_findings(
		"wrong-status: status is CL_BUILD_PROGRAM_FAILURE (-11), expected 0: clEnqueueNDRangeKernel");
	ck_assert_str_eq(findings.items->detail, "k.cl:1: error");
	ck_assert_str_eq(findings.items->where, "v.yaml:2");
}
END_TEST

START_TEST(an_expected_failure_must_happen)
{
	stage(CALL "expect: {status: any_failure}");
	expect_findings("wrong-status: status is 0, expected a failure");
	runs[0].status = 7;
	expect_findings("");
}
END_TEST

START_TEST(outputs_that_are_not_there_never_pass_silently)
{
	stage(ONE_STEP("out: {type: int, count: 1}") "expect: {status: 1, buffers: {out: [1]}}");
	runs[0].status = 1;
	write_buffer(0, INTS(2));
	expect_findings("wrong-output: out[0] is 2, expected 1 (1 of 1 differ)");

	stage(ONE_STEP("out: {type: int, count: 1}") "expect: {buffers: {out: [1]}}");
	runs[0].has_data = false;
	expect_findings(
		"unchecked-output: the expected values were not checked: the run left no output, with status 0");
	ck_assert(findings_have_error(&findings));
}
END_TEST

START_TEST(after_a_failed_call_only_the_output_is_unspecified)
{
	stage(CALL "expect: {status: 1}");
	runs[0].status = 1;
	runs[0].buffers[CALL_INPUT2].read_only = true;
	expect_findings("");
	write_buffer(CALL_INPUT2, INTS(3, 5));
	expect_findings(
		"input-changed: a read-only buffer changed: input2[1] is 5, expected 4 (1 of 2 differ)");
}
END_TEST

START_TEST(an_overrun_is_placed_in_elements)
{
	stage(ONE_STEP("out: {type: int, data: [1, 2]}") "expect: {status: 0}");
	runs[0].buffers[0].overrun = (struct clrig_overrun){4, 8, 11};
	expect_findings(
		"overrun: out[2] was written, past the end of its 2 elements (4 bytes changed)");
	ck_assert_str_eq(findings.items->where, "v.yaml:3");
	runs[0].buffers[0].overrun = (struct clrig_overrun){5, -5, -1};
	expect_findings(
		"overrun: out[-2] to out[-1] were written, before the start of its 2 elements (5 bytes changed)");
}
END_TEST

static void expect_review(const char *expectation, bool warns)
{
	char *yaml = text_format(
		ONE_STEP("out: {type: float, count: 2}") "expect: {buffers: {out: {%s}}}",
		expectation);

	stage(yaml);
	score_review(vector, &findings);
	ck_assert_uint_eq(findings.count, warns);
	ck_assert(!findings_have_error(&findings));
	free(yaml);
}

START_TEST(r4_a_tolerance_that_zeros_meet_gets_a_warning)
{
	expect_review("data: [4e-6, -3e-6], tolerance: {abs: 0.01}", true);
	ck_assert_contains(findings.items->message, "all zeros would pass for out");
	expect_review("data: [4e-6, 1], tolerance: {abs: 0.01}, mask: [1, 0]", true);
	expect_review("data: [4, 5], tolerance: {rel: 1}", true);
	expect_review("data: [4e-6, 1], tolerance: {abs: 0.01}", false);
	expect_review("data: [0, -0.0], tolerance: {abs: 0.01}", false);
	expect_review("data: [4e-6, 3e-6]", false);
}
END_TEST

static void expect_picture(size_t finding, const char *key, const char *expected)
{
	const json_t *picture = json_object_get(findings.items[finding].attachments, "picture");
	char *text = json_dumps(json_object_get(picture, key), JSON_COMPACT);

	ck_assert_pstr_eq(text, expected);
	free(text);
}

START_TEST(a_wrong_grid_gets_a_picture)
{
	stage(ONE_STEP(
		"out: {type: int, shape: [2, 3]}") "expect: {buffers: {out: {data: [1, 2, 3, 4, 5, 6], mask: [0, 1, 1, 1, 1, 1]}}}");
	write_buffer(0, INTS(9, 2, 7, 4, 5, 6));
	expect_findings("wrong-output: out[0, 2] is 7, expected 3 (1 of 5 differ)");
	expect_picture(0, "expected", "[\"1 2 3\",\"4 5 6\"]");
	expect_picture(0, "actual", "[\"9 2 7\",\"4 5 6\"]");
	expect_picture(0, "cells", "[\"-.x\",\"...\"]");

	stage(JOB
	      "buffers: {out: {type: int, count: 6}}\nsteps: [{kernel: k, global: [2, 3], args: [out]}]\n"
	      "expect: {buffers: {out: {fill: 0}}}");
	write_buffer(0, INTS(0, 0, 0, 0));
	expect_findings("unwritten-output: out[4] was never written (2 of 6 unwritten)");
	expect_picture(0, "cells", "[\"..\",\"..\",\"xx\"]");
}
END_TEST

START_TEST(a_reduced_picture_keeps_one_wrong_element)
{
	static int32_t values[1001] = {[1000] = 5};

	stage(ONE_STEP("out: {type: int, shape: [1, 1001]}") "expect: {buffers: {out: {fill: 0}}}");
	values[3] = 1;
	write_buffer(0, values, sizeof(values));
	expect_findings("wrong-output: out[0, 3] is 1, expected 0 (2 of 1001 differ)");
	expect_picture(0, "step", "[1,8]");

	const json_t *picture = json_object_get(findings.items->attachments, "picture");
	const char *row = json_string_value(json_array_get(json_object_get(picture, "actual"), 0));

	ck_assert(text_starts_with(row, "1 0 ") && text_ends_with(row, " 0 5"));
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, one_unwritten_number_is_found_deep_in_a_long_buffer, 0,
			    ARRAY_SIZE(poisoned_types));
	tcase_add_test(tests, a_wrong_call_is_blamed_on_the_driver);
	tcase_add_test(tests, r1_half_an_output_is_unwritten_and_the_rest_is_still_judged);
	tcase_add_test(tests, a_value_that_equals_the_poison_takes_a_second_run);
	tcase_add_test(tests, no_tolerance_excuses_an_unwritten_value);
	tcase_add_test(tests, padding_and_masked_elements_may_stay_unwritten);
	tcase_add_test(tests, in_any_order_both_poisons_may_meet_by_chance);
	tcase_add_test(tests, a_length_is_checked_and_bounds_the_rest);
	tcase_add_test(tests, a_hash_is_checked);
	tcase_add_test(tests, a_wrong_grid_gets_a_picture);
	tcase_add_test(tests, a_reduced_picture_keeps_one_wrong_element);
	tcase_add_test(tests, the_first_wrong_step_of_each_branch_is_named);
	tcase_add_test(tests, buffers_on_one_line_stay_apart_over_many_runs);
	tcase_add_test(tests, a_wrong_status_is_explained_and_hides_the_outputs);
	tcase_add_test(tests, an_expected_failure_must_happen);
	tcase_add_test(tests, outputs_that_are_not_there_never_pass_silently);
	tcase_add_test(tests, after_a_failed_call_only_the_output_is_unspecified);
	tcase_add_test(tests, an_overrun_is_placed_in_elements);
	tcase_add_test(tests, r4_a_tolerance_that_zeros_meet_gets_a_warning);
}
