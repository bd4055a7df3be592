/* Kernels and their arguments. */
#ifndef CORE_KERNEL_OBJECT_H
#define CORE_KERNEL_OBJECT_H

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/object.h"

enum arg_kind {
	ARG_BYTES, /* a value or a handle; a NULL buffer may be a pointer's worth of zeros */
	ARG_EMPTY, /* a size with no value: local memory, or a NULL buffer */
	ARG_SVM,   /* bytes holds the pointer, which may also be into USM, or a device address */
};

/* One successful setting. It never changes, so that kernels, clones and launches can share it. */
struct arg {
	enum arg_kind kind;
	/*
	 * The memory object, sampler or queue whose handle the bytes equalled when they were set,
	 * or the SVM allocation pointed into. A number can equal a handle: see kernel_params().
	 */
	struct object *object;
	uint32_t thread, stack; /* that set it; the stack is 0 without the simulator */
	uint64_t serial;	/* of the call that set it */
	enum call_id setter;
	cl_uint param; /* for a setting of clSetKernelExecInfo, its name */
	unsigned users;
	size_t size;
	_Alignas(16) unsigned char bytes[];
};

struct param {
	char *name;
	char *type; /* as written in the source, such as "float4*" */
	cl_kernel_arg_address_qualifier address;
	cl_kernel_arg_access_qualifier access;
	cl_kernel_arg_type_qualifier qualifiers;
};

struct kernel {
	struct object object;
	struct program *program;
	char *name;
	cl_uint n_args;
	struct arg **args; /* NULL where never set, or forgotten */
	bool forgot_args;  /* an unknown function may have set them */
	struct arg **exec_info;
	size_t n_exec_info;

	/* The core's own. */
	struct param *params;
	bool params_tried;
	cl_kernel spare;
};

/*
 * The kernel's n_args parameters, or NULL if the runtime cannot tell. Where the application's
 * options hide them, this builds a private copy of the program, once. The kernel must be alive or
 * kept. Unlocks.
 */
const struct param *kernel_params(struct kernel *kernel);

/* For ARG_SVM with an object: how far into it the pointer is. */
size_t arg_get_offset(const struct arg *arg);

/* The allocation or buffer that a setting of clSetKernelExecInfo lists at @p index, or NULL. */
struct mem *exec_info_get_listed(const struct arg *setting, size_t index);
size_t exec_info_count_listed(const struct arg *setting);

/* The kind of USM of which the setting lets the kernel use any allocation; or USM_NONE. */
enum usm_kind exec_info_get_usm_kind(const struct arg *setting);

/* Builds that copy now, in case the headers that it needs are gone by the first use. Unlocks. */
void program_prepare_params(struct program *program);

/* For the rest of the core. Each track_*() forwards a call, and notes what it did. */

void track_kernel(struct call *call);
void track_kernels(struct call *call);
void track_arg(struct call *call);
/* An unknown function may have changed its arguments, or anything about it. */
void kernel_forget_state(struct kernel *kernel, bool only_args);
void kernel_retire(struct kernel *kernel);
void kernel_clear(struct kernel *kernel);
struct arg **args_share(struct arg *const *args, size_t count);
void args_free(struct arg **args, size_t count);
void params_free(struct param *params, size_t count);

#endif
