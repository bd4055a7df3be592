/* The main() of every Check suite. Each test runs in a process and an empty folder of its own. */
#ifndef UNIT_SUITE_H
#define UNIT_SUITE_H

#include <check.h>
#include <string.h>

/* Each suite defines this. */
void suite_add_tests(TCase *tests);

/* Writes a file in the test's folder. */
void suite_write(const char *path, const char *text);

/* The path of a file in the source tree; it lasts until the next call. */
const char *suite_source_path(const char *name);

#define ck_assert_contains(text, part)                                                 \
	do {                                                                           \
		const char *text_ = (text), *part_ = (part);                           \
		ck_assert_msg(text_ &&strstr(text_, part_), "\"%.900s\" lacks \"%s\"", \
			      text_ ? text_ : "(null)", part_);                        \
	} while (0)

#endif
