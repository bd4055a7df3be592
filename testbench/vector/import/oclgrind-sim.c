/*
 * A file names a source, a kernel, three global and three local sizes, and then has an argument for
 * each parameter. Only the kernel's signature tells a buffer from a value or from local memory, so
 * the source is compiled while the file is read.
 */
#include "config.h"

#include "testbench/vector/import/oclgrind-sim.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/import/oclgrind-arg.h"
#include "testbench/vector/source/description.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPTIONS_LINE "# ARGS:"
#define OPTIONS_FLAG "--build-options"
#define BITCODE_MARK "BC\xc0\xde"

struct importer {
	struct oclgrind_script script;
	struct vector *vector;
	char *kernel;
	int kernel_line;
	struct clrig_launch launch;
	struct clrig_arg *args;
	size_t n_args;
	size_t bytes_left;
};

/* Oclgrind's own tests keep their command line in a first line of comment. */
static char *find_options(const char *text)
{
	char *line = must(strndup(text, strcspn(text, "\r\n"))), *rest, *options = NULL;
	bool is_next = false;

	if (text_starts_with(line, OPTIONS_LINE)) {
		for (char *word = strtok_r(line, " \t", &rest); word;
		     word = strtok_r(NULL, " \t", &rest)) {
			if (is_next)
				text_replace(&options, "%s", word);
			is_next = strcmp(word, OPTIONS_FLAG) == 0;
		}
	}
	free(line);
	return options;
}

static int take_name(struct oclgrind_script *script, const char *what)
{
	if (!*oclgrind_take_word(script))
		return FAIL(&script->error, "the file ends before %s", what);
	if (strchr("<>", *script->word))
		return FAIL(&script->error, "expected %s, not '%s'", what, script->word);
	return 0;
}

static void add_include_dir(struct vector_program *program, const char *file)
{
	char *dir = path_dir(file), *absolute = path_absolute(dir);

	if (program->n_include_dirs && text_equal(program->include_dirs[0], absolute))
		free(absolute);
	else
		*PUSH(program->include_dirs, program->n_include_dirs) = absolute;
	free(dir);
}

/* oclgrind-kernel looks only in the working directory, which is usually the file's own. */
static char *find_source(const char *file, const char *name)
{
	char *path = path_beside(file, name);

	if (access(path, F_OK) < 0 && access(name, F_OK) == 0)
		text_replace(&path, "%s", name);
	return path;
}

static int read_program(struct oclgrind_script *script, struct vector *vector)
{
	struct vector_program *program = &vector->program;
	struct vector_source *source;
	char *cause = NULL;
	size_t size;

	if (take_name(script, "the name of its source") < 0)
		return -1;
	program->line = script->line;
	source = PUSH(program->sources, program->n_sources);
	source->path = find_source(vector->file, script->word);
	source->text = regular_file_read(source->path, LIMIT_TEXT_FILE, &size, &cause);
	if (source->text && text_starts_with(source->text, BITCODE_MARK))
		return FAIL(&script->error, "%s is LLVM bitcode; name the OpenCL C source instead",
			    source->path);
	if (source->text)
		source->text = text_decode(source->text, &size, &cause);
	if (!source->text) {
		text_replace(&script->error, "cannot read %s: %s", source->path, cause);
		free(cause);
		return -1;
	}
	add_include_dir(program, source->path);
	add_include_dir(program, vector->file);
	return 0;
}

static int read_sizes(struct oclgrind_script *script, const char *what, size_t sizes[3])
{
	for (size_t i = 0; i < 3; i++) {
		if (!*oclgrind_take_word(script))
			return FAIL(&script->error, "the file ends before its three %s sizes",
				    what);
		if (!oclgrind_parse_size(script->word, &sizes[i]) || !sizes[i])
			return FAIL(
				&script->error,
				"expected three %s sizes above 0, such as 64 1 1, but found '%.40s'",
				what, script->word);
	}
	return 0;
}

static int read_launch(struct importer *importer)
{
	struct oclgrind_script *script = &importer->script;
	struct clrig_launch *launch = &importer->launch;
	const char *options = importer->vector->program.options ?: "";

	if (take_name(script, "the name of its kernel") < 0)
		return -1;
	launch->kernel = importer->kernel = xstrdup(script->word);
	launch->dimensions = 3;
	importer->kernel_line = script->line;
	if (read_sizes(script, "global", launch->global) < 0 ||
	    read_sizes(script, "local", launch->local) < 0)
		return -1;
	for (size_t i = 0; i < 3; i++) {
		if (launch->global[i] % launch->local[i] == 0)
			continue;
		if (!text_starts_with(options, "-cl-std=CL") ||
		    text_starts_with(options, "-cl-std=CL1"))
			return FAIL(&script->error,
				    "the local size %zu does not divide the global size %zu",
				    launch->local[i], launch->global[i]);
		text_replace(&importer->vector->skip, "its work-groups are not all of one size");
	}
	return 0;
}

static int add_buffer(struct vector *vector, const char *name, struct oclgrind_arg *given)
{
	struct clrig_buffer buffer = {.size = given->size, .access = given->access};

	*PUSH(vector->buffers, vector->n_buffers) = (struct vector_buffer){
		.name = xstrdup(name),
		.array = given->array,
		.line = given->line,
		.scratch = !given->is_dumped,
	};
	return clrig_job_add_buffer(vector->job, &buffer);
}

static int read_arg(struct importer *importer, const struct clrig_parameter *parameter)
{
	struct oclgrind_script *script = &importer->script;
	struct vector *vector = importer->vector;
	struct oclgrind_arg given = {0};
	struct clrig_arg *arg;

	if (oclgrind_arg_read(script, parameter, importer->bytes_left, &given) < 0) {
		free(given.array.data);
		return FAIL(&script->error, "argument %s: %s", parameter->name, script->error);
	}
	importer->bytes_left -= given.array.type ? given.size : 0;
	arg = PUSH(importer->args, importer->n_args);
	arg->kind = given.kind;
	if (given.kind == CLRIG_ARG_BUFFER) {
		arg->buffer = vector->n_buffers;
		if (add_buffer(vector, parameter->name, &given) < 0)
			return FAIL(&script->error, "argument %s is not a valid buffer",
				    parameter->name);
		return 0;
	}
	arg->size = given.size;
	arg->value = given.array.data;
	if (given.array.count == 1)
		vector->steps->arg_types[importer->n_args - 1] = given.array.type;
	return 0;
}

static int read_args(struct importer *importer, const struct described_kernel *kernel)
{
	size_t count = kernel->n_parameters;
	struct oclgrind_script *script = &importer->script;
	struct vector *vector = importer->vector;

	*PUSH(vector->steps, vector->n_steps) = (struct vector_step){
		.position = 1,
		.arg_types = xcalloc(count, sizeof(const struct type *)),
		.line = importer->kernel_line,
	};
	for (size_t i = 0; i < count; i++)
		if (read_arg(importer, &kernel->parameters[i].info) < 0)
			return -1;
	if (*oclgrind_take_word(script))
		return FAIL(&script->error, "unexpected '%.40s' after the %zu argument%s of %s",
			    script->word, count, text_plural(count), importer->kernel);
	return 0;
}

static int add_step(struct importer *importer)
{
	struct clrig_step step = {.kind = CLRIG_STEP_LAUNCH, .launch = importer->launch};
	int rc;

	step.launch.args = importer->args;
	step.launch.n_args = importer->n_args;
	rc = clrig_job_add_step(importer->vector->job, &step);
	importer->script.line = importer->kernel_line;
	return rc < 0 ? FAIL(&importer->script.error, "the launch is not valid: %s",
			     clrig_status_get_name(rc))
		      : 0;
}

static int explain_no_kernel(struct importer *importer, const struct description *description)
{
	const struct vector_program *program = &importer->vector->program;
	const char *cause = description_get_cause(description);
	struct oclgrind_script *script = &importer->script;

	script->line = cause ? program->line : importer->kernel_line;
	if (cause)
		return FAIL(&script->error, "cannot learn the parameters of %.80s from %s: %s",
			    importer->kernel, program->sources->path, cause);
	return FAIL(&script->error, "%s has no kernel %.80s", program->sources->path,
		    importer->kernel);
}

static int import(struct importer *importer)
{
	struct oclgrind_script *script = &importer->script;
	const struct described_kernel *kernel;
	struct description *description;
	int rc;

	if (read_program(script, importer->vector) < 0 || read_launch(importer) < 0)
		return -1;
	description = description_new(&importer->vector->program, NULL);
	kernel = description_find_kernel(description, importer->kernel);
	rc = kernel ? read_args(importer, kernel) : explain_no_kernel(importer, description);
	description_free(description);
	return rc < 0 ? -1 : add_step(importer);
}

void oclgrind_sim_parse(const char *path, const char *text, struct vector_file *file)
{
	struct vector *vector = vector_new();
	struct importer importer = {
		.script = {.rest = text, .rest_line = 1},
		.vector = vector,
		.bytes_left = LIMIT_LOADED,
	};

	vector->name = path_stem(path);
	vector->file = xstrdup(path);
	vector->line = vector->status_line = 1;
	vector->expects_no_values = true;
	vector->pins = PIN_LOCAL;
	vector->program.options = find_options(text);
	clrig_job_new(&vector->job);
	must(vector->job);
	if (import(&importer) == 0) {
		PUSH(file->entries, file->count)->vector = vector;
	} else {
		vector_file_add_error(file, vector->name, path, importer.script.line,
				      importer.script.error);
		vector_free(vector);
	}
	for (size_t i = 0; i < importer.n_args; i++)
		free((void *)importer.args[i].value);
	free(importer.args);
	free(importer.kernel);
	free(importer.script.word);
	free(importer.script.error);
}
