/* clrig's side of the layer: journals, the environment and the launcher. Also the layer's spans. */
#include "config.h"

#include "testbench/finding/journal-read.h"
#include "testbench/layer/core/span.h"
#include "testbench/supervisor/program/icd-loader.h"
#include "testbench/supervisor/program/program-launch.h"
#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/rng.h"
#include "util/text.h"

#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

static const struct sample {
	struct journal_header header;
	struct journal_record_header check_in;
	char clients[8];
	struct journal_record_header own;
	char payload[8];
} sample = {
	{JOURNAL_MAGIC, JOURNAL_VERSION, 0, 7, 1, 0},
	{JOURNAL_CHECK_IN, 1, 6},
	"probe",
	{JOURNAL_TEST, 1, 8},
	"payload",
};

static char *error;
static struct program_outcome outcome;

/* How many records of a client it holds, or -1. */
static int count_records(const struct sample *contents, size_t size)
{
	struct journal_record record;
	struct journal *journal;
	int count = 0, rc;

	ck_assert_int_eq(file_write("1-1.journal", contents, size), 0);
	journal = journal_open("1-1.journal", &error);
	if (!journal)
		return -1;
	while ((rc = journal_next(journal, &record, &error)) > 0) {
		ck_assert_ptr_null(journal_take(&record, record.size + 1));
		ck_assert_str_eq(journal_take_text(&record), "payload");
		ck_assert_ptr_null(journal_take_text(&record));
		count++;
	}
	journal_close(journal);
	return rc < 0 ? -1 : count;
}

START_TEST(a_journal_is_valid_up_to_its_last_whole_record)
{
	for (size_t size = sizeof(sample.header); size <= sizeof(sample); size++)
		ck_assert_int_eq(count_records(&sample, size), size == sizeof(sample));
}
END_TEST

START_TEST(damaged_journals_are_refused)
{
	struct sample bad = sample;

	ck_assert_int_eq(count_records(&sample, 10), -1);
	ck_assert_contains(error, "not a journal");
	bad.own.size = UINT64_MAX;
	ck_assert_int_eq(count_records(&bad, sizeof(bad)), 0);
	bad.check_in.size = 5;
	ck_assert_int_eq(count_records(&bad, sizeof(bad)), -1);
	ck_assert_contains(error, "the record at byte 32 is damaged");
	bad.header.version++;
	ck_assert_int_eq(count_records(&bad, sizeof(bad)), -1);
	ck_assert_contains(error, "journal version 2");
}
END_TEST

START_TEST(a_journal_that_could_not_be_made_is_noticed)
{
	ck_assert_int_eq(journal_folder_prepare(".", &error), 0);
	ck_assert_int_eq(journal_folder_check(".", &error), 0);
	ck_assert_int_eq(unlink(JOURNAL_INTACT_FILE), 0);
	ck_assert_int_eq(journal_folder_check(".", &error), -1);
	ck_assert_contains(error, "is the disk full?");
}
END_TEST

/* Runs a script under the layer, and gives what layer_confirm() does. */
static int run_script(const char *script, double timeout)
{
	char *layer = text_format("%s/.libs/clrig-layer.so", getenv("BUILD_DIR"));
	const char *argv[] = {"sh", "-c", script, NULL};
	struct layer_setup setup = {.folder = ".", .layer = layer};
	int rc;

	ck_assert_int_eq(program_launch(&setup, (char **)argv, timeout, &outcome, &error),
			 LAUNCH_RAN);
	rc = layer_confirm(&setup, "sh", &error);
	free(layer);
	return rc;
}

static void expect_outcome(const char *expected)
{
	char *text = program_describe_end(&outcome);

	ck_assert_contains(text, expected);
	free(text);
}

START_TEST(the_status_is_reported_once_the_orphans_have_ended)
{
	run_script("mkfifo gone; (cat gone; echo >late) & exec 3>gone; exit 5", 0);
	expect_outcome("exited with status 5");
	ck_assert_int_eq(access("late", F_OK), 0);
}
END_TEST

START_TEST(signals_are_passed_on)
{
	run_script("kill -TERM $PPID; exec sleep 1000", 0);
	expect_outcome("was killed by SIGTERM");
	ck_assert_int_eq(outcome.interrupted, SIGTERM);
	ck_assert_int_eq(outcome.exit_status, 128 + SIGTERM);
}
END_TEST

START_TEST(a_timeout_ends_the_descendants_too)
{
	run_script("(sleep 1000 & sleep 1000) & sleep 1000", 0.1);
	expect_outcome("was stopped after");
}
END_TEST

START_TEST(what_is_missing_is_named)
{
	const char *argv[] = {"./no-such-program", NULL};
	struct layer_setup setup = {.folder = ".", .layer = "layer.so"};

	ck_assert_int_eq(program_launch(&setup, (char **)argv, 0, &outcome, &error),
			 LAUNCH_BAD_MACHINE);
	ck_assert_contains(error, "cannot read clrig's layer");
	suite_write("layer.so", "not a library");
	ck_assert_int_eq(program_launch(&setup, (char **)argv, 0, &outcome, &error),
			 LAUNCH_BAD_PROGRAM);
	ck_assert_contains(error, "cannot run ./no-such-program");
	ck_assert_int_eq(layer_confirm(&setup, argv[0], &error), -1);
	ck_assert_contains(error, "it does not load");
}
END_TEST

START_TEST(the_users_layers_are_kept)
{
	setenv("OPENCL_LAYERS", "a.so:b.so", 1);
	ck_assert_int_eq(
		run_script("case $OPENCL_LAYERS in */clrig-layer.so:a.so:b.so) ;; *) exit 1; esac",
			   0),
		-1);
	ck_assert_int_eq(outcome.exit_status, 0);
	ck_assert_contains(error, "either sh made no OpenCL call");
}
END_TEST

/* Builds ./app against own/libOpenCL.so.1, a loader that knows nothing of layers. */
static void build_with_deaf_loader(const char *flags)
{
	char *command = text_format(
		"mkdir own && $CC -shared -fPIC -Wl,-soname," LOADER_SONAME " -o own/" LOADER_SONAME
		" loader.c && $CC -o app app.c own/" LOADER_SONAME " -Wl,-rpath,'$ORIGIN/own',%s",
		flags);

#define PROTOTYPE "int clGetPlatformIDs(unsigned n, void *list, unsigned *count)"
	suite_write("loader.c", PROTOTYPE "{ return 0; }");
	suite_write("app.c", PROTOTYPE
		    "; int main(void) { unsigned n; return clGetPlatformIDs(0, 0, &n); }");
	ck_assert_int_eq(system(command), 0);
	ck_assert(!loader_takes_layers("own/" LOADER_SONAME));
	free(command);
}

START_TEST(a_loader_that_ignores_layers_is_passed_over)
{
	build_with_deaf_loader("--enable-new-dtags");
	ck_assert_int_eq(run_script("./app", 0), 0);
}
END_TEST

START_TEST(one_that_cannot_be_is_named_with_a_cure_that_works)
{
	char *layer = text_format("%s/.libs/clrig-layer.so", getenv("BUILD_DIR"));
	struct layer_setup setup = {.folder = ".", .layer = layer};
	char *cure;

	build_with_deaf_loader("--disable-new-dtags");
	ck_assert_int_eq(run_script("./app", 0), -1);
	ck_assert_int_eq(layer_confirm(&setup, "./app", &error), -1);
	ck_assert_contains(error, "own/libOpenCL.so.1, an OpenCL loader that ignores layers");
	cure = text_format("%s ./app", strstr(error, "LD_PRELOAD="));
	ck_assert_int_eq(run_script(cure, 0), 0);
	free(cure);
	free(layer);
}
END_TEST

static struct span random_span(struct rng *rng, bool bytes[512])
{
	struct span span = {.start = rng_below(rng, 64), .width = rng_below(rng, 5)};

	span.rows = 1 + rng_below(rng, 4);
	span.slices = 1 + rng_below(rng, 3);
	span.row_pitch = rng_below(rng, 12);
	span.slice_pitch = rng_below(rng, 50);
	for (size_t row = 0; row < span.rows * span.slices; row++)
		memset(bytes + span_row_start(&span, row), true, span.width);
	return span;
}

START_TEST(spans_overlap_when_they_share_a_byte)
{
	struct rng rng = {1};

	for (int i = 0; i < 20000; i++) {
		bool in_a[512] = {0}, in_b[512] = {0}, shared = false;
		struct span a = random_span(&rng, in_a), b = random_span(&rng, in_b);

		for (size_t at = 0; at < sizeof(in_a); at++)
			shared |= in_a[at] && in_b[at];
		if (span_overlaps(&a, &b) != shared)
			ck_abort_msg("pair %d", i);
	}
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_journal_is_valid_up_to_its_last_whole_record);
	tcase_add_test(tests, damaged_journals_are_refused);
	tcase_add_test(tests, a_journal_that_could_not_be_made_is_noticed);
	tcase_add_test(tests, the_status_is_reported_once_the_orphans_have_ended);
	tcase_add_test(tests, signals_are_passed_on);
	tcase_add_test(tests, a_timeout_ends_the_descendants_too);
	tcase_add_test(tests, what_is_missing_is_named);
	tcase_add_test(tests, the_users_layers_are_kept);
	tcase_add_test(tests, a_loader_that_ignores_layers_is_passed_over);
	tcase_add_test(tests, one_that_cannot_be_is_named_with_a_cure_that_works);
	tcase_add_test(tests, spans_overlap_when_they_share_a_byte);
}
