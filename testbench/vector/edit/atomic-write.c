#include "config.h"

#include "testbench/vector/edit/atomic-write.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/import/data-file.h"
#include "testbench/vector/import/npy.h"
#include "testbench/vector/import/number-write.h"
#include "testbench/vector/paths.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *atomic_write_name(const char *path)
{
	const char *base = base_name(path);

	return text_format("%.*s.draft-%d.%s", (int)(base - path), path, getpid(), base);
}

static void fail(struct atomic_write *drafts, const char *path)
{
	drafts->error = text_format("cannot write %s: %s", path, strerror(errno));
}

/* @return the name to write the draft under; NULL after a failure. */
static char *begin(struct atomic_write *drafts, struct draft draft, const char *path)
{
	char *dir = path_dir(path);
	bool is_protected = !draft.is_link && access(path, F_OK) == 0 && access(path, W_OK) < 0;

	if (!drafts->error && (is_protected || file_make_dirs(dir) < 0))
		fail(drafts, path);
	free(dir);
	if (drafts->error)
		return NULL;
	draft.path = xstrdup(path);
	*PUSH(drafts->items, drafts->count) = draft;
	return atomic_write_name(path);
}

/* Gives the draft the permissions of the file that it replaces, and sees it onto the disk. */
static int settle(const char *name, const char *path)
{
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	struct stat old;

	if (fd < 0)
		return -1;

	int rc = stat(path, &old) == 0 && fchmod(fd, old.st_mode & 0777) < 0 ? -1 : fsync(fd);

	close(fd);
	return rc;
}

static void add_bytes(struct atomic_write *drafts, struct draft draft, const char *path,
		      const void *data, size_t size)
{
	char *name = begin(drafts, draft, path);

	if (name && (file_write(name, data, size) < 0 || settle(name, path) < 0))
		fail(drafts, path);
	free(name);
}

void atomic_write_add_bytes(struct atomic_write *drafts, const char *path, const void *data,
			    size_t size)
{
	add_bytes(drafts, (struct draft){0}, path, data, size);
}

static void add_npy(struct atomic_write *drafts, const char *path, const struct array *array)
{
	char *name = begin(drafts, (struct draft){.values = array}, path);
	char *error = NULL;

	if (name && (npy_write(name, array, &error) < 0 || settle(name, path) < 0))
		fail(drafts, path);
	free(error);
	free(name);
}

/* A byte-order mark of UTF-8 stays, since spreadsheets need it. */
static char *read_layout(const char *path)
{
	char *error = NULL;
	size_t size = 0;
	char *text = path ? regular_file_read(path, LIMIT_LOADED, &size, &error) : NULL;

	if (text && strlen(text) != size)
		text = text_decode(text, &size, &error);
	free(error);
	return text;
}

static void add_table(struct atomic_write *drafts, const char *path, const struct array *array,
		      const char *like)
{
	size_t size = 0;
	char *old = read_layout(like);
	char *text = number_text_write(array, data_file_get_separator(path), old, &size);

	add_bytes(drafts, (struct draft){.values = array}, path, text, size);
	free(text);
	free(old);
}

void atomic_write_add_array(struct atomic_write *drafts, const char *path,
			    const struct array *array, const char *like)
{
	if (path_has_extension(path, ".npy"))
		add_npy(drafts, path, array);
	else if (data_file_get_separator(path))
		add_table(drafts, path, array, like);
	else
		add_bytes(drafts, (struct draft){.values = array}, path, array->data,
			  array_bytes(array));
}

void atomic_write_add_link(struct atomic_write *drafts, const char *path)
{
	char *name = begin(drafts, (struct draft){.is_link = true}, path);

	if (name && symlink(base_name(path), name) < 0)
		fail(drafts, name);
	free(name);
}

const struct draft *atomic_write_find(const struct atomic_write *drafts, const char *path)
{
	char *wanted = path_normalize(path);
	const struct draft *found = NULL;

	for (size_t i = 0; i < drafts->count && !found; i++) {
		if (strcmp(base_name(drafts->items[i].path), base_name(path)) != 0)
			continue;

		char *known = path_normalize(drafts->items[i].path);

		found = strcmp(known, wanted) == 0 ? &drafts->items[i] : NULL;
		free(known);
	}
	free(wanted);
	return found;
}

void atomic_write_retract(struct atomic_write *drafts)
{
	char *path = drafts->items[--drafts->count].path;
	char *name = atomic_write_name(path);

	unlink(name);
	free(name);
	free(path);
}

void atomic_write_commit(struct atomic_write *drafts)
{
	for (size_t i = 0; i < drafts->count && !drafts->error; i++) {
		const struct draft *draft = &drafts->items[i];
		char *name = atomic_write_name(draft->path);

		if (!draft->is_link && rename(name, draft->path) < 0)
			fail(drafts, draft->path);
		free(name);
	}
}

void atomic_write_clear(struct atomic_write *drafts)
{
	while (drafts->count)
		atomic_write_retract(drafts);
	free(drafts->items);
	free(drafts->error);
	*drafts = (struct atomic_write){0};
}
