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
