/* A mutant in the source's terms: its place, its text, and an id that every build agrees on. */
#ifndef SIM_MUTATION_DESCRIBE_MUTANT_H
#define SIM_MUTATION_DESCRIBE_MUTANT_H

#include "testbench/sim/compiler/mutation/mutant.h"
#include "testbench/sim/compiler/mutation/tokens.h"

#include <jansson.h>

/* The instruction that is being looked at. */
struct finder {
	struct ir *ir;
	struct mutants found;
	json_t *macro_counts; /* of each change at each place, in the function */

	LLVMValueRef instruction;
	const char *source;
	const struct token *token; /* at its place */
};

/* @return whether the source has a token at its place */
bool finder_go_to(struct finder *finder, LLVMValueRef instruction);

/* The token at the place of @p value, or NULL if it is no instruction of the same source. */
const struct token *finder_locate(const struct finder *finder, LLVMValueRef value);

/* Puts @p replacement for @p changed. The sentence quotes @p context too, if that is short. */
void finder_add_edit(struct finder *finder, struct mutant mutant, struct span changed,
		     const char *replacement, struct span context);

/* A change at the instruction's own token that is not one of text. */
void finder_add_described(struct finder *finder, struct mutant mutant, const char *change);

/* All that a macro expands to is at its name, so changes there that read alike are numbered. */
void finder_add_in_macro(struct finder *finder, struct mutant mutant, const char *change);

#endif
