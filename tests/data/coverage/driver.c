/* The corpus's driver with one lock, behind error paths that faults reach, and one that none does.
 */
#define run_driver run_with_one_lock
#include "../../corpus/correct/one-lock.c" /* NOLINT(bugprone-suspicious-include) */
#undef run_driver

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	int status = run_with_one_lock(ocl, count, input1, input2, w1, w2, output);

	if (status == CL_INVALID_SAMPLER)
		return -1; /* never */
	if (status < 0) {
		volatile int *nowhere = NULL;

		*nowhere = status; /* NOLINT(clang-analyzer-core.NullDereference) */
		status = -1;	   /* never */
	}
	return status;
}
