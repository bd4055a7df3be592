// A library whose deepest function releases a context twice, through two thin wrappers.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static cl_int checked_clReleaseContext(cl_context context)
{
	return clReleaseContext(context);
}

namespace cl {
void release(cl_context context)
{
	checked_clReleaseContext(context);
}
}

namespace fft {
template <int depth> void destroy(cl_context context)
{
	destroy<depth - 1>(context);
}

template <> void destroy<0>(cl_context context)
{
	cl::release(context);
	cl::release(context); // GUILTY
}
}

extern "C" void fft_run(void)
{
	fft::destroy<60>(clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0));
}
