/*
 * It knows C's statements and brackets, but neither types nor declarations. Where that is not
 * enough the result does not compile, and the driver is built without counters.
 */
#include "config.h"

#include "testbench/coverage/c-counters.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>="
#define JUMPS "return goto break continue"
/* What follows these in brackets is no code, or must stay a constant. */
#define UNEVALUATED                                                                      \
	"sizeof typeof __typeof __typeof__ _Alignof __alignof__ _Alignas __attribute "   \
	"__attribute__ asm __asm __asm__ _Generic _Static_assert __builtin_choose_expr " \
	"__builtin_constant_p"
#define NO_CODE "static extern typedef _Static_assert _Thread_local __thread __label__"

struct c_insertion {
	char *before, *after;
};

struct walk {
	struct c_counters *counters;
	bool uses_calls;
	bool is_in_loop;
	bool is_dead; /* as after a return, or within `if (0)` */

	/* Of the innermost switch. */
	const struct c_token *in_switch;
	bool has_default;
};

static struct c_insertion *insertion_at(const struct walk *walk, const struct c_token *token)
{
	return &walk->counters->insertions[token - walk->counters->tokens.items];
}

static const struct c_token *next(const struct c_token *token)
{
	return token->length ? token->last + 1 : token;
}

/* The first of @p words that is in no bracket; or @p end. */
static const struct c_token *find(const struct c_token *token, const struct c_token *end,
				  const char *words)
{
	while (token < end && !c_token_is(token, words))
		token = next(token);
	return token < end ? token : end;
}

/* Counters. */

/* For the counter that is written next. It takes @p label. */
static void add_point(struct walk *walk, enum code_point_kind kind, const struct c_token *token,
		      char *label)
{
	struct c_counters *counters = walk->counters;

	*PUSH(counters->points, counters->n_points) =
		(struct c_point){{counters->count, kind, token->file, token->line,
				  .column = kind == POINT_BRANCH ? token->column : 0},
				 label};
}

/*
 * An expression that is true. Threads that only read a counter do not fight over its cache line,
 * but the test takes time to compile, so only loops have it.
 */
static void write_counter(struct walk *walk, const struct c_token *reached, char **text)
{
	uint32_t counter = walk->counters->count;

	add_point(walk, POINT_LINE, reached, xstrdup(""));
	if (walk->uses_calls)
		text_append(text, C_COUNTERS_FUNCTION "(%u)", counter);
	else if (!walk->is_in_loop)
		text_append(text, "(" C_COUNTERS_ARRAY "[%u]=%d)", counter, DRIVER_COUNTER_SET);
	else
		text_append(text, "(" C_COUNTERS_ARRAY "[%u]||(" C_COUNTERS_ARRAY "[%u]=%d))",
			    counter, counter, DRIVER_COUNTER_SET);
	walk->counters->count++;
}

/* After the token before, so that a #pragma stays with its statement. */
static void count_statement(struct walk *walk, const struct c_token *first)
{
	char **text = &insertion_at(walk, first - 1)->after;

	if (walk->is_dead)
		return;
	write_counter(walk, first, text);
	text_append(text, ";");
}

/* Expressions. Each is the tokens from the first up to, but without, the end. */

static bool is_constant(const struct c_token *token, const struct c_token *end)
{
	for (; token < end; token++) {
		if (c_token_is(token, "sizeof") && c_token_is(token + 1, "("))
			token = token[1].last;
		else if (c_token_is_word(token))
			return false;
	}
	return true;
}

static bool is_literal(const struct c_token *token, const struct c_token *end, const char *literal)
{
	while (c_token_is(token, "(") && next(token) == end) {
		token++;
		end--;
	}
	return token + 1 == end && c_token_is(token, literal);
}

static void count_outcomes(struct walk *walk, const struct c_token *first,
			   const struct c_token *end)
{
	char **text = &insertion_at(walk, end - 1)->after;

	text_append(&insertion_at(walk, first)->before, "((");
	text_append(text, ")?");
	add_point(walk, POINT_BRANCH, first, xstrdup("true"));
	write_counter(walk, first, text);
	text_append(text, ":!");
	add_point(walk, POINT_BRANCH, first, xstrdup("false"));
	write_counter(walk, first, text);
	text_append(text, ")");
}

static void count_condition(struct walk *walk, const struct c_token *first,
			    const struct c_token *end)
{
	const struct c_token *split = find(first, end, "&& ||");
	const struct c_token *group = first + c_token_is(first, "!");

	if (walk->is_dead || is_constant(first, end))
		return;
	if (split > first && split < end && find(first, end, ", ? " ASSIGNMENTS) == end) {
		count_condition(walk, first, split);
		count_condition(walk, split + 1, end);
	} else if (c_token_is(group, "(") && next(group) == end && !c_token_is(group + 1, "{") &&
		   (group == first || find(group + 1, end - 1, "&& ||") < end - 1)) {
		count_condition(walk, group + 1, end - 1);
	} else {
		count_outcomes(walk, first, end);
	}
}

static void walk_block(struct walk *walk, const struct c_token *brace);

/* It may hold conditions of ?:, and GNU C's blocks. */
static void walk_expression(struct walk *walk, const struct c_token *token,
			    const struct c_token *end)
{
	for (const struct c_token *operand = token; token < end; token = next(token)) {
		if (c_token_is(token, "(") && c_token_is(token - 1, UNEVALUATED))
			continue;
		if (c_token_is(token, "(") && c_token_is(token + 1, "{"))
			walk_block(walk, token + 1);
		else if (c_token_is(token, "( {"))
			walk_expression(walk, token + 1, token->last);
		else if (c_token_is(token, "?") && !c_token_is(token + 1, ":") && !token->is_system)
			count_condition(walk, operand, token);
		if (c_token_is(token, "? : , ; return " ASSIGNMENTS))
			operand = token + 1;
	}
}

/* Statements. Each function gives the token after what it has taken. */

static const struct c_token *walk_statement(struct walk *walk, const struct c_token *token,
					    const struct c_token *end);

static bool is_label(const struct c_token *token)
{
	return c_token_is(token, "case") || (c_token_is_word(token) && c_token_is(token + 1, ":"));
}

/* Within `if (0)`, only the jump to it counts, and not the case above that falls through. */
static void count_case(struct walk *walk, const struct c_token *token, const struct c_token *colon)
{
	char **text = &insertion_at(walk, colon)->after, *label = NULL;

	for (const struct c_token *each = token; each < colon; each++)
		text_append(&label, "%s%.*s", each == token + 1 ? " " : "", (int)each->length,
			    each->text);
	walk->has_default |= c_token_is(token, "default");
	text_append(&insertion_at(walk, token - 1)->after, "if(0){");
	add_point(walk, POINT_BRANCH, walk->in_switch, label);
	write_counter(walk, walk->in_switch, text);
	text_append(text, ";}");
}

static const struct c_token *walk_label(struct walk *walk, const struct c_token *token,
					const struct c_token *end)
{
	const struct c_token *colon = find(token, end, ":");

	if (walk->in_switch && c_token_is(token, "case default"))
		count_case(walk, token, colon);
	walk->is_dead = false;
	return colon + 1;
}

static void walk_block(struct walk *walk, const struct c_token *brace)
{
	for (const struct c_token *token = brace + 1; token < brace->last;)
		token = walk_statement(walk, token, brace->last);
}

/* That of an `if` or a loop, which gets braces to make room for counters. */
static const struct c_token *walk_body(struct walk *walk, const struct c_token *token,
				       const struct c_token *end, bool is_skipped)
{
	bool was_dead = walk->is_dead;

	walk->is_dead |= is_skipped;
	text_append(&insertion_at(walk, token - 1)->after, "{");
	token = walk_statement(walk, token, end);
	text_append(&insertion_at(walk, token - 1)->after, "}");
	walk->is_dead &= was_dead;
	return token;
}

/* The brackets after `if`, `while` or `for`. */
static const struct c_token *walk_head(struct walk *walk, const struct c_token *keyword)
{
	const struct c_token *first = keyword + 2, *end = keyword[1].last;

	if (!c_token_is(keyword + 1, "("))
		return next(keyword);
	if (c_token_is(keyword, "for") && find(first, end, ";") < end)
		first = find(first, end, ";") + 1;
	if (!keyword->is_system)
		count_condition(walk, first, find(first, end, ";"));
	walk_expression(walk, keyword + 2, end);
	return end + 1;
}

static const struct c_token *walk_if(struct walk *walk, const struct c_token *keyword,
				     const struct c_token *end)
{
	const struct c_token *body = walk_head(walk, keyword);
	const struct c_token *token =
		walk_body(walk, body, end, is_literal(keyword + 1, body, "0"));

	return c_token_is(token, "else")
		       ? walk_body(walk, token + 1, end, is_literal(keyword + 1, body, "1"))
		       : token;
}

static const struct c_token *walk_loop(struct walk *walk, const struct c_token *keyword,
				       const struct c_token *end)
{
	bool was_in_loop = walk->is_in_loop;
	const struct c_token *token;

	walk->is_in_loop = true;
	if (c_token_is(keyword, "do")) {
		token = walk_body(walk, keyword + 1, end, false);
		token = token < end ? next(walk_head(walk, token)) : end;
	} else {
		token = walk_body(walk, walk_head(walk, keyword), end, false);
	}
	walk->is_in_loop = was_in_loop;
	return token;
}

static const struct c_token *walk_switch(struct walk *walk, const struct c_token *keyword,
					 const struct c_token *end)
{
	const struct c_token *body = next(keyword + 1), *after;
	struct walk inner = *walk;
	char **text = &insertion_at(walk, body - 1)->after, *start = xstrdup("{");

	walk_expression(walk, keyword + 1, body);
	inner.in_switch = walk->is_dead ? NULL : keyword;
	inner.has_default = false;
	after = walk_body(&inner, body, end, true);
	if (inner.in_switch && !inner.has_default) {
		text_append(&start, "default:");
		add_point(walk, POINT_BRANCH, keyword, xstrdup("default"));
		write_counter(walk, keyword, &start);
		text_append(&start, ";break;");
	}
	text_replace(text, "%s%s", start, *text);
	text_append(&insertion_at(walk, after - 1)->after, "}");
	free(start);
	return after;
}

/* A declaration without a value does nothing. */
static bool has_code(const struct c_token *token, const struct c_token *end)
{
	if (find(token, end, NO_CODE) < end && !c_token_is(token, JUMPS))
		return false;
	for (; token < end; token = next(token))
		if (c_token_is(token, JUMPS " ++ -- ? " ASSIGNMENTS) ||
		    (c_token_is(token, "(") && !c_token_is(token - 1, "__attribute__")))
			return true;
	return false;
}

/* Up to its semicolon. */
static const struct c_token *walk_simple(struct walk *walk, const struct c_token *token,
					 const struct c_token *end)
{
	const struct c_token *semicolon = find(token, end, ";");

	if (has_code(token, semicolon)) {
		count_statement(walk, token);
		walk_expression(walk, token, semicolon);
	} else if (c_token_is(token, "__attribute__") && next(token + 1) == semicolon) {
		/* It says that a case follows, which is no longer so. */
		text_append(&insertion_at(walk, token)->before, "/*");
		text_append(&insertion_at(walk, semicolon - 1)->after, "*/");
	}
	walk->is_dead |= c_token_is(token, JUMPS);
	return semicolon + (semicolon < end);
}

static const struct c_token *walk_statement(struct walk *walk, const struct c_token *token,
					    const struct c_token *end)
{
	while (token < end && is_label(token))
		token = walk_label(walk, token, end);
	if (token >= end)
		return end;
	if (c_token_is(token, "{")) {
		walk_block(walk, token);
		return next(token);
	}
	if (!c_token_is(token, "if while for do switch"))
		return walk_simple(walk, token, end);
	count_statement(walk, token);
	if (c_token_is(token, "switch"))
		return walk_switch(walk, token, end);
	return c_token_is(token, "if") ? walk_if(walk, token, end) : walk_loop(walk, token, end);
}

/* Functions. */

/* A C99 inline function may have no other definition, so it must not grow out of being inlined. */
static void keep_inlined(struct walk *walk, const struct c_token *first, const struct c_token *name)
{
	if (find(first, name, "inline __inline __inline__") < name &&
	    find(first, name, "static extern") == name)
		text_append(&insertion_at(walk, first)->before, "__attribute__((always_inline)) ");
}

static void walk_function(struct walk *walk, const struct c_token *name,
			  const struct c_token *brace)
{
	char **text = &insertion_at(walk, brace)->after;

	walk->is_dead = false;
	add_point(walk, POINT_FUNCTION, name, must(strndup(name->text, name->length)));
	write_counter(walk, name, text);
	text_append(text, ";");
	walk_block(walk, brace);
}

/* The name that @p token starts to give a function, also one that returns a pointer to another. */
static const struct c_token *find_name(const struct c_token *token)
{
	if (c_token_is(token, "(") && !c_token_is(token - 1, UNEVALUATED))
		while (c_token_is(token, "( *"))
			token++;
	return c_token_is_word(token) && !c_token_is(token, UNEVALUATED) &&
			       c_token_is(token + 1, "(") && !c_token_is(token + 2, "*")
		       ? token
		       : NULL;
}

/* In an old-style definition, the parameters' declarations stand before the body. */
static void walk_file(struct walk *walk, const struct c_token *token)
{
	const struct c_token *first = token, *name = NULL;
	bool has_value = false;

	for (token++; token->length; token = next(token)) {
		bool is_body = c_token_is(token, "{") && name && !has_value &&
			       (c_token_is(token - 1, ";") ||
				(name >= first && !c_token_is_word(token - 1)));

		if (!name || name < first)
			name = find_name(token) ?: name;
		has_value |= c_token_is(token, "=");
		if (is_body && !token->is_system) {
			keep_inlined(walk, first < name ? first : name, name);
			walk_function(walk, name, token);
		}
		if (is_body || c_token_is(token, ";")) {
			first = next(token);
			has_value = false;
		}
	}
}

bool c_counters_place(struct c_counters *counters, const char *text, bool uses_calls)
{
	*counters = (struct c_counters){0};

	bool is_paired = c_tokens_read(&counters->tokens, text);

	counters->insertions = xcalloc(counters->tokens.count + 1, sizeof(*counters->insertions));
	if (is_paired && counters->tokens.count)
		walk_file(&(struct walk){counters, .uses_calls = uses_calls},
			  counters->tokens.items);
	return is_paired;
}

void c_counters_clear(struct c_counters *counters)
{
	for (size_t i = 0; i <= counters->tokens.count; i++) {
		free(counters->insertions[i].before);
		free(counters->insertions[i].after);
	}
	for (size_t i = 0; i < counters->n_points; i++)
		free(counters->points[i].label);
	free(counters->insertions);
	free(counters->points);
	c_tokens_clear(&counters->tokens);
}

void c_counters_write(const struct c_counters *counters, const char *text, const char *prelude,
		      FILE *out)
{
	for (size_t i = 0; i <= counters->tokens.count; i++) {
		const struct c_token *token = &counters->tokens.items[i];
		const struct c_insertion *insertion = &counters->insertions[i];

		fwrite(text, 1, (size_t)(token->text - text), out);
		if (!i)
			fputs(prelude, out);
		if (insertion->before)
			fprintf(out, " %s", insertion->before);
		fwrite(token->text, 1, token->length, out);
		if (insertion->after)
			fprintf(out, " %s ", insertion->after);
		text = token->text + token->length;
	}
}
