#include "config.h"

#include "testbench/commands/verify/schedule/task-names.h"

#include "testbench/commands/verify/schedule/schedule-instrument.h"
#include "testbench/finding/symbols.h"

#include <stdlib.h>
#include <string.h>

struct role {
	uint32_t task;
	enum task_kind kind;
	unsigned int number; /* among those of its kind */
};

struct cast {
	const struct schedule_log *log;
	struct journal *journal; /* NULL if it cannot be read; then there are no lines */
	struct symbols *symbols;
	struct role *roles;
	char **texts;
	size_t n_roles, n_texts;
	unsigned int counts[TASK_CALLBACK + 1];
};

static const struct role *find_role(const struct cast *cast, uint32_t task)
{
	for (size_t i = 0; i < cast->n_roles; i++)
		if (cast->roles[i].task == task)
			return &cast->roles[i];
	return NULL;
}

static void add_role(struct cast *cast, const struct move *move)
{
	if ((move->kind == TASK_THREAD || move->kind == TASK_CALLBACK) &&
	    !find_role(cast, move->task))
		*PUSH(cast->roles, cast->n_roles) =
			(struct role){move->task, move->kind, ++cast->counts[move->kind]};
}

struct cast *cast_new(const struct schedule_log *log, const char *journals)
{
	struct cast *cast = xcalloc(1, sizeof(*cast));

	cast->log = log;
	cast->journal = journal_read_newest(journals, log->pid);
	cast->symbols = symbols_new();
	for (size_t i = 0; i < log->n_moves; i++)
		add_role(cast, &log->moves[i]);
	for (size_t i = 0; i < log->n_stuck; i++)
		add_role(cast, &log->stuck[i].at);
	return cast;
}

void cast_free(struct cast *cast)
{
	for (size_t i = 0; i < cast->n_texts; i++)
		free(cast->texts[i]);
	free(cast->texts);
	free(cast->roles);
	symbols_free(cast->symbols);
	if (cast->journal)
		journal_close(cast->journal);
	free(cast);
}

static const char *keep(struct cast *cast, char *text)
{
	return *PUSH(cast->texts, cast->n_texts) = text;
}

const char *cast_task(struct cast *cast, uint32_t task)
{
	const struct role *role = find_role(cast, task);

	if (role)
		return keep(cast,
			    text_format("%s %u", role->kind == TASK_THREAD ? "worker" : "callback",
					role->number));
	if (task == MAIN_TASK)
		return "the main thread";
	if (task == BEFORE_TASK)
		return "an earlier thread";
	return task < BEFORE_TASK ? keep(cast, text_format("thread %u", task)) : "another thread";
}

const char *cast_call(const struct cast *cast, const struct move *move)
{
	return move->name < cast->log->n_names ? cast->log->names[move->name] : "a call";
}

const char *cast_where(struct cast *cast, uint32_t stack)
{
	return cast->journal ? keep(cast, symbols_where(cast->symbols, cast->journal, stack))
			     : NULL;
}

const char *cast_at(struct cast *cast, uint32_t stack)
{
	const char *where = cast_where(cast, stack);

	return where ? keep(cast, text_format(" at %s", basename(where))) : "";
}

void cast_append_lines(struct cast *cast, uint32_t stack, char **lines)
{
	char *frames =
		cast->journal ? symbols_backtrace(cast->symbols, cast->journal, stack) : NULL;

	for (char *rest = frames; rest && *rest;) {
		const char *at = strstr(strsep(&rest, "\n"), " at ");

		if (at)
			text_append(lines, "%s\n", at + strlen(" at "));
	}
	free(frames);
}
