#include "config.h"

#include "testbench/layer/record/capture/describe-command.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/build-record.h"
#include "testbench/layer/record/capture/snapshot.h"

#include <stdlib.h>
#include <string.h>

static void add_bytes(struct step *step, const void *value, size_t size)
{
	struct step_arg *arg = step_add_arg(step, VALUE_BYTES);

	arg->value = value;
	arg->record.size = size;
}

static void add_sampler(struct step *step, const struct sampler *sampler)
{
	struct arg_record *arg = &step_add_arg(step, VALUE_SAMPLER)->record;

	arg->normalized = sampler->normalized;
	arg->addressing = sampler->addressing;
	arg->filter = sampler->filter;
}

static bool takes_memory(const struct param *param)
{
	return param && (param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
			 param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
			 param->qualifiers & CL_KERNEL_ARG_TYPE_PIPE);
}

static bool may_write(const struct param *param)
{
	return !param || !(param->qualifiers & CL_KERNEL_ARG_TYPE_CONST ||
			   param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
			   param->access == CL_KERNEL_ARG_ACCESS_READ_ONLY);
}

/* A number can equal a handle. */
static enum object_kind kind_of_handle(const struct arg *arg, const struct param *param)
{
	if (!arg->object)
		return OBJECT_NONE;
	return param && !takes_memory(param) && strstr(param->type, "long") ? OBJECT_NONE
									    : arg->object->kind;
}

static bool is_null(const struct arg *arg)
{
	static const void *const null;

	return arg->size == sizeof(null) && memcmp(arg->bytes, &null, sizeof(null)) == 0;
}

static void add_pointer(struct step *step, const struct arg *arg, const struct param *param)
{
	struct mem *mem = (struct mem *)arg->object;

	if (mem) {
		size_t offset = arg_get_offset(arg);

		step_add_memory(step, mem, offset, mem->size - offset, may_write(param));
		return;
	}
	if (!is_null(arg))
		step_refuse(step, "it takes a pointer to memory that OpenCL did not allocate");
	step_add_arg(step, VALUE_NULL);
}

static void add_value(struct step *step, const struct arg *arg, const struct param *param)
{
	enum object_kind kind = kind_of_handle(arg, param);
	struct mem *mem = (struct mem *)arg->object;

	if (kind == OBJECT_MEM) {
		step_add_memory(step, mem, 0, mem->size, may_write(param));
	} else if (kind == OBJECT_SAMPLER) {
		add_sampler(step, (const struct sampler *)arg->object);
	} else if (takes_memory(param)) {
		if (!is_null(arg))
			step_refuse(
				step,
				"it takes memory that was released, or made by a call that the layer cannot see");
		step_add_arg(step, VALUE_NULL);
	} else {
		if (kind == OBJECT_QUEUE)
			step_refuse(step, "it takes a device queue");
		else if (snapshot_has_pointer(arg->bytes, arg->size))
			step_refuse(step, "an argument's value holds a pointer into SVM");
		add_bytes(step, arg->bytes, arg->size);
	}
}

static void add_arg(struct step *step, const struct arg *arg, const struct param *param)
{
	if (arg->kind == ARG_SVM)
		add_pointer(step, arg, param);
	else if (arg->kind == ARG_BYTES)
		add_value(step, arg, param);
	else
		step_add_arg(step, takes_memory(param) ? VALUE_NULL : VALUE_LOCAL)->record.size =
			arg->size;
	if (param) {
		step->args[step->record.n_args - 1].name = param->name;
		step->args[step->record.n_args - 1].type = param->type;
	}
}

/* They end at the first that was never set, which a replay then fails on in the same way. */
static void add_args(struct step *step, const struct command *command, const struct param *params)
{
	const struct launch *launch = &command->launch;

	for (cl_uint i = 0; i < launch->kernel->n_args && launch->args[i]; i++)
		add_arg(step, launch->args[i], params ? &params[i] : NULL);
	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].arg < 0 && !command->accesses[i].is_incidental)
			step_add_target(step, command->accesses[i].mem);
}

/* The mistakes that a vector can make too. */
static bool is_expressible(const struct command *command)
{
	const struct launch *launch = &command->launch;
	cl_int flaw = command->flaw;

	return command->queue && launch->kernel && (launch->args || !launch->kernel->n_args) &&
	       launch->dimensions >= 1 && launch->dimensions <= 3 &&
	       (!flaw || flaw == CL_INVALID_KERNEL_ARGS || flaw == CL_INVALID_WORK_GROUP_SIZE ||
		flaw == CL_INVALID_WORK_ITEM_SIZE);
}

void describe_launch(struct step *step, const struct command *command)
{
	const struct launch *launch = &command->launch;

	step->record.kind = STEP_LAUNCH;
	step->name = launch->kernel ? launch->kernel->name : "unknown";
	if (command->opaque) {
		step_refuse(
			step,
			"an extension that clrig does not know made or changed its kernel, queue or arguments");
		return;
	}
	if (!is_expressible(command)) {
		step_refuse(step, "the call is malformed in a way that a vector cannot be");
		return;
	}
	step->record.dimensions = launch->dimensions;
	for (cl_uint i = 0; i < launch->dimensions; i++) {
		step->record.offset[i] = launch->offset[i];
		step->record.global[i] = launch->global[i];
		step->record.local[i] = launch->local[i];
	}
	add_args(step, command, NULL);
}

static bool add_range(struct step *step, const struct access *access)
{
	if (access->mem)
		step_add_memory(step, access->mem, access->span.start - access->mem->origin,
				access->span.width, access->writes);
	return access->mem && access->span.width;
}

static bool add_fill(struct step *step, const struct command *command, const void *pattern,
		     size_t size)
{
	step->record.kind = STEP_FILL;
	step->name = "fill";
	if (!pattern || !add_range(step, &command->accesses[0]))
		return false;
	add_bytes(step, pattern, size);
	return true;
}

bool describe_transfer(struct step *step, const struct command *command)
{
	const union call_args *args = &command->args;

	if (command->flaw || command->opaque)
		return false;
	switch (command->id) {
	case CALL_clEnqueueFillBuffer:
		return add_fill(step, command, args->clEnqueueFillBuffer.pattern,
				args->clEnqueueFillBuffer.pattern_size);
	case CALL_clEnqueueSVMMemFill:
	case CALL_clEnqueueMemFillINTEL:
		return add_fill(step, command, args->clEnqueueSVMMemFill.pattern,
				args->clEnqueueSVMMemFill.pattern_size);
	case CALL_clEnqueueMemsetINTEL: /* the host is little-endian, as vectors are */
		return add_fill(step, command, &args->clEnqueueMemsetINTEL.byte, 1);
	case CALL_clEnqueueMemcpyINTEL:
	case CALL_clEnqueueCopyBuffer:
	case CALL_clEnqueueSVMMemcpy:
		step->record.kind = STEP_COPY;
		step->name = "copy";
		return add_range(step, &command->accesses[0]) &&
		       add_range(step, &command->accesses[1]);
	default:
		return false;
	}
}

/* Appends a text and its NUL. The platform is asked if there is one, else the device. Unlocks. */
static void append_info(char **texts, size_t *length, cl_platform_id platform, cl_device_id device,
			cl_uint name)
{
	size_t size = 0;

	if (platform)
		RUNTIME(clGetPlatformInfo(platform, name, 0, NULL, &size));
	else
		RUNTIME(clGetDeviceInfo(device, name, 0, NULL, &size));
	*texts = layer_resize(*texts, *length + size + 1);

	char *text = memset(*texts + *length, 0, size + 1);

	if (platform)
		RUNTIME(clGetPlatformInfo(platform, name, size, text, NULL));
	else
		RUNTIME(clGetDeviceInfo(device, name, size, text, NULL));
	*length += strlen(text) + 1;
}

/* Unlocks. */
static struct blob store_device(const struct device *device)
{
	cl_device_id id = device->object.handle;
	cl_platform_id platform = NULL;
	char *texts = NULL;
	size_t length = 0;

	RUNTIME(clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL));
	append_info(&texts, &length, NULL, id, CL_DEVICE_NAME);
	append_info(&texts, &length, platform, id, CL_PLATFORM_NAME);
	append_info(&texts, &length, NULL, id, CL_DRIVER_VERSION);
	append_info(&texts, &length, NULL, id, CL_DEVICE_EXTENSIONS);

	struct blob blob = store_bytes(texts, length);

	free(texts);
	return blob;
}

void describe_fully(struct step *step, const struct command *command)
{
	struct kernel *kernel = command->launch.kernel;

	if (step->refusal || blob_exists(step->record.device))
		return;
	step->record.device = store_device(command->queue->device);
	if (command->kind != COMMAND_LAUNCH)
		return;
	step_refuse(step,
		    build_record_store(kernel, command->queue->device, &step->record.program));
	if (step->refusal)
		return;
	/* Anew, since the parameters may turn a handle into a number. */
	step_clear(step);
	add_args(step, command, kernel_params(kernel));
}
