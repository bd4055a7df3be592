#include "config.h"

#include "testbench/worker/workload-vector.h"

#include "host/workload-job.h"
#include "host/workloads/firmware.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FIRMWARE_BYTES (64 << 20)

static void set_program(struct vector_program *program, const char *path, const char *text)
{
	*PUSH(program->sources, program->n_sources) =
		(struct vector_source){.path = xstrdup(path), .text = xstrdup(text)};
}

struct vector *workload_vector_load_firmware(const struct workload *workload, const char *path,
					     char **error)
{
	char *name = text_format("firmware/%s.cl", workload->name);
	char *file = path ? path_absolute(path) : install_path_data(name);
	char *text = file_read(file, MAX_FIRMWARE_BYTES, NULL);
	struct vector *firmware = text ? vector_new() : NULL;

	if (!firmware) {
		text_replace(error, "%s: %s", path ? path : file, strerror(errno));
	} else {
		struct vector_program *program = &firmware->program;

		set_program(program, file, text);
		/* So that a saved failure shows whether a fix of the user's file works. */
		program->paths = path ? PATHS_ABSOLUTE : PATHS_NONE;
		if (path)
			*PUSH(program->include_dirs, program->n_include_dirs) = path_dir(file);
	}
	free(text);
	free(file);
	free(name);
	return firmware;
}

/* Without data. */
static struct array port_array(const struct stimulus *stimulus, size_t index)
{
	static const enum scalar scalars[] = {
		[ELEMENT_INT] = SCALAR_INT,
		[ELEMENT_FLOAT] = SCALAR_FLOAT,
		[ELEMENT_UCHAR] = SCALAR_UCHAR,
	};
	const struct port *port = &stimulus->workload->ports[index];
	struct array array = {.type = type_of(scalars[port->element], 1),
			      .count = stimulus_count(stimulus, index),
			      .rank = port->rank > 1 ? port->rank : 0};

	for (size_t i = 0; i < array.rank; i++)
		array.shape[i] = stimulus->sizes[port->axes[i]];
	return array;
}

static void add_buffers(struct vector *vector, const struct stimulus *stimulus)
{
	for (size_t i = 0; i < stimulus->workload->n_ports; i++) {
		struct vector_buffer *buffer = PUSH(vector->buffers, vector->n_buffers);

		buffer->name = xstrdup(stimulus->workload->ports[i].name);
		buffer->array = port_array(stimulus, i);
		if (stimulus->inputs[i])
			buffer->array.data =
				xmemdup(stimulus->inputs[i], stimulus_bytes(stimulus, i));
	}
}

static void add_call(struct vector *vector, const struct stimulus *stimulus)
{
	const int32_t *knobs = stimulus->knobs;
	struct vector_call *call = vector->call = xcalloc(1, sizeof(*call));
	struct array *second = &vector->buffers[CALL_INPUT2].array;

	call->w1 = knobs[FIRMWARE_W1];
	call->w2 = knobs[FIRMWARE_W2];
	call->same_input = knobs[FIRMWARE_SAME_INPUT];
	for (size_t i = 0; i < CALL_BUFFERS; i++)
		call->misalign[i] = (size_t)knobs[FIRMWARE_MISALIGN + i] * sizeof(int);
	if (call->same_input) {
		memcpy(second->data, stimulus->inputs[FIRMWARE_INPUT1], array_bytes(second));
		call->misalign[CALL_INPUT2] = call->misalign[CALL_INPUT1];
	}
}

static void add_job(struct vector *vector, const struct stimulus *stimulus,
		    const struct vector_program *firmware)
{
	struct vector_program *program = &vector->program;

	vector->job = workload_job_new(stimulus);
	set_program(program, firmware->sources[0].path, firmware->sources[0].text);
	program->paths = firmware->paths;
	for (size_t i = 0; i < firmware->n_include_dirs; i++)
		*PUSH(program->include_dirs, program->n_include_dirs) =
			xstrdup(firmware->include_dirs[i]);
	if (stimulus->workload->fixed_local || stimulus->illegal)
		vector->pins = PIN_LOCAL;

	for (size_t i = 0; i < clrig_job_count_steps(vector->job); i++) {
		const struct clrig_launch *launch = &clrig_job_get_step(vector->job, i)->launch;
		struct vector_step *step = PUSH(vector->steps, vector->n_steps);

		step->position = i + 1;
		step->arg_types = xcalloc(launch->n_args, sizeof(*step->arg_types));
		for (size_t k = 0; k < launch->n_args; k++) {
			if (launch->args[k].kind == CLRIG_ARG_VALUE)
				step->arg_types[k] = type_of(SCALAR_UINT, 1);
		}
	}
}

static void add_expectation(struct vector *vector, const struct stimulus *stimulus,
			    const struct prediction *prediction)
{
	size_t result = stimulus->workload->result;
	struct expectation *expectation = PUSH(vector->expectations, vector->n_expectations);

	*expectation = (struct expectation){
		.buffer = result,
		.step = CLRIG_NONE,
		.values = port_array(stimulus, result),
		.tolerance = {.abs = prediction->abs, .rel = prediction->rel},
		.length_buffer = CLRIG_NONE,
	};
	expectation->values.data = prediction->values;
}

struct vector *workload_vector_new(const struct stimulus *stimulus, const struct vector *firmware,
				   int *error)
{
	struct vector *vector = vector_new();
	struct prediction prediction = {0};

	vector->name = xstrdup(stimulus->workload->name);
	add_buffers(vector, stimulus);
	if (firmware)
		add_job(vector, stimulus, &firmware->program);
	else
		add_call(vector, stimulus);
	vector->any_failure = stimulus->illegal;
	if (!stimulus->illegal) {
		stimulus->workload->predict(stimulus, &prediction);
		add_expectation(vector, stimulus, &prediction);
	}
	if (error)
		*error = prediction.error;
	return vector;
}
