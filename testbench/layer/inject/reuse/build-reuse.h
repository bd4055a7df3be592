/* What is known of earlier builds. A @p text holds all that a result depends on, sources included.
 */
#ifndef REUSE_BUILD_REUSE_H
#define REUSE_BUILD_REUSE_H

#include "testbench/layer/core/layer.h"

/* The only device that a build is for, if it is a root device of the program's; else NULL. */
cl_device_id rebuild_find_device(cl_program program, cl_uint n_devices,
				 const cl_device_id *devices);

bool rebuild_is_unbuilt(cl_program program, cl_device_id device);

/* NULL if @p program was not made from source. Release it with free(). */
char *rebuild_copy_source(cl_program program);

/* @p executable is the result; or NULL, if only the success is of use. */
void rebuild_note_success(cl_device_id device, const char *text, cl_program executable);
bool rebuild_has_succeeded(cl_device_id device, const char *text);

/* A new program that is as the executable which was noted; or NULL. */
cl_program rebuild_recall(cl_context context, cl_device_id device, const char *text);

#endif
