#include "config.h"

#include "testbench/commands/capture/blob-arrays.h"

#include "testbench/vector/edit/yaml-values.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE_BYTES ((size_t)4 << 20)

static void *map_file(const char *path, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return NULL;

	void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	close(fd);
	return mapping == MAP_FAILED ? NULL : mapping;
}

/* vector_write() refers to raw bytes that it finds in place, and otherwise writes a copy. */
static void put_in_place(const struct workspace *workspace, struct blob blob, const char *path)
{
	char *place = text_format("%s/data/%s.bin", workspace->folder, blob_name(blob).text);

	(void)!link(path, place);
	free(place);
}

void contents_load(struct workspace *workspace, struct blob blob, struct array *array)
{
	if (!blob_exists(blob) || array_bytes(array) < LARGE_BYTES) {
		array->data = workspace_read(workspace, blob, NULL);
		return;
	}

	char *path = workspace_locate(workspace, blob);

	array->data = map_file(path, array_bytes(array));
	if (!array->data)
		workspace_fail(workspace, path);
	else if (!values_are_constant(array))
		put_in_place(workspace, blob, path);
	free(path);
}

static void unload(struct array *array)
{
	if (array->data && array_bytes(array) >= LARGE_BYTES)
		munmap(array->data, array_bytes(array));
	else
		free(array->data);
	array->data = NULL;
}

void contents_unload(struct vector *vector)
{
	for (size_t i = 0; i < vector->n_buffers; i++)
		unload(&vector->buffers[i].array);
	for (size_t i = 0; i < vector->n_expectations; i++)
		unload(&vector->expectations[i].values);
}
