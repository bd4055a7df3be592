#include "config.h"

#include "testbench/layer/record/capture/build-record.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/build-headers.h"

#include <stdlib.h>
#include <string.h>

void build_record_add(struct build_record *build_record, struct build_record_part part)
{
	for (size_t i = 0; part.kind != PART_SOURCE && i < build_record->count; i++) {
		if (memcmp(&build_record->parts[i], &part, sizeof(part)) == 0)
			return;
	}
	*LAYER_PUSH(build_record->parts, build_record->count) = part;
}

static void add_options(struct build_record *build_record, const char *options)
{
	if (options && *options)
		build_record_add(
			build_record,
			(struct build_record_part){PART_OPTIONS, .contents = store_text(options)});
}

static void add_source(struct build_record *build_record, const struct program *program)
{
	const struct build *build = build_record->build;
	struct includes *includes = includes_new(build_record, build->directory, build->options);
	const char *options = includes_get_other_options(includes);
	struct build_record_part source = {PART_SOURCE,
					   .contents = includes_store(includes, program->text)};

	if (build->step == BUILD_COMPILE)
		source.label = store_text(options);
	else
		add_options(build_record, options);
	build_record_add(build_record, source);
	for (size_t i = 0; i < build->n_inputs; i++) {
		const struct build_input *header = &build->inputs[i];

		if (header->program && header->program->text)
			build_record_add(build_record,
					 (struct build_record_part){
						 PART_HEADER, .label = store_text(header->name),
						 .contents = includes_store(
							 includes, header->program->text)});
	}
	includes_finish(includes);
}

static const struct build_record *find_build_record(struct program *program,
						    const struct build *build);

/* A library's units become the program's own. */
static void add_inputs(struct build_record *build_record)
{
	for (size_t i = 0; i < build_record->build->n_inputs; i++) {
		const struct build_input *input = &build_record->build->inputs[i];
		const struct build_record *unit =
			input->build ? find_build_record(input->program, input->build) : NULL;

		build_record->needs_binary |=
			!unit || unit->needs_binary ||
			build_record_parts_clash(build_record->parts, build_record->count,
						 unit->parts, unit->count);
		for (size_t k = 0; unit && k < unit->count; k++) {
			build_record->needs_binary |= unit->parts[k].kind == PART_SPIRV;
			if (unit->parts[k].kind != PART_OPTIONS)
				build_record_add(build_record, unit->parts[k]);
		}
	}
}

static void describe(struct build_record *build_record, const struct program *program)
{
	if (program->origin == PROGRAM_SOURCE) {
		add_source(build_record, program);
		return;
	}
	if (program->origin == PROGRAM_LINKED)
		add_inputs(build_record);
	else if (program->origin == PROGRAM_IL && !program->n_constants)
		build_record_add(
			build_record,
			(struct build_record_part){
				PART_SPIRV, .contents = store_bytes(program->text, program->size)});
	else
		build_record->needs_binary = true;
	add_options(build_record, build_record->build->options);
}

static uint64_t identify(const struct build_record *build_record, const struct program *program)
{
	uint64_t identity =
		store_hash(build_record->parts, build_record->count * sizeof(*build_record->parts))
			.low;

	for (size_t i = 0; i < program->n_binaries; i++)
		identity += store_hash(program->binaries[i].data, program->binaries[i].size).low;
	if (build_record->needs_binary && !program->n_binaries)
		identity += program->object.generation;
	return identity;
}

static const struct build_record *find_build_record(struct program *program,
						    const struct build *build)
{
	struct build_record *build_record = program->object.slot[CLIENT_CAPTURE];

	while (build_record && build_record->build != build)
		build_record = build_record->next;
	if (build_record)
		return build_record;
	build_record = layer_alloc(sizeof(*build_record));
	build_record->build = build;
	describe(build_record, program);
	build_record->identity = identify(build_record, program);
	build_record->next = program->object.slot[CLIENT_CAPTURE];
	program->object.slot[CLIENT_CAPTURE] = build_record;
	return build_record;
}

void build_record_note_build(struct program *program)
{
	const struct build_record *build_record =
		program && program->builds ? find_build_record(program, program->builds) : NULL;

	for (size_t i = 0; build_record && i < build_record->count; i++) {
		if (build_record->parts[i].kind == PART_FILE) {
			program_prepare_params(program);
			return;
		}
	}
}

void build_record_forget(struct program *program)
{
	for (struct build_record *build_record = program->object.slot[CLIENT_CAPTURE], *next;
	     build_record; build_record = next) {
		next = build_record->next;
		free(build_record->parts);
		free(build_record);
	}
}

/* A program with kernels cannot be built again, so its latest build is theirs. */
static const struct build_record *build_record_of(const struct kernel *kernel,
						  const struct device *device)
{
	static const struct build_record unbuilt = {.needs_binary = true};
	const struct build *build = build_for_device(kernel->program->builds, device);

	return build ? find_build_record(kernel->program, build) : &unbuilt;
}

uint64_t build_record_identify(const struct kernel *kernel, const struct device *device)
{
	return build_record_of(kernel, device)->identity;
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

const char *build_record_store(const struct kernel *kernel, const struct device *device,
			       struct blob *blob)
{
	const struct program *program = kernel->program;
	const struct build_record *build_record = build_record_of(kernel, device);

	if (program->origin == PROGRAM_BUILT_IN)
		return "it is a built-in kernel";
	if (has_global_variables(program, device))
		return "its program keeps state in global variables";
	if (!build_record->needs_binary) {
		*blob = store_bytes(build_record->parts,
				    build_record->count * sizeof(*build_record->parts));
		return NULL;
	}

	struct build_record_part binary = {PART_BINARY, .contents = store_binary(program, device)};

	*blob = store_bytes(&binary, sizeof(binary));
	return blob_exists(binary.contents) ? NULL : "the runtime gives no binary of its program";
}
