// Standard C++ threads on one kernel. An exception passes through the shim's pthread_once().
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <mutex>
#include <thread>

int main()
{
	const char *source = "kernel void copy(global const int *from, global int *to)"
			     "{ to[get_global_id(0)] = from[get_global_id(0)]; }";
	cl_context context = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
	cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
	cl_int status = clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
	cl_kernel kernel = nullptr;
	std::once_flag once;
	std::mutex mutex;
	auto work = [&] {
		std::call_once(once, [&] { kernel = clCreateKernel(program, "copy", nullptr); });
		std::lock_guard<std::mutex> guard(mutex);
		status |= clSetKernelArg(kernel, 0, sizeof(cl_mem), nullptr);
	};

	try {
		std::call_once(once, [] { throw 1; });
	} catch (int) {
	}
	std::thread first(work), second(work);
	first.join();
	second.join();
	return status | clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseContext(context);
}
