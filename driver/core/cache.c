#include "config.h"

#include "driver/core/cache.h"

#include "driver/core/cache-key.h"
#include "driver/core/kernel.h"
#include "driver/core/query.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Raise it when an entry's layout, or the way of building, changes. */
#define FORMAT "clrig " PACKAGE_VERSION " entry 2"

/* The log follows, with its NUL, and then the binary. */
struct entry {
	uint64_t kernels; /* a hash of their descriptions */
	char log[];
};

/* Someone who works on the runtime builds it again and again under one version. */
static bool add_runtime(struct build_key *key, const struct clrig_device *device)
{
	static const cl_device_info facts[] = {CL_DEVICE_VERSION, CL_DRIVER_VERSION,
					       CL_DEVICE_EXTENSIONS};
	const void *dispatch_table = *(void *const *)device->entry.platform;
	struct stat file;
	Dl_info library;
	char *text;

	if (!dladdr(dispatch_table, &library) || stat(library.dli_fname, &file) < 0)
		return false;
	build_key_add_text(key, FORMAT);
	build_key_add_text(key, device->entry.name);
	build_key_add_text(key, library.dli_fname);
	build_key_add_number(key, (uint64_t)file.st_size);
	build_key_add_number(key, (uint64_t)file.st_mtime);
	for (size_t i = 0; i < sizeof(facts) / sizeof(*facts); i++) {
		if (core_query_device_text(device->entry.id, facts[i], &text) < 0)
			return false;
		build_key_add_text(key, text);
		free(text);
	}
	for (char **setting = environ; *setting; setting++) {
		if (strncmp(*setting, "POCL_", 5) == 0 &&
		    strncmp(*setting, "POCL_CACHE_DIR=", 15) != 0)
			build_key_add_text(key, *setting);
	}
	return true;
}

/*
 * Only for PoCL is it known what goes into a build. Those settings add options behind our back,
 * change its headers, or ask for no caching.
 */
static bool suits_cache(const struct clrig_device *device)
{
	const char *own_cache = getenv("POCL_KERNEL_CACHE");

	return strcmp(device->entry.platform_name, POCL_PLATFORM) == 0 &&
	       (device->entry.type & CL_DEVICE_TYPE_CPU) && !device->is_sub_device &&
	       !getenv("POCL_EXTRA_BUILD_FLAGS") && !getenv("POCL_BUILDING") &&
	       (!own_cache || own_cache[0] == '1');
}

char *core_cache_locate(const struct clrig_program *program, const char *options)
{
	const char *folder = secure_getenv(CLRIG_CACHE_VARIABLE);
	struct build_key key = {0};

	if (!folder || !*folder || strcmp(folder, "off") == 0 || !build_store_get_limit() ||
	    !suits_cache(program->device) || !add_runtime(&key, program->device) ||
	    !core_cache_key_add(&key, program, options))
		return NULL;
	return build_store_locate(folder, key);
}

enum clrig_cache_state clrig_program_get_cache_state(const struct clrig_program *program,
						     const char *options)
{
	char *path = core_cache_locate(program, options);
	enum clrig_cache_state state = CLRIG_CACHE_UNUSED;

	if (path)
		state = access(path, R_OK) == 0 ? CLRIG_CACHE_PRESENT : CLRIG_CACHE_ABSENT;
	free(path);
	return state;
}

static bool add_kernel(struct build_key *key, const struct clrig_program *program, const char *name)
{
	struct kernel *kernel;

	/* Not the program's own: a hit must leave a run with the same calls to make as a miss. */
	if (core_kernel_new(program->id, program->device->entry.id, name, &kernel) != 0)
		return false;

	const struct clrig_kernel_info *info = &kernel->info;

	build_key_add_text(key, name);
	build_key_add_number(key, info->n_parameters);
	build_key_add_number(key, info->max_group_size);
	build_key_add(key, info->required_group, sizeof(info->required_group));
	for (size_t i = 0; info->parameters && i < info->n_parameters; i++) {
		const struct clrig_parameter *parameter = &info->parameters[i];

		build_key_add_text(key, parameter->name);
		build_key_add_text(key, parameter->type);
		build_key_add_number(key, parameter->address);
		build_key_add_number(key, parameter->access);
		build_key_add_number(key, parameter->qualifiers);
	}
	core_kernel_free(kernel);
	return true;
}

/* A binary that tells less about its kernels than the source did would weaken the checks. */
static bool hash_kernels(const struct clrig_program *program, uint64_t *out)
{
	char *names = strdup(program->kernel_names), *rest = names;
	struct build_key key = {0};
	bool is_whole = names;

	for (const char *name; is_whole && (name = strsep(&rest, ";"));)
		is_whole = !*name || add_kernel(&key, program, name);
	*out = key.low;
	free(names);
	return is_whole;
}

static bool load_entry(struct clrig_program *program, const char *options,
		       const struct entry *entry, size_t size)
{
	const char *binary = entry->log + strlen(entry->log) + 1;
	size_t before = (size_t)(binary - (const char *)entry);
	struct clrig_program *loaded = NULL;
	uint64_t kernels;
	char *log = strdup(entry->log);
	/* PoCL reads the options again, for what to do with denormals. A link gets none. */
	bool is_good = log && before < size && clrig_program_new(program->device, &loaded) == 0 &&
		       clrig_program_add_binary(loaded, binary, size - before) == 0 &&
		       clrig_program_build(loaded,
					   core_program_is_linked(program) ? NULL : options) == 0 &&
		       hash_kernels(loaded, &kernels) && kernels == entry->kernels;

	if (is_good) {
		free(program->log);
		program->log = log;
		program->id = loaded->id;
		program->kernel_names = loaded->kernel_names;
		loaded->id = NULL;
		loaded->kernel_names = NULL;
	} else {
		free(log);
	}
	clrig_program_free(loaded);
	return is_good;
}

bool core_cache_load(struct clrig_program *program, const char *options, const char *path)
{
	size_t size = 0;
	struct entry *entry = build_store_read(path, build_store_get_limit(), &size);
	bool is_loaded =
		entry && size > sizeof(*entry) && load_entry(program, options, entry, size);

	free(entry);
	return is_loaded;
}

static void store_binary(const struct clrig_program *program, const void *binary,
			 size_t binary_size, const char *path)
{
	const char *log = clrig_program_get_log(program);
	size_t size = sizeof(struct entry) + strlen(log) + 1 + binary_size;
	struct entry *entry = malloc(size);

	if (entry && hash_kernels(program, &entry->kernels)) {
		memcpy(stpcpy(entry->log, log) + 1, binary, binary_size);
		build_store_write(path, build_store_get_limit(), entry, size);
	}
	free(entry);
}

void core_cache_store(struct clrig_program *program, const char *options, const char *path)
{
	char *path_now = core_cache_locate(program, options);
	void *binary;
	size_t size;

	if (path_now && strcmp(path_now, path) == 0 &&
	    clrig_program_get_binary(program, &binary, &size) == 0) {
		store_binary(program, binary, size, path);
		free(binary);
	}
	free(path_now);
}
