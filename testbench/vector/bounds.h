/* What the loader refuses to go past. docs/vectors.md lists these. */
#ifndef VECTOR_BOUNDS_H
#define VECTOR_BOUNDS_H

#include <stddef.h>

/* The fuzzers shrink it, so that small inputs reach the limits. */
#ifndef MIB
#define MIB ((size_t)1 << 20)
#endif

#define LIMIT_TEXT_FILE (64 * MIB)
#define LIMIT_BUFFER (4096 * MIB)
#define LIMIT_LOADED (4096 * MIB) /* by one vector file */
#define LIMIT_NESTING 32
#define LIMIT_COMBINATIONS 4096
#define LIMIT_VARIABLES 32 /* under `vary` */
#define LIMIT_EXPRESSION 1024
#define LIMIT_STEPS 65536
#define LIMIT_LEAVES 65536

/* These bound a node's weight: see yaml-node.h. */
#define LIMIT_EXPANSION (64 * MIB)
#define LIMIT_METADATA (4 * MIB)
#define LIMIT_MATRIX (1024 * MIB)

#endif
