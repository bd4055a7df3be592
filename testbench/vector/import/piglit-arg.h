/* The value of an arg_in or arg_out setting. */
#ifndef IMPORT_PIGLIT_ARG_H
#define IMPORT_PIGLIT_ARG_H

#include "testbench/vector/vector.h"

struct piglit_arg {
	size_t index;
	bool is_output;
	enum clrig_arg_kind kind;
	struct array array;	  /* a value, local memory, or a buffer's or an image's contents */
	struct clrig_image image; /* its type is 0 for anything else */
	struct clrig_sampler sampler;
	struct tolerance tolerance;
	bool any_value; /* the tolerance is the one that stands for "any value will do" */
	int line;
};

/*
 * Fills in @p arg, of which is_output is set. Release arg->array.data even after a failure.
 * @return 0, or -1 with the cause in *error.
 */
int piglit_arg_parse(const char *text, size_t max_bytes, struct piglit_arg *arg, char **error);

#endif
