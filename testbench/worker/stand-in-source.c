#include "config.h"

#include "testbench/worker/stand-in-source.h"

#include "testbench/vector/device-info.h"
#include "testbench/vector/source/description.h"
#include "util/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define STRUCT_PREFIX "struct "

struct stand_in {
	char *types, *kernels;
	json_t *defined; /* a set of the types' names */
	bool is_whole;
};

static bool is_name(const char *text)
{
	return *text && !text[strspn(text, NAME_CHARACTERS)];
}

static bool is_built_in(const char *type)
{
	return description_find_built_in(type) || text_equal(type, "void") ||
	       text_equal(type, "sampler_t") ||
	       (text_starts_with(type, "image") && text_ends_with(type, "_t"));
}

/* A type of the program's own, under the same name and with the same size. */
static void define_type(struct stand_in *stand_in, const char *type,
			const struct described_parameter *parameter)
{
	bool is_struct = text_starts_with(type, STRUCT_PREFIX);

	if (is_built_in(type) || json_object_get(stand_in->defined, type))
		return;
	json_object_set_new_nocheck(stand_in->defined, type, json_true());
	if (!is_name(is_struct ? type + strlen(STRUCT_PREFIX) : type) || !parameter->size)
		stand_in->is_whole = false;
	else if (is_struct)
		text_append(&stand_in->types, "%s { char bytes[%zu]; };\n", type, parameter->size);
	else if (parameter->type && !parameter->type->fields)
		text_append(&stand_in->types, "typedef %s %s;\n", parameter->type->name, type);
	else
		text_append(&stand_in->types, "typedef struct { char bytes[%zu]; } %s;\n",
			    parameter->size, type);
}

static const char *name_space(const struct clrig_parameter *info, bool is_pointer)
{
	if (!is_pointer)
		return info->access == CL_KERNEL_ARG_ACCESS_READ_ONLY	 ? "read_only "
		       : info->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only "
		       : info->access == CL_KERNEL_ARG_ACCESS_READ_WRITE ? "read_write "
									 : "";
	return info->address == CL_KERNEL_ARG_ADDRESS_LOCAL	 ? "local "
	       : info->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
								 : "global ";
}

static void add_parameter(struct stand_in *stand_in, const struct described_parameter *parameter)
{
	const struct clrig_parameter *info = &parameter->info;
	size_t length = strcspn(info->type, "*");
	bool is_pointer = info->type[length];
	char *type = text_format("%.*s", (int)length, info->type);

	/* A typedef may hide a pointer, an image or a sampler. */
	if ((is_pointer && info->type[length + 1]) || info->qualifiers & CL_KERNEL_ARG_TYPE_PIPE ||
	    (!is_pointer && !is_built_in(type) &&
	     (parameter->is_sampler || info->address != CL_KERNEL_ARG_ADDRESS_PRIVATE)))
		stand_in->is_whole = false;
	define_type(stand_in, type, parameter);
	text_append(&stand_in->kernels, "%s%s%s%s %s%s%s", name_space(info, is_pointer),
		    info->qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "const " : "",
		    info->qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE ? "volatile " : "", type,
		    is_pointer ? "*" : "",
		    info->qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT ? "restrict " : "", info->name);
	free(type);
}

static void add_kernel(struct stand_in *stand_in, const struct described_kernel *kernel)
{
	const size_t *group = kernel->required_group;

	if (group[0])
		text_append(&stand_in->kernels,
			    "__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n", group[0],
			    group[1], group[2]);
	text_append(&stand_in->kernels, "kernel void %s(", kernel->name);
	for (size_t i = 0; i < kernel->n_parameters; i++) {
		text_append(&stand_in->kernels, "%s", i ? ", " : "");
		add_parameter(stand_in, &kernel->parameters[i]);
	}
	text_append(&stand_in->kernels, "%s) {}\n", kernel->n_parameters ? "" : "void");
}

char *stand_in_source_make(const struct vector_program *program, const struct clrig_device *device)
{
	char *extensions = device_text(device, CL_DEVICE_EXTENSIONS);
	struct description *description = description_new(program, extensions);
	struct stand_in stand_in = {.defined = must(json_object()), .is_whole = true};
	const struct described_kernel *kernel;

	for (size_t i = 0; (kernel = description_get_kernel(description, i)); i++)
		add_kernel(&stand_in, kernel);

	char *source = stand_in.is_whole && stand_in.kernels
			       ? text_format("%s%s", stand_in.types ?: "", stand_in.kernels)
			       : NULL;

	json_decref(stand_in.defined);
	free(stand_in.kernels);
	free(stand_in.types);
	description_free(description);
	free(extensions);
	return source;
}
