/* What a vector's `requires` and `xfail` come to on the devices of a rig. */
#ifndef WORKER_VECTOR_CONDITIONS_H
#define WORKER_VECTOR_CONDITIONS_H

#include "testbench/vector/vector.h"
#include "testbench/worker/rig.h"

/* @return NULL when every device will do, else the reason to skip; release it with free(). */
char *terms_get_skip(const struct rig *rig, const struct vector *vector);

/* @return the known failure that applies to any device as {kind, reason}, or NULL. */
json_t *terms_get_xfail(const struct rig *rig, const struct vector *vector);

#endif
