#include "config.h"

#include "testbench/sim/compiler/debug-info.h"

#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/runtime/abi.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A variable has one for each call of its function that was inlined. */
struct slot {
	LLVMValueRef variable, address;
	LLVMMetadataRef call;
};

struct slots {
	struct slot *items;
	size_t count;
	LLVMBuilderRef builder;
	LLVMValueRef declare;
};

/* @p note is a call of llvm.dbg.value. The first of a variable becomes its declaration. */
static void store_value(struct slots *slots, LLVMValueRef note)
{
	size_t count;
	LLVMValueRef *values = module_list_operands(LLVMGetOperand(note, 0), &count);
	LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(note));
	struct slot wanted = {.variable = LLVMGetOperand(note, 1),
			      .call = LLVMDILocationGetInlinedAt(LLVMInstructionGetDebugLoc(note))};

	for (size_t i = 0; !wanted.address && i < slots->count; i++)
		if (slots->items[i].variable == wanted.variable &&
		    slots->items[i].call == wanted.call)
			wanted.address = slots->items[i].address;

	bool is_first = count == 1 && !wanted.address;

	if (is_first) {
		LLVMPositionBuilderBefore(
			slots->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
		LLVMSetCurrentDebugLocation2(slots->builder, NULL);
		wanted.address = LLVMBuildAlloca(slots->builder, LLVMTypeOf(values[0]), "");
		*PUSH(slots->items, slots->count) = wanted;
		LLVMSetOperand(note, 0,
			       LLVMMetadataAsValue(LLVMGetGlobalContext(),
						   LLVMValueAsMetadata(wanted.address)));
		LLVMSetOperand(note, LLVMGetNumArgOperands(note), slots->declare);
	}
	if (count == 1 && LLVMTypeOf(values[0]) == LLVMGetAllocatedType(wanted.address)) {
		LLVMValueRef place = note;

		while (LLVMIsAPHINode(place) || LLVMIsADbgInfoIntrinsic(place))
			place = LLVMGetNextInstruction(place);
		LLVMPositionBuilderBefore(slots->builder, place);
		LLVMBuildStore(slots->builder, values[0], wanted.address);
	}
	if (!is_first)
		LLVMInstructionEraseFromParent(note);
	free(values);
}

/* The instrumentation has put variables in registers, where they last only until their last use. */
static void keep_variables(LLVMModuleRef module)
{
	static const char declare[] = "llvm.dbg.declare";
	LLVMValueRef value = LLVMGetNamedFunction(module, "llvm.dbg.value"), *notes = NULL;
	struct slots slots = {
		.builder = LLVMCreateBuilder(),
		.declare = LLVMGetIntrinsicDeclaration(
			module, LLVMLookupIntrinsicID(declare, strlen(declare)), NULL, 0),
	};
	size_t count = 0;

	for (LLVMUseRef use = value ? LLVMGetFirstUse(value) : NULL; use; use = LLVMGetNextUse(use))
		if (LLVMGetInstructionParent(LLVMGetUser(use)))
			*PUSH(notes, count) = LLVMGetUser(use);
	for (size_t i = 0; i < count; i++)
		store_value(&slots, notes[i]);
	free(notes);
	free(slots.items);
}

/* It takes over all three texts. */
static char *replace_all(char *text, char *old, char *new)
{
	const char *rest = text;
	char *result = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&result, &size));

	for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
		fprintf(out, "%.*s%s", (int)(found - rest), rest, new);
	fputs(rest, out);
	fclose(out);
	free(new);
	free(old);
	free(text);
	return result;
}

/* Debug info can be edited only as text. Each unit's first file is its source. */
static LLVMModuleRef rewrite(LLVMModuleRef module, const struct message *request)
{
	char *text = xstrdup(LLVMPrintModuleToString(module));
	struct field file = {0}, path = {0};

	for (bool is_first = true; message_next(request, &file);
	     is_first = file.tag == FIELD_CODE_MAP) {
		if (!is_first || file.tag != FIELD_FILE_NAME)
			continue;
		while (message_next(request, &path) && path.tag != FIELD_DEBUG_PATH)
			;
		if (path.tag == FIELD_DEBUG_PATH)
			text = replace_all(text, text_format("filename: \"%s\"", file.data),
					   text_format("filename: \"%s\"", path.data));
	}
	for (int space = SPACE_PRIVATE; space <= SPACE_LOCAL; space++)
		text = replace_all(
			text,
			text_format("!DIExpression(DW_OP_constu, %d, DW_OP_swap, DW_OP_xderef)",
				    space),
			xstrdup("!DIExpression()"));
	return module_parse(text);
}

LLVMModuleRef debug_info_prepare(LLVMModuleRef module, const struct message *request)
{
	keep_variables(module);
	return rewrite(module, request);
}
