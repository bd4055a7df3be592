#include "config.h"

#include "testbench/model/reply.h"

#include "testbench/model/request.h"
#include "testbench/vector/bounds.h"
#include "testbench/vector/import/npy.h"
#include "util/file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_STATUS_BYTES 256

struct reply {
	const char *folder;
	const struct vector *vector;
	struct recording *recording;
	struct findings *findings;
	char *out;
	char *error;
};

/* How messages name a file of the model's: as its author does. */
static const char *short_name(const struct reply *reply, const char *path)
{
	return text_starts_with(path, reply->folder) ? path + strlen(reply->folder) + 1 : path;
}

/* Each file is removed once it is read, so that what is left over can be told. */
static int read_status(struct reply *reply)
{
	char *path = text_format("%s/status", reply->out);
	char *text = file_read(path, MAX_STATUS_BYTES, NULL);
	int *status = &reply->recording->status;
	int rc = 0;

	*status = reply->vector->any_failure ? 1 : reply->vector->status;
	if (text) {
		text[strcspn(text, "\r\n")] = '\0';
		if (scalar_parse(SCALAR_INT, text, status) &&
		    clrig_status_from_name(text, status) < 0)
			rc = FAIL(&reply->error, "wrote '%s' to out/status, which is no status",
				  text);
		unlink(path);
	}
	free(text);
	free(path);
	return rc;
}

static bool shapes_clash(const struct array *array, const size_t *shape, size_t rank)
{
	return rank > 1 && array->rank == rank &&
	       memcmp(array->shape, shape, rank * sizeof(*shape)) != 0;
}

static void set_region_values(struct recorded *item, const struct array *array)
{
	const struct expectation *expectation = &item->expectation;
	size_t size = array->type->size, count = expectation->values.count;
	char *whole = xcalloc(count, size);

	region_spread(&expectation->region, array, whole);
	recorded_set_values(item, whole, count);
	free(whole);
}

static int take_values(struct reply *reply, struct recorded *item, const struct array *array,
		       const char *name)
{
	const struct array *buffer = &reply->vector->buffers[item->expectation.buffer].array;
	const struct region *region = &item->expectation.region;
	bool has_length = item->expectation.length_buffer != CLRIG_NONE;

	if (has_length ? array->count <= buffer->count : array->count == buffer->count) {
		if (!has_length && shapes_clash(array, buffer->shape, buffer->rank))
			return FAIL(&reply->error, "wrote %s in another shape than the buffer's",
				    name);
		recorded_set_values(item, array->data, array->count);
		return 0;
	}
	if (region->rank && array->count == region->count) {
		if (shapes_clash(array, region->extents, region->rank))
			return FAIL(&reply->error, "wrote %s in another shape than the region's",
				    name);
		set_region_values(item, array);
		return 0;
	}
	text_replace(&reply->error, "wrote %zu element%s to %s, but the buffer has %zu",
		     array->count, text_plural(array->count), name, buffer->count);
	if (region->rank)
		text_append(&reply->error, ", and its region %zu", region->count);
	return -1;
}

static int read_values(struct reply *reply, struct recorded *item, const char *path)
{
	struct array array = {.type = item->expectation.values.type};

	if (npy_read(path, LIMIT_BUFFER, &array, &reply->error) < 0)
		return FAIL(&reply->error, "wrote a bad file: %s", short_name(reply, reply->error));

	int rc = take_values(reply, item, &array, short_name(reply, path));

	item->holds = rc == 0 && item->index != CLRIG_NONE &&
		      score_meets(&reply->vector->expectations[item->index],
				  &item->expectation.values, true);
	free(array.data);
	unlink(path);
	return rc;
}

static int read_named(struct reply *reply, size_t index)
{
	const struct vector *vector = reply->vector;
	const struct expectation *expectation = &vector->expectations[index];
	char *path = model_file_name(reply->out, vector, expectation->buffer, expectation->step);
	int rc;

	if (access(path, F_OK) < 0)
		rc = FAIL(&reply->error, "did not write %s", short_name(reply, path));
	else
		rc = read_values(reply, recording_add_named(reply->recording, vector, index), path);
	free(path);
	return rc;
}

static int read_unnamed(struct reply *reply, size_t buffer, size_t step)
{
	const struct vector *vector = reply->vector;
	char *path = model_file_name(reply->out, vector, buffer, step);
	int rc = 0;

	if (access(path, F_OK) == 0)
		rc = read_values(
			reply, recording_add_output(reply->recording, vector, buffer, step), path);
	free(path);
	return rc;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static bool has_files_left(const struct reply *reply, char **first)
{
	struct dirent **entries = NULL;
	int count = scandir(reply->out, &entries, is_visible, alphasort);

	if (count > 0 && first)
		*first = xstrdup(entries[0]->d_name);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return count > 0;
}

/*
 * A misspelt name would leave an output unchecked for good. It is only a warning where the vector
 * names its outputs, since one model may serve vectors with different buffers.
 */
static int check_nothing_is_left(struct reply *reply)
{
	const struct vector *vector = reply->vector;
	char *name = NULL;

	if (!has_files_left(reply, &name))
		return 0;
	text_replace(&reply->error, "wrote out/%s, which is no buffer's file", name);
	free(name);
	if (!vector->n_expectations)
		return -1;

	struct finding *finding = findings_append(reply->findings, RULE_UNUSED_MODEL_OUTPUT,
						  "the model %s", reply->error);

	finding->where = text_format("%s:%d", vector->file, vector->line);
	return 0;
}

static int read_all_unnamed(struct reply *reply, size_t step)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < reply->vector->n_buffers; i++)
		rc = read_unnamed(reply, i, step);
	return rc;
}

static int read_outputs(struct reply *reply)
{
	const struct vector *vector = reply->vector;
	int rc = read_status(reply);

	for (size_t i = 0; rc == 0 && i < vector->n_expectations; i++)
		rc = read_named(reply, i);
	if (rc == 0 && has_files_left(reply, NULL))
		rc = read_all_unnamed(reply, CLRIG_NONE);
	for (size_t i = 0; rc == 0 && i < vector->n_steps && has_files_left(reply, NULL); i++)
		rc = read_all_unnamed(reply, i);
	if (rc < 0 || check_nothing_is_left(reply) < 0)
		return -1;
	if (!reply->recording->count && !reply->recording->status)
		return FAIL(&reply->error, "wrote nothing to the folder out");
	return 0;
}

int model_reply_read(const char *folder, const struct vector *vector, struct recording *recording,
		     struct findings *findings, char **error)
{
	struct reply reply = {.folder = folder,
			      .vector = vector,
			      .recording = recording,
			      .findings = findings,
			      .out = text_format("%s/out", folder)};
	int rc = read_outputs(&reply);

	if (rc < 0)
		text_replace(error, "%s", reply.error);
	free(reply.error);
	free(reply.out);
	return rc;
}
