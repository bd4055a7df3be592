/*
 * Each of sixteen subfolders has an equal share of the limit, so a write lists only one. An entry
 * is its data, and then a checksum of that and of its name.
 */
#include "config.h"

#include "util/build-store.h"

#include "util/plain-file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL /* so that it needs no library */
#include <xxhash.h>

#define DEFAULT_MIB 512
#define SUBFOLDERS 16
#define NAME_DIGITS 32
#define SUFFIX ".clrig-program"

struct file {
	char name[sizeof(((struct dirent *)0)->d_name)];
	int64_t used; /* in nanoseconds */
	size_t size;
};

void build_key_add(struct build_key *key, const void *data, size_t size)
{
	XXH128_hash_t part = XXH3_128bits(data, size);
	uint64_t words[] = {key->high, key->low, part.high64, part.low64, size};
	XXH128_hash_t whole = XXH3_128bits(words, sizeof(words));

	*key = (struct build_key){whole.high64, whole.low64};
}

void build_key_add_number(struct build_key *key, uint64_t number)
{
	build_key_add(key, &number, sizeof(number));
}

void build_key_add_text(struct build_key *key, const char *text)
{
	build_key_add(key, text, text ? strlen(text) + 1 : 0);
}

size_t build_store_get_limit(void)
{
	const char *text = getenv("CLRIG_CACHE_MIB");
	char *end = NULL;
	unsigned long mib = text ? strtoul(text, &end, 10) : 0;

	if (!text || end == text || *end || mib > UINT32_MAX)
		mib = DEFAULT_MIB;
	return (size_t)mib << 20;
}

char *build_store_locate(const char *folder, struct build_key key)
{
	char *path;

	if (asprintf(&path, "%s/%" PRIx64 "/%016" PRIx64 "%016" PRIx64 SUFFIX, folder,
		     key.high >> 60, key.high, key.low) < 0)
		return NULL;
	return path;
}

static uint64_t get_checksum(const char *path, const void *data, size_t size)
{
	const char *name = strrchr(path, '/');

	return XXH3_64bits_withSeed(data, size, XXH3_64bits(name, strlen(name)));
}

void *build_store_read(const char *path, size_t limit, size_t *size)
{
	struct stat status;
	uint64_t checksum;

	/* An entry is code, so another user's is not taken. */
	if (stat(path, &status) < 0 || status.st_uid != geteuid())
		return NULL;
	utimensat(AT_FDCWD, path, NULL, 0);

	char *data = plain_file_read(path, limit / SUBFOLDERS, size);

	if (data && *size >= sizeof(checksum)) {
		*size -= sizeof(checksum);
		memcpy(&checksum, data + *size, sizeof(checksum));
		data[*size] = '\0';
		if (checksum == get_checksum(path, data, *size))
			return data;
	}
	free(data);
	return NULL;
}

/* Temporary files, which a killed process leaves behind, count too. Nobody else's files do. */
static bool is_ours(const char *name)
{
	return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
	       strncmp(name + NAME_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static struct file *list_files(DIR *folder, size_t *count)
{
	struct file *files = NULL, *more;
	struct stat status;

	for (struct dirent *entry; (entry = readdir(folder));) {
		if (!is_ours(entry->d_name) ||
		    fstatat(dirfd(folder), entry->d_name, &status, 0) < 0)
			continue;
		more = *count % 64 ? files : reallocarray(files, *count + 64, sizeof(*files));
		if (!more)
			break;
		files = more;
		files[*count] = (struct file){.used = status.st_mtim.tv_sec * INT64_C(1000000000) +
						      status.st_mtim.tv_nsec,
					      .size = (size_t)status.st_size};
		memcpy(files[(*count)++].name, entry->d_name, strlen(entry->d_name));
	}
	return files;
}

static int latest_first(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return (a->used < b->used) - (a->used > b->used);
}

static void trim(const char *subfolder, size_t limit)
{
	DIR *folder = opendir(subfolder);
	size_t count = 0, total = 0;

	if (!folder)
		return;

	struct file *files = list_files(folder, &count);

	if (count)
		qsort(files, count, sizeof(*files), latest_first);
	for (size_t i = 0; i < count; i++) {
		total += files[i].size;
		if (total > limit)
			unlinkat(dirfd(folder), files[i].name, 0);
	}
	free(files);
	closedir(folder);
}

/* A failure shows when the entry is written. */
static void make_folders_for(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

/* No fsync: an entry that a power cut damages fails its checksum. */
void build_store_write(const char *path, size_t limit, const void *data, size_t size)
{
	uint64_t checksum = get_checksum(path, data, size);
	size_t share = limit / SUBFOLDERS;
	char *temporary;

	if (size + sizeof(checksum) > share || asprintf(&temporary, "%s.XXXXXX", path) < 0)
		return;
	make_folders_for(temporary);

	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd >= 0) {
		bool is_whole = write(fd, data, size) == (ssize_t)size &&
				write(fd, &checksum, sizeof(checksum)) == sizeof(checksum);

		if (close(fd) < 0 || !is_whole || rename(temporary, path) < 0)
			unlink(temporary);
		trim(dirname(temporary), share);
	}
	free(temporary);
}
