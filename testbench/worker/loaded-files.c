#include "config.h"

#include "testbench/worker/loaded-files.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

struct shelved {
	char *path;
	struct vector_file file;
};

const struct vector *shelf_get(struct shelf *shelf, const char *path, size_t entry,
			       const char *name, char **error)
{
	if (!shelf->count || strcmp(shelf->files[shelf->count - 1].path, path) != 0) {
		struct shelved *fresh = PUSH(shelf->files, shelf->count);

		fresh->path = xstrdup(path);
		vector_file_load(path, shelf->load_flags, &fresh->file);
	}

	const struct vector_file *file = &shelf->files[shelf->count - 1].file;
	const struct vector *vector = entry < file->count ? file->entries[entry].vector : NULL;

	if (vector && strcmp(vector->name, name) == 0)
		return vector;
	text_replace(error,
		     "%s: it reads differently the second time; is it a pipe, or being written?",
		     path);
	return NULL;
}

static void drop_first(struct shelf *shelf, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		vector_file_clear(&shelf->files[i].file);
		free(shelf->files[i].path);
	}
	shelf->count -= count;
}

void shelf_keep_last(struct shelf *shelf)
{
	size_t last = shelf->count - 1;

	if (shelf->count > 1) {
		drop_first(shelf, last);
		shelf->files[0] = shelf->files[last];
	}
}

void shelf_clear(struct shelf *shelf)
{
	drop_first(shelf, shelf->count);
	free(shelf->files);
	shelf->files = NULL;
}
