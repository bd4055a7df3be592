/* A dot product, for which CLBlast makes a buffer of its own. */
#include "setup.h"

#include <clblast_c.h>

#define LENGTH 64

int main(void)
{
	float values[LENGTH], product = 0;
	enum outcome outcome = FAILED;
	cl_device_id device;
	cl_context context = open_context(&device);

	if (!context)
		return FAILED;
	for (size_t i = 0; i < LENGTH; i++)
		values[i] = 2;

	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(values), values, NULL);
	cl_mem dot = clCreateBuffer(context, 0, sizeof(product), NULL, NULL);

	if (!queue || !x || !dot)
		return FAILED;
	if (CLBlastSdot(LENGTH, dot, 0, x, 0, 1, x, 0, 1, &queue, NULL) == CLBlastSuccess &&
	    clEnqueueReadBuffer(queue, dot, CL_TRUE, 0, sizeof(product), &product, 0, NULL, NULL) ==
		    CL_SUCCESS)
		outcome = product == 4 * LENGTH ? RIGHT : WRONG;
	CLBlastClearCache();
	clReleaseMemObject(dot);
	clReleaseMemObject(x);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	return (int)outcome;
}
