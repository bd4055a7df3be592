#include "config.h"

#include "util/large.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIN_MAPPED_BYTES ((size_t)1 << 20)
#define MAX_KEEPING_THREADS 64

struct mapping {
	struct mapping *next;
	char *start;
	size_t offset, size;
	char *path; /* absolute; or NULL */
	struct stat file;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mapping *mappings;
/* Spares most callers the lock, which would order a driver's threads. */
static atomic_size_t n_mappings;

void *large_alloc(size_t size)
{
	char *block = xmalloc(size);

	if (size >= LARGE_BYTES) {
		size_t skipped = -(uintptr_t)block % (size_t)getpagesize();

		madvise(block + skipped, size - skipped, MADV_HUGEPAGE);
	}
	return block;
}

void large_keep_freed(unsigned int threads)
{
	if (threads > MAX_KEEPING_THREADS)
		return;
	mallopt(M_MMAP_THRESHOLD, (int)LARGE_BYTES);
	mallopt(M_TRIM_THRESHOLD, 2 * (int)LARGE_BYTES);
}

void *large_map(const char *path, size_t offset, size_t size)
{
	if (size < MIN_MAPPED_BYTES || offset % _Alignof(max_align_t))
		return NULL;

	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char *start = MAP_FAILED;
	struct stat file;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && (size_t)file.st_size == offset + size)
		start = mmap(NULL, offset + size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	close(fd);
	if (start == MAP_FAILED)
		return NULL;

	struct mapping *mapping = xmalloc(sizeof(*mapping));

	pthread_mutex_lock(&lock);
	*mapping = (struct mapping){mappings, start, offset, size, realpath(path, NULL), file};
	mappings = mapping;
	n_mappings++;
	pthread_mutex_unlock(&lock);
	return start + offset;
}

/* A file that was replaced by another lives on in the mapping. */
static bool has_changed(const struct mapping *mapping)
{
	const struct stat *then = &mapping->file;
	struct stat now;

	return mapping->path && stat(mapping->path, &now) == 0 && now.st_ino == then->st_ino &&
	       (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

char *large_find_changed(void)
{
	if (!n_mappings)
		return NULL;
	pthread_mutex_lock(&lock);

	const struct mapping *mapping = mappings;

	while (mapping && !has_changed(mapping))
		mapping = mapping->next;

	char *path = mapping ? xstrdup(mapping->path) : NULL;

	pthread_mutex_unlock(&lock);
	return path;
}

static struct mapping *take_mapping(const void *data)
{
	struct mapping **link = &mappings, *found;

	pthread_mutex_lock(&lock);
	while ((found = *link) && found->start + found->offset != data)
		link = &found->next;
	if (found) {
		*link = found->next;
		n_mappings--;
	}
	pthread_mutex_unlock(&lock);
	return found;
}

void large_free(void *data)
{
	struct mapping *mapping = data && n_mappings ? take_mapping(data) : NULL;

	if (mapping) {
		munmap(mapping->start, mapping->offset + mapping->size);
		free(mapping->path);
	}
	free(mapping ? mapping : data);
}
