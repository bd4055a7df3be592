#include "config.h"

#include "testbench/commands/init/room.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_GROWTH 4096
#define MAX_BUFFER_BYTES (16 << 20)
#define MAX_LOCAL_BYTES (64 << 10)
#define GROWTH 8

/* What is known of one argument's least count. */
struct bounds {
	size_t first, most;
	size_t too_few; /* 0 if it needs no more room */
	size_t enough;	/* 0 while unknown */
};

size_t room_get_limit(const struct argument *argument)
{
	return (argument->role == ROLE_LOCAL ? MAX_LOCAL_BYTES : MAX_BUFFER_BYTES) /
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

size_t room_count_short(const struct init_reply *result, const struct starter *starter)
{
	size_t count = 0;

	for (size_t i = 0; i < starter->n_arguments; i++)
		count += strays_from(result, &starter->arguments[i]);
	return count;
}

/* @return the count to try, or 0 if the search is over */
static size_t choose_count(const struct bounds *bounds, bool is_exact)
{
	if (!bounds->too_few)
		return 0;
	if (!bounds->enough)
		return bounds->too_few < bounds->most ? MIN(GROWTH * bounds->too_few, bounds->most)
						      : 0;
	return is_exact && bounds->enough - bounds->too_few > 1
		       ? (bounds->too_few + bounds->enough) / 2
		       : 0;
}

/* Searches for all the arguments at once. @return whether any grew */
static bool search(const struct starter_trial *trial, struct bounds *bounds, bool is_exact)
{
	struct argument *arguments = trial->starter->arguments;
	size_t count = trial->starter->n_arguments;
	bool has_grown = false;

	for (bool is_open = true; is_open;) {
		is_open = false;
		for (size_t i = 0; i < count; i++) {
			size_t next = choose_count(&bounds[i], is_exact);

			arguments[i].count = next ?: bounds[i].enough ?: bounds[i].first;
			is_open |= next > 0;
		}

		struct init_reply *result = is_open ? trial_run(trial) : NULL;

		is_open = result && !result->is_final && result->is_simulated;
		for (size_t i = 0; is_open && i < count; i++) {
			if (choose_count(&bounds[i], is_exact))
				*(strays_from(result, &arguments[i]) ? &bounds[i].too_few
								     : &bounds[i].enough) =
					arguments[i].count;
		}
		message_free(&init_reply_type, result);
	}
	for (size_t i = 0; i < count; i++) {
		arguments[i].count = bounds[i].enough ?: bounds[i].first;
		has_grown |= bounds[i].enough > 0;
	}
	return has_grown;
}

/* A read that is back in bounds gives another value, which may be an index into the next buffer. */
struct init_reply *room_make(const struct starter_trial *trial, bool is_exact)
{
	struct starter *starter = trial->starter;
	struct bounds *bounds = xcalloc(starter->n_arguments + 1, sizeof(*bounds));
	struct init_reply *result = trial_run(trial);

	for (size_t round = 0; !result->is_final && round <= starter->n_arguments; round++) {
		for (size_t i = 0; i < starter->n_arguments; i++) {
			const struct argument *argument = &starter->arguments[i];

			bounds[i] = (struct bounds){.first = argument->count};
			if (!strays_from(result, argument))
				continue;
			bounds[i].too_few = argument->count;
			bounds[i].most = MIN(room_get_limit(argument),
					     MAX_GROWTH * argument_count_items(argument, starter));
		}
		if (!search(trial, bounds, is_exact))
			break;
		message_free(&init_reply_type, result);
		result = trial_run(trial);
	}
	free(bounds);
	return result;
}
