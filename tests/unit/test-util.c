#include "config.h"

#include "tests/unit/suite.h"
#include "util/child.h"
#include "util/file.h"
#include "util/rng.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(the_generator_is_splitmix64)
{
	struct rng rng = {0};

	ck_assert_uint_eq(rng_next(&rng), 0xe220a8397b1dcdafU);
	ck_assert_uint_eq(rng_next(&rng), 0x6e789e6aa1b965f4U);
}
END_TEST

START_TEST(words_are_quoted_for_the_shell)
{
	char *command = NULL;

	text_append_word(&command, "clrig");
	text_append_word(&command, "it's $HOME");
	text_append_word(&command, "");
	ck_assert_str_eq(command, "clrig 'it'\\''s $HOME' ''");
	free(command);
}
END_TEST

START_TEST(rewriting_keeps_the_link_and_the_mode)
{
	struct stat status;

	suite_write("real", "old");
	ck_assert_int_eq(chmod("real", 0640), 0);
	ck_assert_int_eq(symlink("real", "link"), 0);
	suite_write("link", "new");

	char *text = file_read("real", 3, NULL);

	ck_assert_str_eq(text, "new");
	ck_assert_int_eq(stat("real", &status), 0);
	ck_assert_int_eq(status.st_mode & 0777, 0640);
	free(text);
}
END_TEST

START_TEST(reading_stops_at_the_limit)
{
	suite_write("four", "1234");
	ck_assert_ptr_null(file_read("four", 3, NULL));
	ck_assert_int_eq(errno, EFBIG);
	ck_assert_ptr_null(file_read("/dev/zero", 100000, NULL));
	ck_assert_int_eq(errno, EFBIG);
}
END_TEST

START_TEST(a_file_is_not_taken_for_a_folder)
{
	ck_assert_int_eq(file_make_dirs("a/b"), 0);
	suite_write("a/b/c", "");
	ck_assert_int_eq(file_make_dirs("a/b/c"), -1);
	ck_assert_int_eq(errno, ENOTDIR);
}
END_TEST

START_TEST(a_path_steps_back_over_a_folder_but_not_over_a_link)
{
	static const char *const cases[][3] = {
		{"real/a.yaml", "k.cl", "real/k.cl"},
		{"real/a.yaml", "../k.cl", "k.cl"},
		{"real/inner/a.yaml", "../../k.cl", "k.cl"},
		{"link/a.yaml", "../k.cl", "link/../k.cl"},
		{"../a.yaml", "../k.cl", "../../k.cl"},
	};

	ck_assert(mkdir("real", 0700) == 0 && mkdir("real/inner", 0700) == 0);
	ck_assert_int_eq(symlink("real/inner", "link"), 0);
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		char *path = path_beside(cases[i][0], cases[i][1]);

		ck_assert_str_eq(path, cases[i][2]);
		free(path);
	}
}
END_TEST

START_TEST(a_child_gets_its_folder_settings_and_descriptors)
{
	int log = open("log", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	setenv("KEPT", "1", 1);
	setenv("CHANGED", "old", 1);
	file_make_dirs("place");

	pid_t pid = child_start(&(struct child_setup){
		.shell = "cat; echo ${PWD##*/} $KEPT $CHANGED >&3; exit 5",
		.settings = (char *[]){(char[]){"CHANGED=new"}, NULL},
		.folder = "place",
		.fds = (int[]){CHILD_DEV_NULL, CHILD_DEV_NULL, CHILD_DEV_NULL, log},
		.n_fds = 4});

	ck_assert(child_await(pid, INFINITY));
	ck_assert_int_eq(child_reap(pid), W_EXITCODE(5, 0));

	char *text = file_read("log", 100, NULL);

	ck_assert_str_eq(text, "place 1 new\n");
	free(text);
	close(log);
}
END_TEST

START_TEST(a_program_that_cannot_run_gives_the_cause)
{
	struct child_setup setup = {.argv = (char *[]){(char[]){"plain"}, NULL}};

	setenv("PATH", "missing:.", 1);
	ck_assert_int_eq(child_start(&setup), -1);
	ck_assert_int_eq(errno, ENOENT);
	suite_write("plain", "no program\n");
	ck_assert_int_eq(child_start(&setup), -1);
	ck_assert_int_eq(errno, EACCES);
	chmod("plain", 0700);
	ck_assert_int_eq(child_start(&setup), -1);
	ck_assert_int_eq(errno, ENOEXEC);
}
END_TEST

START_TEST(a_child_is_killed_with_its_group)
{
	int ends[2];
	char byte;

	ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);

	pid_t pid = child_start(&(struct child_setup){.shell = "sleep 1000 & echo; wait",
						      .fds = (int[]){CHILD_DEV_NULL, ends[1]},
						      .n_fds = 2,
						      .own_group = true});

	close(ends[1]);
	ck_assert_int_eq(read(ends[0], &byte, 1), 1);
	ck_assert(!child_await(pid, 0));
	ck_assert_int_eq(child_kill(pid), W_EXITCODE(0, SIGKILL));
	ck_assert_int_eq(read(ends[0], &byte, 1), 0); /* so `sleep` has ended too */
	close(ends[0]);
}
END_TEST

START_TEST(a_shell_command_gives_all_its_output)
{
	char *output;

	ck_assert_int_eq(child_run_shell("printf %200000s; exit 1", &output), W_EXITCODE(1, 0));
	ck_assert_uint_eq(strlen(output), 200000);
	free(output);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, the_generator_is_splitmix64);
	tcase_add_test(tests, words_are_quoted_for_the_shell);
	tcase_add_test(tests, rewriting_keeps_the_link_and_the_mode);
	tcase_add_test(tests, reading_stops_at_the_limit);
	tcase_add_test(tests, a_file_is_not_taken_for_a_folder);
	tcase_add_test(tests, a_path_steps_back_over_a_folder_but_not_over_a_link);
	tcase_add_test(tests, a_child_gets_its_folder_settings_and_descriptors);
	tcase_add_test(tests, a_program_that_cannot_run_gives_the_cause);
	tcase_add_test(tests, a_child_is_killed_with_its_group);
	tcase_add_test(tests, a_shell_command_gives_all_its_output);
}
