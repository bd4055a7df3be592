#include "config.h"

#include "testbench/coverage/c-tokens.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_word_character(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

bool c_token_is_word(const struct c_token *token)
{
	return is_word_character(*token->text) && !isdigit((unsigned char)*token->text);
}

bool c_token_is(const struct c_token *token, const char *words)
{
	for (size_t length; *words; words += length + (words[length] == ' ')) {
		length = strcspn(words, " ");
		if (length == token->length && memcmp(words, token->text, length) == 0)
			return true;
	}
	return false;
}

static const char *skip_quoted(const char *text)
{
	char quote = *text++;

	while (*text && *text != quote && *text != '\n')
		text += text[0] == '\\' && text[1] ? 2 : 1;
	return text + (*text == quote);
}

/* GNU C has these too. @p text is at the quote of R"TAG(...)TAG". */
static const char *skip_raw_string(const char *text)
{
	char *closing = text_format(")%.*s\"", (int)strcspn(text + 1, "("), text + 1);
	const char *end = strstr(text, closing);

	end = end ? end + strlen(closing) : text + strlen(text);
	free(closing);
	return end;
}

static const char *skip_token(const char *text)
{
	const char *end = text + 1;

	if (*text == '"' || *text == '\'')
		return skip_quoted(text);
	if (is_word_character(*text)) {
		while (is_word_character(*end))
			end++;
		return *end == '"' && c_token_is(&(struct c_token){text, .length = end - text},
						 "R LR uR UR u8R")
			       ? skip_raw_string(end)
			       : end;
	}
	if (strchr("<>&|+-", *text) && *end == *text)
		return end + 1 + (strchr("<>", *text) && end[1] == '=');
	return end + (strchr("=!<>+-*/%&|^", *text) && *end == '=');
}

static char *unquote(const char *from, const char *end)
{
	char *name = xmalloc((size_t)(end - from)), *to = name;

	for (from++; from < end - 1; from++) {
		if (*from == '\\' && strspn(++from, "01234567") >= 3) {
			*to++ = (char)strtol((char[]){from[0], from[1], from[2], 0}, NULL, 8);
			from += 2;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return name;
}

/* `# LINE "FILE" FLAG...`, where the flag 3 means a system header. Others change nothing. */
static void read_directive(struct c_tokens *tokens, const char *text, struct c_token *place)
{
	char *quote;
	unsigned long line = strtoul(text + 1, &quote, 10);

	if (quote == text + 1 || !text_starts_with(quote, " \""))
		return;

	const char *flags = skip_quoted(++quote);
	char *name = unquote(quote, flags);

	for (place->file = tokens->n_files; place->file--;)
		if (strcmp(tokens->files[place->file], name) == 0)
			break;
	if (place->file < tokens->n_files) {
		free(name);
	} else {
		place->file = tokens->n_files;
		*PUSH(tokens->files, tokens->n_files) = name;
	}
	place->line = line - 1;
	place->is_system = memchr(flags, '3', strcspn(flags, "\n"));
}

/* While a bracket is open, its `last` is the one around it. */
static bool pair_brackets(struct c_tokens *tokens)
{
	struct c_token *open = NULL;

	for (struct c_token *token = tokens->items; token <= tokens->items + tokens->count;
	     token++) {
		token->last = token;
		if (c_token_is(token, "( [ {")) {
			token->last = open;
			open = token;
		} else if (c_token_is(token, ") ] }")) {
			struct c_token *closed = open;

			if (!closed)
				return false;
			open = closed->last;
			closed->last = token;
		}
	}
	return !open;
}

bool c_tokens_read(struct c_tokens *tokens, const char *text)
{
	struct c_token place = {.line = 1, .is_system = true};
	const char *line = text;

	*tokens = (struct c_tokens){0};
	*PUSH(tokens->files, tokens->n_files) = xstrdup("");
	for (const char *end; *text; text = end) {
		end = text + 1;
		if (*text == '#' && text == line + strspn(line, " \t")) {
			read_directive(tokens, text, &place);
			end = strchrnul(text, '\n');
		} else if (!isspace((unsigned char)*text)) {
			end = skip_token(text);
			place.text = text;
			place.length = (size_t)(end - text);
			place.column = (unsigned int)(text - line) + 1;
			*PUSH(tokens->items, tokens->count) = place;
		}
		for (; text < end; text++) {
			if (*text == '\n') {
				line = text + 1;
				place.line++;
			}
		}
	}
	PUSH(tokens->items, tokens->count)->text = text;
	tokens->count--;
	return pair_brackets(tokens);
}

void c_tokens_clear(struct c_tokens *tokens)
{
	for (size_t i = 0; i < tokens->n_files; i++)
		free(tokens->files[i]);
	free(tokens->files);
	free(tokens->items);
}
