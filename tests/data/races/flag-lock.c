/* A lock that is tested and then set, with a flag that is volatile only where it is polled. */
#include "around.h"

static int taken;

static void exercise(CLObject *cl)
{
	while (*(volatile int *)&taken)
		sched_yield();
	taken = 1;
	clFlush(cl->command_queue);
	taken = 0;
}
