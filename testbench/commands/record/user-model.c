#include "config.h"

#include "testbench/commands/record/user-model.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/import/npy.h"
#include "testbench/vector/paths.h"
#include "util/child.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_LOG_SHOWN 4096
#define MAX_STATUS_BYTES 256

/* "in/a.npy", "out/c.npy" or, after a step, "out/c@2.npy". Release it with free(). */
static char *model_file_name(const char *folder, const struct vector *vector, size_t buffer,
			     size_t step)
{
	char *name = xstrdup(vector->buffers[buffer].name);

	if (step != CLRIG_NONE && vector->steps[step].id)
		text_append(&name, "@%s", vector->steps[step].id);
	else if (step != CLRIG_NONE)
		text_append(&name, "@%zu", vector->steps[step].position);
	for (char *slash; (slash = strchr(name, '/'));)
		*slash = '_';
	text_replace(&name, "%s/%s.npy", folder, name);
	return name;
}

/* What JSON has no number for is a string that Python's float() or int() reads. */
static json_t *number_json(enum scalar scalar, const void *at)
{
	long double value = scalar_get(scalar, at);
	char text[SCALAR_TEXT_SIZE];

	if (scalar_is_float(scalar) && isfinite(value))
		return json_real((double)value);
	if (!scalar_is_float(scalar) && value <= INT64_MAX)
		return json_integer((json_int_t)value);
	return json_string(scalar_format(scalar, at, text));
}

static json_t *value_json(const struct type *type, const char *value);

static json_t *list_json(const struct type *type, const char *values, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, value_json(type, values + i * type->size));
	return list;
}

static json_t *value_json(const struct type *type, const char *value)
{
	if (!type->fields && type->n_leaves == 1)
		return number_json(type->leaves[0].scalar, value);
	if (!type->fields)
		return list_json(type_of(type->leaves[0].scalar, 1), value, type->n_leaves);

	json_t *fields = json_object();

	for (const struct field *field = type->fields; field < type->fields + type->n_fields;
	     field++)
		json_object_set_new(
			fields, field->name,
			field->count ? list_json(field->type, value + field->offset, field->count)
				     : value_json(field->type, value + field->offset));
	return fields;
}

static json_t *extents_json(const size_t *extents, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_integer((json_int_t)extents[i]));
	return list;
}

static json_t *arg_json(const struct vector *vector, const struct clrig_arg *arg,
			const struct type *type)
{
	if (arg->kind == CLRIG_ARG_BUFFER)
		return json_text(vector->buffers[arg->buffer].name);
	if (arg->kind != CLRIG_ARG_VALUE)
		return json_null();
	if (type)
		return value_json(type, arg->value);
	return list_json(type_of(SCALAR_UCHAR, 1), arg->value, arg->size);
}

static json_t *step_json(const struct vector *vector, size_t index)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, index);
	const struct clrig_launch *launch = &step->launch;
	const struct type **types = vector->steps[index].arg_types;
	json_t *json = json_pack("{s:o*, s:I}", "id", json_text(vector->steps[index].id), "repeat",
				 (json_int_t)(step->repeat ? step->repeat : 1));

	if (step->kind != CLRIG_STEP_LAUNCH)
		return json;

	json_t *args = json_array();

	for (size_t i = 0; i < launch->n_args; i++)
		json_array_append_new(args,
				      arg_json(vector, &launch->args[i], types ? types[i] : NULL));
	json_object_update_new(
		json, json_pack("{s:o, s:o, s:o, s:o, s:o}", "kernel", json_text(launch->kernel),
				"global", extents_json(launch->global, launch->dimensions), "local",
				extents_json(launch->local, launch->dimensions), "offset",
				extents_json(launch->offset, launch->dimensions), "args", args));
	return json;
}

/* In the order of the file, which is the one that the model's author knows. */
static json_t *steps_json(const struct vector *vector)
{
	json_t *steps = json_array();

	for (size_t i = 0; i < vector->n_steps; i++)
		json_array_append_new(steps, json_null());
	for (size_t i = 0; i < vector->n_steps; i++)
		json_array_set_new(steps, vector->steps[i].position - 1, step_json(vector, i));
	return steps;
}

static json_t *buffers_json(const struct vector *vector)
{
	json_t *buffers = json_object();

	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct array *array = &vector->buffers[i].array;
		json_t *shape = array->rank ? extents_json(array->shape, array->rank)
					    : extents_json(&array->count, 1);

		json_object_set_new(
			buffers, vector->buffers[i].name,
			json_pack("{s:s, s:o}", "type", array->type->name, "shape", shape));
	}
	return buffers;
}

static json_t *outputs_json(const struct vector *vector)
{
	json_t *outputs = json_array();

	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		char *name = model_file_name("out", vector, expectation->buffer, expectation->step);

		json_array_append_new(outputs, json_text(name));
		free(name);
	}
	return outputs;
}

/* The contents of vector.json. */
static json_t *model_request(const struct vector *vector)
{
	json_t *call = vector->call ? json_pack("{s:i, s:i}", "w1", vector->call->w1, "w2",
						vector->call->w2)
				    : NULL;

	return must(json_pack("{s:i, s:o, s:O*, s:o*, s:o*, s:o, s:o, s:o}", "clrig", VECTOR_FORMAT,
			      "name", json_text(vector->name), "matrix", vector->matrix, "call",
			      call, "options", json_text(vector->program.options), "buffers",
			      buffers_json(vector), "steps", steps_json(vector), "outputs",
			      outputs_json(vector)));
}

struct model_run {
	const struct model *model;
	const struct vector *vector;
	struct recording *recording;
	struct findings *findings;
	char *dir, *in, *out, *log;
	char *error;
};

static int write_request(struct model_run *run)
{
	json_t *request = model_request(run->vector);
	char *path = text_format("%s/vector.json", run->dir);
	int rc = json_dump_file(request, path, JSON_INDENT(1));

	if (rc < 0)
		text_replace(&run->error, "%s: %s", path, strerror(errno));
	free(path);
	json_decref(request);
	return rc;
}

static int lay_out_inputs(struct model_run *run)
{
	const struct vector *vector = run->vector;
	int rc = 0;

	if (file_make_dirs(run->in) < 0 || file_make_dirs(run->out) < 0)
		return FAIL(&run->error, "%s: %s", run->dir, strerror(errno));
	for (size_t i = 0; rc == 0 && i < vector->n_buffers; i++) {
		char *path = model_file_name(run->in, vector, i, CLRIG_NONE);

		if (vector->buffers[i].array.data)
			rc = npy_write(path, &vector->buffers[i].array, &run->error);
		free(path);
	}
	return rc < 0 ? rc : write_request(run);
}

/* The model leads a process group, so that whatever it leaves running is ended with it. */
static pid_t start_model(const struct model_run *run)
{
	int log = open(run->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (log < 0)
		return -1;

	char *folder = path_dir(run->vector->file), *command = xstrdup(run->model->command);

	text_append_word(&command, run->dir);

	pid_t pid = child_start(&(struct child_setup){.shell = command,
						      .folder = folder,
						      .fds = (int[]){CHILD_DEV_NULL, log, log},
						      .n_fds = 3,
						      .own_group = true});

	close(log);
	free(command);
	free(folder);
	return pid;
}

static int run_command(struct model_run *run)
{
	char **error = &run->error;
	pid_t pid = start_model(run);

	if (pid < 0)
		return FAIL(error, "could not be started: %s", strerror(errno));

	bool ended = child_await(pid, run->model->timeout);
	int status = child_kill(pid);

	if (status < 0)
		return FAIL(error, "could not be waited for: %s", strerror(errno));
	if (interrupt_signal())
		return FAIL(error, "was interrupted");
	if (!ended)
		return FAIL(error, "did not finish in %g s", run->model->timeout);
	if (WIFSIGNALED(status))
		return FAIL(error, "died: %s", strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status) ? FAIL(error, "exited with status %d", WEXITSTATUS(status)) : 0;
}

/* How messages name a file of the model's: as its author does. */
static const char *short_name(const struct model_run *run, const char *path)
{
	return text_starts_with(path, run->dir) ? path + strlen(run->dir) + 1 : path;
}

/* Each file is removed once it is read, so that what is left over can be told. */
static int read_status(struct model_run *run)
{
	char *path = text_format("%s/status", run->out);
	char *text = file_read(path, MAX_STATUS_BYTES, NULL);
	int *status = &run->recording->status;
	int rc = 0;

	*status = run->vector->any_failure ? 1 : run->vector->status;
	if (text) {
		text[strcspn(text, "\r\n")] = '\0';
		if (scalar_parse(SCALAR_INT, text, status) &&
		    clrig_status_from_name(text, status) < 0)
			rc = FAIL(&run->error, "wrote '%s' to out/status, which is no status",
				  text);
		unlink(path);
	}
	free(text);
	free(path);
	return rc;
}

static bool shapes_clash(const struct array *a, const struct array *b)
{
	return a->rank > 1 && a->rank == b->rank &&
	       memcmp(a->shape, b->shape, a->rank * sizeof(a->shape[0])) != 0;
}

static int read_values(struct model_run *run, struct recorded *item, const char *path)
{
	const struct array *buffer = &run->vector->buffers[item->expectation.buffer].array;
	bool may_be_shorter = item->expectation.length_buffer != CLRIG_NONE;
	const char *name = short_name(run, path);
	struct array array = {.type = buffer->type};
	int rc = 0;

	if (npy_read(path, LIMIT_BUFFER, &array, &run->error) < 0)
		return FAIL(&run->error, "wrote a bad file: %s", short_name(run, run->error));
	if (array.count > buffer->count || (array.count < buffer->count && !may_be_shorter))
		rc = FAIL(&run->error, "wrote %zu element%s to %s, but the buffer has %zu",
			  array.count, text_plural(array.count), name, buffer->count);
	else if (!may_be_shorter && shapes_clash(&array, buffer))
		rc = FAIL(&run->error, "wrote %s in another shape than the buffer's", name);
	else
		recorded_set_values(item, array.data, array.count);
	item->holds = rc == 0 && item->index != CLRIG_NONE &&
		      score_meets(&run->vector->expectations[item->index],
				  &item->expectation.values, true);
	free(array.data);
	unlink(path);
	return rc;
}

static int read_named(struct model_run *run, size_t index)
{
	const struct vector *vector = run->vector;
	const struct expectation *expectation = &vector->expectations[index];
	char *path = model_file_name(run->out, vector, expectation->buffer, expectation->step);
	int rc;

	if (access(path, F_OK) < 0)
		rc = FAIL(&run->error, "did not write %s", short_name(run, path));
	else
		rc = read_values(run, recording_add_named(run->recording, vector, index), path);
	free(path);
	return rc;
}

static int read_unnamed(struct model_run *run, size_t buffer, size_t step)
{
	const struct vector *vector = run->vector;
	char *path = model_file_name(run->out, vector, buffer, step);
	int rc = 0;

	if (access(path, F_OK) == 0)
		rc = read_values(run, recording_add_output(run->recording, vector, buffer, step),
				 path);
	free(path);
	return rc;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static bool has_files_left(const struct model_run *run, char **first)
{
	struct dirent **entries = NULL;
	int count = scandir(run->out, &entries, is_visible, alphasort);

	if (count > 0 && first)
		*first = xstrdup(entries[0]->d_name);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return count > 0;
}

/*
 * A misspelt name would leave an output unchecked for good. It is only a warning where the vector
 * names its outputs, since one model may serve vectors with different buffers.
 */
static int check_nothing_is_left(struct model_run *run)
{
	const struct vector *vector = run->vector;
	char *name = NULL;

	if (!has_files_left(run, &name))
		return 0;
	text_replace(&run->error, "wrote out/%s, which is no buffer's file", name);
	free(name);
	if (!vector->n_expectations)
		return -1;

	struct finding *finding = findings_append(run->findings, RULE_UNUSED_MODEL_OUTPUT,
						  "the model %s", run->error);

	finding->where = text_format("%s:%d", vector->file, vector->line);
	return 0;
}

static int read_all_unnamed(struct model_run *run, size_t step)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < run->vector->n_buffers; i++)
		rc = read_unnamed(run, i, step);
	return rc;
}

static int read_outputs(struct model_run *run)
{
	const struct vector *vector = run->vector;
	int rc = read_status(run);

	for (size_t i = 0; rc == 0 && i < vector->n_expectations; i++)
		rc = read_named(run, i);
	if (rc == 0)
		rc = read_all_unnamed(run, CLRIG_NONE);
	for (size_t i = 0; rc == 0 && i < vector->n_steps && has_files_left(run, NULL); i++)
		rc = read_all_unnamed(run, i);
	if (rc < 0 || check_nothing_is_left(run) < 0)
		return -1;
	if (!run->recording->count && !run->recording->status)
		return FAIL(&run->error, "wrote nothing to the folder out");
	recording_review(run->recording, vector, run->findings);
	return 0;
}

static char *read_log_tail(const char *path)
{
	FILE *file = fopen(path, "re");
	char tail[MAX_LOG_SHOWN + 1] = "";

	if (!file)
		return NULL;
	fseek(file, -MAX_LOG_SHOWN, SEEK_END); /* a shorter log stays at its start */

	size_t size = fread(tail, 1, MAX_LOG_SHOWN, file);

	fclose(file);
	return size ? xstrdup(tail) : NULL;
}

static void blame_model(const struct model_run *run, struct result *result)
{
	const struct vector *vector = run->vector;

	if (interrupt_signal()) {
		result->skipped = xstrdup("interrupted");
		return;
	}

	char *cause = text_format("for %s, the model %s", vector->name, run->error);

	result_refuse_line(result, vector->line, cause);
	free(cause);
	result->findings.items[result->findings.count - 1].detail = read_log_tail(run->log);
}

bool model_record(const struct model *model, const struct vector *vector, struct result *result,
		  struct recording *recording)
{
	struct model_run run = {
		.model = model,
		.vector = vector,
		.recording = recording,
		.findings = &result->findings,
		.dir = text_format("%s/model", model->scratch),
		.in = text_format("%s/model/in", model->scratch),
		.out = text_format("%s/model/out", model->scratch),
		.log = text_format("%s/model.log", model->scratch),
	};

	result->runs = 1;
	if (lay_out_inputs(&run) < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s", run.error);
	else if (run_command(&run) < 0 || read_outputs(&run) < 0)
		blame_model(&run, result);
	file_remove_tree(run.dir);
	free(run.error);
	free(run.log);
	free(run.out);
	free(run.in);
	free(run.dir);
	return !result->trouble && !result->skipped;
}

char *model_command_for(const char *file, const char *command)
{
	char *dir = path_dir(file), *folder = realpath(dir, NULL), *here = realpath(".", NULL);
	char *way = folder && here ? path_relative(here, folder) : path_absolute("."), *line = NULL;
	size_t length = strlen(command);

	while (length && isspace((unsigned char)command[length - 1]))
		length--;
	/* -P, since the shell may know the folder by a link; "./" keeps CDPATH out of it. */
	if (strcmp(way, ".") != 0) {
		if (*way != '/' && strcmp(way, "..") != 0 && !text_starts_with(way, "../"))
			text_replace(&way, "./%s", way);
		text_append(&line, "cd -P");
		text_append_word(&line, way);
		text_append(&line, " && ");
	}
	text_append(&line, "%.*s", (int)length, command);
	free(way);
	free(here);
	free(folder);
	free(dir);
	return line;
}
