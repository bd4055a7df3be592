/* A program's include folders, as compiler options. */
#ifndef CORE_INCLUDE_OPTIONS_H
#define CORE_INCLUDE_OPTIONS_H

#include "driver/core/program.h"

#include <stdio.h>

struct includes;

/* The result borrows from @p program, and has to outlive the build. */
int core_includes_open(const struct clrig_program *program, const char *options,
		       struct includes **out);
void core_includes_close(struct includes *includes);

/* Writes " -I DIR" for each folder. */
void core_includes_write_options(const struct includes *includes, FILE *out);

/* Copies a compiler's log, with each folder under the name that the caller gave it. */
void core_includes_write_log(const struct includes *includes, const char *log, FILE *out);

#endif
