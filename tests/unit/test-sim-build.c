#include "config.h"

#include "testbench/sim/runtime/build.h"
#include "testbench/sim/runtime/compiler-client.h"
#include "testbench/sim/runtime/sim.h"
#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PLAIN "kernel void k(global int *x) { x[0] = 1; }\n"
#define NAMED_BY_HEADER "#include \"name.h\"\nkernel void NAME(global int *x) { x[0] = 1; }\n"

static struct sim_program *build(struct sim_source source)
{
	struct sim_program *program = sim_program_new(&source);

	sim_program_settle(program);
	return program;
}

static void expect_kernel(struct sim_program *program, const char *name)
{
	const char *cause = NULL;

	ck_assert_msg(sim_program_get_kernel(program, name, 0, &cause), "%s", cause);
	sim_program_free(program);
}

static void expect_cause(struct sim_program *program, const char *name, const char *part)
{
	const char *cause = NULL;

	ck_assert_ptr_null(sim_program_get_kernel(program, name, 0, &cause));
	ck_assert_contains(cause, part);
	ck_assert_ptr_null(strchr(cause, '\n'));
	sim_program_free(program);
}

static void use_script(const char *commands)
{
	char *text = text_format("#!/bin/sh\n%s\n", commands), *path = path_absolute("compiler");

	suite_write(path, text);
	ck_assert_int_eq(chmod(path, 0700), 0);
	setenv(SIM_COMPILER_VARIABLE, path, 1);
	free(path);
	free(text);
}

/* The compiler then leaves its environment in the file "started". */
static void watch_compiler(void)
{
	char *commands = text_format("export -p >started; exec '%s' \"$@\"", compiler_get_path());

	use_script(commands);
	free(commands);
}

/* In a new process, which has no server yet. @return whether that started the compiler */
static bool starts_compiler(struct sim_source source, const char *kernel)
{
	int status;
	pid_t pid = fork();

	if (pid == 0) {
		const char *cause;

		_exit(!sim_program_get_kernel(build(source), kernel, 0, &cause));
	}
	ck_assert_int_eq(waitpid(pid, &status, 0), pid);
	ck_assert_int_eq(status, 0);
	return unlink("started") == 0;
}

START_TEST(the_cache_serves_only_what_is_unchanged_and_whole)
{
	struct sim_source source = {.text = NAMED_BY_HEADER, .options = "-I \"my headers\""};
	glob_t entries;

	watch_compiler();
	setenv(SIM_CACHE_VARIABLE, "cache", 1);
	ck_assert_int_eq(mkdir("my headers", 0700), 0);
	suite_write("my headers/name.h", "#ifndef NAME\n#define NAME first\n#endif\n");
	ck_assert(starts_compiler(source, "first"));
	ck_assert(!starts_compiler(source, "first"));

	ck_assert_int_eq(glob("cache/*/*", 0, NULL, &entries), 0);
	for (size_t i = 0; i < entries.gl_pathc; i++)
		ck_assert_int_eq(truncate(entries.gl_pathv[i], 500), 0);
	globfree(&entries);
	ck_assert(starts_compiler(source, "first"));

	source.options = "-I \"my headers\" -D NAME=second";
	ck_assert(starts_compiler(source, "second"));
	suite_write("name.h", "#define NAME third\n"); /* the working directory comes first */
	ck_assert(starts_compiler(source, "third"));
}
END_TEST

START_TEST(a_settled_program_needs_its_headers_no_longer)
{
	ck_assert_int_eq(mkdir("headers", 0700), 0);
	suite_write("headers/name.h", "#define NAME k\n");
	setenv(SIM_CACHE_VARIABLE, "/dev/null/cache", 1);

	int folder = open("headers", O_PATH);
	char *options = text_format("-I/proc/self/fd/%d", folder);
	struct sim_program *program =
		build((struct sim_source){NAMED_BY_HEADER, .options = options});

	close(folder);
	file_remove_tree("headers");
	expect_kernel(program, "k");
	free(options);
}
END_TEST

START_TEST(units_are_linked_and_see_the_headers_that_they_are_given)
{
	static const struct sim_header headers[] = {{"a/first.h", "#include \"../second.h\""},
						    {"second.h", "int twice(int);"}};
	struct sim_program *parts[] = {
		build((struct sim_source){
			"#include <a/first.h>\nkernel void k(global int *x) { *x = twice(*x); }",
			.headers = headers, .n_headers = 2}),
		build((struct sim_source){.text = "int twice(int x) { return 2 * x; }"}),
	};

	expect_cause(sim_program_link(parts, 1), "k", "twice");

	struct sim_program *program = sim_program_link(parts, 2);

	sim_program_free(parts[0]);
	sim_program_free(parts[1]);
	expect_kernel(program, "k");
}
END_TEST

START_TEST(macros_are_the_devices_and_sub_groups_compile_all_the_same)
{
	static const struct sim_dialect dialect = {"cl_khr_made_up", 300, 120, 0};

	expect_kernel(
		build((struct sim_source){
			"#if !cl_khr_made_up || cl_khr_fp64 || cl_khr_subgroups || __SPIR__ || "
			"__OPENCL_C_VERSION__ != 120 || LETTER != 'a'\n#error\n#endif\n" PLAIN,
			.options = "-DLETTER='a' -Werror -cl-opt-disable", .dialect = &dialect}),
		"k");
	expect_kernel(
		build((struct sim_source){
			.text = "kernel void k(global int *x) { *x = sub_group_reduce_add(1); }"}),
		"k");
}
END_TEST

START_TEST(a_kernel_for_a_debugger_is_another_one)
{
	struct sim_program *program = build((struct sim_source){
		.text = "kernel void k(global float *x) { size_t i = get_global_id(0); x[i] = sin(x[i]); }"});
	const char *cause = NULL;
	struct sim_kernel *kernel = sim_program_get_kernel(program, "k", SIM_FOR_DEBUGGER, &cause);

	ck_assert_msg(kernel, "%s", cause);
	ck_assert_ptr_eq(sim_program_get_kernel(program, "k", SIM_FOR_DEBUGGER, &cause), kernel);
	ck_assert_ptr_ne(sim_program_get_kernel(program, "k", 0, &cause), kernel);
	sim_program_free(program);
}
END_TEST

static void note_comparison(void *context, const struct sim_comparison *comparison)
{
	text_append(context, "%u: %jx %jx/%u%s%s; ", comparison->site, (uintmax_t)comparison->a,
		    (uintmax_t)comparison->b, comparison->size,
		    comparison->is_float ? " float" : "",
		    comparison->is_b_constant ? " constant" : "");
}

START_TEST(a_traced_kernel_tells_its_comparisons_and_reaches_the_same_counters)
{
	struct sim_program *program = build((struct sim_source){
		.text = "kernel void k(int n) { if (0x77 == n) return; switch (n) { case 9: n++; }"
			"int2 v = (float2)(1, 2) < (float)n; }"});
	uint8_t reached[2][32] = {0};
	char *seen = NULL;

	for (unsigned int traces = 0; traces < 2; traces++) {
		const char *cause = NULL;
		struct sim_launch launch = {
			sim_program_get_kernel(program, "k", traces * SIM_TRACES_COMPARISONS,
					       &cause),
			.arguments = &(struct sim_argument){.data = &(int){4}, .size = sizeof(int)},
			.n_arguments = 1,
			.work_dim = 1,
			.global_size = {1},
			.reached = reached[traces],
			.context = &seen,
			.compare = note_comparison};

		ck_assert_msg(launch.kernel, "%s", cause);
		ck_assert_int_eq(sim_run(&launch).end, SIM_COMPLETE);
	}
	ck_assert_str_eq(seen, "0: 4 77/4 constant; 1: 4 9/4 constant; "
			       "2: 3f800000 40800000/4 float; "
			       "2: 40000000 40800000/4 float; ");
	ck_assert_mem_eq(reached[0], "\1\0\1\0\1\0\1\0\1", 9);
	ck_assert_mem_eq(reached[0], reached[1], sizeof(reached[0]));
	free(seen);
	sim_program_free(program);
}
END_TEST

START_TEST(each_failure_has_its_cause)
{
	expect_cause(build((struct sim_source){.text = "\nkernel void k(void) { y = 1; }"}), "k",
		     "line 2:23: error: use of undeclared identifier 'y'");
	expect_cause(build((struct sim_source){.text = PLAIN}), "other", "no kernel named other");
}
END_TEST

START_TEST(a_compiler_that_is_missing_or_dies_is_a_cause)
{
	use_script("kill -9 $$");
	expect_cause(build((struct sim_source){.text = PLAIN}), "k", "ended without an answer");
	ck_assert_int_eq(chmod("compiler", 0600), 0);
	expect_cause(build((struct sim_source){.text = PLAIN}), "k", strerror(EACCES));
}
END_TEST

START_TEST(the_program_sees_no_child_and_shares_nothing_with_the_compiler)
{
	sigset_t signals;
	int ends[2];

	watch_compiler();
	setenv("OPENCL_LAYERS", "some-layer.so", 1);
	sigfillset(&signals);
	sigdelset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	ck_assert_int_eq(pipe(ends), 0);
	close(STDIN_FILENO);
	expect_kernel(build((struct sim_source){.text = PLAIN}), "k");

	char *environment = file_read("started", 1 << 20, NULL);
	struct pollfd end = {ends[0], POLLIN, 0};

	ck_assert_ptr_null(strstr(environment, "OPENCL_LAYERS"));
	free(environment);
	ck_assert_int_eq(waitpid(-1, NULL, WNOHANG | __WALL), -1);
	sigpending(&signals);
	ck_assert(!sigismember(&signals, SIGCHLD));
	ck_assert_int_eq(fcntl(STDIN_FILENO, F_GETFD), -1);
	close(ends[1]);
	ck_assert_int_eq(poll(&end, 1, 0), 1);
}
END_TEST

START_TEST(the_program_may_take_over_the_descriptors_of_a_job)
{
	int first = open("file", O_WRONLY | O_CREAT, 0600);
	struct sim_program *program = sim_program_new(&(struct sim_source){.text = PLAIN});

	signal(SIGCHLD, SIG_IGN);
	for (int fd = first + 1; fd < first + 8; fd++)
		ck_assert_int_eq(dup2(first, fd), fd);
	expect_kernel(program, "k");
	for (int fd = first + 1; fd < first + 8; fd++)
		ck_assert_int_eq(write(fd, "x", 1), 1);
	ck_assert_int_eq(lseek(first, 0, SEEK_CUR), 7);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_compiler_that_is_missing_or_dies_is_a_cause);
#ifdef SIM_MISSING
	return;
#endif
	tcase_add_test(tests, the_cache_serves_only_what_is_unchanged_and_whole);
	tcase_add_test(tests, a_settled_program_needs_its_headers_no_longer);
	tcase_add_test(tests, units_are_linked_and_see_the_headers_that_they_are_given);
	tcase_add_test(tests, macros_are_the_devices_and_sub_groups_compile_all_the_same);
	tcase_add_test(tests, a_kernel_for_a_debugger_is_another_one);
	tcase_add_test(tests, a_traced_kernel_tells_its_comparisons_and_reaches_the_same_counters);
	tcase_add_test(tests, each_failure_has_its_cause);
	tcase_add_test(tests, the_program_sees_no_child_and_shares_nothing_with_the_compiler);
	tcase_add_test(tests, the_program_may_take_over_the_descriptors_of_a_job);
}
