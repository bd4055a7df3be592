/* What the Intercept Layer for OpenCL Applications writes with CaptureReplay: a folder a launch. */
#ifndef IMPORT_INTERCEPT_H
#define IMPORT_INTERCEPT_H

#include "testbench/vector/load.h"

/* The file that stands for its folder. */
#define INTERCEPT_FILE "worksizes.txt"

bool intercept_is_capture(const char *path);

/* Appends the vector of that file, whose contents are @p text, or an entry for what is wrong. */
void intercept_parse(const char *path, const char *text, struct vector_file *file);

#endif
