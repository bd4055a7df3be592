#include "config.h"

#include "testbench/report/report.h"
#include "testbench/report/status-line.h"
#include "tests/unit/suite.h"
#include "util/file.h"

#include <fcntl.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define HOSTILE "a\x1b[2J\n\xff\xed\xa0\x80\xef\xbf\xbf\xc2\x9b<&\"]]> \\# TODO caf\xc3\xa9"
#define LIMIT (1 << 24)

/* What report_finish() printed. */
static char *out, *err;

/*
 * A result for each letter: pass, warning, fail, skip, bad input, machine. '?' never ran, 'h' ran
 * half of its plan, 'H' skipped the other half for a reason, and '!' interrupts.
 */
static struct report *report_of(const char *letters, bool strict)
{
	struct report *report = report_new("replay", 42, strict);

	for (const char *letter = letters; *letter; letter++) {
		if (*letter == '!') {
			report_set_interrupted(report, SIGINT);
			continue;
		}

		struct result *result = report_add(report, (char[]){*letter, '\0'}, "v.yaml");

		result->runs = strchr("pwfhH", *letter) ? 2 : 0;
		result->planned = strchr("hH", *letter) ? 4 : 0;
		if (*letter == 'H')
			report_skip_runs(report, result, 2, "they are too large");
		if (*letter == 'w')
			findings_append(&result->findings, RULE_WEAK_EXPECTATION, "hm");
		if (*letter == 'f')
			findings_append(&result->findings, RULE_WRONG_OUTPUT, "it is 5");
		if (*letter == 's')
			result->skipped = xstrdup("needs fp64");
		if (*letter == 'i')
			result_refuse_line(result, 7, "unknown key");
		if (*letter == 'm')
			result_set_trouble(result, TROUBLE_MACHINE, "no device\nnone at all");
	}
	return report;
}

/* @return a descriptor for what @p fd was before. */
static int redirect(int fd, const char *path)
{
	int saved = dup(fd), file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY, 0600);

	fflush(NULL);
	ck_assert_int_eq(dup2(file, fd), fd);
	close(file);
	return saved;
}

static void restore(int fd, int saved, const char *path, char **text)
{
	dup2(saved, fd);
	close(saved);
	free(*text);
	*text = must(file_read(path, LIMIT, NULL));
}

/* Also frees the report. */
static int finish(struct report *report, struct report_outputs outputs)
{
	int saved_out = redirect(STDOUT_FILENO, "out"), saved_err = redirect(STDERR_FILENO, "err");
	int status = report_finish(report, &outputs);

	restore(STDOUT_FILENO, saved_out, "out", &out);
	restore(STDERR_FILENO, saved_err, "err", &err);
	report_free(report);
	return status;
}

static size_t count_of(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void expect_xpath(const char *path, const char *expression)
{
	xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);

	ck_assert_ptr_nonnull(document);

	xmlXPathContext *context = xmlXPathNewContext(document);
	xmlXPathObject *value = xmlXPathEvalExpression((const xmlChar *)expression, context);

	ck_assert_msg(value && xmlXPathCastToBoolean(value), "not true: %s", expression);
	xmlXPathFreeObject(value);
	xmlXPathFreeContext(context);
	xmlFreeDoc(document);
}

static void expect_member(const json_t *object, const char *key, const char *expected)
{
	char *text = json_dumps(json_object_get(object, key), JSON_ENCODE_ANY | JSON_COMPACT);

	ck_assert_pstr_eq(text, expected);
	free(text);
}

static const struct exit_case {
	const char *letters;
	bool strict;
	int status;
	const char *verdict;
} exit_cases[] = {
	{"p", false, 0, "\"pass\""},	 {"ps", false, 0, "\"pass\""},
	{"w", false, 0, "\"pass\""},	 {"w", true, 1, "\"fail\""},
	{"pfs", false, 1, "\"fail\""},	 {"pfi", false, 2, "\"error\""},
	{"mif", false, 3, "\"error\""},	 {"fim", false, 3, "\"error\""},
	{"ss", false, 77, "\"skip\""},	 {"p?", false, 3, "\"error\""},
	{"ph", false, 3, "\"error\""},	 {"H", false, 0, "\"pass\""},
	{"fh", false, 1, "\"fail\""},	 {"i?", false, 2, "\"error\""},
	{"h!", false, 130, "\"error\""}, {"", false, 2, "\"error\""},
	{"p!", false, 130, "\"error\""}, {"f!", false, 1, "\"fail\""},
	{"!", false, 130, "\"error\""},
};

START_TEST(every_format_follows_the_exit_table)
{
	const struct exit_case *row = &exit_cases[_i];
	bool is_wrong = row->status != EXIT_PASSED && row->status != EXIT_SKIPPED;

	ck_assert_int_eq(finish(report_of(row->letters, row->strict),
				(struct report_outputs){"r.json", "r.xml", .tap = true}),
			 row->status);

	json_t *root = json_load_file("r.json", 0, NULL);

	expect_member(root, "verdict", row->verdict);
	json_decref(root);
	ck_assert_int_eq(strstr(out, "\nnot ok ") != NULL, is_wrong);
	ck_assert_uint_eq(count_of(out, "ok "), strtoul(out + strlen("1.."), NULL, 10));
	expect_xpath("r.xml", is_wrong ? "//failure | //error" : "not(//failure | //error)");
	expect_xpath(
		"r.xml",
		"//testsuite[@tests = count(testcase) and @errors = count(*/error) and @failures = count(*/failure) and @skipped = count(*/skipped)]");
}
END_TEST

START_TEST(json_has_the_promised_keys_and_standard_output_to_itself)
{
	struct report *report = report_of("pfsi", false);

	report_get(report, 0)->facts = json_pack("{s:i, s:s}", "threads", 8, "verdict", "mine");
	report_note(report, "twice");
	report_note(report, "twice");
	report_unchecked(report, "images");
	report_set_section(report, "latency", json_integer(5), "p50 5 us");
	finish(report, (struct report_outputs){.json = "-"});
	ck_assert_str_eq(err, "v.yaml:7: unknown key\n");

	json_t *root = json_loads(out, 0, NULL), *results = json_object_get(root, "results");

	expect_member(root, "clrig", "1");
	expect_member(root, "seed", "42");
	expect_member(root, "totals",
		      "{\"passed\":1,\"failed\":1,\"skipped\":1,\"errors\":1,\"runs\":4}");
	expect_member(root, "notes", "[\"twice\"]");
	expect_member(root, "unchecked", "[\"images\"]");
	expect_member(root, "latency", "5");
	expect_member(json_array_get(results, 0), "threads", "8");
	expect_member(json_array_get(results, 0), "verdict", "\"pass\"");
	expect_member(
		json_array_get(results, 1), "findings",
		"[{\"kind\":\"wrong-output\",\"severity\":\"error\",\"blame\":\"driver\",\"message\":\"it is 5\",\"count\":1}]");
	expect_member(json_array_get(results, 2), "reason", "\"needs fp64\"");
	expect_member(json_array_get(json_object_get(json_array_get(results, 3), "findings"), 0),
		      "where", "\"v.yaml:7\"");
	json_decref(root);
}
END_TEST

START_TEST(the_terminal_shows_all_of_a_finding)
{
	struct report *report = report_of("pfss", false);
	struct finding *finding = report_get(report, 1)->findings.items;

	finding->detail = xstrdup("one\r\ntwo\n");
	finding->hint = xstrdup("look");
	finding->where = xstrdup("v.yaml:3");
	finding->rerun = xstrdup("clrig replay v.yaml");
	finding->count = 2;
	report_unchecked(report, "images");
	report_limit(report, "the weather");
	finish(report, (struct report_outputs){0});
	ck_assert_contains(out, "FAIL f  (v.yaml)\n"
				"v.yaml:3: error: wrong-output (driver): it is 5\n"
				"    one\n"
				"    two\n"
				"    seen:  2 times\n"
				"    hint:  look\n"
				"    rerun: clrig replay v.yaml\n"
				"\n"
				"SKIP needs fp64: s, s\n"
				"unchecked: images\n"
				"FAIL 1 passed, 1 failed, 2 skipped, 0 errors (4 runs, ");
	ck_assert_str_eq(err, "");
}
END_TEST

START_TEST(causes_come_first_then_other_errors_warnings_and_skips)
{
	struct report *report = report_of("swff", false);

	findings_append(&report_get(report, 3)->findings, RULE_EARLY_RELEASE, "early");
	findings_append(&report_get(report, 3)->findings, RULE_ARG_RACE, "why");
	report_limit(report, "the weather");
	finish(report, (struct report_outputs){.verbose = true});

	static const char *const order[] = {
		"why", "it is 5", "it is 5", "hm", "early", "SKIP", "unchecked: the weather"};
	const char *at = out;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++, at++)
		ck_assert_msg((at = strstr(at, order[i])), "%s is out of order", order[i]);
}
END_TEST

START_TEST(quiet_hides_a_pass_and_verbose_lists_it)
{
	finish(report_of("ps", false), (struct report_outputs){.quiet = true});
	ck_assert_str_eq(out, "");
	finish(report_of("wm", false), (struct report_outputs){.quiet = true});
	ck_assert_contains(out, "WARN w  (v.yaml)\nwarning: weak-expectation: hm\n");
	ck_assert_str_eq(err, "clrig: no device\n  none at all\n");
	finish(report_of("p", false), (struct report_outputs){.verbose = true});
	ck_assert_contains(out, "PASS p  (v.yaml)\n");
}
END_TEST

START_TEST(one_cause_is_printed_once)
{
	char letters[2001] = {0};

	memset(letters, 'f', 1000);
	memset(letters + 1000, 'm', 1000);
	finish(report_of(letters, false), (struct report_outputs){0});
	ck_assert_uint_eq(count_of(out, "it is 5"), 1);
	ck_assert_contains(out, "the same in: f, f, f, f, f and 994 more\n");
	ck_assert_contains(out, "1000 failed, 0 skipped, 1000 errors");
	ck_assert_uint_eq(count_of(err, "no device"), 1);
}
END_TEST

static struct report *hostile_report(void)
{
	struct report *report = report_new("replay", 1, false);
	struct finding *finding = findings_append(&report_add(report, HOSTILE, HOSTILE)->findings,
						  RULE_CRASH, HOSTILE);

	finding->detail = xstrdup(HOSTILE "\nok 7");
	finding->rerun = xstrdup(HOSTILE);
	report_add(report, "skipped", NULL)->skipped = xstrdup(HOSTILE);
	report_note(report, HOSTILE);
	return report;
}

START_TEST(any_bytes_are_harmless_in_every_format)
{
	finish(hostile_report(), (struct report_outputs){.json = "r.json", .junit = "r.xml"});
	ck_assert_contains(out, "FAIL a\\x1b[2J\\x0a\xef\xbf\xbd");
	ck_assert_contains(out, "\\xc2\\x9b<&\"]]> \\# TODO caf\xc3\xa9");
	ck_assert_ptr_null(strpbrk(out, "\x1b\xff\x9b"));
	expect_xpath(
		"r.xml",
		"contains(//failure/@message, '<&\"]]>') and contains(//failure, 'caf\xc3\xa9')");

	json_t *root = json_load_file("r.json", 0, NULL);

	expect_member(root, "verdict", "\"fail\"");
	json_decref(root);

	finish(hostile_report(), (struct report_outputs){.tap = true});
	ck_assert_contains(out, "]]> \\\\\\# TODO caf\xc3\xa9\n# error: crash");
	ck_assert_uint_eq(count_of(out, "\n#") + 3, count_of(out, "\n"));
}
END_TEST

START_TEST(a_report_that_cannot_be_written_spares_the_others)
{
	ck_assert_int_eq(finish(report_of("p", false),
				(struct report_outputs){.json = "no/r.json", .junit = "r.xml"}),
			 EXIT_MACHINE);
	ck_assert_contains(err, "cannot write the report no/r.json: No such file");
	ck_assert_contains(out, "ERROR 1 passed, 0 failed, 0 skipped, 1 error");
	expect_xpath("r.xml", "count(//testcase) = 2 and //error/@type = 'machine'");

	/* Nor does one that was written before it go on saying that all is well. */
	ck_assert_int_eq(finish(report_of("p", false),
				(struct report_outputs){.junit = "r.xml", .trace = "/dev/full"}),
			 EXIT_MACHINE);
	expect_xpath("r.xml", "contains(//error/@message, '/dev/full: No space')");
}
END_TEST

/* Whether a failure is reported in colour on a terminal. */
static bool is_coloured(void)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	struct report *report = report_of("f", false);
	char first = 0;

	ck_assert(master >= 0 && unlockpt(master) == 0);

	int saved = redirect(STDOUT_FILENO, ptsname(master));

	report_finish(report, &(struct report_outputs){0});
	ck_assert_int_eq(read(master, &first, 1), 1);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	close(master);
	report_free(report);
	return first == '\033';
}

START_TEST(a_terminal_gets_colour_unless_that_is_declined)
{
	setenv("TERM", "xterm", 1);
	unsetenv("NO_COLOR");
	ck_assert(is_coloured());
	setenv("NO_COLOR", "1", 1);
	ck_assert(!is_coloured());
}
END_TEST

static void merge_one(struct findings *into, const char *where, const char *subject,
		      const char *message)
{
	struct findings one = {0};
	struct finding *finding =
		findings_append_blamed(&one, RULE_WRONG_OUTPUT, BLAME_FIRMWARE, "%s", message);

	finding->where = xstrdup(where);
	finding->subject = xstrdup(subject);
	findings_merge(into, &one);
	ck_assert_uint_eq(one.count, 0);
}

START_TEST(one_fault_folds_and_others_stay_apart_also_through_json)
{
	struct findings findings = {0}, copy = {0};

	merge_one(&findings, "v.yaml:3", "a", "a[1] is 2");
	merge_one(&findings, "v.yaml:3", "a", "a[5] is 9");
	merge_one(&findings, "v.yaml:3", "b", "b[1] is 2");
	merge_one(&findings, NULL, NULL, "this");
	merge_one(&findings, NULL, NULL, "that");
	findings.items[3].severity = SEVERITY_WARNING;

	json_t *array = findings_to_json(&findings);

	findings_from_json(&copy, array);
	findings_merge(&findings, &copy);
	ck_assert_uint_eq(findings.count, 4);
	ck_assert_uint_eq(findings.items[0].count, 4);
	ck_assert_str_eq(findings.items[0].message, "a[1] is 2");
	findings_from_json(&copy, array);
	ck_assert_int_eq(copy.items[0].blame, BLAME_FIRMWARE);
	json_decref(array);
	findings_clear(&copy);
	findings_clear(&findings);
}
END_TEST

START_TEST(the_time_to_go_follows_from_the_pace_so_far)
{
	static const struct {
		double seconds;
		uint64_t done, left;
		const char *text;
	} cases[] = {{2, 10, 25, ", about 5 s to go"},
		     {60, 1, 30, ", about 30 min to go"},
		     {0.5, 10, 25, ""},
		     {2, 0, 25, ""},
		     {2, 10, 0, ""}};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		char *text = status_line_estimate(cases[i].seconds, cases[i].done, cases[i].left);

		ck_assert_str_eq(text, cases[i].text);
		free(text);
	}
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_format_follows_the_exit_table, 0, ARRAY_SIZE(exit_cases));
	tcase_add_test(tests, json_has_the_promised_keys_and_standard_output_to_itself);
	tcase_add_test(tests, the_terminal_shows_all_of_a_finding);
	tcase_add_test(tests, causes_come_first_then_other_errors_warnings_and_skips);
	tcase_add_test(tests, quiet_hides_a_pass_and_verbose_lists_it);
	tcase_add_test(tests, one_cause_is_printed_once);
	tcase_add_test(tests, any_bytes_are_harmless_in_every_format);
	tcase_add_test(tests, a_report_that_cannot_be_written_spares_the_others);
	tcase_add_test(tests, the_time_to_go_follows_from_the_pace_so_far);
	tcase_add_test(tests, a_terminal_gets_colour_unless_that_is_declined);
	tcase_add_test(tests, one_fault_folds_and_others_stay_apart_also_through_json);
}
