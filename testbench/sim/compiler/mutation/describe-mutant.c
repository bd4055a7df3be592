#include "config.h"

#include "testbench/sim/compiler/mutation/describe-mutant.h"

#include "testbench/sim/compiler/source-lines.h"
#include "util/digest.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define MAX_CONTEXT 48

static const struct token *find_token(const struct ir *ir, LLVMValueRef value, const char **source)
{
	LLVMMetadataRef location =
		LLVMIsAInstruction(value) ? LLVMInstructionGetDebugLoc(value) : NULL;
	size_t column = location ? LLVMDILocationGetColumn(location) : 0;
	const char *line = column ? source_lines_find(ir->options->context,
						      source_lines_name_scope(
							      ir->options->context,
							      LLVMDILocationGetScope(location)),
						      LLVMDILocationGetLine(location), source)
				  : "";

	return *line && strnlen(line, column) == column ? tokens_find(*source, line + column - 1)
							: NULL;
}

bool finder_go_to(struct finder *finder, LLVMValueRef instruction)
{
	finder->instruction = instruction;
	finder->token = find_token(finder->ir, instruction, &finder->source);
	return finder->token;
}

const struct token *finder_locate(const struct finder *finder, LLVMValueRef value)
{
	const char *source = NULL;
	const struct token *token = find_token(finder->ir, value, &source);

	return source == finder->source ? token : NULL;
}

static void add(struct finder *finder, struct mutant mutant, const char *place)
{
	LLVMMetadataRef own = LLVMInstructionGetDebugLoc(finder->instruction);
	unsigned int line = LLVMDILocationGetLine(own);
	const char *start = place;

	for (const char *c = finder->token->text; c < place; c++)
		line += *c == '\n';
	for (const char *c = place; c < finder->token->text; c++)
		line -= *c == '\n';
	while (start > finder->source && start[-1] != '\n' && start[-1] != '\r')
		start--;
	mutant.instruction = finder->instruction;
	mutant.location = LLVMDIBuilderCreateDebugLocation(
		LLVMGetGlobalContext(), line, place - start + 1, LLVMDILocationGetScope(own), NULL);
	mutant.id = digest_text(digest_bytes((uint64_t)line << 32 | (place - start), start,
					     strcspn(start, "\r\n")),
				mutant.change) |
		    1;
	*PUSH(finder->found.items, finder->found.count) = mutant;
}

/* The text from @p from to @p to, as it stands in the line. */
static char *quote(const struct token *from, const char *to)
{
	return text_format("%.*s", (int)(to - from->text), from->text);
}

static const char *get_end(const struct token *token)
{
	return token->text + token->length;
}

static bool is_short(struct span span)
{
	return span.first && span.last && get_end(span.last) - span.first->text <= MAX_CONTEXT &&
	       !strpbrk(quote(span.first, get_end(span.last)), "\r\n\t");
}

void finder_add_edit(struct finder *finder, struct mutant mutant, struct span changed,
		     const char *replacement, struct span context)
{
	mutant.original = quote(changed.first, get_end(changed.last));
	mutant.replacement = replacement;
	if (!*replacement)
		mutant.change = text_format("`%s` removed", span_get_text(changed));
	else if (!is_short(context))
		mutant.change =
			text_format("`%s` changed to `%s`", span_get_text(changed), replacement);
	else
		mutant.change = text_format("`%s` changed to `%s%s%.*s`",
					    quote(context.first, get_end(context.last)),
					    quote(context.first, changed.first->text), replacement,
					    (int)(get_end(context.last) - get_end(changed.last)),
					    get_end(changed.last));
	add(finder, mutant, changed.first->text);
}

void finder_add_described(struct finder *finder, struct mutant mutant, const char *change)
{
	mutant.change = change;
	add(finder, mutant, finder->token->text);
}

void finder_add_in_macro(struct finder *finder, struct mutant mutant, const char *change)
{
	const struct token *macro = finder->token;

	if (macro->kind != TOKEN_NAME)
		return;

	char *key = text_format("%p %s", (const void *)macro, change);
	json_int_t count = json_integer_value(json_object_get(finder->macro_counts, key)) + 1;
	char *sentence =
		text_format("%s, within the macro `%s`", change, quote(macro, get_end(macro)));

	json_object_set_new_nocheck(finder->macro_counts, key, json_integer(count));
	if (count > 1)
		text_append(&sentence, " (number %lld of those that it evaluates)", count);
	finder_add_described(finder, mutant, sentence);
}
