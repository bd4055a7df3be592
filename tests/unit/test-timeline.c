/* What a timeline keeps of a run that is too long for it. */
#include "config.h"

#include "testbench/supervisor/timeline/timeline-json.h"
#include "tests/unit/suite.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

#define SLOTS 64

static struct timeline_ring timeline_ring;
static uint64_t now;

static uint64_t begin(const char *name)
{
	struct timeline_ring_span span = {.start = ++now, .pid = 1, .tid = 1, .kind = SPAN_CALL};

	snprintf(span.name, sizeof(span.name), "%s", name);
	timeline_ring.mask = SLOTS - 1;
	return timeline_ring_write(&timeline_ring, &span);
}

static void make_calls(int count)
{
	while (count--) {
		uint64_t ticket = begin("call");

		timeline_ring_end(&timeline_ring, ticket, ++now, 0);
	}
}

/* Checks that every span is either there or owned up to, and gives the first. */
static const json_t *expect_cut(const json_t *timeline, uint64_t offered, uint64_t later)
{
	const json_t *cut = json_object_get(timeline, "cut");
	const json_t *spans = json_object_get(timeline, "spans");

	ck_assert_uint_eq(json_array_size(spans), SLOTS);
	ck_assert_uint_eq(json_get_count(cut, "later"), later);
	ck_assert_uint_eq(json_get_count(cut, "earlier"), offered - later - SLOTS);
	return json_array_get(spans, 0);
}

START_TEST(a_call_that_hangs_outlasts_all_others)
{
	begin("hang");
	make_calls(1000);

	json_t *timeline = timeline_to_json(&timeline_ring, NULL, true);
	const json_t *first = expect_cut(timeline, 1001, 0);

	ck_assert_str_eq(json_get_text(first, "name"), "hang");
	ck_assert(json_is_true(json_object_get(first, "unfinished")));
	ck_assert_uint_gt(json_get_count(json_object_get(timeline, "cut"), "start"), 1800);
	json_decref(timeline);
}
END_TEST

START_TEST(a_failure_is_kept_with_what_came_just_after)
{
	uint64_t ticket = begin("wrong");
	uint64_t later = 1000 - (SLOTS / 4 - 1); /* the failure has one slot of that quarter */

	make_calls(1000);
	timeline_ring_flag(&timeline_ring, timeline_ring_find(&timeline_ring, ticket), SPAN_FAILED);
	timeline_ring_end(&timeline_ring, ticket, ++now, 0);
	make_calls(1000);

	json_t *timeline = timeline_to_json(&timeline_ring, NULL, true);

	ck_assert_str_eq(json_get_text(expect_cut(timeline, 2001, later), "mark"), "failed");
	ck_assert_uint_eq(json_get_count(json_object_get(timeline, "failure"), "end"), 2001);
	json_decref(timeline);
}
END_TEST

START_TEST(a_timeline_ring_that_was_overwritten_does_no_harm)
{
	make_calls(10);
	memset(&timeline_ring.slots[1], 0x7f, 5 * sizeof(*timeline_ring.slots));
	timeline_ring.mask = UINT64_MAX;

	json_t *timeline = timeline_to_json(&timeline_ring, NULL, true);

	ck_assert_uint_eq(json_array_size(json_object_get(timeline, "spans")), 5);
	json_decref(timeline);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_call_that_hangs_outlasts_all_others);
	tcase_add_test(tests, a_failure_is_kept_with_what_came_just_after);
	tcase_add_test(tests, a_timeline_ring_that_was_overwritten_does_no_harm);
}
