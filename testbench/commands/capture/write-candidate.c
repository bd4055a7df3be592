#include "config.h"

#include "testbench/commands/capture/write-candidate.h"

#include "testbench/commands/capture/blob-arrays.h"
#include "testbench/commands/capture/captured-job.h"
#include "testbench/commands/capture/captured-program.h"
#include "testbench/commands/capture/origin.h"
#include "testbench/vector/edit/vector-write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct array read_ints(struct workspace *workspace, struct blob blob, size_t size)
{
	struct array array = {.type = type_of(SCALAR_INT, 1), .count = size / sizeof(int)};

	contents_load(workspace, blob, &array);
	return array;
}

static void assemble_call(struct workspace *workspace, const struct captured_step *step,
			  struct vector *vector)
{
	const struct captured_arg *args = step->args;
	const struct region_record *output = &step->regions[args[CALL_ARG_OUTPUT].record.region];
	struct vector_call *call = vector->call = xcalloc(1, sizeof(*call));

	memcpy(&call->w1, args[CALL_ARG_W1].value, sizeof(int));
	memcpy(&call->w2, args[CALL_ARG_W2].value, sizeof(int));
	call->same_input =
		args[CALL_ARG_INPUT1].record.region == args[CALL_ARG_INPUT2].record.region;
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		const struct region_record *region = &step->regions[args[i].record.region];

		call->misalign[i] =
			call->same_input && i == CALL_INPUT2 ? 0 : args[i].record.misalign;
		PUSH(vector->buffers, vector->n_buffers)->array =
			read_ints(workspace, region->before, region->size);
	}
	if (captured_is_whole(step))
		*PUSH(vector->expectations, vector->n_expectations) = (struct expectation){
			.buffer = CALL_OUTPUT,
			.step = CLRIG_NONE,
			.values = read_ints(workspace, output->after, output->size),
			.length_buffer = CLRIG_NONE,
		};
}

/* A job has one program, so those of a chain are linked. */
static bool assemble_program(struct workspace *workspace, const struct captured *steps,
			     struct vector_program *program)
{
	struct blob *build_records = NULL;
	size_t count = 0;
	bool fits = true;

	for (size_t i = 0; i < steps->count; i++) {
		struct blob build_record = steps->steps[i]->record.program;
		bool known = !blob_exists(build_record);

		for (size_t k = 0; !known && k < count; k++)
			known = blob_equals(build_records[k], build_record);
		for (size_t k = 0; !known && fits && k < count; k++)
			fits = !build_records_clash(workspace, build_records[k], build_record);
		if (!known)
			*PUSH(build_records, count) = build_record;
	}
	for (size_t i = 0; fits && i < count; i++)
		fits = build_record_add_to_program(workspace, build_records[i], count > 1, program);
	free(build_records);
	return fits;
}

static const char *assemble(struct workspace *workspace, struct types *types,
			    struct candidate *candidate, struct vector *vector)
{
	const struct captured_step *lead = candidate_get_lead(candidate);

	vector->name = xstrdup(candidate->name);
	vector->skip = candidate->state == CANDIDATE_MARKED ? xstrdup(candidate->reason) : NULL;
	vector->status = lead->record.status;
	if (lead->record.kind == STEP_CALL) {
		assemble_call(workspace, lead, vector);
		return NULL;
	}
	if (!assemble_program(workspace, &candidate->steps, &vector->program))
		return "its units were compiled with different headers of the same name";
	candidate->has_binary = vector->program.blob && !vector->program.blob_is_spirv;
	return job_assemble(workspace, types, candidate, vector);
}

static void write_vector(struct workspace *workspace, struct candidate *candidate,
			 struct vector *vector)
{
	char *error = NULL;

	if (!candidate->staged)
		candidate->staged =
			text_format("%s/%ju-%zu.yaml", workspace->folder,
				    (uintmax_t)candidate_get_lead(candidate)->record.number,
				    candidate->steps.count);
	candidate->bytes = vector_bytes(vector);
	origin_describe(workspace, candidate, vector);
	if (workspace->error || vector_write(candidate->staged, vector, &error) == 0)
		return;
	if (errno == EINVAL)
		candidate_settle(candidate, CANDIDATE_REFUSED, "%s",
				 text_starts_with(error, candidate->staged)
					 ? error + strlen(candidate->staged) + 2
					 : error);
	else
		workspace_fail(workspace, workspace->output);
	free(error);
}

void stage_candidate(struct workspace *workspace, struct types *types,
		     struct candidates *candidates, struct candidate *candidate)
{
	struct vector *vector = vector_new();
	const char *failure =
		workspace->error ? NULL : assemble(workspace, types, candidate, vector);

	if (!failure && !workspace->error)
		write_vector(workspace, candidate, vector);
	if (workspace->error)
		candidate_settle(candidate, CANDIDATE_REFUSED, "it could not be written");
	else if (failure && !candidates_split(candidates, candidate))
		candidate_settle(candidate, CANDIDATE_REFUSED, "%s", failure);
	contents_unload(vector);
	vector->n_types = 0; /* they are borrowed */
	vector_free(vector);
}
