#include "config.h"

#include "testbench/commands/common/option-table.h"

#include "testbench/commands/common/shard-identity.h"
#include "testbench/report/report.h"
#include "util/reaper.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_KEY 256 /* getopt_long() returns this plus the option's index */

static const char *current_verb;

void usage_error(const char *format, ...)
{
	va_list args;

	fputs("clrig: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, "\nTry 'clrig %s%s--help'.\n", current_verb ? current_verb : "",
		current_verb ? " " : "");
	reaper_finish();
	_exit(EXIT_BAD_INPUT);
}

static void append_default(char **lines, const struct option_spec *spec)
{
	if (spec->kind == OPTION_TEXT && *(const char **)spec->value)
		text_append(lines, " (%s)", *(const char **)spec->value);
	if (spec->kind == OPTION_COUNT && *(uint64_t *)spec->value)
		text_append(lines, " (%ju)", (uintmax_t) * (uint64_t *)spec->value);
	if (spec->kind == OPTION_NUMBER && *(double *)spec->value > 0)
		text_append(lines, " (%g)", *(double *)spec->value);
}

char *option_table_describe(const struct option_table *table)
{
	char *lines = NULL;

	for (size_t i = 0; i < table->count; i++) {
		const struct option_spec *spec = &table->specs[i];
		char *left =
			text_format("--%s %s", spec->name, spec->argument ? spec->argument : "");

		if (spec->letter)
			text_replace(&left, "-%c, %s", spec->letter, left);
		text_append(&lines, "  %-24s %s", left, spec->help);
		append_default(&lines, spec);
		text_append(&lines, "\n");
		free(left);
	}
	return lines;
}

bool option_table_was_given(const struct option_table *table, const char *name)
{
	for (size_t i = 0; i < table->count; i++) {
		if (text_equal(table->specs[i].name, name))
			return table->specs[i].given != NULL;
	}
	return false;
}

static uint64_t parse_count(const struct option_spec *spec, const char *text)
{
	uint64_t max = spec->max ? spec->max : INT64_MAX;
	char *end;

	errno = 0;
	uint64_t value = strtoull(text, &end, text_starts_with(text, "0x") ? 16 : 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < spec->min || value > max)
		usage_error("--%s takes a whole number from %ju to %ju, not '%s'", spec->name,
			    (uintmax_t)spec->min, (uintmax_t)max, text);
	return value;
}

static double parse_number(const struct option_spec *spec, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (*end || !isfinite(value) || value <= 0)
		usage_error("--%s takes a number above 0, not '%s'", spec->name, text);
	return value;
}

static double parse_percent(const struct option_spec *spec, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || end[*end == '%'] || !(value >= 0 && value <= 100))
		usage_error("--%s takes a percentage from 0 to 100, not '%s'", spec->name, text);
	return value;
}

/* Like the arguments that it is made of, the result lasts as long as the process. */
static const char *join(const char *first, char separator, const char *second)
{
	static char **joined;
	static size_t count;

	return *PUSH(joined, count) = text_format("%s%c%s", first, separator, second);
}

static void store(const struct option_table *table, struct option_spec *spec, const char *text)
{
	struct option_list *list = spec->value;
	const char **string = spec->value, *earlier = spec->given;
	bool adds_up = spec->kind == OPTION_LIST || spec->kind == OPTION_JOINED;

	if (earlier && !adds_up && !text_equal(earlier, text))
		usage_error("--%s takes one value, but is given both '%s' and '%s'", spec->name,
			    earlier, text);
	if (!earlier)
		spec->given = text;
	if (table->identity)
		identity_add_option(table->identity, spec->name, text);
	switch (spec->kind) {
	case OPTION_FLAG:
		*(bool *)spec->value = true;
		break;
	case OPTION_TEXT:
		*string = text;
		break;
	case OPTION_JOINED:
		*string = earlier ? join(*string, spec->separator, text) : text;
		break;
	case OPTION_LIST:
		if (list->count == OPTION_LIST_MAX)
			usage_error("--%s is given more than %d times", spec->name,
				    OPTION_LIST_MAX);
		list->items[list->count++] = text;
		break;
	case OPTION_COUNT:
		*(uint64_t *)spec->value = parse_count(spec, text);
		break;
	case OPTION_NUMBER:
		*(double *)spec->value = parse_number(spec, text);
		break;
	case OPTION_PERCENT:
		*(double *)spec->value = parse_percent(spec, text);
		break;
	}
}

static struct option_spec *find(const struct option_table *table, int key)
{
	for (size_t i = 0; key && i < table->count; i++) {
		if (key == FIRST_KEY + (int)i || key == table->specs[i].letter)
			return &table->specs[i];
	}
	return NULL;
}

/* Operands move only over words that getopt_long() has read. */
size_t option_table_scan(const struct option_table *table, int argc, char **argv,
			 size_t *n_before_dashes)
{
	struct option *longs = xcalloc(table->count + 1, sizeof(*longs));
	char *letters = xstrdup("-:");
	char **operands = argv + 1;
	size_t count = 0;
	int key;

	current_verb = argv[0];
	for (size_t i = 0; i < table->count; i++) {
		const struct option_spec *spec = &table->specs[i];
		bool takes_value = spec->kind != OPTION_FLAG;

		longs[i] = (struct option){spec->name, takes_value, NULL, FIRST_KEY + (int)i};
		if (spec->letter)
			text_append(&letters, "%c%s", spec->letter, takes_value ? ":" : "");
	}
	while ((key = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		struct option_spec *spec = find(table, key);

		if (key == 1)
			operands[count++] = optarg;
		else if (spec)
			store(table, spec, optarg);
		else if (key == ':')
			usage_error("%s needs a value", argv[optind - 1]);
		else if (optopt > 0 && optopt < FIRST_KEY)
			usage_error("unknown option '-%c'", optopt);
		else
			usage_error("unknown or ambiguous option '%s'", argv[optind - 1]);
	}
	*n_before_dashes = count;
	while (optind < argc)
		operands[count++] = argv[optind++];
	operands[count] = NULL;
	free(letters);
	free(longs);
	return count;
}
