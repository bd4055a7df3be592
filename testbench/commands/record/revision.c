#include "config.h"

#include "testbench/commands/record/revision.h"

#include "testbench/commands/record/ownership.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
