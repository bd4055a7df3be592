#include "config.h"

#include "testbench/sim/runtime/build-cache.h"

#include "testbench/sim/runtime/build.h"
#include "testbench/sim/runtime/compiler-client.h"
#include "testbench/sim/runtime/futex-lock.h"
#include "util/source-key.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static void add_file(struct build_key *key, const char *path)
{
	struct stat file = {0};

	stat(path, &file);
	build_key_add_number(key, (uint64_t)file.st_size);
	build_key_add(key, &file.st_mtim, sizeof(file.st_mtim));
}

/* Machines may share a home folder. */
static void add_processor(struct build_key *key)
{
	build_key_add_number(key, getauxval(AT_HWCAP));
	build_key_add_number(key, getauxval(AT_HWCAP2));
#ifdef __x86_64__
	unsigned int words[6] = {0}, unused;

	__get_cpuid(1, &words[0], &unused, &words[1], &unused);
	__get_cpuid_count(7, 0, &unused, &words[2], &words[3], &unused);
	words[4] = (unsigned int)__builtin_cpu_supports("avx");
	words[5] = (unsigned int)__builtin_cpu_supports("avx512f");
	build_key_add(key, words, sizeof(words));
#endif
}

static struct build_key identify_compiler(void)
{
	static struct build_key tools;
	static int lock;
	struct build_key key;

	futex_lock(&lock);
	if (!tools.high && !tools.low) {
		build_key_add_text(&tools, SIM_COMPILER_NAME " " PACKAGE_VERSION);
		add_processor(&tools);
#ifndef SIM_MISSING
		add_file(&tools, SIM_CLANG);
		add_file(&tools, SIM_POCL_DATA);
#endif
	}
	key = tools;
	futex_unlock(&lock);
	add_file(&key, compiler_get_path());
	return key;
}

struct request_key build_cache_make_key(const struct message *request)
{
	struct request_key result = {.key = identify_compiler()};
	struct source_key search = {.key = &result.key, .knows_all_folders = true};

	for (struct field field = {0}; message_next(request, &field);) {
		/* A folder counts only through the files that are found in it. */
		if (field.tag == FIELD_FOLDER) {
			source_key_add_folder(&search, field.data);
			continue;
		}
		build_key_add_number(&result.key, field.tag);
		if (field.tag == FIELD_OPTION || field.tag == FIELD_SOURCE ||
		    field.tag == FIELD_HEADER_TEXT)
			source_key_add_text(&search, field.data);
		else
			build_key_add(&result.key, field.data, field.size);
	}
	result.is_whole = source_key_finish(&search) && !request->is_incomplete;
	result.reads_files = search.has_includes || !result.is_whole;
	return result;
}

static char *locate(const struct request_key *key)
{
	const char *folder = secure_getenv(SIM_CACHE_VARIABLE) ?: secure_getenv("CLRIG_CACHE");

	if (!key->is_whole || !folder || !*folder || strcmp(folder, "off") == 0)
		return NULL;
	return build_store_locate(folder, key->key);
}

bool build_cache_read(const struct request_key *key, struct message *reply)
{
	char *path = locate(key);
	size_t size = 0;
	char *data = path ? build_store_read(path, build_store_get_limit(), &size) : NULL;

	if (data)
		*reply = (struct message){.data = data, .size = size};
	free(path);
	return data;
}

void build_cache_write(const struct request_key *key, const struct message *reply)
{
	char *path = locate(key);

	if (path && reply->size && !message_find(reply, FIELD_CAUSE).data)
		build_store_write(path, build_store_get_limit(), reply->data, reply->size);
	free(path);
}
