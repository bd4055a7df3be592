/* Building the target with ThreadSanitizer's instrumentation, but not with its runtime. */
#ifndef RACES_INSTRUMENTED_BUILD_H
#define RACES_INSTRUMENTED_BUILD_H

#include "testbench/commands/verify/target.h"

/* @return the variant, which is always the same; or NULL, with the reason why there is none */
struct variant *races_build(struct target *target, char **error);

void races_build_early(struct target *target);

#endif
