#include "config.h"

#include "testbench/model/c-model.h"

#include "testbench/supervisor/compile.h"
#include "testbench/worker/guarded-buffer.h"
#include "util/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Integers wrap as on a device. The macros are those that compile_library() gives to drivers. */
#define FLAGS                                                                                     \
	"-O2 -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-builtin -Werror=int-conversion " \
	"-Werror=implicit-function-declaration -Wl,-z,defs -UMAX_ITERS -UVERBOSE_MT -UNTH -UBUF_SZ"

/* `clrig_range` is a launch's global size, local size and offset. */
static const char prelude[] =
	"#include <stddef.h>\n"
	"typedef unsigned char uchar; typedef unsigned short ushort;\n"
	"typedef unsigned int uint; typedef unsigned long ulong;\n"
	"static const size_t *clrig_range;\n"
	"static inline size_t get_global_size(uint d) { return clrig_range[d]; }\n"
	"static inline size_t get_local_size(uint d) { return clrig_range[3 + d]; }\n"
	"static inline size_t get_global_offset(uint d) { return clrig_range[6 + d]; }\n"
	"static inline size_t get_num_groups(uint d)\n"
	"{ return (get_global_size(d) + get_local_size(d) - 1) / get_local_size(d); }\n";

typedef void launch_function(size_t step, void **args, const size_t range[3][3]);

struct c_model {
	char *calls_path, *library;
	char *calls, *flags; /* of the last build */
};

struct c_model *c_model_new(const char *scratch)
{
	struct c_model *model = xcalloc(1, sizeof(*model));

	model->calls_path = text_format("%s/calls.c", scratch);
	model->library = text_format("%s/model.so", scratch);
	return model;
}

void c_model_free(struct c_model *model)
{
	free(model->calls_path);
	free(model->library);
	free(model->calls);
	free(model->flags);
	free(model);
}

/* A single number goes by value, so the compiler converts it. All else goes by address. */
static void print_call(FILE *out, const struct clrig_launch *launch, const struct type **types)
{
	fprintf(out, "%s(", launch->kernel);
	for (size_t i = 0; i < launch->n_args; i++) {
		const struct type *type = types ? types[i] : NULL;

		fputs(i ? ", " : "", out);
		if (launch->args[i].kind == CLRIG_ARG_VALUE && type && !type->fields &&
		    type->n_leaves == 1 && type->leaves->scalar != SCALAR_HALF)
			fprintf(out, "*(%s%s *)",
				type->leaves->scalar == SCALAR_CHAR ? "signed " : "", type->name);
		fprintf(out, "clrig_args[%zu]", i);
	}
	fputs(");", out);
}

static char *make_calls(const struct vector *vector)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	fprintf(out, "%s#include \"%s\"\n", prelude, vector->program.sources->path);
	fputs("void clrig_launch(size_t clrig_step, void **clrig_args, const size_t *clrig_sizes)\n"
	      "{ clrig_range = clrig_sizes; switch (clrig_step) {\n",
	      out);
	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		if (step->kind != CLRIG_STEP_LAUNCH)
			continue;
		fprintf(out,
			"#line %zu \"the vector's step\"\ncase %zu: ", vector->steps[i].position,
			i);
		print_call(out, &step->launch, vector->steps[i].arg_types);
		fputs(" break;\n", out);
	}
	fputs("}}\n", out);
	return must(fclose(out) == 0 ? text : NULL);
}

/* The kernels' macros and header folders are the model's too. */
static char *make_flags(const struct vector_program *program)
{
	char *flags = xstrdup(FLAGS), *options = xstrdup(program->options ?: ""), *rest;

	for (char *word = strtok_r(options, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		if (text_starts_with(word, "-D"))
			text_append_option(&flags, "-D",
					   word[2] ? word + 2 : strtok_r(NULL, " ", &rest));
	}
	for (size_t i = 0; i < program->n_include_dirs; i++)
		text_append_option(&flags, "-I", program->include_dirs[i]);
	free(options);
	return flags;
}

static enum trouble compile(const struct c_model *model, char **error)
{
	if (file_write(model->calls_path, model->calls, strlen(model->calls)) < 0) {
		text_replace(error, "%s: %s", model->calls_path, strerror(errno));
		return TROUBLE_MACHINE;
	}

	enum trouble trouble = compile_library((const char *[]){model->calls_path}, 1, model->flags,
					       false, model->library, error);

	/* Its first line names a file that the user does not know. */
	if (trouble == TROUBLE_INPUT)
		text_replace(error, "it does not compile%s", strchrnul(*error, '\n'));
	return trouble;
}

enum trouble c_model_build(struct c_model *model, const struct vector *vector, char **error)
{
	if (clrig_job_get_pointer(vector->job, 0)) {
		text_replace(error, "a model in C cannot follow 'pointers'");
		return TROUBLE_INPUT;
	}

	char *calls = make_calls(vector), *flags = make_flags(&vector->program);
	bool is_built = text_equal(calls, model->calls) && text_equal(flags, model->flags);

	free(model->calls);
	free(model->flags);
	model->calls = calls;
	model->flags = flags;
	return is_built ? TROUBLE_NONE : compile(model, error);
}

struct c_run {
	const struct vector *vector;
	struct outcome *outcome;
	launch_function *launch;
	unsigned char **memory; /* what each buffer's name stands for now */
};

static void launch(const struct c_run *run, size_t step, const struct clrig_launch *launch)
{
	void **args = xcalloc(launch->n_args, sizeof(*args));
	size_t range[3][3] = {{1, 1, 1}, {1, 1, 1}};
	bool is_empty = false;

	for (size_t d = 0; d < launch->dimensions; d++) {
		range[0][d] = launch->global[d];
		range[1][d] = launch->local[d] ?: 1;
		range[2][d] = launch->offset[d];
		is_empty |= !launch->global[d];
	}
	for (size_t i = 0; i < launch->n_args; i++) {
		const struct clrig_arg *arg = &launch->args[i];

		if (arg->kind == CLRIG_ARG_BUFFER)
			args[i] = run->memory[arg->buffer] + arg->offset;
		else if (arg->kind == CLRIG_ARG_VALUE)
			args[i] = xmemdup(arg->value, arg->size);
		else if (arg->kind == CLRIG_ARG_LOCAL)
			args[i] = memset(xmalloc(arg->size), run->outcome->poison, arg->size);
	}
	if (!is_empty)
		run->launch(step, args, (const size_t(*)[3])range);
	for (size_t i = 0; i < launch->n_args; i++) {
		if (launch->args[i].kind != CLRIG_ARG_BUFFER)
			free(args[i]);
	}
	free(args);
}

static void run_round(const struct c_run *run, size_t index, const struct clrig_step *step)
{
	const struct clrig_copy *copy = &step->copy;
	const struct clrig_fill *fill = &step->fill;
	unsigned char **memory = run->memory;

	if (step->kind == CLRIG_STEP_LAUNCH)
		launch(run, index, &step->launch);
	if (step->kind == CLRIG_STEP_COPY)
		memmove(memory[copy->to] + copy->to_offset, memory[copy->from] + copy->from_offset,
			copy->size);
	for (size_t at = 0; step->kind == CLRIG_STEP_FILL && at < fill->size;
	     at += fill->pattern_size)
		memcpy(memory[fill->buffer] + fill->offset + at, fill->pattern, fill->pattern_size);
	if (step->swaps) {
		unsigned char *first = memory[step->swap[0]];

		memory[step->swap[0]] = memory[step->swap[1]];
		memory[step->swap[1]] = first;
	}
}

static void *copy_buffer(const struct c_run *run, size_t buffer)
{
	return xmemdup(run->memory[buffer], array_bytes(&run->vector->buffers[buffer].array));
}

static void run_steps(const struct c_run *run)
{
	const struct vector *vector = run->vector;

	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		for (size_t round = 0; round < (step->repeat ?: 1); round++)
			run_round(run, i, step);
		for (size_t e = 0; e < vector->n_expectations; e++) {
			const struct expectation *expectation = &vector->expectations[e];

			if (expectation->step != i)
				continue;
			run->outcome->snapshots[e] = copy_buffer(run, expectation->buffer);
			if (expectation->length_buffer != CLRIG_NONE)
				run->outcome->length_snapshots[e] =
					copy_buffer(run, expectation->length_buffer);
		}
	}
}

static void run_job(const struct c_run *run)
{
	size_t word = clrig_job_get_status_word(run->vector->job, NULL);
	int *status = &run->outcome->status;

	if (word != CLRIG_NONE)
		memcpy(run->memory[word], &(int){-1}, sizeof(int));
	run_steps(run);
	if (word != CLRIG_NONE)
		memcpy(status, run->memory[word], sizeof(int));
	if (*status == -1)
		*status = CLRIG_DEVICE_BUSY;
	run->outcome->has_data = true;
}

static void run_on_guarded_buffers(struct c_run *run)
{
	const struct vector *vector = run->vector;
	struct guarded_buffer *arrays = xcalloc(vector->n_buffers, sizeof(*arrays));

	run->memory = xcalloc(vector->n_buffers, sizeof(*run->memory));
	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct clrig_buffer *buffer = clrig_job_get_buffer(vector->job, i);

		if (buffer->kind == CLRIG_BUFFER_VIEW) {
			run->memory[i] = run->memory[buffer->parent] + buffer->offset;
		} else {
			guarded_buffer_init(&arrays[i], vector, i, run->outcome->poison);
			run->memory[i] = arrays[i].data;
		}
	}
	run_job(run);
	for (size_t i = 0; i < vector->n_buffers; i++)
		run->outcome->buffers[i].data = copy_buffer(run, i);
	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (arrays[i].block)
			guarded_buffer_check(&arrays[i], &run->outcome->buffers[i].overrun);
		free(arrays[i].block);
	}
	free(run->memory);
	free(arrays);
}

/* The library is loaded for each run, so that its variables start afresh. */
void c_model_run(const struct c_model *model, const struct vector *vector, unsigned char poison,
		 struct outcome *outcome)
{
	void *library = dlopen(model->library, RTLD_NOW);
	struct c_run run = {.vector = vector, .outcome = outcome};

	outcome_init(outcome, vector, poison);
	run.launch = library ? (launch_function *)dlsym(library, "clrig_launch") : NULL;
	if (run.launch) {
		run_on_guarded_buffers(&run);
	} else {
		outcome->status = CL_BUILD_PROGRAM_FAILURE;
		outcome->failure = xstrdup("loading the model");
		outcome->log = xstrdup(dlerror());
	}
	if (library)
		dlclose(library);
}
