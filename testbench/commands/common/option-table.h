/* A table of options, from which come both the parsing of a verb's arguments and its --help. */
#ifndef COMMON_OPTION_TABLE_H
#define COMMON_OPTION_TABLE_H

#include "util/json.h"
#include "util/text.h"

enum option_kind {
	OPTION_FLAG,	/* bool */
	OPTION_TEXT,	/* const char * */
	OPTION_LIST,	/* struct option_list: may be given again */
	OPTION_JOINED,	/* const char *: may be given again, and is joined by the separator */
	OPTION_COUNT,	/* uint64_t, from min to max (0 for no limit) */
	OPTION_NUMBER,	/* double, above 0 */
	OPTION_PERCENT, /* double, from 0 to 100 */
};

#define OPTION_LIST_MAX 256

struct option_list {
	const char *items[OPTION_LIST_MAX + 1]; /* then NULL */
	size_t count;
};

/*
 * A table of these ends with a zeroed entry. What *value holds before parsing is the default, which
 * --help shows. An option that takes one value is refused when it is given a second, different one.
 */
struct option_spec {
	const char *name;
	enum option_kind kind;
	void *value;
	const char *argument; /* its name in --help */
	const char *help;
	uint64_t min, max;
	char letter;
	char separator;
	const char *given; /* out: its first value, or NULL */
};

struct option_table {
	struct option_spec *specs;
	size_t count;
	json_t *identity; /* is told of each option that is given, unless it is NULL */
};

/*
 * Stores each option's value, and moves the operands behind argv[0], the verb, with a NULL after
 * them. Bad usage ends the process. @return how many operands there are
 */
size_t option_table_scan(const struct option_table *table, int argc, char **argv,
			 size_t *n_before_dashes);

/* The lines for --help. Call this before the scan, and release them with free(). */
char *option_table_describe(const struct option_table *table);

bool option_table_was_given(const struct option_table *table, const char *name);

/* Complains, points at --help and exits with status 2. */
__attribute__((noreturn)) PRINTF(1, 2) void usage_error(const char *format, ...);

#endif
