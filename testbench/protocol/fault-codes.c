#include "config.h"

#include "testbench/protocol/fault-codes.h"

#include <CL/cl_ext.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/*
 * These give no status, or some edition of the specification lists no lack of resources for them.
 */
#define NEVER_SHORT                                                                        \
	"!clGetExtensionFunctionAddress* !clSVMFree !clUnload* !clCreateEventFrom* !*EXT " \
	"!clGetKernelArgInfo !clSetCommandQueueProperty !clMem*FreeINTEL "
#define CODE(name, calls)          \
	{                          \
		name, #name, calls \
	}

const struct fault_code fault_codes[FAULT_CODE_COUNT] = {
	CODE(CL_OUT_OF_RESOURCES, NEVER_SHORT "!clGetPlatform* cl*"),
	/* clSVMAlloc can only say NULL, so one code is enough to stand for that. */
	CODE(CL_OUT_OF_HOST_MEMORY, NEVER_SHORT "!clSVMAlloc cl*"),
	CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE,
	     "clCreateBuffer* clCreateSubBuffer clCreateImage* clCreatePipe clEnqueueRead* "
	     "clEnqueueWrite* clEnqueueCopy* clEnqueueFill* clEnqueueMap* "
	     "clEnqueueMigrateMemObjects clEnqueue*Kernel clEnqueueTask"),
	CODE(CL_MAP_FAILURE, "clEnqueueMap*"),
	CODE(CL_PLATFORM_NOT_FOUND_KHR, "clGetPlatformIDs"),
	CODE(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs clCreateContextFromType"),
	CODE(CL_DEVICE_NOT_AVAILABLE, "clCreateContext*"),
	CODE(CL_DEVICE_PARTITION_FAILED, "clCreateSubDevices"),
	CODE(CL_COMPILER_NOT_AVAILABLE,
	     "clBuildProgram clCompileProgram clSetProgramSpecializationConstant"),
	CODE(CL_BUILD_PROGRAM_FAILURE, "clBuildProgram"),
	CODE(CL_COMPILE_PROGRAM_FAILURE, "clCompileProgram"),
	CODE(CL_LINKER_NOT_AVAILABLE, "clLinkProgram"),
	CODE(CL_LINK_PROGRAM_FAILURE, "clLinkProgram"),
	/* A stored binary goes stale with any update of the runtime. */
	CODE(CL_INVALID_BINARY, "clCreateProgramWithBinary"),
	/* For other images, the caller can ask which formats there are. */
	CODE(CL_IMAGE_FORMAT_NOT_SUPPORTED, "clCreateFromEGLImageKHR"),
	CODE(CL_DEVICE_PARTITION_FAILED_EXT, "clCreateSubDevicesEXT"),
	CODE(ENOMEM, "!cl* !*_create *"),
	CODE(EAGAIN, "pthread_create thrd_create"),
};

static const char *const calls[] = {
#define CALL(shape, type, name, ...) #name,
#include "testbench/protocol/opencl-calls.def"
#define LIBC_CALL(name) #name,
#include "testbench/protocol/libc-calls.def"
};

static bool is_known(const char *call)
{
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		if (strcmp(calls[i], call) == 0)
			return true;
	return false;
}

static bool is_listed(const char *globs, const char *call)
{
	char glob[64];
	int length;

	for (; sscanf(globs, "%63s%n", glob, &length) == 1; globs += length)
		if (fnmatch(glob + (glob[0] == '!'), call, 0) == 0)
			return glob[0] != '!';
	return false;
}

uint32_t fault_code_bit(int32_t value)
{
	for (unsigned i = 0; i < FAULT_CODE_COUNT; i++)
		if (fault_codes[i].value == value)
			return 1U << i;
	return 0;
}

uint32_t fault_codes_of(const char *call)
{
	uint32_t set = 0;

	if (!is_known(call))
		return 0;
	for (unsigned i = 0; i < FAULT_CODE_COUNT; i++)
		if (is_listed(fault_codes[i].calls, call))
			set |= 1U << i;
	return set;
}

bool fault_call_is_libc(const char *call)
{
	return fault_codes_of(call) & (fault_code_bit(ENOMEM) | fault_code_bit(EAGAIN));
}

static bool matches_one_of(const char *glob, const char *globs)
{
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		if (fnmatch(glob, calls[i], 0) == 0 && is_listed(globs, calls[i]) &&
		    fault_codes_of(calls[i]))
			return true;
	return false;
}

bool fault_codes_exist_for(const char *glob)
{
	return matches_one_of(glob, "*");
}

bool fault_codes_match_references(const char *glob)
{
	return matches_one_of(glob, "clRetain* clRelease*");
}

int32_t fault_codes_pick(uint32_t set, uint64_t index)
{
	for (index %= (unsigned)__builtin_popcount(set); index; index--)
		set &= set - 1;
	return fault_codes[__builtin_ctz(set)].value;
}
