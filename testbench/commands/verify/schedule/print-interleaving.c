#include "config.h"

#include "testbench/commands/verify/schedule/print-interleaving.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SPELLS 12
#define HEAD_LINES 1
#define TAIL_LINES 3

/* Moves in a row by one thread and its commands. */
struct spell {
	const struct move *first, *end;
};

struct line {
	bool on_left;
	char *text;
};

struct story {
	const struct schedule_log *log;
	struct cast *cast;
	uint32_t hero;
	struct line *lines;
	size_t n_lines;
};

static bool is_worth_telling(const struct move *move, bool is_first)
{
	if (move->kind == TASK_COMMAND)
		return move->is_switch;
	return !move->is_return || move->manner != MANNER_READY || is_first;
}

/* A command that runs when it usually would makes no spell of its own. */
static struct spell *find_spells(const struct schedule_log *log, size_t *count)
{
	struct spell *spells = NULL;

	for (const struct move *move = log->moves; move < log->moves + log->n_moves; move++) {
		if (!is_worth_telling(move, true))
			continue;
		if (!*count || spells[*count - 1].first->owner != move->owner)
			PUSH(spells, *count)->first = move;
		spells[*count - 1].end = move + 1;
	}
	return spells;
}

PRINTF(3, 4) static void say(struct story *story, uint32_t task, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*PUSH(story->lines, story->n_lines) =
		(struct line){task == story->hero, text_vformat(format, args)};
	va_end(args);
}

static void tell_move(struct story *story, const struct move *move)
{
	const char *call = cast_call(story->cast, move), *at = cast_at(story->cast, move->stack);
	const char *lead = move->kind == TASK_COMMAND	     ? "the device runs "
			   : move->manner == MANNER_SPURIOUS ? "wakes for no reason from "
			   : move->manner == MANNER_EARLY    ? "time is up in "
			   : move->manner == MANNER_INLINE   ? "is called back within "
			   : move->is_return		     ? "returns from "
							     : "";
	bool is_beginning = text_starts_with(call, "the ") || text_starts_with(call, "a ");

	say(story, move->owner, "  %s%s%s%s", lead, is_beginning ? "begins " : "", call, at);
}

/* What its thread does next, if a switch took the turn from it. */
static const struct move *find_interruption(const struct story *story, const struct spell *spell)
{
	const struct move *end = story->log->moves + story->log->n_moves, *move = spell->end;

	while (move < end && !is_worth_telling(move, true))
		move++;
	if (move == end || !move->is_preemption)
		return NULL;
	while (move < end && move->task != spell->first->owner)
		move++;
	return move < end ? move : NULL;
}

static void tell_spell(struct story *story, const struct spell *spell)
{
	const struct move *next = find_interruption(story, spell);
	uint32_t task = spell->first->owner;
	size_t count = 0, told = 0;

	say(story, task, "%s:", cast_task(story->cast, task));
	for (const struct move *move = spell->first; move < spell->end; move++)
		count += is_worth_telling(move, move == spell->first);
	for (const struct move *move = spell->first; move < spell->end; move++) {
		if (!is_worth_telling(move, move == spell->first))
			continue;
		if (told < HEAD_LINES || told + TAIL_LINES >= count ||
		    count == HEAD_LINES + TAIL_LINES + 1 || move->is_switch)
			tell_move(story, move);
		else if (told == HEAD_LINES)
			say(story, task, "  ...");
		told++;
	}
	if (next)
		say(story, task, "* is held up %s %s%s", next->is_return ? "after" : "before",
		    cast_call(story->cast, next), cast_at(story->cast, next->stack));
}

static bool has_switch(const struct spell *spell)
{
	for (const struct move *move = spell->first; move < spell->end; move++)
		if (move->is_switch)
			return true;
	return false;
}

static char *lay_out(struct story *story)
{
	char *text = NULL;
	int width = 0;

	for (size_t i = 0; i < story->n_lines; i++)
		if (story->lines[i].on_left && (int)strlen(story->lines[i].text) > width)
			width = (int)strlen(story->lines[i].text);
	for (size_t i = 0; i < story->n_lines; i++) {
		const struct line *line = &story->lines[i];

		if (line->on_left)
			text_append(&text, "%-*s |\n", width, line->text);
		else
			text_append(&text, "%*s | %s\n", width, "", line->text);
		free(line->text);
	}
	free(story->lines);
	return text;
}

static bool is_eventful(const struct story *story, const struct spell *spell)
{
	return has_switch(spell) || find_interruption(story, spell);
}

/* Up to the first switch, the threads only run one after another. With none, the end is told. */
static size_t find_opening(const struct story *story, const struct spell *spells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_eventful(story, &spells[i]))
			return i;
	return count > MAX_SPELLS / 3 ? count - MAX_SPELLS / 3 : 0;
}

uint32_t story_find_turning_point(const struct schedule_log *log)
{
	struct story story = {.log = log};
	size_t count = 0;
	struct spell *spells = find_spells(log, &count);
	uint32_t stack = 0;

	for (size_t i = 0; !stack && i < count; i++) {
		const struct move *next = find_interruption(&story, &spells[i]);

		stack = next ? next->stack : 0;
	}
	free(spells);
	return stack;
}

char *story_tell(const struct schedule_log *log, struct cast *cast)
{
	struct story story = {.log = log, .cast = cast};
	size_t count = 0;
	struct spell *spells = find_spells(log, &count);

	if (!count)
		return NULL;
	/* The shutdown matters only if something was chosen in it. */
	if (count > 2 && spells[count - 1].first->owner == MAIN_TASK && !log->n_stuck &&
	    !has_switch(&spells[count - 1]))
		count--;

	size_t first = find_opening(&story, spells, count);

	story.hero = spells[first].first->owner;
	for (size_t i = first; i < count; i++) {
		if (i < first + MAX_SPELLS / 2 || i + MAX_SPELLS / 2 >= count)
			tell_spell(&story, &spells[i]);
		else if (i == first + MAX_SPELLS / 2)
			say(&story, story.hero, "(%zu more turns)", count - first - MAX_SPELLS);
	}
	if (log->total > log->n_moves)
		say(&story, story.hero, "(%ju more moves were not logged)",
		    (uintmax_t)(log->total - log->n_moves));
	free(spells);
	return lay_out(&story);
}

char *story_list_window(const struct schedule_log *log, struct cast *cast)
{
	struct story story = {.log = log};
	size_t count = 0;
	struct spell *spells = find_spells(log, &count);
	char *lines = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct move *next = find_interruption(&story, &spells[i]);

		if (next)
			cast_append_lines(cast, next->stack, &lines);
	}
	free(spells);
	return lines;
}
