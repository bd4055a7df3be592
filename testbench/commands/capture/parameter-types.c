#include "config.h"

#include "testbench/commands/capture/parameter-types.h"

#include "testbench/commands/capture/captured-device.h"
#include "testbench/commands/capture/captured-program.h"
#include "testbench/vector/source/declarations.h"
#include "testbench/vector/source/preprocess.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>

struct program_types {
	struct blob build_record, device;
	struct declarations *declarations;
};

struct types {
	struct workspace *workspace;
	struct declarations *built_in;
	struct program_types *programs;
	size_t count;
};

struct types *types_new(struct workspace *workspace)
{
	struct types *types = xmalloc(sizeof(*types));

	*types = (struct types){.workspace = workspace, .built_in = declarations_new()};
	return types;
}

void types_free(struct types *types)
{
	for (size_t i = 0; i < types->count; i++)
		declarations_free(types->programs[i].declarations);
	declarations_free(types->built_in);
	free(types->programs);
	free(types);
}

/* A type that stays unknown is reported. */
static void read_units(struct workspace *workspace, const struct vector_program *program,
		       const char *extensions, struct declarations *declarations)
{
	char *scratch = text_format("%s/preprocess", workspace->folder);
	char *unit = text_format("%s/.unit", scratch);

	for (size_t i = 0; i < program->n_headers; i++) {
		char *path = text_format("%s/%s", scratch, program->headers[i].name);

		if (!strstr(program->headers[i].name, ".."))
			workspace_write(workspace, path, program->headers[i].text);
		free(path);
	}
	for (size_t i = 0; i < program->n_sources; i++) {
		workspace_write(workspace, unit, program->sources[i].text);

		char *text = preprocess(program, i, unit, scratch, extensions);

		if (text)
			declarations_read(declarations, text);
		free(text);
	}
	file_remove_tree(scratch);
	free(unit);
	free(scratch);
}

static struct declarations *read_program(struct workspace *workspace,
					 const struct captured_step *launch)
{
	struct declarations *declarations = declarations_new();
	struct vector *holder = vector_new();
	struct captured_device device;

	captured_device_read(&device, workspace, launch);
	if (build_record_add_to_program(workspace, launch->record.program, false, &holder->program))
		read_units(workspace, &holder->program, device.texts[DEVICE_EXTENSIONS],
			   declarations);
	captured_device_clear(&device);
	vector_free(holder);
	return declarations;
}

static struct declarations *declarations_of(struct types *types, const struct captured_step *launch)
{
	const struct step_record *record = &launch->record;

	for (size_t i = types->count; i-- > 0;) {
		const struct program_types *program = &types->programs[i];

		if (blob_equals(program->build_record, record->program) &&
		    blob_equals(program->device, record->device))
			return program->declarations;
	}

	struct declarations *declarations = read_program(types->workspace, launch);

	*PUSH(types->programs, types->count) =
		(struct program_types){record->program, record->device, declarations};
	return declarations;
}

const struct type *types_find(struct types *types, const struct captured_step *launch,
			      const struct captured_arg *arg)
{
	const struct type *type = declarations_find(types->built_in, arg->type);

	return type || !*arg->type ? type
				   : declarations_find(declarations_of(types, launch), arg->type);
}
