#include "config.h"

#include "testbench/commands/capture/captured.h"

#include "testbench/finding/journal-read.h"
#include "testbench/protocol/option-words.h"

#include <stdlib.h>

static void step_free(struct captured_step *step)
{
	free(step->args);
	free(step->program);
	free(step->storage);
	free(step);
}

static const void *take_array(struct journal_record *record, uint64_t count, size_t size)
{
	return count <= record->size / size ? journal_take(record, count * size) : NULL;
}

static bool take_arg(struct journal_record *record, const struct step_record *step,
		     struct captured_arg *arg)
{
	arg->name = journal_take_text(record);
	arg->type = journal_take_text(record);
	if (arg->record.kind == VALUE_BYTES &&
	    !(arg->value = (void *)journal_take(record, arg->record.size)))
		return false;
	return arg->name && arg->type &&
	       (arg->record.kind != VALUE_MEMORY || arg->record.region < step->n_regions);
}

static bool take_step(struct journal_record *record, struct captured_step *step)
{
	const struct step_record *head = journal_take(record, sizeof(*head));

	if (!head)
		return false;
	step->record = *head;
	step->regions = take_array(record, head->n_regions, sizeof(*step->regions));

	const struct arg_record *args = take_array(record, head->n_args, sizeof(*args));

	step->edges = take_array(record, head->n_edges, sizeof(*step->edges));
	step->name = journal_take_text(record);
	step->refusal = journal_take_text(record);
	if (!step->regions || !args || !step->edges || !step->name || !step->refusal)
		return false;
	step->refusal = *step->refusal ? step->refusal : NULL;
	step->args = xcalloc(head->n_args, sizeof(*step->args));
	for (size_t i = 0; i < head->n_args; i++) {
		step->args[i].record = args[i];
		if (!take_arg(record, head, &step->args[i]))
			return false;
	}
	return true;
}

/* Its arguments may be secrets. */
static char *name_program(const char *command)
{
	struct word first = command ? word_next(&command) : (struct word){0};

	return first.length ? text_format("%.*s", (int)first.length, first.start) : NULL;
}

static struct captured_step *parse_step(const struct journal *journal, struct journal_record record)
{
	struct captured_step *step = xcalloc(1, sizeof(*step));

	step->phase = record.type;
	step->program = name_program(journal_process(journal)->command);
	record.data = step->storage = xmemdup(record.data, record.size);
	if (take_step(&record, step))
		return step;
	step_free(step);
	return NULL;
}

/* A later record of a step replaces the one before. */
static void add_step(struct captured *ended, struct captured *open, struct captured_step *step)
{
	struct captured *list = step->phase == CAPTURE_ENDED ? ended : open;

	for (size_t i = open->count; i-- > 0;) {
		if (open->steps[i]->record.serial == step->record.serial) {
			step_free(open->steps[i]);
			open->steps[i] = open->steps[--open->count];
			break;
		}
	}
	*PUSH(list->steps, list->count) = step;
}

static int read_steps(struct captured *captured, struct workspace *workspace,
		      struct journal *journal, size_t process, char **error)
{
	struct captured open = {0};
	struct journal_record record;
	int rc;

	while ((rc = journal_next(journal, &record, error)) > 0) {
		const struct blob *blob =
			record.type == CAPTURE_BLOB ? journal_take(&record, sizeof(*blob)) : NULL;

		if (blob)
			workspace_add_blob(workspace, *blob, record.data, record.size);
		if (record.type < CAPTURE_ENQUEUED || record.type > CAPTURE_ENDED)
			continue;

		struct captured_step *step = parse_step(journal, record);

		if (!step) {
			rc = FAIL(error, "the journal of process %d is damaged",
				  journal_process(journal)->pid);
			break;
		}
		step->process = process;
		add_step(captured, &open, step);
	}
	for (size_t i = 0; i < open.count; i++)
		*PUSH(captured->steps, captured->count) = open.steps[i];
	free(open.steps);
	return rc;
}

static int read_journal(struct captured *captured, struct workspace *workspace, const char *path,
			size_t process, struct report *report, char **error)
{
	struct journal *journal = journal_open(path, error);

	if (!journal)
		return -1;

	int rc = read_steps(captured, workspace, journal, process, error);

	for (size_t i = 0; i < journal_process(journal)->n_unseen; i++)
		report_unchecked(report, "calls to %s, which bypass the layer",
				 journal_process(journal)->unseen[i]);
	journal_close(journal);
	return rc;
}

int captured_read(struct captured *captured, struct workspace *workspace, const char *folder,
		  struct report *report, char **error)
{
	char **paths = journal_folder_list(folder, error);
	int rc = paths ? 0 : -1;

	for (size_t i = 0; paths && paths[i]; i++)
		rc |= read_journal(captured, workspace, paths[i], i, report, error);
	journal_folder_list_free(paths);
	return rc;
}

void captured_clear(struct captured *captured)
{
	for (size_t i = 0; i < captured->count; i++)
		step_free(captured->steps[i]);
	free(captured->steps);
}

bool captured_is_whole(const struct captured_step *step)
{
	return step->phase == CAPTURE_ENDED && !step->refusal && step->record.status == 0;
}
