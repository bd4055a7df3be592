/* The table of legal codes, against the specification's lists function by function. */
#include "config.h"

#include "testbench/protocol/fault-codes.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"
#include "util/text.h"

#include <stdlib.h>

#define SHORT "CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY"

/* Every function that is not named here has just the two codes of SHORT. */
static const struct {
	const char *codes, *calls;
} lists[] = {
	{"", "clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform clSVMFree "
	     "clUnloadCompiler clUnloadPlatformCompiler clRetainDeviceEXT clReleaseDeviceEXT "
	     "clCreateEventFromGLsyncKHR clCreateEventFromEGLSyncKHR clGetKernelArgInfo "
	     "clSetCommandQueueProperty clMemFreeINTEL clMemBlockingFreeINTEL "
	     "clSetKernelArgDevicePointerEXT"},
	{"CL_OUT_OF_RESOURCES", "clSVMAlloc"},
	{"CL_OUT_OF_HOST_MEMORY", "clGetPlatformInfo"},
	{"CL_OUT_OF_HOST_MEMORY CL_PLATFORM_NOT_FOUND_KHR", "clGetPlatformIDs"},
	{"CL_DEVICE_PARTITION_FAILED_EXT", "clCreateSubDevicesEXT"},
	{SHORT " CL_DEVICE_PARTITION_FAILED", "clCreateSubDevices"},
	{SHORT " CL_DEVICE_NOT_FOUND", "clGetDeviceIDs"},
	{SHORT " CL_DEVICE_NOT_AVAILABLE", "clCreateContext"},
	{SHORT " CL_DEVICE_NOT_FOUND CL_DEVICE_NOT_AVAILABLE", "clCreateContextFromType"},
	{SHORT " CL_MEM_OBJECT_ALLOCATION_FAILURE",
	 "clCreateBuffer clCreateBufferWithProperties clCreateSubBuffer clCreateImage "
	 "clCreateImageWithProperties clCreateImage2D clCreateImage3D clCreatePipe "
	 "clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueReadBufferRect "
	 "clEnqueueWriteBufferRect clEnqueueFillBuffer clEnqueueCopyBuffer "
	 "clEnqueueCopyBufferRect clEnqueueReadImage clEnqueueWriteImage clEnqueueFillImage "
	 "clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage "
	 "clEnqueueMigrateMemObjects clEnqueueNDRangeKernel clEnqueueTask clEnqueueNativeKernel"},
	{SHORT " CL_MEM_OBJECT_ALLOCATION_FAILURE CL_MAP_FAILURE",
	 "clEnqueueMapBuffer clEnqueueMapImage"},
	{SHORT " CL_INVALID_BINARY", "clCreateProgramWithBinary"},
	{SHORT " CL_COMPILER_NOT_AVAILABLE", "clSetProgramSpecializationConstant"},
	{SHORT " CL_COMPILER_NOT_AVAILABLE CL_BUILD_PROGRAM_FAILURE", "clBuildProgram"},
	{SHORT " CL_COMPILER_NOT_AVAILABLE CL_COMPILE_PROGRAM_FAILURE", "clCompileProgram"},
	{SHORT " CL_LINKER_NOT_AVAILABLE CL_LINK_PROGRAM_FAILURE", "clLinkProgram"},
	{SHORT " CL_IMAGE_FORMAT_NOT_SUPPORTED", "clCreateFromEGLImageKHR"},
};

static const char *const functions[] = {
#define CALL(shape, type, name, ...) #name,
#include "testbench/protocol/opencl-calls.def"
};

static const char *specified_for(const char *call)
{
	size_t length = strlen(call);

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const char *at = lists[i].calls; (at = strstr(at, call)); at++)
			if (at[length] == ' ' || !at[length])
				return lists[i].codes;
	return SHORT;
}

START_TEST(each_function_has_the_codes_of_its_specification)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		char *names = xstrdup("");

		for (unsigned int k = 0; k < FAULT_CODE_COUNT; k++)
			if (fault_codes_of(functions[i]) & fault_code_bit(fault_codes[k].value))
				text_append(&names, "%s%s", *names ? " " : "", fault_codes[k].name);
		ck_assert_msg(strcmp(names, specified_for(functions[i])) == 0, "%s has: %s",
			      functions[i], names);
		free(names);
	}
	ck_assert_uint_eq(fault_codes_of("clFinnish"), 0);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, each_function_has_the_codes_of_its_specification);
}
