/* What the tests of a piglit file share: the program, and what they ask of a device. */
#ifndef IMPORT_PIGLIT_CONFIG_H
#define IMPORT_PIGLIT_CONFIG_H

#include "testbench/vector/import/piglit-script.h"
#include "testbench/vector/vector.h"

struct piglit_config {
	const struct piglit_section *section;
	char *program, *program_path; /* no path when the program is a section */
	size_t program_size;
	bool is_binary;
	char *options;
	json_t *requirements;
	bool expect_build_fail;
};

/* Clear @p config even after a failure. */
int piglit_config_read(struct piglit_script *script, struct piglit_config *config);
void piglit_config_clear(struct piglit_config *config);

/* Gives @p vector copies of the program and the requirements. */
void piglit_config_apply(const struct piglit_config *config, struct vector *vector);

#endif
