/* The test format of piglit's cl-program-tester. */
#ifndef IMPORT_PIGLIT_H
#define IMPORT_PIGLIT_H

#include "testbench/vector/load.h"

/* Whether the text of a .cl file has a test header, as opposed to holding kernels only. */
bool piglit_has_header(const char *text);

/* Appends an entry for each [test] in @p text, read from @p path, or one for what is wrong. */
void piglit_parse(const char *path, const char *text, size_t size, struct vector_file *file);

#endif
