#include "config.h"

#include "testbench/commands/verify/schedule/print-interleaving.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TURNS 12
#define HEAD_LINES 1
#define TAIL_LINES 3

/* Moves in a row by one thread and its commands. */
struct turn {
	const struct move *first, *end;
};

struct line {
	bool on_left;
	char *text;
};

struct interleaving {
	const struct schedule_log *log;
	struct task_names *task_names;
	uint32_t left_task;
	struct line *lines;
	size_t n_lines;
};

static bool is_shown(const struct move *move, bool is_first)
{
	if (move->kind == TASK_COMMAND)
		return move->is_switch;
	return !move->is_return || move->wake_reason != WAKE_REASON_READY || is_first;
}

/* A command that runs when it usually would makes no turn of its own. */
static struct turn *find_turns(const struct schedule_log *log, size_t *count)
{
	struct turn *turns = NULL;

	for (const struct move *move = log->moves; move < log->moves + log->n_moves; move++) {
		if (!is_shown(move, true))
			continue;
		if (!*count || turns[*count - 1].first->owner != move->owner)
			PUSH(turns, *count)->first = move;
		turns[*count - 1].end = move + 1;
	}
	return turns;
}

PRINTF(3, 4)
static void add_line(struct interleaving *interleaving, uint32_t task, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*PUSH(interleaving->lines, interleaving->n_lines) =
		(struct line){task == interleaving->left_task, text_vformat(format, args)};
	va_end(args);
}

static void print_move(struct interleaving *interleaving, const struct move *move)
{
	const char *call = task_names_call(interleaving->task_names, move),
		   *at = task_names_at(interleaving->task_names, move->stack);
	const char *lead = move->kind == TASK_COMMAND		       ? "the device runs "
			   : move->wake_reason == WAKE_REASON_SPURIOUS ? "wakes for no reason from "
			   : move->wake_reason == WAKE_REASON_EARLY    ? "time is up in "
			   : move->wake_reason == WAKE_REASON_INLINE   ? "is called back within "
			   : move->is_return			       ? "returns from "
								       : "";

	add_line(interleaving, move->owner, "  %s%s%s%s", lead, move->is_beginning ? "begins " : "",
		 call, at);
}

/* What its thread does next, if a switch took the turn from it. */
static const struct move *find_interruption(const struct interleaving *interleaving,
					    const struct turn *turn)
{
	const struct move *end = interleaving->log->moves + interleaving->log->n_moves,
			  *move = turn->end;

	while (move < end && !is_shown(move, true))
		move++;
	if (move == end || !move->is_preemption)
		return NULL;
	while (move < end && move->task != turn->first->owner)
		move++;
	return move < end ? move : NULL;
}

static void print_turn(struct interleaving *interleaving, const struct turn *turn)
{
	const struct move *next = find_interruption(interleaving, turn);
	uint32_t task = turn->first->owner;
	size_t count = 0, printed = 0;

	add_line(interleaving, task, "%s:", task_names_task(interleaving->task_names, task));
	for (const struct move *move = turn->first; move < turn->end; move++)
		count += is_shown(move, move == turn->first);
	for (const struct move *move = turn->first; move < turn->end; move++) {
		if (!is_shown(move, move == turn->first))
			continue;
		if (printed < HEAD_LINES || printed + TAIL_LINES >= count ||
		    count == HEAD_LINES + TAIL_LINES + 1 || move->is_switch)
			print_move(interleaving, move);
		else if (printed == HEAD_LINES)
			add_line(interleaving, task, "  ...");
		printed++;
	}
	if (next)
		add_line(interleaving, task, "* is held up %s %s%s",
			 next->is_return ? "after" : "before",
			 task_names_call(interleaving->task_names, next),
			 task_names_at(interleaving->task_names, next->stack));
}

static bool has_switch(const struct turn *turn)
{
	for (const struct move *move = turn->first; move < turn->end; move++)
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

static bool is_eventful(const struct interleaving *interleaving, const struct turn *turn)
{
	return has_switch(turn) || find_interruption(interleaving, turn);
}

/* Up to the first switch, the threads only run one after another. With none, the end is shown. */
static size_t find_first_shown(const struct interleaving *interleaving, const struct turn *turns,
			       size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_eventful(interleaving, &turns[i]))
			return i;
	return count > MAX_TURNS / 3 ? count - MAX_TURNS / 3 : 0;
}

uint32_t *interleaving_list_preemptions(const struct schedule_log *log, size_t *n_stacks)
{
	struct interleaving interleaving = {.log = log};
	size_t count = 0;
	struct turn *turns = find_turns(log, &count);
	uint32_t *stacks = NULL;

	*n_stacks = 0;
	for (size_t i = 0; i < count; i++) {
		const struct move *next = find_interruption(&interleaving, &turns[i]);

		if (next && next->stack)
			*PUSH(stacks, *n_stacks) = next->stack;
	}
	free(turns);
	return stacks;
}

char *interleaving_print(const struct schedule_log *log, struct task_names *task_names)
{
	struct interleaving interleaving = {.log = log, .task_names = task_names};
	size_t count = 0;
	struct turn *turns = find_turns(log, &count);

	if (!count)
		return NULL;
	/* The shutdown matters only if something was chosen in it. */
	if (count > 2 && turns[count - 1].first->owner == MAIN_TASK && !log->n_stuck &&
	    !has_switch(&turns[count - 1]))
		count--;

	size_t first = find_first_shown(&interleaving, turns, count);

	interleaving.left_task = turns[first].first->owner;
	for (size_t i = first; i < count; i++) {
		if (i < first + MAX_TURNS / 2 || i + MAX_TURNS / 2 >= count)
			print_turn(&interleaving, &turns[i]);
		else if (i == first + MAX_TURNS / 2)
			add_line(&interleaving, interleaving.left_task, "(%zu more turns)",
				 count - first - MAX_TURNS);
	}
	if (log->total > log->n_moves)
		add_line(&interleaving, interleaving.left_task, "(%ju more moves were not logged)",
			 (uintmax_t)(log->total - log->n_moves));
	free(turns);
	return lay_out(&interleaving);
}
