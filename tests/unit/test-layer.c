/* The layer, with the probe as its client, under the cases of tests/programs/layer/. */
#include "config.h"

#include "testbench/finding/journal-read.h"
#include "testbench/finding/symbols.h"
#include "testbench/supervisor/program/program-launch.h"
#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/text.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define PATIENCE 240

/*
 * What the latest run case() left. Each line of the log is a note of the probe's, " at " and a
 * place.
 */
static struct program_outcome outcome;
static char *log_text, *error;

static char *built(const char *name)
{
	return text_format("%s/%s", getenv("BUILD_DIR"), name);
}

static void read_journal(FILE *log, const char *path, struct symbols *symbols)
{
	struct journal *journal = journal_open(path, &error);
	const struct journal_process *process = journal_process(journal);
	struct journal_record record;

	while (journal_next(journal, &record, &error) > 0) {
		const uint32_t *stack = journal_take(&record, sizeof(*stack));
		char *where = symbols_where(symbols, journal, *stack);

		fprintf(log, "%s at %s\n", journal_take_text(&record), where ? where : "-");
		free(where);
	}
	for (size_t i = 0; i < process->n_unseen; i++)
		fprintf(log, "unseen %s\n", process->unseen[i]);
	fprintf(log, "%s %s\n", process->clients, process->exited ? "exited" : "vanished");
	journal_close(journal);
}

static void read_journals(const char *folder)
{
	char **paths = journal_folder_list(folder, &error);
	struct symbols *symbols = symbols_new();
	size_t size;
	FILE *log;

	free(log_text);
	log = open_memstream(&log_text, &size);
	for (char **path = paths; *path; path++)
		read_journal(log, *path, symbols);
	fclose(log);
	symbols_free(symbols);
	journal_folder_list_free(paths);
}

/* Gives what layer_confirm() does. */
static int try_run(const char *modes, const char *test_case)
{
	char *setting = text_format("CLRIG_PROBE=%s", modes);
	char *layer = built("tests/programs/layer/.libs/probe.so");
	char *argv[] = {built("tests/programs/layer/cases"), (char *)test_case, NULL};
	char folder[] = "journals-XXXXXX";
	const char *settings[] = {setting, NULL};
	struct layer_setup setup = {.folder = mkdtemp(folder),
				    .settings = settings,
				    .preload = strstr(modes, "preload"),
				    .layer = layer};
	int rc;

	ck_assert_int_eq(program_launch(&setup, argv, PATIENCE, &outcome, &error), LAUNCH_RAN);
	read_journals(folder);
	rc = layer_confirm(&setup, argv[0], &error);
	free(argv[0]);
	free(layer);
	free(setting);
	return rc;
}

static void run_case(const char *modes, const char *test_case)
{
	ck_assert_msg(try_run(modes, test_case) == 0, "%s", error);
	ck_assert_msg(outcome.exit_status == 0, "%s under '%s': status %d", test_case, modes,
		      outcome.exit_status);
}

/* With a program's releases in an exit handler, which the layer must see before it finishes. */
static void run_cleanly(const char *modes, const char *test_case)
{
	run_case(modes, test_case);
	ck_assert_contains(log_text, "probe exited\n");
	ck_assert_ptr_null(strstr(log_text, "leaked"));
}

static const char *const transparent_modes[] = {
	"watch,preload", "engine", "launches", "hold", "hold,disguise",
};

START_TEST(legal_programs_cannot_tell_that_it_is_there)
{
	run_cleanly(transparent_modes[_i], "legal");
}
END_TEST

START_TEST(held_commands_run_late_and_in_the_chosen_order)
{
	run_cleanly("hold,patient", "late");
	run_cleanly("hold", "unflushed");
}
END_TEST

START_TEST(failures_reach_waits_callbacks_and_dependants)
{
	run_cleanly("hold,patient,faults", "termination");
	run_cleanly("engine", "failed-gate");
}
END_TEST

START_TEST(a_case_fails_without_the_mode_that_it_needs)
{
	ck_assert_ptr_nonnull(freopen("errors", "w", stderr));
	ck_assert_int_eq(try_run("hold", "termination"), 0);
	ck_assert_int_eq(outcome.exit_status, 1);
}
END_TEST

START_TEST(releases_are_put_off_and_destructors_are_seen)
{
	run_cleanly("engine,log", "put-off");
	ck_assert_contains(log_text, "callback on buffer at special.c:");
}
END_TEST

START_TEST(a_gated_launch_is_seen_with_the_inputs_that_it_gets)
{
	run_case("launches", "gate");
	ck_assert_contains(log_text, "before 41 at -\nafter 412 at -\n");
}
END_TEST

START_TEST(contents_are_read_whatever_the_host_flags)
{
	run_case("launches", "releases");
	ck_assert_contains(log_text, "before 0 at -\nafter 8 at -\n");
}
END_TEST

START_TEST(commands_have_footprints)
{
	run_case("log", "legal");
	ck_assert_contains(log_text, "clEnqueueWriteBufferRect reads host 0+8x3/8 ");
	ck_assert_contains(log_text, "clEnqueueWriteBufferRect writes buffer 20+8x3/16 ");
	ck_assert_contains(log_text, "clEnqueueUnmapMemObject writes image 20+8x2/16 ");
	ck_assert_contains(log_text, "clEnqueueNDRangeKernel writes SVM allocation 0+128x1/128 ");
	ck_assert_contains(log_text, "launch step_on(int* a) options '-DHIDDEN' inputs 0 ");
	ck_assert_contains(log_text, "call clFinish -36 at legal.c:");
	/* Only the layer makes this call. */
	ck_assert_ptr_null(strstr(log_text, "clGetKernelArgInfo"));
}
END_TEST

START_TEST(a_clone_from_a_linked_program_is_described)
{
	run_cleanly("engine,log", "linked");
	ck_assert_contains(log_text, "launch linked(uint* u) options '' inputs 1 ");
	ck_assert_contains(log_text, "clEnqueueNDRangeKernel writes buffer 0+64x1/64 ");
}
END_TEST

START_TEST(an_object_is_traced_to_the_line_that_made_it)
{
	char *source =
		file_read(suite_source_path("tests/programs/layer/special.c"), 1 << 20, NULL);
	const char *mark = strstr(source, "the leak's line");
	char *expected;
	int line = 1;

	for (const char *c = source; c < mark; c++)
		line += *c == '\n';
	expected = text_format("leaked event at special.c:%d\n", line);
	run_case("log", "leak");
	ck_assert_contains(log_text, expected);
	free(expected);
	free(source);
}
END_TEST

START_TEST(the_journal_survives_a_kill)
{
	ck_assert_int_eq(try_run("log", "killed"), 0);
	ck_assert_int_eq(outcome.signal, SIGKILL);
	ck_assert_contains(log_text, "call clFinish 0 at special.c:");
	ck_assert_contains(log_text, "probe vanished\n");
}
END_TEST

START_TEST(a_forked_child_has_its_own_journal)
{
	run_case("log", "fork");
	ck_assert_contains(log_text, "probe exited\ncall clRetainContext 0 at special.c:");
}
END_TEST

START_TEST(the_journal_stays_out_of_the_programs_files)
{
	run_cleanly("log", "descriptors");
	ck_assert_contains(log_text, "call clFlush 0");
}
END_TEST

START_TEST(a_failed_write_is_reported_and_spares_the_program)
{
	ck_assert_int_eq(try_run("log", "no-space"), -1);
	ck_assert_int_eq(outcome.exit_status, 0);
	ck_assert_contains(error, "the layer could not write all of");
	ck_assert_contains(error, "File too large");
}
END_TEST

START_TEST(functions_that_bypass_the_layer_are_listed)
{
	run_case("watch", "extensions");
	ck_assert_str_eq(log_text, "unseen clIcdGetPlatformIDsKHR\nprobe exited\n");
}
END_TEST

START_TEST(the_programs_children_keep_the_users_layers)
{
	setenv("OPENCL_LAYERS", "a.so:b.so", 1);
	run_case("watch", "layers");
}
END_TEST

START_TEST(it_wraps_no_more_of_the_table_than_the_loader_has)
{
	enum {
		ALL = sizeof(cl_icd_dispatch) / sizeof(void *),
		OLDER = 130,
		DIRECT3D = 16
	};
	char *path = built(".libs/clrig-layer.so");
	cl_int (*init)(cl_uint, void *const *, cl_uint *, void *const **) =
		dlsym(dlopen(path, RTLD_NOW), "clInitLayer");
	void *target[ALL + 8], *const *table;
	cl_uint count, wrapped = 0;

	for (size_t i = 0; i < ARRAY_SIZE(target); i++)
		target[i] = target;
	ck_assert_int_eq(init(8, target, &count, &table), CL_INVALID_VALUE);
	ck_assert_int_eq(init(OLDER, target, &count, &table), CL_SUCCESS);
	ck_assert_uint_eq(count, OLDER);
	ck_assert_ptr_null(table[OLDER]);
	ck_assert_int_eq(init(ALL + 8, target, &count, &table), CL_SUCCESS);
	ck_assert_uint_eq(count, ALL);
	for (size_t i = 0; i < ALL; i++)
		wrapped += table[i] != target;
	/* OpenCL 3.0's table ends with this entry. */
	ck_assert_uint_eq(
		wrapped + DIRECT3D,
		offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1);
	ck_assert_int_eq(init(ALL, table, &count, &table), CL_INVALID_VALUE);
	free(path);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, legal_programs_cannot_tell_that_it_is_there, 0,
			    ARRAY_SIZE(transparent_modes));
	tcase_add_test(tests, held_commands_run_late_and_in_the_chosen_order);
	tcase_add_test(tests, failures_reach_waits_callbacks_and_dependants);
	tcase_add_test(tests, a_case_fails_without_the_mode_that_it_needs);
	tcase_add_test(tests, releases_are_put_off_and_destructors_are_seen);
	tcase_add_test(tests, a_gated_launch_is_seen_with_the_inputs_that_it_gets);
	tcase_add_test(tests, contents_are_read_whatever_the_host_flags);
	tcase_add_test(tests, commands_have_footprints);
	tcase_add_test(tests, a_clone_from_a_linked_program_is_described);
	tcase_add_test(tests, an_object_is_traced_to_the_line_that_made_it);
	tcase_add_test(tests, the_journal_survives_a_kill);
	tcase_add_test(tests, a_forked_child_has_its_own_journal);
	tcase_add_test(tests, the_journal_stays_out_of_the_programs_files);
	tcase_add_test(tests, a_failed_write_is_reported_and_spares_the_program);
	tcase_add_test(tests, functions_that_bypass_the_layer_are_listed);
	tcase_add_test(tests, the_programs_children_keep_the_users_layers);
	tcase_add_test(tests, it_wraps_no_more_of_the_table_than_the_loader_has);
}
