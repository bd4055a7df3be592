#include "config.h"

#include "testbench/commands/init/fit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define GROWTH 64
#define MAX_GROWTH 4096
#define MAX_GROWN_BYTES (16 << 20)
#define MAX_LOCAL_BYTES (64 << 10)
#define STRAY_GROWTH 4

struct fitting {
	struct starter *starter;
	const struct starter_program *program;
	struct trial_runner *runner;
	struct init_reply *result; /* of the starter as it stands */
};

static struct buffer_changes find_changes(const struct init_reply *result,
					  const struct argument *argument)
{
	for (size_t i = 0; i < result->n_buffers; i++) {
		if (text_equal(result->buffers[i].name, argument->name))
			return result->buffers[i];
	}
	return (struct buffer_changes){0};
}

static bool is_clean(const struct init_reply *result)
{
	return !result->trouble;
}

static uint64_t count_changes(const struct starter *starter, const struct init_reply *result)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < starter->n_arguments; i++)
		sum += find_changes(result, &starter->arguments[i]).changed;
	return sum;
}

static struct init_reply *run(const struct fitting *fitting)
{
	return trial_runner_try(fitting->runner, fitting->starter, fitting->program);
}

static size_t count_most(const struct argument *argument)
{
	return (argument->role == ROLE_LOCAL ? MAX_LOCAL_BYTES : MAX_GROWN_BYTES) /
	       MAX(argument->opaque, argument->type->size);
}

static bool strays_from(const struct init_reply *result, const struct argument *argument)
{
	for (size_t i = 0; argument_has_count(argument) && i < result->n_strays; i++) {
		if (text_equal(result->strays[i].name, argument->name))
			return true;
	}
	return false;
}

static void run_again(const struct fitting *fitting, struct init_reply **result)
{
	message_free(&init_reply_type, *result);
	*result = run(fitting);
}

/*
 * Finds the least count that the kernel stays within, given that it strays from the present one.
 * If there is none, as with a negative index, the count stays. @return whether there is one
 */
static bool make_room(const struct fitting *fitting, struct argument *argument)
{
	size_t first = argument->count, too_few = first, enough = 0;
	size_t most = MIN(count_most(argument),
			  MAX_GROWTH * argument_count_items(argument, fitting->starter));
	struct init_reply *result = NULL;

	while (enough ? enough - too_few > 1 : too_few < most) {
		argument->count = enough ? too_few + (enough - too_few) / 2
					 : MIN(STRAY_GROWTH * too_few, most);
		run_again(fitting, &result);
		if (result->is_final || !result->is_simulated)
			break;
		*(strays_from(result, argument) ? &too_few : &enough) = argument->count;
	}
	message_free(&init_reply_type, result);
	argument->count = enough ?: first;
	return enough;
}

/* A read that is back in bounds gives another value, which may be an index into the next buffer. */
static struct init_reply *run_with_room(const struct fitting *fitting)
{
	struct starter *starter = fitting->starter;
	struct init_reply *result = run(fitting);
	bool has_grown = true;

	for (size_t round = 0; has_grown && round <= starter->n_arguments; round++) {
		has_grown = false;
		for (size_t i = 0; !result->is_final && i < starter->n_arguments; i++) {
			if (strays_from(result, &starter->arguments[i]))
				has_grown |= make_room(fitting, &starter->arguments[i]);
		}
		if (has_grown)
			run_again(fitting, &result);
	}
	return result;
}

/* Takes over @p result, and keeps it if it is @p better. */
static bool keep_if_better(struct fitting *fitting, struct init_reply *result, bool better)
{
	message_free(&init_reply_type, better ? fitting->result : result);
	if (better)
		fitting->result = result;
	return better;
}

static bool has_same_results(const struct fitting *fitting, const struct init_reply *result,
			     const struct argument *resized)
{
	for (size_t i = 0; i < fitting->starter->n_arguments; i++) {
		const struct argument *argument = &fitting->starter->arguments[i];

		if (argument != resized &&
		    !text_equal(find_changes(result, argument).hash,
				find_changes(fitting->result, argument).hash))
			return false;
	}
	return true;
}

/* Buffers count an opaque type's bytes. */
static size_t find_reach(const struct init_reply *result, const struct argument *argument)
{
	return howmany(find_changes(result, argument).reach, MAX(1, argument->opaque));
}

/* Keeps the change if the kernel does as before. @p reach, unless NULL, gets the buffer's. */
static bool try_buffer(struct fitting *fitting, struct argument *argument, size_t count,
		       enum start start, size_t *reach)
{
	struct argument old = *argument;

	argument->count = count;
	argument->start = start;

	struct init_reply *result = run(fitting);
	bool same = is_clean(result) &&
		    has_same_results(fitting, result, count != old.count ? argument : NULL);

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
					      MIN(count, count_most(argument)));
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

		struct init_reply *result = run(fitting);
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
	struct init_reply *result = run_with_room(fitting);

	if (!keep_if_better(fitting, result,
			    is_clean(result) && count_changes(starter, result) >
							count_changes(starter, fitting->result))) {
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

	struct init_reply *result = run(fitting);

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

void fit(struct starter *starter, const struct starter_program *program,
	 struct trial_runner *runner)
{
	struct fitting fitting = {starter, program, runner, NULL};

	if (runner->simulator)
		fitting.result = run_with_room(&fitting);
	if ((!fitting.result || !fitting.result->is_simulated) && !grow(&fitting))
		resize_all(starter, 0);
	if (!is_clean(fitting.result)) {
		const char *trouble = fitting.result->trouble;

		starter->trouble = must(strndup(trouble, strcspn(trouble, "\r\n")));
	} else {
		if (starter->n_arguments)
			refine(&fitting);
		if (!count_changes(starter, fitting.result))
			starter->trouble = xstrdup("the kernel changes no buffer");
	}
	message_free(&init_reply_type, fitting.result);
}
