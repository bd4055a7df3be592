#include "config.h"

#include "testbench/layer/simulate/binary-sources.h"

#include "testbench/sim/runtime/build.h"
#include "util/build-store.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define STORE_BYTES ((size_t)64 << 20)
#define MAX_DEVICES 64

static char *locate(const void *binary, size_t size)
{
	const char *cache = getenv(SIM_CACHE_VARIABLE);
	struct build_key key = {0};
	char folder[PATH_MAX];

	if (!cache || snprintf(folder, sizeof(folder), "%s/sources", cache) >= PATH_MAX)
		return NULL;
	build_key_add(&key, binary, size);
	return build_store_locate(folder, key);
}

void binary_sources_store(const struct call *call, const struct recipe *recipe)
{
	const struct clGetProgramInfo_args *args = &call->asked.clGetProgramInfo;
	unsigned char *const *binaries = args->value;
	size_t sizes[MAX_DEVICES] = {0}, size;
	char *packed = recipe_pack(recipe, &size);

	ASK(clGetProgramInfo, args->program, CL_PROGRAM_BINARY_SIZES, sizes);
	for (size_t i = 0; size && i < MAX_DEVICES && i < args->size / sizeof(*binaries); i++) {
		char *path = sizes[i] && binaries[i] ? locate(binaries[i], sizes[i]) : NULL;

		if (path)
			build_store_write(path, STORE_BYTES, packed, size);
		free(path);
	}
	free(packed);
}

void binary_sources_recall(const struct program *program, struct recipe *recipe)
{
	char *packed = NULL;
	size_t size = 0;

	for (size_t i = 0; !packed && i < program->n_binaries; i++) {
		char *path = locate(program->binaries[i].data, program->binaries[i].size);

		packed = path ? build_store_read(path, STORE_BYTES, &size) : NULL;
		free(path);
	}
	if (packed)
		recipe_unpack(recipe, packed, size, program->object.stack);
	free(packed);
}
