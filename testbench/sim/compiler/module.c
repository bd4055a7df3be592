#include "config.h"

#include "testbench/sim/compiler/module.h"

#include "testbench/sim/compiler/job.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

static void handle_fatal_error(const char *reason)
{
	job_fail("LLVM failed: %s", reason);
}

static void handle_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context)
{
	(void)context;
	if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
		handle_fatal_error(LLVMGetDiagInfoDescription(diagnostic));
}

void module_catch_errors(void)
{
	LLVMInstallFatalErrorHandler(handle_fatal_error);
	LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), handle_diagnostic, NULL);
}

LLVMModuleRef module_parse(const char *text)
{
	LLVMMemoryBufferRef buffer =
		LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "program", true);
	LLVMModuleRef module;
	char *error;

	if (LLVMParseIRInContext(LLVMGetGlobalContext(), buffer, &module, &error))
		job_fail("LLVM cannot read clang's output: %s", error);
	return module;
}

LLVMModuleRef module_load(const struct message *units)
{
	return module_load_with(units, NULL, NULL);
}

LLVMModuleRef module_load_with(const struct message *units,
			       void (*prepare)(void *context, LLVMModuleRef unit), void *context)
{
	LLVMModuleRef module = NULL, unit;

	for (struct field field = {0}; message_next(units, &field);) {
		if (field.tag != FIELD_BITCODE)
			continue;

		LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
			field.data, field.size, "program", false);

		if (LLVMParseBitcode2(buffer, &unit))
			job_fail("LLVM cannot read clang's output");
		if (prepare)
			prepare(context, unit);
		if (module)
			module_link(module, unit);
		else
			module = unit;
	}
	if (!module)
		job_fail("the program has no source");
	return module;
}

void module_link(LLVMModuleRef module, LLVMModuleRef more)
{
	if (LLVMLinkModules2(module, more))
		job_fail("LLVM cannot link the program");
}

void module_retarget(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	LLVMSetTarget(module, LLVMGetTargetMachineTriple(machine));
	LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
	FOR_EACH_FUNCTION(function, module) {
		LLVMSetFunctionCallConv(function, LLVMCCallConv);
		for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
			if (LLVMIsACallInst(LLVMGetUser(use)))
				LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
	}
}

void module_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);

	if (error)
		handle_fatal_error(LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}

const char *module_get_name(LLVMValueRef value)
{
	size_t length;

	return LLVMGetValueName2(value, &length);
}

unsigned int module_get_attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

char *module_demangle(const char *symbol, const char **types)
{
	char *end;
	size_t length = text_starts_with(symbol, "_Z") ? strtoul(symbol + 2, &end, 10) : 0;

	*types = length && length <= strlen(end) ? end + length : NULL;
	return *types ? must(strndup(end, length)) : xstrdup(symbol);
}

bool module_is_kernel(LLVMValueRef function)
{
	return !LLVMIsDeclaration(function) &&
	       LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

LLVMValueRef *module_list_operands(LLVMValueRef node, size_t *count)
{
	*count = LLVMGetMDNodeNumOperands(node);

	LLVMValueRef *operands = xcalloc(*count + 1, sizeof(LLVMValueRef));

	LLVMGetMDNodeOperands(node, operands);
	return operands;
}
