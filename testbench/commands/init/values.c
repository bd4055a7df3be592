/*
 * Small positive numbers suit most kernels, but leave a test such as `x < 0` or `key == 0xcafe` on
 * one side. So wider values are tried. They stay if they bring some comparison to a side that it
 * has not seen, and do no harm: no further finding, NaN or infinity, and not much more work.
 */
#include "config.h"

#include "testbench/commands/init/values.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define MAX_WORK_GROWTH 2 /* more shows that the values bound a loop */

/* The starter's runs with an argument's contents at random, and at each end of their range. */
struct survey {
	struct init_reply *runs[N_CONTENTS];
};

struct widening {
	struct starter_trial trial;
	struct size_check check;
	struct sides seen;
};

static bool is_drawn(const struct argument *argument)
{
	return argument_is_memory(argument) && argument->start == START_RANDOM &&
	       !argument->is_unused && !argument->opaque;
}

static struct survey survey(const struct widening *widening, struct argument *argument)
{
	struct survey survey;

	for (enum contents contents = N_CONTENTS; contents-- > 0;) {
		argument->contents = contents;
		survey.runs[contents] = trial_run(&widening->trial);
	}
	return survey;
}

static void survey_clear(struct survey *survey)
{
	for (size_t i = 0; i < N_CONTENTS; i++)
		message_free(&init_reply_type, survey->runs[i]);
}

/* @return whether any side was new */
static bool add_sides(struct sides *seen, const struct survey *survey)
{
	bool is_new = false;

	for (size_t i = 0; i < N_CONTENTS; i++) {
		for (size_t word = 0; word < ARRAY_SIZE(seen->bits); word++) {
			is_new |= survey->runs[i]->sides.bits[word] & ~seen->bits[word];
			seen->bits[word] |= survey->runs[i]->sides.bits[word];
		}
	}
	return is_new;
}

static const char *find_new_trouble(const struct survey *before, const struct survey *after)
{
	for (size_t i = 0; i < N_CONTENTS; i++) {
		if (after->runs[i]->trouble && !before->runs[i]->trouble)
			return after->runs[i]->trouble;
	}
	return NULL;
}

static bool does_harm(const struct survey *before, const struct survey *after)
{
	uint64_t most_work = 0;
	bool harms = find_new_trouble(before, after) || !trial_works(after->runs[CONTENTS_RANDOM]);

	for (size_t i = 0; i < N_CONTENTS; i++)
		most_work = MAX(most_work, before->runs[i]->work);
	for (size_t i = 0; i < N_CONTENTS; i++)
		harms |= after->runs[i]->n_findings > before->runs[i]->n_findings ||
			 after->runs[i]->n_not_finite > before->runs[i]->n_not_finite ||
			 after->runs[i]->work > MAX_WORK_GROWTH * most_work;
	return harms;
}

static const char *check_sizes(const struct widening *widening)
{
	return widening->check.run ? widening->check.run(widening->check.context) : NULL;
}

/* Zeros make flags false and indices first, unless the kernel divides by them. */
static void try_zeros(struct widening *widening, struct argument *argument)
{
	struct survey before = survey(widening, argument);

	argument->values.min = 0;

	struct survey after = survey(widening, argument);
	const char *trouble = find_new_trouble(&before, &after) ?: check_sizes(widening);

	if (trouble)
		argument->narrowed_by = xstrdup(trouble);
	if (trouble ||
	    after.runs[CONTENTS_LEAST]->n_findings > before.runs[CONTENTS_LEAST]->n_findings)
		argument->values.min = 1;
	survey_clear(&before);
	survey_clear(&after);
}

enum effect {
	EFFECT_NONE,
	EFFECT_GAIN,
	EFFECT_HARM,
};

/* Of a change to @p argument since the survey @p before. */
static enum effect find_effect(struct widening *widening, struct argument *argument,
			       const struct survey *before)
{
	struct survey after = survey(widening, argument);
	struct sides seen = widening->seen;
	enum effect effect = EFFECT_NONE;

	if (does_harm(before, &after))
		effect = EFFECT_HARM;
	else if (add_sides(&seen, &after))
		effect = check_sizes(widening) ? EFFECT_HARM : EFFECT_GAIN;
	if (effect == EFFECT_GAIN)
		widening->seen = seen;
	survey_clear(&after);
	return effect;
}

/* What every number of the type can hold, and floats can be multiplied within. */
static struct value_range find_widest(const struct type *type)
{
	struct value_range widest = {-INFINITY, INFINITY};

	for (size_t i = 0; i < type->n_leaves; i++) {
		enum scalar scalar = type->leaves[i].scalar;
		long double count = ldexpl(1, 8 * (int)scalar_size(scalar));
		struct value_range own = {0, count - 1};

		if (scalar_is_float(scalar))
			own = scalar == SCALAR_HALF ? (struct value_range){-16, 16}
						    : (struct value_range){-4096, 4096};
		else if (scalar_is_signed(scalar))
			own = (struct value_range){-count / 2, count / 2 - 1};
		widest = (struct value_range){MAX(widest.min, own.min), MIN(widest.max, own.max)};
	}
	return widest;
}

/* Moves one end of the range towards @p limit, in steps that grow. */
static void widen_end(struct widening *widening, struct argument *argument, long double *end,
		      long double limit, const struct survey *before)
{
	static const long double steps[] = {1, 16, 255, 4096, 65535, INFINITY};
	long double kept = *end;
	enum effect effect = EFFECT_NONE;

	for (size_t i = 0; i < ARRAY_SIZE(steps) && effect != EFFECT_HARM; i++) {
		long double next = limit < 0 ? MAX(-steps[i], limit) : MIN(steps[i], limit);

		if (fabsl(next) <= fabsl(*end) ||
		    fabsl(next) < MIN(argument->values.max, fabsl(limit)) ||
		    trial_is_over(&widening->trial))
			continue;
		*end = next;
		effect = find_effect(widening, argument, before);
		kept = effect == EFFECT_GAIN ? next : kept;
	}
	*end = kept;
}

static void widen_contents(struct widening *widening, struct argument *argument)
{
	struct value_range widest = find_widest(argument->type);
	struct survey before = survey(widening, argument);

	widen_end(widening, argument, &argument->values.max, widest.max, &before);
	if (argument->values.min == 0)
		widen_end(widening, argument, &argument->values.min, widest.min, &before);
	survey_clear(&before);
}

static void try_other_values(struct widening *widening, struct argument *argument)
{
	static const double candidates[MAX_OTHER_VALUES] = {0, 1, -1.5, 0.125, 100};
	enum scalar scalar = argument->type->leaves->scalar;
	long double first = scalar_get(scalar, argument->value);
	struct survey before = survey(widening, argument);

	for (size_t i = 0; i < ARRAY_SIZE(candidates) && !trial_is_over(&widening->trial); i++) {
		scalar_set(scalar, argument->value, candidates[i]);
		if (find_effect(widening, argument, &before) == EFFECT_GAIN)
			argument->others[argument->n_others++] = candidates[i];
	}
	scalar_set(scalar, argument->value, first);
	survey_clear(&before);
}

static bool is_one_float(const struct argument *argument)
{
	return argument->role == ROLE_VALUE && !argument->is_unused && !argument->type->fields &&
	       argument->type->n_leaves == 1 && !argument_is_integer(argument);
}

void values_widen(const struct starter_trial *trial, struct size_check check)
{
	struct starter *starter = trial->starter;
	struct argument *const end = starter->arguments + starter->n_arguments;
	struct widening widening = {.trial = *trial, .check = check};

	widening.trial.traces = true;
	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		if (is_drawn(argument) && argument_is_integer(argument))
			try_zeros(&widening, argument);
	}
	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		struct survey present = survey(&widening, argument);

		add_sides(&widening.seen, &present);
		survey_clear(&present);
	}
	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		if (is_one_float(argument) && !starter->keeps_range)
			try_other_values(&widening, argument);
	}
	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		if (is_drawn(argument))
			widen_contents(&widening, argument);
	}
}

static bool is_clean(const struct starter_trial *trial)
{
	struct init_reply *result = trial_run(trial);
	bool is_clean = !result->trouble;

	message_free(&init_reply_type, result);
	return is_clean;
}

static bool has_trouble_only_poisoned(const struct starter_trial *trial, struct argument *output)
{
	enum start start = output->start;

	output->start = START_POISONED;

	bool has_trouble = !is_clean(trial);

	output->start = START_ZEROS;
	has_trouble = has_trouble && is_clean(trial);
	output->start = start;
	return has_trouble;
}

bool values_all_write(const struct starter_trial *trial, struct argument *output)
{
	struct starter *starter = trial->starter;
	struct argument *const end = starter->arguments + starter->n_arguments;
	bool writes = true;

	for (struct argument *input = starter->arguments; writes && input != end; input++) {
		for (enum contents contents = N_CONTENTS;
		     input != output && is_drawn(input) && contents-- > 0;) {
			input->contents = contents;
			writes = writes && !has_trouble_only_poisoned(trial, output);
		}
		for (size_t i = 0; writes && i < input->n_others; i++) {
			enum scalar scalar = input->type->leaves->scalar;
			long double first = scalar_get(scalar, input->value);

			scalar_set(scalar, input->value, input->others[i]);
			writes = !has_trouble_only_poisoned(trial, output);
			scalar_set(scalar, input->value, first);
		}
	}
	return writes;
}
