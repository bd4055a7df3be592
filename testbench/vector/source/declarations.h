/* The typedefs and structs of preprocessed OpenCL C, as far as vectors can describe them. */
#ifndef SOURCE_DECLARATIONS_H
#define SOURCE_DECLARATIONS_H

#include "testbench/vector/type.h"

struct declarations;

struct declarations *declarations_new(void);
void declarations_free(struct declarations *declarations);

void declarations_read(struct declarations *declarations, const char *text);

/*
 * The type that argument info spells @p name, less any '*'. It lasts as long as @p declarations.
 * NULL where there is any doubt about its layout.
 */
const struct type *declarations_find(struct declarations *declarations, const char *name);

#endif
