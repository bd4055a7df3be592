/* The names and the lines of a program's files, as its debug info counts them. */
#ifndef SIM_COMPILER_SOURCE_LINES_H
#define SIM_COMPILER_SOURCE_LINES_H

#include "testbench/sim/runtime/message.h"

struct source_lines;

/* It points into @p units. */
struct source_lines *source_lines_new(const struct message *units);

/* For struct instrument_options. Each source's name is "", and is told from others by its address.
 */
const char *source_lines_name_file(void *lines, const char *directory, const char *file);
const char *source_lines_get_line(void *lines, const char *name, unsigned int line);

#endif
