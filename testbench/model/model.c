#include "config.h"

#include "testbench/model/model.h"

#include "testbench/model/file-model.h"
#include "testbench/model/model-process.h"
#include "testbench/model/outputs.h"
#include "testbench/model/reply.h"
#include "testbench/model/request.h"
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct model_runner {
	const struct rig_settings *settings;
	const char *parent;
	char *scratch;
	char *folder; /* the same for each request, so a model may change to it once */
	struct model_process process;
	/* The last model, with its vector's file, and the command for the two. */
	char *model, *file;
	struct model_command command;
};

struct model_runner *model_runner_new(const struct rig_settings *settings, const char *parent)
{
	struct model_runner *runner = xcalloc(1, sizeof(*runner));

	runner->settings = settings;
	runner->parent = parent;
	runner->process.log = -1;
	return runner;
}

void model_runner_free(struct model_runner *runner)
{
	if (!runner)
		return;
	model_process_stop(&runner->process);
	if (runner->process.log >= 0)
		close(runner->process.log);
	if (runner->scratch)
		file_remove_tree(runner->scratch);
	model_command_clear(&runner->command);
	free(runner->model);
	free(runner->file);
	free(runner->folder);
	free(runner->scratch);
	free(runner);
}

void model_error_clear(struct model_error *error)
{
	free(error->message);
	free(error->log);
	*error = (struct model_error){0};
}

static char *make_folder_below(const char *parent)
{
	char *path = text_format("%s/model-XXXXXX", parent);

	if (mkdtemp(path))
		return path;
	free(path);
	return NULL;
}

static int make_scratch(struct model_runner *runner, char **error)
{
	if (!runner->scratch)
		runner->scratch =
			runner->parent ? make_folder_below(runner->parent) : file_make_scratch();
	if (!runner->scratch)
		return FAIL(error, "cannot make a scratch folder in $TMPDIR: %s", strerror(errno));

	char *log = text_format("%s/model.log", runner->scratch);

	runner->process.log = open(log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (runner->process.log < 0)
		text_replace(error, "%s: %s", log, strerror(errno));
	text_replace(&runner->folder, "%s/model", runner->scratch);
	free(log);
	return runner->process.log < 0 ? -1 : 0;
}

/* Leaves nothing in the folder but empty ones by the names in @p inner, which ends with NULL. */
static int reset_folder(const char *path, const char *const *inner, char **error)
{
	DIR *dir = opendir(path);
	char *entry_path = NULL;
	int rc = dir ? 0 : mkdir(path, 0777);

	for (struct dirent *entry; rc == 0 && dir && (entry = readdir(dir));) {
		bool stays = text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..");

		for (const char *const *name = inner; *name; name++)
			stays |= text_equal(entry->d_name, *name) && entry->d_type == DT_DIR;
		text_replace(&entry_path, "%s/%s", path, entry->d_name);
		if (!stays && unlink(entry_path) < 0)
			rc = file_remove_tree(entry_path);
	}
	if (rc < 0)
		text_replace(error, "%s: %s", entry_path ?: path, strerror(errno));
	for (; rc == 0 && *inner; inner++) {
		text_replace(&entry_path, "%s/%s", path, *inner);
		rc = reset_folder(entry_path, (const char *[]){NULL}, error);
	}
	if (dir)
		closedir(dir);
	free(entry_path);
	return rc;
}

static void choose_command(struct model_runner *runner, const char *model, const char *file)
{
	if (text_equal(runner->model, model) && text_equal(runner->file, file))
		return;
	text_replace(&runner->model, "%s", model);
	text_replace(&runner->file, "%s", file);
	model_command_clear(&runner->command);
	runner->command = model_command_make(model, file, runner->settings->device);
}

static int write_request(struct model_runner *runner, const char *model,
			 const struct vector *vector, char **error)
{
	if ((runner->process.log < 0 && make_scratch(runner, error) < 0) ||
	    reset_folder(runner->folder, (const char *[]){"in", "out", NULL}, error) < 0)
		return -1;
	return model_is_file(model) ? file_model_write_request(runner->folder, model, vector, error)
				    : model_request_write(runner->folder, vector, error);
}

static void explain(const struct model_runner *runner, struct model_error *error)
{
	bool is_file = model_is_file(runner->model);
	int status = runner->process.exit_status;

	free(error->log);
	error->log = model_process_read_log(&runner->process);
	if (is_file && status == EXIT_MACHINE) {
		error->trouble = TROUBLE_MACHINE;
		text_replace(&error->message, "the model %s cannot be run: %s", runner->model,
			     error->log ?: error->message);
	} else if (is_file && status == EXIT_BAD_INPUT) {
		text_replace(&error->message, "the model %s failed", runner->model);
	} else {
		text_replace(&error->message, "the model %s", error->message);
	}
}

static int ask(struct model_runner *runner, const char *model, const struct vector *vector,
	       struct recording *recording, struct findings *findings, struct model_error *error)
{
	error->trouble = TROUBLE_INPUT;
	if (vector->call && model_is_file(model))
		return FAIL(&error->message,
			    "the model %s has no kernel to stand for: a call needs a command",
			    model);
	if (write_request(runner, model, vector, &error->message) < 0) {
		error->trouble = TROUBLE_MACHINE;
		return -1;
	}
	choose_command(runner, model, vector->file);
	if (model_process_ask(&runner->process, &runner->command, runner->folder,
			      runner->settings->timeout, &error->message) < 0 ||
	    model_reply_read(runner->folder, vector, recording, findings, &error->message) < 0) {
		recording_clear(recording);
		explain(runner, error);
		return -1;
	}
	error->trouble = TROUBLE_NONE;
	return 0;
}

/* A C file or a kernel gives its inputs back too, which are not worth recording. */
static void drop_unchanged(struct recording *recording, const struct vector *vector)
{
	size_t kept = 0;

	for (size_t i = 0; i < recording->count; i++) {
		const struct expectation *expectation = &recording->items[i].expectation;

		if (outputs_include(vector, expectation->buffer, expectation->values.data))
			recording->items[kept++] = recording->items[i];
		else
			free(expectation->values.data);
	}
	recording->count = kept;
}

int model_run(struct model_runner *runner, const char *model, const struct vector *vector,
	      struct recording *recording, struct findings *findings, struct model_error *error)
{
	if (ask(runner, model, vector, recording, findings, error) < 0)
		return -1;
	if (!model_is_file(model) || vector->n_expectations)
		return 0;
	drop_unchanged(recording, vector);
	if (recording->count || recording->status)
		return 0;
	recording_clear(recording);
	error->trouble = TROUBLE_INPUT;
	return FAIL(&error->message, "the model %s changed no buffer", model);
}

int model_set_expectations(struct model_runner *runner, struct vector *vector,
			   struct findings *findings, struct model_error *error)
{
	struct recording recording = {0};

	if (ask(runner, vector->model, vector, &recording, findings, error) < 0)
		return -1;
	recording_move_into(&recording, vector);
	free(vector->model);
	vector->model = NULL;
	return 0;
}
