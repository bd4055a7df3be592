/* ICD loaders, and whether they load layers. Release results with free(). */
#ifndef PROGRAM_ICD_LOADER_H
#define PROGRAM_ICD_LOADER_H

#include <stdbool.h>

#define LOADER_SONAME "libOpenCL.so.1"

/* Whether the file mentions the variable that lists layers, as any loader that reads it must. */
bool loader_takes_layers(const char *path);

/* The loader that clrig runs with if it takes layers, else another that does, else NULL. */
char *loader_find_capable(void);

#endif
