/* Until the rest of the runtime is linked in. */
#include "config.h"

#include "testbench/sim/runtime/sim.h"

#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) struct sim_kernel *sim_kernel_open(const char *path, char *error, size_t size)
{
	snprintf(error, size, "cannot load it");
	return dlopen(path, RTLD_NOW);
}

__attribute__((weak)) void sim_kernel_close(struct sim_kernel *kernel)
{
	dlclose(kernel);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
static char nothing;
WEAK struct sim_memory *sim_memory_new(size_t size, bool is_written)
{
	return (void *)&nothing;
}
WEAK void sim_memory_free(struct sim_memory *memory)
{
}
WEAK void sim_memory_write(struct sim_memory *memory, size_t offset, size_t size)
{
}
WEAK void sim_memory_discard(struct sim_memory *memory, size_t offset, size_t size)
{
}
WEAK void sim_memory_copy(struct sim_memory *to, size_t to_offset, struct sim_memory *from,
			  size_t from_offset, size_t size)
{
}
WEAK void sim_memory_read(struct sim_memory *memory, size_t offset, size_t size,
			  sim_report_fn *report, void *context)
{
}
WEAK struct sim_globals *sim_globals_new(void)
{
	return (void *)&nothing;
}
WEAK void sim_globals_free(struct sim_globals *globals)
{
}
WEAK struct sim_result sim_run(const struct sim_launch *launch)
{
	return (struct sim_result){SIM_UNABLE, .cause = "the runtime is not linked in"};
}
