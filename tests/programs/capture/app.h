/* An ordinary OpenCL program for the capture tests to run. Any unexpected error ends it. */
#ifndef CAPTURE_APP_H
#define CAPTURE_APP_H

#include <CL/cl.h>

#define N 8 /* work-items in a launch, and ints in a buffer */
#define BYTES (N * sizeof(int))

#define EXPECT(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
#define OK(call) EXPECT((call) == CL_SUCCESS)

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;

struct scenario {
	const char *name;
	void (*run)(void);
};

/* Each ends with a zeroed entry. */
extern const struct scenario argument_scenarios[], order_scenarios[], program_scenarios[];

__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);

cl_program program_from(const char *source);
cl_kernel new_kernel(const char *name);
cl_command_queue new_queue(cl_command_queue_properties properties);

/* A buffer that holds first, first + 1, ... */
cl_mem new_ramp(cl_mem_flags flags, size_t count, int first);
cl_mem new_blank(size_t count);

void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
void set_int(cl_kernel kernel, cl_uint index, int value);

/* N work-items in one group. */
cl_int launch_on(cl_command_queue on, cl_kernel kernel, cl_event wait, cl_event *event);
void launch(cl_kernel kernel);

/* The kernel `add`, with its arguments set. */
cl_kernel new_add(cl_mem in, cl_mem out, int k);
int read_first(cl_mem buffer);

#endif
