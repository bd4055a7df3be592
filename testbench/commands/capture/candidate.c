#include "config.h"

#include "testbench/commands/capture/candidate.h"

#include "driver/clrig.h"

#include <stdlib.h>

#define MAX_KERNEL_IN_NAME 100

static bool is_numbered(const struct captured_step *step)
{
	return step->record.kind == STEP_LAUNCH || step->record.kind == STEP_CALL;
}

static const struct captured_step *find_lead(const struct captured *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		if (is_numbered(steps->steps[i]))
			return steps->steps[i];
	}
	return NULL;
}

const struct captured_step *candidate_get_lead(const struct candidate *candidate)
{
	return find_lead(&candidate->steps);
}

bool candidate_is_unfinished(const struct candidate *candidate)
{
	const struct captured_step *step = candidate->steps.steps[0];

	return !step->refusal && step->phase == CAPTURE_STARTED;
}

void candidate_settle(struct candidate *candidate, enum candidate_state state, const char *format,
		      ...)
{
	va_list args;

	va_start(args, format);
	char *reason = text_vformat(format, args);
	va_end(args);

	free(candidate->reason);
	candidate->reason = reason;
	candidate->state = state;
}

static char *make_name(const struct captured *steps)
{
	const struct captured_step *lead = find_lead(steps);
	uintmax_t first = lead->record.number, last = first;

	for (size_t i = 0; i < steps->count; i++) {
		uintmax_t number = steps->steps[i]->record.number;

		first = number && number < first ? number : first;
		last = number > last ? number : last;
	}
	if (lead->record.kind == STEP_CALL)
		return text_format("call-%04ju", first);
	if (steps->count > 1)
		return text_format("chain-%04ju-%04ju", first, last);
	return text_format("launch-%04ju-%.*s", first, MAX_KERNEL_IN_NAME, lead->name);
}

static void judge_step(struct candidate *candidate, const struct captured_step *step)
{
	const char *status =
		step->record.status ? clrig_status_get_name(step->record.status) : NULL;

	if (step->refusal && status)
		candidate_settle(candidate, CANDIDATE_REFUSED, "%s (%s)", step->refusal, status);
	else if (step->refusal)
		candidate_settle(candidate, CANDIDATE_REFUSED, "%s", step->refusal);
	else if (step->phase == CAPTURE_ENQUEUED)
		candidate_settle(candidate, CANDIDATE_REFUSED, "the program ended before it ran");
	else if (candidate_is_unfinished(candidate))
		candidate_settle(candidate, CANDIDATE_MARKED,
				 "the program ended while it ran, so only its inputs are known");
}

/* Takes the list. Copies and fills with no launch among them make no vector. */
static void add_candidate(struct candidates *candidates, struct captured *steps)
{
	if (steps->count && find_lead(steps)) {
		struct candidate *candidate = xmalloc(sizeof(*candidate));

		*candidate = (struct candidate){.steps = *steps,
						.name = make_name(steps),
						.unpoisoned = json_object(),
						.unordered = json_object(),
						.poisoned = json_object()};
		judge_step(candidate, steps->steps[0]);
		*PUSH(candidates->items, candidates->count) = candidate;
	} else {
		free(steps->steps);
	}
	*steps = (struct captured){0};
}

void candidates_make(struct candidates *candidates, const struct captured *captured, bool chain)
{
	struct captured run = {0}, single = {0};

	for (size_t i = 0; i < captured->count; i++) {
		struct captured_step *step = captured->steps[i];
		struct captured *list = chain && captured_is_whole(step) ? &run : &single;

		if (run.count && run.steps[0]->process != step->process)
			add_candidate(candidates, &run);
		*PUSH(list->steps, list->count) = step;
		add_candidate(candidates, &single);
	}
	add_candidate(candidates, &run);
}

bool candidates_split(struct candidates *candidates, struct candidate *candidate)
{
	struct captured run = {0};
	size_t count = candidates->count;

	for (size_t i = 0; i < candidate->steps.count; i++) {
		struct captured_step *step = candidate->steps.steps[i];
		const struct captured_step *lead = find_lead(&run);

		if (lead && is_numbered(step) &&
		    !blob_equals(lead->record.program, step->record.program))
			add_candidate(candidates, &run);
		*PUSH(run.steps, run.count) = step;
	}
	if (candidates->count == count) {
		free(run.steps);
		return false;
	}
	add_candidate(candidates, &run);
	candidate->state = CANDIDATE_SPLIT;
	return true;
}

static int by_number(const void *first, const void *second)
{
	uint64_t a = candidate_get_lead(*(struct candidate *const *)first)->record.number;
	uint64_t b = candidate_get_lead(*(struct candidate *const *)second)->record.number;

	return (a > b) - (a < b);
}

void candidates_sort(struct candidates *candidates)
{
	if (candidates->count)
		qsort(candidates->items, candidates->count, sizeof(*candidates->items), by_number);
}

void candidates_clear(struct candidates *candidates)
{
	for (size_t i = 0; i < candidates->count; i++) {
		struct candidate *candidate = candidates->items[i];

		free(candidate->steps.steps);
		free(candidate->name);
		free(candidate->staged);
		free(candidate->reason);
		free(candidate->difference);
		findings_clear(&candidate->findings);
		json_decref(candidate->unpoisoned);
		json_decref(candidate->unordered);
		json_decref(candidate->poisoned);
		free(candidate);
	}
	free(candidates->items);
}
