#include "config.h"

#include "testbench/commands/record/revision.h"

#include "testbench/commands/record/amend.h"
#include "testbench/commands/record/ownership.h"
#include "testbench/vector/load.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static bool same_tolerance(const struct tolerance *a, const struct tolerance *b)
{
	return a->abs == b->abs && a->rel == b->rel && a->ulp == b->ulp;
}

/* A buffer's `model_tolerance` comes into force as the vector gets its model. */
static bool same_rules(const struct vector *now, const struct expectation *actual,
		       const struct expectation *wanted)
{
	const struct vector_buffer *buffer = &now->buffers[actual->buffer];

	return (same_tolerance(&actual->tolerance, &wanted->tolerance) ||
		(now->model && same_tolerance(&actual->tolerance, &buffer->model_tolerance))) &&
	       actual->record == wanted->record && actual->length_buffer == wanted->length_buffer &&
	       same_bytes(actual->selected, wanted->selected, buffer->array.count);
}

/* Whether @p now has the rules of @p wanted, and its values if it has any would pass. */
static bool expects(const struct vector *now, const struct expectation *wanted)
{
	const struct expectation *actual = revision_find(now, wanted->buffer, wanted->step);

	if (!actual || !same_rules(now, actual, wanted))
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

/* @return 0 if @p text loads as it should, else -1 with *error. */
static int reload_check(struct revision *revision, const char *text, size_t size, char **error)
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

void member_note(struct member *member, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = text_vformat(format, args);
	va_end(args);

	if (!member->changes)
		member->changes = must(json_array());
	json_array_append_new(member->changes, json_text(text));
	free(text);
}

const struct expectation *revision_find(const struct vector *vector, size_t buffer, size_t step)
{
	for (size_t i = 0; i < vector->n_expectations; i++) {
		if (vector->expectations[i].buffer == buffer &&
		    vector->expectations[i].step == step)
			return &vector->expectations[i];
	}
	return NULL;
}

char *revision_file_prefix(const struct revision *revision, const struct vector *vector)
{
	char *prefix = path_stem(revision->path);

	if (vector && text_starts_with(vector->name, prefix))
		text_replace(&prefix, "%s", vector->name);
	else if (vector)
		text_append(&prefix, ".%s", vector->name);
	return prefix;
}

/* Takes back the recordings of some members, with trouble or else as skipped. */
static void withdraw(struct member *members, size_t count, enum trouble trouble, const char *why)
{
	for (struct member *member = members; member < members + count; member++) {
		if (!member->is_recorded)
			continue;
		member->is_recorded = false;
		if (trouble)
			result_set_trouble(member->result, trouble, "%s", why);
		else
			text_replace(&member->result->skipped, "%s", why);
	}
}

static bool any_failed(const struct member *members, size_t count)
{
	for (const struct member *member = members; member < members + count; member++) {
		if (member->result && !member->is_recorded && !member->result->skipped)
			return true;
	}
	return false;
}

static void revise_document(struct revision *revision, struct member *members, size_t count)
{
	if (any_failed(members, count))
		withdraw(members, count, TROUBLE_NONE,
			 "not recorded, because another combination of the matrix failed");
	else
		amend_document(revision, members, count);
}

/* It has, unless the file changed while it was being read. */
static bool has_tree(const struct revision *revision, const struct vector *vector)
{
	return vector->document < revision->yaml_file.n_documents &&
	       revision->yaml_file.documents[vector->document];
}

static void revise_documents(struct revision *revision)
{
	struct member *members = revision->members;

	for (size_t first = 0, end; first < revision->count; first = end) {
		const struct vector *vector = members[first].vector;

		for (end = first + 1; vector && end < revision->count; end++) {
			if (!members[end].vector ||
			    members[end].vector->document != vector->document)
				break;
		}
		if (vector && has_tree(revision, vector))
			revise_document(revision, members + first, end - first);
	}
}

static bool file_holds(const char *path, const void *data, size_t size)
{
	size_t old_size;
	char *old = file_read(path, size, &old_size);
	bool same = old && old_size == size && memcmp(old, data, size) == 0;

	free(old);
	return same;
}

static bool is_free_for_binary(const struct revision *revision, const struct member *member,
			       const char *path)
{
	const struct recording *recording = &member->recording;
	const struct node *document = revision->yaml_file.documents[member->vector->document];
	struct stat status;

	if (atomic_write_find(&revision->drafts, path))
		return false;
	return lstat(path, &status) < 0 ||
	       file_holds(path, recording->binary, recording->binary_size) ||
	       (S_ISREG(status.st_mode) && status.st_nlink == 1 &&
		ownership_is_listed(document, revision->path, path));
}

static void draft_binary(struct revision *revision, struct member *member)
{
	const struct recording *recording = &member->recording;
	char *prefix = revision_file_prefix(revision, member->vector);
	char *safe = path_safe_name(prefix), *start = path_beside(revision->path, safe);
	char *path = text_format("%s.program.bin", start);

	for (size_t n = 2; !is_free_for_binary(revision, member, path); n++)
		text_replace(&path, "%s-%zu.program.bin", start, n);
	if (file_holds(path, recording->binary, recording->binary_size)) {
		atomic_write_add_link(&revision->drafts, path); /* the name is taken all the same */
	} else {
		atomic_write_add_bytes(&revision->drafts, path, recording->binary,
				       recording->binary_size);
		ownership_list(revision->yaml_file.documents[member->vector->document],
			       revision->path, path);
		member_note(member, "program: saved in %s", path);
	}
	free(path);
	free(start);
	free(safe);
	free(prefix);
}

/* This spoils the trees for any other use. */
static int check_new_text(struct revision *revision, char **error)
{
	size_t size;

	for (size_t i = 0; i < revision->n_drafted; i++) {
		char *name = atomic_write_name(revision->drafted[i]->text);

		yaml_file_rewrite(revision->drafted[i], name);
		free(name);
	}

	char *text = yaml_file_render(&revision->yaml_file, &size);
	int rc = reload_check(revision, text, size, error);

	free(text);
	return rc;
}

static void draft_text(struct revision *revision, const char *text, size_t size)
{
	char *target = realpath(revision->path, NULL);

	atomic_write_add_bytes(&revision->drafts, target ? target : revision->path, text, size);
	free(target);
}

static bool has_changes(const struct revision *revision)
{
	for (size_t i = 0; i < revision->count; i++) {
		const struct member *member = &revision->members[i];

		if (member->is_recorded && (member->changes || !has_tree(revision, member->vector)))
			return true;
	}
	return false;
}

static int commit(struct revision *revision, const char *old, size_t old_size, char **error)
{
	size_t size;
	char *text = yaml_file_render(&revision->yaml_file, &size);
	bool differs = size != old_size || memcmp(text, old, size) != 0;
	int rc = 0;

	if (differs || has_changes(revision))
		rc = check_new_text(revision, error);
	if (rc == 0 && differs)
		draft_text(revision, text, size);
	if (rc == 0 && !file_holds(revision->path, old, old_size))
		rc = FAIL(error, "it was changed in the meantime");
	if (rc == 0)
		atomic_write_commit(&revision->drafts);
	free(text);
	return rc;
}

void revision_apply(struct revision *revision, const char *text, size_t size)
{
	char *error = NULL;

	yaml_file_parse(&revision->yaml_file, text, size);
	revise_documents(revision);
	for (size_t i = 0; i < revision->count; i++) {
		struct member *member = &revision->members[i];

		if (member->is_recorded && member->recording.binary &&
		    has_tree(revision, member->vector))
			draft_binary(revision, member);
	}
	if (commit(revision, text, size, &error) < 0) {
		text_replace(&error, "%s: left as it was, because %s", revision->path, error);
		withdraw(revision->members, revision->count, TROUBLE_INPUT, error);
	} else if (revision->drafts.error) {
		withdraw(revision->members, revision->count, TROUBLE_MACHINE,
			 revision->drafts.error);
	}
	free(error);
	free((void *)revision->drafted);
	atomic_write_clear(&revision->drafts);
	yaml_file_clear(&revision->yaml_file);
}
