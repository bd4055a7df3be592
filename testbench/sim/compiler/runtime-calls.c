#include "config.h"

#include "testbench/sim/compiler/runtime-calls.h"

#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/tables.h"

#include <string.h>

typedef void emit_fn(struct ir *ir, LLVMValueRef *arguments, size_t count);

#define MAX_ARGUMENTS 6

static LLVMValueRef call_through_table(struct ir *ir, LLVMValueRef item, size_t call,
				       LLVMTypeRef result, LLVMValueRef *arguments, size_t count)
{
	LLVMValueRef calls = ir_load_fixed(ir->builder, ir_pointer_type(), item,
					   offsetof(struct abi_item, calls));

	return ir_own(ir_call(ir, ir_load_fixed(ir->builder, ir_pointer_type(), calls, call),
			      result, arguments, count));
}

static void define_conditional(struct ir *ir, LLVMValueRef function, emit_fn *emit)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMBasicBlockRef start = LLVMAppendBasicBlock(function, ""),
			  rare = LLVMAppendBasicBlock(function, "");
	LLVMBasicBlockRef end = LLVMAppendBasicBlock(function, "");
	LLVMValueRef parameters[MAX_ARGUMENTS],
		weights[] = {LLVMMDString("branch_weights", strlen("branch_weights")), ir_i32(1),
			     ir_i32(100000)};

	LLVMSetLinkage(function, LLVMInternalLinkage);
	LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
				LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
							module_get_attribute_kind("alwaysinline"),
							0));
	LLVMGetParams(function, parameters);
	ir->builder = LLVMCreateBuilder();
	LLVMPositionBuilderAtEnd(ir->builder, start);
	LLVMSetMetadata(LLVMBuildCondBr(ir->builder, parameters[0], rare, end),
			LLVMGetMDKindID("prof", strlen("prof")), LLVMMDNode(weights, 3));
	LLVMPositionBuilderAtEnd(ir->builder, rare);
	emit(ir, parameters + 1, LLVMCountParams(function) - 1);
	LLVMBuildBr(ir->builder, end);
	LLVMPositionBuilderAtEnd(ir->builder, end);
	LLVMBuildRetVoid(ir->builder);
	LLVMDisposeBuilder(ir->builder);
	ir->builder = builder;
}

/* The first argument is the condition. The C API cannot split a block, so the inliner is left to.
 */
static void call_rarely(struct ir *ir, const char *name, emit_fn *emit, LLVMValueRef *arguments,
			size_t count)
{
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);

	if (!function) {
		LLVMTypeRef types[MAX_ARGUMENTS];

		for (size_t i = 0; i < count; i++)
			types[i] = LLVMTypeOf(arguments[i]);
		function = LLVMAddFunction(ir->module, name,
					   LLVMFunctionType(LLVMVoidType(), types, count, false));
		define_conditional(ir, function, emit);
	}
	ir_own(ir_call(ir, function, LLVMVoidType(), arguments, count));
}

static void emit_trap(struct ir *ir, LLVMValueRef *arguments, size_t count)
{
	(void)count;
	ir_call_intrinsic(ir, "llvm.debugtrap", NULL, NULL, 0);
	ir_store(ir, ir_i32(0), arguments[0], offsetof(struct abi_item, has_error));
}

static void stop_for_debugger(struct ir *ir)
{
	if (ir->options->for_debugger)
		call_rarely(ir, "sim.trap", emit_trap,
			    VALUES(ir_any(ir, ir_load(ir->builder, LLVMInt32Type(), ir->item,
						      offsetof(struct abi_item, has_error))),
				   ir->item));
}

LLVMValueRef runtime_call(struct ir *ir, size_t call, LLVMTypeRef result, LLVMValueRef *arguments,
			  size_t count)
{
	LLVMValueRef value = call_through_table(ir, ir->item, call, result, arguments, count);

	stop_for_debugger(ir);
	return value;
}

static void emit_report(struct ir *ir, LLVMValueRef *arguments, size_t count)
{
	call_through_table(ir, arguments[0], RUNTIME_CALL(report), LLVMVoidType(), arguments,
			   count);
}

void runtime_report_if(struct ir *ir, LLVMValueRef condition, struct abi_site site, LLVMValueRef a,
		       LLVMValueRef b)
{
	if (ir_is_zero(condition))
		return;
	call_rarely(ir, "sim.report", emit_report,
		    VALUES(condition, ir->item, ir_i32(tables_add_site(ir, site)),
			   a ? a : ir_i64(0), b ? b : ir_i64(0)));
	stop_for_debugger(ir);
}

static void emit_loop(struct ir *ir, LLVMValueRef *arguments, size_t count)
{
	call_through_table(ir, arguments[0], RUNTIME_CALL(loop), LLVMVoidType(), arguments, count);
}

void runtime_count_iteration(struct ir *ir, uint64_t work, LLVMValueRef site, LLVMValueRef state)
{
	LLVMValueRef fuel =
		ir_load(ir->builder, LLVMInt64Type(), ir->item, offsetof(struct abi_item, fuel));

	fuel = LLVMBuildSub(ir->builder, fuel, ir_i64(work), "");
	ir_store(ir, fuel, ir->item, offsetof(struct abi_item, fuel));
	call_rarely(ir, "sim.loop", emit_loop,
		    VALUES(LLVMBuildICmp(ir->builder, LLVMIntSLT, fuel, ir_i64(0), ""), ir->item,
			   site, state));
	stop_for_debugger(ir);
}
