/* An extension that no runtime has. It is put into the platform itself, beneath any layer. */
#ifndef EXTENSIONS_INVENTED_H
#define EXTENSIONS_INVENTED_H

#include <CL/cl.h>

/* With it, the buffer's storage is the array that is its value. */
#define MEM_IMPORT_TEST 0x7e57

struct many {
	long values[40];
};

struct binding {
	cl_mem buffer;
	cl_kernel kernel;
};

/* The function of that name, as the platform gives it out. */
#define EXTENSION(name) ((__typeof__(name) *)invented_look_up(#name))
void *invented_look_up(const char *name);

/* Makes the context take MEM_IMPORT_TEST. */
void invented_extend_context(void);

cl_int clEnqueueCopyTEST(cl_command_queue on, cl_mem from, cl_mem to, cl_uint n_wait,
			 const cl_event *wait, cl_event *event);
cl_int clEnqueueReadTEST(cl_command_queue on, cl_mem from, void *to);
cl_int clEnqueueFromSvmTEST(cl_command_queue on, const void *from, void *to);
/* The queue goes on once clSignalTEST() is called. */
cl_int clEnqueuePauseTEST(cl_command_queue on);
cl_int clSignalTEST(void);
cl_int clDrainTEST(void);
cl_int clSetKernelArgBufferTEST(cl_kernel kernel, cl_uint index, cl_mem buffer);
cl_int clBindTEST(const struct binding *binding);
cl_mem clCreateRampTEST(cl_context in);
cl_command_queue clCreateQueueTEST(cl_context in);
cl_int clReleaseBufferTEST(cl_mem buffer);
cl_int clCallBackTEST(void (*function)(cl_mem), cl_mem buffer);
double clGetSumTEST(int a, float b, long c, double d, char e, long f, long g, long h, long i,
		    struct many j, float k);

#endif
