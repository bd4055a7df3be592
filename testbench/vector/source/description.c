#include "config.h"

#include "testbench/vector/source/description.h"

#include "testbench/sim/runtime/abi.h"
#include "testbench/sim/runtime/build.h"
#include "util/json.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_LEAVES 4096
#define MAX_LOCAL_ARRAY 65536

/* An entry of the compiler's list of types. */
struct layout {
	const struct type *type; /* of each element, if it is an array; or NULL */
	size_t count;		 /* of an array, or 0 */
	size_t size;
	bool has_pointer;
	struct type *owned;
};

struct description {
	char *cause;
	json_t *json; /* holds the texts */
	struct layout *layouts;
	size_t n_layouts;
	struct described_kernel *kernels;
	size_t n_kernels;
};

const struct type *description_find_built_in(const char *spelling)
{
	bool is_unsigned = text_starts_with(spelling, "unsigned ");
	const char *rest = spelling + (is_unsigned ? strlen("unsigned ") : 0);
	size_t length = strlen(rest) - text_ends_with(rest, "*");
	char *name = text_format("%s%.*s", is_unsigned ? "u" : "", (int)length, rest);
	const struct type *type = type_find(name);

	if (type && strcmp(type->name, name) != 0)
		type = NULL;
	free(name);
	return type;
}

static struct layout get_layout(const struct description *description, const json_t *index)
{
	return json_is_integer(index) && (size_t)json_integer_value(index) < description->n_layouts
		       ? description->layouts[json_integer_value(index)]
		       : (struct layout){0};
}

static const struct type *find_number(const json_t *entry)
{
	const char *number = json_get_text(entry, "number");

	for (enum scalar scalar = SCALAR_CHAR; scalar <= SCALAR_DOUBLE; scalar++) {
		const struct type *type = type_of(scalar, json_get_count(entry, "lanes"));
		const char *kind = scalar_is_float(scalar)    ? "float"
				   : scalar_is_signed(scalar) ? "signed"
							      : "unsigned";

		if (type && type->size == json_get_count(entry, "size") && text_equal(number, kind))
			return type;
	}
	return NULL;
}

/* Whether it would mean something else as the key of an argument in a vector. */
static bool is_reserved(const char *name)
{
	static const char *const keys[] = {"buffer", "bytes",	"local",
					   "offset", "sampler", "select"};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strcmp(keys[i], name) == 0)
			return true;
	}
	return type_find(name) != NULL;
}

static struct type *new_struct(const struct description *description, const char *wanted)
{
	bool is_taken = !*wanted || is_reserved(wanted);
	size_t n_structs = 0;

	for (size_t i = 0; i < description->n_layouts; i++) {
		const struct type *other = description->layouts[i].owned;

		n_structs += other != NULL;
		is_taken |= other && strcmp(other->name, wanted) == 0;
	}

	char *name = is_taken ? text_format("%s_%zu", *wanted ? wanted : "struct", n_structs + 1)
			      : xstrdup(wanted);
	struct type *type = type_new_struct(name);

	free(name);
	return type;
}

/* A vector aligns each field as OpenCL C does by default. @return whether that gives @p offset */
static bool add_field(struct type *whole, const struct field *field, size_t offset)
{
	if (!field->type || field->count > MAX_LEAVES ||
	    whole->n_leaves + MAX(field->count, 1) * field->type->n_leaves > MAX_LEAVES)
		return false;
	type_add_field(whole, field->name, field->type, field->count);
	return whole->fields[whole->n_fields - 1].offset == offset;
}

/* Of a union, the first member stands for all, if none has another size or padding. */
static bool add_member(struct type *whole, const json_t *member, struct layout layout)
{
	const char *name = json_get_text(member, "name");
	size_t offset = json_get_count(member, "offset");
	bool fits = name && layout.type && layout.size;

	if (fits && whole->n_fields && offset == 0)
		return layout.size == whole->size && !type_has_padding(layout.type) &&
		       !type_has_padding(whole);
	if (fits && *name)
		return add_field(whole, &(struct field){name, layout.type, layout.count, 0},
				 offset);
	for (size_t i = 0; fits && i < layout.type->n_fields; i++)
		fits = add_field(whole, &layout.type->fields[i],
				 offset + layout.type->fields[i].offset);
	return fits;
}

static struct layout read_layout(const struct description *description, const json_t *entry)
{
	struct layout layout = {.size = json_get_count(entry, "size"),
				.has_pointer = json_is_true(json_object_get(entry, "pointer"))};
	const json_t *members = json_object_get(entry, "members");

	if (members) {
		bool fits = true;

		layout.owned = new_struct(description, json_get_text(entry, "name") ?: "");
		for (size_t i = 0; i < json_array_size(members); i++) {
			const json_t *member = json_array_get(members, i);
			struct layout part =
				get_layout(description, json_object_get(member, "type"));

			fits = fits && add_member(layout.owned, member, part);
			layout.has_pointer |= part.has_pointer;
		}
		if (fits && layout.size && layout.owned->size == layout.size)
			layout.type = layout.owned;
	} else if (json_object_get(entry, "element")) {
		struct layout element = get_layout(description, json_object_get(entry, "element"));

		layout.has_pointer = element.has_pointer;
		layout.count = json_get_count(entry, "count") * MAX(element.count, 1);
		if (element.type && layout.count &&
		    layout.count * element.type->size == layout.size)
			layout.type = element.type;
	} else {
		layout.type = find_number(entry);
	}
	return layout;
}

static struct clrig_parameter read_info(const json_t *parameter)
{
	const char *access = json_get_text(parameter, "access");
	const char *qualifiers = json_get_text(parameter, "qualifiers") ?: "";
	uint64_t space = json_get_count(parameter, "space");

	return (struct clrig_parameter){
		.name = json_get_text(parameter, "name") ?: "",
		.type = json_get_text(parameter, "spelling") ?: "",
		.address = space == SPACE_GLOBAL     ? CL_KERNEL_ARG_ADDRESS_GLOBAL
			   : space == SPACE_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
			   : space == SPACE_LOCAL    ? CL_KERNEL_ARG_ADDRESS_LOCAL
						     : CL_KERNEL_ARG_ADDRESS_PRIVATE,
		.access = text_equal(access, "read_only")    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
			  : text_equal(access, "write_only") ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
			  : text_equal(access, "read_write") ? CL_KERNEL_ARG_ACCESS_READ_WRITE
							     : CL_KERNEL_ARG_ACCESS_NONE,
		.qualifiers = (strstr(qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
			      (strstr(qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
			      (strstr(qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
			      (strstr(qualifiers, "pipe") ? CL_KERNEL_ARG_TYPE_PIPE : 0),
	};
}

static size_t count_local_elements(const json_t *extents)
{
	size_t count = 1;

	for (size_t i = 0; i < json_array_size(extents); i++)
		for (json_int_t extent = json_integer_value(json_array_get(extents, i));
		     extent > 1 && count < MAX_LOCAL_ARRAY; extent /= 2)
			count *= 2;
	return count;
}

static void read_kernel(const struct description *description, struct described_kernel *kernel,
			const json_t *entry)
{
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(entry, "parameters"), i, item) {
		struct layout layout = get_layout(description, json_object_get(item, "type"));
		struct described_parameter parameter = {
			.info = read_info(item),
			.type = layout.count ? NULL : layout.type,
			.size = layout.size,
			.has_pointer = layout.has_pointer,
			.is_sampler = text_equal(json_get_text(item, "base_spelling"), "sampler_t"),
			.is_unused = json_is_true(json_object_get(item, "unused")),
			.is_only_read = json_is_true(json_object_get(item, "only_read")),
		};

		*PUSH(kernel->parameters, kernel->n_parameters) = parameter;
		kernel->uses_local_memory |= parameter.info.address == CL_KERNEL_ARG_ADDRESS_LOCAL;
	}
	json_array_foreach(json_object_get(entry, "calls"), i, item)
		*PUSH(kernel->calls, kernel->n_calls) = (struct described_call){
			json_get_text(item, "name") ?: "", json_get_text(item, "argument"),
			json_integer_value(json_object_get(item, "argument"))};
	for (i = 0; i < ARRAY_SIZE(kernel->required_group); i++)
		kernel->required_group[i] = (size_t)json_integer_value(
			json_array_get(json_object_get(entry, "required_group"), i));
	json_array_foreach(json_object_get(entry, "local_arrays"), i, item) {
		kernel->uses_local_memory = true;
		kernel->local_array = MAX(kernel->local_array, count_local_elements(item));
	}
}

static void read_json(struct description *description, const char *text)
{
	const char *name;
	json_t *entry;
	size_t i;

	description->json = must(json_loads(text, 0, NULL));
	json_array_foreach(json_object_get(description->json, "types"), i, entry) {
		struct layout layout = read_layout(description, entry);

		*PUSH(description->layouts, description->n_layouts) = layout;
	}
	json_object_foreach(json_object_get(description->json, "kernels"), name, entry) {
		struct described_kernel *kernel =
			PUSH(description->kernels, description->n_kernels);

		kernel->name = name;
		read_kernel(description, kernel, entry);
	}
}

static struct sim_program *compile(const struct vector_program *program, const char *extensions)
{
	struct sim_header *headers = xcalloc(program->n_headers, sizeof(*headers));
	struct sim_program **parts = xcalloc(program->n_sources, sizeof(struct sim_program *)),
			   *whole;
	const char **folders = xcalloc(program->n_include_dirs + 1, sizeof(*folders));
	const struct sim_dialect dialect = {extensions, .version = 300, .c_version = 300};

	for (size_t i = 0; i < program->n_headers; i++)
		headers[i] =
			(struct sim_header){program->headers[i].name, program->headers[i].text};
	for (size_t i = 0; i < program->n_include_dirs; i++)
		folders[i] = program->include_dirs[i];
	for (size_t i = 0; i < program->n_sources; i++) {
		char *options = text_format("%s %s", program->options ?: "",
					    program->sources[i].options ?: "");

		parts[i] = must(sim_program_new(&(struct sim_source){
			program->sources[i].text, options, headers, program->n_headers,
			extensions ? &dialect : NULL, folders}));
		free(options);
	}
	whole = must(sim_program_link(parts, program->n_sources));
	for (size_t i = 0; i < program->n_sources; i++)
		sim_program_free(parts[i]);
	free(folders);
	free(parts);
	free(headers);
	return whole;
}

struct description *description_new(const struct vector_program *program, const char *extensions)
{
	struct description *description = xcalloc(1, sizeof(*description));
	struct sim_program *compiled = program->n_sources ? compile(program, extensions) : NULL;
	const char *cause = "the program has no source";
	const char *text = compiled ? sim_program_describe(compiled, &cause) : NULL;

	if (text)
		read_json(description, text);
	else
		description->cause = xstrdup(cause);
	sim_program_free(compiled);
	return description;
}

void description_free(struct description *description)
{
	if (!description)
		return;
	for (size_t i = 0; i < description->n_kernels; i++) {
		free(description->kernels[i].parameters);
		free(description->kernels[i].calls);
	}
	while (description->n_layouts)
		type_free(description->layouts[--description->n_layouts].owned);
	json_decref(description->json);
	free(description->kernels);
	free(description->layouts);
	free(description->cause);
	free(description);
}

const char *description_get_cause(const struct description *description)
{
	return description->cause;
}

const struct described_kernel *description_get_kernel(const struct description *description,
						      size_t index)
{
	return index < description->n_kernels ? &description->kernels[index] : NULL;
}

const struct described_kernel *description_find_kernel(const struct description *description,
						       const char *name)
{
	for (size_t i = 0; i < description->n_kernels; i++)
		if (strcmp(description->kernels[i].name, name) == 0)
			return &description->kernels[i];
	if (text_starts_with(name, POCL_RENAME_PREFIX))
		return description_find_kernel(description, name + strlen(POCL_RENAME_PREFIX));
	return NULL;
}

const struct described_parameter *description_find_parameter(const struct description *description,
							     const char *kernel, size_t index,
							     const char *spelling)
{
	static const struct described_parameter unknown;
	const struct described_kernel *found = description_find_kernel(description, kernel);

	if (!found || index >= found->n_parameters ||
	    (*spelling && strcmp(found->parameters[index].info.type, spelling) != 0))
		return &unknown;
	return &found->parameters[index];
}
