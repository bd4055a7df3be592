#include "config.h"

#include "util/text.h"

#include <iconv.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

char *text_vformat(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = text_vformat(format, args);
	va_end(args);
	return text;
}

void text_append(char **text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *tail = text_vformat(format, args);
	va_end(args);

	size_t length = *text ? strlen(*text) : 0, size = strlen(tail) + 1;

	*text = xreallocarray(*text, length + size, 1);
	memcpy(*text + length, tail, size);
	free(tail);
}

/* Whether every report can show it as it is: UTF-8, with no control character. */
static bool is_legible(const char *word)
{
	size_t left = strlen(word), room = left * sizeof(wchar_t);
	wchar_t *wide = xcalloc(left + 1, sizeof(*wide));
	char *from = (char *)word, *to = (char *)wide;
	iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
	bool legible = iconv(decoder, &from, &left, &to, &room) == 0;

	for (const wchar_t *c = wide; *c; c++)
		legible &= *c >= ' ' && (*c < 0x7f || *c >= 0xa0) && (*c | 1) != 0xffff &&
			   *c <= 0x10ffff;
	iconv_close(decoder);
	free(wide);
	return legible;
}

/*
 * In ASCII, for any POSIX shell; not all have $'...'. A substitution loses the newlines at its end,
 * so those come from IFS, whose third character is one.
 */
static void append_spelt_out(char **command, const char *word)
{
	size_t length = strlen(word);

	while (length && word[length - 1] == '\n')
		length--;
	text_append(command, "\"$(printf '");
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)word[i];

		if (byte < ' ' || byte >= 0x7f || strchr("'\\%!", byte) || (byte == '-' && !i))
			text_append(command, "\\%03o", byte);
		else
			text_append(command, "%c", byte);
	}
	text_append(command, "')");
	for (; word[length]; length++)
		text_append(command, "${IFS#??}");
	text_append(command, "\"");
}

void text_append_word(char **command, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
	const char *space = *command && **command ? " " : "";

	if (*word && !word[strspn(word, plain)]) {
		text_append(command, "%s%s", space, word);
		return;
	}
	if (!is_legible(word)) {
		text_append(command, "%s", space);
		append_spelt_out(command, word);
		return;
	}
	text_append(command, "%s'", space);
	for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
		text_append(command, "%.*s'\\''", (int)(quote - word), word);
	text_append(command, "%s'", word);
}

void text_append_option(char **command, const char *option, const char *value)
{
	if (value) {
		text_append_word(command, option);
		text_append_word(command, value);
	}
}

void text_append_options(char **command, const char *option, const char *const *values)
{
	for (; values && *values; values++)
		text_append_option(command, option, *values);
}

void text_append_path(char **command, const char *path)
{
	char *safe = text_format("%s%s", path[0] == '-' ? "./" : "", path);

	text_append_word(command, safe);
	free(safe);
}

void text_replace(char **text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *fresh = text_vformat(format, args);
	va_end(args);
	free(*text);
	*text = fresh;
}

bool text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_matches(const char *text, const char *pattern, int flags)
{
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | flags) != 0)
		return false;

	bool found = regexec(&regex, text, 0, NULL, 0) == 0;

	regfree(&regex);
	return found;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

const char *text_plural(size_t count)
{
	return count == 1 ? "" : "s";
}
