/* What a library's debug information says about its memory. */
#ifndef RACES_VARIABLES_H
#define RACES_VARIABLES_H

#include <stdbool.h>
#include <stdint.h>

struct variables;

/* A library that cannot be read just has no names. */
struct variables *variables_open(const char *library);
void variables_close(struct variables *variables);

/* The offset of the member of that name, in the first struct that has one. */
bool variables_find_member(const struct variables *variables, const char *name, uint64_t *offset);

/* These give such as "stats.sizes[]", or NULL. Release the result with free(). */
char *variables_name_static(const struct variables *variables, uint64_t address);

/* By the pointers within reach at a return address, if all that fit a block of @p size agree. */
char *variables_name_heap(const struct variables *variables, uint64_t caller, uint64_t size,
			  uint64_t offset);

#endif
