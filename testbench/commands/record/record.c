#include "config.h"

#include "testbench/commands/record/record.h"

#include "testbench/commands/record/observe.h"
#include "testbench/commands/record/revision.h"
#include "testbench/model/model-command.h"
#include "testbench/model/model.h"
#include "testbench/vector/bounds.h"
#include "testbench/vector/import/intercept.h"
#include "testbench/vector/load.h"
#include "testbench/vector/text-file.h"
#include "util/digest.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct recorder {
	const struct campaign *campaign;
	const struct record_options *options;
	struct report *report;
	char *scratch;
	char **paths;
	uint64_t *digests; /* of the files, before anything ran */
	size_t n_paths;
	size_t next_result; /* the campaign's results are in the order of the files' entries */
	struct file_users *users;
	size_t n_changed, n_unchanged;
	struct model_runner *models;
	uint64_t *logs; /* the digests of what failed models printed, so that each is shown once */
	size_t n_logs;
	bool used_model;
	FILE *change_log; /* a line for each change */
};

/* Why a file cannot be read is for the vector reader to say. */
static char *read_bytes(const char *path, size_t *size)
{
	char *error = NULL;
	char *text = regular_file_read(path, LIMIT_TEXT_FILE, size, &error);

	free(error);
	return text;
}

static void refuse(const struct recorder *recorder, const char *name, const char *path,
		   const char *error)
{
	result_set_trouble(report_add(recorder->report, name, path), TROUBLE_INPUT, "%s", error);
}

static void find_files(struct recorder *recorder)
{
	struct vector_files found = {0};
	char *error = NULL;

	for (size_t i = 0; i < recorder->campaign->n_paths; i++) {
		const char *path = recorder->campaign->paths[i];

		if (vector_files_find(&found, path, &error) < 0)
			refuse(recorder, path, path, error);
	}
	recorder->paths = xcalloc(found.count, sizeof(*recorder->paths));
	recorder->digests = xcalloc(found.count, sizeof(*recorder->digests));
	for (size_t i = 0; i < found.count; i++) {
		const char *path = found.paths[i];

		if (path_has_extension(path, ".cl") || path_has_extension(path, ".program_test") ||
		    path_has_extension(path, ".sim") || intercept_is_capture(path)) {
			text_replace(
				&error,
				"%s: record writes only YAML vectors, not piglit tests, .sim files, the Intercept Layer's captures or kernel sources",
				path);
			refuse(recorder, path, path, error);
		} else {
			file_digest(path, LIMIT_TEXT_FILE, &recorder->digests[recorder->n_paths]);
			recorder->paths[recorder->n_paths++] = xstrdup(path);
		}
	}
	vector_files_clear(&found);
	free(error);
}

static void run_on_device(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct campaign campaign = *recorder->campaign;
	char *rerun = NULL;

	if (options->runs != RECORD_DEFAULT_RUNS)
		text_append(&rerun, "--repeat %ju", (uintmax_t)options->runs);
	if (options->allow_errors)
		text_append_word(&rerun, "--allow-errors");
	if (options->from_device)
		text_append_word(&rerun, "--from-device");
	campaign.task = &record_task;
	campaign.options = &(struct observe_options){*options, recorder->scratch};
	campaign.paths = recorder->paths;
	campaign.n_paths = recorder->n_paths;
	campaign.repeat = 1;
	campaign.rerun_options = rerun;
	campaign_run(&campaign, recorder->report);
	free(rerun);
}

static bool is_of_file(const struct recorder *recorder, size_t index, const char *path)
{
	const char *file = index < report_count(recorder->report)
				   ? report_get(recorder->report, index)->file
				   : NULL;

	return file && strcmp(file, path) == 0;
}

/* @return the index of the vector's result, or CLRIG_NONE if it was filtered out */
static size_t find_result(const struct recorder *recorder, const char *path,
			  const struct vector *vector)
{
	for (size_t i = recorder->next_result; vector && is_of_file(recorder, i, path); i++) {
		if (strcmp(report_get(recorder->report, i)->name, vector->name) == 0)
			return i;
	}
	return CLRIG_NONE;
}

/* Tracebacks from one place differ at most in their last line, which may quote a size or a value.
 */
static bool is_new_log(struct recorder *recorder, const char *log)
{
	size_t length = strlen(log);
	const char *last = memrchr(log, '\n', length - 1);
	uint64_t digest = digest_bytes(0, log, last ? (size_t)(last - log) : length);

	for (size_t i = 0; i < recorder->n_logs; i++) {
		if (recorder->logs[i] == digest)
			return false;
	}
	*PUSH(recorder->logs, recorder->n_logs) = digest;
	return true;
}

static void blame_model(struct recorder *recorder, const struct member *member,
			const struct model_error *error)
{
	struct result *result = member->result;
	char *cause = text_format("for %s, %s", member->vector->name, error->message);

	if (interrupt_signal()) {
		result->skipped = xstrdup("interrupted");
	} else if (error->trouble == TROUBLE_MACHINE) {
		result_set_trouble(result, TROUBLE_MACHINE, "%s", error->message);
	} else {
		result_refuse_line(result, member->vector->line, cause);
		if (error->log && is_new_log(recorder, error->log))
			result->findings.items[result->findings.count - 1].detail =
				xstrdup(error->log);
	}
	free(cause);
}

static bool ask_model(struct recorder *recorder, const char *model, struct member *member)
{
	struct result *result = member->result;
	struct model_error error = {0};

	if (interrupt_signal() && !result->skipped)
		result->skipped = xstrdup("interrupted");
	if (result->skipped || result->trouble || findings_have_error(&result->findings))
		return false;
	result->runs = 1;
	if (model_run(recorder->models, model, member->vector, &member->recording,
		      &result->findings, &error) < 0) {
		blame_model(recorder, member, &error);
		model_error_clear(&error);
		return false;
	}
	recording_review(&member->recording, member->vector, &result->findings);
	recorder->used_model = true;
	return true;
}

/* Takes the values from the member's model if it has one, else from what the device gave. */
static void take_recording(struct recorder *recorder, const char *path, struct member *member)
{
	size_t index = find_result(recorder, path, member->vector);

	if (index == CLRIG_NONE)
		return;

	const char *command = member->model ? member->model : member->vector->model;

	member->result = report_get(recorder->report, index);
	member->is_recorded = observe_collect(recorder->scratch, member->vector, member->result,
					      index, &member->recording);
	if (command && !recorder->options->from_device)
		member->is_recorded = ask_model(recorder, command, member);
	member->is_recorded &=
		report_get_result_verdict(recorder->report, member->result) == VERDICT_PASS;
}

static void log_changes(struct recorder *recorder, const char *path, const struct member *member)
{
	struct result *result = member->result;
	json_t *changes = member->changes ? json_incref(member->changes) : json_array();
	json_t *change;
	size_t index;

	json_array_foreach(changes, index, change)
		fprintf(recorder->change_log, "%s:%d: %s: %s\n", path, member->vector->line,
			result->name, json_string_value(change));
	if (member->changes)
		recorder->n_changed++;
	else
		recorder->n_unchanged++;
	if (!result->facts)
		result->facts = must(json_object());
	json_object_set_new(result->facts, "changes", changes);
}

static void record_entries(struct recorder *recorder, const char *path, const char *text,
			   size_t size, const struct vector_file *file)
{
	struct revision revision = {.path = path, .count = file->count, .users = recorder->users};
	struct member *members = revision.members = xcalloc(file->count, sizeof(*members));
	char *model =
		recorder->options->model ? model_command_for(path, recorder->options->model) : NULL;

	for (size_t i = 0; i < file->count; i++) {
		members[i].vector = file->entries[i].vector;
		members[i].model = model;
		take_recording(recorder, path, &members[i]);
	}
	for (size_t i = 0; i < file->count && interrupt_signal(); i++) {
		if (members[i].is_recorded)
			text_replace(&members[i].result->skipped, "interrupted");
		members[i].is_recorded = false;
	}
	revision_apply(&revision, text, size);
	for (size_t i = 0; i < file->count; i++) {
		if (members[i].is_recorded)
			log_changes(recorder, path, &members[i]);
		json_decref(members[i].changes);
		recording_clear(&members[i].recording);
	}
	free(model);
	free(members);
}

/* Results that no member took up must not pass for recorded. */
static void close_results(struct recorder *recorder, const char *path)
{
	for (; is_of_file(recorder, recorder->next_result, path); recorder->next_result++) {
		struct result *result = report_get(recorder->report, recorder->next_result);

		json_object_del(result->facts, "observed");

		enum verdict verdict = report_get_result_verdict(recorder->report, result);
		bool awaits_model = verdict == VERDICT_SKIP && !result->skipped && !result->planned;

		if ((verdict == VERDICT_PASS || awaits_model) &&
		    !json_object_get(result->facts, "changes"))
			result_set_trouble(
				result, TROUBLE_INPUT,
				"%s: left as it was, because it or its data changed in the meantime",
				path);
	}
}

static void record_file(struct recorder *recorder, size_t index)
{
	const char *path = recorder->paths[index];
	struct vector_file file = {0};
	size_t size = 0;
	char *text = read_bytes(path, &size);

	if (text && digest_bytes(0, text, size) == recorder->digests[index]) {
		vector_file_load(path, LOAD_UNRECORDED, &file);
		record_entries(recorder, path, text, size, &file);
	}
	close_results(recorder, path);
	vector_file_clear(&file);
	free(text);
}

static void record_files(struct recorder *recorder)
{
	struct report *report = recorder->report;

	recorder->next_result = report_count(report);
	run_on_device(recorder);
	recorder->users = file_users_new(recorder->paths, recorder->n_paths);
	recorder->models = model_runner_new(&recorder->campaign->settings, recorder->scratch);
	for (size_t i = 0; i < recorder->n_paths; i++)
		record_file(recorder, i);
	model_runner_free(recorder->models);
	free(recorder->logs);
	file_users_free(recorder->users);
	if (interrupt_signal())
		report_set_interrupted(report, interrupt_signal());
	if (recorder->used_model)
		report_unchecked(
			report,
			"no kernel was run for the vectors that have a model: `clrig replay` compares the two");
}

static void record_and_report(struct recorder *recorder)
{
	char *change_log = NULL;
	size_t size = 0;

	recorder->change_log = must(open_memstream(&change_log, &size));
	record_files(recorder);
	fprintf(recorder->change_log, "%zu vector%s changed, %zu up to date already",
		recorder->n_changed, text_plural(recorder->n_changed), recorder->n_unchanged);
	must(fclose(recorder->change_log) == 0 ? change_log : NULL);
	report_set_section(recorder->report, "record",
			   json_pack("{s:I, s:I}", "changed", (json_int_t)recorder->n_changed,
				     "unchanged", (json_int_t)recorder->n_unchanged),
			   change_log);
	free(change_log);
}

static void do_nothing(int signal)
{
	(void)signal;
}

void record_vectors(const struct campaign *campaign, const struct record_options *options,
		    struct report *report)
{
	struct recorder recorder = {.campaign = campaign, .options = options, .report = report};

	interrupt_catch();
	/*
	 * A limit on file sizes is then an error like a full disk. Children would inherit SIG_IGN.
	 */
	signal(SIGXFSZ, do_nothing);
	find_files(&recorder);
	recorder.scratch = file_make_scratch();
	if (!recorder.scratch)
		result_set_trouble(report_add(report, "record", NULL), TROUBLE_MACHINE,
				   "cannot make a scratch folder in $TMPDIR: %s", strerror(errno));
	else if (recorder.n_paths)
		record_and_report(&recorder);
	if (recorder.scratch)
		file_remove_tree(recorder.scratch);
	for (size_t i = 0; i < recorder.n_paths; i++)
		free(recorder.paths[i]);
	free(recorder.paths);
	free(recorder.digests);
	free(recorder.scratch);
}
