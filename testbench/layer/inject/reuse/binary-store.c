#include "config.h"

#include "testbench/layer/inject/reuse/binary-store.h"

#include "testbench/protocol/journal-format.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool make_path(char path[PATH_MAX], uint64_t key, const char *suffix)
{
	const char *folder = getenv(JOURNAL_FOLDER_VARIABLE);

	return folder &&
	       snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%s", folder, key, suffix) < PATH_MAX;
}

/* A worker may die at any moment, so the file gets its name only once it is whole. */
void binary_store_put(uint64_t key, const unsigned char *binary, size_t size)
{
	char draft[PATH_MAX], path[PATH_MAX];
	bool has_names = make_path(draft, key, ".part") && make_path(path, key, ".binary");
	FILE *file = has_names ? fopen(draft, "wxe") : NULL;

	if (!file)
		return;

	bool is_whole = fwrite(binary, size, 1, file) == 1;

	if (fclose(file) != 0 || !is_whole || rename(draft, path) != 0)
		remove(draft);
}

unsigned char *binary_store_get(uint64_t key, size_t *size)
{
	char path[PATH_MAX];
	FILE *file = make_path(path, key, ".binary") ? fopen(path, "re") : NULL;
	struct stat status;

	if (!file)
		return NULL;
	*size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;

	unsigned char *binary = *size ? malloc(*size) : NULL;

	if (binary && fread(binary, *size, 1, file) != 1) {
		free(binary);
		binary = NULL;
	}
	fclose(file);
	return binary;
}
