/* The functions that the application's calls arrive at, made from opencl-calls.def. */
#ifndef CORE_WRAPPERS_H
#define CORE_WRAPPERS_H

#include "testbench/layer/core/layer.h"

/* Puts the wrappers in place of the entries that @p table has. */
void wrappers_install(cl_icd_dispatch *table);
/* What to give the application for an extension function that is at @p address beneath us. */
void *wrappers_for_extension(cl_platform_id platform, const char *name, void *address);

#endif
