#include "config.h"

#include "tests/unit/suite.h"

#include "util/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *scratch;

static void enter_own_folder(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/XXXXXX", scratch);
	ck_assert_ptr_nonnull(mkdtemp(path));
	ck_assert_int_eq(chdir(path), 0);
}

void suite_write(const char *path, const char *text)
{
	ck_assert_int_eq(file_write(path, text, strlen(text)), 0);
}

const char *suite_source_path(const char *name)
{
	static char path[PATH_MAX];
	const char *root = getenv("SOURCE_DIR");

	ck_assert_msg(root, "SOURCE_DIR must name the source tree");
	snprintf(path, sizeof(path), "%s/%s", root, name);
	return path;
}

int main(int argc, char **argv)
{
	scratch = file_make_scratch();
	if (!scratch) {
		perror("cannot make a scratch folder");
		return EXIT_FAILURE;
	}

	Suite *suite = suite_create(argv[0]);
	TCase *tests = tcase_create("all");

	tcase_set_timeout(tests, 240);
	tcase_add_checked_fixture(tests, enter_own_folder, NULL);
	suite_add_tests(tests);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);

	(void)argc;
	srunner_set_tap(runner, "-");
	srunner_run_all(runner, CK_SILENT);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	file_remove_tree(scratch);
	free(scratch);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
