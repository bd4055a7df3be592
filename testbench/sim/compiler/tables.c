#include "config.h"

#include "testbench/sim/compiler/tables.h"

#include "testbench/sim/compiler/job.h"
#include "util/text.h"

#include <jansson.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE 400

/* Operands of the nodes of debug info, which the C API has no functions for. */
#define BLOCK_SCOPE 1
#define SUBPROGRAM_NAME 2

uint32_t tables_add_string(struct ir *ir, const char *text)
{
	struct tables *tables = ir->tables;
	const json_t *known = json_object_get(tables->string_offsets, text);
	size_t offset = tables->strings_size, size = strlen(text) + 1;

	if (known)
		return json_integer_value(known);
	tables->strings = xreallocarray(tables->strings, offset + size, 1);
	memcpy(tables->strings + offset, text, size);
	tables->strings_size += size;
	json_object_set_new_nocheck(tables->string_offsets, text, json_integer((json_int_t)offset));
	return offset;
}

void tables_start(struct ir *ir)
{
	ir->tables = xcalloc(1, sizeof(*ir->tables));
	ir->tables->string_offsets = must(json_object());
	tables_add_string(ir, "");
	tables_add_site_at(ir, NULL, (struct abi_site){0});
	tables_add_object(ir, (struct abi_object){0}, NULL);
	ir->tables->head.name = tables_add_string(ir, ir->options->kernel);
}

uint32_t tables_add_object(struct ir *ir, struct abi_object object, LLVMValueRef global)
{
	struct tables *tables = ir->tables;

	if (tables->n_objects == ABI_MAX_OBJECTS)
		job_fail("it has more than %d variables", ABI_MAX_OBJECTS);
	object.cell_shift = __builtin_ctz(ABI_MAX_VALUE);
	*PUSH(tables->objects, tables->n_objects) = object;
	*PUSH(tables->globals, tables->n_globals) = global;
	return tables->n_objects - 1;
}

static const char *get_file(const struct ir *ir, LLVMMetadataRef location)
{
	return ir->options->name_file(ir->options->context, LLVMDILocationGetScope(location));
}

static const char *get_line(const struct ir *ir, LLVMMetadataRef location)
{
	return ir->options->get_line(ir->options->context, get_file(ir, location),
				     LLVMDILocationGetLine(location));
}

const char *tables_get_line(struct ir *ir)
{
	LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(ir->builder);

	return location ? get_line(ir, location) : "";
}

static const char *get_function(LLVMMetadataRef location)
{
	LLVMValueRef scope =
		LLVMMetadataAsValue(LLVMGetGlobalContext(), LLVMDILocationGetScope(location));

	while (scope &&
	       LLVMGetMetadataKind(LLVMValueAsMetadata(scope)) != LLVMDISubprogramMetadataKind)
		scope = ir_get_metadata_operand(scope, BLOCK_SCOPE);
	return ir_get_metadata_text(scope, SUBPROGRAM_NAME);
}

uint32_t tables_add_frame(struct ir *ir, LLVMMetadataRef location)
{
	const char *line = get_line(ir, location);
	size_t length = strnlen(line, MAX_LINE);

	while (length && text_is_continuation(line[length]))
		length--;
	*PUSH(ir->tables->frames, ir->tables->n_frames) = (struct abi_frame){
		.function = tables_add_string(ir, get_function(location)),
		.file = tables_add_string(ir, get_file(ir, location)),
		.text = tables_add_string(ir, text_format("%.*s", (int)length, line)),
		.line = LLVMDILocationGetLine(location),
	};
	return ir->tables->n_frames - 1;
}

uint32_t tables_add_site_at(struct ir *ir, LLVMMetadataRef location, struct abi_site site)
{
	struct tables *tables = ir->tables;

	if (tables->n_sites == ABI_MAX_SITES)
		job_fail("it needs more than %d checks, with its functions inlined", ABI_MAX_SITES);
	site.frames = tables->n_frames;
	for (; location; location = LLVMDILocationGetInlinedAt(location))
		tables_add_frame(ir, location);
	site.n_frames = tables->n_frames - site.frames;
	*PUSH(tables->sites, tables->n_sites) = site;
	return tables->n_sites - 1;
}

uint32_t tables_add_site(struct ir *ir, struct abi_site site)
{
	return tables_add_site_at(ir, LLVMGetCurrentDebugLocation2(ir->builder), site);
}

void tables_describe_type(struct ir *ir, struct abi_object *object, LLVMTypeRef type)
{
	object->size = ir_size_of(ir, type);
	while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
		type = LLVMGetElementType(type);
	/* Clang makes an array that ends in many zeros a nameless struct of two arrays. */
	if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsLiteralStruct(type) &&
	    LLVMIsPackedStruct(type) && LLVMCountStructElementTypes(type)) {
		type = LLVMStructGetTypeAtIndex(type, LLVMCountStructElementTypes(type) - 1);
		while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
			type = LLVMGetElementType(type);
	}
	object->element_size = ir_size_of(ir, type);
	object->is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
	object->type_name = tables_add_string(ir, "element");
}

uint32_t tables_get_variable_object(struct ir *ir, struct variable *variable)
{
	struct abi_object object = {.kind = OBJECT_VARIABLE, .space = SPACE_PRIVATE};

	if (!variable->object) {
		object.name = tables_add_string(ir, variable->name);
		object.site = tables_add_site_at(ir, variable->location, (struct abi_site){0});
		tables_describe_type(ir, &object, variable->type);
		variable->object = tables_add_object(ir, object, NULL);
	}
	return variable->object;
}

static uint32_t write_table(FILE *out, const void *items, size_t size)
{
	long offset;

	while ((offset = ftell(out)) % sizeof(uint64_t))
		fputc(0, out);
	if (size)
		fwrite(items, 1, size, out);
	return offset;
}

static void export(struct ir *ir, const char *name, LLVMValueRef value)
{
	LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(value), name);

	LLVMSetInitializer(global, value);
	LLVMSetGlobalConstant(global, true);
	LLVMSetAlignment(global, sizeof(uint64_t));
}

void tables_emit(struct ir *ir)
{
	struct tables *tables = ir->tables;
	struct abi_tables *head = &tables->head;
	char *bytes = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&bytes, &size));

	write_table(out, head, sizeof(*head));
	head->n_objects = tables->n_objects;
	head->n_sites = tables->n_sites;
	head->objects =
		write_table(out, tables->objects, tables->n_objects * sizeof(*tables->objects));
	head->sites = write_table(out, tables->sites, tables->n_sites * sizeof(*tables->sites));
	head->frames = write_table(out, tables->frames, tables->n_frames * sizeof(*tables->frames));
	head->types = write_table(out, tables->types, tables->n_types * sizeof(*tables->types));
	head->n_mutants = tables->n_mutants;
	head->mutants =
		write_table(out, tables->mutants, tables->n_mutants * sizeof(*tables->mutants));
	head->strings = write_table(out, tables->strings, tables->strings_size);
	fclose(out);
	memcpy(bytes, head, sizeof(*head));
	export(ir, ABI_TABLES, LLVMConstString(bytes, size, true));
	free(bytes);

	for (size_t i = 0; i < tables->n_objects; i++)
		tables->globals[i] = tables->globals[i] ? LLVMConstPointerCast(tables->globals[i],
									       ir_pointer_type())
							: LLVMConstNull(ir_pointer_type());
	export(ir, ABI_ADDRESSES,
	       LLVMConstArray(ir_pointer_type(), tables->globals, tables->n_objects));
}
