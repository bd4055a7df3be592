#include "config.h"

#include "testbench/commands/capture/parameter-types.h"

#include "testbench/commands/capture/captured-device.h"
#include "testbench/commands/capture/captured-program.h"
#include "testbench/vector/source/description.h"

#include <stdlib.h>

struct program_types {
	struct blob build_record, device;
	struct description *description;
};

struct types {
	struct workspace *workspace;
	struct program_types *programs;
	size_t count;
};

struct types *types_new(struct workspace *workspace)
{
	struct types *types = xmalloc(sizeof(*types));

	*types = (struct types){.workspace = workspace};
	return types;
}

void types_free(struct types *types)
{
	for (size_t i = 0; i < types->count; i++)
		description_free(types->programs[i].description);
	free(types->programs);
	free(types);
}

/* A type that stays unknown is reported. */
static struct description *read_program(struct workspace *workspace,
					const struct captured_step *launch)
{
	struct description *description = NULL;
	struct vector *holder = vector_new();
	struct captured_device device;

	captured_device_read(&device, workspace, launch);
	if (build_record_add_to_program(workspace, launch->record.program, false, &holder->program))
		description = description_new(&holder->program, device.texts[DEVICE_EXTENSIONS]);
	captured_device_clear(&device);
	vector_free(holder);
	return description;
}

static struct description *description_of(struct types *types, const struct captured_step *launch)
{
	const struct step_record *record = &launch->record;

	for (size_t i = types->count; i-- > 0;) {
		const struct program_types *program = &types->programs[i];

		if (blob_equals(program->build_record, record->program) &&
		    blob_equals(program->device, record->device))
			return program->description;
	}

	struct description *description = read_program(types->workspace, launch);

	*PUSH(types->programs, types->count) =
		(struct program_types){record->program, record->device, description};
	return description;
}

const struct type *types_find(struct types *types, const struct captured_step *launch,
			      const struct captured_arg *arg)
{
	const struct type *type = description_find_built_in(arg->type);
	const struct description *description = type ? NULL : description_of(types, launch);

	if (!description)
		return type;
	return description_find_parameter(description, launch->name, (size_t)(arg - launch->args),
					  arg->type)
		->type;
}
