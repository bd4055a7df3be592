/* The .sim files of Oclgrind's oclgrind-kernel: one launch, with its arguments. */
#ifndef IMPORT_OCLGRIND_SIM_H
#define IMPORT_OCLGRIND_SIM_H

#include "testbench/vector/load.h"

/* Appends the vector in @p text, read from @p path, or an entry for what is wrong. */
void oclgrind_sim_parse(const char *path, const char *text, struct vector_file *file);

#endif
