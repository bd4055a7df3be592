#include "config.h"

#include "testbench/sim/compiler/counters.h"

#include "testbench/sim/compiler/code-map.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

/* The operands of the markers. */
enum {
	COUNT_COUNTER,
	COUNT_CONDITION,
};

enum {
	COMPARE_SITE,
	COMPARE_A,
	COMPARE_B,
};

struct marking {
	struct ir ir;	      /* only for its builder */
	struct code_map *map; /* or NULL */
	uint32_t n_counters, n_comparisons;
	bool traces_comparisons;
};

static bool is_named(LLVMValueRef value, const char *prefix)
{
	return text_starts_with(module_get_name(value), prefix);
}

/* NULL for what clang adds of its own accord. */
static LLVMMetadataRef locate(LLVMValueRef instruction)
{
	LLVMMetadataRef location = LLVMIsAInstruction(instruction) && !LLVMIsAPHINode(instruction)
					   ? LLVMInstructionGetDebugLoc(instruction)
					   : NULL;

	if (!location || !LLVMDILocationGetLine(location) || LLVMIsADbgInfoIntrinsic(instruction) ||
	    text_starts_with(ir_get_callee(instruction), "llvm.lifetime."))
		return NULL;
	return location;
}

static void add_marker(struct marking *marking, enum marker marker, LLVMValueRef *operands,
		       size_t count)
{
	ir_own(ir_add_marker(&marking->ir, marker, LLVMVoidType(), operands, count));
}

/* Decisions. */

static void add_branch(struct marking *marking, const char *label)
{
	if (marking->map)
		code_map_add_branch(marking->map, marking->n_counters, label);
	marking->n_counters++;
}

/* The result of && or ||, whose operands are decisions of their own. */
static bool is_logical_result(LLVMValueRef value)
{
	LLVMValueRef block = LLVMIsAPHINode(value)
				     ? LLVMBasicBlockAsValue(LLVMGetInstructionParent(value))
				     : NULL;

	return block && (is_named(block, "land.end") || is_named(block, "lor.end"));
}

static void mark_condition(struct marking *marking, LLVMValueRef condition, LLVMValueRef before,
			   bool is_negated)
{
	LLVMMetadataRef location = locate(condition) ?: locate(before);

	if (!location || LLVMIsAConstant(condition) || is_logical_result(condition))
		return;
	ir_go_before(&marking->ir, before);
	add_marker(marking, MARKER_COUNT, VALUES(ir_i32(marking->n_counters), condition));
	if (marking->map)
		code_map_begin_decision(marking->map, location);
	add_branch(marking, is_negated ? "false" : "true");
	add_branch(marking, is_negated ? "true" : "false");
}

/* For `if (!x)` clang branches on x, with the targets swapped. */
static bool is_negated(LLVMValueRef branch)
{
	static const char *const targets_if_false[] = {"if.end",   "if.else", "cond.false",
						       "land.end", "lor.rhs", "lor.lhs.false"};

	for (size_t i = 0; i < ARRAY_SIZE(targets_if_false); i++)
		if (is_named(LLVMBasicBlockAsValue(LLVMGetSuccessor(branch, 0)),
			     targets_if_false[i]))
			return true;
	return false;
}

/* The last operand of && or || has no branch, but goes straight to the result. */
static void mark_last_operand(struct marking *marking, LLVMValueRef branch)
{
	LLVMValueRef result = LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 0));

	for (unsigned int i = 0; is_logical_result(result) && i < LLVMCountIncoming(result); i++)
		if (LLVMGetIncomingBlock(result, i) == LLVMGetInstructionParent(branch))
			mark_condition(marking, LLVMGetIncomingValue(result, i), branch, false);
}

static void mark_comparison(struct marking *marking, LLVMValueRef before, LLVMValueRef a,
			    LLVMValueRef b)
{
	LLVMTypeRef lane = ir_get_lane_type(LLVMTypeOf(a));
	bool swaps = LLVMIsAConstant(a);

	if (!marking->traces_comparisons || LLVMGetTypeKind(lane) == LLVMPointerTypeKind ||
	    (LLVMGetTypeKind(lane) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(lane) > 64))
		return;
	ir_go_before(&marking->ir, before);
	add_marker(marking, MARKER_COMPARE,
		   VALUES(ir_i32(marking->n_comparisons), swaps ? b : a, swaps ? a : b));
	marking->n_comparisons++;
}

/* Each case gets a block of its own, since several may share their code. */
static void mark_switch(struct marking *marking, LLVMValueRef instruction)
{
	unsigned int count = LLVMGetNumSuccessors(instruction);

	if (marking->map)
		code_map_begin_decision(marking->map, locate(instruction));
	for (unsigned int i = 1; i <= count; i++) {
		unsigned int successor = i % count; /* the default is the first */
		LLVMValueRef value = successor ? LLVMGetOperand(instruction, 2 * successor) : NULL;
		LLVMBasicBlockRef block = LLVMAppendBasicBlock(marking->ir.function, "");

		if (value)
			mark_comparison(marking, instruction, LLVMGetOperand(instruction, 0),
					value);
		ir_go_before(&marking->ir, instruction);
		LLVMPositionBuilderAtEnd(marking->ir.builder, block);
		add_marker(marking, MARKER_COUNT, VALUES(ir_i32(marking->n_counters)));
		LLVMBuildBr(marking->ir.builder, LLVMGetSuccessor(instruction, successor));
		LLVMSetSuccessor(instruction, successor, block);
		add_branch(marking,
			   value ? text_format("case %lld", LLVMConstIntGetSExtValue(value))
				 : "default");
	}
}

static void mark_decision(struct marking *marking, LLVMValueRef instruction)
{
	LLVMValueRef first =
		LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;

	if (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction))
		mark_condition(marking, first, instruction, is_negated(instruction));
	else if (LLVMIsABranchInst(instruction))
		mark_last_operand(marking, instruction);
	else if (LLVMIsASelectInst(instruction) && LLVMTypeOf(first) == LLVMInt1Type())
		mark_condition(marking, first, instruction, false);
	else if (LLVMIsASwitchInst(instruction) && locate(instruction))
		mark_switch(marking, instruction);
	else if (LLVMIsACmpInst(instruction))
		mark_comparison(marking, instruction, first, LLVMGetOperand(instruction, 1));
}

/* Lines. */

/* A work-item that hangs or diverges there does not reach what follows. */
static bool may_not_return(LLVMValueRef instruction)
{
	const char *types, *callee = ir_get_callee(instruction);

	return *callee && (!LLVMIsDeclaration(LLVMGetCalledValue(instruction)) ||
			   text_ends_with(module_demangle(callee, &types), "barrier") ||
			   text_ends_with(callee, "trap"));
}

/* Clang leaves a scope with variables through a switch on a number of its own. */
static bool is_cleanup(LLVMValueRef instruction)
{
	return LLVMIsASwitchInst(instruction) &&
	       is_named(LLVMGetOperand(instruction, 0), "cleanup.dest");
}

static void mark_block(struct marking *marking, LLVMBasicBlockRef block)
{
	bool needs_counter = true;
	uint32_t counter = 0;

	for (LLVMValueRef each = LLVMGetFirstInstruction(block); each && !is_cleanup(each);
	     each = LLVMGetNextInstruction(each)) {
		LLVMMetadataRef location = locate(each);

		if (location && needs_counter) {
			counter = marking->n_counters++;
			ir_go_before(&marking->ir, each);
			add_marker(marking, MARKER_COUNT, VALUES(ir_i32(counter)));
			needs_counter = false;
		}
		if (location && marking->map)
			code_map_add_line(marking->map, counter, location);
		mark_decision(marking, each);
		needs_counter |= may_not_return(each);
	}
}

static void mark_function(struct marking *marking, LLVMValueRef function)
{
	LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(function);
	const char *types;

	marking->ir.function = function;
	/* The first counter is in the entry block, which has a line at least for its end. */
	if (marking->map)
		code_map_add_function(marking->map, marking->n_counters,
				      LLVMGetSubprogram(function),
				      module_demangle(module_get_name(function), &types));
	for (unsigned int i = 0, count = LLVMCountBasicBlocks(function); i < count; i++) {
		if (!i || LLVMGetFirstUse(LLVMBasicBlockAsValue(block)))
			mark_block(marking, block);
		block = LLVMGetNextBasicBlock(block);
	}
}

static void mark_unit(void *context, LLVMModuleRef unit)
{
	struct marking *marking = context;

	marking->ir = (struct ir){.module = unit, .builder = LLVMCreateBuilder()};
	FOR_EACH_FUNCTION(function, unit)
		if (!LLVMIsDeclaration(function) && LLVMGetSubprogram(function))
			mark_function(marking, function);
}

void counters_add_map(struct message *unit)
{
	struct marking marking = {.map = code_map_new(unit)};

	module_load_with(unit, mark_unit, &marking);
	code_map_finish(marking.map, marking.n_counters, unit);
}

LLVMModuleRef counters_load_module(const struct message *units, bool traces_comparisons)
{
	return module_load_with(units, mark_unit,
				&(struct marking){.traces_comparisons = traces_comparisons});
}

uint32_t counters_find(LLVMValueRef instruction)
{
	for (LLVMValueRef each = instruction; each; each = LLVMGetPreviousInstruction(each))
		if (ir_get_marker(each) == MARKER_COUNT && LLVMGetNumArgOperands(each) == 1)
			return ir_get_constant(each, COUNT_COUNTER);
	job_fail("an instruction has no counter");
}

/* Lowering. Frozen, an uninitialised operand is some value, and cannot make the code undefined. */

static void lower_count(struct ir *ir, LLVMValueRef marker, LLVMValueRef counters)
{
	LLVMValueRef offset = ir_i64(ir_get_constant(marker, COUNT_COUNTER));

	if (LLVMGetNumArgOperands(marker) > COUNT_CONDITION) {
		LLVMValueRef holds =
			LLVMBuildFreeze(ir->builder, LLVMGetOperand(marker, COUNT_CONDITION), "");

		offset = LLVMBuildSub(ir->builder, LLVMBuildAdd(ir->builder, offset, ir_i64(1), ""),
				      LLVMBuildZExt(ir->builder, holds, LLVMInt64Type(), ""), "");
	}
	ir_store(ir, LLVMConstInt(LLVMInt8Type(), 1, false),
		 ir_offset(ir->builder, counters, offset), 0);
}

static LLVMValueRef get_lane(struct ir *ir, LLVMValueRef value, unsigned int lane)
{
	if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
		value = LLVMBuildExtractElement(ir->builder, value, ir_i32(lane), "");
	return ir_to_word(ir, LLVMBuildFreeze(ir->builder, value, ""));
}

static void lower_compare(struct ir *ir, LLVMValueRef marker)
{
	LLVMValueRef a = LLVMGetOperand(marker, COMPARE_A), b = LLVMGetOperand(marker, COMPARE_B);
	LLVMTypeRef type = ir_get_lane_type(LLVMTypeOf(a));
	uint32_t form = ir_size_of(ir, type) | (LLVMIsAConstant(b) ? COMPARES_CONSTANT : 0) |
			(LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? 0 : COMPARES_FLOATS);

	for (unsigned int i = 0; i < ir_count_lanes(LLVMTypeOf(a)); i++)
		runtime_call(ir, RUNTIME_CALL(compare), LLVMVoidType(),
			     VALUES(ir->item, LLVMGetOperand(marker, COMPARE_SITE), ir_i32(form),
				    get_lane(ir, a, i), get_lane(ir, b, i)));
}

void counters_lower(struct ir *ir)
{
	LLVMValueRef group = ir_load_fixed(ir->prologue, ir_pointer_type(), ir->item,
					   offsetof(struct abi_item, group));
	LLVMValueRef counters = ir_load_fixed(ir->prologue, ir_pointer_type(), group,
					      offsetof(struct abi_group, counters));

	FOR_EACH_IN(instruction, ir_list(ir))
	{
		enum marker marker = ir_get_marker(instruction);

		if (marker != MARKER_COUNT && marker != MARKER_COMPARE)
			continue;
		ir_go_before(ir, instruction);
		if (marker == MARKER_COUNT) {
			uint32_t end = ir_get_constant(instruction, COUNT_COUNTER) +
				       LLVMGetNumArgOperands(instruction);

			if (end > ir->tables->head.n_counters)
				ir->tables->head.n_counters = end;
			lower_count(ir, instruction, counters);
		} else {
			lower_compare(ir, instruction);
		}
		ir_replace(instruction, NULL);
	}
}
