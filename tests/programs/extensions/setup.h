/* What the programs of this folder begin with. Their arguments name the cases to run. */
#ifndef EXTENSIONS_SETUP_H
#define EXTENSIONS_SETUP_H

#include <CL/cl.h>
#include <stdbool.h>

#define COUNT 4096
#define BYTES (COUNT * sizeof(int))

/* The program exits with 2 when OpenCL fails, and with 1 when data is wrong. */
#define CHECK(condition) check((condition), 2, #condition, __LINE__)
#define CHECK_DATA(condition) check((condition), 1, #condition, __LINE__)
#define OK(call) CHECK((call) == CL_SUCCESS)

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;
extern int ramp[COUNT]; /* 0, 1, 2, ... */

struct test_case {
	const char *name;
	void (*run)(void);
};

void check(bool condition, int status, const char *text, int line);

cl_mem new_buffer(cl_mem_flags flags, size_t size, void *contents);
cl_kernel new_kernel(const char *name, cl_mem first_argument);
void launch(cl_kernel kernel, size_t items, cl_event after);

/* @p cases ends with one that has no name. */
int run_cases(const char *source, const struct test_case *cases, char **names);

#endif
