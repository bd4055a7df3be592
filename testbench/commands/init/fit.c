#include "config.h"

#include "testbench/commands/init/fit.h"

#include "testbench/commands/init/room.h"
#include "testbench/commands/init/values.h"
#include "testbench/commands/init/vary.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define GROWTH 64
#define MAX_GROWTH 4096
#define SEARCH_TIMEOUTS 3 /* how long the search for variables may take */

struct fitting {
	struct starter *starter;
	const struct starter_trial *trial;
	struct init_reply *result; /* of the starter as it stands */
};

static bool is_clean(const struct init_reply *result)
{
	return !result->trouble;
}

/* Takes over @p result, and keeps it if it is @p better. */
static bool keep_if_better(struct fitting *fitting, struct init_reply *result, bool better)
{
	message_free(&init_reply_type, better ? fitting->result : result);
	if (better)
		fitting->result = result;
	return better;
}

/* Buffers count an opaque type's bytes. */
static size_t find_reach(const struct init_reply *result, const struct argument *argument)
{
	return howmany(trial_find_changes(result, argument).reach, MAX(1, argument->opaque));
}

/* Keeps the change if the kernel does as before. @p reach, unless NULL, gets the buffer's. */
static bool try_buffer(struct fitting *fitting, struct argument *argument, size_t count,
		       enum start start, size_t *reach)
{
	struct argument old = *argument;

	argument->count = count;
	argument->start = start;

	struct init_reply *result = trial_run(fitting->trial);
	bool same = is_clean(result) && trial_agrees(result, fitting->result,
						     count != old.count ? argument->name : NULL);

	if (reach)
		*reach = find_reach(result, argument);
	if (!same)
		*argument = old;
	return keep_if_better(fitting, result, same);
}

static void resize_all(struct starter *starter, size_t count)
{
	for (size_t i = 0; i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];

		if (argument->role == ROLE_BUFFER)
			argument->count = MAX(extents_multiply(&starter->data),
					      MIN(count, room_get_limit(argument)));
	}
}

static bool has_arbitrary_value(const struct starter *starter)
{
	for (size_t i = 0; i < starter->n_arguments; i++) {
		if (starter->arguments[i].arbitrary)
			return true;
	}
	return false;
}

/*
 * Without the simulator, it is not known which buffer is too small. So all grow until the kernel
 * runs cleanly, and a possible size gets room at once.
 */
static bool grow(struct fitting *fitting)
{
	size_t items = extents_multiply(&fitting->starter->data);

	for (size_t factor = has_arbitrary_value(fitting->starter) ? GROWTH : 1;
	     factor <= MAX_GROWTH; factor *= GROWTH) {
		resize_all(fitting->starter, factor * items);

		struct init_reply *result = trial_run(fitting->trial);
		bool clean = is_clean(result), is_final = result->is_final;

		keep_if_better(fitting, result, clean || !fitting->result);
		if (clean || is_final)
			return clean;
	}
	return false;
}

/* An integer is a size, whatever its name, if more gets done when it covers the range. */
static void try_as_size(struct fitting *fitting, struct argument *argument, size_t size)
{
	enum scalar scalar = argument->type->leaves->scalar;
	long double old = scalar_get(scalar, argument->value);

	if (size <= old || !scalar_holds(scalar, size))
		return;
	scalar_set(scalar, argument->value, size);

	struct starter *starter = fitting->starter;
	size_t bytes = starter->n_arguments * sizeof(*argument);
	struct argument *before = xmemdup(starter->arguments, bytes);
	struct init_reply *result = room_make(fitting->trial, true);

	if (!keep_if_better(fitting, result,
			    is_clean(result) && trial_count_changes(result) >
							trial_count_changes(fitting->result))) {
		memcpy(starter->arguments, before, bytes);
		scalar_set(scalar, argument->value, old);
	}
	free(before);
}

static void shrink(struct fitting *fitting, struct argument *argument)
{
	size_t least = MAX(extents_multiply(&fitting->starter->data),
			   find_reach(fitting->result, argument));

	if (argument->count <= least || try_buffer(fitting, argument, least, argument->start, NULL))
		return;
	while (argument->count / 2 > least &&
	       try_buffer(fitting, argument, argument->count / 2, argument->start, NULL))
		continue;
}

/* An output starts poisoned, and ends where the kernel stops writing. */
static void try_as_output(struct fitting *fitting, struct argument *argument)
{
	bool changes = find_reach(fitting->result, argument) > 0;
	size_t reach;

	if (!changes && argument->start == START_RANDOM)
		return;
	if (try_buffer(fitting, argument, argument->count, START_POISONED, &reach))
		return;
	if (argument->role == ROLE_BUFFER && reach && reach < argument->count &&
	    try_buffer(fitting, argument, reach, START_POISONED, NULL))
		return;
	if (changes) {
		if (argument->role == ROLE_BUFFER && reach == 1 && argument->start == START_ZEROS)
			try_buffer(fitting, argument, 1, START_ZEROS,
				   NULL); /* a counter or a sum */
		return;
	}

	/* Its name misled: it is an input, or is changed in a way that leaves zeros as they are. */
	argument->start = START_RANDOM;

	struct init_reply *result = trial_run(fitting->trial);

	if (!keep_if_better(fitting, result, is_clean(result)))
		argument->start = START_ZEROS;
}

static void refine(struct fitting *fitting)
{
	struct starter *starter = fitting->starter;
	struct argument *const end = starter->arguments + starter->n_arguments;

	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		if (argument->arbitrary)
			try_as_size(fitting, argument, starter->data.of[0]);
	}
	for (struct argument *argument = starter->arguments; argument != end; argument++) {
		if (argument->role == ROLE_BUFFER && !fitting->result->is_simulated)
			shrink(fitting, argument);
		if (argument_is_memory(argument) && !argument->read_only)
			try_as_output(fitting, argument);
	}
}

/* An output that some values leave unwritten cannot start poisoned after all. */
static void widen(const struct starter_trial *trial)
{
	struct starter *starter = trial->starter;

	values_widen(trial, (struct size_check){0});
	for (size_t i = 0; i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];

		if (argument->start == START_POISONED && !values_all_write(trial, argument))
			argument->start = START_ZEROS;
	}
}

static void fit_constants(const struct starter_trial *trial)
{
	struct starter *starter = trial->starter;
	struct fitting fitting = {starter, trial, NULL};

	if (trial->runner->simulator)
		fitting.result = room_make(trial, true);
	if ((!fitting.result || !fitting.result->is_simulated) && !grow(&fitting))
		resize_all(starter, 0);
	if (!is_clean(fitting.result)) {
		starter->trouble = xstrdup(fitting.result->trouble);
	} else {
		if (starter->n_arguments)
			refine(&fitting);
		if (!trial_count_changes(fitting.result))
			starter->trouble = xstrdup("the kernel changes no buffer");
		else if (fitting.result->is_simulated)
			widen(trial);
	}
	message_free(&init_reply_type, fitting.result);
}

/* The sides of an image, and a size within a struct or a vector, are always constants. */
static bool can_vary(const struct starter_trial *trial)
{
	const struct starter *starter = trial->starter;

	for (size_t i = 0; i < starter->n_arguments; i++) {
		const struct argument *argument = &starter->arguments[i];

		if (argument->role == ROLE_IMAGE ||
		    (argument->role == ROLE_VALUE && argument->type->n_leaves > 1 &&
		     argument_is_integer(argument)))
			return false;
	}
	if (!trial->runner->simulator || !starter->n_arguments)
		return false;

	struct init_reply *result = trial_run(trial);
	bool is_simulated = result->is_simulated;

	message_free(&init_reply_type, result);
	return is_simulated;
}

static void measure_outputs(const struct starter_trial *trial)
{
	struct starter *starter = trial->starter;
	struct init_reply *result = trial_run(trial);

	for (size_t i = 0; i < starter->n_arguments; i++)
		starter->arguments[i].magnitude =
			trial_find_changes(result, &starter->arguments[i]).magnitude;
	message_free(&init_reply_type, result);
}

void fit(struct starter *starter, const struct starter_program *program,
	 struct trial_runner *runner)
{
	struct starter_trial trial = {.starter = starter, .program = program, .runner = runner};
	bool varies = !starter->keeps_range && can_vary(&trial);

	trial.deadline = clock_now() + (uint64_t)(SEARCH_TIMEOUTS * runner->timeout * 1e9);
	if (!varies || !vary_sizes(&trial))
		fit_constants(&trial);
	if (!starter->trouble)
		measure_outputs(&trial);
}
