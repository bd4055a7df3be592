#include "config.h"

#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/lower.h"
#include "testbench/sim/compiler/signature.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

struct call {
	struct ir *ir;
	LLVMValueRef instruction;
	struct signature signature;
	const char *name;
	unsigned int n_arguments;
	LLVMValueRef result; /* what takes its place */
};

static LLVMValueRef argument(const struct call *call, unsigned int index)
{
	return LLVMGetOperand(call->instruction, index);
}

static LLVMValueRef argument_or(const struct call *call, unsigned int index, uint32_t otherwise)
{
	return index < call->n_arguments ? argument(call, index) : ir_i32(otherwise);
}

static LLVMValueRef load_id(struct ir *ir, bool is_of_group, size_t offset, LLVMValueRef dimension)
{
	LLVMValueRef base = ir->item;

	if (is_of_group)
		base = ir_load_fixed(ir->builder, ir_pointer_type(), base,
				     offsetof(struct abi_item, group));
	if (dimension) {
		dimension = ir_select(
			ir, LLVMBuildICmp(ir->builder, LLVMIntULT, dimension, ir_i32(3), ""),
			dimension, ir_i32(3));
		base = ir_offset(
			ir->builder, base,
			LLVMBuildMul(ir->builder, dimension, ir_i32(sizeof(uint64_t)), ""));
	}
	return ir_load_fixed(ir->builder, LLVMInt64Type(), base, offset);
}

#define ITEM_ID(field, dimension) load_id(ir, false, offsetof(struct abi_item, field), dimension)
#define GROUP_ID(field, dimension) load_id(ir, true, offsetof(struct abi_group, field), dimension)

static LLVMValueRef get_global_linear_id(struct ir *ir)
{
	LLVMValueRef id = ir_i64(0);

	for (int i = 2; i >= 0; i--) {
		LLVMValueRef part = LLVMBuildSub(ir->builder, ITEM_ID(global_id, ir_i32(i)),
						 GROUP_ID(global_offset, ir_i32(i)), "");

		id = LLVMBuildAdd(
			ir->builder,
			LLVMBuildMul(ir->builder, id, GROUP_ID(global_size, ir_i32(i)), ""), part,
			"");
	}
	return id;
}

static LLVMValueRef query_sub_group(struct ir *ir, const char *name)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMValueRef id = ITEM_ID(local_linear_id, NULL), size = GROUP_ID(size, NULL),
		     width = GROUP_ID(sub_group_size, NULL);
	LLVMValueRef lane = LLVMBuildURem(builder, id, width, "");

	if (!strcmp(name, "get_sub_group_local_id"))
		return lane;
	if (!strcmp(name, "get_sub_group_id"))
		return LLVMBuildUDiv(builder, id, width, "");
	if (text_ends_with(name, "_num_sub_groups"))
		return LLVMBuildUDiv(builder,
				     LLVMBuildSub(builder, LLVMBuildAdd(builder, size, width, ""),
						  ir_i64(1), ""),
				     width, "");
	if (!strcmp(name, "get_sub_group_size"))
		size = LLVMBuildSub(builder, size, LLVMBuildSub(builder, id, lane, ""), "");
	else if (strcmp(name, "get_max_sub_group_size") != 0)
		return NULL;
	return ir_select(ir, LLVMBuildICmp(builder, LLVMIntULT, size, width, ""), size, width);
}

static bool lower_query(struct call *call)
{
	static const struct {
		const char *name;
		bool is_of_group;
		size_t offset;
	} queries[] = {
		{"get_global_id", false, offsetof(struct abi_item, global_id)},
		{"get_local_id", false, offsetof(struct abi_item, local_id)},
		{"get_local_linear_id", false, offsetof(struct abi_item, local_linear_id)},
		{"get_group_id", true, offsetof(struct abi_group, group_id)},
		{"get_global_size", true, offsetof(struct abi_group, global_size)},
		{"get_local_size", true, offsetof(struct abi_group, local_size)},
		{"get_enqueued_local_size", true, offsetof(struct abi_group, local_size)},
		{"get_num_groups", true, offsetof(struct abi_group, num_groups)},
		{"get_global_offset", true, offsetof(struct abi_group, global_offset)},
		{"get_work_dim", true, offsetof(struct abi_group, work_dim)},
	};
	struct ir *ir = call->ir;
	LLVMValueRef id = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		if (!strcmp(call->name, queries[i].name))
			id = load_id(ir, queries[i].is_of_group, queries[i].offset,
				     call->n_arguments ? argument(call, 0) : NULL);
	if (!strcmp(call->name, "get_global_linear_id"))
		id = get_global_linear_id(ir);
	else if (!strcmp(call->name, "get_fence"))
		id = ir_i32(FENCE_LOCAL | FENCE_GLOBAL);
	else if (!strcmp(call->name, "translate_sampler_initializer"))
		id = argument(call, 0);
	else if (text_starts_with(call->name, "get_") && strstr(call->name, "sub_group"))
		id = query_sub_group(ir, call->name);
	if (id)
		call->result = ir_from_integer(ir, id, LLVMTypeOf(call->instruction));
	return id;
}

static void add_fence(struct ir *ir, uint32_t site_flags, LLVMValueRef flags, LLVMValueRef order,
		      LLVMValueRef scope)
{
	ir_add_marker(ir, MARKER_FENCE, LLVMVoidType(),
		      VALUES(ir_i32(site_flags), flags, order, scope));
}

static bool lower_fence(struct call *call)
{
	const char *name = call->name;
	bool is_sub_group =
		!strcmp(name, "sub_group_barrier") || !strcmp(name, "intel_sub_group_barrier");

	if (is_sub_group || !strcmp(name, "barrier") || !strcmp(name, "work_group_barrier"))
		ir_add_marker(call->ir, MARKER_BARRIER, LLVMVoidType(),
			      VALUES(ir_i32(is_sub_group), argument(call, 0),
				     argument_or(call, 1, SCOPE_WORK_GROUP)));
	else if (!strcmp(name, "atomic_work_item_fence"))
		add_fence(call->ir, 0, argument(call, 0), argument(call, 1), argument(call, 2));
	else if (!strcmp(name, "mem_fence") || !strcmp(name, "write_mem_fence"))
		add_fence(call->ir, SITE_LEGACY, argument(call, 0),
			  ir_i32(*name == 'w' ? ORDER_RELEASE : ORDER_ACQ_REL),
			  ir_i32(SCOPE_DEVICE));
	else if (!strcmp(name, "read_mem_fence"))
		add_fence(call->ir, SITE_LEGACY, argument(call, 0), ir_i32(ORDER_ACQUIRE),
			  ir_i32(SCOPE_DEVICE));
	else
		return !strcmp(name, "prefetch");
	return true;
}

struct atomic {
	enum abi_atomic operation;
	uint32_t flags;
	LLVMTypeRef type;
	LLVMValueRef pointer, operand, compare, order, failure_order,
		scope; /* all but the first may be NULL */
};

static LLVMValueRef add_atomic(struct ir *ir, struct atomic atomic)
{
	LLVMValueRef zero = LLVMConstNull(atomic.type),
		     order = atomic.order ? atomic.order : ir_i32(ORDER_SEQ_CST);

	if (ir_size_of(ir, atomic.type) != 4 && ir_size_of(ir, atomic.type) != 8)
		job_fail("it has an atomic operation on neither 32 nor 64 bits");
	return ir_add_marker(ir, MARKER_ATOMIC, atomic.type,
			     VALUES(ir_i32(atomic.operation), ir_i32(atomic.flags), atomic.pointer,
				    atomic.operand ? atomic.operand : zero,
				    atomic.compare ? atomic.compare : zero, order,
				    atomic.failure_order ? atomic.failure_order : order,
				    atomic.scope ? atomic.scope : ir_i32(SCOPE_DEVICE)));
}

static LLVMValueRef is_equal(struct ir *ir, LLVMValueRef a, LLVMValueRef b)
{
	return LLVMBuildICmp(ir->builder, LLVMIntEQ, ir_to_integer(ir, a), ir_to_integer(ir, b),
			     "");
}

static void lower_compare_exchange(struct call *call)
{
	struct ir *ir = call->ir;
	LLVMTypeRef type = LLVMTypeOf(argument(call, 2));
	LLVMValueRef expected = LLVMBuildLoad2(ir->builder, type, argument(call, 1), "");
	LLVMValueRef old =
		add_atomic(ir, (struct atomic){ATOMIC_COMPARE_EXCHANGE, 0, type, argument(call, 0),
					       argument(call, 2), expected,
					       argument_or(call, 3, ORDER_SEQ_CST),
					       argument_or(call, 4, ORDER_SEQ_CST),
					       argument_or(call, 5, SCOPE_DEVICE)});

	LLVMBuildStore(ir->builder, old, argument(call, 1));
	call->result =
		ir_from_integer(ir, is_equal(ir, old, expected), LLVMTypeOf(call->instruction));
}

static bool lower_atomic(struct call *call)
{
	static const struct {
		const char *name;
		bool is_legacy;
		enum abi_atomic by_number[4]; /* for NUMBER_SIGNED and on; otherwise the first */
		int operand;		      /* if none is given; else -1 */
	} atomics[] = {
		{"fetch_add", false, {ATOMIC_ADD, 0, 0, ATOMIC_FADD}, -1},
		{"fetch_sub", false, {ATOMIC_SUB, 0, 0, ATOMIC_FSUB}, -1},
		{"fetch_min", false, {ATOMIC_MIN, 0, ATOMIC_UMIN, ATOMIC_FMIN}, -1},
		{"fetch_max", false, {ATOMIC_MAX, 0, ATOMIC_UMAX, ATOMIC_FMAX}, -1},
		{"fetch_and", false, {ATOMIC_AND}, -1},
		{"fetch_or", false, {ATOMIC_OR}, -1},
		{"fetch_xor", false, {ATOMIC_XOR}, -1},
		{"exchange", false, {ATOMIC_EXCHANGE}, -1},
		{"load", false, {ATOMIC_LOAD}, 0},
		{"store", false, {ATOMIC_STORE}, -1},
		{"flag_test_and_set", false, {ATOMIC_EXCHANGE}, 1},
		{"flag_clear", false, {ATOMIC_STORE}, 0},
		{"add", true, {ATOMIC_ADD}, -1},
		{"sub", true, {ATOMIC_SUB}, -1},
		{"inc", true, {ATOMIC_ADD}, 1},
		{"dec", true, {ATOMIC_SUB}, 1},
		{"min", true, {ATOMIC_MIN, 0, ATOMIC_UMIN}, -1},
		{"max", true, {ATOMIC_MAX, 0, ATOMIC_UMAX}, -1},
		{"and", true, {ATOMIC_AND}, -1},
		{"or", true, {ATOMIC_OR}, -1},
		{"xor", true, {ATOMIC_XOR}, -1},
		{"xchg", true, {ATOMIC_EXCHANGE}, -1},
		{"cmpxchg", true, {ATOMIC_COMPARE_EXCHANGE}, -1},
	};
	const char *name = strchr(call->name, '_');
	struct ir *ir = call->ir;
	LLVMTypeRef result = LLVMTypeOf(call->instruction);
	struct atomic atomic;
	unsigned int next = 1;
	size_t i = 0;

	if (!name++ || !text_starts_with(call->name, "atom"))
		return false;
	if (!strcmp(name, "init"))
		return LLVMBuildStore(ir->builder, argument(call, 1), argument(call, 0));
	if (text_starts_with(name, "compare_exchange_")) {
		lower_compare_exchange(call);
		return true;
	}
	while (!text_starts_with(name, atomics[i].name))
		if (++i == ARRAY_SIZE(atomics))
			return false;

	atomic = (struct atomic){.operation = atomics[i].by_number[call->signature.types[0].number],
				 .flags = atomics[i].is_legacy ? SITE_LEGACY : 0,
				 .type = text_starts_with(name, "flag_") ? LLVMInt32Type() : result,
				 .pointer = argument(call, 0)};
	if (!atomic.operation)
		atomic.operation = atomics[i].by_number[0];
	if (atomic.operation == ATOMIC_COMPARE_EXCHANGE)
		atomic.compare = argument(call, next++);
	if (atomics[i].operand < 0) {
		atomic.operand = argument(call, next++);
		atomic.type = LLVMTypeOf(atomic.operand);
	} else if (atomics[i].operand) {
		atomic.operand = LLVMConstInt(atomic.type, atomics[i].operand, false);
	}
	atomic.order =
		argument_or(call, next, atomics[i].is_legacy ? ORDER_RELAXED : ORDER_SEQ_CST);
	atomic.scope = argument_or(call, next + 1, SCOPE_DEVICE);
	call->result = add_atomic(ir, atomic);
	if (result == LLVMInt1Type())
		call->result = LLVMBuildIsNotNull(ir->builder, call->result, "");
	return true;
}

static LLVMValueRef convert_order(LLVMAtomicOrdering order)
{
	switch (order) {
	case LLVMAtomicOrderingAcquire:
		return ir_i32(ORDER_ACQUIRE);
	case LLVMAtomicOrderingRelease:
		return ir_i32(ORDER_RELEASE);
	case LLVMAtomicOrderingUnordered:
	case LLVMAtomicOrderingMonotonic:
		return ir_i32(ORDER_RELAXED);
	default:
		return ir_i32(ORDER_SEQ_CST);
	}
}

static enum abi_atomic convert_operation(LLVMAtomicRMWBinOp operation)
{
	static const enum abi_atomic operations[] = {
		[LLVMAtomicRMWBinOpXchg] = ATOMIC_EXCHANGE, [LLVMAtomicRMWBinOpAdd] = ATOMIC_ADD,
		[LLVMAtomicRMWBinOpSub] = ATOMIC_SUB,	    [LLVMAtomicRMWBinOpAnd] = ATOMIC_AND,
		[LLVMAtomicRMWBinOpOr] = ATOMIC_OR,	    [LLVMAtomicRMWBinOpXor] = ATOMIC_XOR,
		[LLVMAtomicRMWBinOpMax] = ATOMIC_MAX,	    [LLVMAtomicRMWBinOpMin] = ATOMIC_MIN,
		[LLVMAtomicRMWBinOpUMax] = ATOMIC_UMAX,	    [LLVMAtomicRMWBinOpUMin] = ATOMIC_UMIN,
		[LLVMAtomicRMWBinOpFAdd] = ATOMIC_FADD,	    [LLVMAtomicRMWBinOpFSub] = ATOMIC_FSUB,
	};

	if (operation >= ARRAY_SIZE(operations) || !operations[operation])
		job_fail("it has an atomic operation that OpenCL C lacks");
	return operations[operation];
}

/* These come from clang's own built-ins, such as __sync_fetch_and_add(). */
static void lower_atomic_instruction(struct ir *ir, LLVMValueRef instruction)
{
	LLVMValueRef first = LLVMIsAFenceInst(instruction) ? NULL : LLVMGetOperand(instruction, 0),
		     value = NULL;
	struct atomic atomic = {ATOMIC_LOAD, .type = LLVMTypeOf(instruction), .pointer = first};

	ir_go_before(ir, instruction);
	if (LLVMIsAFenceInst(instruction)) {
		add_fence(ir, 0, ir_i32(FENCE_LOCAL | FENCE_GLOBAL), ir_i32(ORDER_SEQ_CST),
			  ir_i32(SCOPE_DEVICE));
	} else if (LLVMIsAAtomicCmpXchgInst(instruction)) {
		LLVMValueRef compare = LLVMGetOperand(instruction, 1);
		LLVMValueRef old = add_atomic(
			ir, (struct atomic){ATOMIC_COMPARE_EXCHANGE, 0, LLVMTypeOf(compare), first,
					    LLVMGetOperand(instruction, 2), compare,
					    .order = convert_order(
						    LLVMGetCmpXchgSuccessOrdering(instruction))});

		value = LLVMBuildInsertValue(ir->builder, LLVMGetUndef(atomic.type), old, 0, "");
		value = LLVMBuildInsertValue(ir->builder, value, is_equal(ir, old, compare), 1, "");
	} else {
		if (LLVMIsAStoreInst(instruction))
			atomic = (struct atomic){ATOMIC_STORE, 0, LLVMTypeOf(first),
						 LLVMGetOperand(instruction, 1), .operand = first};
		if (LLVMIsAAtomicRMWInst(instruction)) {
			atomic.operation = convert_operation(LLVMGetAtomicRMWBinOp(instruction));
			atomic.operand = LLVMGetOperand(instruction, 1);
		}
		atomic.order = convert_order(LLVMGetOrdering(instruction));
		value = add_atomic(ir, atomic);
	}
	ir_replace(instruction, value);
}

static bool is_atomic_instruction(LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
	return LLVMIsAFenceInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
	       LLVMIsAAtomicRMWInst(instruction);
}

static LLVMValueRef add_like(struct ir *ir, LLVMValueRef value, LLVMValueRef source)
{
	return ir_add_marker(ir, MARKER_LIKE, LLVMTypeOf(value), VALUES(value, source));
}

/* The same call, with the scratch memory in place of its last argument, and maybe no offset in it.
 */
static LLVMValueRef call_on_scratch(const struct call *call, bool has_offset)
{
	struct ir *ir = call->ir;
	unsigned int last = call->n_arguments - 1;
	LLVMValueRef scratch = ir_own(LLVMBuildPointerCast(ir->builder, ir->scratch,
							   LLVMTypeOf(argument(call, last)), ""));
	LLVMValueRef copy = LLVMInstructionClone(call->instruction);

	LLVMInsertIntoBuilder(ir->builder, copy);
	LLVMSetOperand(copy, last, scratch);
	if (has_offset)
		LLVMSetOperand(copy, last - 1, ir_i64(0));
	return ir_own(copy);
}

static bool lower_vector_access(struct call *call)
{
	struct ir *ir = call->ir;
	bool is_store = text_starts_with(call->name, "vstore"),
	     is_half = strstr(call->name, "_half");
	bool is_aligned = strstr(call->name, "a_half");
	LLVMValueRef value, pointer, index;
	LLVMTypeRef type, lane;
	unsigned int lanes, stride, alignment;

	if ((!is_store && !text_starts_with(call->name, "vload")) ||
	    call->n_arguments != 2u + is_store)
		return false;
	value = is_store ? argument(call, 0) : call->instruction;
	lanes = ir_count_lanes(LLVMTypeOf(value));
	lane = is_half ? LLVMInt16Type() : ir_get_lane_type(LLVMTypeOf(value));
	type = ir_make_lanes(lane, lanes);
	stride = lanes + (is_aligned && lanes == 3);
	alignment = ir_size_of(ir, lane) * (is_aligned ? stride : 1);
	index = LLVMBuildMul(ir->builder, argument(call, is_store), ir_i64(stride), "");
	pointer = LLVMBuildGEP2(ir->builder, lane, argument(call, 1 + is_store), &index, 1, "");
	if (is_store) {
		if (is_half) {
			call_on_scratch(call, true);
			value = add_like(ir, ir_load(ir->builder, type, ir->scratch, 0), value);
		}
		LLVMSetAlignment(LLVMBuildStore(ir->builder, value, pointer), alignment);
		return true;
	}
	call->result = LLVMBuildLoad2(ir->builder, type, pointer, "");
	LLVMSetAlignment(call->result, alignment);
	if (is_half) {
		ir_store(ir, call->result, ir->scratch, 0);
		call->result = add_like(ir, call_on_scratch(call, true), call->result);
	}
	return true;
}

/* Those that give a second result through their last argument. */
static bool lower_second_result(struct call *call)
{
	static const char *const floats[] = {"fract", "modf", "sincos"}, *const integers[] = {
										 "frexp",
										 "lgamma_r",
										 "remquo"};
	struct ir *ir = call->ir;
	LLVMTypeRef type = NULL, result = LLVMTypeOf(call->instruction);

	for (size_t i = 0; i < ARRAY_SIZE(floats); i++) {
		if (!strcmp(call->name, floats[i]))
			type = result;
		if (!strcmp(call->name, integers[i]))
			type = ir_make_lanes(LLVMInt32Type(), ir_count_lanes(result));
	}
	if (!type)
		return false;
	call->result = call_on_scratch(call, false);
	for (unsigned int i = 0; i + 1 < call->n_arguments; i++)
		call->result = add_like(ir, call->result, argument(call, i));
	LLVMBuildStore(ir->builder,
		       add_like(ir, ir_load(ir->builder, type, ir->scratch, 0), call->result),
		       argument(call, call->n_arguments - 1));
	return true;
}

static void refuse_if_unknown(const struct call *call)
{
	bool is_unknown = strstr(call->name, "sub_group") || strstr(call->name, "work_group");

	for (unsigned int i = 0; i < call->n_arguments; i++)
		is_unknown |= ir_is_pointer(argument(call, i));
	if (is_unknown && !signature_is_in_runtime(&call->signature))
		job_fail("it calls %s, which the simulator lacks", call->name);
}

void lower_builtins(struct ir *ir)
{
	FOR_EACH_IN(instruction, ir_list(ir))
	{
		struct call call = {.ir = ir, .instruction = instruction};

		if (is_atomic_instruction(instruction)) {
			lower_atomic_instruction(ir, instruction);
			continue;
		}
		if (!LLVMIsACallInst(instruction) || LLVMIsAIntrinsicInst(instruction) ||
		    ir_get_marker(instruction))
			continue;
		call.signature = signature_parse(ir_get_callee(instruction));
		call.name = call.signature.name;
		call.n_arguments = LLVMGetNumArgOperands(instruction);
		ir_go_before(ir, instruction);
		if (lower_query(&call) || lower_fence(&call) || lower_atomic(&call) ||
		    lower_vector_access(&call) || lower_second_result(&call))
			ir_replace(instruction, call.result);
		else
			refuse_if_unknown(&call);
	}
}
