#include "config.h"

#include "testbench/sim/compiler/shadow.h"

#include "testbench/sim/compiler/provenance.h"
#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/signature.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_source(LLVMValueRef instruction)
{
	struct signature signature = signature_parse(ir_get_callee(instruction));
	enum marker marker = ir_get_marker(instruction);

	return LLVMIsALoadInst(instruction) || marker == MARKER_UNSET || marker == MARKER_ATOMIC ||
	       signature_is_in_runtime(&signature);
}

void shadow_find_candidates(struct ir *ir, LLVMValueRef *list)
{
	LLVMValueRef *queue = NULL;
	size_t count = 0;

	FOR_EACH_IN(instruction, list)
	if (is_source(instruction))
		*PUSH(queue, count) = instruction;
	for (size_t next = 0; next < count; next++) {
		LLVMValueRef value = queue[next];

		if (ir_note(ir, value)->may_be_unset || ir_is_own(value))
			continue;
		ir_note(ir, value)->may_be_unset = true;
		for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
			*PUSH(queue, count) = LLVMGetUser(use);
	}
	free(queue);
}

static LLVMTypeRef get_type(const struct ir *ir, LLVMValueRef value)
{
	return ir_get_bits_type(ir, LLVMTypeOf(value));
}

LLVMValueRef shadow_get(struct ir *ir, LLVMValueRef value)
{
	LLVMValueRef shadow = LLVMIsAInstruction(value) ? ir_note(ir, value)->shadow : NULL;

	return shadow ? shadow : LLVMConstNull(get_type(ir, value));
}

LLVMValueRef shadow_get_origin(struct ir *ir, LLVMValueRef value)
{
	const struct note *note = ir_note(ir, value);

	return note->origin ? note->origin : ir_i32(ABI_ORIGIN(note->object, 0));
}

void shadow_set(struct ir *ir, LLVMValueRef value, LLVMValueRef shadow, LLVMValueRef origin)
{
	if (!LLVMIsAInstruction(value))
		return;
	ir_note(ir, value)->shadow = shadow;
	ir_note(ir, value)->origin = origin;
}

void shadow_replace(struct ir *ir, LLVMValueRef instruction, LLVMValueRef value)
{
	LLVMValueRef shadow = shadow_get(ir, instruction),
		     origin = shadow_get_origin(ir, instruction);

	/* The value may be a constant, or have a shadow of its own, so the note needs a new one. */
	value = LLVMBuildFreeze(ir->builder, value, "");
	shadow_set(ir, value, shadow, origin);
	ir_replace(instruction, value);
}

LLVMValueRef shadow_is_set(struct ir *ir, LLVMValueRef value)
{
	return LLVMBuildIsNull(ir->builder, shadow_get(ir, value), "");
}

void shadow_check(struct ir *ir, LLVMValueRef value, enum abi_site_kind kind)
{
	LLVMValueRef shadow = shadow_get(ir, value);

	if (!ir_is_zero(shadow))
		runtime_report_if(ir, ir_any(ir, shadow), (struct abi_site){.kind = kind},
				  LLVMBuildZExt(ir->builder, shadow_get_origin(ir, value),
						LLVMInt64Type(), ""),
				  NULL);
}

LLVMValueRef shadow_get_provenance(struct ir *ir, LLVMValueRef pointer)
{
	uint32_t object = provenance_get_object(ir, pointer);
	LLVMValueRef origin = shadow_get_origin(ir, pointer), rest;

	if (object)
		return ir_i32(ABI_ORIGIN(object, 0));
	rest = LLVMBuildAnd(ir->builder, origin, ir_i32(~ABI_ORIGIN(ABI_MAX_OBJECTS, 0)), "");
	return ir_select(ir, LLVMBuildIsNull(ir->builder, rest, ""), origin, ir_i32(0));
}

LLVMValueRef shadow_make_access(struct ir *ir, LLVMValueRef pointer, struct abi_site site)
{
	shadow_check(ir, pointer, SITE_UNINITIALISED_ADDRESS);
	return ir_or(ir, shadow_get_provenance(ir, pointer), ir_i32(tables_add_site(ir, site)));
}

/* Each lane of @p type is wholly uninitialised if any of that lane is; or of any, if they differ in
 * number. */
static LLVMValueRef smear(struct ir *ir, LLVMValueRef shadow, LLVMTypeRef type)
{
	if (ir_is_zero(shadow))
		return LLVMConstNull(type);
	if (LLVMGetTypeKind(type) == LLVMGetTypeKind(LLVMTypeOf(shadow)) &&
	    ir_count_lanes(type) == ir_count_lanes(LLVMTypeOf(shadow)))
		return LLVMBuildSExt(ir->builder, LLVMBuildIsNotNull(ir->builder, shadow, ""), type,
				     "");
	return ir_select(ir, ir_any(ir, shadow), LLVMConstAllOnes(type), LLVMConstNull(type));
}

static int count_operands(LLVMValueRef instruction)
{
	return LLVMIsACallInst(instruction) ? (int)LLVMGetNumArgOperands(instruction)
					    : LLVMGetNumOperands(instruction);
}

/* That of the last operand that is uninitialised, or else that of the first. */
static LLVMValueRef combine_origins(struct ir *ir, LLVMValueRef instruction)
{
	LLVMValueRef origin = NULL;

	for (int i = 0; i < count_operands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i),
			     shadow = shadow_get(ir, operand);

		if (!origin && (!ir_is_zero(shadow) || ir_is_pointer(instruction)))
			origin = shadow_get_origin(ir, operand);
		else if (!ir_is_zero(shadow))
			origin = ir_select(ir, ir_any(ir, shadow), shadow_get_origin(ir, operand),
					   origin);
	}
	return origin ? origin : ir_i32(0);
}

static LLVMValueRef smear_operands(struct ir *ir, LLVMValueRef instruction, int first)
{
	LLVMTypeRef type = get_type(ir, instruction);
	LLVMValueRef alike = LLVMConstNull(type), shadow = alike;

	for (int i = first; i < count_operands(instruction); i++) {
		LLVMValueRef part = shadow_get(ir, LLVMGetOperand(instruction, i));

		if (LLVMTypeOf(part) == type)
			alike = ir_or(ir, alike, part);
		else
			shadow = ir_or(ir, shadow, smear(ir, part, type));
	}
	return ir_or(ir, shadow, smear(ir, alike, type));
}

/* The same operation on the shadows of its first @p count operands, and on its other operands. */
static LLVMValueRef repeat_on_shadows(struct ir *ir, LLVMValueRef instruction, int count)
{
	LLVMValueRef copy = LLVMInstructionClone(instruction);

	for (int i = 0; i < count; i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);

		LLVMSetOperand(copy, i,
			       LLVMBuildBitCast(ir->builder, shadow_get(ir, operand),
						LLVMTypeOf(operand), ""));
	}
	LLVMInsertIntoBuilder(ir->builder, copy);
	return ir_or(ir, LLVMBuildBitCast(ir->builder, copy, get_type(ir, instruction), ""),
		     smear_operands(ir, instruction, count));
}

static LLVMValueRef propagate_call(struct ir *ir, LLVMValueRef call)
{
	struct signature signature = signature_parse(ir_get_callee(call));
	const char *name = signature.name;
	LLVMTypeRef type = get_type(ir, call);

	if (!strcmp(name, "shuffle") || !strcmp(name, "rotate"))
		return repeat_on_shadows(ir, call, 1);
	if (!strcmp(name, "select") || !strcmp(name, "bitselect") || !strcmp(name, "shuffle2") ||
	    !strcmp(name, "upsample"))
		return repeat_on_shadows(ir, call, 2);
	if (text_ends_with(name, "normalize"))
		return smear(ir, ir_any(ir, shadow_get(ir, LLVMGetOperand(call, 0))), type);
	if (!strcmp(name, "cross")) {
		LLVMValueRef used = LLVMConstAllOnes(type);

		if (ir_count_lanes(type) == 4)
			used = LLVMBuildInsertElement(ir->builder, used,
						      LLVMConstNull(LLVMGetElementType(type)),
						      ir_i32(3), "");
		return ir_and(
			ir,
			smear(ir, ir_any(ir, ir_and(ir, smear_operands(ir, call, 0), used)), type),
			used);
	}
	return smear_operands(ir, call, 0);
}

/* A lane that the shuffle leaves undefined is only the padding of a vector of three. */
static LLVMValueRef propagate_shuffle(struct ir *ir, LLVMValueRef shuffle, LLVMValueRef a,
				      LLVMValueRef b)
{
	unsigned int count = LLVMGetNumMaskElements(shuffle);
	LLVMTypeRef lane = LLVMGetElementType(LLVMTypeOf(a));
	LLVMValueRef *mask = xcalloc(2 * (size_t)count, sizeof(*mask)), *kept = mask + count,
		     shadow;

	for (unsigned int i = 0; i < count; i++) {
		bool is_undefined = LLVMGetMaskValue(shuffle, i) == LLVMGetUndefMaskElem();

		mask[i] = ir_i32(is_undefined ? 0 : LLVMGetMaskValue(shuffle, i));
		kept[i] = is_undefined ? LLVMConstNull(lane) : LLVMConstAllOnes(lane);
	}
	shadow = ir_and(ir,
			LLVMBuildShuffleVector(ir->builder, a, b, LLVMConstVector(mask, count), ""),
			LLVMConstVector(kept, count));
	free(mask);
	return shadow;
}

/* Two values are known to differ if their initialised bits do. */
static LLVMValueRef propagate_equality(struct ir *ir, LLVMValueRef x, LLVMValueRef y,
				       LLVMValueRef unset)
{
	LLVMValueRef known = LLVMBuildAnd(ir->builder, LLVMBuildXor(ir->builder, x, y, ""),
					  LLVMBuildNot(ir->builder, unset, ""), "");

	return ir_and(ir, LLVMBuildIsNotNull(ir->builder, unset, ""),
		      LLVMBuildIsNull(ir->builder, known, ""));
}

/* A factor that is zero hides the other. */
static LLVMValueRef unless_zero(struct ir *ir, LLVMValueRef shadow, LLVMValueRef factor)
{
	if (ir_is_zero(shadow))
		return shadow;
	return ir_and(ir, shadow,
		      smear(ir, ir_or(ir, factor, shadow_get(ir, factor)), LLVMTypeOf(shadow)));
}

static LLVMValueRef propagate_binary(struct ir *ir, LLVMValueRef instruction)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	LLVMValueRef x = LLVMGetOperand(instruction, 0), y = LLVMGetOperand(instruction, 1);
	LLVMValueRef a = shadow_get(ir, x), b = shadow_get(ir, y);

	switch (opcode) {
	case LLVMAdd:
	case LLVMSub:
	case LLVMXor:
		return ir_or(ir, a, b);
	case LLVMMul:
		return ir_or(ir, unless_zero(ir, a, y), unless_zero(ir, b, x));
	case LLVMOr:
		x = LLVMBuildNot(builder, x, "");
		y = LLVMBuildNot(builder, y, "");
		/* fall through */
	case LLVMAnd:
		return ir_or(ir, ir_and(ir, a, ir_or(ir, b, y)), ir_and(ir, b, x));
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
		return ir_or(ir, ir_is_zero(a) ? a : LLVMBuildBinOp(builder, opcode, a, y, ""),
			     smear(ir, b, LLVMTypeOf(b)));
	case LLVMICmp:
		if (LLVMGetICmpPredicate(instruction) <= LLVMIntNE && !ir_is_pointer(x))
			return propagate_equality(ir, x, y, ir_or(ir, a, b));
		break;
	case LLVMExtractElement:
		return ir_or(ir, LLVMBuildExtractElement(builder, a, y, ""),
			     smear_operands(ir, instruction, 1));
	case LLVMInsertElement:
		return ir_or(
			ir,
			LLVMBuildInsertElement(builder, a, b, LLVMGetOperand(instruction, 2), ""),
			smear_operands(ir, instruction, 2));
	case LLVMShuffleVector:
		return propagate_shuffle(ir, instruction, a, b);
	case LLVMSelect:
		return ir_or(ir,
			     ir_select(ir, x, b, shadow_get(ir, LLVMGetOperand(instruction, 2))),
			     smear(ir, a, LLVMTypeOf(b)));
	default:
		break;
	}
	return smear_operands(ir, instruction, 0);
}

static LLVMValueRef propagate(struct ir *ir, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

	if (opcode == LLVMCall)
		return propagate_call(ir, instruction);
	if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt ||
	    opcode == LLVMBitCast)
		return LLVMBuildCast(ir->builder, opcode,
				     shadow_get(ir, LLVMGetOperand(instruction, 0)),
				     get_type(ir, instruction), "");
	return LLVMGetNumOperands(instruction) > 1 ? propagate_binary(ir, instruction)
						   : smear_operands(ir, instruction, 0);
}

static LLVMValueRef propagate_origin(struct ir *ir, LLVMValueRef instruction, LLVMValueRef shadow)
{
	LLVMValueRef first = LLVMGetOperand(instruction, 0), pointer;

	if (LLVMIsASelectInst(instruction) && ir_count_lanes(LLVMTypeOf(first)) == 1)
		return ir_select(ir, shadow_get(ir, first), shadow_get_origin(ir, first),
				 ir_select(ir, first,
					   shadow_get_origin(ir, LLVMGetOperand(instruction, 1)),
					   shadow_get_origin(ir, LLVMGetOperand(instruction, 2))));
	if (!LLVMIsAIntToPtrInst(instruction))
		return combine_origins(ir, instruction);
	pointer = provenance_find_pointer(first);
	return ir_select(ir, ir_any(ir, shadow), shadow_get_origin(ir, first),
			 pointer ? shadow_get_origin(ir, pointer) : ir_i32(0));
}

void shadow_propagate(struct ir *ir, LLVMValueRef instruction)
{
	bool may_be_unset = ir_note(ir, instruction)->may_be_unset;
	LLVMValueRef shadow;

	if (LLVMTypeOf(instruction) == LLVMVoidType() ||
	    (!may_be_unset && !ir_is_pointer(instruction)))
		return;
	shadow = LLVMConstNull(get_type(ir, instruction));
	if (LLVMIsAPHINode(instruction)) {
		LLVMPositionBuilderBefore(ir->builder, instruction);
		if (may_be_unset)
			shadow = ir_own(LLVMBuildPhi(ir->builder, LLVMTypeOf(shadow), ""));
		shadow_set(ir, instruction, shadow,
			   ir_own(LLVMBuildPhi(ir->builder, LLVMInt32Type(), "")));
		return;
	}
	if (may_be_unset)
		shadow = propagate(ir, instruction);
	shadow_set(ir, instruction, shadow, propagate_origin(ir, instruction, shadow));
}

void shadow_finish_phi(struct ir *ir, LLVMValueRef phi)
{
	const struct note *note = ir_note(ir, phi);

	for (unsigned int i = 0; note->origin && i < LLVMCountIncoming(phi); i++) {
		LLVMValueRef value = LLVMGetIncomingValue(phi, i);
		LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);

		if (note->may_be_unset)
			LLVMAddIncoming(note->shadow, &(LLVMValueRef){shadow_get(ir, value)},
					&block, 1);
		LLVMAddIncoming(note->origin, &(LLVMValueRef){shadow_get_origin(ir, value)}, &block,
				1);
	}
}
