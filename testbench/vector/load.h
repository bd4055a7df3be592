/* Finding vector files and reading them, whichever format they are in. */
#ifndef VECTOR_LOAD_H
#define VECTOR_LOAD_H

#include "testbench/vector/vector.h"

enum load_flags {
	/* For record and show: an expectation may be missing, or lack its values or their file. */
	LOAD_UNRECORDED = 1 << 0,
	/* Large data files are mapped, so only vector_free() may release or replace contents. */
	LOAD_MAPPED = 1 << 1,
	/* For stress: sets `is_drawn`, and loads such a vector as with LOAD_UNRECORDED. */
	LOAD_DRAWN = 1 << 2,
};

#define LOAD_READS_DIFFERENTLY \
	"it reads differently the second time; is it a pipe, or being written?"

/* A vector, or why one was refused. A bad document costs one entry and leaves the rest alone. */
struct vector_entry {
	struct vector *vector;
	/* Without a vector: */
	char *name;  /* the best one known */
	char *error; /* "file:line: cause" */
	int line;
	const char *cause; /* within `error` */
};

struct vector_file {
	struct vector_entry *entries;
	size_t count; /* never 0: a file that is unreadable or empty has one error */
};

/* Reads clrig's YAML, or a file of piglit, Oclgrind or the Intercept Layer. Names are unique. */
void vector_file_load(const char *path, unsigned int flags, struct vector_file *file);
/* The same, but it may stop once it has @p wanted entries. */
void vector_file_load_start(const char *path, unsigned int flags, size_t wanted,
			    struct vector_file *file);
void vector_file_clear(struct vector_file *file);

/* The document that a vector came of, from which others with other values of `vary` are made. */
struct vector_template;

/* Reads the file of @p example again. @return NULL with *error */
struct vector_template *vector_template_new(const struct vector *example, char **error);
void vector_template_free(struct vector_template *template);

/* Gives the value of variable number @p index, or one near it. It is asked of each in turn. */
typedef int64_t variable_chooser(void *context, size_t index, const struct variable *variable);

/*
 * From any thread and folder, since the vector's paths are absolute. Its `random` buffers hold
 * zeros, and an expectation has values only if they are written so as to hold for each draw.
 * @return NULL with *error
 */
struct vector *vector_template_fill(const struct vector_template *template,
				    variable_chooser *choose, void *context, char **error);

/* For the readers. */
void vector_file_add_error(struct vector_file *file, const char *name, const char *path, int line,
			   const char *cause);

/* Paths of vector files, each listed once. A zeroed list is empty. */
struct vector_files {
	char **paths;
	size_t count;
	json_t *listed;
};

/*
 * Appends @p path or, if it is a folder, the vector files below it, sorted.
 * @return 0, or -1 with *error when it cannot be read or holds no vector file.
 */
int vector_files_find(struct vector_files *files, const char *path, char **error);
void vector_files_clear(struct vector_files *files);

#endif
