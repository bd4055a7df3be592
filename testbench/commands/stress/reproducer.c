#include "config.h"

#include "testbench/commands/stress/reproducer.h"

#include "testbench/vector/edit/vector-write.h"
#include "testbench/worker/workload-vector.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void add_generated(struct reproducer *reproducer, unsigned int thread, uint64_t index)
{
	struct stimulus *stimulus =
		stimulus_choose(reproducer->source->workload,
				(struct stimulus_key){reproducer->key.seed, thread, index},
				reproducer->source_list->settings->sizes);

	stimulus_fill(stimulus);
	reproducer->members[reproducer->count++] = (struct member){.stimulus = stimulus};
}

/* One that no longer loads is left out. */
static void add_vector(struct reproducer *reproducer, const struct source *source)
{
	char *error = NULL;
	const struct vector *vector =
		loaded_files_get(&reproducer->loaded_files, source->result->file,
				 source->item->entry, source->result->name, &error);

	if (vector)
		reproducer->members[reproducer->count++] = (struct member){.vector = vector};
	free(error);
}

void reproducer_init(struct reproducer *reproducer, const struct source_list *source_list,
		     const struct source *source, struct stimulus_key key)
{
	*reproducer = (struct reproducer){
		.source_list = source_list,
		.source = source,
		.key = key,
		.threads = 1,
		.repeat = ALONE_REPEAT,
		.seed = key.seed,
	};
	if (source->workload)
		add_generated(reproducer, key.thread, key.index);
	else
		add_vector(reproducer, source);
}

void reproducer_clear(struct reproducer *reproducer)
{
	for (size_t i = 0; i < reproducer->count; i++)
		stimulus_free(reproducer->members[i].stimulus);
	loaded_files_clear(&reproducer->loaded_files);
}

/* The thread's request before this one and its first, then other threads' of the same moment. */
static void add_other_generated(struct reproducer *reproducer)
{
	struct stimulus_key key = reproducer->key;

	if (key.index > 0)
		add_generated(reproducer, key.thread, key.index - 1);
	if (key.index > 1)
		add_generated(reproducer, key.thread, 0);
	for (unsigned int thread = 0; reproducer->count < REPRODUCER_MAX; thread++) {
		if (thread != key.thread)
			add_generated(reproducer, thread, key.index);
	}
}

/* Vectors that go the same way, through the driver or not, unless they would fail anyhow. */
static void add_other_vectors(struct reproducer *reproducer)
{
	const struct source_list *source_list = reproducer->source_list;

	for (size_t i = 0; i < source_list->count && reproducer->count < REPRODUCER_MAX; i++) {
		const struct source *other = &source_list->sources[i];

		if (other->item && other != reproducer->source &&
		    (!other->retired || other->passes_alone) &&
		    other->needs_driver == reproducer->source->needs_driver &&
		    !other->result->skipped && !other->result->trouble && !source_has_xfail(other))
			add_vector(reproducer, other);
	}
}

void reproducer_add_others(struct reproducer *reproducer)
{
	if (reproducer->source->workload)
		add_other_generated(reproducer);
	else
		add_other_vectors(reproducer);
}

static struct vector *wrap_member(const struct reproducer *reproducer, size_t index)
{
	int error;
	struct vector *vector = workload_vector_new(reproducer->members[index].stimulus,
						    reproducer->source->firmware, &error);

	if (error && reproducer->source->gives_errors) {
		vector->status = error;
		free(vector->expectations[--vector->n_expectations].values.data);
	}
	if (reproducer->count > 1)
		text_append(&vector->name, "-%zu", index + 1);
	vector->origin =
		json_pack("{s:s, s:I, s:i, s:I}", "workload", reproducer->source->workload->name,
			  "seed", (json_int_t)reproducer->key.seed, "thread",
			  reproducer->key.thread, "index", (json_int_t)reproducer->key.index);
	return vector;
}

/* The writer takes one vector to a file, so each is written there first and read back. */
static int append_member(const struct reproducer *reproducer, size_t index, const char *path,
			 char **documents, char **error)
{
	const struct member *member = &reproducer->members[index];
	struct vector *wrapped = member->stimulus ? wrap_member(reproducer, index) : NULL;
	int rc = vector_write(path, wrapped ? wrapped : member->vector, error);

	vector_free(wrapped);
	if (rc < 0 || reproducer->count == 1)
		return rc;

	char *text = file_read(path, SIZE_MAX, NULL);

	if (!text)
		return FAIL(error, "%s: %s", path, strerror(errno));
	text_append(documents, "%s%s", index ? "---\n" : "", text);
	free(text);
	return 0;
}

int reproducer_write(const struct reproducer *reproducer, const char *path, char **error)
{
	char *documents = NULL;
	int rc = reproducer->count
			 ? 0
			 : FAIL(error, "%s: it has changed", reproducer->source->result->file);

	for (size_t i = 0; rc == 0 && i < reproducer->count; i++)
		rc = append_member(reproducer, i, path, &documents, error);
	if (rc == 0 && documents && file_write(path, documents, strlen(documents)) < 0)
		rc = FAIL(error, "%s: %s", path, strerror(errno));
	free(documents);
	return rc;
}
