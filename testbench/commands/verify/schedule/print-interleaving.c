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

struct interleaving {
	const struct schedule_log *log;
	struct task_names *task_names;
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

PRINTF(3, 4)
static void say(struct interleaving *interleaving, uint32_t task, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*PUSH(interleaving->lines, interleaving->n_lines) =
		(struct line){task == interleaving->hero, text_vformat(format, args)};
	va_end(args);
}

static void tell_move(struct interleaving *interleaving, const struct move *move)
{
	const char *call = task_names_call(interleaving->task_names, move),
		   *at = task_names_at(interleaving->task_names, move->stack);
	const char *lead = move->kind == TASK_COMMAND	     ? "the device runs "
			   : move->manner == MANNER_SPURIOUS ? "wakes for no reason from "
			   : move->manner == MANNER_EARLY    ? "time is up in "
			   : move->manner == MANNER_INLINE   ? "is called back within "
			   : move->is_return		     ? "returns from "
							     : "";
	bool is_beginning = text_starts_with(call, "the ") || text_starts_with(call, "a ");

	say(interleaving, move->owner, "  %s%s%s%s", lead, is_beginning ? "begins " : "", call, at);
}

/* What its thread does next, if a switch took the turn from it. */
static const struct move *find_interruption(const struct interleaving *interleaving,
					    const struct spell *spell)
{
	const struct move *end = interleaving->log->moves + interleaving->log->n_moves,
			  *move = spell->end;

	while (move < end && !is_worth_telling(move, true))
		move++;
	if (move == end || !move->is_preemption)
		return NULL;
	while (move < end && move->task != spell->first->owner)
		move++;
	return move < end ? move : NULL;
}

static void tell_spell(struct interleaving *interleaving, const struct spell *spell)
{
	const struct move *next = find_interruption(interleaving, spell);
	uint32_t task = spell->first->owner;
	size_t count = 0, told = 0;

	say(interleaving, task, "%s:", task_names_task(interleaving->task_names, task));
	for (const struct move *move = spell->first; move < spell->end; move++)
		count += is_worth_telling(move, move == spell->first);
	for (const struct move *move = spell->first; move < spell->end; move++) {
		if (!is_worth_telling(move, move == spell->first))
			continue;
		if (told < HEAD_LINES || told + TAIL_LINES >= count ||
		    count == HEAD_LINES + TAIL_LINES + 1 || move->is_switch)
			tell_move(interleaving, move);
		else if (told == HEAD_LINES)
			say(interleaving, task, "  ...");
		told++;
	}
	if (next)
		say(interleaving, task, "* is held up %s %s%s",
		    next->is_return ? "after" : "before",
		    task_names_call(interleaving->task_names, next),
		    task_names_at(interleaving->task_names, next->stack));
}

static bool has_switch(const struct spell *spell)
{
	for (const struct move *move = spell->first; move < spell->end; move++)
		if (move->is_switch)
			return true;
	return false;
}

static char *lay_out(struct interleaving *interleaving)
{
	char *text = NULL;
	int width = 0;

	for (size_t i = 0; i < interleaving->n_lines; i++)
		if (interleaving->lines[i].on_left &&
		    (int)strlen(interleaving->lines[i].text) > width)
			width = (int)strlen(interleaving->lines[i].text);
	for (size_t i = 0; i < interleaving->n_lines; i++) {
		const struct line *line = &interleaving->lines[i];

		if (line->on_left)
			text_append(&text, "%-*s |\n", width, line->text);
		else
			text_append(&text, "%*s | %s\n", width, "", line->text);
		free(line->text);
	}
	free(interleaving->lines);
	return text;
}

static bool is_eventful(const struct interleaving *interleaving, const struct spell *spell)
{
	return has_switch(spell) || find_interruption(interleaving, spell);
}

/* Up to the first switch, the threads only run one after another. With none, the end is told. */
static size_t find_opening(const struct interleaving *interleaving, const struct spell *spells,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_eventful(interleaving, &spells[i]))
			return i;
	return count > MAX_SPELLS / 3 ? count - MAX_SPELLS / 3 : 0;
}

uint32_t interleaving_find_turning_point(const struct schedule_log *log)
{
	struct interleaving interleaving = {.log = log};
	size_t count = 0;
	struct spell *spells = find_spells(log, &count);
	uint32_t stack = 0;

	for (size_t i = 0; !stack && i < count; i++) {
		const struct move *next = find_interruption(&interleaving, &spells[i]);

		stack = next ? next->stack : 0;
	}
	free(spells);
	return stack;
}

char *interleaving_tell(const struct schedule_log *log, struct task_names *task_names)
{
	struct interleaving interleaving = {.log = log, .task_names = task_names};
	size_t count = 0;
	struct spell *spells = find_spells(log, &count);

	if (!count)
		return NULL;
	/* The shutdown matters only if something was chosen in it. */
	if (count > 2 && spells[count - 1].first->owner == MAIN_TASK && !log->n_stuck &&
	    !has_switch(&spells[count - 1]))
		count--;

	size_t first = find_opening(&interleaving, spells, count);

	interleaving.hero = spells[first].first->owner;
	for (size_t i = first; i < count; i++) {
		if (i < first + MAX_SPELLS / 2 || i + MAX_SPELLS / 2 >= count)
			tell_spell(&interleaving, &spells[i]);
		else if (i == first + MAX_SPELLS / 2)
			say(&interleaving, interleaving.hero, "(%zu more turns)",
			    count - first - MAX_SPELLS);
	}
	if (log->total > log->n_moves)
		say(&interleaving, interleaving.hero, "(%ju more moves were not logged)",
		    (uintmax_t)(log->total - log->n_moves));
	free(spells);
	return lay_out(&interleaving);
}
