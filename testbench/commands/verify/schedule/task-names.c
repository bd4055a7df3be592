#include "config.h"

#include "testbench/commands/verify/schedule/task-names.h"

#include "testbench/commands/verify/instrument.h"
#include "testbench/finding/symbols.h"

#include <stdlib.h>
#include <string.h>

struct role {
	uint32_t task;
	enum task_kind kind;
	unsigned int number; /* among those of its kind */
};

struct task_names {
	const struct schedule_log *log;
	struct journal *journal; /* NULL if it cannot be read; then there are no lines */
	struct symbols *symbols;
	struct role *roles;
	char **texts;
	size_t n_roles, n_texts;
	unsigned int counts[TASK_CALLBACK + 1];
};

static const struct role *find_role(const struct task_names *task_names, uint32_t task)
{
	for (size_t i = 0; i < task_names->n_roles; i++)
		if (task_names->roles[i].task == task)
			return &task_names->roles[i];
	return NULL;
}

static void add_role(struct task_names *task_names, const struct move *move)
{
	if ((move->kind == TASK_THREAD || move->kind == TASK_CALLBACK) &&
	    !find_role(task_names, move->task))
		*PUSH(task_names->roles, task_names->n_roles) =
			(struct role){move->task, move->kind, ++task_names->counts[move->kind]};
}

struct task_names *task_names_new(const struct schedule_log *log, const char *journals)
{
	struct task_names *task_names = xcalloc(1, sizeof(*task_names));

	task_names->log = log;
	task_names->journal = journal_read_newest(journals, log->pid);
	task_names->symbols = symbols_new();
	for (size_t i = 0; i < log->n_moves; i++)
		add_role(task_names, &log->moves[i]);
	for (size_t i = 0; i < log->n_stuck; i++)
		add_role(task_names, &log->stuck[i].at);
	return task_names;
}

void task_names_free(struct task_names *task_names)
{
	for (size_t i = 0; i < task_names->n_texts; i++)
		free(task_names->texts[i]);
	free(task_names->texts);
	free(task_names->roles);
	symbols_free(task_names->symbols);
	if (task_names->journal)
		journal_close(task_names->journal);
	free(task_names);
}

static const char *keep(struct task_names *task_names, char *text)
{
	return *PUSH(task_names->texts, task_names->n_texts) = text;
}

const char *task_names_task(struct task_names *task_names, uint32_t task)
{
	const struct role *role = find_role(task_names, task);

	if (role)
		return keep(task_names,
			    text_format("%s %u", role->kind == TASK_THREAD ? "worker" : "callback",
					role->number));
	if (task == MAIN_TASK)
		return "the main thread";
	if (task == BEFORE_TASK)
		return "an earlier thread";
	return task < BEFORE_TASK ? keep(task_names, text_format("thread %u", task))
				  : "another thread";
}

const char *task_names_call(const struct task_names *task_names, const struct move *move)
{
	return move->name < task_names->log->n_names ? task_names->log->names[move->name]
						     : "a call";
}

const char *task_names_where(struct task_names *task_names, uint32_t stack)
{
	return task_names->journal ? keep(task_names, symbols_where(task_names->symbols,
								    task_names->journal, stack))
				   : NULL;
}

const char *task_names_at(struct task_names *task_names, uint32_t stack)
{
	const char *where = task_names_where(task_names, stack);

	return where ? keep(task_names, text_format(" at %s", basename(where))) : "";
}
