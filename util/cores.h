#ifndef UTIL_CORES_H
#define UTIL_CORES_H

#include <sched.h>
#include <unistd.h>

/* How many cores this thread may run on. */
static inline unsigned int cores_count(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores) < 0)
		return (unsigned int)sysconf(_SC_NPROCESSORS_ONLN);
	return (unsigned int)CPU_COUNT(&cores);
}

#endif
