#include "config.h"

#include "testbench/commands/init/fit.h"

#include "util/json.h"

#include <string.h>
#include <sys/param.h>

#define GROWTH 64
#define MAX_GROWTH 4096
#define MAX_GROWN_BYTES (16 << 20)

struct fitting {
	struct starter *starter;
	const struct starter_program *program;
	struct trial_runner *trial_runner;
	json_t *result; /* of the starter as it stands */
};

static const json_t *facts_of(const json_t *result, const struct argument *argument)
{
	return json_object_get(json_object_get(result, "buffers"), argument->name);
}

static bool is_clean(const json_t *result)
{
	return !json_get_text(result, "trouble");
}

static uint64_t count_changes(const struct starter *starter, const json_t *result)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < starter->n_arguments; i++)
		sum += json_get_count(facts_of(result, &starter->arguments[i]), "changed");
	return sum;
}

static json_t *run(const struct fitting *fitting)
{
	return trial_runner_try(fitting->trial_runner, fitting->starter, fitting->program);
}

/* Takes over @p result, and keeps it if it is @p better. */
static bool settle(struct fitting *fitting, json_t *result, bool better)
{
	json_decref(better ? fitting->result : result);
	if (better)
		fitting->result = result;
	return better;
}

static bool has_same_results(const struct fitting *fitting, const json_t *result,
			     const struct argument *resized)
{
	for (size_t i = 0; i < fitting->starter->n_arguments; i++) {
		const struct argument *argument = &fitting->starter->arguments[i];

		if (argument != resized &&
		    !text_equal(json_get_text(facts_of(result, argument), "hash"),
				json_get_text(facts_of(fitting->result, argument), "hash")))
			return false;
	}
	return true;
}

/* Buffers count an opaque type's bytes. */
static size_t find_reach(const json_t *result, const struct argument *argument)
{
	return howmany(json_get_count(facts_of(result, argument), "reach"),
		       MAX(1, argument->opaque));
}

/* Keeps the change if the kernel does as before. @p reach, unless NULL, gets the buffer's. */
static bool try_buffer(struct fitting *fitting, struct argument *argument, size_t count,
		       enum start start, size_t *reach)
{
	struct argument old = *argument;

	argument->count = count;
	argument->start = start;

	json_t *result = run(fitting);
	bool same = is_clean(result) &&
		    has_same_results(fitting, result, count != old.count ? argument : NULL);

	if (reach)
		*reach = find_reach(result, argument);
	if (!same)
		*argument = old;
	return settle(fitting, result, same);
}

static void resize_all(struct starter *starter, size_t count)
{
	for (size_t i = 0; i < starter->n_arguments; i++) {
		struct argument *argument = &starter->arguments[i];

		if (argument->role != ROLE_BUFFER)
			continue;

		size_t most = MAX_GROWN_BYTES / MAX(argument->opaque, argument->type->size);

		argument->count = MAX(extents_multiply(&starter->data), MIN(count, most));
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

/* Makes all buffers larger until the kernel stays inside them. A possible size gets room at once.
 */
static bool grow(struct fitting *fitting)
{
	size_t items = extents_multiply(&fitting->starter->data);

	for (size_t factor = has_arbitrary_value(fitting->starter) ? GROWTH : 1;
	     factor <= MAX_GROWTH; factor *= GROWTH) {
		resize_all(fitting->starter, factor * items);

		json_t *result = run(fitting);
		bool clean = is_clean(result),
		     hopeless = json_is_true(json_object_get(result, "hopeless"));

		settle(fitting, result, clean || !fitting->result);
		if (clean || hopeless)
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

	json_t *result = run(fitting);

	if (!settle(fitting, result,
		    is_clean(result) && count_changes(fitting->starter, result) >
						count_changes(fitting->starter, fitting->result)))
		scalar_set(scalar, argument->value, old);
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

	json_t *result = run(fitting);

	if (!settle(fitting, result, is_clean(result)))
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
		if (argument->role == ROLE_BUFFER)
			shrink(fitting, argument);
		if (argument_is_memory(argument) && !argument->read_only)
			try_as_output(fitting, argument);
	}
}

void fit(struct starter *starter, const struct starter_program *program,
	 struct trial_runner *trial_runner)
{
	struct fitting fitting = {starter, program, trial_runner, NULL};

	if (!grow(&fitting)) {
		const char *trouble = json_get_text(fitting.result, "trouble");

		resize_all(starter, 0);
		starter->trouble = must(strndup(trouble, strcspn(trouble, "\r\n")));
	} else {
		if (starter->n_arguments)
			refine(&fitting);
		if (!count_changes(starter, fitting.result))
			starter->trouble = xstrdup("the kernel changes no buffer");
	}
	json_decref(fitting.result);
}
