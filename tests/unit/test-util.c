#include "config.h"

#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/rng.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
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

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, the_generator_is_splitmix64);
	tcase_add_test(tests, words_are_quoted_for_the_shell);
	tcase_add_test(tests, rewriting_keeps_the_link_and_the_mode);
	tcase_add_test(tests, reading_stops_at_the_limit);
	tcase_add_test(tests, a_file_is_not_taken_for_a_folder);
}
