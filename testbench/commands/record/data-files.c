/* Expected values that live in files: which may be overwritten, and what new ones are called. */
#include "config.h"

#include "testbench/commands/record/expected-values.h"

#include "testbench/commands/record/ownership.h"
#include "testbench/vector/bounds.h"
#include "testbench/vector/edit/data-store.h"
#include "testbench/vector/import/data-file.h"
#include "testbench/vector/import/npy.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/large.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NOT_ITS_OWN "is not its own"

static const char *named_file(const struct buffer_update *update)
{
	return update->old ? update->old->file : NULL;
}

/* Whether every combination that names the update's file wants the same in it. */
static bool peers_agree(const struct entry *entry, const struct buffer_update *update)
{
	for (const struct buffer_update *peer = entry->updates;
	     peer < entry->updates + entry->count; peer++) {
		if (peer != update && named_file(peer) &&
		    strcmp(named_file(peer), named_file(update)) == 0 &&
		    !buffer_update_agrees(update, peer))
			return false;
	}
	return true;
}

static char *invent_stem(const struct revision *revision, const struct buffer_update *update,
			 bool is_shared)
{
	const struct vector *vector = update->member->vector;
	char *words = revision_file_prefix(revision, is_shared ? NULL : vector);

	text_append(&words, ".%s", vector->buffers[update->found->buffer].name);
	if (update->found->step != CLRIG_NONE)
		text_append(&words, ".step%zu", vector->steps[update->found->step].position);

	char *stem = path_safe_name(words);

	free(words);
	return stem;
}

static bool has_own_name(const struct revision *revision, const struct buffer_update *update,
			 const char *path)
{
	char *own = invent_stem(revision, update, false),
	     *shared = invent_stem(revision, update, true);
	bool has = ownership_is_named(revision->path, path, own) ||
		   ownership_is_named(revision->path, path, shared);

	free(shared);
	free(own);
	return has;
}

/* NumPy's own files are often of a wider type than the buffer. */
static bool has_own_type(const struct buffer_update *update, const char *path)
{
	const struct type *type = update->found->values.type;
	struct array array = {0};
	char *error = NULL;
	bool has = type->fields || (npy_map(path, LIMIT_LOADED, &array, &error) == 0 &&
				    array.type->leaves->scalar == type->leaves->scalar);

	large_free(array.data);
	free(error);
	return has;
}

static bool holds_numbers(const struct buffer_update *update)
{
	return update->old->values.data ||
	       data_file_holds_numbers(named_file(update), update->found->values.type);
}

/* Whether the file that the update names is there, and holds something else than values. */
static bool names_other_file(const struct buffer_update *update)
{
	struct stat status;

	return stat(named_file(update), &status) == 0 && status.st_size && !holds_numbers(update);
}

/* @return NULL if the file that the update names may be written, else why it is kept. */
static const char *find_obstacle(const struct entry *entry, const struct buffer_update *update,
				 const struct node *name)
{
	const struct revision *revision = entry->revision;
	const char *path = named_file(update);
	struct stat status;

	if (path_has_extension(path, ".npz"))
		return "is an archive";
	if (store_owns(path) || !peers_agree(entry, update))
		return NOT_ITS_OWN;
	if (lstat(path, &status) < 0)
		return NULL;
	if (!S_ISREG(status.st_mode) || status.st_nlink > 1)
		return NOT_ITS_OWN;

	bool is_listed = ownership_is_listed(entry->place.document, revision->path, path);

	if (!is_listed && names_other_file(update))
		return "holds something else than values";
	if (file_users_have_another(revision->users, path, revision->path, name))
		return NOT_ITS_OWN;
	if (!is_listed && status.st_size &&
	    !(has_own_name(revision, update, path) && has_own_type(update, path)))
		return "is not as record wrote it for this vector";
	return NULL;
}

static void draft_values(struct entry *entry, const struct buffer_update *update, const char *like)
{
	struct revision *revision = entry->revision;

	atomic_write_add_array(&revision->drafts, update->path, &update->found->values, like);
	if (!has_own_name(revision, update, update->path))
		ownership_list(entry->place.document, revision->path, update->path);
}

static bool draft_will_do(const struct draft *draft, const struct buffer_update *update)
{
	struct expectation drafted = *update->found;

	if (!draft->values)
		return false;
	drafted.values = *draft->values;
	return score_meets(&drafted, &update->found->values, false);
}

static void keep_name(struct entry *entry, struct place place, struct buffer_update *update)
{
	const struct node *name = place_get(place_follow(place, update->member->vector));
	struct atomic_write *drafts = &entry->revision->drafts;
	const char *path = named_file(update);

	if (!path || !node_get_text(name))
		return;

	const struct draft *draft = atomic_write_find(drafts, path);

	if (draft)
		update->obstacle = draft_will_do(draft, update) ? NULL : NOT_ITS_OWN;
	else
		update->obstacle = find_obstacle(entry, update, name);
	if (update->obstacle)
		return;
	update->path = xstrdup(path);
	if (!draft)
		draft_values(entry, update, path);
}

static bool is_taken(const struct revision *revision, const char *name)
{
	char *path = path_beside(revision->path, name);
	struct stat status;
	bool taken = lstat(path, &status) == 0 || atomic_write_find(&revision->drafts, path);

	free(path);
	return taken;
}

/* The user's file that a new one takes after; or NULL. */
static const char *find_example(const struct buffer_update *update)
{
	const char *path = named_file(update);

	if (!path || store_owns(path) || path_has_extension(path, ".npz"))
		return NULL;
	return names_other_file(update) ? NULL : path;
}

/* A file that stands in for one of the user's goes in the same folder, in the same format. */
static char *invent_name(const struct revision *revision, const struct buffer_update *update,
			 const char *example, bool is_shared)
{
	const char *old = example ? ownership_spell(revision->path, example) : "";
	const char *dot = strrchr(old, '.');
	const char *extension = dot && !strchr(dot, '/') ? dot : ".npy";
	char *stem = invent_stem(revision, update, is_shared);
	char *start = path_beside(old, stem);
	char *name = text_format("%s%s", start, extension);

	for (size_t n = 2; is_taken(revision, name); n++)
		text_replace(&name, "%s-%zu%s", start, n, extension);
	free(start);
	free(stem);
	return name;
}

static void use_new_file(struct entry *entry, struct place place, struct buffer_update *update)
{
	struct revision *revision = entry->revision;
	struct place own = entry_place_for(entry, place, update);
	bool is_shared = entry->count > 1 && place_equals(own, place);
	const char *example = find_example(update);
	char *name = invent_name(revision, update, example, is_shared);

	place_set(own, node_string(name));
	update->path = path_beside(revision->path, name);
	draft_values(entry, update, example);
	file_users_add(revision->users, update->path);
	for (size_t i = 0; is_shared && i < entry->count; i++) {
		if (&entry->updates[i] != update)
			text_replace(&entry->updates[i].path, "%s", update->path);
	}
	free(name);
}

static struct node *open_name(struct place place, const struct buffer_update *update)
{
	struct place at = place_follow(place, update->member->vector);

	if (!place_get(at))
		return NULL;
	return yaml_file_open_value(at.document, at.mapping, at.key);
}

static bool is_drafted(const struct revision *revision, size_t from, const struct node *name)
{
	for (size_t i = from; i < revision->n_drafted; i++) {
		if (revision->drafted[i] == name)
			return true;
	}
	return false;
}

/*
 * The text is tried out with the drafts' names in place of the files'. Where a name is a pattern,
 * the files that do not change need such a name too.
 */
static void mark_drafted(struct entry *entry, struct place place)
{
	struct revision *revision = entry->revision;
	size_t first = revision->n_drafted;

	for (size_t i = 0; i < entry->count; i++) {
		struct node *name =
			entry->updates[i].path ? open_name(place, &entry->updates[i]) : NULL;

		if (name && !is_drafted(revision, first, name))
			*PUSH(revision->drafted, revision->n_drafted) = name;
	}
	for (size_t i = 0; i < entry->count; i++) {
		const struct buffer_update *update = &entry->updates[i];

		if (!update->path && named_file(update) &&
		    is_drafted(revision, first, open_name(place, update)) &&
		    !atomic_write_find(&revision->drafts, named_file(update)))
			atomic_write_add_link(&revision->drafts, named_file(update));
	}
}

void data_files_write(struct entry *entry, struct place place)
{
	struct buffer_update *end = entry->updates + entry->count;

	for (struct buffer_update *update = entry->updates; update < end; update++) {
		if (update->is_stale)
			keep_name(entry, place, update);
	}
	for (struct buffer_update *update = entry->updates; update < end; update++) {
		if (update->is_stale && !update->path)
			use_new_file(entry, place, update);
	}
	mark_drafted(entry, place);
}
