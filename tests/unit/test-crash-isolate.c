#include "config.h"

#include "testbench/supervisor/crash-isolate.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Each suspect is a letter, which is its item. The later letters are the likelier. */
struct probes {
	const char *suspects, *die_alone, *die_among_their_own;
	bool finds_all;
	const char *tried; /* in order; a capital among its own kind */
	char culprit;
	bool is_proven;
};

static const struct probes cases[] = {
	{"abc", "bc", "", false, "ab", 'b', true},
	{"abc", "bc", "", true, "abc", 'b', true},
	{"abac", "", "a", false, "abacCBA", 'a', true},
	{"abc", "", "", false, "abcCBA", 'c', false},
	{"aa", "", "", false, "aa", 'a', true},
	{"a-b", "b", "", false, "aBA", 'b', false},
	{"abcdefghi", "", "a", false, "abcdefghiIHGFEDCB", 'i', false},
	{"", "", "", false, "", 0, false},
};

static char *tried;

/* A dash stands for the time running out. */
static enum probe_result try_alone(const struct suspect *suspect, void *context)
{
	const struct probes *probes = context;

	if (suspect->item == '-')
		return PROBE_NO_MORE;
	text_append(&tried, "%c", (int)suspect->item);
	return strchr(probes->die_alone, (int)suspect->item) ? PROBE_DIED : PROBE_SURVIVED;
}

static enum probe_result try_among_its_own(const struct suspect *suspect, void *context)
{
	const struct probes *probes = context;

	text_append(&tried, "%c", (int)suspect->item - 'a' + 'A');
	return strchr(probes->die_among_their_own, (int)suspect->item) ? PROBE_DIED
								       : PROBE_SURVIVED;
}

static int rank(const struct suspect *suspect, void *context)
{
	(void)context;
	return (int)suspect->item - 'a';
}

START_TEST(suspects_are_tried_alone_and_then_by_rank)
{
	struct probes probes = cases[_i];
	struct suspect suspects[CRASH_MAX_ITEMS_TRIED + 1];
	size_t count = strlen(probes.suspects);

	for (size_t i = 0; i < count; i++)
		suspects[i] = (struct suspect){.item = (size_t)probes.suspects[i]};
	tried = xstrdup("");

	struct crash_cause cause = crash_isolate(&(struct crash_search){
		suspects, count, probes.finds_all, try_alone, try_among_its_own, rank, &probes});

	ck_assert_str_eq(tried, probes.tried);
	ck_assert_int_eq(cause.culprit ? (char)cause.culprit->item : 0, probes.culprit);
	ck_assert_int_eq(cause.is_proven, probes.is_proven);
	ck_assert_int_eq(cause.has_untried_items, count > CRASH_MAX_ITEMS_TRIED);
	free(tried);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, suspects_are_tried_alone_and_then_by_rank, 0, ARRAY_SIZE(cases));
}
