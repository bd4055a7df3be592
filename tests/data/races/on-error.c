/* A race that only a failed call brings about. */
#include "around.h"

static bool is_short_of_memory;

static void exercise(CLObject *cl)
{
	for (int i = 0; i < 20 && !is_short_of_memory; i++) {
		cl_mem spare = clCreateBuffer(cl->context, 0, 4, NULL, NULL);

		if (spare)
			clReleaseMemObject(spare);
		else
			is_short_of_memory = true;
	}
}
