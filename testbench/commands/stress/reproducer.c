#include "config.h"

#include "testbench/commands/stress/reproducer.h"

#include "testbench/vector/edit/vector-write.h"
#include "testbench/worker/workload-vector.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void member_clear(struct member *member)
{
	stimulus_free(member->stimulus);
	vector_free(member->drawn);
}

struct vector *reproducer_complete(const struct reproducer *reproducer, struct vector *vector)
{
	struct findings warnings = {0};
	struct model_error error = {0};

	if (vector &&
	    oracle_complete(reproducer->source_list->oracle, 0, vector, &warnings, &error) == 0) {
		/* So that the saved vector shows whether a fix of the user's kernel works. */
		vector->program.paths = PATHS_ABSOLUTE;
		json_decref(vector->origin);
		vector->origin = json_pack("{s:o, s:I, s:o}", "drawn_from",
					   json_text(reproducer->source->result->file), "seed",
					   (json_int_t)reproducer->key.seed, "vary",
					   vector_list_variables(vector));
	} else {
		vector_free(vector);
		vector = NULL;
	}
	model_error_clear(&error);
	findings_clear(&warnings);
	return vector;
}

/* It has no expected values yet, and is empty if the vector refuses that request. */
static struct member generate(const struct reproducer *reproducer, struct stimulus_key key)
{
	const struct source *source = reproducer->source;
	struct member member = {0};
	struct recipe recipe;
	char *error = NULL;

	if (source->drawn) {
		member.drawn = recipe_pool_make(&source->drawn->pool, key, &recipe, &error);
	} else {
		member.stimulus = stimulus_choose(source->workload, key,
						  reproducer->source_list->settings->sizes);
		stimulus_fill(member.stimulus);
	}
	free(error);
	return member;
}

static void add_generated(struct reproducer *reproducer, unsigned int thread, uint64_t index)
{
	struct member member =
		generate(reproducer, (struct stimulus_key){reproducer->key.seed, thread, index});

	member.drawn = reproducer_complete(reproducer, member.drawn);
	if (member.stimulus || member.drawn)
		reproducer->members[reproducer->count++] = member;
}

json_t *member_describe(const struct member *member, char **text)
{
	const struct stimulus *stimulus = member->stimulus;

	if (member->drawn) {
		*text = vector_describe_variables(member->drawn);
		return vector_list_variables(member->drawn);
	}

	json_t *sizes = json_object();

	*text = stimulus ? stimulus_describe(stimulus) : NULL;
	for (size_t i = 0; stimulus && i < stimulus->workload->n_sizes; i++)
		json_object_set_new(sizes, stimulus->workload->size_names[i],
				    json_integer((json_int_t)stimulus->sizes[i]));
	return sizes;
}

json_t *reproducer_describe_first(const struct reproducer *reproducer, char **text)
{
	struct member first = generate(reproducer, reproducer->key);
	json_t *sizes = member_describe(&first, text);

	member_clear(&first);
	return sizes;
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
	if (source_is_generated(source))
		add_generated(reproducer, key.thread, key.index);
	else
		add_vector(reproducer, source);
}

void reproducer_clear(struct reproducer *reproducer)
{
	for (size_t i = 0; i < reproducer->count; i++)
		member_clear(&reproducer->members[i]);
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
	for (unsigned int thread = 0;
	     thread <= REPRODUCER_MAX && reproducer->count < REPRODUCER_MAX; thread++) {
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

		if (other->item && !other->drawn && other != reproducer->source &&
		    (!other->retired || other->passes_alone) &&
		    other->needs_driver == reproducer->source->needs_driver &&
		    !other->result->skipped && !other->result->trouble && !source_has_xfail(other))
			add_vector(reproducer, other);
	}
}

void reproducer_add_others(struct reproducer *reproducer)
{
	if (source_is_generated(reproducer->source))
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
	int rc = vector_write(path, wrapped ?: member->drawn ?: member->vector, error);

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
