/* Program binaries in the journals' folder, for the run's later workers. Nothing here locks. */
#ifndef REUSE_BINARY_STORE_H
#define REUSE_BINARY_STORE_H

#include <stddef.h>
#include <stdint.h>

/* A failure only leaves it out. */
void binary_store_put(uint64_t key, const unsigned char *binary, size_t size);

/* NULL if it is not there. Release it with free(). */
unsigned char *binary_store_get(uint64_t key, size_t *size);

#endif
