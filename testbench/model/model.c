#include "config.h"

#include "testbench/model/model.h"

#include "testbench/model/model-process.h"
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
	char *scratch;
	char *folder; /* the same for each request, so a model may change to it once */
	struct model_process process;
	/* The last model, with its vector's file, and the command for the two. */
	char *model, *file;
	struct model_command command;
};

struct model_runner *model_runner_new(const struct rig_settings *settings)
{
	struct model_runner *runner = xcalloc(1, sizeof(*runner));

	runner->settings = settings;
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

static int make_scratch(struct model_runner *runner, char **error)
{
	if (!runner->scratch)
		runner->scratch = file_make_scratch();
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
	runner->command = model_command_make(model, file);
}

int model_run(struct model_runner *runner, const char *model, const struct vector *vector,
	      struct recording *recording, struct findings *findings, struct model_error *error)
{
	char **message = &error->message;

	choose_command(runner, model, vector->file);
	if ((runner->process.log < 0 && make_scratch(runner, message) < 0) ||
	    reset_folder(runner->folder, (const char *[]){"in", "out", NULL}, message) < 0 ||
	    model_request_write(runner->folder, vector, message) < 0) {
		error->trouble = TROUBLE_MACHINE;
		return -1;
	}
	if (model_process_ask(&runner->process, &runner->command, runner->folder,
			      runner->settings->timeout, message) == 0 &&
	    model_reply_read(runner->folder, vector, recording, findings, message) == 0)
		return 0;
	recording_clear(recording);
	text_replace(message, "the model %s", *message);
	free(error->log);
	error->log = model_process_read_log(&runner->process);
	error->trouble = TROUBLE_INPUT;
	return -1;
}

int model_set_expectations(struct model_runner *runner, struct vector *vector,
			   struct findings *findings, struct model_error *error)
{
	struct recording recording = {0};

	if (model_run(runner, vector->model, vector, &recording, findings, error) < 0)
		return -1;
	recording_move_into(&recording, vector);
	free(vector->model);
	vector->model = NULL;
	return 0;
}
