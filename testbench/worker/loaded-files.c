#include "config.h"

#include "testbench/worker/loaded-files.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

struct loaded_file {
	char *path;
	struct vector_file file;
};

const struct vector *loaded_files_get(struct loaded_files *loaded_files, const char *path,
				      size_t entry, const char *name, char **error)
{
	if (!loaded_files->count ||
	    strcmp(loaded_files->files[loaded_files->count - 1].path, path) != 0) {
		struct loaded_file *fresh = PUSH(loaded_files->files, loaded_files->count);

		fresh->path = xstrdup(path);
		vector_file_load_start(path, loaded_files->load_flags,
				       loaded_files->is_for_one ? entry + 1 : SIZE_MAX,
				       &fresh->file);
	}

	const struct vector_file *file = &loaded_files->files[loaded_files->count - 1].file;

	/* With other flags, the vectors before it may take more or fewer entries. */
	for (size_t i = 0; i < file->count; i++) {
		const struct vector *vector = file->entries[(entry + i) % file->count].vector;

		if (vector && strcmp(vector->name, name) == 0)
			return vector;
	}
	text_replace(error, "%s: " LOAD_READS_DIFFERENTLY, path);
	return NULL;
}

static void drop_first(struct loaded_files *loaded_files, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		vector_file_clear(&loaded_files->files[i].file);
		free(loaded_files->files[i].path);
	}
	loaded_files->count -= count;
}

void loaded_files_keep_last(struct loaded_files *loaded_files)
{
	size_t last = loaded_files->count - 1;

	if (loaded_files->count > 1) {
		drop_first(loaded_files, last);
		loaded_files->files[0] = loaded_files->files[last];
	}
}

void loaded_files_clear(struct loaded_files *loaded_files)
{
	drop_first(loaded_files, loaded_files->count);
	free(loaded_files->files);
	loaded_files->files = NULL;
}
