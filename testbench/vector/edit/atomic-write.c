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

static void fail(struct atomic_write *atomic_write, const char *path)
{
	atomic_write->error = text_format("cannot write %s: %s", path, strerror(errno));
}

/* @return the name to write the draft under; NULL after a failure. */
static char *begin(struct atomic_write *atomic_write, struct draft draft, const char *path)
{
	char *dir = path_dir(path);
	bool is_protected = !draft.is_link && access(path, F_OK) == 0 && access(path, W_OK) < 0;

	if (!atomic_write->error && (is_protected || file_make_dirs(dir) < 0))
		fail(atomic_write, path);
	free(dir);
	if (atomic_write->error)
		return NULL;
	draft.path = xstrdup(path);
	*PUSH(atomic_write->items, atomic_write->count) = draft;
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

static void add_bytes(struct atomic_write *atomic_write, struct draft draft, const char *path,
		      const void *data, size_t size)
{
	char *name = begin(atomic_write, draft, path);

	if (name && (file_write(name, data, size) < 0 || settle(name, path) < 0))
		fail(atomic_write, path);
	free(name);
}

void atomic_write_add_bytes(struct atomic_write *atomic_write, const char *path, const void *data,
			    size_t size)
{
	add_bytes(atomic_write, (struct draft){0}, path, data, size);
}

static void add_npy(struct atomic_write *atomic_write, const char *path, const struct array *array)
{
	char *name = begin(atomic_write, (struct draft){.values = array}, path);
	char *error = NULL;

	if (name && (npy_write(name, array, &error) < 0 || settle(name, path) < 0))
		fail(atomic_write, path);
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

static void add_table(struct atomic_write *atomic_write, const char *path,
		      const struct array *array, const char *like)
{
	size_t size = 0;
	char *old = read_layout(like);
	char *text = number_text_write(array, data_file_get_separator(path), old, &size);

	add_bytes(atomic_write, (struct draft){.values = array}, path, text, size);
	free(text);
	free(old);
}

void atomic_write_add_array(struct atomic_write *atomic_write, const char *path,
			    const struct array *array, const char *like)
{
	if (path_has_extension(path, ".npy"))
		add_npy(atomic_write, path, array);
	else if (data_file_get_separator(path))
		add_table(atomic_write, path, array, like);
	else
		add_bytes(atomic_write, (struct draft){.values = array}, path, array->data,
			  array_bytes(array));
}

void atomic_write_add_link(struct atomic_write *atomic_write, const char *path)
{
	char *name = begin(atomic_write, (struct draft){.is_link = true}, path);

	if (name && symlink(base_name(path), name) < 0)
		fail(atomic_write, name);
	free(name);
}

const struct draft *atomic_write_find(const struct atomic_write *atomic_write, const char *path)
{
	char *wanted = path_normalize(path);
	const struct draft *found = NULL;

	for (size_t i = 0; i < atomic_write->count && !found; i++) {
		if (strcmp(base_name(atomic_write->items[i].path), base_name(path)) != 0)
			continue;

		char *known = path_normalize(atomic_write->items[i].path);

		found = strcmp(known, wanted) == 0 ? &atomic_write->items[i] : NULL;
		free(known);
	}
	free(wanted);
	return found;
}

void atomic_write_retract(struct atomic_write *atomic_write)
{
	char *path = atomic_write->items[--atomic_write->count].path;
	char *name = atomic_write_name(path);

	unlink(name);
	free(name);
	free(path);
}

void atomic_write_commit(struct atomic_write *atomic_write)
{
	for (size_t i = 0; i < atomic_write->count && !atomic_write->error; i++) {
		const struct draft *draft = &atomic_write->items[i];
		char *name = atomic_write_name(draft->path);

		if (!draft->is_link && rename(name, draft->path) < 0)
			fail(atomic_write, draft->path);
		free(name);
	}
}

void atomic_write_clear(struct atomic_write *atomic_write)
{
	while (atomic_write->count)
		atomic_write_retract(atomic_write);
	free(atomic_write->items);
	free(atomic_write->error);
	*atomic_write = (struct atomic_write){0};
}
