/*
 * Runtimes split options at spaces and disagree about quotes. So a folder with anything unusual in
 * its name is opened, and named to the compiler by its descriptor.
 */
#include "config.h"

#include "driver/core/include-options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-"

struct folder {
	const char *path;
	int fd; /* -1 when the path will do */
	char alias[32];
};

struct includes {
	size_t count;
	struct folder folders[];
};

static bool mentions_include(const char *text)
{
	return text && strstr(text, "include");
}

/* Options are part of a runtime's cache key: without -I, equal sources share one entry. */
static bool may_include(const struct clrig_program *program, const char *options)
{
	for (size_t i = 0; i < program->n_parts; i++) {
		const struct part *part = &program->parts[i];

		if ((part->kind == PART_SOURCE || part->kind == PART_HEADER) &&
		    (mentions_include(part->data) || mentions_include(part->label)))
			return true;
	}
	return mentions_include(options);
}

static int add_folder(struct includes *includes, const char *path)
{
	struct folder folder = {.path = path, .fd = -1};

	if (path[0] == '-' || path[strspn(path, PLAIN_CHARACTERS)]) {
		folder.fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (folder.fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
			return CL_OUT_OF_HOST_MEMORY;
		if (folder.fd < 0)
			return 0; /* compilers, too, pass over a folder that is not there */
		snprintf(folder.alias, sizeof(folder.alias), "/proc/self/fd/%d", folder.fd);
	}
	includes->folders[includes->count++] = folder;
	return 0;
}

int core_includes_open(const struct clrig_program *program, const char *options,
		       struct includes **out)
{
	struct includes *includes =
		calloc(1, sizeof(*includes) + program->n_parts * sizeof(struct folder));
	bool needed = may_include(program, options);
	int rc = 0;

	if (!includes)
		return CL_OUT_OF_HOST_MEMORY;
	for (size_t i = 0; needed && rc == 0 && i < program->n_parts; i++) {
		if (program->parts[i].kind == PART_INCLUDE_DIR)
			rc = add_folder(includes, program->parts[i].data);
	}
	if (rc < 0) {
		core_includes_close(includes);
		return rc;
	}
	*out = includes;
	return 0;
}

void core_includes_close(struct includes *includes)
{
	for (size_t i = 0; i < includes->count; i++) {
		if (includes->folders[i].fd >= 0)
			close(includes->folders[i].fd);
	}
	free(includes);
}

void core_includes_write_options(const struct includes *includes, FILE *out)
{
	for (size_t i = 0; i < includes->count; i++) {
		const struct folder *folder = &includes->folders[i];

		fprintf(out, " -I %s", folder->fd < 0 ? folder->path : folder->alias);
	}
}

static const struct folder *find_alias_at(const struct includes *includes, const char *text)
{
	for (size_t i = 0; i < includes->count; i++) {
		const struct folder *folder = &includes->folders[i];
		size_t length = strlen(folder->alias);

		if (length && strncmp(text, folder->alias, length) == 0 && text[length] == '/')
			return folder;
	}
	return NULL;
}

void core_includes_write_log(const struct includes *includes, const char *log, FILE *out)
{
	while (*log) {
		const struct folder *folder = find_alias_at(includes, log);

		if (folder) {
			fputs(folder->path, out);
			log += strlen(folder->alias);
		} else {
			fputc(*log++, out);
		}
	}
}
