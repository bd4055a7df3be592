#include "config.h"

#include "testbench/sim/compiler/check-memory.h"

#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/provenance.h"
#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/shadow.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_INLINE_ORIGINS 32
#define MAX_DESCRIBED_SIZE 4096

/* An access of a private variable. One that is out of bounds goes to the spare room past its end.
 */
struct private_access {
	LLVMValueRef data, shadow, origins;
	LLVMValueRef is_within;
};

void check_place_variables(struct ir *ir)
{
	struct abi_tables *head = &ir->tables->head;

	for (struct variable *variable = ir->variables; variable < ir->variables + ir->n_variables;
	     variable++) {
		struct abi_object *object = &ir->tables->objects[variable->object];
		uint64_t stride = abi_frame_stride(object->size);
		LLVMValueRef frame;

		if (!variable->alloca)
			continue;
		if (object->in_frame) {
			frame = ir_load_fixed(ir->prologue, ir_pointer_type(), ir->item,
					      offsetof(struct abi_item, frame));
			object->frame_offset = head->frame_size;
			variable->data =
				ir_own(LLVMBuildGEP2(ir->prologue, LLVMInt8Type(), frame,
						     VALUES(ir_i64(head->frame_size)), ""));
			variable->shadow = ir_offset(ir->prologue, variable->data, ir_i64(stride));
			variable->origins =
				ir_offset(ir->prologue, variable->data, ir_i64(2 * stride));
			head->frame_size += 3 * stride;
		} else {
			variable->data = ir_add_alloca(ir, stride);
			variable->shadow = ir_add_alloca(ir, stride);
			variable->origins = ir_add_alloca(ir, stride);
		}
		ir_note(ir, variable->data)->object = variable->object;
		LLVMReplaceAllUsesWith(variable->alloca, variable->data);
		ir_replace(variable->alloca, NULL);
	}
}

static struct private_access point_into(struct ir *ir, const struct variable *variable,
					LLVMValueRef offset)
{
	return (struct private_access){
		.data = ir_offset(ir->builder, variable->data, offset),
		.shadow = ir_offset(ir->builder, variable->shadow, offset),
		.origins = ir_offset(ir->builder, variable->origins,
				     LLVMBuildAnd(ir->builder, offset, ir_i64(~3ULL), "")),
	};
}

static LLVMValueRef get_offset(struct ir *ir, const struct variable *variable, LLVMValueRef pointer)
{
	uint64_t offset;

	if (provenance_get_offset(ir, pointer, &offset))
		return ir_i64(offset);
	return LLVMBuildFreeze(ir->builder,
			       LLVMBuildSub(ir->builder, ir_to_integer(ir, pointer),
					    ir_to_integer(ir, variable->data), ""),
			       "");
}

static struct private_access check_private(struct ir *ir, const struct variable *variable,
					   LLVMValueRef pointer, struct abi_site site)
{
	LLVMBuilderRef builder = ir->builder;
	uint64_t size = ir->tables->objects[variable->object].size;
	LLVMValueRef offset = get_offset(ir, variable, pointer);
	LLVMValueRef is_within =
		LLVMBuildICmp(builder, LLVMIntULT, offset,
			      ir_i64(size < site.size ? 0 : size - site.size + 1), "");
	LLVMValueRef is_misaligned = ir_any(ir, ir_and(ir, offset, ir_i64(site.alignment - 1)));
	struct private_access access;

	shadow_check(ir, pointer, SITE_UNINITIALISED_ADDRESS);
	site.kind = site.kind == SITE_STORE ? SITE_PRIVATE_STORE : SITE_PRIVATE_LOAD;
	runtime_report_if(ir, ir_or(ir, LLVMBuildNot(builder, is_within, ""), is_misaligned), site,
			  ir_i64(variable->object), offset);
	access = point_into(
		ir, variable,
		ir_select(ir, is_within, offset, ir_i64(abi_frame_stride(size) - ABI_MAX_VALUE)));
	access.is_within = is_within;
	return access;
}

/* That of some word that is uninitialised. */
static LLVMValueRef load_origin(struct ir *ir, LLVMValueRef origins, LLVMValueRef shadow,
				uint64_t size)
{
	LLVMTypeRef words;

	if (size < 8 || size % 4)
		return ir_load(ir->builder, LLVMInt32Type(), origins, 0);
	words = LLVMVectorType(LLVMInt32Type(), size / 4);
	shadow = LLVMBuildIsNotNull(ir->builder, LLVMBuildBitCast(ir->builder, shadow, words, ""),
				    "");
	return ir_call_intrinsic(
		ir, "llvm.vector.reduce.umax", words,
		VALUES(ir_select(ir, shadow, ir_load(ir->builder, words, origins, 0),
				 LLVMConstNull(words))));
}

static LLVMValueRef load_private(struct ir *ir, LLVMValueRef load, const struct variable *variable,
				 struct abi_site site)
{
	struct private_access access = check_private(ir, variable, LLVMGetOperand(load, 0), site);
	LLVMTypeRef type = LLVMTypeOf(load), bits = ir_get_bits_type(ir, type);
	LLVMValueRef shadow =
		ir_select(ir, access.is_within, ir_load(ir->builder, bits, access.shadow, 0),
			  LLVMConstNull(bits));

	shadow_set(ir, load, shadow,
		   load_origin(ir, access.origins, shadow, ir_is_pointer(load) ? 4 : site.size));
	return ir_select(ir, access.is_within, ir_load(ir->builder, type, access.data, 0),
			 LLVMConstNull(type));
}

static void store_private(struct ir *ir, LLVMValueRef store, const struct variable *variable,
			  struct abi_site site)
{
	struct private_access access = check_private(ir, variable, LLVMGetOperand(store, 1), site);
	LLVMValueRef value = LLVMGetOperand(store, 0), shadow = shadow_get(ir, value),
		     origin = shadow_get_origin(ir, value);

	ir_store(ir, value, access.data, 0);
	ir_store(ir, shadow, access.shadow, 0);
	if (ir_is_zero(shadow) && !ir_is_pointer(value))
		return;
	if (site.size < 4)
		origin = ir_select(ir, ir_any(ir, shadow), origin,
				   ir_load(ir->builder, LLVMInt32Type(), access.origins, 0));
	ir_store(ir, ir_splat(ir, origin, (site.size + 3) / 4), access.origins, 0);
}

static bool is_word(uint64_t size)
{
	return size <= sizeof(uint64_t) && !(size & (size - 1));
}

static LLVMValueRef load_shared(struct ir *ir, LLVMValueRef load, struct abi_site site)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMValueRef pointer = LLVMGetOperand(load, 0),
		     access = shadow_make_access(ir, pointer, site), word;
	LLVMTypeRef type = LLVMTypeOf(load), bits = ir_get_bits_type(ir, type),
		    pair[] = {LLVMInt64Type(), LLVMInt64Type()};

	if (!is_word(site.size)) {
		runtime_call(ir, RUNTIME_CALL(load_wide), LLVMVoidType(),
			     VALUES(ir->item, pointer, access, ir->scratch));
		shadow_set(ir, load,
			   ir_load(builder, bits, ir->scratch, offsetof(struct abi_value, shadow)),
			   ir_load(builder, LLVMInt32Type(), ir->scratch,
				   offsetof(struct abi_value, origin)));
		return ir_load(builder, type, ir->scratch, offsetof(struct abi_value, data));
	}
	if (ir_is_pointer(load))
		ir_store(ir, ir_i32(0), ir->item, offsetof(struct abi_item, origin));
	word = runtime_call(ir, RUNTIME_CALL(load) + __builtin_ctz(site.size) * sizeof(void *),
			    LLVMStructType(pair, 2, false), VALUES(ir->item, pointer, access));
	shadow_set(ir, load, ir_from_integer(ir, LLVMBuildExtractValue(builder, word, 1, ""), bits),
		   ir_load(builder, LLVMInt32Type(), ir->item, offsetof(struct abi_item, origin)));
	return ir_from_integer(ir, LLVMBuildExtractValue(builder, word, 0, ""), type);
}

static void store_shared(struct ir *ir, LLVMValueRef store, struct abi_site site)
{
	LLVMValueRef value = LLVMGetOperand(store, 0), pointer = LLVMGetOperand(store, 1);
	LLVMValueRef access = shadow_make_access(ir, pointer, site);
	LLVMValueRef shadow = shadow_get(ir, value), origin = shadow_get_origin(ir, value);

	/* The fourth lane of a vector of three is undefined, which must not spoil the others. */
	value = LLVMBuildFreeze(ir->builder, value, "");
	if (is_word(site.size)) {
		runtime_call(ir, RUNTIME_CALL(store) + __builtin_ctz(site.size) * sizeof(void *),
			     LLVMVoidType(),
			     VALUES(ir->item, pointer, access, ir_to_word(ir, value),
				    ir_to_word(ir, shadow), origin));
		return;
	}
	ir_store(ir, value, ir->scratch, offsetof(struct abi_value, data));
	ir_store(ir, shadow, ir->scratch, offsetof(struct abi_value, shadow));
	ir_store(ir, origin, ir->scratch, offsetof(struct abi_value, origin));
	runtime_call(ir, RUNTIME_CALL(store_wide), LLVMVoidType(),
		     VALUES(ir->item, pointer, access, ir->scratch));
}

static void check_access(struct ir *ir, LLVMValueRef instruction, bool is_store)
{
	LLVMTypeRef type = LLVMTypeOf(is_store ? LLVMGetOperand(instruction, 0) : instruction);
	const struct variable *variable =
		provenance_get_variable(ir, LLVMGetOperand(instruction, is_store));
	struct abi_site site = {
		.kind = is_store ? SITE_STORE : SITE_LOAD,
		.size = LLVMStoreSizeOfType(ir->layout, type),
		.alignment = LLVMGetAlignment(instruction),
		.flags = ir_note(ir, instruction)->seeds_exchange ? SITE_SEEDS_EXCHANGE : 0,
	};

	if (LLVMGetTypeKind(type) == LLVMStructTypeKind ||
	    LLVMGetTypeKind(type) == LLVMArrayTypeKind || site.size > ABI_MAX_VALUE)
		job_fail("it loads or stores a value of a type that OpenCL C lacks");
	/* Clang knows more of some addresses than their type requires. */
	if (site.alignment > ir_size_of(ir, type))
		site.alignment = ir_size_of(ir, type);
	if (!is_store) {
		shadow_replace(ir, instruction,
			       variable ? load_private(ir, instruction, variable, site)
					: load_shared(ir, instruction, site));
		return;
	}
	if (variable)
		store_private(ir, instruction, variable, site);
	else
		store_shared(ir, instruction, site);
	ir_replace(instruction, NULL);
}

static void fill(struct ir *ir, LLVMValueRef pointer, uint8_t byte, uint64_t size)
{
	LLVMBuildMemSet(ir->builder, pointer, LLVMConstInt(LLVMInt8Type(), byte, false),
			ir_i64(size), 1);
}

/* Its contents are cleared, so that every run of a faulty kernel goes the same way. */
static void declare(struct ir *ir, const struct variable *variable)
{
	const struct abi_object *object = &ir->tables->objects[variable->object];
	LLVMValueRef origin = ir_i32(ABI_ORIGIN(variable->object, object->site));
	uint64_t n_words = (object->size + 3) / 4;

	fill(ir, variable->data, 0, object->size);
	fill(ir, variable->shadow, 0xff, object->size);
	if (n_words > MAX_INLINE_ORIGINS)
		runtime_call(ir, RUNTIME_CALL(set_origins), LLVMVoidType(),
			     VALUES(variable->origins, origin, ir_i64(n_words)));
	for (uint64_t i = 0; n_words <= MAX_INLINE_ORIGINS && i < n_words; i++)
		ir_store(ir, origin, variable->origins, 4 * i);
}

static struct private_access point_at(struct ir *ir, LLVMValueRef pointer)
{
	const struct variable *variable = provenance_get_variable(ir, pointer);

	return point_into(ir, variable, get_offset(ir, variable, pointer));
}

static void move_private(struct ir *ir, LLVMValueRef call)
{
	struct private_access to = point_at(ir, LLVMGetOperand(call, 0)), from;
	uint64_t size = ir_get_constant(call, 2);

	if (LLVMIsAMemSetInst(call)) {
		LLVMBuildMemSet(ir->builder, to.data, LLVMGetOperand(call, 1), ir_i64(size), 1);
		fill(ir, to.shadow, 0, size);
		return;
	}
	from = point_at(ir, LLVMGetOperand(call, 1));
	LLVMBuildMemMove(ir->builder, to.data, 1, from.data, 1, ir_i64(size));
	LLVMBuildMemMove(ir->builder, to.shadow, 1, from.shadow, 1, ir_i64(size));
	LLVMBuildMemMove(ir->builder, to.origins, 1, from.origins, 1, ir_i64((size + 3) / 4 * 4));
}

/* Arrays and unions are often used in part, and padding of odd sizes looks like an array. */
static void mark_fields(const struct ir *ir, LLVMTypeRef type, char *fields)
{
	if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
		return;
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
		memset(fields, 'y', LLVMStoreSizeOfType(ir->layout, type));
		return;
	}
	if (LLVMIsLiteralStruct(type) || !text_starts_with(LLVMGetStructName(type), "struct."))
		return;
	for (unsigned int i = 0; i < LLVMCountStructElementTypes(type); i++)
		if (LLVMStructGetTypeAtIndex(type, i) != LLVMInt8Type() ||
		    !LLVMIsPackedStruct(type))
			mark_fields(ir, LLVMStructGetTypeAtIndex(type, i),
				    fields + LLVMOffsetOfElement(ir->layout, type, i));
}

static uint32_t describe_fields(struct ir *ir, LLVMValueRef call)
{
	uint64_t size = LLVMIsAConstantInt(LLVMGetOperand(call, 2)) ? ir_get_constant(call, 2) : 0;

	for (unsigned int i = 0; size && size <= MAX_DESCRIBED_SIZE && i < 2; i++) {
		const struct variable *variable =
			provenance_get_variable(ir, LLVMGetOperand(call, i));
		LLVMTypeRef type = variable && variable->data == LLVMGetOperand(call, i)
					   ? variable->type
					   : ir_get_indexed_type(LLVMGetOperand(call, i));
		char fields[MAX_DESCRIBED_SIZE + 1] = "";

		if (!type || ir_size_of(ir, type) != size)
			continue;
		memset(fields, 'n', size);
		mark_fields(ir, type, fields);
		return tables_add_string(ir, fields);
	}
	return 0;
}

static void move_shared(struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
	LLVMValueRef size =
		LLVMBuildZExt(ir->builder, LLVMGetOperand(call, 2), LLVMInt64Type(), "");
	struct abi_site site = {.kind = SITE_STORE,
				.flags = SITE_AGGREGATE,
				.alignment = ir_get_argument_alignment(call, 0)};
	LLVMValueRef access;

	if (LLVMIsAMemSetInst(call)) {
		access = shadow_make_access(ir, to, site);
		runtime_call(ir, RUNTIME_CALL(fill), LLVMVoidType(),
			     VALUES(ir->item, to, access, ir_to_word(ir, from), size));
		return;
	}
	site.name = describe_fields(ir, call);
	access = shadow_make_access(ir, to, site);
	site = (struct abi_site){.kind = SITE_LOAD,
				 .alignment = ir_get_argument_alignment(call, 1)};
	runtime_call(ir, RUNTIME_CALL(copy), LLVMVoidType(),
		     VALUES(ir->item, to, access, from, shadow_make_access(ir, from, site), size));
}

bool check_memory(struct ir *ir, LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		check_access(ir, instruction, LLVMIsAStoreInst(instruction));
		return true;
	}
	if (ir_get_marker(instruction) == MARKER_DECLARE)
		declare(ir, &ir->variables[ir_get_constant(instruction, 0)]);
	else if (!LLVMIsAMemIntrinsic(instruction))
		return false;
	else if (provenance_is_private_move(ir, instruction))
		move_private(ir, instruction);
	else
		move_shared(ir, instruction);
	ir_replace(instruction, NULL);
	return true;
}
