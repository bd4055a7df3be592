/* The names and the lines of a program's files, as its debug info counts them. */
#ifndef SIM_COMPILER_SOURCE_LINES_H
#define SIM_COMPILER_SOURCE_LINES_H

#include "testbench/sim/runtime/message.h"

#include <llvm-c/Core.h>
#include <stdio.h>

struct source_lines;

/* It points into @p units. */
struct source_lines *source_lines_new(const struct message *units);

/* For struct instrument_options. Each source's name is "", and is told from others by its address.
 */
const char *source_lines_name_scope(void *lines, LLVMMetadataRef scope);
const char *source_lines_get_line(void *lines, const char *name, unsigned int line);

/* Where the line starts within its file, whose start goes to @p text unless that is NULL; or "". */
const char *source_lines_find(const struct source_lines *lines, const char *name, unsigned int line,
			      const char **text);

/* All lines of the file with that name, each at its number. */
void source_lines_write_text(const struct source_lines *lines, const char *name, FILE *out);

#endif
