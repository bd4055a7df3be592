#include "config.h"

#include "testbench/commands/replay/save-actual.h"

#include "testbench/vector/import/npy.h"
#include "util/file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A folder has this file once clrig has saved in it, and only then are its files replaced. */
#define MARKER ".clrig-actual"

struct destination {
	const struct vector *vector;
	const char *dir;
	bool is_marked;
};

/* People adopt what came out as the expectation, where it lies. */
static bool may_replace(const struct destination *to, const char *path)
{
	for (size_t i = 0; i < to->vector->n_named_files; i++) {
		if (file_is_same(to->vector->named_files[i], path))
			return false;
	}
	return to->is_marked || access(path, F_OK) < 0;
}

static int save_buffer(const struct destination *to, const struct vector_buffer *buffer,
		       size_t step, void *data, char **error)
{
	struct array array = buffer->array;
	char *path = path_safe_name(buffer->name);

	if (step)
		text_append(&path, ".step%zu", step);
	text_replace(&path, "%s/%s.npy", to->dir, path);
	array.data = data;

	int rc =
		may_replace(to, path)
			? npy_write(path, &array, error)
			: FAIL(error,
			       "--save-actual would replace %s, which may be a vector's data; name another folder",
			       path);

	free(path);
	return rc;
}

static int save_all(const char *dir, const struct vector *vector, const struct outcome *outcome,
		    char **error)
{
	if (file_make_dirs(dir) < 0)
		return FAIL(error, "%s: %s", dir, strerror(errno));

	char *marker = text_format("%s/" MARKER, dir);
	struct destination to = {vector, dir, access(marker, F_OK) == 0};
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < vector->n_buffers; i++)
		rc = save_buffer(&to, &vector->buffers[i], 0, outcome->buffers[i].data, error);
	for (size_t i = 0; rc == 0 && i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];

		if (outcome->snapshots[i])
			rc = save_buffer(&to, &vector->buffers[expectation->buffer],
					 vector->steps[expectation->step].position,
					 outcome->snapshots[i], error);
	}
	if (rc == 0 && file_write(marker, "", 0) < 0)
		rc = FAIL(error, "%s: %s", marker, strerror(errno));
	free(marker);
	return rc;
}

void save_actual(const char *folder, struct task_run *task_run, const struct outcome *outcome)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static size_t *failed, n_failed; /* results */
	bool failing = findings_have_error(&task_run->findings), settled = false;

	if (!outcome->has_data || (!failing && task_run->round != 0))
		return;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < n_failed; i++)
		settled |= failed[i] == task_run->result;
	if (!settled) {
		char *dir = text_format("%s/%s", folder, task_run->file_name);

		if (save_all(dir, fixture_get_vector(task_run->fixture), outcome,
			     &task_run->machine_trouble) == 0)
			task_run->facts = json_pack("{s:o}", "actual", json_text(dir));
		if (failing)
			*PUSH(failed, n_failed) = task_run->result;
		free(dir);
	}
	pthread_mutex_unlock(&lock);
}
