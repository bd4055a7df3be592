/*
 * Mutant schemata: all mutants of a program are compiled into each kernel, and a launch selects at
 * most one.
 *
 * find-mutants.c reads clang's code before anything is inlined, so a function has each mutant once.
 * An instruction has mutants only if the source has the matching operator or name at its place, or
 * a macro, so what clang adds is never changed. insert-mutants.c then puts each beside the original
 * code, such that one which is not selected changes no value and raises no finding.
 */
#ifndef SIM_MUTATION_MUTANT_H
#define SIM_MUTATION_MUTANT_H

#include "testbench/sim/compiler/ir.h"

/* What a mutant does to its instruction. */
enum mutation {
	MUTATION_SET_OPERAND, /* to `constant` */
	MUTATION_NEGATE_OPERAND,
	MUTATION_INCREMENT_OPERAND,
	MUTATION_OPCODE,
	MUTATION_PREDICATE,
	MUTATION_CALLEE,
	MUTATION_DIVIDE_FACTORS, /* of a multiply-add */
	MUTATION_SKIP,
	MUTATION_PLAIN_READ, /* of an atomic's memory */
	MUTATION_PLAIN_WRITE,
};

struct mutant {
	LLVMValueRef instruction;
	enum mutation mutation;
	unsigned int operand;
	LLVMValueRef constant;
	int code;	    /* the opcode or the predicate */
	const char *callee; /* its symbol */

	uint64_t id;
	LLVMMetadataRef location; /* of the change in the source */
	const char *change;
	const char *original, *replacement; /* as in struct sim_mutant */
};

struct mutants {
	struct mutant *items;
	size_t count;
};

/* Of every function in the module, which it leaves as it is. */
struct mutants mutants_find(struct ir *ir);

/* Before entry_make(). Those whose value nothing uses are left out of the tables. */
void mutants_insert(struct ir *ir, struct mutants mutants);

/* After it: has each test whether the launch has selected it. */
void mutants_bind(struct ir *ir);

/* What @p value is while no mutant is selected, for those who look for a pattern in the code. */
LLVMValueRef mutants_get_original(LLVMValueRef value);

/*
 * Whether @p comparison only chooses between its operands, as in `a > b ? a : b`, so that it does
 * not matter which way equal ones go.
 */
bool mutants_is_min_or_max(LLVMValueRef comparison);

#endif
