/* Compiling a user's C and C++ files against clrig's headers. */
#ifndef SUPERVISOR_COMPILE_H
#define SUPERVISOR_COMPILE_H

#include "testbench/report/report.h"

/* Whether @p path names a C or C++ source. NULL does not. */
bool compile_takes(const char *path);

/* Whether $CC, else cc, is Clang. */
bool compiler_is_clang(void);

/*
 * Builds a shared library with $CC, else cc. @p cflags is split by the shell, and may be NULL.
 * @return TROUBLE_NONE, or whose fault it is, with the compiler's output in *error.
 */
enum trouble compile_library(const char *const *sources, size_t count, const char *cflags, bool gpu,
			     const char *output, char **error);

#endif
