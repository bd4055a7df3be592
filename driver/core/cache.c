#include "config.h"

#include "driver/core/cache.h"

#include "driver/core/cache-folder.h"
#include "driver/core/cache-key.h"
#include "driver/core/heap.h"
#include "driver/core/kernel.h"
#include "driver/core/query.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL /* so that the library needs nothing but OpenCL */
#include <xxhash.h>

/* Raise it when an entry's layout, or the way of building, changes. */
#define FORMAT "clrig " PACKAGE_VERSION " entry 1"

/* The log follows, with its NUL, and then the binary. */
struct entry {
	uint64_t checksum; /* of the rest, and of the entry's name */
	uint64_t kernels;  /* a hash of their descriptions */
	char log[];
};

struct sheet {
	FILE *out;
	char *text;
	size_t size;
};

static bool sheet_open(struct sheet *sheet)
{
	sheet->out = open_memstream(&sheet->text, &sheet->size);
	return sheet->out;
}

/* Releases the sheet. @return whether @p hash covers all that was written */
static bool sheet_close(struct sheet *sheet, XXH128_hash_t *hash)
{
	bool is_whole = !ferror(sheet->out);

	is_whole &= fclose(sheet->out) == 0;
	*hash = XXH3_128bits(sheet->text, is_whole ? sheet->size : 0);
	free(sheet->text);
	return is_whole;
}

/* Someone who works on the runtime builds it again and again under one version. */
static bool write_runtime(const struct clrig_device *device, FILE *out)
{
	static const cl_device_info facts[] = {CL_DEVICE_VERSION, CL_DRIVER_VERSION,
					       CL_DEVICE_EXTENSIONS};
	const void *dispatch_table = *(void *const *)device->entry.platform;
	struct stat file;
	Dl_info library;
	char *text;

	if (!dladdr(dispatch_table, &library) || stat(library.dli_fname, &file) < 0)
		return false;
	fprintf(out, FORMAT "\n%s\n%s %jd %jd\n", device->entry.name, library.dli_fname,
		(intmax_t)file.st_size, (intmax_t)file.st_mtime);
	for (size_t i = 0; i < sizeof(facts) / sizeof(*facts); i++) {
		if (core_query_device_text(device->entry.id, facts[i], &text) < 0)
			return false;
		fprintf(out, "%s\n", text);
		free(text);
	}
	for (char **setting = environ; *setting; setting++) {
		if (strncmp(*setting, "POCL_", 5) == 0 &&
		    strncmp(*setting, "POCL_CACHE_DIR=", 15) != 0)
			fprintf(out, "%s%c", *setting, '\0');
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
	char name[CACHE_NAME_DIGITS + 1];
	struct sheet sheet;
	XXH128_hash_t key;

	if (!core_cache_folder_is_set() || !suits_cache(program->device) || !sheet_open(&sheet))
		return NULL;

	bool is_known = write_runtime(program->device, sheet.out) &&
			core_cache_key_write(program, options, sheet.out);

	if (!sheet_close(&sheet, &key) || !is_known)
		return NULL;
	snprintf(name, sizeof(name), "%016" PRIx64 "%016" PRIx64, key.high64, key.low64);
	return core_cache_folder_find(name);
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

static bool write_kernel(const struct clrig_program *program, const char *name, FILE *out)
{
	struct kernel *kernel;

	/* Not the program's own: a hit must leave a run with the same calls to make as a miss. */
	if (core_kernel_new(program->id, program->device->entry.id, name, &kernel) != 0)
		return false;

	const struct clrig_kernel_info *info = &kernel->info;

	fprintf(out, "%s %zu %zu %zu %zu %zu\n", name, info->n_parameters, info->max_group_size,
		info->required_group[0], info->required_group[1], info->required_group[2]);
	for (size_t i = 0; info->parameters && i < info->n_parameters; i++) {
		const struct clrig_parameter *parameter = &info->parameters[i];

		fprintf(out, "%s %s %u %u %ju\n", parameter->name, parameter->type,
			parameter->address, parameter->access, (uintmax_t)parameter->qualifiers);
	}
	core_kernel_free(kernel);
	return true;
}

/* A binary that tells less about its kernels than the source did would weaken the checks. */
static bool hash_kernels(const struct clrig_program *program, uint64_t *out)
{
	char *names = strdup(program->kernel_names), *rest = names;
	struct sheet sheet;
	XXH128_hash_t hash;
	bool is_whole = names && sheet_open(&sheet);

	if (is_whole) {
		for (const char *name; is_whole && (name = strsep(&rest, ";"));)
			is_whole = !*name || write_kernel(program, name, sheet.out);
		is_whole &= sheet_close(&sheet, &hash);
		*out = hash.low64;
	}
	free(names);
	return is_whole;
}

static uint64_t get_checksum(const struct entry *entry, size_t size, const char *path)
{
	const char *name = strrchr(path, '/');

	return XXH3_64bits_withSeed(&entry->kernels, size - sizeof(entry->checksum),
				    XXH3_64bits(name, strlen(name)));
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
	struct entry *entry = (struct entry *)core_cache_folder_read(path, &size);
	bool is_loaded = entry && size > sizeof(*entry) &&
			 entry->checksum == get_checksum(entry, size, path) &&
			 load_entry(program, options, entry, size);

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
		entry->checksum = get_checksum(entry, size, path);
		core_cache_folder_write(path, entry, size);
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
