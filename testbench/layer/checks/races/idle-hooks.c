/* What instrumented code calls when it runs without the layer. */
#include "config.h"

#include "testbench/layer/checks/races/tsan-callbacks.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(misc-unused-parameters) */
static void ignore(void)
{
}

static void ignore_address(const void *address)
{
}

static void ignore_access(const struct data_access *access)
{
}

static bool begin_atomic(const volatile void *address, size_t size, const void *caller)
{
	return false;
}

static void fence(int order)
{
}

static void allocated(void *start, size_t size)
{
}

static size_t freeing(const void *start, const char *name, const void *caller)
{
	return 0;
}
/* NOLINTEND(misc-unused-parameters) */

const struct races_hooks idle_hooks = {
	.load = ignore_address,
	.enter_function = ignore_address,
	.leave_function = ignore,
	.access = ignore_access,
	.begin_atomic = begin_atomic,
	.fence = fence,
	.futex = ignore_address,
	.allocated = allocated,
	.freeing = freeing,
};
