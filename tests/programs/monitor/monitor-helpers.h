/*
 * What the monitor's cases share. Calls are macros, so that a finding names the case's own line.
 * A line that ends with a comment of the form "CASE: SEVERITY KIND" must get exactly that finding.
 */
#ifndef MONITOR_MONITOR_HELPERS_H
#define MONITOR_MONITOR_HELPERS_H

#include "tests/programs/layer/test-case.h"

#include <pthread.h>
#include <stdatomic.h>

#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

/* The last arguments of an enqueue. */
#define PLAIN 0, NULL, NULL
#define GIVING(event) 0, NULL, &(event)
#define AFTER(event) 1, &(event), NULL

#define READ(on, mem, ...) OK(clEnqueueReadBuffer(on, mem, CL_FALSE, 0, BYTES, room(), __VA_ARGS__))
#define WRITE(on, mem, ...) WRITE_PART(on, mem, 0, BYTES, __VA_ARGS__)
#define WRITE_PART(on, mem, offset, size, ...) \
	OK(clEnqueueWriteBuffer(on, mem, CL_FALSE, offset, size, zeros, __VA_ARGS__))
#define MAP(on, mem, blocking, flags, ...) \
	clEnqueueMapBuffer(on, mem, blocking, flags, 0, BYTES, __VA_ARGS__, NULL)
#define UNMAP(on, mem, pointer, ...) OK(clEnqueueUnmapMemObject(on, mem, pointer, __VA_ARGS__))
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define RUN(on, kernel, ...) \
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){N}, &(size_t){1}, __VA_ARGS__))

extern const cl_int zeros[N];

/* A second in-order queue, an out-of-order one, and memory, all fresh after each reset_objects().
 */
extern cl_command_queue other, loose;
extern cl_mem mem;
extern cl_event event;

/* Finishes and releases all of the above and what keep() was given, and makes them anew. */
void reset_objects(void);
void release_objects(void);
cl_mem keep(cl_mem made);

/* Host memory that nothing else uses. */
cl_int *room(void);

/* The two halves of a buffer of twice the device's alignment; gives the buffer. */
cl_mem new_halves(cl_mem halves[2]);

/* copy(from, to), whose first parameter is const. The caller releases it. */
cl_kernel new_copier(cl_mem from, cl_mem to);

/* Runs @p routine on @p count threads, each given its number. */
void in_threads(size_t count, void (*routine)(cl_int number));

/* Takes turns by an atomic, which the monitor cannot see. The turn starts at 0 in in_threads(). */
void await_turn(int number);
void pass_turn(void);

void legal_commands(void);
void legal_threads(void);
void legal_many_threads(void);

#endif
