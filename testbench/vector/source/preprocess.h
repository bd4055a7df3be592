/* OpenCL C through the host's C preprocessor ($CC, else cc), much as a device would see it. */
#ifndef SOURCE_PREPROCESS_H
#define SOURCE_PREPROCESS_H

#include "testbench/vector/vector.h"

/*
 * Preprocesses one source of @p program, whose text is in the file @p path.
 * @param headers a folder that holds the program's headers; or NULL
 * @param extensions the device's, separated by spaces
 * @return what came out before any error, or NULL if nothing did; release it with free().
 */
char *preprocess(const struct vector_program *program, size_t source, const char *path,
		 const char *headers, const char *extensions);

#endif
