#include "config.h"

#include "testbench/commands/stress/drawn/solve.h"

#include "testbench/commands/stress/drawn/contents.h"
#include "util/alloc.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* How many of the places that hold an operand are tried, in each lane or field of a buffer. */
#define MAX_MATCHES 4
/* So many of a buffer's first numbers are moved one by one, as a header's fields may need. */
#define MAX_SINGLE 4
#define MAX_LEAVES 16
/* Where a step moves nothing, as before a shift or a division, one so many times larger is tried.
 */
#define STEP_GROWTH 256
#define MAX_STEP 0x1p56L
#define FLOAT_STEPS 64

/* One operand, which is to become like the other. */
struct aim {
	const struct recipe *recipe;
	const struct vector *vector;
	uint64_t key;
	struct guess_sink sink;
	const struct sim_comparison *comparison;
	uint64_t from, to;
};

static uint64_t get_mask(size_t size)
{
	return UINT64_MAX >> (64 - 8 * size);
}

static struct guess start_guess(const struct aim *aim, bool is_direct)
{
	return (struct guess){.recipe = *aim->recipe, .key = aim->key, .is_direct = is_direct};
}

static void replace_variables(const struct aim *aim, long double from, long double to)
{
	for (size_t i = 0; i < aim->vector->n_variables; i++) {
		const struct variable *variable = &aim->vector->variables[i];

		if (variable->is_list || variable->value != from || to < variable->min ||
		    to > variable->max)
			continue;

		struct guess guess = start_guess(aim, true);

		guess.recipe.values[i] = (int64_t)to;
		aim->sink.take(aim->sink.context, &guess);
	}
}

/* Replaces @p count numbers in a row, wherever they stand and start in the type's @p leaf. */
static void replace_numbers(const struct aim *aim, uint32_t index, size_t leaf,
			    const uint64_t *from, const uint64_t *to, size_t count)
{
	const struct vector_buffer *buffer = &aim->vector->buffers[index];
	const struct type *type = buffer->array.type;
	size_t size = scalar_size(type->leaves[leaf].scalar), matches = 0;
	const char *data = buffer->array.data, *end = data + array_bytes(&buffer->array);
	char pattern[sizeof(uint64_t)];

	for (size_t i = 0; i < count; i++)
		memcpy(pattern + i * size, &from[i], size);
	for (const char *at = data;
	     matches < MAX_MATCHES && (at = memmem(at, (size_t)(end - at), pattern, count * size));
	     at++) {
		size_t offset = (size_t)(at - data);

		if (offset % type->size != type->leaves[leaf].offset)
			continue;

		struct guess guess = start_guess(aim, true);
		size_t first = offset / type->size * type->n_leaves + leaf;

		for (size_t i = 0; i < count; i++)
			recipe_add_edit(&guess.recipe,
					(struct edit){index, EDIT_SET, first + i, 1, to[i]});
		aim->sink.take(aim->sink.context, &guess);
		matches++;
	}
}

static bool allows(struct value_range interval, long double value)
{
	return value >= interval.min && value <= interval.max;
}

static void replace_value(const struct aim *aim, uint32_t index, size_t leaf, long double from,
			  long double to)
{
	const struct vector_buffer *buffer = &aim->vector->buffers[index];
	enum scalar scalar = contents_get_scalar(buffer, leaf);
	struct value_range interval = contents_get_interval(buffer, leaf);
	uint64_t bits[2] = {0};

	if (!allows(interval, from) || !allows(interval, to) || !scalar_holds(scalar, from))
		return;
	scalar_set(scalar, &bits[0], from);
	scalar_set(scalar, &bits[1], to);
	replace_numbers(aim, index, leaf, &bits[0], &bits[1], 1);
}

/* For an operand that is put together from narrower numbers, in either order. */
static void replace_pieces(const struct aim *aim, uint32_t index, size_t leaf, size_t size)
{
	size_t bits = 64 - (size_t)__builtin_clzll(aim->from | aim->to | 1);
	size_t count = (bits + 8 * size - 1) / (8 * size);
	uint64_t from[2][sizeof(uint64_t)], to[2][sizeof(uint64_t)];

	for (size_t i = 0; i < count; i++) {
		from[0][i] = from[1][count - 1 - i] = aim->from >> 8 * size * i & get_mask(size);
		to[0][i] = to[1][count - 1 - i] = aim->to >> 8 * size * i & get_mask(size);
	}
	for (size_t order = 0; count > 1 && order < 2; order++)
		replace_numbers(aim, index, leaf, from[order], to[order], count);
}

static size_t count_leaves(const struct vector_buffer *buffer)
{
	return contents_count(buffer) ? MIN(buffer->array.type->n_leaves, MAX_LEAVES) : 0;
}

static void replace_operand(const struct aim *aim)
{
	const struct sim_comparison *comparison = aim->comparison;
	long double from[2], to[2];

	for (int is_signed = 0; is_signed < 2; is_signed++) {
		from[is_signed] = comparison_get_value(comparison, aim->from, is_signed);
		to[is_signed] = comparison_get_value(comparison, aim->to, is_signed);
	}
	if (isnan(from[0]) || isnan(to[0]))
		return;

	int readings = from[0] == from[1] && to[0] == to[1] ? 1 : 2;

	for (int k = 0; k < readings; k++)
		replace_variables(aim, from[k], to[k]);
	for (uint32_t i = 0; i < aim->vector->n_buffers; i++) {
		for (size_t leaf = 0; leaf < count_leaves(&aim->vector->buffers[i]); leaf++) {
			enum scalar scalar = contents_get_scalar(&aim->vector->buffers[i], leaf);

			for (int k = 0; k < readings; k++)
				replace_value(aim, i, leaf, from[k], to[k]);
			if (scalar_size(scalar) < comparison->size && !scalar_is_float(scalar))
				replace_pieces(aim, i, leaf, scalar_size(scalar));
			if (scalar_size(scalar) == comparison->size &&
			    scalar_is_float(scalar) != comparison->is_float)
				replace_numbers(aim, i, leaf, &aim->from, &aim->to, 1);
		}
	}
}

static void replace_operands(struct aim aim, const struct sim_comparison *comparison)
{
	static const int distances[] = {0, 1, -1};
	const uint64_t operands[] = {comparison->a, comparison->b};

	aim.comparison = comparison;
	for (size_t i = 0; i < ARRAY_SIZE(distances); i++) {
		for (size_t side = 0; side < (comparison->is_b_constant ? 1 : 2); side++) {
			aim.from = operands[side];
			aim.to = (operands[!side] + (uint64_t)distances[i]) &
				 get_mask(comparison->size);
			/* Beside a float's 0 lie numbers that devices may flush to it. */
			if (aim.from != aim.to &&
			    (!comparison->is_float ||
			     isnormal((float)comparison_get_value(comparison, aim.to, true)) || !i))
				replace_operand(&aim);
		}
	}
}

void solve_directly(const struct recipe *recipe, const struct vector *vector,
		    const struct compared *compared, struct guess_sink sink)
{
	struct aim aim = {.recipe = recipe, .vector = vector, .key = compared->key, .sink = sink};

	replace_operands(aim, &compared->first);
	if (compared->last.a != compared->first.a || compared->last.b != compared->first.b)
		replace_operands(aim, &compared->last);
}

static uint64_t to_word(long double value)
{
	return value < 0 ? -(uint64_t)-value : (uint64_t)value;
}

static void change(struct recipe *recipe, struct input input, enum edit_operation operation,
		   uint64_t bits)
{
	int64_t *value = &recipe->values[input.is_variable ? input.index : 0];

	if (!input.is_variable)
		recipe_add_edit(recipe, (struct edit){input.index, operation, input.first,
						      input.count, bits});
	else if (operation == EDIT_ADD)
		*value = (int64_t)((uint64_t)*value + bits);
	else
		*value = (int64_t)((uint64_t)*value ^ bits);
}

static void move(struct recipe *recipe, struct input input, long double distance)
{
	uint64_t bits = 0;

	if (input.is_float)
		scalar_set(SCALAR_DOUBLE, &bits, distance);
	else
		bits = to_word(roundl(distance));
	change(recipe, input, EDIT_ADD, bits);
}

static void try_input(const struct aim *aim, struct input input, long double step)
{
	struct guess guess = start_guess(aim, false);

	if (!input.is_float && !aim->comparison->is_float) {
		change(&guess.recipe, input, EDIT_XOR, aim->comparison->a ^ aim->comparison->b);
		aim->sink.take(aim->sink.context, &guess);
		guess = start_guess(aim, false);
	}
	guess.input = input;
	guess.step = step;
	guess.before = *aim->comparison;
	move(&guess.recipe, input, step);
	aim->sink.take(aim->sink.context, &guess);
}

/* Which element the operand came of is not known, so all are moved at once too. */
static void try_buffer(const struct aim *aim, uint32_t index)
{
	const struct vector_buffer *buffer = &aim->vector->buffers[index];

	for (size_t i = 0; i < MIN(contents_count(buffer), MAX(MAX_SINGLE, count_leaves(buffer)));
	     i++) {
		struct value_range interval = contents_get_interval(buffer, i);
		struct input input = {.is_float = scalar_is_float(contents_get_scalar(buffer, i)),
				      .index = index,
				      .first = i,
				      .count = 1};
		long double step = input.is_float ? (interval.max - interval.min) / FLOAT_STEPS : 1;

		if (interval.min == interval.max)
			continue;
		if (contents_get(buffer, i) + step > interval.max)
			step = -step;
		try_input(aim, input, step);
		input.count = UINT64_MAX;
		if (i < count_leaves(buffer) && contents_count(buffer) > MAX_SINGLE)
			try_input(aim, input, step);
	}
}

void solve_indirectly(const struct recipe *recipe, const struct vector *vector,
		      const struct compared *compared, struct guess_sink sink)
{
	struct aim aim = {recipe, vector, compared->key, sink, .comparison = &compared->first};

	for (uint32_t i = 0; i < vector->n_variables; i++) {
		const struct variable *variable = &vector->variables[i];

		if (!variable->is_list && variable->min < variable->max)
			try_input(&aim, (struct input){.is_variable = true, .index = i},
				  variable->value < variable->max ? variable->step
								  : -variable->step);
	}
	for (uint32_t i = 0; i < vector->n_buffers; i++)
		try_buffer(&aim, i);
}

/* From a to b. Integers wrap round, so of the two ways this is the shorter. */
static long double measure_gap(const struct sim_comparison *comparison)
{
	if (comparison->is_float)
		return comparison_get_value(comparison, comparison->b, true) -
		       comparison_get_value(comparison, comparison->a, true);
	return comparison_get_value(comparison, comparison->b - comparison->a, true);
}

/* Of an odd number, modulo 2^64. Each round of Newton's method doubles the bits that are right. */
static uint64_t invert(uint64_t odd)
{
	uint64_t inverse = odd;

	while (inverse * odd != 1)
		inverse *= 2 - inverse * odd;
	return inverse;
}

/* The guess has made its step, and goes on to @p distance in all. */
static void finish(const struct guess *stepped, long double distance, struct guess_sink sink)
{
	struct guess guess = *stepped;

	if (!(fabsl(distance) < 0x1p63L))
		return;
	guess.step = 0;
	move(&guess.recipe, guess.input, distance - stepped->step);
	sink.take(sink.context, &guess);
}

void solve_further(const struct guess *guess, const struct trace *trace, struct guess_sink sink)
{
	const struct compared *after = trace_find(trace, guess->key);
	const struct sim_comparison *before = &guess->before;

	if (!after)
		return;

	long double gap = measure_gap(before), slope = gap - measure_gap(&after->first);
	long double largest = MIN(MAX_STEP, ldexpl(1, 8 * before->size - 8));

	if (slope == 0 && !guess->input.is_float && !guess->input.is_variable &&
	    fabsl(guess->step) < largest) {
		struct guess larger = *guess;

		larger.step *= STEP_GROWTH;
		move(&larger.recipe, larger.input, larger.step - guess->step);
		sink.take(sink.context, &larger);
	}
	if (slope == 0 || !isfinite(slope))
		return;
	for (int beyond = -1; beyond <= 1; beyond++)
		finish(guess,
		       (gap / slope + (guess->input.is_float ? beyond / 1024.0L : beyond)) *
			       guess->step,
		       sink);
	/* A product that wraps round, as in a hash. */
	if (!before->is_float && to_word(slope) % 2 && fmodl(gap, slope) != 0) {
		uint64_t steps = to_word(gap) * invert(to_word(slope)) & get_mask(before->size);

		for (int is_signed = 0; is_signed < 2; is_signed++)
			finish(guess, comparison_get_value(before, steps, is_signed) * guess->step,
			       sink);
	}
}
