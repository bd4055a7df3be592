#include "config.h"

#include "tests/programs/monitor/monitor-helpers.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

#define MAX_KEPT 8
#define ROOMS 256
#define THREAD_STACK (256 << 10)

const cl_int zeros[N];
cl_command_queue other, loose;
cl_mem mem;
cl_event event;

static cl_mem kept[MAX_KEPT];
static size_t n_kept;
static atomic_int turn;
static void (*thread_routine)(cl_int number);

void release_objects(void)
{
	if (!other)
		return;
	OK(clFlush(other) | clFlush(loose) | clFinish(queue) | clFinish(other) | clFinish(loose));
	OK(clReleaseCommandQueue(other) | clReleaseCommandQueue(loose));
	while (n_kept)
		OK(clReleaseMemObject(kept[--n_kept]));
	if (event)
		OK(clReleaseEvent(event));
	other = NULL;
	event = NULL;
}

void reset_objects(void)
{
	release_objects();
	other = new_queue(0);
	loose = new_queue(OUT_OF_ORDER);
	mem = keep(new_zeros(CL_MEM_READ_WRITE));
}

cl_mem keep(cl_mem made)
{
	EXPECT(made && n_kept < MAX_KEPT, true);
	return kept[n_kept++] = made;
}

cl_int *room(void)
{
	static cl_int rooms[ROOMS][N];
	static atomic_size_t used;

	return rooms[used++ % ROOMS];
}

cl_mem new_halves(cl_mem halves[2])
{
	cl_uint bits;

	OK(clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(bits), &bits, NULL));

	size_t half = bits / CHAR_BIT;
	cl_mem whole = keep(clCreateBuffer(context, 0, 2 * half, NULL, NULL));

	for (size_t i = 0; i < 2; i++)
		halves[i] = keep(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
						   &(cl_buffer_region){i * half, half}, NULL));
	return whole;
}

cl_kernel new_copier(cl_mem from, cl_mem to)
{
	const char *source = "kernel void copy(global const int *from, global int *to)"
			     "{ to[get_global_id(0)] = from[get_global_id(0)]; }";
	cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	OK(clBuildProgram(made, 0, NULL, NULL, NULL, NULL));

	cl_kernel kernel = clCreateKernel(made, "copy", NULL);

	OK(clReleaseProgram(made));
	SET(kernel, 0, from);
	SET(kernel, 1, to);
	return kernel;
}

static void *start(void *number)
{
	thread_routine((cl_int)(size_t)number);
	return NULL;
}

void in_threads(size_t count, void (*routine)(cl_int number))
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_attr_t attributes;

	thread_routine = routine;
	turn = 0;
	OK(pthread_attr_init(&attributes));
	OK(pthread_attr_setstacksize(&attributes, THREAD_STACK));
	for (size_t i = 0; i < count; i++)
		OK(pthread_create(&threads[i], &attributes, start, (void *)i));
	for (size_t i = 0; i < count; i++)
		OK(pthread_join(threads[i], NULL));
	pthread_attr_destroy(&attributes);
	free(threads);
}

void await_turn(int number)
{
	while (turn != number)
		sched_yield();
}

void pass_turn(void)
{
	turn++;
}
