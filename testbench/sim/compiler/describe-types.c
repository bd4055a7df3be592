/*
 * LLVM's C API tells little about a node of debug info but its kind, name and size. So operands are
 * found by their kinds, and a pointer is told from a typedef or a qualifier by having a size.
 */
#include "config.h"

#include "testbench/sim/compiler/describe-types.h"

#include "testbench/sim/compiler/module.h"
#include "util/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define OPERANDS_BEFORE_BASE 3 /* the file, the scope and the name */
#define KIND(name) (UINT64_C(1) << LLVM##name##MetadataKind)
#define ANY_TYPE (KIND(DIBasicType) | KIND(DIDerivedType) | KIND(DICompositeType))

static bool is_kind(LLVMMetadataRef node, uint64_t kinds)
{
	return node && kinds >> LLVMGetMetadataKind(node) & 1;
}

static LLVMValueRef *list_operands(LLVMMetadataRef node, size_t *count)
{
	*count = 0;
	return node ? module_list_operands(LLVMMetadataAsValue(LLVMGetGlobalContext(), node), count)
		    : NULL;
}

static LLVMMetadataRef as_node(LLVMValueRef value)
{
	return value ? LLVMValueAsMetadata(value) : NULL;
}

static LLVMMetadataRef find_operand(LLVMMetadataRef node, size_t first, uint64_t kinds)
{
	size_t count;
	LLVMValueRef *operands = list_operands(node, &count);
	LLVMMetadataRef found = NULL;

	for (size_t i = first; !found && i < count; i++)
		if (is_kind(as_node(operands[i]), kinds))
			found = as_node(operands[i]);
	free(operands);
	return found;
}

static LLVMMetadataRef get_base(LLVMMetadataRef type)
{
	return find_operand(type, OPERANDS_BEFORE_BASE, ANY_TYPE);
}

static LLVMValueRef *list_elements(LLVMMetadataRef type, size_t *count)
{
	return list_operands(find_operand(type, OPERANDS_BEFORE_BASE, KIND(MDTuple)), count);
}

static char *copy_name(LLVMMetadataRef type)
{
	size_t length;
	const char *name = LLVMDITypeGetName(type, &length);

	return length ? must(strndup(name, length)) : xstrdup("");
}

static json_int_t get_size(LLVMMetadataRef type)
{
	return (json_int_t)(LLVMDITypeGetSizeInBits(type) / 8);
}

/* Goes through typedefs and qualifiers, and gives the innermost typedef in @p alias. */
static LLVMMetadataRef resolve(LLVMMetadataRef type, LLVMMetadataRef *alias)
{
	for (size_t length; is_kind(type, KIND(DIDerivedType)) && !get_size(type);
	     type = get_base(type))
		if (LLVMDITypeGetName(type, &length) && length)
			*alias = type;
	return type;
}

static json_t *add_type(struct type_table *table, LLVMMetadataRef type);

static void describe_number(json_t *entry, LLVMMetadataRef type, json_int_t lanes)
{
	static const char *const floats[] = {"half", "__fp16", "_Float16", "float", "double"};
	LLVMMetadataRef alias, scalar = resolve(type, &alias);
	char *name = is_kind(scalar, KIND(DIBasicType)) ? copy_name(scalar) : NULL;
	const char *number = name && strstr(name, "unsigned") ? "unsigned" : "signed";

	for (size_t i = 0; i < ARRAY_SIZE(floats); i++)
		if (text_equal(name, floats[i]))
			number = "float";
	if (name && strcmp(name, "bool") != 0 && strcmp(name, "_Bool") != 0) {
		json_object_set_new(entry, "number", json_string(number));
		json_object_set_new(entry, "lanes", json_integer(lanes));
	}
	free(name);
}

/* @return 0 if a dimension has no constant length */
static json_int_t multiply_extents(LLVMValueRef *ranges, size_t count)
{
	json_int_t product = 1;

	for (size_t i = 0, n_bounds; i < count; i++) {
		LLVMValueRef *bounds = module_list_operands(ranges[i], &n_bounds);
		json_int_t extent = n_bounds && bounds[0] && LLVMIsAConstantInt(bounds[0])
					    ? LLVMConstIntGetSExtValue(bounds[0])
					    : 0;

		product *= extent > 0 ? extent : 0;
		free(bounds);
	}
	return product;
}

static void describe_struct(struct type_table *table, json_t *entry, LLVMValueRef *members,
			    size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		LLVMMetadataRef member = as_node(members[i]);

		if (is_kind(member, KIND(DIDerivedType)))
			json_array_append_new(
				list,
				json_pack("{s:s, s:I, s:o}", "name", copy_name(member), "offset",
					  (json_int_t)(LLVMDITypeGetOffsetInBits(member) / 8),
					  "type", add_type(table, get_base(member))));
	}
	json_object_set_new(entry, "members", list);
}

static void describe_composite(struct type_table *table, json_t *entry, LLVMMetadataRef type,
			       LLVMMetadataRef alias)
{
	size_t count;
	LLVMValueRef *elements = list_elements(type, &count);
	LLVMMetadataRef base = get_base(type);

	if (!base && count) {
		char *name = copy_name(type);

		json_object_set_new(entry, "name",
				    json_string(*name || !alias ? name : copy_name(alias)));
		describe_struct(table, entry, elements, count);
	} else if (count && is_kind(as_node(elements[0]), KIND(DIEnumerator))) {
		json_object_update_new(entry,
				       json_pack("{s:s, s:i}", "number", "signed", "lanes", 1));
	} else if (count && LLVMDITypeGetFlags(type) & LLVMDIFlagVector) {
		describe_number(entry, base, multiply_extents(elements, count));
	} else if (count) {
		json_object_set_new(entry, "element", add_type(table, base));
		json_object_set_new(entry, "count",
				    json_integer(multiply_extents(elements, count)));
	}
	free(elements);
}

static json_t *add_type(struct type_table *table, LLVMMetadataRef type)
{
	LLVMMetadataRef alias = NULL;

	type = resolve(type, &alias);
	if (!type)
		return json_null();
	for (size_t i = 0; i < table->count; i++)
		if (table->nodes[i] == type)
			return json_integer((json_int_t)i);

	json_t *entry = json_pack("{s:I}", "size", get_size(type));

	if (is_kind(type, KIND(DIBasicType)))
		describe_number(entry, type, 1);
	else if (is_kind(type, KIND(DICompositeType)))
		describe_composite(table, entry, type, alias);
	else
		json_object_set_new(entry, "pointer", json_true());
	json_array_append_new(table->types, entry);
	*PUSH(table->nodes, table->count) = type;
	return json_integer((json_int_t)table->count - 1);
}

json_t *type_table_add_parameter(struct type_table *table, LLVMValueRef kernel, unsigned int index)
{
	size_t count;
	LLVMMetadataRef signature =
		find_operand(LLVMGetSubprogram(kernel), 0, KIND(DISubroutineType));
	LLVMValueRef *types = list_elements(signature, &count); /* the result comes first */
	LLVMMetadataRef type = index + 1 < count ? as_node(types[index + 1]) : NULL;
	LLVMMetadataRef alias, resolved = resolve(type, &alias);

	free(types);
	return add_type(table, is_kind(resolved, KIND(DIDerivedType)) ? get_base(resolved) : type);
}
