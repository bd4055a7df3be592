/*
 * What the simulator's cases share. Calls are macros, so that a finding names the case's own line.
 * A comment of the form "CASE: KIND" marks a line that a finding of that kind must name.
 */
#ifndef SIMULATED_SETUP_H
#define SIMULATED_SETUP_H

#include <CL/cl.h>
#include <stdbool.h>

#define N 64
#define BYTES (N * sizeof(cl_int))

#define EXPECT(value, expected) expect((long)(value), (long)(expected), #value, __LINE__)
#define OK(call) EXPECT(call, CL_SUCCESS)

#define PLAIN 0, NULL, NULL
#define BUFFER(flags, size, host) keep(clCreateBuffer(context, flags, size, host, NULL))
#define FILLED(flags) BUFFER((flags) | CL_MEM_COPY_HOST_PTR, BYTES, (void *)counting)
#define SET(index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define RUN_ON(on, count, ...)                                                             \
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){count}, &(size_t){count}, \
				  __VA_ARGS__))
#define RUN(count) RUN_ON(queue, count, PLAIN)
#define WRITE(on, mem, offset, size) \
	OK(clEnqueueWriteBuffer(on, mem, CL_FALSE, offset, size, counting, PLAIN))
#define READ(mem) OK(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, BYTES, result, PLAIN))

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_kernel kernel;	 /* the latest that use_kernel() made */
extern const cl_int counting[N]; /* 0, 1, 2... */
extern cl_int result[N];

void expect(long value, long expected, const char *text, int line);

/* All three are released at the end. */
cl_mem keep(cl_mem mem);
cl_program keep_program(cl_program program);
cl_command_queue new_queue(cl_command_queue_properties properties);

cl_program build(const char *source, const char *options);
void use_kernel(cl_program program, const char *name);

struct test_case {
	const char *name;
	void (*run)(void);
};

/* Both end with an empty entry. */
extern const struct test_case correct_cases[], defective_cases[];

#endif
