#include "config.h"

#include "testbench/commands/stress/reproducer.h"

#include "testbench/commands/stress/workload-vector.h"
#include "testbench/vector/edit/vector-write.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void add_generated(struct exhibit *exhibit, unsigned int thread, uint64_t index)
{
	struct stimulus *stimulus = stimulus_choose(
		exhibit->source->workload, (struct stimulus_key){exhibit->key.seed, thread, index},
		exhibit->roster->settings->sizes);

	stimulus_fill(stimulus);
	exhibit->members[exhibit->count++] = (struct member){.stimulus = stimulus};
}

/* One that no longer loads is left out. */
static void add_vector(struct exhibit *exhibit, const struct source *source)
{
	char *error = NULL;
	const struct vector *vector = shelf_get(&exhibit->shelf, source->result->file,
						source->item->entry, source->result->name, &error);

	if (vector)
		exhibit->members[exhibit->count++] = (struct member){.vector = vector};
	free(error);
}

void exhibit_init(struct exhibit *exhibit, const struct roster *roster, const struct source *source,
		  struct stimulus_key key)
{
	*exhibit = (struct exhibit){
		.roster = roster,
		.source = source,
		.key = key,
		.threads = 1,
		.repeat = ALONE_REPEAT,
		.seed = key.seed,
	};
	if (source->workload)
		add_generated(exhibit, key.thread, key.index);
	else
		add_vector(exhibit, source);
}

void exhibit_clear(struct exhibit *exhibit)
{
	for (size_t i = 0; i < exhibit->count; i++)
		stimulus_free(exhibit->members[i].stimulus);
	shelf_clear(&exhibit->shelf);
}

/* The thread's request before this one and its first, then other threads' of the same moment. */
static void add_generated_company(struct exhibit *exhibit)
{
	struct stimulus_key key = exhibit->key;

	if (key.index > 0)
		add_generated(exhibit, key.thread, key.index - 1);
	if (key.index > 1)
		add_generated(exhibit, key.thread, 0);
	for (unsigned int thread = 0; exhibit->count < EXHIBIT_MAX; thread++) {
		if (thread != key.thread)
			add_generated(exhibit, thread, key.index);
	}
}

/* Vectors that go the same way, through the driver or not, unless they would fail anyhow. */
static void add_vector_company(struct exhibit *exhibit)
{
	const struct roster *roster = exhibit->roster;

	for (size_t i = 0; i < roster->count && exhibit->count < EXHIBIT_MAX; i++) {
		const struct source *other = &roster->sources[i];

		if (other->item && other != exhibit->source &&
		    (!other->retired || other->passes_alone) &&
		    other->needs_driver == exhibit->source->needs_driver &&
		    !other->result->skipped && !other->result->trouble && !source_has_xfail(other))
			add_vector(exhibit, other);
	}
}

void exhibit_add_company(struct exhibit *exhibit)
{
	if (exhibit->source->workload)
		add_generated_company(exhibit);
	else
		add_vector_company(exhibit);
}

static struct vector *wrap_member(const struct exhibit *exhibit, size_t index)
{
	int error;
	struct vector *vector =
		wrap_stimulus(exhibit->members[index].stimulus, exhibit->source->firmware, &error);

	if (error && exhibit->source->gives_errors) {
		vector->status = error;
		free(vector->expectations[--vector->n_expectations].values.data);
	}
	if (exhibit->count > 1)
		text_append(&vector->name, "-%zu", index + 1);
	vector->origin =
		json_pack("{s:s, s:I, s:i, s:I}", "workload", exhibit->source->workload->name,
			  "seed", (json_int_t)exhibit->key.seed, "thread", exhibit->key.thread,
			  "index", (json_int_t)exhibit->key.index);
	return vector;
}

/* The writer takes one vector to a file, so each is written there first and read back. */
static int append_member(const struct exhibit *exhibit, size_t index, const char *path,
			 char **documents, char **error)
{
	const struct member *member = &exhibit->members[index];
	struct vector *wrapped = member->stimulus ? wrap_member(exhibit, index) : NULL;
	int rc = vector_write(path, wrapped ? wrapped : member->vector, error);

	vector_free(wrapped);
	if (rc < 0 || exhibit->count == 1)
		return rc;

	char *text = file_read(path, SIZE_MAX, NULL);

	if (!text)
		return FAIL(error, "%s: %s", path, strerror(errno));
	text_append(documents, "%s%s", index ? "---\n" : "", text);
	free(text);
	return 0;
}

int exhibit_write(const struct exhibit *exhibit, const char *path, char **error)
{
	char *documents = NULL;
	int rc = exhibit->count ? 0
				: FAIL(error, "%s: it has changed", exhibit->source->result->file);

	for (size_t i = 0; rc == 0 && i < exhibit->count; i++)
		rc = append_member(exhibit, i, path, &documents, error);
	if (rc == 0 && documents && file_write(path, documents, strlen(documents)) < 0)
		rc = FAIL(error, "%s: %s", path, strerror(errno));
	free(documents);
	return rc;
}
