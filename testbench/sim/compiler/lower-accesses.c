#include "config.h"

#include "testbench/sim/compiler/lower.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void add_index_marker(struct ir *ir, enum abi_site_kind kind, const char *name,
			     LLVMValueRef index, uint64_t length)
{
	ir_add_marker(ir, MARKER_INDEX, LLVMVoidType(),
		      VALUES(ir_i32(kind), ir_i32(tables_add_string(ir, name)),
			     LLVMBuildIntCast2(ir->builder, index, LLVMInt64Type(), true, ""),
			     ir_i64(length)));
}

static LLVMValueRef get_only_user(LLVMValueRef value)
{
	LLVMUseRef use = LLVMGetFirstUse(value);

	return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

/* The lanes that a shuffle takes from its first operand; if @p in_place, only to leave them where
 * they are. */
static uint32_t list_taken_lanes(LLVMValueRef shuffle, unsigned int lanes, bool in_place)
{
	uint32_t taken = 0;

	for (unsigned int i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
		unsigned int lane = LLVMGetMaskValue(shuffle, i);

		if (lane < lanes && (!in_place || lane == i))
			taken |= 1u << lane;
	}
	return taken;
}

/* Makes the access of some lanes that follow each other, in place of that of the whole vector. */
static LLVMValueRef access_lanes(struct ir *ir, LLVMValueRef access, LLVMValueRef vector,
				 LLVMValueRef first, unsigned int count)
{
	bool is_store = LLVMIsAStoreInst(access);
	LLVMTypeRef lane = LLVMGetElementType(LLVMTypeOf(vector)),
		    type = ir_make_lanes(lane, count);
	LLVMValueRef pointer =
		LLVMBuildGEP2(ir->builder, lane, LLVMGetOperand(access, is_store), &first, 1, "");
	LLVMValueRef part = is_store ? LLVMGetUndef(type)
				     : LLVMBuildLoad2(ir->builder, type, pointer, ""),
		     made = part;
	unsigned int alignment = LLVMGetAlignment(access);

	for (unsigned int i = 0; i < count; i++) {
		LLVMValueRef place = LLVMBuildAdd(ir->builder, first,
						  LLVMConstInt(LLVMTypeOf(first), i, false), "");

		if (is_store) {
			LLVMValueRef value =
				LLVMBuildExtractElement(ir->builder, vector, place, "");

			part = count == 1 ? value
					  : LLVMBuildInsertElement(ir->builder, part, value,
								   ir_i32(i), "");
		} else {
			vector = LLVMBuildInsertElement(
				ir->builder, vector,
				count == 1
					? part
					: LLVMBuildExtractElement(ir->builder, part, ir_i32(i), ""),
				place, "");
		}
	}
	if (is_store)
		made = LLVMBuildStore(ir->builder, part, pointer);
	LLVMSetAlignment(made, ir_is_zero(first) || alignment < ir_size_of(ir, lane)
				       ? alignment
				       : ir_size_of(ir, lane));
	LLVMSetVolatile(made, LLVMGetVolatile(access));
	return vector;
}

static LLVMValueRef access_set(struct ir *ir, LLVMValueRef access, LLVMValueRef vector,
			       uint32_t lanes)
{
	while (lanes) {
		unsigned int first = __builtin_ctz(lanes), count = __builtin_ctz(~(lanes >> first));

		vector = access_lanes(ir, access, vector, ir_i32(first), count);
		lanes &= ~0u << (first + count);
	}
	return vector;
}

static bool is_overwritten(LLVMValueRef load)
{
	LLVMValueRef next = LLVMGetNextInstruction(load);

	while (LLVMIsAShuffleVectorInst(next))
		next = LLVMGetNextInstruction(next);
	return LLVMIsAStoreInst(next) && LLVMGetOperand(next, 1) == LLVMGetOperand(load, 0);
}

/* Clang loads the whole vector to read a component, and stores all of it back to change one. */
static void narrow(struct ir *ir, LLVMValueRef load)
{
	LLVMValueRef user = get_only_user(load), store = user ? get_only_user(user) : NULL;
	LLVMValueRef none = LLVMConstNull(LLVMTypeOf(load));
	unsigned int lanes = ir_count_lanes(LLVMTypeOf(load));
	uint32_t all = (1u << lanes) - 1;

	/* Even where every component is replaced. */
	if (!LLVMGetFirstUse(load) && !LLVMGetVolatile(load) && is_overwritten(load)) {
		ir_replace(load, NULL);
		return;
	}
	if (!user || lanes > 16 || !LLVMGetNumOperands(user) || LLVMGetOperand(user, 0) != load)
		return;
	if (store && LLVMIsAStoreInst(store) &&
	    LLVMGetOperand(store, 1) == LLVMGetOperand(load, 0) &&
	    LLVMTypeOf(user) == LLVMTypeOf(load) &&
	    (LLVMIsAInsertElementInst(user) || LLVMIsAShuffleVectorInst(user))) {
		if (LLVMIsAShuffleVectorInst(user) &&
		    list_taken_lanes(user, lanes, true) != list_taken_lanes(user, lanes, false))
			return;
		ir_go_before(ir, store);
		if (LLVMIsAInsertElementInst(user))
			access_lanes(ir, store, user, LLVMGetOperand(user, 2), 1);
		else
			access_set(ir, store, user, all & ~list_taken_lanes(user, lanes, true));
		ir_replace(store, NULL);
		ir_replace(load, none);
		return;
	}
	ir_go_before(ir, load);
	if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1)))
		ir_replace(load, access_lanes(ir, load, none, LLVMGetOperand(user, 1), 1));
	else if (LLVMIsAShuffleVectorInst(user) && list_taken_lanes(user, lanes, false) != all)
		ir_replace(load, access_set(ir, load, none, list_taken_lanes(user, lanes, false)));
}

/* LLVM makes the names of values unique with a suffix, which the source lacks. */
static char *name_member(struct ir *ir, LLVMValueRef gep)
{
	const char *line = tables_get_line(ir),
		   *whole = LLVMIsAInstruction(gep) ? module_get_name(gep) : "";
	size_t length = strcspn(whole, ".");
	char *name = text_format("%.*s", (int)length, whole);

	while (length && isdigit((unsigned char)name[length - 1]) && !strstr(line, name))
		name[--length] = '\0';
	return length ? name : text_format("of a struct");
}

static LLVMTypeRef get_container(LLVMValueRef base)
{
	if (LLVMIsAGlobalVariable(base))
		return LLVMGlobalGetValueType(base);
	return ir_get_indexed_type(base) ? LLVMGetGEPSourceElementType(base) : NULL;
}

/* Only a subscript that leads straight to the access counts: a pointer may leave and come back. */
static void mark_subscripts(struct ir *ir, LLVMValueRef pointer)
{
	for (; LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 3;
	     pointer = LLVMGetOperand(pointer, 0)) {
		LLVMTypeRef array = LLVMGetGEPSourceElementType(pointer);
		LLVMValueRef base = LLVMGetOperand(pointer, 0), index = LLVMGetOperand(pointer, 2);
		LLVMTypeRef container = get_container(base);

		if (LLVMGetTypeKind(array) != LLVMArrayTypeKind || !container ||
		    container == array || LLVMGetArrayLength(array) <= 1)
			continue;
		/* A union's array has no address computation of its own, and row 0 stands for all
		 * rows. */
		if (LLVMGetTypeKind(container) == LLVMStructTypeKind &&
		    !LLVMIsLiteralStruct(container) &&
		    (LLVMIsAGlobalVariable(base) || ir_get_indexed_type(base) == array))
			add_index_marker(ir, SITE_MEMBER_INDEX, name_member(ir, base), index,
					 LLVMGetArrayLength(array));
		else if (LLVMIsAInstruction(base) && ir_get_indexed_type(base) == array &&
			 !ir_is_zero(LLVMGetOperand(base, LLVMGetNumOperands(base) - 1)))
			add_index_marker(ir, SITE_ROW_INDEX, "an array", index,
					 LLVMGetArrayLength(array));
	}
}

void lower_accesses(struct ir *ir)
{
	FOR_EACH_IN(instruction, ir_list(ir))
	{
		if (ir_is_own(instruction) || !LLVMGetInstructionParent(instruction))
			continue;
		ir_go_before(ir, instruction);
		if (LLVMIsAStoreInst(instruction)) {
			mark_subscripts(ir, LLVMGetOperand(instruction, 1));
		} else if (ir_get_marker(instruction) == MARKER_ATOMIC) {
			mark_subscripts(ir, LLVMGetOperand(instruction, ATOMIC_POINTER));
		} else if (LLVMIsAMemCpyInst(instruction)) {
			mark_subscripts(ir, LLVMGetOperand(instruction, 0));
			mark_subscripts(ir, LLVMGetOperand(instruction, 1));
		} else if (LLVMIsALoadInst(instruction)) {
			mark_subscripts(ir, LLVMGetOperand(instruction, 0));
			if (ir_count_lanes(LLVMTypeOf(instruction)) > 1 &&
			    ir_get_space(LLVMGetOperand(instruction, 0)) != SPACE_PRIVATE)
				narrow(ir, instruction);
		}
	}
}
