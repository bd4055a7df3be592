#include "config.h"

#include "testbench/supervisor/program/journal-watch.h"

#include "testbench/finding/finding-record.h"
#include "testbench/supervisor/program/program-launch.h"
#include "util/process-info.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHOWN_EVIDENCE 5

struct process {
	struct journal *journal;
	char *thread_table; /* its path; NULL until the process has one */
};

struct origin {
	uint64_t scenario, key;
	bool is_evidence;
};

struct watch {
	char *folder;
	struct suppressions *suppressions;
	struct symbols *symbols;
	const char *kernel_files[2];
	struct process *processes; /* oldest first */
	size_t n_processes;
	json_t *opened;		  /* a set of the journals' paths, those forgotten included */
	struct findings findings; /* that have been read, and not yet taken */
	struct origin *origins;	  /* of each of them */
	uint64_t n_read;
	char *damage;	   /* why a journal could not be read, which no later read undoes */
	json_t *unchecked; /* a set of sentences */
};

struct watch *watch_new(const char *folder, struct suppressions *suppressions)
{
	struct watch *watch = xcalloc(1, sizeof(*watch));

	watch->folder = xstrdup(folder);
	watch->suppressions = suppressions;
	watch->symbols = symbols_new();
	watch->opened = must(json_object());
	watch->unchecked = must(json_object());
	return watch;
}

void watch_name_kernel_file(struct watch *watch, const char *path)
{
	watch->kernel_files[0] = path;
}

static void close_process(struct process *process)
{
	journal_close(process->journal);
	free(process->thread_table);
}

void watch_free(struct watch *watch)
{
	if (!watch)
		return;
	for (size_t i = 0; i < watch->n_processes; i++)
		close_process(&watch->processes[i]);
	findings_clear(&watch->findings);
	json_decref(watch->opened);
	json_decref(watch->unchecked);
	symbols_free(watch->symbols);
	free(watch->processes);
	free(watch->origins);
	free(watch->damage);
	free(watch->folder);
	free(watch);
}

static void add_to_set(json_t *set, const char *member)
{
	json_object_set_new_nocheck(set, member, json_true());
}

static int open_new_journals(struct watch *watch, char *const *paths, char **error)
{
	for (char *const *path = paths; *path; path++) {
		if (json_object_get(watch->opened, *path))
			continue;

		struct journal *journal = journal_open(*path, error);

		if (!journal)
			return -1;
		add_to_set(watch->opened, *path);
		PUSH(watch->processes, watch->n_processes)->journal = journal;
	}
	return 0;
}

static bool take_violation(struct watch *watch, const struct journal *journal,
			   struct journal_record record)
{
	size_t index = watch->findings.count;
	const struct violation_record *head =
		finding_record_read(&watch->findings, watch->symbols, journal, record,
				    &(struct kernel_files){.paths = watch->kernel_files});

	if (!head)
		return false;

	struct finding *finding = &watch->findings.items[index];

	finding->order = ++watch->n_read;
	/* Each process numbers its own objects. */
	if (finding->object)
		finding->object ^= (uint64_t)journal_process(journal)->pid << 40;
	*PUSH(watch->origins, index) =
		(struct origin){head->scenario, head->key, head->level == LEVEL_EVIDENCE};
	return true;
}

static bool take_repeat(struct watch *watch, struct journal_record record)
{
	const struct violation_repeat *repeat = journal_take(&record, sizeof(*repeat));

	for (size_t i = 0; repeat && i < watch->findings.count; i++)
		if (watch->origins[i].scenario == repeat->scenario &&
		    watch->origins[i].key == repeat->key)
			watch->findings.items[i].last_request = repeat->request;
	return repeat;
}

static bool take_record(struct watch *watch, struct process *process, struct journal_record record)
{
	const char *text;

	switch (record.type) {
	case JOURNAL_VIOLATION:
		return take_violation(watch, process->journal, record);
	case JOURNAL_VIOLATION_REPEAT:
		return take_repeat(watch, record);
	case JOURNAL_UNCHECKED:
		if ((text = journal_take_text(&record)))
			add_to_set(watch->unchecked, text);
		return text;
	case JOURNAL_THREAD_TABLE:
		if ((text = journal_take_text(&record)))
			text_replace(&process->thread_table, "%s/%s", watch->folder,
				     basename(text));
		return text;
	default:
		return true;
	}
}

static int read_process(struct watch *watch, struct process *process, char **error)
{
	const struct journal_process *about = journal_process(process->journal);
	struct journal_record record;
	int rc;

	while ((rc = journal_next(process->journal, &record, error)) > 0)
		if (!take_record(watch, process, record))
			return FAIL(error, "the journal of process %d is damaged", about->pid);
	for (size_t i = 0; i < about->n_unseen; i++) {
		char *sentence =
			text_format("calls to %s, which bypass the layer", about->unseen[i]);

		add_to_set(watch->unchecked, sentence);
		free(sentence);
	}
	return rc;
}

int watch_read(struct watch *watch, char **error)
{
	char **paths = journal_folder_list(watch->folder, error);
	int rc = paths ? open_new_journals(watch, paths, error) : -1;

	/* What the other journals tell is still worth having when one is damaged. */
	for (size_t i = 0; i < watch->n_processes; i++)
		if (read_process(watch, &watch->processes[i], &watch->damage) < 0)
			rc = -1;
	if (watch->damage)
		rc = FAIL(error, "%s", watch->damage);
	else if (rc == 0)
		rc = journal_folder_check_listed(watch->folder, paths, error);
	journal_folder_list_free(paths);
	return rc;
}

static bool is_in(const struct origin *origin, uint64_t scenario)
{
	return scenario == WATCH_EVERY_SCENARIO || origin->scenario == scenario;
}

void watch_take(struct watch *watch, uint64_t scenario, struct findings *findings,
		struct findings *evidence)
{
	struct findings notes = {0};
	size_t kept = 0;

	for (size_t i = 0; i < watch->findings.count; i++) {
		struct finding *finding = &watch->findings.items[i];

		if (!is_in(&watch->origins[i], scenario)) {
			watch->origins[kept] = watch->origins[i];
			watch->findings.items[kept++] = *finding;
		} else if (watch->origins[i].is_evidence) {
			*PUSH(notes.items, notes.count) = *finding;
		} else if (suppressions_match(watch->suppressions, finding)) {
			finding_clear(finding);
		} else {
			*PUSH(findings->items, findings->count) = *finding;
		}
	}
	watch->findings.count = kept;
	findings_merge(evidence, &notes);
}

bool watch_has_error(const struct watch *watch, uint64_t scenario)
{
	for (size_t i = 0; i < watch->findings.count; i++)
		if (is_in(&watch->origins[i], scenario) &&
		    watch->findings.items[i].severity == SEVERITY_ERROR)
			return true;
	return false;
}

void watch_attach_evidence(struct finding *failure, const struct findings *evidence)
{
	if (!evidence->count)
		return;
	if (failure->detail && !text_ends_with(failure->detail, "\n"))
		text_append(&failure->detail, "\n");
	text_append(&failure->detail, "this may be why:\n");
	for (size_t i = 0; i < evidence->count && i < SHOWN_EVIDENCE; i++) {
		const struct finding *item = &evidence->items[i];

		text_append(&failure->detail, "  %s%s%s\n", item->where ? item->where : "",
			    item->where ? ": " : "", item->message);
	}
	if (!failure->where)
		finding_place_with(failure, evidence->items);
	if (!failure->hint)
		failure->hint = xstrdup(evidence->items->hint);
}

/* 0 for one whose end needs no explaining, or is explained by itself. */
static int badness_of(const struct process *process, const struct thread_dump *thread_dump)
{
	if (thread_dump->header.crash.signal || signal_is_crash(thread_dump->header.killed_by) ||
	    journal_process(process->journal)->exited)
		return 0;
	if (thread_dump_has_stuck_lock(thread_dump))
		return 3;
	return thread_dump->header.killed_by ? 2 : 1;
}

/* Among equals the newest, since a process keeps its id across exec. */
static const struct process *examine(const struct watch *watch, int pid, struct thread_dump *worst)
{
	const struct process *chosen = NULL;

	*worst = (struct thread_dump){0};
	for (size_t i = 0; i < watch->n_processes; i++) {
		const struct process *process = &watch->processes[i];
		struct thread_dump thread_dump;

		if ((pid && journal_process(process->journal)->pid != pid) ||
		    !thread_dump_read(&thread_dump, process->thread_table))
			continue;
		if (!pid &&
		    badness_of(process, &thread_dump) < (chosen ? badness_of(chosen, worst) : 1)) {
			thread_dump_clear(&thread_dump);
			continue;
		}
		thread_dump_clear(worst);
		*worst = thread_dump;
		chosen = process;
	}
	return chosen;
}

bool watch_explain(struct watch *watch, int pid, struct finding *failure)
{
	struct thread_dump thread_dump;
	const struct process *process = examine(watch, pid, &thread_dump);

	if (process)
		thread_dump_explain(&thread_dump, watch->symbols, process->journal, failure);
	thread_dump_clear(&thread_dump);
	return process;
}

bool watch_read_thread_table(struct watch *watch, int pid, struct thread_dump *thread_table)
{
	return examine(watch, pid, thread_table);
}

bool watch_get_end(const struct watch *watch, size_t index, struct process_end *end)
{
	if (index >= watch->n_processes)
		return false;

	const struct process *process = &watch->processes[index];
	const struct journal_process *about = journal_process(process->journal);
	struct thread_dump thread_dump;

	*end = (struct process_end){about->pid, .name = about->name ? about->name : "a process"};
	if (thread_dump_read(&thread_dump, process->thread_table)) {
		const struct thread_table_header *header = &thread_dump.header;

		end->signal = header->crash.signal ? header->crash.signal : header->killed_by;
		end->handled = header->crash.handled && header->killed_by != end->signal;
		end->by_layer = header->ended_by_layer;
	}
	thread_dump_clear(&thread_dump);
	return true;
}

void watch_add_crash(struct watch *watch, size_t index, const char *name, struct findings *findings)
{
	const struct process *process = &watch->processes[index];
	struct findings crash = {0};
	struct process_end end;
	struct thread_dump thread_dump;

	if (!watch_get_end(watch, index, &end))
		return;

	char *how = end.handled ? text_format("got SIG%s, and its handler ended it",
					      sigabbrev_np(end.signal))
				: describe_signal(end.signal);

	findings_append_blamed(&crash, RULE_CRASH, BLAME_UNKNOWN, "%s %s", name, how);
	if (thread_dump_read(&thread_dump, process->thread_table))
		thread_dump_explain(&thread_dump, watch->symbols, process->journal, crash.items);
	findings_merge(findings, &crash);
	thread_dump_clear(&thread_dump);
	free(how);
}

static bool shows(const struct watch *watch, bool (*sign)(const struct thread_dump *thread_dump))
{
	bool shown = false;

	for (size_t i = 0; !shown && i < watch->n_processes; i++) {
		const struct process *process = &watch->processes[i];
		const struct journal_process *about = journal_process(process->journal);
		struct thread_dump thread_dump;

		if (about->exited || kill(about->pid, 0) != 0)
			continue;
		shown = thread_dump_read(&thread_dump, process->thread_table) &&
			sign(&thread_dump) && !process_is_zombie(about->pid);
		thread_dump_clear(&thread_dump);
	}
	return shown;
}

bool watch_is_deadlocked(struct watch *watch)
{
	return shows(watch, thread_dump_has_stuck_lock);
}

bool watch_is_all_blocked(struct watch *watch)
{
	return shows(watch, thread_dump_is_all_blocked);
}

void watch_forget(struct watch *watch, int pid)
{
	size_t kept = 0;

	for (size_t i = 0; i < watch->n_processes; i++) {
		struct process *process = &watch->processes[i];

		if (journal_process(process->journal)->pid != pid) {
			watch->processes[kept++] = *process;
			continue;
		}
		if (process->thread_table)
			unlink(process->thread_table);
		close_process(process);
	}
	watch->n_processes = kept;
}

struct watch_totals watch_get_totals(const struct watch *watch)
{
	struct watch_totals totals = {0};

	for (size_t i = 0; i < watch->n_processes; i++) {
		const struct process *process = &watch->processes[i];
		struct thread_dump thread_dump;

		if (thread_dump_read(&thread_dump, process->thread_table)) {
			totals.calls += thread_dump.header.calls;
			totals.commands += thread_dump.header.commands;
			totals.unfinished += !journal_process(process->journal)->exited;
		}
		thread_dump_clear(&thread_dump);
	}
	return totals;
}

void watch_report(const struct watch *watch, struct report *report)
{
	const char *sentence;
	json_t *value;

	json_object_foreach(watch->unchecked, sentence, value)
		report_unchecked(report, "%s", sentence);
}
