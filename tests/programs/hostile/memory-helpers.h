/* What the cases about host memory share. */
#ifndef HOSTILE_MEMORY_HELPERS_H
#define HOSTILE_MEMORY_HELPERS_H

#include "testbench/protocol/worker-api.h"
#include "tests/programs/layer/test-case.h"

/* Enough ints to hold whole pages. */
#define MANY 65536
#define MANY_BYTES (MANY * sizeof(cl_int))

/* These are macros, so that a finding names the case's line. */
#define WRITE(mem, blocking, size, from) \
	OK(clEnqueueWriteBuffer(queue, mem, blocking, 0, size, from, 0, NULL, NULL))
#define READ(mem, blocking, size, to) \
	OK(clEnqueueReadBuffer(queue, mem, blocking, 0, size, to, 0, NULL, NULL))
#define MAP(mem, blocking, flags, size) \
	((cl_int *)clEnqueueMapBuffer(queue, mem, blocking, flags, 0, size, 0, NULL, NULL, NULL))
#define UNMAP(mem, pointer) \
	OK(clEnqueueUnmapMemObject(queue, mem, (void *)(pointer), 0, NULL, NULL))
#define BUFFER(flags, size, host) clCreateBuffer(context, flags, size, host, NULL)

/* @p count ints, each @p value. Release them with free(). */
cl_int *new_ints(size_t count, cl_int value);
/* A buffer of MANY ints, each @p value. */
cl_mem new_many(cl_int value);
void finish_and_release(cl_mem mem);
/* An access that the compiler must keep. */
#define PEEK(pointer) (*(volatile cl_int *)(pointer))

const struct hostile_api *get_hostile(void);
void arm(uint64_t seed, enum hostile_poison poison, unsigned behaviours);
struct hostile_counts disarm(void);
/* Gives the layer N ints of each, in pages of their own, as "input" and "output". */
void begin_arrays(cl_int *input, cl_int *output);

/* The cases of special_cases. */
void break_monitor_rules(void);
void break_device_rules(void);
void misuse_arrays(void);
void use_arrays_properly(void);
void show_behaviours(void);

#endif
