#include "config.h"

#include "testbench/vector/import/piglit-script.h"

#include "testbench/vector/import/piglit.h"
#include "testbench/vector/text-file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HEADER_OPEN "/*!"

static const char *const section_names[] = {
	[PIGLIT_CONFIG] = "config",
	[PIGLIT_TEST] = "test",
	[PIGLIT_SOURCE] = "program source",
	[PIGLIT_BINARY] = "program binary",
};

/* The sections that each key may stand in. */
static const struct {
	const char *key;
	bool in_config, in_test;
} keys[] = {
	{"name", true, true},
	{"kernel_name", true, true},
	{"expect_test_fail", true, true},
	{"dimensions", true, true},
	{"global_size", true, true},
	{"local_size", true, true},
	{"global_offset", true, true},
	{"clc_version_min", true, false},
	{"clc_version_max", true, false},
	{"platform_regex", true, false},
	{"device_regex", true, false},
	{"require_platform_extensions", true, false},
	{"require_device_extensions", true, false},
	{"require_device_features", true, false},
	{"need_image_support", true, false},
	{"program_source_file", true, false},
	{"program_binary_file", true, false},
	{"build_options", true, false},
	{"expect_build_fail", true, false},
	{"arg_in", false, true},
	{"arg_out", false, true},
};

/* The part of a text that is still to be read. */
struct lines {
	const char *at, *end;
	int number; /* of the line that starts at `at` */
};

void piglit_explain(struct piglit_script *script, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *cause = text_vformat(format, args);
	va_end(args);

	free(script->error);
	script->error = cause;
	script->error_line = line;
}

static size_t trimmed_length(const char *text, size_t length)
{
	while (length > 0 && isspace((unsigned char)text[length - 1]))
		length--;
	return length;
}

/* The next line, without its comment and the blanks at its end. */
static char *take_line(struct lines *lines)
{
	const char *start = lines->at;
	const char *newline = memchr(start, '\n', (size_t)(lines->end - start));
	const char *end = newline ? newline : lines->end;
	const char *comment = memchr(start, '#', (size_t)(end - start));

	lines->at = newline ? newline + 1 : end;
	lines->number++;
	return must(
		strndup(start, trimmed_length(start, (size_t)((comment ? comment : end) - start))));
}

/* The next line, joined with those that backslashes tie to it. */
static char *take_statement(struct lines *lines)
{
	char *statement = NULL;
	size_t size = 0;

	for (bool more = true; more;) {
		char *line = take_line(lines);

		more = text_ends_with(line, "\\");

		size_t length = strlen(line) - more;

		statement = xreallocarray(statement, size + length + 1, 1);
		memcpy(statement + size, line, length);
		size += length;
		free(line);
	}
	statement[trimmed_length(statement, size)] = '\0';
	return statement;
}

/* @return the kind of section that @p line opens, or -1. */
static int find_section(const char *line)
{
	line += strspn(line, PIGLIT_BLANKS);
	if (*line != '[' || !text_ends_with(line, "]"))
		return -1;
	line += 1 + strspn(line + 1, PIGLIT_BLANKS);

	size_t length = trimmed_length(line, strlen(line) - 1);

	for (size_t kind = 0; kind < ARRAY_SIZE(section_names); kind++) {
		if (strlen(section_names[kind]) == length &&
		    strncmp(line, section_names[kind], length) == 0)
			return (int)kind;
	}
	return -1;
}

static void skip_to_section(struct lines *lines)
{
	while (lines->at < lines->end) {
		struct lines rest = *lines;
		char *line = take_line(&rest);
		int kind = find_section(line);

		free(line);
		if (kind >= 0)
			return;
		*lines = rest;
	}
}

/* Doxygen's comments open in the same way, so a header is told by having a section. */
static bool find_header(const char *text, struct lines *header)
{
	for (const char *at = text; (at = strstr(at, HEADER_OPEN)); at = header->end) {
		const char *start = at + strlen(HEADER_OPEN), *close = strstr(start, "*/");

		*header = (struct lines){.at = start, .end = close ? close : strchr(start, '\0')};
		if (close && close > start && close[-1] == '!')
			header->end--;

		struct lines rest = *header;

		skip_to_section(&rest);
		if (rest.at < rest.end)
			return true;
	}
	return false;
}

bool piglit_has_header(const char *text)
{
	struct lines header;

	return find_header(text, &header);
}

static int line_at(const char *text, const char *at)
{
	int line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

static int locate_header(struct piglit_script *script, struct lines *header)
{
	struct lines second;

	if (!find_header(script->source, header))
		return PIGLIT_FAIL(script, 1, "no test: the file has no /*! [config] !*/ header");
	header->number = line_at(script->source, header->at);
	if (!text_starts_with(header->end, "!*/"))
		return PIGLIT_FAIL(script, header->number, "the header does not end with !*/");
	if (find_header(header->end, &second))
		return PIGLIT_FAIL(script, line_at(script->source, second.at),
				   "a second header; put all tests in the first");
	return 0;
}

static bool has_config(const struct piglit_script *script)
{
	for (size_t i = 0; i < script->n_sections; i++) {
		if (script->sections[i].kind == PIGLIT_CONFIG)
			return true;
	}
	return false;
}

static int add_section(struct piglit_script *script, enum piglit_section_kind kind, int line,
		       struct lines *lines)
{
	if (kind == PIGLIT_CONFIG && has_config(script))
		return PIGLIT_FAIL(script, line, "a second [config]");
	if (kind == PIGLIT_TEST && !has_config(script))
		return PIGLIT_FAIL(script, line, "[config] must come before the first [test]");

	struct piglit_section *section = PUSH(script->sections, script->n_sections);

	*section = (struct piglit_section){.kind = kind, .line = line};
	if (kind == PIGLIT_SOURCE || kind == PIGLIT_BINARY) {
		const char *start = lines->at;

		skip_to_section(lines);
		section->body = must(strndup(start, (size_t)(lines->at - start)));
	}
	return 0;
}

static bool key_belongs(const char *key, enum piglit_section_kind kind)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strcmp(keys[i].key, key) == 0)
			return kind == PIGLIT_CONFIG ? keys[i].in_config : keys[i].in_test;
	}
	return false;
}

static int add_setting(struct piglit_script *script, char *key, int line)
{
	char *colon = strchr(key, ':');

	if (!colon)
		return PIGLIT_FAIL(script, line, "'%.60s' is neither a section nor 'key: value'",
				   key);
	if (script->n_sections == 0)
		return PIGLIT_FAIL(script, line, "'%.60s' comes before [config]", key);

	struct piglit_section *section = &script->sections[script->n_sections - 1];
	const char *value = colon + 1 + strspn(colon + 1, PIGLIT_BLANKS);

	key[trimmed_length(key, (size_t)(colon - key))] = '\0';
	if (!key_belongs(key, section->kind))
		return PIGLIT_FAIL(script, line, "unknown key '%.60s' in [%s]", key,
				   section_names[section->kind]);
	if (!*value)
		return PIGLIT_FAIL(script, line, "%s has no value", key);
	*PUSH(section->settings, section->n_settings) =
		(struct piglit_setting){xstrdup(key), xstrdup(value), line};
	return 0;
}

static int parse_lines(struct piglit_script *script, struct lines *lines)
{
	int rc = 0;

	while (rc == 0 && lines->at < lines->end) {
		int line = lines->number;
		char *statement = take_statement(lines);
		int kind = find_section(statement);

		if (kind >= 0)
			rc = add_section(script, (enum piglit_section_kind)kind, line, lines);
		else if (*statement)
			rc = add_setting(script, statement + strspn(statement, PIGLIT_BLANKS),
					 line);
		free(statement);
	}
	if (rc == 0 && !has_config(script))
		return PIGLIT_FAIL(script, 1, "no [config] section");
	return rc;
}

int piglit_script_parse(struct piglit_script *script, const char *path, const char *text,
			size_t size)
{
	struct lines lines = {text, text + size, 1};

	*script = (struct piglit_script){.path = path};
	if (!path_has_extension(path, ".program_test")) {
		script->source = text;
		if (locate_header(script, &lines) < 0)
			return -1;
	}
	return parse_lines(script, &lines);
}

void piglit_script_clear(struct piglit_script *script)
{
	for (size_t i = 0; i < script->n_sections; i++) {
		struct piglit_section *section = &script->sections[i];

		for (size_t s = 0; s < section->n_settings; s++) {
			free(section->settings[s].key);
			free(section->settings[s].value);
		}
		free(section->settings);
		free(section->body);
	}
	free(script->sections);
	free(script->error);
}

const struct piglit_setting *piglit_section_find(const struct piglit_section *section,
						 const char *key)
{
	for (size_t i = section->n_settings; i-- > 0;) {
		if (strcmp(section->settings[i].key, key) == 0)
			return &section->settings[i];
	}
	return NULL;
}

char *piglit_take_word(char **rest)
{
	char *word = *rest + strspn(*rest, PIGLIT_BLANKS);
	char *end = word + strcspn(word, PIGLIT_BLANKS);

	*rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

bool piglit_is_null(const char *word)
{
	return strcasecmp(word, "null") == 0;
}

bool piglit_parse_bool(const char *word, bool *value)
{
	*value = strcmp(word, "true") == 0 || strcmp(word, "1") == 0;
	return *value || strcmp(word, "false") == 0 || strcmp(word, "0") == 0;
}

bool piglit_parse_size(const char *word, size_t *value)
{
	char *end;

	errno = 0;
	*value = strtoul(word, &end, 0);
	return *word != '-' && end != word && !*end && !errno;
}

int piglit_read_bool(struct piglit_script *script, const struct piglit_setting *setting,
		     bool *value)
{
	if (setting && !piglit_parse_bool(setting->value, value))
		return PIGLIT_FAIL(script, setting->line, "%s takes true or false, not '%.60s'",
				   setting->key, setting->value);
	return 0;
}

int piglit_read_sizes(struct piglit_script *script, const struct piglit_setting *setting,
		      size_t *value, size_t count)
{
	if (!setting)
		return 0;

	char *words = xstrdup(setting->value), *rest = words;
	bool valid = true;

	for (size_t i = 0; valid && i < count; i++)
		valid = piglit_parse_size(piglit_take_word(&rest), &value[i]);
	valid = valid && !*piglit_take_word(&rest);
	free(words);
	if (!valid)
		return PIGLIT_FAIL(script, setting->line,
				   "%s takes %zu whole number%s, not '%.60s'", setting->key, count,
				   text_plural(count), setting->value);
	return 0;
}
