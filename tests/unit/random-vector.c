#include "config.h"

#include "tests/unit/random-vector.h"

#include "testbench/vector/image.h"
#include "util/rng.h"
#include "util/text.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARGS 6
#define MAX_STEPS 5
#define N_PLAIN 3 /* the first buffers; 0 and 1 can be swapped, and 2 holds ints */

struct maker {
	struct rng rng;
	struct vector *vector;
};

static size_t below(struct maker *maker, size_t bound)
{
	return rng_below(&maker->rng, bound);
}

static bool sometimes(struct maker *maker)
{
	return below(maker, 3) == 0;
}

static char *awkward_text(struct maker *maker)
{
	static const char *const texts[] = {
		"plain",  "null",     "12",	"1e3",	      "true",	   "a: b # c",
		"[x, y]", " padded ", "\"q\"'", "two\nlines", "\xc3\xa9t", "-DN=${N}",
		"---",	  "*star",    "0x10",	"tab\t\n\n",  "cr\r\n",	   "a\n---\nb\n",
	};

	return xstrdup(texts[below(maker, ARRAY_SIZE(texts))]);
}

static char *maybe_text(struct maker *maker)
{
	return sometimes(maker) ? awkward_text(maker) : NULL;
}

static char *maybe_options(struct maker *maker)
{
	static const char *const options[] = {NULL, NULL, "", "-DN=${N}", "-DS=\"a: b\" # -w "};

	return xstrdup(options[below(maker, ARRAY_SIZE(options))]);
}

static const struct type *any_type(struct maker *maker)
{
	static const size_t lanes[] = {1, 1, 1, 2, 3, 4, 8, 16};
	const struct vector *vector = maker->vector;

	if (vector->n_types && sometimes(maker))
		return vector->types[below(maker, vector->n_types)];
	return type_of(below(maker, SCALAR_DOUBLE + 1), lanes[below(maker, ARRAY_SIZE(lanes))]);
}

/* Any bits at all: constant or not, with clean padding or not, and often many ones for NaNs. */
static void *any_data(struct maker *maker, const struct type *type, size_t count)
{
	unsigned char *data = xcalloc(count, type->size);
	bool is_constant = sometimes(maker), is_dirty = sometimes(maker),
	     has_nans = sometimes(maker);

	for (size_t i = 0; i < count * type->size; i++) {
		size_t at = i % type->size;
		bool in_leaf = false;

		for (size_t l = 0; l < type->n_leaves; l++)
			in_leaf |=
				at - type->leaves[l].offset < scalar_size(type->leaves[l].scalar);
		if (is_constant && i >= type->size)
			data[i] = data[at];
		else if (in_leaf || is_dirty)
			data[i] = has_nans && below(maker, 2) ? 0xff : below(maker, 256);
	}
	return data;
}

static struct array any_layout(struct maker *maker, const struct type *type)
{
	struct array array = {.type = type, .count = 1, .rank = below(maker, 4)};

	for (size_t i = 0; i < array.rank; i++)
		array.count *= array.shape[i] = 1 + below(maker, 5);
	if (!array.rank)
		array.count = 1 + below(maker, sometimes(maker) ? 400 : 9);
	return array;
}

static void add_types(struct maker *maker)
{
	for (size_t i = 0, count = below(maker, 3); i < count; i++) {
		struct type *type = type_new_struct(i ? "Outer" : "Inner");

		type_add_field(type, "x", any_type(maker), 0);
		type_add_field(type, "taps", any_type(maker), below(maker, 3));
		*PUSH(maker->vector->types, maker->vector->n_types) = type;
	}
}

static void add_buffer(struct maker *maker, struct array array, struct clrig_buffer layout)
{
	struct vector *vector = maker->vector;
	char *name = text_format(sometimes(maker) ? "%zu" : "b%zu", vector->n_buffers);

	if (layout.kind != CLRIG_BUFFER_VIEW && !sometimes(maker))
		array.data = any_data(maker, array.type, array.count);
	layout.size = array_bytes(&array);
	layout.access = below(maker, 3);
	ck_assert_int_eq(clrig_job_add_buffer(vector->job, &layout), 0);
	*PUSH(vector->buffers, vector->n_buffers) =
		(struct vector_buffer){.name = name, .array = array};
}

static void add_image(struct maker *maker)
{
	static const struct clrig_image images[] = {
		{CL_MEM_OBJECT_IMAGE1D, {CL_R, CL_FLOAT}, 5, 0, 0, 0},
		{CL_MEM_OBJECT_IMAGE1D_ARRAY, {CL_RG, CL_HALF_FLOAT}, 5, 0, 0, 2},
		{CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, CL_UNORM_INT8}, 3, 2, 0, 0},
		{CL_MEM_OBJECT_IMAGE2D_ARRAY, {CL_RGB, CL_UNORM_SHORT_565}, 3, 2, 0, 4},
		{CL_MEM_OBJECT_IMAGE3D, {CL_BGRA, CL_SIGNED_INT8}, 9, 8, 2, 0},
	};
	struct clrig_buffer layout = {.kind = CLRIG_BUFFER_IMAGE,
				      .image = images[below(maker, ARRAY_SIZE(images))]};
	struct array array = {0};

	image_describe(&layout.image, &array);
	add_buffer(maker, array, layout);
}

static void add_buffers(struct maker *maker)
{
	struct array pair = any_layout(maker, any_type(maker));
	struct array bytes = {.type = type_of(SCALAR_UCHAR, 1), .count = 1};
	struct clrig_buffer plain = {0};

	add_buffer(maker, pair, plain);
	add_buffer(maker, pair, plain);
	add_buffer(maker, any_layout(maker, type_of(SCALAR_INT, 1)), plain);
	if (sometimes(maker))
		add_buffer(maker, (struct array){.type = any_type(maker)}, plain);
	if (sometimes(maker))
		add_buffer(maker, any_layout(maker, any_type(maker)),
			   (struct clrig_buffer){.kind = CLRIG_BUFFER_SVM});
	if (sometimes(maker))
		add_buffer(maker, bytes,
			   (struct clrig_buffer){.kind = CLRIG_BUFFER_VIEW,
						 .offset = below(maker, array_bytes(&pair))});
	if (sometimes(maker))
		add_image(maker);
}

static struct clrig_arg any_arg(struct maker *maker, const struct type **type)
{
	struct clrig_arg arg = {.kind = below(maker, CLRIG_ARG_SAMPLER + 1)};

	if (arg.kind == CLRIG_ARG_BUFFER) {
		arg.buffer = below(maker, maker->vector->n_buffers);

		const struct clrig_buffer *layout =
			clrig_job_get_buffer(maker->vector->job, arg.buffer);

		arg.offset = layout->kind == CLRIG_BUFFER_SVM ? below(maker, layout->size) : 0;
	} else if (arg.kind == CLRIG_ARG_VALUE) {
		const struct type *of = any_type(maker);

		arg.value = any_data(maker, of, 1);
		arg.size = of->size;
		*type = sometimes(maker) ? NULL : of;
	} else if (arg.kind == CLRIG_ARG_LOCAL) {
		arg.size = 1 + below(maker, 999);
	} else if (arg.kind == CLRIG_ARG_SAMPLER) {
		arg.sampler =
			(struct clrig_sampler){below(maker, 2), CL_ADDRESS_NONE + below(maker, 5),
					       CL_FILTER_NEAREST + below(maker, 2)};
	}
	return arg;
}

static void make_launch(struct maker *maker, struct clrig_launch *launch, struct clrig_arg *args,
			struct vector_step *entry)
{
	bool has_local = sometimes(maker);

	*launch = (struct clrig_launch){.kernel = "k",
					.dimensions = 1 + below(maker, 3),
					.args = args,
					.n_args = below(maker, MAX_ARGS + 1)};
	for (size_t i = 0; i < launch->dimensions; i++) {
		launch->global[i] = below(maker, 100);
		launch->local[i] = has_local ? 1 + below(maker, 8) : 0;
		launch->offset[i] = sometimes(maker) ? below(maker, 9) : 0;
	}
	entry->arg_types = xcalloc(MAX_ARGS, sizeof(*entry->arg_types));
	for (size_t i = 0; i < launch->n_args; i++)
		args[i] = any_arg(maker, &entry->arg_types[i]);
}

static struct clrig_copy any_copy(struct maker *maker)
{
	struct clrig_copy copy = {.from = 0, .to = 1 + below(maker, 2)};
	size_t from_size = array_bytes(&maker->vector->buffers[copy.from].array);
	size_t to_size = array_bytes(&maker->vector->buffers[copy.to].array);

	copy.size = 1 + below(maker, from_size < to_size ? from_size : to_size);
	copy.from_offset = below(maker, from_size - copy.size + 1);
	copy.to_offset = below(maker, to_size - copy.size + 1);
	return copy;
}

static struct clrig_fill any_fill(struct maker *maker)
{
	struct clrig_fill fill = {.buffer = 2, .pattern = "\1\2\3\4"};

	fill.pattern_size = (size_t)1 << below(maker, 3);

	size_t count = array_bytes(&maker->vector->buffers[2].array) / fill.pattern_size;
	size_t start = below(maker, count);

	fill.offset = start * fill.pattern_size;
	fill.size = (1 + below(maker, count - start)) * fill.pattern_size;
	return fill;
}

static void add_step(struct maker *maker)
{
	struct vector *vector = maker->vector;
	size_t index = vector->n_steps, after[MAX_STEPS];
	struct vector_step *entry = PUSH(vector->steps, vector->n_steps);
	struct clrig_arg args[MAX_ARGS] = {0};
	struct clrig_step step = {.kind = below(maker, 5) % 3, .after = after};

	entry->id = sometimes(maker) ? text_format("step%zu", index) : NULL;
	for (size_t i = 0; i < index; i++) {
		if (below(maker, 2))
			after[step.n_after++] = i;
	}
	if (step.kind == CLRIG_STEP_LAUNCH)
		make_launch(maker, &step.launch, args, entry);
	else if (step.kind == CLRIG_STEP_COPY)
		step.copy = any_copy(maker);
	else
		step.fill = any_fill(maker);
	step.repeat = below(maker, 4);
	step.swaps = sometimes(maker);
	step.swap[1] = step.swaps;
	ck_assert_int_eq(clrig_job_add_step(vector->job, &step), 0);
	for (size_t i = 0; i < MAX_ARGS; i++)
		free((void *)args[i].value);
}

static char *any_source(struct maker *maker)
{
	char *text = awkward_text(maker);

	for (size_t lines = sometimes(maker) ? 99 : below(maker, 3); lines > 0; lines--)
		text_append(&text, "kernel void k(void) {}\n");
	return text;
}

static void add_program(struct maker *maker)
{
	struct vector_program *program = &maker->vector->program;

	program->options = maybe_options(maker);
	if (below(maker, 5) == 0) {
		program->blob_size = 1 + below(maker, 99);
		program->blob = any_data(maker, type_of(SCALAR_UCHAR, 1), program->blob_size);
		program->blob_is_spirv = below(maker, 2);
		return;
	}
	for (size_t i = 0, count = 1 + below(maker, 2); i < count; i++) {
		struct vector_source *source = PUSH(program->sources, program->n_sources);

		source->text = any_source(maker);
		source->options = maybe_options(maker);
	}
	if (sometimes(maker))
		*PUSH(program->headers, program->n_headers) = (struct vector_source){
			.name = xstrdup("sub/a.h"), .text = any_source(maker)};
}

static bool *any_selection(struct maker *maker, size_t count)
{
	bool *selected = xcalloc(count, sizeof(*selected));
	size_t first = below(maker, count), end = first + 1 + below(maker, count - first);
	bool is_run = below(maker, 2);

	for (size_t i = first; i < end; i++)
		selected[i] = is_run || i == first || below(maker, 2);
	return selected;
}

static void add_rules(struct maker *maker, struct expectation *expectation)
{
	struct array *values = &expectation->values;

	if (sometimes(maker))
		expectation->tolerance =
			(struct tolerance){rng_unit(&maker->rng) * 1e-7, (double)below(maker, 2),
					   below(maker, 3), sometimes(maker)};
	if (maker->vector->job && sometimes(maker)) {
		expectation->length_buffer = 2;
		values->count = below(maker, values->count + 1);
		values->rank = 0;
	} else if (values->count && sometimes(maker)) {
		expectation->selected = any_selection(maker, values->count);
	}
	if (sometimes(maker))
		expectation->record = !expectation->selected && values->count % 2 == 0 ? 2 : 1;
}

static void add_expectation(struct maker *maker, size_t buffer, size_t step)
{
	struct vector *vector = maker->vector;
	struct expectation *expectation = PUSH(vector->expectations, vector->n_expectations);
	struct array *values = &expectation->values;

	*expectation = (struct expectation){.buffer = buffer,
					    .step = step,
					    .values = vector->buffers[buffer].array,
					    .length_buffer = CLRIG_NONE};
	values->data = any_data(maker, values->type, values->count);
	if (below(maker, 5)) {
		add_rules(maker, expectation);
		return;
	}
	expectation->hash = array_hash(values);
	free(values->data);
	values->data = NULL;
}

static void add_job(struct maker *maker)
{
	struct vector *vector = maker->vector;

	ck_assert_int_eq(clrig_job_new(&vector->job), 0);
	add_program(maker);
	add_types(maker);
	add_buffers(maker);
	for (size_t i = 0, count = 1 + below(maker, MAX_STEPS); i < count; i++) {
		add_step(maker);
		if (sometimes(maker))
			add_expectation(maker, below(maker, N_PLAIN), i);
	}
	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (below(maker, 2))
			add_expectation(maker, i, CLRIG_NONE);
	}
	if (sometimes(maker))
		ck_assert_int_eq(clrig_job_set_status_word(vector->job, 2, 1 + below(maker, 200)),
				 0);
}

static void add_call(struct maker *maker)
{
	static const char *const names[CALL_BUFFERS] = {"input1", "input2", "output"};
	struct vector *vector = maker->vector;
	struct vector_call *call = vector->call = xcalloc(1, sizeof(*call));
	struct array array = {.type = type_of(SCALAR_INT, 1)};

	array.count = below(maker, sometimes(maker) ? 999 : 3);
	call->w1 = (int)rng_next(&maker->rng);
	call->w2 = (int)rng_next(&maker->rng);
	call->same_input = sometimes(maker);
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		call->misalign[i] = 4 * below(maker, 3);
		if (i == CALL_INPUT2 && call->same_input) {
			array.data = xmemdup(array.data, array_bytes(&array));
			call->misalign[i] = call->misalign[CALL_INPUT1];
		} else {
			array.data =
				i == CALL_OUTPUT ? NULL : any_data(maker, array.type, array.count);
		}
		*PUSH(vector->buffers, vector->n_buffers) =
			(struct vector_buffer){.name = xstrdup(names[i]), .array = array};
	}
	add_expectation(maker, CALL_OUTPUT, CLRIG_NONE);
}

static void add_notes(struct maker *maker)
{
	struct vector *vector = maker->vector;
	char *text = awkward_text(maker);

	vector->name = awkward_text(maker);
	vector->skip = below(maker, 9) ? NULL : text_format("needs %s", text);
	vector->pins = below(maker, 8);
	if (sometimes(maker))
		vector->origin = json_pack("{s:s, s:[i, f, f, b, n], s:{}}", "text", text, "list",
					   -3, 2.5, 1e300, true, "empty");
	if (sometimes(maker)) {
		json_t *needs = json_pack("{s:[s], s:i}", "extensions", "cl_khr_fp64",
					  "local_mem_size", 1024);

		vector->requires = needs;
	}
	while (sometimes(maker)) {
		struct vector_xfail *xfail = PUSH(vector->xfails, vector->n_xfails);

		xfail->device = maybe_text(maker);
		xfail->kind = sometimes(maker) ? xstrdup("crash") : NULL;
		xfail->reason = awkward_text(maker);
	}
	free(text);
}

struct vector *random_vector(uint64_t seed)
{
	static const int statuses[] = {0, 0, 0, 7, -999, CL_INVALID_VALUE, CLRIG_DEVICE_BUSY};
	struct maker maker = {{seed}, vector_new()};

	add_notes(&maker);
	if (below(&maker, 5))
		add_job(&maker);
	else
		add_call(&maker);
	maker.vector->any_failure = below(&maker, 9) == 0;
	if (!maker.vector->any_failure)
		maker.vector->status = statuses[below(&maker, ARRAY_SIZE(statuses))];
	return maker.vector;
}
