/* `clrig init`: a vector for each kernel of a source, that lacks only its expectations. */
#ifndef INIT_INIT_H
#define INIT_INIT_H

#include "testbench/commands/init/starter.h"
#include "testbench/worker/rig-settings.h"

struct init_options {
	const char *output;  /* a file, a folder, "-" or NULL */
	const char *options; /* for the compiler; or NULL */
	const char *const *includes;
	size_t n_includes;
	const char *const *kernels; /* globs; all kernels without any */
	size_t n_kernels;
	struct extents global, local;
	struct rig_settings settings;
};

/* Writes a file for each of the NULL-terminated @p sources. @return the exit status */
int init_sources(char *const *sources, const struct init_options *options);

#endif
