/* Clang names each value for the operator that it comes from: "add", "cmp", "arrayidx". */
#include "config.h"

#include "testbench/sim/compiler/check-arithmetic.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/mutation/describe-mutant.h"
#include "testbench/sim/compiler/signature.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOOSER_THAN_SUM "= ? || && | ^ & == != < <= > >= << >>"

static const struct arithmetic {
	const char *name, *symbol, *changed;
	LLVMOpcode opcodes[3]; /* of the mutant, for each enum abi_number from NUMBER_SIGNED */
} arithmetic[] = {
	{"add", "+", "-", {LLVMSub, LLVMSub, LLVMFSub}},
	{"sub", "-", "+", {LLVMAdd, LLVMAdd, LLVMFAdd}},
	{"inc", "++", "--", {LLVMSub, LLVMSub, LLVMFSub}},
	{"dec", "--", "++", {LLVMSub, LLVMSub, LLVMFSub}}, /* clang adds -1 */
	{"mul", "*", "/", {LLVMSDiv, LLVMUDiv, LLVMFDiv}},
	{"div", "/", "*", {LLVMMul, LLVMMul, LLVMFMul}},
	{"rem", "%", "/", {LLVMSDiv, LLVMUDiv}},
	{"shl", "<<", ">>", {LLVMLShr, LLVMLShr}},
	{"shr", ">>", "<<", {LLVMShl, LLVMShl}},
	{"and", "&", "|", {LLVMOr, LLVMOr}},
	{"or", "|", "&", {LLVMAnd, LLVMAnd}},
	{"xor", "^", "|", {LLVMOr, LLVMOr}},
};

enum relation {
	LESS,
	AT_MOST,
	GREATER,
	AT_LEAST,
	EQUAL,
	UNEQUAL
};

static const struct comparison {
	const char *symbol;
	int predicates[3]; /* as `opcodes` above */
	enum relation boundary, opposite;
} comparisons[] = {
	[LESS] = {"<", {LLVMIntSLT, LLVMIntULT, LLVMRealOLT}, AT_MOST, AT_LEAST},
	[AT_MOST] = {"<=", {LLVMIntSLE, LLVMIntULE, LLVMRealOLE}, LESS, GREATER},
	[GREATER] = {">", {LLVMIntSGT, LLVMIntUGT, LLVMRealOGT}, AT_LEAST, AT_MOST},
	[AT_LEAST] = {">=", {LLVMIntSGE, LLVMIntUGE, LLVMRealOGE}, GREATER, LESS},
	[EQUAL] = {"==", {LLVMIntEQ, LLVMIntEQ, LLVMRealOEQ}, EQUAL, UNEQUAL},
	[UNEQUAL] = {"!=", {LLVMIntNE, LLVMIntNE, LLVMRealUNE}, UNEQUAL, EQUAL},
};

static const char *const swapped_builtins[][2] = {
	{"get_global_id", "get_local_id"},
	{"get_local_id", "get_global_id"},
	{"get_group_id", "get_local_id"},
	{"get_global_size", "get_local_size"},
	{"get_local_size", "get_global_size"},
	{"get_num_groups", "get_local_size"},
	{"min", "max"},
	{"max", "min"},
	{"fmin", "fmax"},
	{"fmax", "fmin"},
};

/* LLVM adds a number to a name that is taken. */
static bool is_named(LLVMValueRef value, const char *name)
{
	const char *own = module_get_name(value);

	return text_starts_with(own, name) &&
	       !own[strlen(name) + strspn(own + strlen(name), "0123456789")];
}

static bool is_float(LLVMValueRef value)
{
	LLVMTypeKind kind = LLVMGetTypeKind(ir_get_lane_type(LLVMTypeOf(value)));

	return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* The number that a constant has in its first lane, or NAN. */
static double get_number(LLVMValueRef value)
{
	LLVMBool is_inexact;

	if (LLVMIsAConstant(value) && ir_count_lanes(LLVMTypeOf(value)) > 1)
		value = LLVMConstExtractElement(value, ir_i32(0));
	if (LLVMIsAConstantFP(value))
		return LLVMConstRealGetDouble(value, &is_inexact);
	return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64
		       ? (double)LLVMConstIntGetSExtValue(value)
		       : NAN;
}

static struct span span_of(const struct token *token)
{
	return (struct span){token, token};
}

static struct span span_around(const struct token *operator)
{
	return (struct span){span_before(operator).first ?: operator,
			     span_after(operator).last ?: operator};
}

/* Constants. */

static LLVMValueRef add_to_constant(struct ir *ir, LLVMValueRef constant, int step)
{
	LLVMTypeRef type = LLVMTypeOf(constant), lane = ir_get_lane_type(type);
	LLVMValueRef lanes = ir_splat(
		ir, is_float(constant) ? LLVMConstReal(lane, step) : LLVMConstInt(lane, step, true),
		ir_count_lanes(type));

	return LLVMBuildBinOp(ir->builder, is_float(constant) ? LLVMFAdd : LLVMAdd, constant, lanes,
			      "");
}

/*
 * A constant grows by 1, but a literal 1 becomes 0, since 2 is just as true. @p sign is -1 where
 * clang has negated it.
 */
static void change_constant(struct finder *finder, unsigned int operand, struct span span,
			    struct span context, int sign)
{
	LLVMValueRef constant = LLVMGetOperand(finder->instruction, operand);
	LLVMOpcode opcode = LLVMGetInstructionOpcode(finder->instruction);
	double number = sign * get_number(constant);

	if (isnan(number) || !span.first)
		return;

	char *text = span_get_text(span), *suffix, *replacement;
	unsigned long long whole = strtoull(text, &suffix, 10);
	bool is_literal = span.first == span.last &&
			  (span.first->kind == TOKEN_LITERAL || token_is(span.first, "true"));
	int step = is_literal && number == 1 ? -1 : 1;
	struct mutant mutant = {.mutation = MUTATION_SET_OPERAND,
				.operand = operand,
				.constant = add_to_constant(finder->ir, constant, sign * step)};

	if (mutant.constant == constant ||
	    (operand == 1 && opcode >= LLVMShl && opcode <= LLVMAShr &&
	     number + step == LLVMGetIntTypeWidth(ir_get_lane_type(LLVMTypeOf(constant)))))
		return;
	if (token_is(span.first, "true false") && span.first == span.last)
		replacement = xstrdup(number ? "false" : "true");
	else if (is_literal && suffix != text && (*text != '0' || suffix == text + 1) &&
		 !strpbrk(suffix, "xXeE"))
		replacement = text_format("%llu%s", whole + step, suffix);
	else
		replacement = text_format(span_find(span, LOOSER_THAN_SUM, false) ? "((%s) %c 1)"
										  : "(%s %c 1)",
					  text, step > 0 ? '+' : '-');
	finder_add_edit(finder, mutant, span, replacement, context);
}

static void change_operands(struct finder *finder, const struct token *operator, bool left,
			    bool right)
{
	if (left)
		change_constant(finder, 0, span_before(operator), span_around(operator), 1);
	if (right)
		change_constant(finder, 1, span_after(operator), span_around(operator), 1);
}

/* In an assignment, a declaration or a return. */
static void change_stored_constant(struct finder *finder)
{
	const struct token *token = finder->token;

	if (token->kind == TOKEN_NAME && !token_is(token, "return"))
		token++;
	if (token_is(token, "= return") && LLVMGetNumOperands(finder->instruction))
		change_constant(finder, 0, span_after(token),
				(struct span){finder->token == token && token_is(token, "=")
						      ? span_before(token).first
						      : finder->token,
					      span_after(token).last},
				1);
}

/* @p first is the operand that a true condition gives. */
static void change_chosen_constants(struct finder *finder, unsigned int first)
{
	struct span whole = span_from(finder->token);
	const struct token *question = span_find(whole, "?", false);
	struct span yes = question ? span_from(question + 1) : (struct span){0};

	if (!yes.first || !token_is(yes.last + 1, ":"))
		return;
	change_constant(finder, first, yes, whole, 1);
	change_constant(finder, first + 1, span_from(yes.last + 2), whole, 1);
}

/* Operators. */

/* @return whether the source has @p symbol there, perhaps in an assignment, and no macro */
static bool is_at_symbol(const struct finder *finder, const char *symbol)
{
	return token_is(finder->token, text_format("%s %s=", symbol, symbol));
}

static void change_symbol(struct finder *finder, struct mutant mutant, const char *symbol,
			  const char *changed)
{
	const struct token *token = finder->token;
	struct span context = span_around(token);

	if (token_is(token, "++ --"))
		context = token[-1].kind == TOKEN_NAME ? (struct span){token - 1, token}
						       : span_of(token);
	if (is_at_symbol(finder, symbol))
		finder_add_edit(finder, mutant, span_of(token),
				text_format("%s%s", changed, token_is(token, symbol) ? "" : "="),
				context);
	else
		finder_add_in_macro(finder, mutant,
				    text_format("`%s` changed to `%s`", symbol, changed));
}

static void change_arithmetic(struct finder *finder, const struct arithmetic *row)
{
	LLVMValueRef instruction = finder->instruction;
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	bool is_signed =
		opcode == LLVMSRem || (opcode == LLVMMul && must_not_overflow(instruction));
	double right = get_number(LLVMGetOperand(instruction, 1));
	bool is_sign = opcode == LLVMSub && ir_is_zero(LLVMGetOperand(instruction, 0));

	/* Such as `x + 0` and `x * 1`, which are the same with the other operator. */
	if (strchr("*/", *row->symbol) ? fabs(right) != 1
				       : right != 0 || strchr("&|", *row->symbol))
		change_symbol(finder,
			      (struct mutant){
				      .mutation = MUTATION_OPCODE,
				      .code = row->opcodes[is_float(instruction) ? 2 : !is_signed]},
			      row->symbol, row->changed);
	if (is_at_symbol(finder, row->symbol) && !token_is(finder->token, "++ --"))
		change_operands(finder, finder->token, !is_sign, true);
}

static void change_pointer_step(struct finder *finder)
{
	LLVMValueRef step = LLVMGetOperand(finder->instruction, 1);
	char first = *finder->token->text;
	int length = token_is(finder->token, "++ --") ? 2 : 1;

	if ((first == '+' || first == '-') && !ir_is_zero(step))
		change_symbol(finder,
			      (struct mutant){.mutation = MUTATION_NEGATE_OPERAND, .operand = 1},
			      text_format("%.*s", length, finder->token->text),
			      text_format("%.*s", length, first == '+' ? "--" : "++"));
}

static bool is_negation(LLVMValueRef value)
{
	return LLVMIsAInstruction(value) && is_named(value, "neg");
}

static bool is_product_left(const struct finder *finder)
{
	for (int i = 0; i < 2; i++) {
		const struct token *factor =
			finder_locate(finder, LLVMGetOperand(finder->instruction, i));

		if (factor && factor != finder->token)
			return factor < finder->token;
	}
	return is_negation(LLVMGetOperand(finder->instruction, 2));
}

/* Clang makes one call of `a * b + c`, at the `+`. For a `-` it negates a or c. */
static void change_multiply_add(struct finder *finder)
{
	LLVMValueRef call = finder->instruction;
	const struct token *sum = finder->token;
	bool is_left = is_product_left(finder);
	bool subtracts = sum->kind == TOKEN_SYMBOL
				 ? *sum->text == '-'
				 : is_negation(LLVMGetOperand(call, 0)) || is_left;
	struct span sides[] = {span_before(sum), span_after(sum)};
	const struct token *product = span_find(span_strip_parentheses(sides[!is_left]), "*", true);
	struct mutant quotient = {.mutation = MUTATION_DIVIDE_FACTORS};

	if (!is_left || get_number(LLVMGetOperand(call, 2)) != 0)
		change_symbol(finder,
			      (struct mutant){.mutation = MUTATION_NEGATE_OPERAND,
					      .operand = is_left ? 2 : 0},
			      subtracts ? "-" : "+", subtracts ? "+" : "-");
	finder_add_in_macro(finder, quotient, "`*` changed to `/`");
	if (sum->kind != TOKEN_SYMBOL)
		return;
	change_constant(finder, 2, sides[is_left], span_around(sum), subtracts && is_left ? -1 : 1);
	if (!product)
		return;
	if (fabs(get_number(LLVMGetOperand(call, 1))) != 1)
		finder_add_edit(finder, quotient, span_of(product), "/", span_around(product));
	change_constant(finder, 0, span_before(product), span_around(product),
			subtracts && !is_left ? -1 : 1);
	change_operands(finder, product, false, true);
}

static void change_comparison(struct finder *finder, enum relation relation, int number)
{
	const struct comparison *row = &comparisons[relation];
	struct mutant mutant = {.mutation = MUTATION_PREDICATE};
	bool has_floats = is_float(LLVMGetOperand(finder->instruction, 0));

	if (row->boundary != relation && !mutants_is_min_or_max(finder->instruction)) {
		mutant.code = comparisons[row->boundary].predicates[number];
		change_symbol(finder, mutant, row->symbol, comparisons[row->boundary].symbol);
	}
	mutant.code = comparisons[row->opposite].predicates[number];
	change_symbol(finder, mutant, row->symbol, comparisons[row->opposite].symbol);
	/* `i < 9` for `i < 8` is `i <= 8` again. */
	if (token_is(finder->token, row->symbol))
		change_operands(finder, finder->token,
				has_floats || (relation != GREATER && relation != AT_MOST),
				has_floats || (relation != LESS && relation != AT_LEAST));
}

static void look_at_comparison(struct finder *finder)
{
	bool has_floats = LLVMIsAFCmpInst(finder->instruction);
	int predicate = has_floats ? (int)LLVMGetFCmpPredicate(finder->instruction)
				   : (int)LLVMGetICmpPredicate(finder->instruction);

	for (size_t relation = 0; relation < ARRAY_SIZE(comparisons); relation++) {
		for (int number = has_floats ? 2 : 0; number < (has_floats ? 3 : 2); number++) {
			if (comparisons[relation].predicates[number] == predicate) {
				change_comparison(finder, relation, number);
				return;
			}
		}
	}
}

/* The branch at a `&&` or `||` is made to go on to the right operand always. */
static void drop_left_operand(struct finder *finder)
{
	bool is_and = token_is(finder->token, "&&"), goes_on[2];
	struct span left = span_before(finder->token), inner = left;

	while (inner.first && inner.first < inner.last && token_is(inner.first, "!"))
		inner.first++;
	for (unsigned int i = 0; i < 2; i++) {
		LLVMValueRef block =
			LLVMBasicBlockAsValue(LLVMGetSuccessor(finder->instruction, i));

		goes_on[i] = is_named(block, is_and ? "land.rhs" : "lor.rhs") ||
			     is_named(block, is_and ? "land.lhs.true" : "lor.lhs.false");
	}
	/* In `a && b && c` the second branch is that of b alone. */
	for (const struct token *same; (same = span_find(inner, is_and ? "&&" : "||", true));)
		left.first = inner.first = same + 1;
	if (left.first && goes_on[0] != goes_on[1] &&
	    !span_find(span_strip_parentheses(inner), "&& || ?", false))
		finder_add_edit(finder,
				(struct mutant){.mutation = MUTATION_SET_OPERAND,
						.constant = LLVMConstInt(LLVMInt1Type(), goes_on[0],
									 false)},
				left, is_and ? "true" : "false",
				(struct span){left.first, span_after(finder->token).last});
}

/* Indexes. */

/* All subscripts of `a[i][j]` are at the `a`, and constant ones at the start have no code. */
static size_t count_later_subscripts(LLVMValueRef address)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(address);

	for (size_t count = 0;;) {
		LLVMUseRef use = LLVMGetFirstUse(address);

		address = use ? LLVMGetUser(use) : NULL;
		if (!address || LLVMInstructionGetDebugLoc(address) != location ||
		    (!LLVMIsAGetElementPtrInst(address) && !LLVMIsALoadInst(address)))
			return count;
		count += is_named(address, "arrayidx");
	}
}

static void change_index(struct finder *finder)
{
	struct mutant mutant = {.mutation = MUTATION_INCREMENT_OPERAND,
				.operand = LLVMGetNumOperands(finder->instruction) - 1};
	const struct token *end =
		token_is(finder->token, "(") ? token_find_closing(finder->token) : finder->token;
	size_t later = count_later_subscripts(finder->instruction), count = 0;
	struct span *subscripts = NULL;

	for (const struct token *start; end && token_is(start = end + 1, "[");)
		if ((end = token_find_closing(start)))
			*PUSH(subscripts, count) = (struct span){start + 1, end - 1};
	if (!count)
		finder_add_in_macro(finder, mutant, "an index increased by 1");
	if (later >= count)
		return;

	struct span index = subscripts[count - 1 - later];

	finder_add_edit(
		finder, mutant, index,
		text_format(span_find(index, LOOSER_THAN_SUM, false) ? "(%s) + 1" : "%s + 1",
			    span_get_text(index)),
		(struct span){finder->token, end});
}

/* Calls. */

/* The whole call, or an empty span if a macro makes it. */
static struct span get_call(const struct finder *finder, const char *name)
{
	const struct token *token = finder->token;
	const struct token *end = token_is(token, name) && token_is(token + 1, "(")
					  ? token_find_closing(token + 1)
					  : NULL;

	return (struct span){end ? token : NULL, end};
}

static void remove_call(struct finder *finder, const char *name, struct span call)
{
	struct mutant mutant = {.mutation = MUTATION_SKIP};

	if (call.first)
		finder_add_edit(finder, mutant, call, "", call);
	else
		finder_add_in_macro(finder, mutant, text_format("`%s` removed", name));
}

static void change_atomic(struct finder *finder, const char *name, struct span call)
{
	bool is_load = text_starts_with(name, "atomic_load");
	struct mutant mutant = {.mutation = is_load ? MUTATION_PLAIN_READ : MUTATION_PLAIN_WRITE};
	char *change = text_format("`%s` changed to an access that is not atomic", name);

	if (!is_load && !LLVMGetFirstUse(finder->instruction))
		remove_call(finder, name, call);
	if (call.first)
		finder_add_described(finder, mutant, change);
	else
		finder_add_in_macro(finder, mutant, change);
}

static void swap_builtin(struct finder *finder, const char *name, const char *other,
			 struct span call)
{
	const char *types;

	module_demangle(ir_get_callee(finder->instruction), &types);

	struct mutant mutant = {.mutation = MUTATION_CALLEE,
				.callee = text_format("_Z%zu%s%s", strlen(other), other, types)};

	if (types && call.first)
		finder_add_edit(finder, mutant, span_of(call.first), other, call);
	else if (types)
		finder_add_in_macro(finder, mutant,
				    text_format("`%s` changed to `%s`", name, other));
}

/* For a work-item function, that swaps dimensions 0 and 1. */
static void change_arguments(struct finder *finder, struct span call)
{
	const struct token *next = call.first + 2;

	for (unsigned int i = 0; i < LLVMGetNumArgOperands(finder->instruction); i++) {
		struct span argument = span_from(next);

		if (!argument.first)
			return;
		/* Flags, orders and scopes are not quantities. */
		if (!text_starts_with(next->text, "CLK_") &&
		    !text_starts_with(next->text, "memory_"))
			change_constant(finder, i, argument, call, 1);
		if (!token_is(argument.last + 1, ","))
			return;
		next = argument.last + 2;
	}
}

static void look_at_call(struct finder *finder)
{
	LLVMValueRef instruction = finder->instruction;
	struct signature signature = signature_parse(ir_get_callee(instruction));
	bool is_builtin = LLVMIsDeclaration(LLVMGetCalledValue(instruction));
	const char *name = signature.name;
	struct span call = get_call(finder, name);

	if (is_builtin && text_ends_with(name, "barrier")) {
		remove_call(finder, name, call);
		return;
	}
	/* No vector can tell what these do. */
	if (is_builtin && text_matches(name, "^(printf|prefetch)$|fence$", 0))
		return;
	if (is_builtin && text_starts_with(name, "atom") && strcmp(name, "atomic_init") != 0)
		change_atomic(finder, name, call);
	for (size_t i = 0; is_builtin && i < ARRAY_SIZE(swapped_builtins); i++)
		if (strcmp(name, swapped_builtins[i][0]) == 0)
			swap_builtin(finder, name, swapped_builtins[i][1], call);
	/* A struct that is returned takes the first place among the arguments. */
	if (call.first &&
	    !LLVMGetCallSiteEnumAttribute(instruction, 1, module_get_attribute_kind("sret")))
		change_arguments(finder, call);
}

static void look_at_instruction(struct finder *finder)
{
	LLVMValueRef instruction = finder->instruction;

	for (size_t i = 0; LLVMIsABinaryOperator(instruction) && i < ARRAY_SIZE(arithmetic); i++)
		if (is_named(instruction, arithmetic[i].name))
			change_arithmetic(finder, &arithmetic[i]);
	if (LLVMIsAUnaryOperator(instruction) && is_named(instruction, "fneg"))
		change_symbol(finder, (struct mutant){.mutation = MUTATION_NEGATE_OPERAND}, "-",
			      "+");
	else if (LLVMIsACmpInst(instruction) && is_named(instruction, "cmp"))
		look_at_comparison(finder);
	else if (LLVMIsAGetElementPtrInst(instruction) && is_named(instruction, "arrayidx"))
		change_index(finder);
	else if (LLVMIsAGetElementPtrInst(instruction) &&
		 (is_named(instruction, "add.ptr") || is_named(instruction, "incdec.ptr")))
		change_pointer_step(finder);
	else if (LLVMIsAStoreInst(instruction) || LLVMIsAReturnInst(instruction))
		change_stored_constant(finder);
	else if ((LLVMIsAPHINode(instruction) || LLVMIsASelectInst(instruction)) &&
		 is_named(instruction, "cond") && LLVMGetNumOperands(instruction) > 1)
		change_chosen_constants(finder, LLVMIsASelectInst(instruction) != NULL);
	else if (LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction) &&
		 token_is(finder->token, "&& ||"))
		drop_left_operand(finder);
	else if (text_starts_with(ir_get_callee(instruction), "llvm.fmuladd"))
		change_multiply_add(finder);
	else if (*ir_get_callee(instruction) && !LLVMIsAIntrinsicInst(instruction))
		look_at_call(finder);
}

struct mutants mutants_find(struct ir *ir)
{
	struct finder finder = {.ir = ir, .macro_counts = must(json_object())};

	FOR_EACH_FUNCTION(function, ir->module) {
		ir->function = function;
		json_object_clear(finder.macro_counts);
		FOR_EACH_IN(instruction, ir_list(ir))
		if (finder_go_to(&finder, instruction))
			look_at_instruction(&finder);
	}
	return finder.found;
}
