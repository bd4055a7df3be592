#include "config.h"

#include "testbench/commands/stress/drawn/keep.h"

#include "testbench/vector/edit/atomic-write.h"
#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/paths.h"
#include "util/digest.h"
#include "util/file.h"
#include "util/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *add_heading(const struct kept *kept, const char *text)
{
	return text_format(
		"# clrig stress --keep replaces this file, unless it has been edited (%016" PRIx64
		")\n%s",
		digest_text(kept->identity, text), text);
}

static bool is_own(const struct kept *kept, const char *path)
{
	struct stat file;
	bool may_be = text_starts_with(path, kept->stem) && lstat(path, &file) == 0 &&
		      S_ISREG(file.st_mode);
	char *text = may_be ? file_read(path, LIMIT_TEXT_FILE, NULL) : NULL;
	const char *line_end = text ? strchr(text, '\n') : NULL;
	char *original = line_end ? add_heading(kept, line_end + 1) : NULL;
	bool is_unchanged = original && strcmp(original, text) == 0;

	free(original);
	free(text);
	return is_unchanged;
}

static void add_file(struct kept *kept, const char *path)
{
	struct vector_file file;
	struct recipe recipe;

	*PUSH(kept->paths, kept->n_paths) = xstrdup(path);
	vector_file_load(path, LOAD_MAPPED, &file);

	const struct vector *vector = file.entries->vector;
	json_t *json =
		json_loads(json_get_text(vector ? vector->origin : NULL, "recipe") ?: "", 0, NULL);

	if (recipe_from_json(&recipe, json))
		*PUSH(kept->recipes, kept->n_recipes) = recipe;
	json_decref(json);
	vector_file_clear(&file);
}

int kept_open(struct kept *kept, const char *folder, const char *file, const char *name,
	      char **error)
{
	char *real_folder = file_make_dirs(folder) < 0 ? NULL : realpath(folder, NULL);

	*kept = (struct kept){.folder = folder};
	if (!real_folder || access(real_folder, W_OK) < 0) {
		text_replace(error, "%s: %s", folder, strerror(errno));
		free(real_folder);
		return -1;
	}

	char *real_file = realpath(file, NULL) ?: path_absolute(file), *no_vectors = NULL;
	struct vector_files files = {0};

	kept->stem = text_format("%s/%s-", real_folder, name);
	kept->source = path_relative(real_file, real_folder);
	kept->identity = digest_text(digest_text(0, kept->source), name);
	vector_files_find(&files, real_folder, &no_vectors);
	for (size_t i = 0; i < files.count; i++) {
		if (is_own(kept, files.paths[i]))
			add_file(kept, files.paths[i]);
	}
	vector_files_clear(&files);
	free(no_vectors);
	free(real_file);
	free(real_folder);
	return 0;
}

void kept_clear(struct kept *kept)
{
	for (size_t i = 0; i < kept->n_paths; i++)
		free(kept->paths[i]);
	free((void *)kept->paths);
	free(kept->recipes);
	free(kept->source);
	free(kept->stem);
}

/* The next path after number *number that is free, or that it may replace. */
static char *choose_path(const struct kept *kept, size_t *number)
{
	char *path = NULL;
	struct stat file;

	do
		text_replace(&path, "%s%02zu.yaml", kept->stem, ++*number);
	while (lstat(path, &file) == 0 && !is_own(kept, path));
	return path;
}

static void describe_origin(const struct kept *kept, const struct recipe *recipe,
			    struct vector *vector)
{
	json_t *json = recipe_to_json(recipe);
	char *text = must(json_dumps(json, JSON_COMPACT));

	json_decref(vector->origin);
	vector->origin = json_pack("{s:o, s:o, s:s}", "drawn_from", json_text(kept->source), "vary",
				   vector_list_variables(vector), "recipe", text);
	json_decref(json);
	free(text);
}

static void add_draft(const struct kept *kept, struct atomic_write *drafts, const char *path,
		      const struct vector *vector)
{
	char *draft = atomic_write_name(path), *text = NULL;

	if (vector_write(draft, vector, &drafts->error) == 0) {
		text = file_read(draft, SIZE_MAX, NULL);
		if (!text)
			text_replace(&drafts->error, "%s: %s", draft, strerror(errno));
		unlink(draft);
	}

	char *whole = text ? add_heading(kept, text) : NULL;

	if (whole)
		atomic_write_add_bytes(drafts, path, whole, strlen(whole));
	free(whole);
	free(text);
	free(draft);
}

int kept_replace(struct kept *kept, const struct recipe_pool *pool, size_t count,
		 struct oracle *oracle, struct model_error *error)
{
	struct atomic_write drafts = {0};
	struct findings warnings = {0};
	json_t *written = must(json_object());
	int rc = 0;

	error->trouble = TROUBLE_INPUT;
	for (size_t i = 0, number = 0; rc == 0 && !drafts.error && i < count; i++) {
		struct recipe recipe = pool->items[i];
		struct vector *vector = recipe_make(&recipe, pool->template, &error->message);
		char *path = choose_path(kept, &number);

		rc = vector ? oracle_complete(oracle, 0, vector, &warnings, error) : -1;
		if (rc == 0) {
			text_append(&vector->name, "-%02zu", number);
			vector->program.paths = PATHS_RELATIVE;
			describe_origin(kept, &recipe, vector);
			add_draft(kept, &drafts, path, vector);
			json_object_set_new_nocheck(written, path, json_true());
		}
		vector_free(vector);
		free(path);
	}
	if (rc == 0)
		atomic_write_commit(&drafts);
	if (drafts.error) {
		error->trouble = TROUBLE_MACHINE;
		rc = FAIL(&error->message, "cannot keep the vectors: %s", drafts.error);
	}
	for (size_t i = 0; rc == 0 && i < kept->n_paths; i++) {
		if (!json_object_get(written, kept->paths[i]) && is_own(kept, kept->paths[i]))
			unlink(kept->paths[i]);
	}
	json_decref(written);
	findings_clear(&warnings);
	atomic_write_clear(&drafts);
	return rc;
}
