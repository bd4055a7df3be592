#include "config.h"

#include "testbench/commands/init/trial-runner.h"

#include "testbench/vector/load.h"
#include "util/clock.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct starter no_launch = {.kernel = (char *)"none", .serial = true};

/* @return its path, or NULL. */
static char *write_trial_vector(struct trial_runner *runner, const struct starter *starter,
				const struct starter_program *program)
{
	if (runner->closed)
		return NULL;

	char *path = text_format("%s/trial.yaml", supervisor_get_scratch(runner->supervisor));
	char *text = starter_format_example(starter, program);

	unlink(path); /* replacing it would wait for the disk */
	if (file_write(path, text, strlen(text)) < 0) {
		result_set_trouble(report_add(runner->report, "scratch folder", NULL),
				   TROUBLE_MACHINE, "%s: %s", path, strerror(errno));
		runner->closed = true;
		free(path);
		path = NULL;
	}
	free(text);
	return path;
}

struct vector *trial_runner_load(struct trial_runner *runner, const struct starter_program *program,
				 char **error)
{
	char *path = write_trial_vector(runner, &no_launch, program);
	struct vector *vector = path ? trial_vector_load(path, error) : NULL;

	free(path);
	return vector;
}

struct vector *trial_vector_load(const char *path, char **error)
{
	struct vector_file file;

	vector_file_load(path, LOAD_UNRECORDED, &file);

	struct vector *vector = file.entries->vector;

	/* The user has never seen this file, so its name and line are left out. */
	if (!vector)
		text_replace(error, "%s", file.entries->cause);
	file.entries->vector = NULL;
	vector_file_clear(&file);
	return vector;
}

static void keep_reply(void *reply, void *context)
{
	*(struct init_reply **)context = message_copy(&init_reply_type, reply);
}

static void explain_crash(const struct worker *worker, struct ending ending,
			  struct init_reply *reply)
{
	struct findings findings = {0};

	text_replace(&reply->trouble, "%s",
		     worker_explain(worker, ending, BLAME_FIRMWARE, &findings)->message);
	reply->is_final = ending.kind == ENDING_HANG;
	findings_clear(&findings);
}

static struct init_reply *send_request(struct trial_runner *runner, struct supervisor *supervisor,
				       const struct starter *starter,
				       const struct starter_program *program, bool traces)
{
	char *path = write_trial_vector(runner, starter, program);
	struct init_reply *reply = NULL;
	struct worker_request request = {
		.type = &init_request_type,
		.message = &(struct init_request){path, starter != &no_launch, traces},
		.timeout = runner->timeout,
		.reply_type = &init_reply_type,
		.on_reply = keep_reply,
		.context = &reply,
	};
	struct ending ending;
	const struct worker *worker = path ? supervisor_ask(supervisor, &request, &ending) : NULL;

	reply = reply ?: xcalloc(1, sizeof(*reply));
	if (!worker || ending.kind == ENDING_INTERRUPT) {
		runner->closed |= supervisor == runner->supervisor;
		text_replace(&reply->trouble, "cut short");
		reply->is_final = true;
	} else if (ending.kind != ENDING_DONE) {
		explain_crash(worker, ending, reply);
	}
	free(path);
	return reply;
}

struct init_reply *trial_runner_describe(struct trial_runner *runner,
					 const struct starter_program *program, char **error)
{
	struct init_reply *reply =
		send_request(runner, runner->supervisor, &no_launch, program, false);

	if (!reply->trouble)
		return reply;
	text_replace(error, "%s", reply->trouble);
	message_free(&init_reply_type, reply);
	return NULL;
}

struct init_reply *trial_run(const struct starter_trial *trial)
{
	struct trial_runner *runner = trial->runner;
	const struct starter *starter = trial->starter;
	const struct starter_program *program = trial->program;
	struct init_reply *reply = send_request(runner, runner->simulator ?: runner->supervisor,
						starter, program, trial->traces);

	if (!reply->is_simulated && runner->simulator && runner->simulator != runner->supervisor) {
		message_free(&init_reply_type, reply);
		reply = send_request(runner, runner->supervisor, starter, program, false);
	}

	/* What went past a buffer may have gone past its guard too. */
	if (reply->is_overrun)
		supervisor_discard(runner->supervisor, NULL);
	if (reply->trouble)
		reply->trouble[strcspn(reply->trouble, "\r\n")] = '\0';
	return reply;
}

bool trial_is_over(const struct starter_trial *trial)
{
	return trial->runner->closed || clock_now() > trial->deadline;
}

struct buffer_changes trial_find_changes(const struct init_reply *result,
					 const struct argument *argument)
{
	for (size_t i = 0; i < result->n_buffers; i++) {
		if (text_equal(result->buffers[i].name, argument->name))
			return result->buffers[i];
	}
	return (struct buffer_changes){0};
}

uint64_t trial_count_changes(const struct init_reply *result)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < result->n_buffers; i++)
		sum += result->buffers[i].changed;
	return sum;
}

bool trial_works(const struct init_reply *result)
{
	return result->is_simulated && !result->trouble && trial_count_changes(result);
}

bool trial_agrees(const struct init_reply *a, const struct init_reply *b, const char *except)
{
	for (size_t i = 0; i < a->n_buffers && i < b->n_buffers; i++) {
		if (!text_equal(a->buffers[i].name, except) &&
		    !text_equal(a->buffers[i].hash, b->buffers[i].hash))
			return false;
	}
	return a->n_buffers == b->n_buffers;
}
