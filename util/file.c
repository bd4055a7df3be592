#include "config.h"

#include "util/file.h"

#include "util/digest.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_all(int fd, size_t expected, size_t limit, size_t *size)
{
	size_t capacity = expected + 4096;
	char *data = xmalloc(capacity + 1);
	ssize_t got;

	*size = 0;
	while ((got = TEMP_FAILURE_RETRY(read(fd, data + *size, capacity - *size))) > 0) {
		*size += (size_t)got;
		if (*size > limit) {
			errno = EFBIG;
			break;
		}
		if (*size == capacity) {
			capacity *= 2;
			data = xreallocarray(data, capacity + 1, 1);
		}
	}
	if (got != 0) {
		free(data);
		return NULL;
	}
	data[*size] = '\0';
	return data;
}

char *file_read_to_end(int fd)
{
	size_t size;

	return read_all(fd, 0, SIZE_MAX, &size);
}

char *file_read(const char *path, size_t limit, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	char *data = NULL;
	size_t ignored;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status) == 0) {
		if (S_ISREG(status.st_mode) && (size_t)status.st_size > limit)
			errno = EFBIG;
		else
			data = read_all(fd, (size_t)status.st_size, limit, size ? size : &ignored);
	}
	close(fd);
	return data;
}

bool file_digest(const char *path, size_t limit, uint64_t *digest)
{
	struct stat status;
	size_t size;

	/* Reading a pipe would block, or take what is meant for its real reader. */
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;

	char *data = file_read(path, limit, &size);

	if (!data)
		return false;
	*digest = digest_bytes(*digest, data, size);
	free(data);
	return true;
}

int file_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

		if (put < 0)
			return -1;
		done += (size_t)put;
	}
	return 0;
}

static int write_in_place(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	int rc = file_write_all(fd, data, size);
	return close(fd) < 0 ? -1 : rc;
}

/* @p old is the file being replaced, if any: only then is there something that a crash can lose. */
static int write_and_rename(const char *path, const struct stat *old, const void *data, size_t size)
{
	char *draft = text_format("%s.%d.tmp", path, gettid());
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
	int rc = fd < 0 ? -1 : file_write_all(fd, data, size);

	if (rc == 0 && old && (fchmod(fd, old->st_mode & 0777) < 0 || fsync(fd) < 0))
		rc = -1;
	if (fd >= 0 && close(fd) < 0)
		rc = -1;
	if (rc == 0)
		rc = rename(draft, path);
	if (rc < 0 && fd >= 0) {
		int cause = errno;

		unlink(draft);
		errno = cause;
	}
	free(draft);
	return rc;
}

int file_write(const char *path, const void *data, size_t size)
{
	struct stat old;

	if (stat(path, &old) < 0)
		return write_and_rename(path, NULL, data, size);
	if (!S_ISREG(old.st_mode))
		return write_in_place(path, data, size);

	char *target = realpath(path, NULL);
	int rc = target ? write_and_rename(target, &old, data, size) : -1;

	free(target);
	return rc;
}

bool file_is_same(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int file_make_dirs(const char *path)
{
	char *partial = text_format("%s/", path);
	struct stat status;
	int rc = 0;

	for (char *slash = partial; rc == 0 && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(partial, 0777) < 0 && errno != EEXIST)
			rc = -1;
		*slash = '/';
	}
	if (rc == 0)
		rc = stat(partial, &status); /* the final slash makes a file ENOTDIR */
	free(partial);
	return rc;
}

/* Each with the process that made it, since a forked child must leave its parent's alone. */
static struct scratch {
	char *path;
	pid_t owner;
} * scratches;
static size_t n_scratches;

char *file_make_scratch(void)
{
	const char *base = getenv("TMPDIR");
	char *pattern = text_format("%s/clrig-XXXXXX", base && *base ? base : "/tmp");
	char *path = mkdtemp(pattern) ? path_absolute(pattern) : NULL;

	if (path)
		*PUSH(scratches, n_scratches) = (struct scratch){xstrdup(path), getpid()};
	free(pattern);
	return path;
}

void file_remove_scratches(void)
{
	for (size_t i = 0; i < n_scratches; i++) {
		if (scratches[i].owner == getpid())
			file_remove_tree(scratches[i].path);
	}
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

int file_remove_tree(const char *path)
{
	return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *path_dir(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return text_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *path_stem(const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	const char *dot = strrchr(name, '.');

	return dot && dot != name ? text_format("%.*s", (int)(dot - name), name) : xstrdup(name);
}

/* Whether `PATH/..` is the same as dropping the last name. For a link, it is not. */
static bool is_named_folder(const char *path)
{
	const char *name = basename(path);
	struct stat info;

	return name[strspn(name, ".")] && lstat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

char *path_beside(const char *file, const char *path)
{
	const char *slash = strrchr(file, '/');

	if (path[0] == '/' || !slash)
		return xstrdup(path);

	char *folder = text_format("%.*s", (int)(slash - file), file);
	char *beside = text_starts_with(path, "../") && path[3] && path[3] != '/' &&
				       is_named_folder(folder)
			       ? path_beside(folder, path + strlen("../"))
			       : text_format("%s/%s", folder, path);

	free(folder);
	return beside;
}

char *path_absolute(const char *path)
{
	char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
	char *absolute = here ? text_format("%s/%s", here, path) : xstrdup(path);

	free(here);
	return absolute;
}

char *path_shorten(const char *path)
{
	char *here = realpath(".", NULL);
	size_t length = here ? strlen(here) : 0;
	bool is_below = here && text_starts_with(path, here) && path[length] == '/';

	free(here);
	return xstrdup(is_below ? path + length + 1 : path);
}

char *path_safe_name(const char *name)
{
	char *safe = text_format("%.160s", *name ? name : "_");

	for (char *c = safe; *c; c++) {
		if (!isalnum((unsigned char)*c) && (c == safe || !strchr("-.=", *c)))
			*c = '_';
	}
	return safe;
}
