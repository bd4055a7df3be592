#include "config.h"

#include "testbench/sim/compiler/check-arithmetic.h"

#include "testbench/sim/compiler/runtime-calls.h"
#include "testbench/sim/compiler/shadow.h"
#include "testbench/sim/compiler/signature.h"
#include "testbench/sim/compiler/tables.h"
#include "util/text.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

static LLVMValueRef make_constant(struct ir *ir, LLVMTypeRef type, uint64_t number)
{
	LLVMTypeRef lane = ir_get_lane_type(type);
	unsigned int width = LLVMGetIntTypeWidth(lane);

	return ir_splat(
		ir, LLVMConstInt(lane, width < 64 ? number & ((1ULL << width) - 1) : number, false),
		ir_count_lanes(type));
}

static LLVMValueRef compare(struct ir *ir, LLVMValueRef value, LLVMIntPredicate predicate,
			    uint64_t number)
{
	return LLVMBuildICmp(ir->builder, predicate, value,
			     make_constant(ir, LLVMTypeOf(value), number), "");
}

/* The lane of @p value that is the first where @p is_bad holds, as the runtime takes a number. */
static LLVMValueRef pick_lane(struct ir *ir, LLVMValueRef value, LLVMValueRef is_bad,
			      bool is_signed)
{
	if (ir_count_lanes(LLVMTypeOf(value)) > 1) {
		LLVMValueRef mask =
			LLVMBuildZExt(ir->builder, ir_to_integer(ir, is_bad), LLVMInt64Type(), "");

		value = LLVMBuildExtractElement(
			ir->builder, value,
			ir_call_intrinsic(ir, "llvm.cttz", LLVMInt64Type(),
					  VALUES(mask, LLVMConstNull(LLVMInt1Type()))),
			"");
	}
	if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind)
		return LLVMBuildIntCast2(ir->builder, value, LLVMInt64Type(), is_signed, "");
	return ir_to_integer(ir, LLVMBuildFPCast(ir->builder, value, LLVMDoubleType(), ""));
}

/* What is uninitialised may be anything, and is reported where it matters. */
static void report_lanes(struct ir *ir, LLVMValueRef is_bad, struct abi_site site, LLVMValueRef a,
			 LLVMValueRef b, bool is_signed)
{
	if (ir_is_zero(is_bad))
		return;
	is_bad = ir_and(ir, is_bad, shadow_is_set(ir, a));
	if (b)
		is_bad = ir_and(ir, is_bad, shadow_is_set(ir, b));
	runtime_report_if(ir, ir_any(ir, is_bad), site, pick_lane(ir, a, is_bad, is_signed),
			  b ? pick_lane(ir, b, is_bad, is_signed) : NULL);
}

static uint32_t name_integer(struct ir *ir, LLVMTypeRef type, bool is_signed)
{
	unsigned int width = LLVMGetIntTypeWidth(ir_get_lane_type(type));

	return tables_add_string(ir, text_format("%s%s", is_signed ? "" : "u",
						 width <= 8    ? "char"
						 : width <= 16 ? "short"
						 : width <= 32 ? "int"
							       : "long"));
}

bool must_not_overflow(LLVMValueRef instruction)
{
#if LLVM_VERSION_MAJOR >= 18
	return LLVMGetNSW(instruction);
#else
	/* The flag can only be read in print, which is quick for an instruction that is in no
	 * function. */
	LLVMValueRef copy = LLVMInstructionClone(instruction);
	char *text;
	bool has_flag;

	for (int i = 0; i < 2; i++)
		LLVMSetOperand(copy, i, LLVMGetUndef(LLVMTypeOf(instruction)));
	text = LLVMPrintValueToString(copy);
	has_flag = strstr(text, " nsw ");
	LLVMDisposeMessage(text);
	LLVMDeleteInstruction(copy);
	return has_flag;
#endif
}

static void check_overflow(struct ir *ir, LLVMValueRef instruction, const char *intrinsic,
			   char symbol)
{
	LLVMValueRef a = LLVMGetOperand(instruction, 0), b = LLVMGetOperand(instruction, 1), both;

	if (!must_not_overflow(instruction))
		return;
	both = ir_call_intrinsic(ir, intrinsic, LLVMTypeOf(a), VALUES(a, b));
	report_lanes(ir, LLVMBuildExtractValue(ir->builder, both, 1, ""),
		     (struct abi_site){.kind = SITE_OVERFLOW,
				       .operation = symbol,
				       .name = name_integer(ir, LLVMTypeOf(a), true)},
		     a, b, true);
	shadow_replace(ir, instruction, LLVMBuildExtractValue(ir->builder, both, 0, ""));
}

static void check_division(struct ir *ir, LLVMValueRef instruction, bool is_signed, char symbol)
{
	LLVMValueRef a = LLVMGetOperand(instruction, 0), b = LLVMGetOperand(instruction, 1);
	LLVMTypeRef type = LLVMTypeOf(a);
	LLVMValueRef divisor = LLVMIsAConstantInt(b) ? b : LLVMBuildFreeze(ir->builder, b, "");
	LLVMValueRef dividend = LLVMBuildFreeze(ir->builder, a, ""),
		     is_bad = compare(ir, divisor, LLVMIntEQ, 0);

	report_lanes(ir, is_bad, (struct abi_site){.kind = SITE_DIVISION_BY_ZERO}, b, NULL,
		     is_signed);
	if (is_signed) {
		LLVMValueRef overflows =
			ir_and(ir, compare(ir, divisor, LLVMIntEQ, UINT64_MAX),
			       compare(ir, dividend, LLVMIntEQ,
				       1ULL << (LLVMGetIntTypeWidth(ir_get_lane_type(type)) - 1)));

		report_lanes(ir, overflows,
			     (struct abi_site){.kind = SITE_OVERFLOW,
					       .operation = symbol,
					       .name = name_integer(ir, type, true)},
			     a, b, true);
		is_bad = ir_or(ir, is_bad, overflows);
	}
	divisor = ir_select(ir, is_bad, make_constant(ir, type, 1), divisor);
	shadow_replace(ir, instruction,
		       LLVMBuildBinOp(ir->builder, LLVMGetInstructionOpcode(instruction), dividend,
				      divisor, ""));
}

static void check_conversion(struct ir *ir, LLVMValueRef value, LLVMTypeRef to, bool is_signed)
{
	unsigned int lanes = ir_count_lanes(to), width = LLVMGetIntTypeWidth(ir_get_lane_type(to));
	double top = 2 * (double)(1ULL << (width - 1 - is_signed)), bottom = is_signed ? -top : 0;
	bool is_double = ir_get_lane_type(LLVMTypeOf(value)) == LLVMDoubleType();
	LLVMTypeRef lane = is_double ? LLVMDoubleType() : LLVMFloatType();
	LLVMValueRef real = LLVMBuildFPCast(ir->builder, value, ir_make_lanes(lane, lanes), "");
	/* A fraction below the least integer is cut off, if the type can hold one there. */
	bool has_fractions = !is_signed || width <= (is_double ? 32 : 16);
	LLVMValueRef is_low =
		LLVMBuildFCmp(ir->builder, has_fractions ? LLVMRealULE : LLVMRealULT, real,
			      ir_splat(ir, LLVMConstReal(lane, bottom - has_fractions), lanes), "");
	LLVMValueRef is_high = LLVMBuildFCmp(ir->builder, LLVMRealOGE, real,
					     ir_splat(ir, LLVMConstReal(lane, top), lanes), "");

	report_lanes(
		ir, ir_or(ir, is_low, is_high),
		(struct abi_site){.kind = SITE_CONVERSION, .name = name_integer(ir, to, is_signed)},
		value, NULL, true);
}

static LLVMValueRef exceeds_24_bits(struct ir *ir, LLVMValueRef value, bool is_signed)
{
	if (is_signed)
		value = LLVMBuildAdd(ir->builder, value,
				     make_constant(ir, LLVMTypeOf(value), 1 << 23), "");
	return compare(ir, value, LLVMIntUGE, 1 << 24);
}

static void check_call(struct ir *ir, LLVMValueRef call)
{
	struct signature signature = signature_parse(ir_get_callee(call));
	const char *name = signature.name;

	if (!strcmp(name, "mul24") || !strcmp(name, "mad24")) {
		LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1);
		bool is_signed = signature.types[0].number == NUMBER_SIGNED;

		report_lanes(
			ir,
			ir_or(ir, exceeds_24_bits(ir, a, is_signed),
			      exceeds_24_bits(ir, b, is_signed)),
			(struct abi_site){.kind = SITE_MUL24, .name = tables_add_string(ir, name)},
			a, b, is_signed);
	} else if (text_starts_with(name, "convert_") && !strstr(name, "_sat") &&
		   signature.types[0].number == NUMBER_FLOAT &&
		   LLVMGetTypeKind(ir_get_lane_type(LLVMTypeOf(call))) == LLVMIntegerTypeKind) {
		check_conversion(ir, LLVMGetOperand(call, 0), LLVMTypeOf(call),
				 !text_starts_with(name, "convert_u"));
	}
}

static void check_lane_index(struct ir *ir, LLVMValueRef instruction, unsigned int operand)
{
	LLVMValueRef index = LLVMGetOperand(instruction, operand);
	unsigned int lanes = ir_count_lanes(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
	LLVMValueRef is_bad = compare(ir, index, LLVMIntUGE, lanes);

	shadow_check(ir, index, SITE_UNINITIALISED_ADDRESS);
	if (ir_is_zero(is_bad))
		return;
	runtime_report_if(ir, is_bad,
			  (struct abi_site){.kind = SITE_LANE_INDEX,
					    .name = tables_add_string(ir, "a vector")},
			  LLVMBuildIntCast2(ir->builder, index, LLVMInt64Type(), true, ""),
			  ir_i64(lanes));
	LLVMSetOperand(instruction, operand,
		       ir_select(ir, is_bad, LLVMConstNull(LLVMTypeOf(index)), index));
}

void check_operands(struct ir *ir, LLVMValueRef instruction)
{
	if (LLVMIsAExtractElementInst(instruction)) {
		check_lane_index(ir, instruction, 1);
	} else if (LLVMIsAInsertElementInst(instruction)) {
		check_lane_index(ir, instruction, 2);
	} else if (LLVMIsACallInst(instruction)) {
		check_call(ir, instruction);
	} else if (LLVMIsAGetElementPtrInst(instruction)) {
#if LLVM_VERSION_MAJOR >= 19
		LLVMGEPSetNoWrapFlags(instruction, 0);
#else
		LLVMSetIsInBounds(instruction, false);
#endif
	}
}

void check_result(struct ir *ir, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

	switch (opcode) {
	case LLVMAdd:
		check_overflow(ir, instruction, "llvm.sadd.with.overflow", '+');
		break;
	case LLVMSub:
		check_overflow(ir, instruction, "llvm.ssub.with.overflow", '-');
		break;
	case LLVMMul:
		check_overflow(ir, instruction, "llvm.smul.with.overflow", '*');
		break;
	case LLVMSDiv:
	case LLVMUDiv:
		check_division(ir, instruction, opcode == LLVMSDiv, '/');
		break;
	case LLVMSRem:
	case LLVMURem:
		check_division(ir, instruction, opcode == LLVMSRem, '%');
		break;
	case LLVMFPToSI:
	case LLVMFPToUI:
		check_conversion(ir, LLVMGetOperand(instruction, 0), LLVMTypeOf(instruction),
				 opcode == LLVMFPToSI);
		shadow_replace(ir, instruction,
			       LLVMBuildCast(ir->builder, opcode, LLVMGetOperand(instruction, 0),
					     LLVMTypeOf(instruction), ""));
		break;
	default:
		break;
	}
}
