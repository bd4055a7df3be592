/* A first guess at a kernel's launch, from its argument info, its names and its source. */
#ifndef INIT_GUESS_H
#define INIT_GUESS_H

#include "testbench/commands/init/trial-runner.h"
#include "testbench/vector/source/description.h"

struct kernel_source {
	struct description *description;
	struct extents global, local; /* that the user asks for */
	/* The size of a type that the description does not have, or 0 if it has none. */
	size_t (*measure)(const char *type, void *context);
	void *context;
};

/*
 * Finish with starter_clear(), even after a failure.
 * @return 0, or -1 with *error when no vector can launch the kernel.
 */
int guess(struct starter *starter, const struct kernel_description *kernel,
	  struct kernel_source *kernel_source, char **error);

#endif
