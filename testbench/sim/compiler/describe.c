#include "config.h"

#include "testbench/sim/compiler/describe.h"

#include "testbench/sim/compiler/describe-types.h"
#include "testbench/sim/compiler/front-end.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/runtime/abi.h"

#include <stdlib.h>
#include <string.h>

/* What one kernel reaches. */
struct reach {
	json_t *functions, *calls, *local_arrays;
	json_t *seen; /* has a key for each symbol, and for each call */
};

static bool is_new(struct reach *reach, const char *key)
{
	return !json_object_get(reach->seen, key) &&
	       json_object_set_new_nocheck(reach->seen, key, json_true()) == 0;
}

static json_t *describe_argument(LLVMValueRef argument)
{
	if (LLVMIsAConstantInt(argument))
		return json_integer(LLVMConstIntGetSExtValue(argument));
	if (!LLVMIsALoadInst(argument) || !LLVMIsAAllocaInst(LLVMGetOperand(argument, 0)))
		return NULL;

	/* A parameter is kept in a variable named NAME.addr. */
	const char *name = module_get_name(LLVMGetOperand(argument, 0));

	return json_stringn(name, strcspn(name, "."));
}

static void add_call(struct reach *reach, LLVMValueRef call, LLVMValueRef builtin)
{
	const char *types;
	char *name = module_demangle(module_get_name(builtin), &types);
	json_t *entry = json_pack(
		"{s:s, s:o*}", "name", name, "argument",
		LLVMGetNumArgOperands(call) ? describe_argument(LLVMGetOperand(call, 0)) : NULL);
	char *key = json_dumps(entry, 0);

	if (key && is_new(reach, key))
		json_array_append(reach->calls, entry);
	json_decref(entry);
	free(key);
	free(name);
}

static void add_local_array(struct reach *reach, LLVMValueRef variable)
{
	json_t *extents = json_array();

	for (LLVMTypeRef type = LLVMGlobalGetValueType(variable);
	     LLVMGetTypeKind(type) == LLVMArrayTypeKind; type = LLVMGetElementType(type))
		json_array_append_new(extents, json_integer(LLVMGetArrayLength(type)));
	json_array_append_new(reach->local_arrays, extents);
}

static void visit_body(struct reach *reach, LLVMValueRef function);

static void visit_operands(struct reach *reach, LLVMValueRef user)
{
	for (int i = 0; i < LLVMGetNumOperands(user); i++) {
		LLVMValueRef value = LLVMGetOperand(user, (unsigned int)i);

		if (LLVMIsAConstantExpr(value)) {
			visit_operands(reach, value);
		} else if (LLVMIsAGlobalVariable(value)) {
			if (LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == SPACE_LOCAL &&
			    is_new(reach, module_get_name(value)))
				add_local_array(reach, value);
		} else if (!LLVMIsAFunction(value) || LLVMGetIntrinsicID(value)) {
			continue;
		} else if (LLVMIsDeclaration(value)) {
			if (LLVMIsACallInst(user))
				add_call(reach, user, value);
		} else if (is_new(reach, module_get_name(value))) {
			const char *types;

			json_array_append_new(
				reach->functions,
				json_string(module_demangle(module_get_name(value), &types)));
			visit_body(reach, value);
		}
	}
}

static void visit_body(struct reach *reach, LLVMValueRef function)
{
	for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
	     block = LLVMGetNextBasicBlock(block))
		for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
		     at = LLVMGetNextInstruction(at))
			visit_operands(reach, at);
}

/* Gives each parameter its entry in one of the lists of argument info. */
static json_t *read_metadata(LLVMValueRef kernel, const char *list)
{
	unsigned int kind = LLVMGetMDKindID(list, (unsigned int)strlen(list)), length;
	size_t n_lists, count = 0;
	json_t *items = json_array();
	LLVMValueMetadataEntry *lists = LLVMGlobalCopyAllMetadata(kernel, &n_lists);
	LLVMValueRef *values = NULL;

	for (unsigned int i = 0; !values && i < n_lists; i++)
		if (LLVMValueMetadataEntriesGetKind(lists, i) == kind)
			values = module_list_operands(
				LLVMMetadataAsValue(LLVMGetGlobalContext(),
						    LLVMValueMetadataEntriesGetMetadata(lists, i)),
				&count);
	for (size_t i = 0; i < count; i++) {
		const char *text = LLVMGetMDString(values[i], &length);

		json_array_append_new(items,
				      LLVMIsAConstantInt(values[i])
					      ? json_integer(LLVMConstIntGetSExtValue(values[i]))
					      : json_stringn(length ? text : "", length));
	}
	free(values);
	LLVMDisposeValueMetadataEntries(lists);
	return items;
}

static void add_argument_info(json_t *parameters, LLVMValueRef kernel, const char *list,
			      const char *key)
{
	json_t *items = read_metadata(kernel, list);

	for (size_t i = 0; i < json_array_size(items); i++)
		json_object_set(json_array_get(parameters, i), key, json_array_get(items, i));
	json_decref(items);
}

static json_t *describe_kernel(struct type_table *table, LLVMValueRef kernel)
{
	struct reach reach = {json_array(), json_array(), json_array(), json_object()};
	json_t *parameters = json_array();

	for (unsigned int i = 0; i < LLVMCountParams(kernel); i++)
		json_array_append_new(
			parameters,
			json_pack("{s:o}", "type", type_table_add_parameter(table, kernel, i)));
	add_argument_info(parameters, kernel, "kernel_arg_name", "name");
	add_argument_info(parameters, kernel, "kernel_arg_type", "spelling");
	add_argument_info(parameters, kernel, "kernel_arg_base_type", "base_spelling");
	add_argument_info(parameters, kernel, "kernel_arg_addr_space", "space");
	add_argument_info(parameters, kernel, "kernel_arg_access_qual", "access");
	add_argument_info(parameters, kernel, "kernel_arg_type_qual", "qualifiers");
	is_new(&reach, module_get_name(kernel));
	visit_body(&reach, kernel);
	json_decref(reach.seen);
	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "parameters", parameters, "functions",
			 reach.functions, "calls", reach.calls, "local_arrays", reach.local_arrays,
			 "required_group", read_metadata(kernel, "reqd_work_group_size"));
}

static bool has_attribute(LLVMValueRef kernel, unsigned int parameter, const char *name)
{
	return LLVMGetEnumAttributeAtIndex(kernel, parameter + 1, module_get_attribute_kind(name));
}

/* The variables that hold the parameters must be gone by now. */
static void add_uses(json_t *parameters, LLVMValueRef kernel)
{
	for (unsigned int i = 0; i < LLVMCountParams(kernel); i++)
		json_object_update_new(json_array_get(parameters, i),
				       json_pack("{s:b, s:b}", "unused",
						 !LLVMGetFirstUse(LLVMGetParam(kernel, i)),
						 "only_read",
						 has_attribute(kernel, i, "readonly") ||
							 has_attribute(kernel, i, "readnone")));
}

struct message describe_program(const struct message *units)
{
	LLVMModuleRef module = module_load(units);
	struct type_table table = {.types = json_array()};
	json_t *kernels = json_object(), *files = json_array();
	struct message reply = {0};

	FOR_EACH_FUNCTION(function, module)
		if (module_is_kernel(function))
			json_object_set_new(kernels, module_get_name(function),
					    describe_kernel(&table, function));
	module_run_passes(module, "function(sroa),cgscc(function-attrs)", NULL);
	FOR_EACH_FUNCTION(function, module)
		if (module_is_kernel(function))
			add_uses(
				json_object_get(json_object_get(kernels, module_get_name(function)),
						"parameters"),
				function);
	for (struct field field = {0}; message_next(units, &field);)
		if (field.tag == FIELD_FILE_NAME && !text_starts_with(field.data, VIRTUAL_FOLDER))
			json_array_append_new(files, json_string(field.data));

	json_t *whole = json_pack("{s:o, s:o, s:o}", "files", files, "types", table.types,
				  "kernels", kernels);

	message_add_text(&reply, FIELD_RESULT, must(json_dumps(whole, JSON_COMPACT)));
	return reply;
}
