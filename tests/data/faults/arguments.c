/* Arms one fault at a time, and checks that it strikes only calls whose arguments allow it. */
#include "driver/driver.h"
#include "testbench/protocol/worker-api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(value, expected) expect((value) == (expected), __LINE__)

static const struct worker_api *control;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void expect(bool holds, int line)
{
	if (holds)
		return;
	printf("line %d does not hold\n", line);
	exit(1);
}

static void arm(const char *call, cl_int code)
{
	static struct run_control run;

	control->disarm(&run);
	memset(&run, 0, sizeof(run));
	run.has_faults = true;
	run.faults.plan = (struct fault_plan){{{.nth = 1, .times = 1, .code = code}}, .count = 1};
	snprintf(run.faults.plan.faults[0].call, FAULT_CALL_SIZE, "%s", call);
	control->arm(&run);
}

static void check_devices(void)
{
	const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
	cl_device_id parts[1024];
	cl_uint count = 0;

	clCreateSubDevices(device, equally, 1024, parts, &count);
	arm("clRetainDevice", CL_OUT_OF_RESOURCES);
	EXPECT(clRetainDevice(device), 0);
	if (count)
		EXPECT(clRetainDevice(parts[0]), CL_OUT_OF_RESOURCES);
	while (count)
		clReleaseDevice(parts[--count]);
}

static cl_int try_map(cl_mem_flags flags)
{
	cl_mem mem = clCreateBuffer(context, flags, 4, NULL, NULL);
	cl_int err;
	void *map =
		clEnqueueMapBuffer(queue, mem, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &err);

	if (map)
		clEnqueueUnmapMemObject(queue, mem, map, 0, NULL, NULL);
	clFinish(queue);
	clReleaseMemObject(mem);
	return err;
}

static void check_maps(void)
{
	arm("clEnqueueMapBuffer", CL_MAP_FAILURE);
	EXPECT(try_map(CL_MEM_ALLOC_HOST_PTR), 0);
	EXPECT(try_map(0), CL_MAP_FAILURE);
}

static void check_binaries(void)
{
	const unsigned char *binary = (const unsigned char *)"?";
	size_t size = 1;
	cl_int status = 0, err;

	arm("clCreateProgramWithBinary", CL_INVALID_BINARY);
	EXPECT(clCreateProgramWithBinary(context, 1, &device, &size, &binary, &status, &err), NULL);
	EXPECT(err, CL_INVALID_BINARY);
	EXPECT(status, CL_INVALID_BINARY);
}

static void check_builds(cl_program program)
{
	cl_build_status status;
	char log[256] = "";

	arm("clBuildProgram", CL_BUILD_PROGRAM_FAILURE);
	EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof(status), &status,
			      NULL);
	EXPECT(status, CL_BUILD_ERROR);
	EXPECT(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL),
	       0);
	EXPECT(!log[0], false);

	EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), 0);
	clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof(status), &status,
			      NULL);
	EXPECT(status, CL_BUILD_SUCCESS);
}

static void check_launches(cl_program program)
{
	cl_kernel kernel = clCreateKernel(program, "idle", NULL);
	cl_mem mem = clCreateBuffer(context, 0, 4, NULL, NULL);

	arm("clEnqueueTask", CL_MEM_OBJECT_ALLOCATION_FAILURE);
	clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL);
	EXPECT(clEnqueueTask(queue, kernel, 0, NULL, NULL), 0);
	clSetKernelArg(kernel, 0, sizeof(cl_mem), &mem);
	EXPECT(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_MEM_OBJECT_ALLOCATION_FAILURE);
	clFinish(queue);
	clReleaseMemObject(mem);
	clReleaseKernel(kernel);
}

int main(void)
{
	const char *source = "kernel void idle(global int *unused) {}";
	cl_platform_id platform;

	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
	control = clGetExtensionFunctionAddressForPlatform(platform, WORKER_API_NAME);
	EXPECT(!control, false);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);

	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	check_devices();
	check_maps();
	check_binaries();
	check_builds(program);
	check_launches(program);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	puts("all hold");
	return 0;
}
