/* What the cases share. A case is a small OpenCL program that checks its own results. */
#ifndef LAYER_TEST_CASE_H
#define LAYER_TEST_CASE_H

#include <CL/cl.h>
#include <stdbool.h>

#define N 16
#define BYTES (N * sizeof(cl_int))

#define EXPECT(value, expected) expect((long)(value), (long)(expected), #value, __FILE__, __LINE__)
#define OK(call) EXPECT(call, CL_SUCCESS)

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;
/* step(a, k) makes each a[i] = a[i] * 10 + k, so that a result spells out the order of launches. */
extern cl_kernel step;

void expect(long value, long expected, const char *text, const char *file, int line);
cl_command_queue new_queue(cl_command_queue_properties properties);
cl_mem new_zeros(cl_mem_flags flags);
cl_kernel new_kernel(const char *name);
/* @p after and @p event may be NULL. */
void launch(cl_command_queue on, cl_kernel kernel, cl_mem mem, cl_int k, cl_event after,
	    cl_event *event);
cl_int last_of(cl_mem mem);
cl_int status_of(cl_event event);

/* Registers a callback, and then waits for it without any OpenCL call. Gives what it was told. */
struct notice *notice_on(cl_event event);
cl_int notice_await(struct notice *notice);

struct test_case {
	const char *name;
	void (*run)(void);
};

/* Both end with an empty entry. The first are right on any device, with or without the layer. */
extern const struct test_case legal_cases[], special_cases[];

#endif
