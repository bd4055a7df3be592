/* The tokens of preprocessed C, each with the line that it came from. */
#ifndef COVERAGE_C_TOKENS_H
#define COVERAGE_C_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

struct c_token {
	const char *text;
	size_t length;
	unsigned int file, line, column;
	bool is_system;	      /* it is of a system header, or of a macro from one */
	struct c_token *last; /* of an opening bracket, its partner; else the token itself */
};

struct c_tokens {
	struct c_token *items; /* then one with no text */
	size_t count;
	char **files; /* as the preprocessor names them */
	size_t n_files;
};

/* The tokens point into @p text. @return false if its brackets do not pair up */
bool c_tokens_read(struct c_tokens *tokens, const char *text);
void c_tokens_clear(struct c_tokens *tokens);

/* Whether it is one of @p words, which have a space between them. */
bool c_token_is(const struct c_token *token, const char *words);

/* An identifier or a keyword. */
bool c_token_is_word(const struct c_token *token);

#endif
