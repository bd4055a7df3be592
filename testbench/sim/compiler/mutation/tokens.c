#include "config.h"

#include "testbench/sim/compiler/mutation/tokens.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OPENING "( [ {"
#define CLOSING ") ] }"

/* By rising precedence. */
static const char *const binary_operators[] = {
	", ; :", "= += -= *= /= %= &= |= ^= <<= >>=",
	"?",	 "||",
	"&&",	 "|",
	"^",	 "&",
	"== !=", "< <= > >=",
	"<< >>", "+ -",
	"* / %",
};

enum {
	LEVEL_SEPARATOR = 1,
	LEVEL_ASSIGNMENT
};

static struct source {
	const char *text;
	struct token *tokens;
	size_t count;
} * sources;
static size_t n_sources;

bool token_is(const struct token *token, const char *words)
{
	while (token->length && *words) {
		size_t length = strcspn(words, " ");

		if (length == token->length && memcmp(words, token->text, length) == 0)
			return true;
		words += length + (words[length] != '\0');
	}
	return false;
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c & 0x80;
}

/* Blanks, comments and directives. */
static const char *skip_space(const char *text)
{
	for (;;) {
		if (isspace((unsigned char)*text) || *text == '\\') {
			text++;
		} else if (text_starts_with(text, "/*")) {
			const char *end = strstr(text + 2, "*/");

			text = end ? end + 2 : text + strlen(text);
		} else if (*text == '#' || text_starts_with(text, "//")) {
			for (; *text && *text != '\n'; text++)
				text += *text == '\\' ? strspn(text + 1, "\r") + (text[1] != '\0')
						      : 0;
		} else {
			return text;
		}
	}
}

static struct token read_token(const char *text)
{
	struct token token = {text, 1, TOKEN_LITERAL};
	const char *end = text + 1;

	if (isdigit((unsigned char)*text) || (*text == '.' && isdigit((unsigned char)*end))) {
		while (is_in_name(*end) || *end == '.' ||
		       ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
			end++;
	} else if (*text == '"' || *text == '\'') {
		for (; *end && *end != '\n' && *end != *text; end++)
			end += *end == '\\' && end[1];
		end += *end == *text;
	} else if (is_in_name(*text)) {
		token.kind = TOKEN_NAME;
		while (is_in_name(*end))
			end++;
	} else {
		token.kind = TOKEN_SYMBOL;
		while (*end &&
		       token_is(&(struct token){text, end + 1 - text, TOKEN_SYMBOL},
				"++ -- -> && || << >> <= >= == != += -= *= /= %= &= |= ^= <<= >>="))
			end++;
	}
	token.length = end - text;
	return token;
}

static const struct source *split(const char *text)
{
	for (size_t i = 0; i < n_sources; i++)
		if (sources[i].text == text)
			return &sources[i];

	struct source source = {.text = text};

	*PUSH(source.tokens, source.count) = (struct token){.text = text};
	for (text = skip_space(text); *text;) {
		struct token token = read_token(text);

		*PUSH(source.tokens, source.count) = token;
		text = skip_space(text + token.length);
	}
	*PUSH(source.tokens, source.count) = (struct token){.text = text};
	return memcpy(PUSH(sources, n_sources), &source, sizeof(source));
}

static int compare_place(const void *place, const void *element)
{
	const struct token *token = element;

	return ((const char *)place > token->text) - ((const char *)place < token->text);
}

const struct token *tokens_find(const char *text, const char *place)
{
	const struct source *source = split(text);

	return bsearch(place, source->tokens + 1, source->count - 2, sizeof(struct token),
		       compare_place);
}

/* @p step is 1 from an opening bracket, and -1 from a closing one. */
static const struct token *match_bracket(const struct token *token, int step)
{
	for (int depth = 0; token->kind != TOKEN_END; token += step) {
		depth += token_is(token, OPENING) - token_is(token, CLOSING);
		if (!depth)
			return token;
	}
	return NULL;
}

const struct token *token_find_closing(const struct token *opening)
{
	return match_bracket(opening, 1);
}

/* A keyword, a block or the head of a statement, after which an expression starts. */
static bool precedes_expression(const struct token *token)
{
	const struct token *opening = token_is(token, ")") ? match_bracket(token, -1) : NULL;

	return token_is(token, "return else do case }") ||
	       (opening && token_is(opening - 1, "if for while switch"));
}

/* @return its level in binary_operators[], from 1; or 0 */
static size_t get_precedence(const struct token *token)
{
	const struct token *before = token - 1;

	if (token->kind != TOKEN_SYMBOL ||
	    (token_is(token, "+ - * &") &&
	     (before->kind == TOKEN_SYMBOL ? !token_is(before, ") ] ++ --") : !before->kind)) ||
	    (token_is(token, "+ - * &") && precedes_expression(before)))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(binary_operators); i++)
		if (token_is(token, binary_operators[i]))
			return i + 1;
	return 0;
}

struct span span_before(const struct token *operator)
{
	size_t level = get_precedence(operator);
	struct span span = {.last = operator- 1 };

	for (const struct token *token = span.last; level && token->kind != TOKEN_END; token--) {
		if (token_is(token, OPENING) || precedes_expression(token) ||
		    (get_precedence(token) && get_precedence(token) < level))
			break;
		if (token_is(token, CLOSING) && !(token = match_bracket(token, -1)))
			break;
		span.first = token;
	}
	return span;
}

/* Up to the first operator that binds no tighter than @p level. */
static struct span scan_forward(const struct token *first, size_t level)
{
	struct span span = {0};
	size_t open_conditions = 0;

	for (const struct token *token = first; token->kind != TOKEN_END; token++) {
		if (token_is(token, ":") && open_conditions)
			open_conditions--;
		else if (token_is(token, CLOSING) ||
			 (get_precedence(token) && get_precedence(token) <= level))
			break;
		open_conditions += token_is(token, "?");
		if (token_is(token, OPENING) && !(token = token_find_closing(token)))
			break;
		span = (struct span){first, token};
	}
	return span;
}

struct span span_from(const struct token *first)
{
	return scan_forward(first, LEVEL_SEPARATOR);
}

struct span span_after(const struct token *operator)
{
	size_t level = get_precedence(operator);

	if (!level && operator->kind == TOKEN_SYMBOL)
		level = ARRAY_SIZE(binary_operators);
	return scan_forward(operator+ 1, level > LEVEL_ASSIGNMENT ? level : LEVEL_SEPARATOR);
}

struct span span_strip_parentheses(struct span span)
{
	while (span.first && span.last - span.first > 1 && token_is(span.first, "(") &&
	       token_find_closing(span.first) == span.last)
		span = (struct span){span.first + 1, span.last - 1};
	return span;
}

const struct token *span_find(struct span span, const char *words, bool wants_last)
{
	const struct token *found = NULL;

	for (const struct token *token = span.first; token && token <= span.last; token++) {
		if (token_is(token, words) && get_precedence(token) && (wants_last || !found))
			found = token;
		if (token_is(token, OPENING) && !(token = token_find_closing(token)))
			break;
	}
	return found;
}

char *span_get_text(struct span span)
{
	char *text = xstrdup("");

	for (const struct token *token = span.first; token && token <= span.last; token++) {
		bool is_apart =
			token > span.first && token[-1].text + token[-1].length < token->text;

		text_append(&text, "%s%.*s", is_apart ? " " : "", (int)token->length, token->text);
	}
	return text;
}
