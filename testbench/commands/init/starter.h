/* A starter: one launch of one kernel, with an argument for each parameter. */
#ifndef INIT_STARTER_H
#define INIT_STARTER_H

#include "testbench/vector/vector.h"

enum role {
	ROLE_VALUE,
	ROLE_BUFFER,
	ROLE_IMAGE,
	ROLE_LOCAL,
	ROLE_SAMPLER,
};

enum start {
	START_RANDOM,
	START_ZEROS,
	START_POISONED,
};

struct argument {
	char *name;
	char *declaration; /* such as "global const float *a" */
	enum role role;
	const struct type *type; /* of a value or of the elements; uchar where it is opaque */
	size_t opaque;		 /* the size of a type that vectors cannot describe; else 0 */
	bool read_only, write_only;
	enum start start;
	size_t count; /* elements of a buffer or of local memory */
	void *value;
	bool arbitrary; /* the value is an integer whose name says nothing */
	struct clrig_image image;
};

struct extents {
	unsigned int rank; /* 0 for none */
	size_t of[3];
};

struct starter {
	char *kernel;
	struct argument *arguments;
	size_t n_arguments;
	struct extents data;  /* the range, unless the kernel is serial */
	struct extents local; /* none where the kernel does not care */
	bool serial;	      /* it never asks which work-item it is */
	bool pinned;   /* its results may depend on a work-group size that it does not require */
	char *trouble; /* why it does not run as it is; or NULL */
};

/* The program, with its paths as a vector is to spell them. */
struct starter_program {
	char *source;
	char *options; /* or NULL */
	char **includes;
	size_t n_includes;
};

size_t extents_multiply(const struct extents *extents);

static inline bool argument_is_memory(const struct argument *argument)
{
	return argument->role == ROLE_BUFFER || argument->role == ROLE_IMAGE;
}

/* The first guess at a count: an element for each work-item that shares the memory. */
static inline size_t argument_count_items(const struct argument *argument,
					  const struct starter *starter)
{
	return extents_multiply(argument->role == ROLE_LOCAL && starter->local.rank
					? &starter->local
					: &starter->data);
}

static inline bool argument_has_count(const struct argument *argument)
{
	return argument->role == ROLE_BUFFER || argument->role == ROLE_LOCAL;
}

/* Whether memory had to grow: by design, or because the kernel strays. */
static inline bool argument_is_grown(const struct argument *argument, const struct starter *starter)
{
	return argument_has_count(argument) &&
	       argument->count > argument_count_items(argument, starter);
}

void starter_clear(struct starter *starter);
void starter_program_clear(struct starter_program *program);

/* The starters as YAML, a document each; release it with free(). The paths must be UTF-8. */
char *starters_format(const struct starter *starters, size_t count,
		      const struct starter_program *program);

#endif
