#include "config.h"

#include "util/directive-scan.h"

#include <string.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static const struct {
	const char *word;
	enum directive_kind kind;
} keywords[] = {
	{"include", DIRECTIVE_INCLUDE}, {"include_next", DIRECTIVE_INCLUDE_NEXT},
	{"import", DIRECTIVE_IMPORT},	{"embed", DIRECTIVE_IMPORT},
	{"define", DIRECTIVE_DEFINE},
};

/* Skips blanks, continued lines, comments, and what may be a byte-order mark or a Unicode space. */
static const char *skip_space(const char *at)
{
	for (const char *end;;) {
		at += strspn(at, " \t\f\v");
		if ((unsigned char)*at > 127)
			at++;
		else if (*at == '\\' && (at[1] == '\n' || at[1] == '\r'))
			at += 1 + strspn(at + 1, "\r\n");
		else if (strncmp(at, "/*", 2) == 0 && (end = strstr(at + 2, "*/")))
			at = end + 2;
		else
			return at;
	}
}

/* @return whether a keyword follows the '#' that ends before @p at */
static bool read_directive(struct directive *directive, const char *at)
{
	const char *word = skip_space(at);
	size_t length = strspn(word, WORD_CHARACTERS);

	for (size_t i = 0; i < sizeof(keywords) / sizeof(*keywords); i++) {
		if (strncmp(word, keywords[i].word, length) != 0 || keywords[i].word[length])
			continue;

		const char *operand = skip_space(word + length);
		bool has_name = *operand == '"' || *operand == '<';

		directive->kind = keywords[i].kind;
		directive->after = word + length;
		directive->operand = operand;
		directive->is_quoted = *operand == '"';
		directive->file_name = has_name ? operand + 1 : NULL;
		directive->file_name_length = has_name ? strcspn(operand + 1, "\">\r\n") : 0;
		return true;
	}
	return false;
}

bool directive_find_next(struct directive *directive)
{
	if (!directive->line_start)
		directive->line_start = skip_space(directive->at);
	while (*(directive->at += strcspn(directive->at, "#%\r\n"))) {
		const char *mark = directive->at++;

		if (*mark == '\r' || *mark == '\n') {
			if (mark >= directive->line_start)
				directive->line_start = skip_space(mark + 1);
		} else if ((*mark == '#' || mark[1] == ':') && /* "%:" spells a '#' too */
			   read_directive(directive, mark + (*mark == '#' ? 1 : 2))) {
			directive->starts_line = mark == directive->line_start;
			return true;
		}
	}
	return false;
}
