#include "config.h"

#include "testbench/commands/init/trial-runner.h"

#include "testbench/vector/load.h"
#include "util/file.h"
#include "util/json-path.h"
#include "util/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct starter no_launch = {.kernel = (char *)"none", .serial = true};

/* @return its path, or NULL. */
static char *write_draft(struct trial_runner *trial_runner, const struct starter *starter,
			 const struct starter_program *program)
{
	if (trial_runner->closed)
		return NULL;

	char *path = text_format("%s/draft.yaml", supervisor_get_scratch(trial_runner->supervisor));
	char *text = starters_format(starter, 1, program);

	unlink(path); /* replacing it would wait for the disk */
	if (file_write(path, text, strlen(text)) < 0) {
		result_set_trouble(report_add(trial_runner->report, "scratch folder", NULL),
				   TROUBLE_MACHINE, "%s: %s", path, strerror(errno));
		trial_runner->closed = true;
		free(path);
		path = NULL;
	}
	free(text);
	return path;
}

struct vector *trial_runner_load(struct trial_runner *trial_runner,
				 const struct starter_program *program, char **error)
{
	char *path = write_draft(trial_runner, &no_launch, program);
	struct vector *vector = path ? draft_load(path, error) : NULL;

	free(path);
	return vector;
}

struct vector *draft_load(const char *path, char **error)
{
	struct vector_file file;

	vector_file_load(path, LOAD_UNRECORDED, &file);

	struct vector *vector = file.entries->vector;

	/* The user has never seen the draft, so its name and line are left out. */
	if (!vector)
		text_replace(error, "%s", strchrnul(file.entries->error + strlen(path), ' ') + 1);
	file.entries->vector = NULL;
	vector_file_clear(&file);
	return vector;
}

static void keep_answer(const json_t *message, void *context)
{
	json_object_update(context, (json_t *)message);
}

static void explain_death(const struct worker *worker, struct ending ending, json_t *answer)
{
	struct findings findings = {0};

	json_object_set_new(
		answer, "trouble",
		json_text(worker_explain(worker, ending, BLAME_FIRMWARE, &findings)->message));
	json_object_set_new(answer, "hopeless", json_boolean(ending.kind == ENDING_HANG));
	findings_clear(&findings);
}

static json_t *ask(struct trial_runner *trial_runner, const struct starter *starter,
		   const struct starter_program *program)
{
	char *path = write_draft(trial_runner, starter, program);
	json_t *answer = must(json_object());
	struct worker_request request = {
		.body = json_pack("{s:s, s:o*, s:b}", "service", "init", "draft", json_path(path),
				  "run", starter != &no_launch),
		.timeout = trial_runner->timeout,
		.on_message = keep_answer,
		.context = answer,
	};
	struct ending ending;
	const struct worker *worker =
		path ? supervisor_ask(trial_runner->supervisor, &request, &ending) : NULL;

	trial_runner->closed = !worker || ending.kind == ENDING_INTERRUPT;
	if (trial_runner->closed)
		json_object_update_new(
			answer, json_pack("{s:s, s:b}", "trouble", "cut short", "hopeless", true));
	else if (ending.kind != ENDING_DONE)
		explain_death(worker, ending, answer);
	json_decref(request.body);
	free(path);
	return answer;
}

json_t *trial_runner_describe(struct trial_runner *trial_runner,
			      const struct starter_program *program, char **error)
{
	json_t *answer = ask(trial_runner, &no_launch, program);

	if (!json_get_text(answer, "trouble"))
		return answer;
	text_replace(error, "%s", json_get_text(answer, "trouble"));
	json_decref(answer);
	return NULL;
}

json_t *trial_runner_try(struct trial_runner *trial_runner, const struct starter *starter,
			 const struct starter_program *program)
{
	json_t *answer = ask(trial_runner, starter, program);

	/* What went past a buffer may have gone past its guard too. */
	if (json_is_true(json_object_get(answer, "overrun")))
		supervisor_discard(trial_runner->supervisor, NULL);
	return answer;
}
