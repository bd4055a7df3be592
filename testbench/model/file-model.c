#include "config.h"

#include "testbench/model/file-model.h"

#include "testbench/model/c-model.h"
#include "testbench/model/model-process.h"
#include "testbench/model/outputs.h"
#include "testbench/model/request.h"
#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/import/npy.h"
#include "testbench/vector/load.h"
#include "testbench/vector/text-file.h"
#include "testbench/worker/fixture.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUEST_FILE "vector.yaml"

bool model_is_file(const char *model)
{
	return (path_has_extension(model, ".c") || path_has_extension(model, ".cl")) &&
	       !strpbrk(model, " \t\n|&;<>$`");
}

/* They name what to give, and where it must have been written. */
static void ask_for_outputs(struct vector *request, const struct vector *vector)
{
	request->expectations = NULL;
	request->n_expectations = 0;
	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *named = &vector->expectations[i];

		*PUSH(request->expectations, request->n_expectations) =
			(struct expectation){.buffer = named->buffer,
					     .step = named->step,
					     .selected = named->selected,
					     .length_buffer = named->length_buffer};
	}
	for (size_t i = 0; !vector->n_expectations && i < vector->n_buffers; i++) {
		if (outputs_may_include(vector, i))
			*PUSH(request->expectations,
			      request->n_expectations) = (struct expectation){
				.buffer = i, .step = CLRIG_NONE, .length_buffer = CLRIG_NONE};
	}
	for (size_t i = 0; i < request->n_expectations; i++) {
		struct expectation *expectation = &request->expectations[i];

		expectation->values = vector->buffers[expectation->buffer].array;
		expectation->values.data = NULL;
	}
}

int file_model_write_request(const char *folder, const char *model, const struct vector *vector,
			     char **error)
{
	char *beside = path_beside(vector->file, model);
	char *path = text_format("%s/" REQUEST_FILE, folder);
	struct vector_source source = {.path = path_absolute(beside), .text = (char *)""};
	struct vector request = *vector;

	request.program.sources = &source;
	request.program.n_sources = 1;
	request.program.paths = PATHS_ABSOLUTE;
	request.program.blob = NULL;
	request.faults = NULL;
	request.origin = request.requires = NULL;
	ask_for_outputs(&request, vector);

	int rc = vector_write(path, &request, error);

	free(request.expectations);
	free(source.path);
	free(path);
	free(beside);
	return rc;
}

struct server {
	const char *folder, *device;
	char *scratch;
	struct c_model *c_model;
	struct worker_shm *worker_shm; /* which a rig needs, though nobody watches it */
	struct rig *rig;
	struct fixture *fixture; /* of the request, if the model is a kernel */
	char *error;
};

static enum trouble prepare_kernel(struct server *server, const struct vector *vector)
{
	struct rig_request request = {.device = device_get_real(server->device),
				      .scratch = server->scratch};
	struct rig_description description = {0};

	if (!server->rig) {
		server->worker_shm =
			must(aligned_alloc(_Alignof(struct worker_shm), sizeof(struct worker_shm)));
		memset(server->worker_shm, 0, offsetof(struct worker_shm, service));
		server->rig = rig_open(&request, server->worker_shm, &description);
		server->error = description.error;
		json_decref(description.devices);
		free(description.identity);
	}
	if (!server->rig)
		return TROUBLE_MACHINE;
	server->fixture = fixture_new(server->rig, vector);
	return TROUBLE_NONE;
}

static void run(const struct server *server, const struct vector *vector, unsigned char poison,
		struct outcome *outcome)
{
	if (server->fixture)
		fixture_run(server->fixture, NULL, poison, outcome);
	else
		c_model_run(server->c_model, vector, poison, outcome);
}

/* A model that overruns a buffer or leaves an output unwritten must not be believed. */
static int run_and_check(struct server *server, struct vector *vector, struct outcome *outcome)
{
	struct outcome second = {0};
	struct findings findings = {0};

	run(server, vector, POISON_FIRST, outcome);
	if (outcome->has_data) {
		vector->status = outcome->status;
		vector->any_failure = false;
	}

	bool needs_second = score_needs_second_run(vector, outcome);

	if (needs_second)
		run(server, vector, POISON_SECOND, &second);
	score_outcome(vector, outcome, needs_second ? &second : NULL, &findings);
	findings_merge(&findings, &outcome->diagnostics);
	for (const struct finding *finding = findings.items;
	     finding < findings.items + findings.count; finding++) {
		if (finding->severity == SEVERITY_ERROR)
			text_append(&server->error, "%s\n%s", finding->message,
				    finding->rule == RULE_WRONG_STATUS ? finding->detail ?: ""
								       : "");
	}
	findings_clear(&findings);
	outcome_clear(&second, vector);
	return server->error ? -1 : 0;
}

static int write_reply(struct server *server, const struct vector *vector,
		       const struct outcome *outcome)
{
	char *out = text_format("%s/out", server->folder), *path = text_format("%s/status", out);
	char *status = text_format("%d", outcome->status);
	int rc = file_write(path, status, strlen(status));

	if (rc < 0)
		text_replace(&server->error, "%s: %s", path, strerror(errno));
	for (size_t i = 0; rc == 0 && outcome->has_data && i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		struct array array;

		free(path);
		path = model_file_name(out, vector, expectation->buffer, expectation->step);
		outcome_get_array(outcome, vector, i, &array);
		rc = npy_write(path, &array, &server->error);
	}
	free(status);
	free(path);
	free(out);
	return rc;
}

static enum trouble answer(struct server *server, struct vector *vector)
{
	struct outcome outcome = {0};
	enum trouble trouble = path_has_extension(vector->program.sources->path, ".c")
				       ? c_model_build(server->c_model, vector, &server->error)
				       : prepare_kernel(server, vector);

	if (!trouble && run_and_check(server, vector, &outcome) < 0)
		trouble = TROUBLE_INPUT;
	if (!trouble && write_reply(server, vector, &outcome) < 0)
		trouble = TROUBLE_MACHINE;
	outcome_clear(&outcome, vector);
	if (server->fixture)
		fixture_free(server->fixture);
	server->fixture = NULL;
	return trouble;
}

static enum trouble load_and_answer(struct server *server)
{
	char *path = text_format("%s/" REQUEST_FILE, server->folder);
	enum trouble trouble = TROUBLE_INPUT;
	struct vector_file file = {0};

	vector_file_load(path, LOAD_UNRECORDED, &file);
	if (file.entries->vector)
		trouble = answer(server, file.entries->vector);
	else
		server->error = xstrdup(file.entries->cause);
	vector_file_clear(&file);
	free(path);
	return trouble;
}

int file_model_serve(const char *folder, const char *device)
{
	struct server server = {.folder = folder, .device = device, .scratch = path_dir(folder)};
	enum trouble trouble;
	char line;

	server.c_model = c_model_new(server.scratch);
	setvbuf(stdout, NULL, _IONBF, 0); /* what a model prints must outlast its crash */
	do
		trouble = load_and_answer(&server);
	while (!trouble && write(MODEL_CHANNEL_FD, "\n", 1) == 1 &&
	       read(MODEL_CHANNEL_FD, &line, 1) == 1);
	if (trouble)
		fputs(server.error, stderr);
	if (server.rig)
		rig_free(server.rig);
	c_model_free(server.c_model);
	free(server.worker_shm);
	free(server.scratch);
	free(server.error);
	return trouble == TROUBLE_MACHINE ? EXIT_MACHINE : trouble ? EXIT_BAD_INPUT : EXIT_PASSED;
}
