/* The commonest equivalent mutant is `<` for `<=` in a minimum, a maximum or a clamp. */
#include "config.h"

#include "testbench/sim/compiler/mutation/mutant.h"

#define MAX_DEPTH 12

static LLVMValueRef strip_casts(LLVMValueRef value)
{
	while (LLVMIsACastInst(value))
		value = LLVMGetOperand(value, 0);
	return value;
}

/* Each use of a variable is a load of its own here. */
static bool is_same(LLVMValueRef a, LLVMValueRef b, int depth)
{
	a = strip_casts(a);
	b = strip_casts(b);
	if (LLVMIsAConstantInt(a) && LLVMIsAConstantInt(b))
		return LLVMConstIntGetZExtValue(a) == LLVMConstIntGetZExtValue(b);
	if (a == b || (ir_is_zero(a) && ir_is_zero(b)))
		return true;
	if (depth == MAX_DEPTH || !LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) ||
	    LLVMIsAPHINode(a) || LLVMIsAAllocaInst(a) ||
	    LLVMGetInstructionOpcode(a) != LLVMGetInstructionOpcode(b) ||
	    LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
		return false;
	for (int i = 0; i < LLVMGetNumOperands(a); i++)
		if (!is_same(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth + 1))
			return false;
	return true;
}

static bool are_operands(LLVMValueRef comparison, LLVMValueRef x, LLVMValueRef y)
{
	LLVMValueRef a = LLVMGetOperand(comparison, 0), b = LLVMGetOperand(comparison, 1);

	return (is_same(a, x, 0) && is_same(b, y, 0)) || (is_same(a, y, 0) && is_same(b, x, 0));
}

/* Where the block always goes next, or NULL. */
static LLVMBasicBlockRef get_next(LLVMBasicBlockRef block)
{
	LLVMValueRef end = LLVMGetBasicBlockTerminator(block);

	return LLVMGetNumSuccessors(end) == 1 ? LLVMGetSuccessor(end, 0) : NULL;
}

/* NULL unless it has exactly one, and calls none of the program's functions. */
static LLVMValueRef find_only_store(LLVMBasicBlockRef block)
{
	LLVMValueRef store = NULL;

	for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
	     each = LLVMGetNextInstruction(each)) {
		if ((LLVMIsAStoreInst(each) && store) ||
		    (*ir_get_callee(each) && !LLVMIsDeclaration(LLVMGetCalledValue(each))))
			return NULL;
		store = LLVMIsAStoreInst(each) ? each : store;
	}
	return store;
}

/* As in `if (a > b) b = a;`. */
static bool stores_one_in_other(LLVMValueRef comparison, LLVMValueRef store)
{
	for (int i = 0; i < 2; i++) {
		LLVMValueRef target = strip_casts(LLVMGetOperand(comparison, i));

		if (LLVMIsALoadInst(target) &&
		    is_same(LLVMGetOperand(target, 0), LLVMGetOperand(store, 1), 0) &&
		    is_same(LLVMGetOperand(comparison, !i), LLVMGetOperand(store, 0), 0))
			return true;
	}
	return false;
}

bool mutants_is_min_or_max(LLVMValueRef comparison)
{
	LLVMValueRef user = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(comparison));

	if (!LLVMIsABranchInst(user) || LLVMGetOperand(user, 0) != comparison)
		return false;

	LLVMBasicBlockRef yes = LLVMGetSuccessor(user, 0), no = LLVMGetSuccessor(user, 1);
	LLVMValueRef first = find_only_store(yes), second = find_only_store(no);

	if (!get_next(yes))
		return false;
	if (get_next(yes) == no)
		return first && stores_one_in_other(comparison, first);
	if (get_next(yes) != get_next(no))
		return false;
	if (first && second)
		return is_same(LLVMGetOperand(first, 1), LLVMGetOperand(second, 1), 0) &&
		       are_operands(comparison, LLVMGetOperand(first, 0),
				    LLVMGetOperand(second, 0));

	LLVMValueRef phi = LLVMGetFirstInstruction(get_next(yes));

	return LLVMIsAPHINode(phi) && LLVMCountIncoming(phi) == 2 &&
	       are_operands(comparison, LLVMGetIncomingValue(phi, 0), LLVMGetIncomingValue(phi, 1));
}
