/* Loading an amended text before it replaces anything. */
#include "config.h"

#include "testbench/commands/record/revision.h"

#include "testbench/vector/load.h"

#include <stdlib.h>
#include <string.h>

static bool same_bytes(const void *a, const void *b, size_t size)
{
	return size == 0 || (a && b ? memcmp(a, b, size) == 0 : a == b);
}

static bool same_inputs(const struct vector *old, const struct vector *now)
{
	if (old->n_buffers != now->n_buffers || old->n_steps != now->n_steps)
		return false;
	for (size_t i = 0; i < old->n_buffers; i++) {
		const struct array *a = &old->buffers[i].array, *b = &now->buffers[i].array;

		if (array_bytes(a) != array_bytes(b) ||
		    !same_bytes(a->data, b->data, array_bytes(a)))
			return false;
	}
	return true;
}

static bool same_rules(const struct vector *vector, const struct expectation *a,
		       const struct expectation *b)
{
	return a->tolerance.abs == b->tolerance.abs && a->tolerance.rel == b->tolerance.rel &&
	       a->tolerance.ulp == b->tolerance.ulp && a->record == b->record &&
	       a->length_buffer == b->length_buffer &&
	       same_bytes(a->selected, b->selected, vector->buffers[a->buffer].array.count);
}

/* Whether @p now has the rules of @p wanted, and its values if it has any would pass. */
static bool expects(const struct vector *now, const struct expectation *wanted)
{
	const struct expectation *actual = revision_find(now, wanted->buffer, wanted->step);

	if (!actual || !same_rules(now, wanted, actual))
		return false;
	if (wanted->hash)
		return actual->hash && strcmp(wanted->hash, actual->hash) == 0;
	return !wanted->values.data || score_meets(actual, &wanted->values, false);
}

static bool has_recording(const struct vector *now, const struct recording *recording)
{
	for (size_t i = 0; i < recording->count; i++) {
		if (!expects(now, &recording->items[i].expectation))
			return false;
	}
	return recording_status_holds(now, recording->status);
}

static bool is_unchanged(const struct vector *now, const struct vector *old)
{
	for (size_t i = 0; i < old->n_expectations; i++) {
		if (!expects(now, &old->expectations[i]))
			return false;
	}
	return now->n_expectations == old->n_expectations && now->status == old->status &&
	       now->any_failure == old->any_failure;
}

static int check_member(const struct member *member, const struct vector_entry *entry, char **error)
{
	const struct vector *old = member->vector, *now = entry->vector;

	if (old && (!now || !same_inputs(old, now) ||
		    !(member->is_recorded ? has_recording(now, &member->recording)
					  : is_unchanged(now, old))))
		return FAIL(error, "%s would not read back as it should", old->name);
	if (old && member->is_recorded && member->model && !text_equal(member->model, now->model))
		return FAIL(error, "the model of %s would not read back as it should", old->name);
	return 0;
}

static int check_members(const struct revision *revision, const struct vector_file *file,
			 char **error)
{
	int rc = 0;

	if (file->count != revision->count)
		return FAIL(error, "it would have %zu vectors instead of %zu", file->count,
			    revision->count);
	for (size_t i = 0; rc == 0 && i < file->count; i++)
		rc = check_member(&revision->members[i], &file->entries[i], error);
	return rc;
}

static bool is_same_vector(const struct vector *a, const struct vector *b)
{
	return a && a->document == b->document &&
	       (!a->combination || !b->combination || strcmp(a->combination, b->combination) == 0);
}

/* Moves *at to @p vector's entry. @return NULL, or the error that stands in its place. */
static const char *find_refusal(const struct vector_file *file, size_t *at,
				const struct vector *vector)
{
	const char *refusal = NULL;

	for (; *at < file->count; ++*at) {
		const struct vector_entry *entry = &file->entries[*at];

		if (is_same_vector(entry->vector, vector))
			return NULL;
		if (entry->vector && entry->vector->document > vector->document)
			break;
		refusal = entry->error ? entry->error : refusal;
	}
	return refusal ? refusal : "it would be missing";
}

static int check_replayable(const struct revision *revision, const struct vector_file *file,
			    const char *draft, char **error)
{
	size_t at = 0;

	for (size_t i = 0; i < revision->count; i++) {
		const struct member *member = &revision->members[i];
		const char *refusal =
			member->is_recorded ? find_refusal(file, &at, member->vector) : NULL;

		if (refusal && text_starts_with(refusal, draft))
			refusal = strchr(refusal + strlen(draft), ' ') + 1;
		if (refusal)
			return FAIL(error, "replay would refuse %s: %s", member->vector->name,
				    refusal);
	}
	return 0;
}

static bool has_refusals(const struct vector_file *file)
{
	for (size_t i = 0; i < file->count; i++) {
		if (!file->entries[i].vector)
			return true;
	}
	return false;
}

/* It is loaded as replay would, and again more leniently if some vectors are still unrecorded. */
static int check_draft(const struct revision *revision, const char *draft, char **error)
{
	struct vector_file file;

	vector_file_load(draft, 0, &file);

	int rc = check_replayable(revision, &file, draft, error);

	if (rc == 0 && has_refusals(&file)) {
		vector_file_clear(&file);
		vector_file_load(draft, LOAD_UNRECORDED, &file);
	}
	if (rc == 0)
		rc = check_members(revision, &file, error);
	vector_file_clear(&file);
	return rc;
}

int reload_check(struct revision *revision, const char *text, size_t size, char **error)
{
	atomic_write_add_bytes(&revision->drafts, revision->path, text, size);
	if (revision->drafts.error)
		return 0;

	char *draft = atomic_write_name(revision->path);
	int rc = check_draft(revision, draft, error);

	atomic_write_retract(&revision->drafts);
	free(draft);
	return rc;
}
