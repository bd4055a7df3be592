#include "config.h"

#include "testbench/sim/compiler/check-calls.h"

#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/loops.h"
#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/shadow.h"
#include "testbench/sim/compiler/signature.h"
#include "testbench/sim/compiler/tables.h"
#include "util/alloc.h"

#include <string.h>

/* As union abi_mode has them. Any may be NULL. */
static LLVMValueRef make_mode(struct ir *ir, LLVMValueRef order, LLVMValueRef scope,
			      LLVMValueRef flags, LLVMValueRef failure_order)
{
	LLVMValueRef parts[] = {order, scope, flags, failure_order}, mode = ir_i32(0);

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i])
			mode = ir_or(
				ir, mode,
				LLVMBuildShl(ir->builder,
					     LLVMBuildAnd(ir->builder, parts[i], ir_i32(0xff), ""),
					     ir_i32(8 * i), ""));
	return mode;
}

static bool is_narrow_scope(LLVMValueRef scope)
{
	return LLVMIsAConstantInt(scope) && LLVMConstIntGetZExtValue(scope) != SCOPE_DEVICE &&
	       LLVMConstIntGetZExtValue(scope) != SCOPE_ALL_DEVICES;
}

static LLVMValueRef call_atomic(struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef pointer = LLVMGetOperand(call, ATOMIC_POINTER),
		     operand = LLVMGetOperand(call, ATOMIC_OPERAND);
	LLVMValueRef scope = LLVMGetOperand(call, ATOMIC_SCOPE), access, mode, word;
	LLVMTypeRef type = LLVMTypeOf(call), pair[] = {LLVMInt64Type(), LLVMInt64Type()};
	struct abi_site site = {
		.kind = SITE_ATOMIC,
		.operation = ir_get_constant(call, ATOMIC_OPERATION),
		.flags = ir_get_constant(call, ATOMIC_FLAGS) |
			 (ir_note(ir, call)->is_used ? SITE_RESULT_USED : 0) |
			 (is_narrow_scope(scope) ? SITE_GROUP_SCOPE : 0),
		.size = ir_size_of(ir, type),
		.alignment = ir_size_of(ir, type),
	};

	access = shadow_make_access(ir, pointer, site);
	mode = make_mode(ir, LLVMGetOperand(call, ATOMIC_ORDER), scope, NULL,
			 LLVMGetOperand(call, ATOMIC_FAILURE_ORDER));
	if (site.operation == ATOMIC_COMPARE_EXCHANGE) {
		/* One that fails only reads, which the next site stands for. */
		struct abi_site failed = site;

		failed.operation = ATOMIC_LOAD;
		tables_add_site(ir, failed);
		shadow_check(ir, LLVMGetOperand(call, ATOMIC_COMPARE), SITE_UNINITIALISED_BRANCH);
		ir_store(ir, ir_to_word(ir, LLVMGetOperand(call, ATOMIC_COMPARE)), ir->item,
			 offsetof(struct abi_item, compare));
	}
	ir_store(ir, ir_to_word(ir, shadow_get(ir, operand)), ir->item,
		 offsetof(struct abi_item, operand_shadow));
	ir_store(ir, shadow_get_origin(ir, operand), ir->item, offsetof(struct abi_item, origin));
	word = runtime_call(ir, RUNTIME_CALL(atomic), LLVMStructType(pair, 2, false),
			    VALUES(ir->item, pointer, access, mode, ir_to_word(ir, operand)));
	shadow_set(
		ir, call,
		ir_from_integer(ir, LLVMBuildExtractValue(ir->builder, word, 1, ""),
				ir_get_bits_type(ir, type)),
		ir_load(ir->builder, LLVMInt32Type(), ir->item, offsetof(struct abi_item, origin)));
	return ir_from_integer(ir, LLVMBuildExtractValue(ir->builder, word, 0, ""), type);
}

static LLVMValueRef make_unset(struct ir *ir, LLVMValueRef call)
{
	uint32_t object = tables_get_variable_object(ir, &ir->variables[ir_get_constant(call, 0)]);

	shadow_set(ir, call, LLVMConstAllOnes(ir_get_bits_type(ir, LLVMTypeOf(call))),
		   ir_i32(ABI_ORIGIN(object, ir->tables->objects[object].site)));
	return LLVMConstNull(LLVMTypeOf(call));
}

static void check_index(struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef index = LLVMGetOperand(call, 2), length = LLVMGetOperand(call, 3);

	runtime_report_if(ir,
			  ir_and(ir, LLVMBuildICmp(ir->builder, LLVMIntUGE, index, length, ""),
				 shadow_is_set(ir, index)),
			  (struct abi_site){.kind = ir_get_constant(call, 0),
					    .name = ir_get_constant(call, 1)},
			  index, length);
}

static void call_barrier(struct ir *ir, LLVMValueRef call)
{
	uint32_t site = tables_add_site(
		ir, (struct abi_site){.kind = SITE_BARRIER, .operation = ir_get_constant(call, 0)});
	LLVMValueRef mode =
		make_mode(ir, NULL, LLVMGetOperand(call, 2), LLVMGetOperand(call, 1), NULL);

	runtime_call(ir, RUNTIME_CALL(barrier), LLVMVoidType(),
		     VALUES(ir->item, ir_i32(site), mode, loops_hash_iterations(ir)));
}

static void call_fence(struct ir *ir, LLVMValueRef call)
{
	uint32_t site = tables_add_site(
		ir, (struct abi_site){.kind = SITE_FENCE, .flags = ir_get_constant(call, 0)});
	LLVMValueRef mode = make_mode(ir, LLVMGetOperand(call, 2), LLVMGetOperand(call, 3),
				      LLVMGetOperand(call, 1), NULL);

	runtime_call(ir, RUNTIME_CALL(fence), LLVMVoidType(), VALUES(ir->item, ir_i32(site), mode));
}

static struct abi_type describe_type(const struct ir *ir, LLVMTypeRef type)
{
	LLVMTypeRef lane = ir_get_lane_type(type);

	if (type == LLVMVoidType())
		return (struct abi_type){0};
	if (ir_size_of(ir, type) > ABI_MAX_VALUE || LLVMGetTypeKind(type) == LLVMStructTypeKind)
		job_fail("it passes a struct to a built-in");
	if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
		return (struct abi_type){.is_pointer = true};
	return (struct abi_type){LLVMGetTypeKind(lane) == LLVMIntegerTypeKind ? NUMBER_SIGNED
									      : NUMBER_FLOAT,
				 ir_size_of(ir, lane), ir_count_lanes(type), false};
}

static uint32_t add_builtin_site(struct ir *ir, LLVMValueRef call,
				 const struct signature *signature)
{
	struct tables *tables = ir->tables;
	unsigned int count = LLVMGetNumArgOperands(call);
	struct abi_site site = {.kind = SITE_BUILTIN,
				.name = tables_add_string(ir, signature->name),
				.types = tables->n_types,
				.n_types = count + 1};
	bool is_mangled = !strncmp(ir_get_callee(call), "_Z", 2);
	uint32_t number;

	*PUSH(tables->types, tables->n_types) = describe_type(ir, LLVMTypeOf(call));
	for (unsigned int i = 0; i < count; i++)
		*PUSH(tables->types, tables->n_types) =
			is_mangled && i < MAX_PARAMETERS
				? signature->types[i]
				: describe_type(ir, LLVMTypeOf(LLVMGetOperand(call, i)));
	if (signature->types[0].is_pointer && signature->types[0].number)
		site.alignment = signature->types[0].element_size *
				 (signature->types[0].lanes + (signature->types[0].lanes == 3));
	number = tables_add_site(ir, site);
	tables_add_site(ir, (struct abi_site){.kind = SITE_STORE, .alignment = site.alignment});
	return number;
}

static LLVMValueRef call_builtin(struct ir *ir, LLVMValueRef call,
				 const struct signature *signature)
{
	unsigned int count = LLVMGetNumArgOperands(call);
	LLVMTypeRef type = LLVMTypeOf(call);
	LLVMValueRef site = ir_i32(add_builtin_site(ir, call, signature));

	if (ir->n_values <= count) {
		ir->n_values = count + MAX_PARAMETERS;
		ir->values = ir_add_alloca(ir, ir->n_values * sizeof(struct abi_value));
	}
	for (unsigned int i = 0; i < count; i++) {
		LLVMValueRef argument = LLVMGetOperand(call, i);
		size_t at = (i + 1) * sizeof(struct abi_value);

		ir_store(ir, argument, ir->values, at + offsetof(struct abi_value, data));
		ir_store(ir, shadow_get(ir, argument), ir->values,
			 at + offsetof(struct abi_value, shadow));
		ir_store(ir, shadow_get_origin(ir, argument), ir->values,
			 at + offsetof(struct abi_value, origin));
		ir_store(ir,
			 ir_is_pointer(argument)
				 ? LLVMBuildLShr(ir->builder, shadow_get_provenance(ir, argument),
						 ir_i32(16), "")
				 : ir_i32(0),
			 ir->values, at + offsetof(struct abi_value, object));
	}
	runtime_call(ir, RUNTIME_CALL(builtin), LLVMVoidType(),
		     VALUES(ir->item, site, ir->values, loops_hash_iterations(ir)));
	if (type == LLVMVoidType())
		return NULL;
	shadow_set(ir, call,
		   ir_load(ir->builder, ir_get_bits_type(ir, type), ir->values,
			   offsetof(struct abi_value, shadow)),
		   ir_load(ir->builder, LLVMInt32Type(), ir->values,
			   offsetof(struct abi_value, origin)));
	return ir_load(ir->builder, type, ir->values, offsetof(struct abi_value, data));
}

bool check_runtime_call(struct ir *ir, LLVMValueRef instruction)
{
	struct signature signature;
	LLVMValueRef result = NULL;

	switch (ir_get_marker(instruction)) {
	case MARKER_UNSET:
		result = make_unset(ir, instruction);
		break;
	case MARKER_LIKE:
		shadow_propagate(ir, instruction);
		result = LLVMGetOperand(instruction, 0);
		break;
	case MARKER_INDEX:
		check_index(ir, instruction);
		break;
	case MARKER_ATOMIC:
		result = call_atomic(ir, instruction);
		break;
	case MARKER_FENCE:
		call_fence(ir, instruction);
		break;
	case MARKER_BARRIER:
		call_barrier(ir, instruction);
		break;
	default:
		signature = signature_parse(ir_get_callee(instruction));
		if (!signature_is_in_runtime(&signature))
			return false;
		result = call_builtin(ir, instruction, &signature);
	}
	if (result)
		shadow_replace(ir, instruction, result);
	else
		ir_replace(instruction, NULL);
	return true;
}
