/*
 * The library is built for the host. So its names differ from spir64's, and its functions take
 * small vectors as integers or doubles, and large ones in memory. Each built-in that a kernel calls
 * gets a body that adapts the call, which the optimiser then dissolves.
 */
#include "config.h"

#include "testbench/sim/compiler/pocl-library.h"

#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/runtime/abi.h"

#include <glob.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PARAMETERS 8
#define MAX_ATTRIBUTES 16

/* A distribution's PoCL has several libraries, and takes the last that the machine can run. */
static const struct {
	const char *name, *cpu;
	const char *features[8];
} variants[] = {
	{"sse2", "x86-64", {"sse2"}},
	{"ssse3", "core2", {"ssse3", "cx16"}},
	{"sse41", "penryn", {"sse4.1", "cx16"}},
	{"avx", "sandybridge", {"avx", "popcnt"}},
	{"avx_f16c", "ivybridge", {"avx", "popcnt", "f16c"}},
	{"avx_fma4", "bdver1", {"avx", "popcnt", "xop", "fma4"}},
	{"avx2", "haswell", {"avx2", "popcnt", "lzcnt", "f16c", "fma", "bmi", "bmi2"}},
	{"avx512", "skylake-avx512", {"avx512f", "avx512vl", "avx512bw", "avx512dq"}},
};

static struct {
	char *path;
	const char *cpu, *features;
	LLVMModuleRef module;
	volatile bool *use_flag;
} library;

static char *find_file(const char *variant)
{
	char *pattern = text_format(SIM_POCL_DATA "/kernel-*-%s.bc", variant), *path = NULL;
	glob_t found;

	if (glob(pattern, 0, NULL, &found) == 0) {
		path = xstrdup(found.gl_pathv[0]);
		globfree(&found);
	}
	free(pattern);
	return path;
}

static bool has_features(const char *host, const char *const *wanted)
{
	bool has_all = true;

	for (; has_all && *wanted; wanted++) {
		char *entry = text_format("+%s,", *wanted);

		has_all = strstr(host, entry);
		free(entry);
	}
	return has_all;
}

static void choose_variant(void)
{
	if (library.cpu)
		return;
	library.cpu = LLVMGetHostCPUName();
	library.features = LLVMGetHostCPUFeatures();

	char *host = text_format("%s,", library.features);

	for (size_t i = ARRAY_SIZE(variants); !library.path && i-- > 0;) {
		if (has_features(host, variants[i].features) &&
		    (library.path = find_file(variants[i].name))) {
			library.cpu = variants[i].cpu;
			library.features = "";
		}
	}
	free(host);
	/* Any other PoCL was built for this machine. */
	if (!library.path)
		library.path = find_file(library.cpu) ?: find_file("[gG][eE][nN]*") ?: find_file("*");
}

LLVMTargetMachineRef pocl_library_make_machine(LLVMCodeGenOptLevel level)
{
	char *triple = LLVMGetDefaultTargetTriple(), *error;
	LLVMTargetRef target;

	choose_variant();
	if (LLVMInitializeNativeTarget() || LLVMInitializeNativeAsmPrinter() ||
	    LLVMInitializeNativeAsmParser() || LLVMGetTargetFromTriple(triple, &target, &error))
		job_fail("LLVM cannot generate code for %s", triple);
	return LLVMCreateTargetMachine(target, triple, library.cpu, library.features, level,
				       LLVMRelocPIC, LLVMCodeModelDefault);
}

/* The linker takes what has this linkage only if it is used, and reads nothing else. */
static void make_optional(LLVMValueRef global)
{
	if (LLVMGetLinkage(global) == LLVMExternalLinkage && !LLVMIsDeclaration(global))
		LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

void pocl_library_load(void)
{
	LLVMMemoryBufferRef buffer;
	char *error;

	if (library.module)
		return;
	choose_variant();
	if (!library.path)
		job_fail("PoCL's built-ins are not in " SIM_POCL_DATA);
	if (LLVMCreateMemoryBufferWithContentsOfFile(library.path, &buffer, &error))
		job_fail("cannot read %s: %s", library.path, error);
	if (LLVMGetBitcodeModule2(buffer, &library.module))
		job_fail("LLVM cannot read %s", library.path);
	FOR_EACH_FUNCTION(function, library.module)
		make_optional(function);
	for (LLVMValueRef global = LLVMGetFirstGlobal(library.module); global;
	     global = LLVMGetNextGlobal(global))
		make_optional(global);
	if (library.use_flag)
		*library.use_flag = true;
}

void pocl_library_note_use(volatile bool *flag)
{
	library.use_flag = flag;
}

/* A pointer is the last parameter, and any address space will do for it. */
static LLVMValueRef find_builtin(const char *symbol)
{
	static const char *const spaces[] = {"PU9CLprivate", "PU8CLglobal", "PU9CLgeneric"};
	const char *types;
	char *name = module_demangle(symbol, &types);
	const char *pointer = types ? strchrnul(types, 'P') : "", *pointee = pointer;
	LLVMValueRef found = NULL;

	if (*pointer)
		pointee += text_starts_with(pointer, "PU3AS") ? strlen("PU3AS1") : strlen("P");
	for (size_t i = 0; types && !found && i < ARRAY_SIZE(spaces); i++) {
		char *own = text_format("_Z%zu_cl_%s%.*s%s%s", strlen("_cl_") + strlen(name), name,
					(int)(pointer - types), types, *pointer ? spaces[i] : "",
					pointee);

		found = LLVMGetNamedFunction(library.module, own);
		free(own);
	}
	if (!found || LLVMIsDeclaration(found))
		job_fail("it calls %s(), which the simulator does not have", name);
	free(name);
	return found;
}

static bool is_pointer(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static LLVMValueRef make_slot(LLVMBuilderRef builder, LLVMTypeRef type)
{
	LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");

	LLVMBuildStore(builder, LLVMConstNull(type), slot);
	return slot;
}

/* Takes a value's bytes as another type, which may be longer: a char3 is passed as an int. */
static LLVMValueRef coerce(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
	LLVMTypeRef own = LLVMTypeOf(value);

	if (own == type)
		return value;
	if (is_pointer(own) && is_pointer(type))
		return LLVMBuildPointerCast(builder, value, type, "");

	LLVMTargetDataRef layout = LLVMGetModuleDataLayout(library.module);
	bool grows = !is_pointer(type) &&
		     LLVMStoreSizeOfType(layout, type) > LLVMStoreSizeOfType(layout, own);
	LLVMValueRef slot = make_slot(builder, grows ? type : own);

	LLVMSetAlignment(LLVMBuildStore(builder, value, slot), 1);
	if (is_pointer(type))
		return slot;
	value = LLVMBuildLoad2(builder, type, slot, "");
	LLVMSetAlignment(value, 1);
	return value;
}

/* Such as byval and signext, which say how a value is passed. */
static void copy_attributes(LLVMValueRef call, LLVMValueRef function, LLVMAttributeIndex index)
{
	LLVMAttributeRef attributes[MAX_ATTRIBUTES];
	unsigned int count = LLVMGetAttributeCountAtIndex(function, index);

	if (count > MAX_ATTRIBUTES)
		job_fail("PoCL's %s has too many attributes", module_get_name(function));
	LLVMGetAttributesAtIndex(function, index, attributes);
	for (unsigned int i = 0; i < count; i++)
		LLVMAddCallSiteAttribute(call, index, attributes[i]);
}

static void define_adaptor(LLVMModuleRef module, LLVMValueRef adaptor, LLVMValueRef builtin)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(builtin), types[MAX_PARAMETERS];
	LLVMTypeRef result_type = LLVMGetReturnType(LLVMGlobalGetValueType(adaptor));
	const char *name = module_get_name(builtin);
	unsigned int count = LLVMCountParamTypes(type), first = 0;
	LLVMValueRef arguments[MAX_PARAMETERS];
	LLVMBuilderRef builder = LLVMCreateBuilder();

	LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlock(adaptor, ""));
	if (LLVMGetEnumAttributeAtIndex(builtin, 1, module_get_attribute_kind("sret")))
		arguments[first++] = make_slot(builder, result_type);
	if (count > MAX_PARAMETERS || count != first + LLVMCountParams(adaptor))
		job_fail("PoCL's %s has parameters that the simulator cannot pass", name);
	LLVMGetParamTypes(type, types);
	for (unsigned int i = first; i < count; i++) {
		LLVMValueRef value = LLVMGetParam(adaptor, i - first);

		/* The library may assume that no bit is undefined. */
		if (!is_pointer(LLVMTypeOf(value)))
			value = LLVMBuildFreeze(builder, value, "");
		arguments[i] = coerce(builder, value, types[i]);
	}

	/* Unoptimised code would give each copy a part of the kernel's stack. */
	LLVMRemoveEnumAttributeAtIndex(builtin, LLVMAttributeFunctionIndex,
				       module_get_attribute_kind("alwaysinline"));

	LLVMValueRef callee =
		LLVMGetNamedFunction(module, name) ?: LLVMAddFunction(module, name, type);
	LLVMValueRef call = LLVMBuildCall2(builder, type, callee, arguments, count, "");

	for (unsigned int i = 1; i <= count; i++)
		copy_attributes(call, builtin, i);
	if (LLVMGetTypeKind(result_type) == LLVMVoidTypeKind)
		LLVMBuildRetVoid(builder);
	else if (first)
		LLVMBuildRet(builder, LLVMBuildLoad2(builder, result_type, arguments[0], ""));
	else
		LLVMBuildRet(builder, coerce(builder, call, result_type));
	LLVMAddAttributeAtIndex(adaptor, LLVMAttributeFunctionIndex,
				LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
							module_get_attribute_kind("alwaysinline"),
							0));
	LLVMSetLinkage(adaptor, LLVMInternalLinkage);
	LLVMDisposeBuilder(builder);
}

static bool is_missing(LLVMValueRef function)
{
	return LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
	       LLVMGetFirstUse(function);
}

/* Some libraries are not optimised, and all say things of their code that would stop inlining. */
static void adopt(LLVMValueRef function)
{
	static const char *const kinds[] = {"optnone", "noinline", "ssp", "sspstrong"};
	static const char *const names[] = {"target-cpu",  "target-features",
					    "tune-cpu",	   "frame-pointer",
					    "no-builtins", "min-legal-vector-width"};

	LLVMSetLinkage(function, LLVMInternalLinkage);
	LLVMSetComdat(function, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
					       module_get_attribute_kind(kinds[i]));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, names[i],
						 (unsigned int)strlen(names[i]));
}

void pocl_library_bind(LLVMModuleRef module)
{
	LLVMValueRef *missing = NULL;
	size_t count = 0;

	FOR_EACH_FUNCTION(function, module)
		if (is_missing(function))
			*PUSH(missing, count) = function;
	if (!count)
		return;
	pocl_library_load();
	for (size_t i = 0; i < count; i++) {
		define_adaptor(module, missing[i], find_builtin(module_get_name(missing[i])));
		LLVMSetValueName2(missing[i], "", 0);
	}
	free(missing);
	LLVMSetTarget(library.module, LLVMGetTarget(module));
	module_link(module, library.module);
	FOR_EACH_FUNCTION(function, module) {
		const char *types;

		if (is_missing(function))
			job_fail("PoCL's built-ins lack %s()",
				 module_demangle(module_get_name(function), &types));
		if (!LLVMIsDeclaration(function) &&
		    strcmp(module_get_name(function), ABI_ENTRY) != 0)
			adopt(function);
	}
	for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
	     global = LLVMGetNextGlobal(global))
		if (LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
			LLVMSetLinkage(global, LLVMInternalLinkage);
}
