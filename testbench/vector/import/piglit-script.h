/* A piglit test's description, cut into sections of "key: value" settings. */
#ifndef IMPORT_PIGLIT_SCRIPT_H
#define IMPORT_PIGLIT_SCRIPT_H

#include "util/text.h"

#define PIGLIT_BLANKS " \t\r\v\f"

enum piglit_section_kind {
	PIGLIT_CONFIG,
	PIGLIT_TEST,
	PIGLIT_SOURCE,
	PIGLIT_BINARY,
};

struct piglit_setting {
	char *key, *value;
	int line;
};

struct piglit_section {
	enum piglit_section_kind kind;
	int line;
	struct piglit_setting *settings;
	size_t n_settings;
	char *body; /* of a source or a binary */
};

struct piglit_script {
	const char *path;
	const char *source; /* the file's text, if it is a kernel source with a header */
	struct piglit_section *sections;
	size_t n_sections;
	char *error; /* its cause */
	int error_line;
};

/* Sets script->error. */
PRINTF(3, 4) void piglit_explain(struct piglit_script *script, int line, const char *format, ...);

#define PIGLIT_FAIL(script, line, ...) (piglit_explain((script), (line), __VA_ARGS__), -1)

/* Reads a .program_test file, or else a source's header. Clear @p script even after a failure. */
int piglit_script_parse(struct piglit_script *script, const char *path, const char *text,
			size_t size);
void piglit_script_clear(struct piglit_script *script);

/* The last setting of @p key, since that one counts, or NULL. */
const struct piglit_setting *piglit_section_find(const struct piglit_section *section,
						 const char *key);

/* These leave *value alone when @p setting is NULL. */
int piglit_read_bool(struct piglit_script *script, const struct piglit_setting *setting,
		     bool *value);
int piglit_read_sizes(struct piglit_script *script, const struct piglit_setting *setting,
		      size_t *value, size_t count);

/* Ends the word at *rest and steps past it. @return "" when none is left */
char *piglit_take_word(char **rest);

bool piglit_is_null(const char *word);
bool piglit_parse_bool(const char *word, bool *value);

/* A number without a minus sign, in any of C's three bases. */
bool piglit_parse_size(const char *word, size_t *value);

#endif
