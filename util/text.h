/* Strings. Results are released with free(). */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/alloc.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

NEVER_NULL PRINTF(1, 2) char *text_format(const char *format, ...);
NEVER_NULL PRINTF(1, 0) char *text_vformat(const char *format, va_list args);

/* Appends to *text, which may be NULL. For messages; use open_memstream() for long output. */
PRINTF(2, 3) void text_append(char **text, const char *format, ...);

/*
 * Appends @p word to a shell command, after a space unless it is the first, quoted if need be. The
 * command stays one line of printable UTF-8, whatever the word's bytes.
 */
void text_append_word(char **command, const char *word);

/*
 * Likewise an option and its value, unless that is NULL; and a path, which never reads as an
 * option.
 */
void text_append_option(char **command, const char *option, const char *value);
void text_append_path(char **command, const char *path);

/* The option once for each of @p values, which end with NULL or are NULL. */
void text_append_options(char **command, const char *option, const char *const *values);

/* Replaces *error with a message. */
PRINTF(2, 3) void text_replace(char **text, const char *format, ...);

/* For functions that explain their failures: `return FAIL(error, "%s: no such step", name)`. */
#define FAIL(error, ...) (text_replace((error), __VA_ARGS__), -1)

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* For an extended regular expression, with regcomp()'s @p flags. A bad one matches nothing. */
bool text_matches(const char *text, const char *pattern, int flags);

/* Whether @p byte lies within a UTF-8 character, where no text may be cut. */
static inline bool text_is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* "s", unless @p count is 1. */
const char *text_plural(size_t count);

#endif
