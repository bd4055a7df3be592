/*
 * The kernel that is being instrumented, and helpers for reading and writing its code. The job's
 * process ends with it, so nothing here is freed.
 */
#ifndef SIM_COMPILER_IR_H
#define SIM_COMPILER_IR_H

#include "testbench/sim/compiler/instrument.h"
#include "testbench/sim/runtime/abi.h"

#include <llvm-c/Target.h>
#include <stddef.h>

#define SPACE_GENERIC 4

/* A list of values and its length, as two arguments. */
#define VALUES(...) \
	(LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

#define FOR_EACH_IN(value, list) \
	for (LLVMValueRef *next_ = (list), value; ((value) = *next_); next_++)

/* Calls that stand for something until it is instrumented. The comments give their arguments. */
enum marker {
	MARKER_NONE,
	MARKER_UNSET,	/* variable: gives the value of a scalar that has not been set */
	MARKER_DECLARE, /* variable, address: an aggregate's life begins */
	MARKER_LIKE,	/* value, source: gives the value, as uninitialised as the source's lanes */
	MARKER_INDEX,	/* abi_site_kind, name, index, length */
	MARKER_ATOMIC,	/* abi_atomic, flags, pointer, operand, compare, order, failure order, scope
			 */
	MARKER_FENCE,	/* site flags, fence flags, order, scope */
	MARKER_BARRIER, /* whether of a sub-group, fence flags, scope */
	MARKER_COUNT,	/* counter; or the first of two, and the condition that chooses it */
	MARKER_COMPARE, /* site, both operands */
};

enum {
	ATOMIC_OPERATION,
	ATOMIC_FLAGS,
	ATOMIC_POINTER,
	ATOMIC_OPERAND,
	ATOMIC_COMPARE,
	ATOMIC_ORDER,
	ATOMIC_FAILURE_ORDER,
	ATOMIC_SCOPE,
};

/* A private variable. Most end up in registers, and never become objects. */
struct variable {
	const char *name;
	LLVMMetadataRef location;
	LLVMTypeRef type;
	uint32_t object;		    /* or 0 */
	LLVMValueRef alloca;		    /* if it stays in memory */
	LLVMValueRef data, shadow, origins; /* where it is then */
	bool is_escaped;		    /* its address is stored, or made a number */
};

/* What is known of a value, or of a block. */
struct note {
	const void *key;
	LLVMValueRef shadow, origin;
	uint32_t object;   /* if it is the address of one */
	uint32_t variable; /* of an alloca, counted from 1 */
	uint32_t mark;	   /* of the latest search that saw it */
	uint32_t order;	   /* of a block: its place in reverse post-order, from 1 */
	struct loop *loop; /* of a block: the innermost around it */
	bool may_be_unset;
	bool seeds_exchange; /* of a load */
	bool is_used;	     /* of an atomic: the kernel itself uses its result */
};

struct ir {
	const struct instrument_options *options;
	LLVMModuleRef module;
	LLVMTargetDataRef layout;
	LLVMValueRef function, item;
	LLVMBuilderRef builder;
	LLVMBuilderRef prologue; /* for what all of the function can use */
	LLVMValueRef scratch;	 /* a struct abi_value */
	LLVMValueRef values;	 /* more of them, for built-ins */
	size_t n_values;

	struct tables *tables;
	struct variable *variables;
	size_t n_variables;
	LLVMBasicBlockRef *blocks; /* in reverse post-order, once loops_find() has run */
	size_t n_blocks;

	struct note **notes;
	size_t n_notes, notes_room;
	uint32_t n_marks;
};

struct note *ir_note(struct ir *ir, const void *key);

/* After a pass, which frees values, so that others may get their addresses. */
void ir_drop_notes(struct ir *ir);

/* All instructions as they are now, and NULL; in reverse post-order once that is known. */
LLVMValueRef *ir_list(const struct ir *ir);

/* Has the builder insert before or after an instruction, at its place in the source. */
void ir_go_before(struct ir *ir, LLVMValueRef instruction);
void ir_go_after(struct ir *ir, LLVMValueRef instruction);

/* @p value may be NULL if nothing uses the instruction. */
void ir_replace(LLVMValueRef instruction, LLVMValueRef value);

/* Marks an instruction as ours, which is not instrumented and gives an initialised value. */
LLVMValueRef ir_own(LLVMValueRef instruction);
bool ir_is_own(LLVMValueRef value);

LLVMValueRef ir_add_marker(struct ir *ir, enum marker marker, LLVMTypeRef type,
			   LLVMValueRef *arguments, size_t count);
enum marker ir_get_marker(LLVMValueRef value);

/* The name of the function that an instruction calls; "" if it is no call, or an indirect one. */
const char *ir_get_callee(LLVMValueRef value);
LLVMValueRef ir_call(struct ir *ir, LLVMValueRef callee, LLVMTypeRef result,
		     LLVMValueRef *arguments, size_t count);
LLVMValueRef ir_call_intrinsic(struct ir *ir, const char *name, LLVMTypeRef overload,
			       LLVMValueRef *arguments, size_t count);

LLVMTypeRef ir_pointer_type(void);
LLVMValueRef ir_i32(uint64_t number);
LLVMValueRef ir_i64(uint64_t number);
uint64_t ir_get_constant(LLVMValueRef instruction, unsigned int operand);
bool ir_is_zero(LLVMValueRef value);
bool ir_is_pointer(LLVMValueRef value);
unsigned int ir_get_space(LLVMValueRef pointer);
uint64_t ir_size_of(const struct ir *ir, LLVMTypeRef type);

/* A scalar counts as one lane. */
unsigned int ir_count_lanes(LLVMTypeRef type);
LLVMTypeRef ir_get_lane_type(LLVMTypeRef type);
LLVMTypeRef ir_make_lanes(LLVMTypeRef lane, unsigned int count);
LLVMValueRef ir_splat(struct ir *ir, LLVMValueRef scalar, unsigned int count);

/* Integers of the same size in each lane. */
LLVMTypeRef ir_get_bits_type(const struct ir *ir, LLVMTypeRef type);

/* A value of any type as one integer, and back. */
LLVMValueRef ir_to_integer(struct ir *ir, LLVMValueRef value);
LLVMValueRef ir_from_integer(struct ir *ir, LLVMValueRef integer, LLVMTypeRef type);

/* A value of up to 8 bytes as an i64. */
LLVMValueRef ir_to_word(struct ir *ir, LLVMValueRef value);

/* These fold constants that LLVM's builder would leave. */
LLVMValueRef ir_select(struct ir *ir, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);
LLVMValueRef ir_or(struct ir *ir, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef ir_and(struct ir *ir, LLVMValueRef a, LLVMValueRef b);

/* Whether any bit is set, as an i1. */
LLVMValueRef ir_any(struct ir *ir, LLVMValueRef value);

LLVMValueRef ir_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef ir_add_alloca(struct ir *ir, uint64_t size);

/* Our own accesses, at any alignment. What is fixed does not change while the work-item runs. */
LLVMValueRef ir_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
LLVMValueRef ir_load_fixed(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base,
			   uint64_t offset);
void ir_store(struct ir *ir, LLVMValueRef value, LLVMValueRef base, uint64_t offset);

/* The type that an address computation leads to. @return NULL if @p gep is none */
LLVMTypeRef ir_get_indexed_type(LLVMValueRef gep);

uint64_t ir_get_argument_alignment(LLVMValueRef call, unsigned int index);

/* The i-th operand of a node of metadata, or NULL. */
LLVMValueRef ir_get_metadata_operand(LLVMValueRef node, unsigned int index);
char *ir_get_metadata_text(LLVMValueRef node, unsigned int index);

#endif
