/* Nothing is released. Each line that leaks is marked with its severity. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>

static const char *source = "kernel void k(global int *x) { *x = 1; }";
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static int value;

static void launch(cl_mem buffer)
{
	clSetKernelArg(kernel, 0, sizeof(buffer), &buffer);
	clEnqueueTask(queue, kernel, 0, NULL, NULL);
	clFinish(queue);
}

static void upload(cl_mem buffer)
{
	clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL);
}

static void step(void)
{
	launch(clCreateBuffer(context, 0, 4, NULL, NULL)); /* error */
}

static cl_mem make_buffer(void)
{
	return clCreateBuffer(context, 0, 4, NULL, NULL); /* warning */
}

static void *own_queue(void *buffer)
{
	clCreateCommandQueue(context, device, 0, NULL); /* warning */
	launch(buffer);
	return NULL;
}

int main(void)
{
	static const char *others[] = {"a", "b", "c"};
	cl_mem weights[20], pool[2] = {0}, previous, next;
	cl_program program;
	pthread_t thread;

	context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL); /* warning */
	clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(device), &device, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);		      /* warning */
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL); /* warning */
	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	kernel = clCreateKernel(program, "k", NULL); /* warning */
	for (int i = 0; i < 20; i++)
		upload(weights[i] = clCreateBuffer(context, 0, 4, NULL, NULL)); /* warning */
	launch(make_buffer());
	launch(make_buffer());
	previous = weights[0];
	for (int i = 0; i < 3; i++) {
		if (!pool[i % 2])
			pool[i % 2] = clCreateBuffer(context, 0, 4, NULL, NULL); /* warning */
		launch(pool[i % 2]);
		clCreateProgramWithSource(context, 1, &others[i], NULL, NULL); /* warning */
		clCreateProgramWithSource(context, 1, &source, NULL, NULL);    /* error */
		clCreateKernel(program, "k", NULL);			       /* error */
		next = clCreateBuffer(context, 0, 4, NULL, NULL);	       /* error */
		launch(previous);
		previous = next;
		pthread_create(&thread, NULL, own_queue, weights[1]);
		pthread_join(thread, NULL);
	}
	step();
	step();
	step();
	for (int i = 0; i < 2; i++)
		upload(clCreateBuffer(context, 0, 4, NULL, NULL)); /* error */
	return 0;
}
