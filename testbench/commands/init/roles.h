/* What a kernel's integers mean: which are sizes, and which of those bounds each dimension. */
#ifndef INIT_ROLES_H
#define INIT_ROLES_H

#include "testbench/commands/init/trial-runner.h"

enum extent_kind {
	EXTENT_FIXED,	/* the kernel works with only one work-group */
	EXTENT_FREE,	/* no parameter bounds it */
	EXTENT_GUARDED, /* work-items beyond the parameter do nothing */
	EXTENT_EXACT,	/* it must equal the parameter */
};

struct extent_role {
	enum extent_kind kind;
	struct argument *size; /* for a free one, the likeliest parameter if any */
};

/*
 * Gives each argument that may be a size a value that works: as large as the range if it is one,
 * and otherwise 1. It may choose another work-group.
 * @return whether anything works. If so, @p roles has an entry for each dimension
 */
bool roles_find(const struct starter_trial *trial, struct extent_role *roles);

#endif
