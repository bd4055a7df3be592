/*
 * A vector: a job or a run_driver() call, with its inputs and what must come out. Loaded vectors
 * are never changed, so threads share them. Every pointer is owned, and NULL stands for "none",
 * so a zeroed struct is an empty vector that importers and generators fill in.
 */
#ifndef VECTOR_VECTOR_H
#define VECTOR_VECTOR_H

#include "driver/clrig.h"
#include "testbench/vector/type.h"

#include <jansson.h>

#define VECTOR_FORMAT 1
#define ARRAY_MAX_RANK 8

/* Elements in the device's layout, padding included. */
struct array {
	const struct type *type;
	size_t count;
	size_t rank;		      /* 0 without a shape */
	size_t shape[ARRAY_MAX_RANK]; /* slowest first; the product is count */
	void *data;
};

static inline size_t array_bytes(const struct array *array)
{
	return array->count * array->type->size;
}

/* The values that `random` may give one number. */
struct value_range {
	long double min, max;
};

/* A value passes within abs + rel * |expected|, or within ulp steps of its type. */
struct tolerance {
	double abs, rel;
	uint64_t ulp;
	bool ulp_at_expected; /* an ulp is the gap above |expected|, as in piglit, not a step */
};

/* Entry i describes the job's buffer i. */
struct vector_buffer {
	char *name;
	struct array array; /* without data it starts poisoned, or is a view of its parent */
	int line;
	struct value_range *random; /* one for each leaf of its type; NULL unless it has `random` */
	bool scratch;		    /* what it holds in the end means nothing */
	struct tolerance model_tolerance; /* of a model's values, unless an expectation has one */
};

/* Entry i describes the job's step i. Steps are sorted so that each follows those it waits for. */
struct vector_step {
	char *id;
	size_t position; /* in the file, from 1 */
	const struct type *
		*arg_types; /* of a launch: one for each argument, NULL unless {TYPE: x} */
	int line;
};

/* A box in a buffer. The whole buffer is a region too. */
struct region {
	size_t rank, count;
	size_t shape[ARRAY_MAX_RANK], start[ARRAY_MAX_RANK], extents[ARRAY_MAX_RANK];
};

/* The index in the buffer of the region's element number @p n. */
size_t region_index(const struct region *region, size_t n);

/* Copies each of the region's elements from @p packed to its index in @p whole. */
void region_spread(const struct region *region, const struct array *packed, void *whole);

/* What one buffer must hold at one moment. */
struct expectation {
	size_t buffer;
	size_t step; /* checked after this step; CLRIG_NONE at the end */
	/*
	 * The buffer's type and shape, with each value at its index in the buffer. With a length,
	 * count is the expected length and there is no shape. No data: a hash, or not yet recorded.
	 */
	struct array values;
	char *file; /* the path of `file`, even one that is missing or stale */
	char *hash; /* as array_hash() writes it */
	struct tolerance tolerance;
	struct region region; /* as the file gives it, for a model; its rank is 0 without one */
	bool *selected; /* from region and mask: whether each element is checked; NULL for all */
	size_t length_buffer; /* its first element counts the valid elements; or CLRIG_NONE */
	size_t record; /* order: any, in records of this many elements; 0 when order matters */
	bool advisory; /* a miss is only a warning */
	int line;
};

void expectation_clear(struct expectation *expectation);

struct vector_source {
	char *path; /* NULL when the text is in the vector */
	char *text;
	char *options; /* this unit's own, which asks for compile-and-link */
	char *name;    /* of a header: what #include calls it */
};

/* Sources, or a binary, or SPIR-V. */
struct vector_program {
	struct vector_source *sources, *headers;
	size_t n_sources, n_headers;
	char **include_dirs; /* absolute */
	size_t n_include_dirs;
	void *blob;
	size_t blob_size;
	bool blob_is_spirv;
	char *options;
	const char *file; /* for a build: the vector's, which has the texts without a path */
	/* How vector_write() names its files, which it otherwise copies. */
	enum program_paths {
		PATHS_NONE,
		PATHS_ABSOLUTE,
		PATHS_RELATIVE
	} paths;
	int line;
};

/* The buffers of a call. It has no job. */
enum {
	CALL_INPUT1,
	CALL_INPUT2,
	CALL_OUTPUT,
	CALL_BUFFERS
};

struct vector_call {
	int w1, w2;
	bool same_input;	       /* one array is passed for both inputs */
	size_t misalign[CALL_BUFFERS]; /* bytes past a 128-byte boundary; multiples of 4 */
};

enum vector_pin {
	PIN_LOCAL = 1 << 0,
	PIN_QUEUE = 1 << 1,
	PIN_MEMORY = 1 << 2,
};

/* A known failure. */
struct vector_xfail {
	char *device; /* a device type, or part of the device's or platform's name; NULL for all */
	char *kind;   /* of finding; NULL for any */
	char *reason;
};

/* A name under `vary`. Its values are min, min + step and so on; of a list, the positions. */
struct variable {
	char *name;
	bool is_list;
	int64_t min, max, step;
	int64_t value; /* in this vector */
	char *label;   /* that value as text, as for a matrix */
};

/* The variable's value that is nearest to @p wanted. */
int64_t variable_fit(const struct variable *variable, int64_t wanted);

struct vector {
	char *name;
	char *file; /* as the user named it */
	int line;
	size_t document; /* in its file, from 0; the vectors of a matrix share one */
	size_t combination_index;
	json_t *matrix;	   /* this vector's value for each name */
	char *combination; /* the same as a label: "T=int,N=64" */
	bool varies;	   /* it has `vary`, and is one example of what that stands for */
	bool is_drawn;	   /* only with LOAD_DRAWN: `stress` draws its requests anew */
	struct variable *variables;
	size_t n_variables;
	char *skip;	  /* why it cannot be run anywhere */
	json_t *requires; /* an object, as under `requires`: see requires.h */
	json_t *origin;
	char **named_files; /* the absolute paths of its sources and data */
	size_t n_named_files;
	char *model; /* a shell command that gives the expected values, run in the file's folder */

	struct vector_call *call; /* either this, or the job with its program and steps */
	struct clrig_job *job;
	struct vector_program program;
	struct vector_step *steps;
	size_t n_steps;
	struct vector_buffer *buffers;
	size_t n_buffers;
	struct type **types; /* the structs that it declares */
	size_t n_types;

	struct fault_plan *faults; /* to inject into each run: see protocol/fault-control.h */
	int faults_line;

	int status;	  /* expected */
	bool any_failure; /* every status but 0 will do */
	int status_line;  /* 0 when the status is not spelt out */
	struct expectation *expectations;
	size_t n_expectations;

	/* What piglit overlooks only warns: an overrun, or a number for a NaN or an infinity. */
	bool lenient;
	bool expects_no_values; /* its format has none to give */
	unsigned int pins;
	struct vector_xfail *xfails;
	size_t n_xfails;
};

struct vector *vector_new(void);
void vector_free(struct vector *vector);

/* The bytes that one run's buffers take. */
size_t vector_bytes(const struct vector *vector);

/* The values of its variables, as in "M=3, N=64"; NULL without any. Release it with free(). */
char *vector_describe_variables(const struct vector *vector);

/* The same as a JSON object of numbers and texts. */
json_t *vector_list_variables(const struct vector *vector);

/* How messages name a step: "step 2 (vadd)", or "step aa (vadd)". Release it with free(). */
char *vector_step_label(const struct vector *vector, size_t step);

/* "xxh128:" and 32 digits, over the elements with their padding zeroed. Release it with free(). */
char *array_hash(const struct array *array);

#endif
