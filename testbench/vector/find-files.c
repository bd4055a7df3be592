/* Finding the vector files below a folder. */
#include "config.h"

#include "testbench/vector/load.h"

#include "testbench/vector/import/intercept.h"
#include "testbench/vector/import/piglit.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct walk {
	struct vector_files *files;
	size_t n_found;
	json_t *folders; /* those entered, which links may lead to again */
};

/* Adds a name in a folder to @p set. @return whether it is new there */
static bool add_to_set(json_t *set, const struct stat *folder, const char *name)
{
	char *key = text_format("%ju:%ju/%s", (uintmax_t)folder->st_dev, (uintmax_t)folder->st_ino,
				name);
	bool is_new = !json_object_get(set, key);

	json_object_set_new_nocheck(set, key, json_null());
	free(key);
	return is_new;
}

/* A file is the same when its name and folder are, since its paths start from that folder. */
static void add_path(struct walk *walk, const char *path)
{
	struct vector_files *files = walk->files;
	char *dir = path_dir(path);
	struct stat folder;

	walk->n_found++;
	if (!files->listed)
		files->listed = must(json_object());
	if (stat(dir, &folder) < 0 || add_to_set(files->listed, &folder, basename(path)))
		*PUSH(files->paths, files->count) = xstrdup(path);
	free(dir);
}

static bool may_hold_vectors(const char *path)
{
	char *text, *error = NULL;
	size_t size;
	bool may;

	if (!path_has_extension(path, ".cl"))
		return path_has_extension(path, ".yaml") || path_has_extension(path, ".yml") ||
		       path_has_extension(path, ".program_test") ||
		       path_has_extension(path, ".sim");
	text = text_file_read(path, &size, &error);
	may = !text || piglit_has_header(text);
	free(text);
	free(error);
	return may;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Unlike alphasort(), the same in every locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int walk_folder(struct walk *walk, const char *path, const struct stat *info);

/* What cannot be looked into is listed, so that loading it tells the user why. */
static void visit(struct walk *walk, const char *path)
{
	struct stat info;
	bool wanted;

	if (stat(path, &info) < 0)
		wanted = (errno != ENOENT && errno != ELOOP) || may_hold_vectors(path);
	else if (S_ISDIR(info.st_mode))
		wanted = walk_folder(walk, path, &info) < 0;
	else
		wanted = may_hold_vectors(path);
	if (wanted)
		add_path(walk, path);
}

static char *path_below(const char *folder, const char *name)
{
	return text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

/* All that such a folder holds makes one vector. */
static bool add_if_capture(struct walk *walk, const char *folder)
{
	char *path = path_below(folder, INTERCEPT_FILE);
	bool is_capture = intercept_is_capture(path);

	if (is_capture)
		add_path(walk, path);
	free(path);
	return is_capture;
}

static int walk_folder(struct walk *walk, const char *path, const struct stat *info)
{
	struct dirent **entries;
	int count;

	if (!add_to_set(walk->folders, info, "") || add_if_capture(walk, path))
		return 0;
	count = scandir(path, &entries, is_visible, by_name);
	if (count < 0)
		return -1;
	for (int i = 0; i < count; i++) {
		char *child = path_below(path, entries[i]->d_name);

		visit(walk, child);
		free(child);
		free(entries[i]);
	}
	free((void *)entries);
	return 0;
}

int vector_files_find(struct vector_files *files, const char *path, char **error)
{
	struct walk walk = {files, 0, must(json_object())};
	struct stat info;
	int rc = access(path, R_OK) < 0 ? -1 : stat(path, &info);

	if (rc == 0 && S_ISDIR(info.st_mode))
		rc = walk_folder(&walk, path, &info);
	else if (rc == 0)
		add_path(&walk, path);
	if (rc < 0)
		text_replace(error, "%s: %m", path);
	else if (!walk.n_found)
		rc = FAIL(error, "%s: no vector files in this folder", path);
	json_decref(walk.folders);
	return rc;
}

void vector_files_clear(struct vector_files *files)
{
	for (size_t i = 0; i < files->count; i++)
		free(files->paths[i]);
	free((void *)files->paths);
	json_decref(files->listed);
	*files = (struct vector_files){0};
}
