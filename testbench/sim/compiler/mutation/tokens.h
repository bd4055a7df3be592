/*
 * The tokens of a source as it was written, and the extent of the expressions around one. Debug
 * info gives only the point where an operator or a name is, and a mutant is described by its text.
 */
#ifndef SIM_MUTATION_TOKENS_H
#define SIM_MUTATION_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

struct token {
	const char *text; /* in the source */
	size_t length;
	enum {
		TOKEN_END, /* one is before the first and one after the last */
		TOKEN_NAME,
		TOKEN_LITERAL,
		TOKEN_SYMBOL,
	} kind;
};

/* It is empty if `first` is NULL. */
struct span {
	const struct token *first, *last;
};

/* The token of @p source that starts at @p place, or NULL. Each source is split only once. */
const struct token *tokens_find(const char *source, const char *place);

/* Whether it is one of @p words, which blanks separate. */
bool token_is(const struct token *token, const char *words);

/* The bracket that closes @p opening, or NULL. */
const struct token *token_find_closing(const struct token *opening);

/* The operands of a binary operator. What follows `return` or `=` is a whole expression. */
struct span span_before(const struct token *operator);
struct span span_after(const struct token *operator);

/* From @p first up to the comma, colon or bracket that ends its expression. */
struct span span_from(const struct token *first);

struct span span_strip_parentheses(struct span span);

/* The first or the last binary operator among @p words that is in no bracket; or NULL. */
const struct token *span_find(struct span span, const char *words, bool wants_last);

/* On one line. */
char *span_get_text(struct span span);

#endif
