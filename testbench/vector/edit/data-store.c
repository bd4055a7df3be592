#include "config.h"

#include "testbench/vector/edit/data-store.h"

#include "testbench/vector/import/npy.h"
#include "testbench/vector/paths.h"
#include "util/digest.h"
#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define FOLDER "data"
#define HASH_DIGITS 32

void store_fail(struct store *store, int cause, const char *format, ...)
{
	va_list args;

	if (store->error)
		return;
	va_start(args, format);
	store->error = text_vformat(format, args);
	va_end(args);
	store->cause = cause;
}

static struct node *name_for(const void *data, size_t size, uint64_t seed, const char *extension)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);

	return node_plain(FOLDER "/%016" PRIx64 "%016" PRIx64 "%s", hash.high64, hash.low64,
			  extension);
}

/* @return the path to write @p name at, in a folder that exists; NULL if there is no need. */
static char *path_if_missing(struct store *store, const char *name)
{
	char *path = path_beside(store->vector_path, name);

	if (store->error || access(path, F_OK) == 0) {
		free(path);
		return NULL;
	}

	char *dir = path_dir(path);

	if (file_make_dirs(dir) < 0)
		store_fail(store, errno, "%s: %s", dir, strerror(errno));
	free(dir);
	return path;
}

static void put_bytes(struct store *store, const char *name, const void *data, size_t size)
{
	char *path = path_if_missing(store, name);

	if (path && file_write(path, data, size) < 0)
		store_fail(store, errno, "%s: %s", path, strerror(errno));
	free(path);
}

struct node *store_bytes(struct store *store, const void *data, size_t size, const char *extension)
{
	struct node *name = name_for(data, size, 0, extension);

	put_bytes(store, name->text, data, size);
	return name;
}

/* Of all that a .npy file says besides the values. */
static uint64_t hash_layout(const struct array *array)
{
	const struct type *type = array->type;
	size_t rank = array->rank > 1 ? array->rank : 0;
	uint64_t hash = XXH3_64bits(array->shape, rank * sizeof(array->shape[0]));

	for (size_t i = 0; i < type->n_leaves; i++) {
		hash = digest_text(hash, type_of(type->leaves[i].scalar, 1)->name);
		hash = digest_text(hash, type->leaves[i].path);
	}
	return hash;
}

/* NULL unless the folder has the array's bytes as they are. */
static struct node *find_raw(const struct store *store, const struct array *array)
{
	struct node *name = name_for(array->data, array_bytes(array), 0, ".bin");
	char *path = path_beside(store->vector_path, name->text);

	if (access(path, F_OK) < 0) {
		node_free(name);
		name = NULL;
	}
	free(path);
	return name;
}

struct node *store_array(struct store *store, const struct array *array)
{
	struct node *name = find_raw(store, array);

	if (name)
		return name;
	name = name_for(array->data, array_bytes(array), hash_layout(array), ".npy");

	char *path = path_if_missing(store, name->text);
	char *error = NULL;

	if (path && npy_write(path, array, &error) < 0)
		store_fail(store, errno, "%s", error);
	free(error);
	free(path);
	return name;
}

/* Shortens @p root, a folder's path with its final slash, until @p path lies below it. */
static void widen(char *root, const char *path)
{
	while (!text_starts_with(path, root)) {
		root[strlen(root) - 1] = '\0';
		strrchr(root, '/')[1] = '\0';
	}
}

static char *folder_prefix(const char *dir)
{
	char *normal = path_normalize(dir);
	char *prefix = text_format("%s%s", normal, text_ends_with(normal, "/") ? "" : "/");

	free(normal);
	return prefix;
}

/* The length of the path of the deepest folder that holds the include folders and the files. */
static size_t find_root(const struct vector_program *program, const struct includes *includes)
{
	char *root = folder_prefix(includes->files[0].path);

	for (size_t i = 0; i < includes->count; i++)
		widen(root, includes->files[i].path);
	for (size_t i = 0; i < program->n_include_dirs; i++) {
		char *prefix = folder_prefix(program->include_dirs[i]);

		widen(root, prefix);
		free(prefix);
	}

	size_t length = strlen(root) - 1;

	free(root);
	return length;
}

static void put_below(struct store *store, const char *folder, const char *path, const char *text)
{
	char *name = text_format("%s%s", folder, path);

	put_bytes(store, name, text, strlen(text));
	free(name);
}

static void copy_includes(struct store *store, const struct vector_program *program,
			  const struct includes *includes, struct node *list)
{
	size_t root = find_root(program, includes);
	uint64_t hash = 0;

	for (const struct included_file *file = includes->files;
	     file < includes->files + includes->count; file++)
		hash = digest_text(digest_text(hash, file->path + root), file->text);

	struct node *folder = name_for(&hash, sizeof(hash), 0, "");

	for (size_t i = 0; i < includes->count; i++)
		put_below(store, folder->text, includes->files[i].path + root,
			  includes->files[i].text);
	for (size_t i = 0; i < program->n_include_dirs; i++) {
		char *prefix = folder_prefix(program->include_dirs[i]);

		node_append(list, node_plain("%s%s", folder->text, prefix + root));
		/* "../x.h" needs the folder even when empty, and git would drop it then. */
		text_append(&prefix, ".keep");
		put_below(store, folder->text, prefix + root, "");
		free(prefix);
	}
	node_free(folder);
}

/* @return the include folders as the vector spells them, if all are in the store; else NULL. */
static struct node *list_stored_folders(const struct store *store,
					const struct vector_program *program)
{
	struct node *list = node_new(NODE_LIST, STYLE_FLOW);
	char *folder = path_beside(store->vector_path, FOLDER);
	char *prefix = folder_prefix(folder);

	for (size_t i = 0; list && i < program->n_include_dirs; i++) {
		char *dir = folder_prefix(program->include_dirs[i]);

		if (text_starts_with(dir, prefix)) {
			node_append(list, node_plain(FOLDER "/%s", dir + strlen(prefix)));
		} else {
			node_free(list);
			list = NULL;
		}
		free(dir);
	}
	free(prefix);
	free(folder);
	return list;
}

struct node *store_includes(struct store *store, const struct vector_program *program,
			    const struct includes *includes)
{
	struct node *list = list_stored_folders(store, program);

	if (list)
		return list;
	list = node_new(NODE_LIST, STYLE_FLOW);
	if (includes->count)
		copy_includes(store, program, includes, list);
	for (size_t i = 0; includes->incomplete && i < program->n_include_dirs; i++)
		node_append(list, node_string(program->include_dirs[i]));
	return list;
}

bool store_owns(const char *path)
{
	char *stem = path_stem(path);
	bool owned = strlen(stem) == HASH_DIGITS && strspn(stem, "0123456789abcdef") == HASH_DIGITS;

	free(stem);
	return owned;
}
