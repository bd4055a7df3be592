#include "config.h"

#include "testbench/layer/record/capture/build-record.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/build-headers.h"

#include <stdlib.h>
#include <string.h>

void recipe_add(struct recipe *recipe, struct recipe_part part)
{
	for (size_t i = 0; part.kind != PART_SOURCE && i < recipe->count; i++) {
		if (memcmp(&recipe->parts[i], &part, sizeof(part)) == 0)
			return;
	}
	*LAYER_PUSH(recipe->parts, recipe->count) = part;
}

static void add_options(struct recipe *recipe, const char *options)
{
	if (options && *options)
		recipe_add(recipe,
			   (struct recipe_part){PART_OPTIONS, .contents = store_text(options)});
}

static void add_source(struct recipe *recipe, const struct program *program)
{
	const struct build *build = recipe->build;
	struct includes *includes = includes_new(recipe, build->directory, build->options);
	const char *options = includes_get_other_options(includes);
	struct recipe_part source = {PART_SOURCE,
				     .contents = includes_store(includes, program->text)};

	if (build->step == BUILD_COMPILE)
		source.label = store_text(options);
	else
		add_options(recipe, options);
	recipe_add(recipe, source);
	for (size_t i = 0; i < build->n_inputs; i++) {
		const struct build_input *header = &build->inputs[i];

		if (header->program && header->program->text)
			recipe_add(recipe, (struct recipe_part){
						   PART_HEADER, .label = store_text(header->name),
						   .contents = includes_store(
							   includes, header->program->text)});
	}
	includes_finish(includes);
}

static const struct recipe *find_recipe(struct program *program, const struct build *build);

/* A library's units become the program's own. */
static void add_inputs(struct recipe *recipe)
{
	for (size_t i = 0; i < recipe->build->n_inputs; i++) {
		const struct build_input *input = &recipe->build->inputs[i];
		const struct recipe *unit =
			input->build ? find_recipe(input->program, input->build) : NULL;

		recipe->needs_binary |=
			!unit || unit->needs_binary ||
			recipe_parts_clash(recipe->parts, recipe->count, unit->parts, unit->count);
		for (size_t k = 0; unit && k < unit->count; k++) {
			recipe->needs_binary |= unit->parts[k].kind == PART_SPIRV;
			if (unit->parts[k].kind != PART_OPTIONS)
				recipe_add(recipe, unit->parts[k]);
		}
	}
}

static void describe(struct recipe *recipe, const struct program *program)
{
	if (program->origin == PROGRAM_SOURCE) {
		add_source(recipe, program);
		return;
	}
	if (program->origin == PROGRAM_LINKED)
		add_inputs(recipe);
	else if (program->origin == PROGRAM_IL && !program->n_constants)
		recipe_add(recipe,
			   (struct recipe_part){PART_SPIRV, .contents = store_bytes(
								    program->text, program->size)});
	else
		recipe->needs_binary = true;
	add_options(recipe, recipe->build->options);
}

static uint64_t identify(const struct recipe *recipe, const struct program *program)
{
	uint64_t identity = store_hash(recipe->parts, recipe->count * sizeof(*recipe->parts)).low;

	for (size_t i = 0; i < program->n_binaries; i++)
		identity += store_hash(program->binaries[i].data, program->binaries[i].size).low;
	if (recipe->needs_binary && !program->n_binaries)
		identity += program->object.generation;
	return identity;
}

static const struct recipe *find_recipe(struct program *program, const struct build *build)
{
	struct recipe *recipe = program->object.slot[CLIENT_CAPTURE];

	while (recipe && recipe->build != build)
		recipe = recipe->next;
	if (recipe)
		return recipe;
	recipe = layer_alloc(sizeof(*recipe));
	recipe->build = build;
	describe(recipe, program);
	recipe->identity = identify(recipe, program);
	recipe->next = program->object.slot[CLIENT_CAPTURE];
	program->object.slot[CLIENT_CAPTURE] = recipe;
	return recipe;
}

void recipe_note_build(struct program *program)
{
	const struct recipe *recipe =
		program && program->builds ? find_recipe(program, program->builds) : NULL;

	for (size_t i = 0; recipe && i < recipe->count; i++) {
		if (recipe->parts[i].kind == PART_FILE) {
			program_prepare_params(program);
			return;
		}
	}
}

void recipe_forget(struct program *program)
{
	for (struct recipe *recipe = program->object.slot[CLIENT_CAPTURE], *next; recipe;
	     recipe = next) {
		next = recipe->next;
		free(recipe->parts);
		free(recipe);
	}
}

/* A program with kernels cannot be built again, so its latest build is theirs. */
static const struct recipe *recipe_of(const struct kernel *kernel, const struct device *device)
{
	static const struct recipe unbuilt = {.needs_binary = true};
	const struct build *build = build_for_device(kernel->program->builds, device);

	return build ? find_recipe(kernel->program, build) : &unbuilt;
}

uint64_t recipe_identify(const struct kernel *kernel, const struct device *device)
{
	return recipe_of(kernel, device)->identity;
}

static bool descends_from(const struct device *device, cl_device_id id)
{
	while (device && device->object.handle != id)
		device = device->parent;
	return device != NULL;
}

/* Unlocks. */
static struct blob fetch_binary(cl_program program, const struct device *device)
{
	struct blob blob = {0};
	cl_uint count = 0, chosen = 0;

	if (RUNTIME(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof(count), &count,
				     NULL)) ||
	    !count)
		return blob;

	cl_device_id *ids = layer_alloc(count * sizeof(*ids));
	size_t *sizes = layer_alloc(count * sizeof(*sizes));
	unsigned char **binaries = layer_alloc(count * sizeof(*binaries));

	RUNTIME(clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(*ids), ids, NULL));
	RUNTIME(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(*sizes), sizes,
				 NULL));
	for (cl_uint i = 0; i < count; i++) {
		binaries[i] = layer_alloc(sizes[i] + 1);
		chosen = descends_from(device, ids[i]) ? i : chosen;
	}
	if (sizes[chosen] &&
	    RUNTIME(clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(*binaries),
				     binaries, NULL)) == CL_SUCCESS)
		blob = store_bytes(binaries[chosen], sizes[chosen]);
	for (cl_uint i = 0; i < count; i++)
		free(binaries[i]);
	free(binaries);
	free(sizes);
	free(ids);
	return blob;
}

/* Unlocks. */
static struct blob store_binary(const struct program *program, const struct device *device)
{
	for (size_t i = 0; i < program->n_binaries; i++) {
		if (descends_from(device, program->binaries[i].device))
			return store_bytes(program->binaries[i].data, program->binaries[i].size);
	}
	return fetch_binary(program->object.handle, device);
}

/* Unlocks. */
static bool has_global_variables(const struct program *program, const struct device *device)
{
	size_t size = 0;

	RUNTIME(clGetProgramBuildInfo(program->object.handle, device->object.handle,
				      CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof(size),
				      &size, NULL));
	return size != 0;
}

const char *recipe_store(const struct kernel *kernel, const struct device *device,
			 struct blob *blob)
{
	const struct program *program = kernel->program;
	const struct recipe *recipe = recipe_of(kernel, device);

	if (program->origin == PROGRAM_BUILT_IN)
		return "it is a built-in kernel";
	if (has_global_variables(program, device))
		return "its program keeps state in global variables";
	if (!recipe->needs_binary) {
		*blob = store_bytes(recipe->parts, recipe->count * sizeof(*recipe->parts));
		return NULL;
	}

	struct recipe_part binary = {PART_BINARY, .contents = store_binary(program, device)};

	*blob = store_bytes(&binary, sizeof(binary));
	return blob_exists(binary.contents) ? NULL : "the runtime gives no binary of its program";
}
