/* What is known of earlier builds. A @p key covers all that a result depends on. */
#ifndef REUSE_BUILD_REUSE_H
#define REUSE_BUILD_REUSE_H

#include "testbench/layer/core/layer.h"
#include "util/build-store.h"

/* The only device that a build is for, if it is a root device of the program's; else NULL. */
cl_device_id build_reuse_find_device(cl_program program, cl_uint n_devices,
				     const cl_device_id *devices);

bool build_reuse_is_unbuilt(cl_program program, cl_device_id device);

/* @return false if @p program was not made from source */
bool build_reuse_add_source(struct build_key *key, cl_program program);

/* @p executable is the result; or NULL, if only the success is of use. */
void build_reuse_note_success(cl_device_id device, struct build_key key, cl_program executable);
bool build_reuse_has_succeeded(cl_device_id device, struct build_key key);

/* A new program that is as the executable which was noted; or NULL. */
cl_program build_reuse_recall(cl_context context, cl_device_id device, struct build_key key);

#endif
