#include "config.h"

#include "testbench/vector/load.h"
#include "tests/unit/suite.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

/* Finds each of @p roots in turn. @return the paths or the error, on one line */
static char *find_all(const char *const *roots)
{
	struct vector_files files = {0};
	char *text = NULL;

	while (*roots && vector_files_find(&files, *roots, &text) == 0)
		roots++;
	for (size_t i = 0; i < files.count; i++)
		text_append(&text, "%s%s", i ? " " : "", files.paths[i]);
	vector_files_clear(&files);
	return text;
}

static void expect_found(const char *const *roots, const char *expected)
{
	char *found = find_all(roots);

	ck_assert_pstr_eq(found, expected);
	free(found);
}

START_TEST(a_folder_gives_its_vector_files_in_order)
{
	ck_assert(file_make_dirs("d/sub") == 0 && file_make_dirs("d/.git") == 0);
	suite_write("d/z.YML", "");
	suite_write("d/a.yaml", "");
	suite_write("d/sub/p.program_test", "");
	suite_write("d/test.cl", "/*!\n[config]\nname: t\n[test]\nkernel_name: k\n!*/\n");
	suite_write("d/kernel.cl", "kernel void k(void) {}\n");
	suite_write("d/notes.txt", "");
	suite_write("d/.swap.yaml", "");
	suite_write("d/.git/config.yaml", "");
	expect_found((const char *[]){"d/", NULL},
		     "d/a.yaml d/sub/p.program_test d/test.cl d/z.YML");
}
END_TEST

START_TEST(loops_end_and_broken_links_are_listed)
{
	ck_assert_int_eq(file_make_dirs("d/sub"), 0);
	suite_write("d/sub/a.yaml", "");
	ck_assert_int_eq(symlink("..", "d/sub/up"), 0);
	ck_assert_int_eq(symlink("self", "d/self"), 0);
	ck_assert_int_eq(symlink("nowhere", "d/gone.yaml"), 0);
	ck_assert_int_eq(symlink("nowhere", "d/gone.cl"), 0);
	expect_found((const char *[]){"d", NULL}, "d/gone.cl d/gone.yaml d/sub/a.yaml");
}
END_TEST

START_TEST(a_file_is_listed_once)
{
	ck_assert(file_make_dirs("d") == 0 && file_make_dirs("e") == 0);
	suite_write("d/a.yaml", "");
	suite_write("e/a.yaml", "");
	expect_found((const char *[]){"d/a.yaml", "./d", "e/../d/a.yaml", "e", NULL},
		     "d/a.yaml e/a.yaml");
}
END_TEST

START_TEST(finding_nothing_is_an_error)
{
	ck_assert_int_eq(file_make_dirs("d"), 0);
	expect_found((const char *[]){"d", NULL}, "d: no vector files in this folder");
	expect_found((const char *[]){"absent", NULL}, "absent: No such file or directory");
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, a_folder_gives_its_vector_files_in_order);
	tcase_add_test(tests, loops_end_and_broken_links_are_listed);
	tcase_add_test(tests, a_file_is_listed_once);
	tcase_add_test(tests, finding_nothing_is_an_error);
}
