#include "config.h"

#include "testbench/sim/compiler/ir.h"

#include "testbench/sim/compiler/module.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define MARKER_PREFIX "sim.marker."

static struct note **probe(struct note **notes, size_t room, const void *key)
{
	size_t i = (uintptr_t)key * 0x9e3779b97f4a7c15ULL >> 32;

	while (notes[i & (room - 1)] && notes[i & (room - 1)]->key != key)
		i++;
	return &notes[i & (room - 1)];
}

struct note *ir_note(struct ir *ir, const void *key)
{
	struct note **slot;

	if (2 * ir->n_notes >= ir->notes_room) {
		size_t room = ir->notes_room ? 4 * ir->notes_room : 1024;
		struct note **notes = xcalloc(room, sizeof(*notes));

		for (size_t i = 0; i < ir->notes_room; i++)
			if (ir->notes[i])
				*probe(notes, room, ir->notes[i]->key) = ir->notes[i];
		free(ir->notes);
		ir->notes = notes;
		ir->notes_room = room;
	}
	slot = probe(ir->notes, ir->notes_room, key);
	if (!*slot) {
		*slot = xmemdup(&(struct note){.key = key}, sizeof(**slot));
		ir->n_notes++;
	}
	return *slot;
}

void ir_drop_notes(struct ir *ir)
{
	for (size_t i = 0; i < ir->notes_room; i++)
		free(ir->notes[i]);
	free(ir->notes);
	ir->notes = NULL;
	ir->n_notes = ir->notes_room = 0;
}

LLVMValueRef *ir_list(const struct ir *ir)
{
	LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(ir->function);
	LLVMValueRef *list = NULL;
	size_t count = 0;

	for (size_t i = 1; block; i++) {
		for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
		     each = LLVMGetNextInstruction(each))
			*PUSH(list, count) = each;
		if (ir->blocks)
			block = i < ir->n_blocks ? ir->blocks[i] : NULL;
		else
			block = LLVMGetNextBasicBlock(block);
	}
	*PUSH(list, count) = NULL;
	return list;
}

/* A call that can be inlined must have a location, if only that of the function. */
static void take_location(struct ir *ir, LLVMValueRef instruction)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
	LLVMMetadataRef subprogram = LLVMGetSubprogram(ir->function);

	if (!location && subprogram)
		location = LLVMDIBuilderCreateDebugLocation(LLVMGetGlobalContext(), 0, 0,
							    subprogram, NULL);
	LLVMSetCurrentDebugLocation2(ir->builder, location);
}

void ir_go_before(struct ir *ir, LLVMValueRef instruction)
{
	LLVMValueRef place = instruction;

	while (LLVMIsAPHINode(place))
		place = LLVMGetNextInstruction(place);
	LLVMPositionBuilderBefore(ir->builder, place);
	take_location(ir, instruction);
}

void ir_go_after(struct ir *ir, LLVMValueRef instruction)
{
	ir_go_before(ir, LLVMGetNextInstruction(instruction));
	take_location(ir, instruction);
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef value)
{
	/* Debug info may refer to it, which does not count as a use. */
	if (value && LLVMTypeOf(value) == LLVMTypeOf(instruction))
		LLVMReplaceAllUsesWith(instruction, value);
	else if (LLVMTypeOf(instruction) != LLVMVoidType())
		LLVMReplaceAllUsesWith(instruction, LLVMGetUndef(LLVMTypeOf(instruction)));
	/* It is not deleted, so that no other value gets its address, and with that its note. */
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);

		if (operand && LLVMGetTypeKind(LLVMTypeOf(operand)) != LLVMMetadataTypeKind &&
		    !LLVMIsAFunction(operand))
			LLVMSetOperand(instruction, i, LLVMGetUndef(LLVMTypeOf(operand)));
	}
	if (LLVMIsACallInst(instruction))
		LLVMSetOperand(instruction, LLVMGetNumOperands(instruction) - 1,
			       LLVMGetUndef(ir_pointer_type()));
	LLVMInstructionRemoveFromParent(instruction);
}

static unsigned int get_kind(const char *name)
{
	return LLVMGetMDKindID(name, strlen(name));
}

static LLVMValueRef tag(LLVMValueRef value, const char *kind)
{
	if (LLVMIsAInstruction(value))
		LLVMSetMetadata(value, get_kind(kind), LLVMMDNode(NULL, 0));
	return value;
}

LLVMValueRef ir_own(LLVMValueRef instruction)
{
	return tag(instruction, "sim.own");
}

bool ir_is_own(LLVMValueRef value)
{
	return LLVMIsAInstruction(value) && LLVMGetMetadata(value, get_kind("sim.own"));
}

LLVMValueRef ir_call(struct ir *ir, LLVMValueRef callee, LLVMTypeRef result,
		     LLVMValueRef *arguments, size_t count)
{
	LLVMTypeRef *types = xcalloc(count + 1, sizeof(*types));
	LLVMValueRef call;

	for (size_t i = 0; i < count; i++)
		types[i] = LLVMTypeOf(arguments[i]);
	call = LLVMBuildCall2(ir->builder, LLVMFunctionType(result, types, count, false), callee,
			      arguments, count, "");
	free(types);
	return call;
}

LLVMValueRef ir_call_intrinsic(struct ir *ir, const char *name, LLVMTypeRef overload,
			       LLVMValueRef *arguments, size_t count)
{
	LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
		ir->module, LLVMLookupIntrinsicID(name, strlen(name)), &overload, overload != NULL);

	return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(callee), callee, arguments, count,
			      "");
}

/* One declaration serves calls of every type. */
LLVMValueRef ir_add_marker(struct ir *ir, enum marker marker, LLVMTypeRef type,
			   LLVMValueRef *arguments, size_t count)
{
	char name[] = MARKER_PREFIX "?";
	LLVMValueRef callee;

	name[strlen(MARKER_PREFIX)] = (char)('a' + marker);
	callee = LLVMGetNamedFunction(ir->module, name);
	if (!callee)
		callee = LLVMAddFunction(ir->module, name,
					 LLVMFunctionType(LLVMVoidType(), NULL, 0, true));
	return ir_call(ir, callee, type, arguments, count);
}

enum marker ir_get_marker(LLVMValueRef value)
{
	const char *name = ir_get_callee(value);

	return text_starts_with(name, MARKER_PREFIX) ? name[strlen(MARKER_PREFIX)] - 'a'
						     : MARKER_NONE;
}

const char *ir_get_callee(LLVMValueRef value)
{
	if (!LLVMIsACallInst(value) || !LLVMIsAFunction(LLVMGetCalledValue(value)))
		return "";
	return module_get_name(LLVMGetCalledValue(value));
}

LLVMTypeRef ir_pointer_type(void)
{
	return LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0);
}

LLVMValueRef ir_i32(uint64_t number)
{
	return LLVMConstInt(LLVMInt32Type(), (uint32_t)number, false);
}

LLVMValueRef ir_i64(uint64_t number)
{
	return LLVMConstInt(LLVMInt64Type(), number, false);
}

uint64_t ir_get_constant(LLVMValueRef instruction, unsigned int operand)
{
	return LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, operand));
}

bool ir_is_zero(LLVMValueRef value)
{
	return LLVMIsAConstant(value) && LLVMIsNull(value);
}

bool ir_is_pointer(LLVMValueRef value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

unsigned int ir_get_space(LLVMValueRef pointer)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

uint64_t ir_size_of(const struct ir *ir, LLVMTypeRef type)
{
	return LLVMABISizeOfType(ir->layout, type);
}

unsigned int ir_count_lanes(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef ir_get_lane_type(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

LLVMTypeRef ir_make_lanes(LLVMTypeRef lane, unsigned int count)
{
	return count == 1 ? lane : LLVMVectorType(lane, count);
}

LLVMValueRef ir_splat(struct ir *ir, LLVMValueRef scalar, unsigned int count)
{
	LLVMValueRef none = LLVMGetUndef(ir_make_lanes(LLVMTypeOf(scalar), count));

	if (count == 1)
		return scalar;
	return LLVMBuildShuffleVector(
		ir->builder, LLVMBuildInsertElement(ir->builder, none, scalar, ir_i32(0), ""), none,
		LLVMConstNull(LLVMVectorType(LLVMInt32Type(), count)), "");
}

LLVMTypeRef ir_get_bits_type(const struct ir *ir, LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);
	LLVMTypeRef lane;

	if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
		return LLVMInt1Type();
	lane = LLVMIntType(LLVMSizeOfTypeInBits(ir->layout, ir_get_lane_type(type)));
	return kind == LLVMVectorTypeKind ? LLVMVectorType(lane, LLVMGetVectorSize(type)) : lane;
}

LLVMValueRef ir_to_integer(struct ir *ir, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMIntType(LLVMSizeOfTypeInBits(ir->layout, LLVMTypeOf(value)));

	if (ir_is_pointer(value))
		return LLVMBuildPtrToInt(ir->builder, value, type, "");
	return LLVMBuildBitCast(ir->builder, value, type, "");
}

LLVMValueRef ir_from_integer(struct ir *ir, LLVMValueRef integer, LLVMTypeRef type)
{
	integer = LLVMBuildIntCast2(ir->builder, integer,
				    LLVMIntType(LLVMSizeOfTypeInBits(ir->layout, type)), false, "");
	if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
		return LLVMBuildIntToPtr(ir->builder, integer, type, "");
	return LLVMBuildBitCast(ir->builder, integer, type, "");
}

LLVMValueRef ir_to_word(struct ir *ir, LLVMValueRef value)
{
	return LLVMBuildZExt(ir->builder, ir_to_integer(ir, value), LLVMInt64Type(), "");
}

LLVMValueRef ir_select(struct ir *ir, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
	if (yes == no || ir_is_zero(condition))
		return no;
	return LLVMIsAConstantInt(condition) ? yes
					     : LLVMBuildSelect(ir->builder, condition, yes, no, "");
}

LLVMValueRef ir_or(struct ir *ir, LLVMValueRef a, LLVMValueRef b)
{
	if (ir_is_zero(a) || a == b)
		return b;
	return ir_is_zero(b) ? a : LLVMBuildOr(ir->builder, a, b, "");
}

LLVMValueRef ir_and(struct ir *ir, LLVMValueRef a, LLVMValueRef b)
{
	if (ir_is_zero(a) || a == b)
		return a;
	return ir_is_zero(b) ? b : LLVMBuildAnd(ir->builder, a, b, "");
}

LLVMValueRef ir_any(struct ir *ir, LLVMValueRef value)
{
	if (ir_is_zero(value))
		return LLVMConstNull(LLVMInt1Type());
	value = ir_to_integer(ir, value);
	return LLVMTypeOf(value) == LLVMInt1Type() ? value
						   : LLVMBuildIsNotNull(ir->builder, value, "");
}

LLVMValueRef ir_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes)
{
	return ir_is_zero(bytes)
		       ? pointer
		       : ir_own(LLVMBuildGEP2(builder, LLVMInt8Type(), pointer, &bytes, 1, ""));
}

LLVMValueRef ir_add_alloca(struct ir *ir, uint64_t size)
{
	LLVMValueRef alloca =
		LLVMBuildAlloca(ir->prologue, LLVMArrayType(LLVMInt8Type(), size), "");

	LLVMSetAlignment(alloca, ABI_MAX_VALUE);
	return ir_own(alloca);
}

LLVMValueRef ir_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base, uint64_t offset)
{
	LLVMValueRef load =
		LLVMBuildLoad2(builder, type, ir_offset(builder, base, ir_i64(offset)), "");

	LLVMSetAlignment(load, 1);
	return ir_own(load);
}

LLVMValueRef ir_load_fixed(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base,
			   uint64_t offset)
{
	return tag(ir_load(builder, type, base, offset), "invariant.load");
}

void ir_store(struct ir *ir, LLVMValueRef value, LLVMValueRef base, uint64_t offset)
{
	LLVMSetAlignment(ir_own(LLVMBuildStore(ir->builder, value,
					       ir_offset(ir->builder, base, ir_i64(offset)))),
			 1);
}

LLVMTypeRef ir_get_indexed_type(LLVMValueRef gep)
{
	LLVMTypeRef type;

	if (!LLVMIsAGetElementPtrInst(gep) &&
	    !(LLVMIsAConstantExpr(gep) && LLVMGetConstOpcode(gep) == LLVMGetElementPtr))
		return NULL;
	type = LLVMGetGEPSourceElementType(gep);
	for (int i = 2; i < LLVMGetNumOperands(gep); i++)
		type = LLVMGetTypeKind(type) == LLVMStructTypeKind
			       ? LLVMStructGetTypeAtIndex(type, ir_get_constant(gep, i))
			       : LLVMGetElementType(type);
	return type;
}

uint64_t ir_get_argument_alignment(LLVMValueRef call, unsigned int index)
{
	LLVMAttributeRef attribute =
		LLVMGetCallSiteEnumAttribute(call, index + 1, module_get_attribute_kind("align"));

	return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

LLVMValueRef ir_get_metadata_operand(LLVMValueRef node, unsigned int index)
{
	unsigned int count = node ? LLVMGetMDNodeNumOperands(node) : 0;
	LLVMValueRef *operands, operand;

	if (index >= count)
		return NULL;
	operands = xcalloc(count, sizeof(*operands));
	LLVMGetMDNodeOperands(node, operands);
	operand = operands[index];
	free(operands);
	return operand;
}

char *ir_get_metadata_text(LLVMValueRef node, unsigned int index)
{
	LLVMValueRef operand = ir_get_metadata_operand(node, index);
	unsigned int length = 0;
	const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;

	return text_format("%.*s", (int)length, text ? text : "");
}
