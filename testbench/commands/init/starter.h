/* A starter: one launch of one kernel, with an argument for each parameter. */
#ifndef INIT_STARTER_H
#define INIT_STARTER_H

#include "testbench/commands/init/formula.h"
#include "testbench/vector/vector.h"

#define MAX_OTHER_VALUES 5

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

/* What random buffers hold. Trials also use the ends of their range. */
enum contents {
	CONTENTS_RANDOM,
	CONTENTS_LEAST,
	CONTENTS_GREATEST,
	N_CONTENTS,
};

struct argument {
	char *name;
	char *declaration; /* such as "global const float *a" */
	enum role role;
	const struct type *type; /* of a value or of the elements; uchar where it is opaque */
	size_t opaque;		 /* the size of a type that vectors cannot describe; else 0 */
	bool read_only, write_only;
	enum start start;
	enum contents contents;
	size_t count; /* elements of a buffer or of local memory */
	void *value;
	struct formula formula;		 /* of the count or the value; all zeros if there is none */
	struct value_range values;	 /* of its random contents */
	char *narrowed_by;		 /* the finding for which those have no zeros, or NULL */
	double others[MAX_OTHER_VALUES]; /* that `vary` lists for a float, after its value */
	size_t n_others;
	bool is_unused, is_named_output;
	bool may_be_size;	/* it is an integer, and not named as an offset */
	unsigned int dimension; /* that its name suggests */
	bool arbitrary;		/* the value is an integer whose name says nothing */
	struct clrig_image image;
	double magnitude; /* that is typical of the floats that the kernel writes to it; else 0 */
};

struct extents {
	unsigned int rank; /* 0 for none */
	size_t of[3];
};

/* The values that `vary` gives a variable. */
struct range {
	size_t min, max, step;
	char *narrowed_by; /* the finding just beyond it, or NULL */
};

struct starter {
	char *kernel;
	struct argument *arguments;
	size_t n_arguments;
	struct extents data;	    /* the range, unless the kernel is serial */
	struct extents local;	    /* none where the kernel does not care */
	struct extents spare_local; /* for such a kernel, where the range is rounded up anyway */
	bool serial;		    /* it never asks which work-item it is */
	bool pinned; /* its results may depend on a work-group size that it does not require */
	bool keeps_range, keeps_group; /* the user or the kernel chose them */
	bool has_local_array;
	size_t greatest; /* of its random integers */
	char *trouble;	 /* why it does not run as it is; or NULL */

	bool is_example; /* it is written with its present values, and no `vary` */
	size_t n_variables;
	char *names[MAX_VARIABLES];
	struct range ranges[MAX_VARIABLES];
	struct sizes sizes; /* that the counts, the values and `data` have now */
	struct formula global[3];
	char *narrowed_by; /* the finding for which sizes are constants or multiples, or NULL */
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

static inline bool argument_is_integer(const struct argument *argument)
{
	return type_has_scalar(argument->type, SCALAR_CHAR, SCALAR_ULONG);
}

/* Whether memory has more room than the sizes suggest: by design, or because the kernel strays. */
bool argument_is_grown(const struct argument *argument, const struct starter *starter);

/* The value of an integer. */
size_t argument_get(const struct argument *argument);
void argument_set(struct argument *argument, size_t value);

/* NULL if it has none of that name. */
struct argument *starter_find_argument(const struct starter *starter, const char *name);

/* Whether it has `vary`. */
bool starter_varies(const struct starter *starter);

/* Gives the variables these values, and all that has a formula its result. */
void starter_resize(struct starter *starter, const struct sizes *sizes);

/* Of a starter without variables or findings. Finish with starter_clear(). */
struct starter starter_copy(const struct starter *starter);

/* Goes back to a @p copy of it. Its arguments stay where they are. */
void starter_assign(struct starter *starter, const struct starter *copy);

void starter_clear(struct starter *starter);
void starter_program_clear(struct starter_program *program);

/* As starters_format(), with the present sizes in place of the variables. */
char *starter_format_example(const struct starter *starter, const struct starter_program *program);

/* The starters as YAML, a document each; release it with free(). The paths must be UTF-8. */
char *starters_format(const struct starter *starters, size_t count,
		      const struct starter_program *program);

#endif
