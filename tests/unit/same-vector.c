#include "config.h"

#include "tests/unit/same-vector.h"

#include "testbench/protocol/fault-control.h"
#include "testbench/scoreboard/compare.h"
#include "util/text.h"

#include <setjmp.h>
#include <string.h>

static jmp_buf escape;
static const char *difference;

#define SAME(condition)                          \
	do {                                     \
		if (!(condition)) {              \
			difference = #condition; \
			longjmp(escape, 1);      \
		}                                \
	} while (0)

static bool same_bytes(const void *a, const void *b, size_t size)
{
	return size == 0 || (a && b ? memcmp(a, b, size) == 0 : a == b);
}

static bool same_json(const json_t *a, const json_t *b)
{
	return a && b ? json_equal(a, b) : a == b;
}

/* One extent says no more than none. */
static void expect_same_layout(const struct array *a, const struct array *b)
{
	SAME(text_equal(a->type->name, b->type->name) && a->type->size == b->type->size);
	SAME(a->count == b->count);
	SAME((a->rank <= 1 && b->rank <= 1) ||
	     (a->rank == b->rank && same_bytes(a->shape, b->shape, a->rank * sizeof(size_t))));
}

static void expect_same_sources(const struct vector_source *a, const struct vector_source *b,
				size_t count)
{
	for (size_t i = 0; i < count; i++) {
		SAME(text_equal(a[i].text, b[i].text));
		SAME(text_equal(a[i].options, b[i].options) && text_equal(a[i].name, b[i].name));
	}
}

static void expect_same_program(const struct vector_program *a, const struct vector_program *b)
{
	SAME(a->n_sources == b->n_sources && a->n_headers == b->n_headers);
	expect_same_sources(a->sources, b->sources, a->n_sources);
	expect_same_sources(a->headers, b->headers, a->n_headers);
	SAME(a->blob_size == b->blob_size && same_bytes(a->blob, b->blob, a->blob_size));
	SAME(a->blob_is_spirv == b->blob_is_spirv && text_equal(a->options, b->options));
}

static void expect_same_launch(const struct clrig_launch *a, const struct clrig_launch *b)
{
	size_t size = a->dimensions * sizeof(size_t);

	SAME(text_equal(a->kernel, b->kernel) && a->dimensions == b->dimensions);
	SAME(same_bytes(a->global, b->global, size) && same_bytes(a->local, b->local, size));
	SAME(same_bytes(a->offset, b->offset, size) && a->n_args == b->n_args);
	for (size_t i = 0; i < a->n_args; i++) {
		const struct clrig_arg *x = &a->args[i], *y = &b->args[i];

		SAME(x->kind == y->kind && x->size == y->size);
		SAME(x->kind != CLRIG_ARG_BUFFER ||
		     (x->buffer == y->buffer && x->offset == y->offset));
		SAME(same_bytes(x->value, y->value, x->size));
		SAME(x->kind != CLRIG_ARG_SAMPLER ||
		     (x->sampler.normalized == y->sampler.normalized &&
		      x->sampler.addressing == y->sampler.addressing &&
		      x->sampler.filter == y->sampler.filter));
	}
}

static void expect_same_step(const struct clrig_step *a, const struct clrig_step *b)
{
	SAME(a->kind == b->kind && (a->repeat == b->repeat || a->repeat + b->repeat == 1));
	SAME(a->n_after == b->n_after &&
	     same_bytes(a->after, b->after, a->n_after * sizeof(size_t)));
	SAME(a->swaps == b->swaps && (!a->swaps || same_bytes(a->swap, b->swap, sizeof(a->swap))));
	if (a->kind == CLRIG_STEP_LAUNCH) {
		expect_same_launch(&a->launch, &b->launch);
	} else if (a->kind == CLRIG_STEP_COPY) {
		SAME(same_bytes(&a->copy, &b->copy, sizeof(a->copy)));
	} else {
		SAME(a->fill.buffer == b->fill.buffer && a->fill.offset == b->fill.offset);
		SAME(a->fill.size == b->fill.size && a->fill.pattern_size == b->fill.pattern_size);
		SAME(same_bytes(a->fill.pattern, b->fill.pattern, a->fill.pattern_size));
	}
}

static void expect_same_job(const struct vector *a, const struct vector *b)
{
	unsigned int a_tries = 0, b_tries = 0;
	size_t word = clrig_job_get_status_word(a->job, &a_tries);

	SAME(b->job && a->n_steps == b->n_steps && a->n_types == b->n_types);
	SAME(word == clrig_job_get_status_word(b->job, &b_tries));
	SAME(word == CLRIG_NONE || a_tries == b_tries);
	expect_same_program(&a->program, &b->program);
	for (size_t i = 0; clrig_job_get_pointer(a->job, i) || clrig_job_get_pointer(b->job, i);
	     i++) {
		const struct clrig_pointer *x = clrig_job_get_pointer(a->job, i);
		const struct clrig_pointer *y = clrig_job_get_pointer(b->job, i);

		SAME(x && y && memcmp(x, y, sizeof(*x)) == 0);
	}
	for (size_t i = 0; i < a->n_buffers; i++) {
		const struct clrig_buffer *x = clrig_job_get_buffer(a->job, i);
		const struct clrig_buffer *y = clrig_job_get_buffer(b->job, i);

		SAME(x->kind == y->kind && x->access == y->access && x->size == y->size);
		SAME(x->kind != CLRIG_BUFFER_VIEW ||
		     (x->parent == y->parent && x->offset == y->offset));
		SAME(x->image.type == y->image.type && x->image.width == y->image.width);
		SAME(x->image.height == y->image.height && x->image.depth == y->image.depth);
		SAME(x->image.layers == y->image.layers);
		SAME(same_bytes(&x->image.format, &y->image.format, sizeof(x->image.format)));
	}
	for (size_t i = 0; i < a->n_steps; i++) {
		SAME(!a->steps[i].id || text_equal(a->steps[i].id, b->steps[i].id));
		expect_same_step(clrig_job_get_step(a->job, i), clrig_job_get_step(b->job, i));
	}
}

static void expect_same_expectation(const struct expectation *a, const struct expectation *b)
{
	const struct type *type = a->values.type;

	SAME(text_equal(a->hash, b->hash) && a->record == b->record);
	SAME(a->length_buffer == b->length_buffer && a->values.count == b->values.count);
	SAME(a->tolerance.abs == b->tolerance.abs && a->tolerance.rel == b->tolerance.rel);
	SAME(a->tolerance.ulp == b->tolerance.ulp);
	SAME(a->tolerance.ulp_at_expected == b->tolerance.ulp_at_expected);
	SAME(same_bytes(a->selected, b->selected, a->values.count));
	for (size_t i = 0; a->values.data && i < a->values.count; i++) {
		struct array x = {type, 1, .data = (char *)a->values.data + i * type->size};
		struct array y = {type, 1, .data = (char *)b->values.data + i * type->size};

		SAME((a->selected && !a->selected[i]) || compare_arrays("", NULL, &x, &y, NULL));
	}
}

static void expect_same_checks(const struct vector *a, const struct vector *b)
{
	size_t matched = 0;

	SAME(a->status == b->status && a->any_failure == b->any_failure);
	for (size_t k = 0; k < a->n_expectations; k++) {
		const struct expectation *x = &a->expectations[k];

		for (size_t i = 0; i < b->n_expectations; i++) {
			if (x->buffer == b->expectations[i].buffer &&
			    x->step == b->expectations[i].step) {
				expect_same_expectation(x, &b->expectations[i]);
				matched++;
			}
		}
	}
	SAME(matched == a->n_expectations && matched == b->n_expectations);
	SAME(a->n_xfails == b->n_xfails);
	for (size_t i = 0; i < a->n_xfails; i++) {
		SAME(text_equal(a->xfails[i].device, b->xfails[i].device));
		SAME(text_equal(a->xfails[i].kind, b->xfails[i].kind));
		SAME(text_equal(a->xfails[i].reason, b->xfails[i].reason));
	}
}

static void expect_same_vector(const struct vector *a, const struct vector *b)
{
	SAME(text_equal(a->name, b->name) && text_equal(a->skip, b->skip) && a->pins == b->pins);
	SAME(same_json(a->origin, b->origin));
	SAME(same_json(a->requires, b->requires));
	SAME(!a->faults == !b->faults && (!a->faults || a->faults->count == b->faults->count));
	SAME(a->n_buffers == b->n_buffers);
	for (size_t i = 0; i < a->n_buffers; i++) {
		const struct array *x = &a->buffers[i].array, *y = &b->buffers[i].array;

		SAME(text_equal(a->buffers[i].name, b->buffers[i].name));
		expect_same_layout(x, y);
		SAME(same_bytes(x->data, y->data, array_bytes(x)));
	}
	if (a->job) {
		expect_same_job(a, b);
	} else if (a->call) {
		SAME(b->call && a->call->w1 == b->call->w1 && a->call->w2 == b->call->w2);
		SAME(a->call->same_input == b->call->same_input);
		SAME(same_bytes(a->call->misalign, b->call->misalign, sizeof(a->call->misalign)));
	}
	expect_same_checks(a, b);
}

const char *vectors_differ(const struct vector *a, const struct vector *b)
{
	if (setjmp(escape))
		return difference;
	expect_same_vector(a, b);
	return NULL;
}

bool arrays_are_same(const struct array *a, const struct array *b)
{
	if (setjmp(escape))
		return false;
	expect_same_layout(a, b);
	for (size_t i = 0; i < a->count * a->type->n_leaves; i++) {
		const struct leaf *leaf = &a->type->leaves[i % a->type->n_leaves];
		size_t at = i / a->type->n_leaves * a->type->size + leaf->offset;

		SAME(same_bytes((char *)a->data + at, (char *)b->data + at,
				scalar_size(leaf->scalar)));
	}
	return true;
}
