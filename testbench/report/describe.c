#include "config.h"

#include "testbench/report/describe.h"

#include "testbench/finding/fingerprint.h"

#include <stdlib.h>

#define SHOWN_FRAMES 5

static void describe_frame(char **text, const struct site *frame)
{
	if (frame->function && frame->line)
		text_append(text, "  %s at %s\n", frame->function, frame->where);
	else
		text_append(text, "  %s\n", frame->where);
}

/* The first of the user's frames that is outside the innermost frame's code; else 0. */
static size_t find_caller(const struct backtrace *shown)
{
	for (size_t i = 1; i < shown->count; i++)
		if (shown->frames[i]->owner == OWNER_USER &&
		    (shown->frames[0]->owner != OWNER_USER ||
		     !text_equal(shown->frames[i]->module, shown->frames[0]->module)))
			return i;
	return 0;
}

/* However deep a library's calls go, its entry point and the user's line that called it are shown.
 */
void describe_backtrace(char **text, const struct backtrace *backtrace, size_t max)
{
	const struct site *top = backtrace_top(backtrace);
	struct backtrace shown = {0};

	for (size_t i = 0; i < backtrace->count; i++)
		if (site_is_shown(backtrace->frames[i], top))
			*PUSH(shown.frames, shown.count) = backtrace->frames[i];
	for (size_t i = 0, next = 0, caller = find_caller(&shown); i < shown.count; i++) {
		bool is_top = shown.frames[i] == top;

		if (i >= max && !is_top && i != caller && i + 1 != caller)
			continue;
		if (i > next)
			text_append(text, "  ...\n");
		describe_frame(text, shown.frames[i]);
		top = is_top ? NULL : top;
		next = i + 1;
	}
	free(shown.frames);
}

void describe_related(char **text, const struct finding *related)
{
	text_append(text, "it came with %s%s%s", related->kind, related->where ? " at " : "",
		    related->where ? related->where : "");
	text_append(text, ": %s%s\n", related->severity == SEVERITY_WARNING ? "warning: " : "",
		    related->message);
}

static void describe_stacks(char **text, const struct finding *finding)
{
	for (size_t i = 0; i < finding->sides.count; i++) {
		const struct event_site *side = &finding->sides.items[i];

		if (side->label && finding->kernel && !side->thread)
			text_append(text, "%s:\n", side->label);
		else if (side->label)
			text_append(text, "%s, in thread %u:\n", side->label, side->thread);
		describe_backtrace(text, &side->backtrace, SHOWN_FRAMES);
	}
	if (finding->history.count)
		text_append(text, "the calls that led there:\n");
	for (size_t i = 0; i < finding->history.count; i++) {
		const struct event_site *call = &finding->history.items[i];

		text_append(text, "  thread %u: %s%s%s\n", call->thread, call->label,
			    call->where ? " at " : "", call->where ? call->where : "");
	}
	for (size_t i = 0; i < finding->other_paths.count; i++) {
		text_append(text, "also by way of:\n");
		describe_backtrace(text, &finding->other_paths.items[i].backtrace, SHOWN_FRAMES);
	}
}

static void describe(struct finding *finding)
{
	char *text = NULL;

	free(finding->fingerprint);
	finding->fingerprint = fingerprint_make(finding);
	if (finding->amount > 1)
		text_append(&finding->message, " (%ju times)", (uintmax_t)finding->amount);
	if (finding->circumstance)
		text_append(&finding->message, ", %s", finding->circumstance);
	for (size_t i = 0; i < finding->related.count; i++)
		describe_related(&text, &finding->related.items[i]);
	describe_stacks(&text, finding);
	if (text)
		text_replace(&finding->detail, "%s%s", text,
			     finding->detail ? finding->detail : "");
	free(text);
}

void describe_findings(struct findings *findings)
{
	for (size_t k = 0; k < findings->count; k++) {
		struct finding *finding = &findings->items[k];

		for (size_t i = 0; i < finding->related.count; i++)
			describe(&finding->related.items[i]);
		describe(finding);
	}
}
