/* One [test] section: a launch, its arguments and what must come out. */
#ifndef IMPORT_PIGLIT_TEST_H
#define IMPORT_PIGLIT_TEST_H

#include "testbench/vector/import/piglit-arg.h"
#include "testbench/vector/import/piglit-script.h"

/* What a test says about one of the kernel's parameters. A side that is not given has line 0. */
struct piglit_slot {
	struct piglit_arg in, out;
};

struct piglit_test {
	const struct piglit_section *section, *defaults;
	struct clrig_launch launch; /* without its arguments */
	struct piglit_slot *slots;
	size_t n_slots;
	size_t bytes; /* of all contents */
	bool expect_fail;
};

/* Fills in @p test, of which the two sections are set. Clear it even after a failure. */
int piglit_test_read(struct piglit_script *script, size_t max_bytes, struct piglit_test *test);
void piglit_test_clear(struct piglit_test *test);

/* Adds the launch to @p vector's empty job, checking one output, or all for CLRIG_NONE. */
int piglit_test_apply(struct piglit_script *script, const struct piglit_test *test, size_t output,
		      struct vector *vector);

#endif
