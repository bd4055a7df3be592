#include "config.h"

#include "util/plain-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *plain_file_read(const char *path, size_t limit, size_t *size)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	char *data = NULL;

	if (fd < 0)
		return NULL;

	bool is_regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
	bool is_too_large = is_regular && (size_t)status.st_size > limit;

	if (is_regular && !is_too_large)
		data = calloc((size_t)status.st_size + 1, 1);
	/* Asking for one byte more shows a file that is longer than it says. */
	if (data && read(fd, data, (size_t)status.st_size + 1) == status.st_size) {
		*size = (size_t)status.st_size;
		close(fd);
		return data;
	}
	free(data);
	close(fd);
	errno = is_too_large ? EFBIG : EIO;
	return NULL;
}

char *path_join(const char *folder, const char *name)
{
	char *path;

	return asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path;
}

void path_simplify(char *path)
{
	char *end = path;

	for (const char *part = path; *(part += strspn(part, "/"));) {
		size_t length = strcspn(part, "/");

		if (length == 2 && strncmp(part, "..", 2) == 0) {
			while (end > path && *--end != '/')
				continue;
		} else if (length != 1 || *part != '.') {
			*end++ = '/';
			end = (char *)memmove(end, part, length) + length;
		}
		part += length;
	}
	if (end == path)
		*end++ = '/';
	*end = '\0';
}
