#include "config.h"

#include "testbench/sim/compiler/back-end.h"

#include "testbench/sim/compiler/counters.h"
#include "testbench/sim/compiler/debug-info.h"
#include "testbench/sim/compiler/instrument.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/pocl-library.h"
#include "testbench/sim/compiler/source-lines.h"
#include "testbench/sim/runtime/abi.h"
#include "testbench/sim/runtime/build.h"
#include "util/child.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Object.h>
#include <llvm/Config/llvm-config.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#if LLVM_VERSION_MAJOR >= 18
#define INSTCOMBINE "instcombine<no-verify-fixpoint>"
#else
#define INSTCOMBINE "instcombine"
#endif

/* Past this, good code takes many seconds to generate. */
#define MAX_OPTIMISED_INSTRUCTIONS 100000

struct pipeline {
	const char *passes;
	LLVMCodeGenOptLevel level;
};

static const struct pipeline debug_pipeline = {"always-inline,globaldce", LLVMCodeGenLevelNone};

static const struct pipeline quick_pipeline = {
	"always-inline,globaldce,function(sroa,early-cse,adce,simplifycfg)", LLVMCodeGenLevelNone};

static const struct pipeline full_pipeline = {
	"always-inline,globaldce,cgscc(inline,function(sroa,early-cse,simplifycfg," INSTCOMBINE
	")),globaldce,function(loop-mssa(licm),early-cse<memssa>,adce,simplifycfg)",
	LLVMCodeGenLevelLess};

static struct message make_result(const char *data, size_t size)
{
	struct message reply = {0};

	message_add(&reply, FIELD_RESULT, data, size);
	return reply;
}

static struct message print_module(LLVMModuleRef module)
{
	char *text = LLVMPrintModuleToString(module);

	return make_result(text, strlen(text));
}

static const char *find_kernel(LLVMModuleRef module, const char *name)
{
	if (!LLVMGetNamedFunction(module, name) && text_starts_with(name, POCL_RENAME_PREFIX))
		name += strlen(POCL_RENAME_PREFIX);

	LLVMValueRef kernel = LLVMGetNamedFunction(module, name);

	if (!kernel || !module_is_kernel(kernel))
		job_fail("the source has no kernel named %s", name);
	return name;
}

static void verify(LLVMModuleRef module)
{
	char *error;

	if (LLVMVerifyModule(module, LLVMReturnStatusAction, &error))
		job_fail("the instrumented code is not valid: %s", error);
}

/* A kernel without loops spends its time in the runtime's checks, however good its own code is. */
static const struct pipeline *choose_pipeline(LLVMModuleRef module)
{
	size_t size, count = 0;
	const char *tables =
		LLVMGetAsString(LLVMGetInitializer(LLVMGetNamedGlobal(module, ABI_TABLES)), &size);

	if (!tables[offsetof(struct abi_tables, has_loops)])
		return &quick_pipeline;
	for (LLVMBasicBlockRef block =
		     LLVMGetFirstBasicBlock(LLVMGetNamedFunction(module, ABI_ENTRY));
	     block; block = LLVMGetNextBasicBlock(block))
		for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
		     at = LLVMGetNextInstruction(at))
			count++;
	return count > MAX_OPTIMISED_INSTRUCTIONS ? &quick_pipeline : &full_pipeline;
}

static void hide_functions(LLVMModuleRef module)
{
	FOR_EACH_FUNCTION(function, module)
		if (!LLVMIsDeclaration(function) &&
		    strcmp(module_get_name(function), ABI_ENTRY) != 0)
			LLVMSetLinkage(function, LLVMInternalLinkage);
}

static LLVMMemoryBufferRef emit(LLVMModuleRef module, LLVMTargetMachineRef machine,
				LLVMCodeGenFileType type)
{
	LLVMMemoryBufferRef code;
	char *error;

	if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &error, &code))
		job_fail("LLVM cannot generate code: %s", error);
	return code;
}

/* Reading the C library takes the linker far longer than all the rest. */
static bool needs_libraries(LLVMMemoryBufferRef code)
{
	static const char *const ever_present[] = {"", "memcpy", "memmove", "memset",
						   "_GLOBAL_OFFSET_TABLE_"};
	char *error;
	LLVMBinaryRef object = LLVMCreateBinary(code, LLVMGetGlobalContext(), &error);

	if (!object)
		job_fail("LLVM cannot read its own code: %s", error);

	LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(object);

	for (LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(object);
	     !LLVMObjectFileIsSymbolIteratorAtEnd(object, symbol); LLVMMoveToNextSymbol(symbol)) {
		const char *name = LLVMGetSymbolName(symbol);
		bool is_needed;

		LLVMMoveToContainingSection(section, symbol);
		is_needed = LLVMObjectFileIsSectionIteratorAtEnd(object, section) &&
			    !strpbrk(name, "./"); /* as in the source's name */
		for (size_t i = 0; is_needed && i < ARRAY_SIZE(ever_present); i++)
			is_needed = strcmp(name, ever_present[i]) != 0;
		if (is_needed)
			return true;
	}
	return false;
}

static struct message link_object(LLVMMemoryBufferRef code)
{
	int output;
	const char *argv[] = {
		SIM_LINKER,
		"-shared",
		"-Bsymbolic",
		"--eh-frame-hdr",
		"-znoexecstack",
		"-znoseparate-code",
		"-znorelro",
		"-o",
		job_make_file("", 0, &output),
		job_make_file(LLVMGetBufferStart(code), LLVMGetBufferSize(code), NULL),
		needs_libraries(code) ? "--no-undefined" : NULL,
		"--as-needed",
		"-l:libm.so.6",
		"-l:libgcc_s.so.1",
		"-l:libc.so.6",
		NULL};
	char *complaint = job_run_tool((char *const *)argv, CHILD_DEV_NULL);

	if (complaint)
		job_fail("cannot link it: %s", complaint);

	struct message library = job_read_file(output);

	return make_result(library.data, library.size);
}

struct message back_end_build(const struct message *request, enum back_end_stage stage)
{
	bool for_debugger = message_find(request, FIELD_DEBUG_PATH).data;
	LLVMModuleRef module =
		counters_load_module(request, message_find(request, FIELD_TRACE).data != NULL);
	LLVMTargetMachineRef machine = pocl_library_make_machine(LLVMCodeGenLevelNone);
	struct instrument_options options = {
		.kernel = find_kernel(module, message_find(request, FIELD_KERNEL).data),
		.machine = machine,
		.for_debugger = for_debugger,
		.has_mutants = message_find(request, FIELD_MUTATE).data != NULL,
		.context = source_lines_new(request),
		.name_file = source_lines_name_scope,
		.get_line = source_lines_get_line,
	};

	module_retarget(module, machine);
	if (stage == STAGE_INPUT)
		return print_module(module);

	char *cause = instrument_kernel(module, &options);

	if (cause)
		job_fail("%s", cause);
	if (stage == STAGE_INSTRUMENTED)
		return print_module(module);
	verify(module);

	const struct pipeline *pipeline = for_debugger ? &debug_pipeline : choose_pipeline(module);

	machine = pocl_library_make_machine(pipeline->level);
	if (for_debugger)
		module = debug_info_prepare(module, request);
	hide_functions(module);
	module_run_passes(module, "globaldce", machine);
	pocl_library_bind(module);
	module_run_passes(module, pipeline->passes, machine);
	if (stage == STAGE_OPTIMISED)
		return print_module(module);

	LLVMMemoryBufferRef code =
		emit(module, machine, stage == STAGE_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile);

	if (stage == STAGE_ASSEMBLY)
		return make_result(LLVMGetBufferStart(code), LLVMGetBufferSize(code));
	return link_object(code);
}
