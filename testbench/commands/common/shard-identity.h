/* What the shards of one run must agree on: their command line, and the files that it names. */
#ifndef COMMON_SHARD_IDENTITY_H
#define COMMON_SHARD_IDENTITY_H

#include <jansson.h>

/* Enters an option as it was given, unless shards may differ in it. A flag has no @p value. */
void identity_add_option(json_t *identity, const char *name, const char *value);

/* Enters the operands, of which the first @p n_inputs may name files that the run only reads. */
void identity_add_operands(json_t *identity, char *const *operands, size_t n_inputs);

#endif
