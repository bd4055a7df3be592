#include "config.h"

#include "testbench/commands/record/ownership.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/edit/atomic-write.h"
#include "testbench/vector/edit/yaml-file.h"
#include "util/digest.h"
#include "util/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KEY "recorded"

const char *ownership_spell(const char *file, const char *path)
{
	const char *slash = strrchr(file, '/');
	size_t length = slash ? (size_t)(slash + 1 - file) : 0;

	return strncmp(path, file, length) == 0 ? path + length : path;
}

bool ownership_is_named(const char *file, const char *path, const char *stem)
{
	const char *name = ownership_spell(file, path);

	if (strchr(name, '/') || !text_starts_with(name, stem))
		return false;
	name += strlen(stem);
	if (*name == '-' && strspn(name + 1, "0123456789"))
		name += 1 + strspn(name + 1, "0123456789");
	return strcmp(name, ".npy") == 0;
}

/* The vector file's name is part of it, so that a copy of a vector does not own the same files. */
static char *make_digest(const char *file, const char *contents)
{
	char *stem = path_stem(file);
	uint64_t digest = digest_text(0, stem);

	free(stem);
	return file_digest(contents, LIMIT_LOADED, &digest)
		       ? text_format("xxh3:%016" PRIx64, digest)
		       : NULL;
}

bool ownership_is_listed(const struct node *document, const char *file, const char *path)
{
	const struct node *listed = node_get(node_get(document, KEY), ownership_spell(file, path));
	char *digest = listed ? make_digest(file, path) : NULL;
	bool holds = digest && text_equal(digest, node_get_text(listed));

	free(digest);
	return holds;
}

void ownership_list(struct node *document, const char *file, const char *path)
{
	char *draft = atomic_write_name(path), *digest = make_digest(file, draft);

	if (digest)
		yaml_file_set(document,
			      yaml_file_open_mapping(document, document, KEY, STYLE_BLOCK),
			      ownership_spell(file, path), node_string(digest));
	free(digest);
	free(draft);
}
