#include "config.h"

#include "testbench/sim/compiler/check-arithmetic.h"
#include "testbench/sim/compiler/counters.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/mutation/mutant.h"
#include "testbench/sim/compiler/signature.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* Gives whether a mutant is selected, until mutants_bind(). It takes an index at first, then an id.
 */
#define IS_SELECTED "sim.is_selected"
#define SELECT_TAG "sim.mutant"

static unsigned int get_tag(void)
{
	return LLVMGetMDKindID(SELECT_TAG, strlen(SELECT_TAG));
}

/* Not folded, even if both are constants. */
static LLVMValueRef choose(struct ir *ir, LLVMValueRef is_selected, LLVMValueRef mutated,
			   LLVMValueRef original)
{
	LLVMValueRef select = LLVMBuildSelect(ir->builder, is_selected, mutated, original, "");

	LLVMSetMetadata(select, get_tag(), LLVMMDNode(NULL, 0));
	return select;
}

LLVMValueRef mutants_get_original(LLVMValueRef value)
{
	while (LLVMIsASelectInst(value) && LLVMGetMetadata(value, get_tag()))
		value = LLVMGetOperand(value, 2);
	return value;
}

static void change_operand(struct ir *ir, const struct mutant *mutant, LLVMValueRef is_selected)
{
	LLVMValueRef original = LLVMGetOperand(mutant->instruction, mutant->operand);
	LLVMValueRef mutated = mutant->constant;
	LLVMTypeRef type = LLVMTypeOf(original);

	if (mutant->mutation == MUTATION_INCREMENT_OPERAND)
		mutated = LLVMBuildAdd(ir->builder, original, LLVMConstInt(type, 1, false), "");
	else if (mutant->mutation == MUTATION_NEGATE_OPERAND)
		mutated = LLVMGetTypeKind(type) == LLVMIntegerTypeKind
				  ? LLVMBuildNeg(ir->builder, original, "")
				  : LLVMBuildFNeg(ir->builder, original, "");
	LLVMSetOperand(mutant->instruction, mutant->operand,
		       choose(ir, is_selected, mutated, original));
}

/* The right operand with which an integer operation can neither overflow nor divide by zero. */
static LLVMValueRef get_harmless_operand(struct ir *ir, LLVMOpcode opcode, LLVMTypeRef type)
{
	bool is_one = opcode >= LLVMMul && opcode <= LLVMFRem;

	return ir_splat(ir, LLVMConstInt(ir_get_lane_type(type), is_one, false),
			ir_count_lanes(type));
}

/* Both operations run, so the one that is not wanted gets an operand that raises no finding. */
static LLVMValueRef build_other_operation(struct ir *ir, LLVMValueRef original, LLVMOpcode opcode,
					  LLVMValueRef is_selected)
{
	LLVMValueRef a = LLVMGetOperand(original, 0), b = LLVMGetOperand(original, 1);
	LLVMOpcode own = LLVMGetInstructionOpcode(original);
	LLVMTypeRef type = LLVMTypeOf(original);

	if (LLVMGetTypeKind(ir_get_lane_type(type)) != LLVMIntegerTypeKind)
		return LLVMBuildBinOp(ir->builder, opcode, a, b, "");
	LLVMSetOperand(original, 1,
		       choose(ir, is_selected, get_harmless_operand(ir, own, type), b));
	b = choose(ir, is_selected, b, get_harmless_operand(ir, opcode, type));
	if (opcode == LLVMAdd && must_not_overflow(original))
		return LLVMBuildNSWAdd(ir->builder, a, b, "");
	if (opcode == LLVMSub && must_not_overflow(original))
		return LLVMBuildNSWSub(ir->builder, a, b, "");
	return LLVMBuildBinOp(ir->builder, opcode, a, b, "");
}

static LLVMValueRef call_other_function(struct ir *ir, LLVMValueRef original, const char *symbol)
{
	LLVMValueRef call = LLVMInstructionClone(original);

	LLVMSetOperand(call, LLVMGetNumOperands(call) - 1,
		       LLVMGetNamedFunction(ir->module, symbol)
			       ?: LLVMAddFunction(ir->module, symbol,
						  LLVMGetCalledFunctionType(original)));
	LLVMInsertIntoBuilder(ir->builder, call);
	return call;
}

static LLVMValueRef build_other_result(struct ir *ir, const struct mutant *mutant,
				       LLVMValueRef is_selected)
{
	LLVMValueRef original = mutant->instruction;

	if (mutant->mutation == MUTATION_OPCODE)
		return build_other_operation(ir, original, mutant->code, is_selected);
	if (mutant->mutation == MUTATION_CALLEE)
		return call_other_function(ir, original, mutant->callee);

	LLVMValueRef a = LLVMGetOperand(original, 0), b = LLVMGetOperand(original, 1);

	if (mutant->mutation == MUTATION_DIVIDE_FACTORS)
		return LLVMBuildFAdd(ir->builder, LLVMBuildFDiv(ir->builder, a, b, ""),
				     LLVMGetOperand(original, 2), "");
	return LLVMIsAICmpInst(original) ? LLVMBuildICmp(ir->builder, mutant->code, a, b, "")
					 : LLVMBuildFCmp(ir->builder, mutant->code, a, b, "");
}

static void change_result(struct ir *ir, const struct mutant *mutant, LLVMValueRef is_selected)
{
	LLVMValueRef original = mutant->instruction, select;
	LLVMValueRef mutated = build_other_result(ir, mutant, is_selected);

	ir_go_after(ir, original);
	select = choose(ir, is_selected, mutated, LLVMGetUndef(LLVMTypeOf(original)));
	LLVMReplaceAllUsesWith(original, select);
	LLVMSetOperand(select, 2, original);
}

/*
 * The C API cannot split a block, so code that runs only if @p condition holds is in a function of
 * its own, which is inlined later. This calls a new one with the first operands of @p user.
 * @return a builder for that code, in which they are parameters 1 and up of *function
 */
static LLVMBuilderRef begin_conditional(struct ir *ir, LLVMValueRef condition, LLVMValueRef user,
					unsigned int n_operands, LLVMValueRef *function)
{
	LLVMValueRef *arguments = xcalloc(n_operands + 1, sizeof(*arguments));
	LLVMTypeRef *types = xcalloc(n_operands + 1, sizeof(*types));
	LLVMBuilderRef builder = LLVMCreateBuilder();

	for (unsigned int i = 0; i <= n_operands; i++) {
		arguments[i] = i ? LLVMGetOperand(user, i - 1) : condition;
		types[i] = LLVMTypeOf(arguments[i]);
	}
	*function = LLVMAddFunction(ir->module, "sim.conditional",
				    LLVMFunctionType(LLVMVoidType(), types, n_operands + 1, false));
	ir_call(ir, *function, LLVMVoidType(), arguments, n_operands + 1);

	LLVMBasicBlockRef entry = LLVMAppendBasicBlock(*function, "");
	LLVMBasicBlockRef body = LLVMAppendBasicBlock(*function, "");
	LLVMBasicBlockRef end = LLVMAppendBasicBlock(*function, "");

	LLVMPositionBuilderAtEnd(builder, entry);
	LLVMBuildCondBr(builder, LLVMGetParam(*function, 0), body, end);
	LLVMPositionBuilderAtEnd(builder, end);
	LLVMBuildRetVoid(builder);
	LLVMPositionBuilderAtEnd(builder, body);
	LLVMPositionBuilderBefore(builder, LLVMBuildBr(builder, end));
	free(types);
	free(arguments);
	return builder;
}

static void skip_call(struct ir *ir, LLVMValueRef call, LLVMValueRef is_selected)
{
	unsigned int count = LLVMGetNumArgOperands(call);
	LLVMValueRef function;
	LLVMBuilderRef builder = begin_conditional(ir, LLVMBuildNot(ir->builder, is_selected, ""),
						   call, count, &function);

	LLVMInstructionRemoveFromParent(call);
	for (unsigned int i = 0; i < count; i++)
		LLVMSetOperand(call, i, LLVMGetParam(function, i + 1));
	LLVMInstructionSetDebugLoc(call, NULL);
	LLVMInsertIntoBuilder(builder, call);
}

/* The atomic still gives the values, and the plain access races wherever one in its place would. */
static void add_plain_access(struct ir *ir, const struct mutant *mutant, LLVMValueRef is_selected)
{
	struct signature signature = signature_parse(ir_get_callee(mutant->instruction));
	LLVMValueRef function;
	LLVMBuilderRef builder =
		begin_conditional(ir, is_selected, mutant->instruction, 1, &function);
	LLVMValueRef pointer = LLVMGetParam(function, 1);
	LLVMValueRef value = LLVMBuildLoad2(
		builder, LLVMIntType(signature.types[0].element_size == 8 ? 64 : 32), pointer, "");

	if (mutant->mutation == MUTATION_PLAIN_WRITE)
		LLVMBuildStore(builder, value, pointer);
}

/* A phi's operand is computed at the end of the block that it comes from. */
static LLVMValueRef get_place(const struct mutant *mutant)
{
	return LLVMIsAPHINode(mutant->instruction)
		       ? LLVMGetBasicBlockTerminator(
				 LLVMGetIncomingBlock(mutant->instruction, mutant->operand))
		       : mutant->instruction;
}

static void insert(struct ir *ir, const struct mutant *mutant, size_t index)
{
	ir->function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(mutant->instruction));
	ir_go_before(ir, get_place(mutant));

	LLVMValueRef is_selected = ir_call(ir, LLVMGetNamedFunction(ir->module, IS_SELECTED),
					   LLVMInt1Type(), VALUES(ir_i64(index)));

	if (mutant->mutation <= MUTATION_INCREMENT_OPERAND)
		change_operand(ir, mutant, is_selected);
	else if (mutant->mutation <= MUTATION_DIVIDE_FACTORS)
		change_result(ir, mutant, is_selected);
	else if (mutant->mutation == MUTATION_SKIP)
		skip_call(ir, mutant->instruction, is_selected);
	else
		add_plain_access(ir, mutant, is_selected);
}

static void declare_test(struct ir *ir)
{
	static const char *const attributes[] = {LLVM_VERSION_MAJOR < 16 ? "readnone" : "memory",
						 "nounwind", "willreturn"};
	LLVMTypeRef index = LLVMInt64Type();
	LLVMValueRef function = LLVMAddFunction(ir->module, IS_SELECTED,
						LLVMFunctionType(LLVMInt1Type(), &index, 1, false));

	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		LLVMAddAttributeAtIndex(
			function, LLVMAttributeFunctionIndex,
			LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
						module_get_attribute_kind(attributes[i]), 0));
}

/* Those whose test is still there once a copy of the program has lost its dead code. */
static bool *find_live(const struct ir *ir, size_t count)
{
	LLVMModuleRef copy = LLVMCloneModule(ir->module);
	bool *is_live = xcalloc(count + 1, sizeof(*is_live));

	module_run_passes(copy, "function(sroa,adce)", ir->options->machine);
	for (LLVMUseRef use = LLVMGetFirstUse(LLVMGetNamedFunction(copy, IS_SELECTED)); use;
	     use = LLVMGetNextUse(use))
		is_live[ir_get_constant(LLVMGetUser(use), 0)] = true;
	LLVMDisposeModule(copy);
	return is_live;
}

void mutants_insert(struct ir *ir, struct mutants mutants)
{
	uint32_t *counters = xcalloc(mutants.count + 1, sizeof(*counters));

	declare_test(ir);
	for (size_t i = 0; i < mutants.count; i++)
		counters[i] = counters_find(get_place(&mutants.items[i]));
	/* A call that may be skipped leaves its place, so it goes last. */
	for (int skips = 0; skips < 2; skips++)
		for (size_t i = 0; i < mutants.count; i++)
			if (skips == (mutants.items[i].mutation == MUTATION_SKIP))
				insert(ir, &mutants.items[i], i);

	bool *is_live = find_live(ir, mutants.count);

	for (size_t i = 0; i < mutants.count; i++) {
		const struct mutant *mutant = &mutants.items[i];

		if (is_live[i])
			*PUSH(ir->tables->mutants, ir->tables->n_mutants) = (struct abi_mutant){
				.id = mutant->id,
				.counter = counters[i],
				.frame = tables_add_frame(ir, mutant->location),
				.column = LLVMDILocationGetColumn(mutant->location),
				.change = tables_add_string(ir, mutant->change),
				.original = tables_add_string(ir, mutant->original ?: ""),
				.replacement = tables_add_string(ir, mutant->replacement ?: ""),
			};
	}
	for (LLVMUseRef use = LLVMGetFirstUse(LLVMGetNamedFunction(ir->module, IS_SELECTED)); use;
	     use = LLVMGetNextUse(use))
		LLVMSetOperand(LLVMGetUser(use), 0,
			       ir_i64(mutants.items[ir_get_constant(LLVMGetUser(use), 0)].id));
}

void mutants_bind(struct ir *ir)
{
	LLVMValueRef group = ir_load_fixed(ir->prologue, ir_pointer_type(), ir->item,
					   offsetof(struct abi_item, group));
	LLVMValueRef selected = ir_load_fixed(ir->prologue, LLVMInt64Type(), group,
					      offsetof(struct abi_group, mutant));

	FOR_EACH_IN(call, ir_list(ir))
	{
		if (strcmp(ir_get_callee(call), IS_SELECTED) != 0)
			continue;
		ir_go_before(ir, call);
		ir_replace(call, ir_own(LLVMBuildICmp(ir->builder, LLVMIntEQ, selected,
						      LLVMGetOperand(call, 0), "")));
	}
}
