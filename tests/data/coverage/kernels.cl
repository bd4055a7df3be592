/* With the vectors of tests/cli/coverage.test, "never" marks each line that is not reached. */
#include "helper.h"

static int unused(int x) /* never */
{
	return x + 1; /* never */
}

kernel void idle(global int *a) /* never */
{
	a[0] = 1; /* never */
}

kernel void paths(global int *a, int n)
{
	int i = get_global_id(0);

	if (i >= n)
		return; /* never */
	for (int j = 0; j < 3; j++) {
		int t = a[i] + j;

		if (!t)
			continue; /* never */
		if (t == 100 && n)
			break; /* never */
	}
	switch (a[i]) {
	case 1:
	case 2:
		a[i] = halve(a[i]);
		break;
	case 30:
		a[i] = n ? 4 : 5; /* never */
	}
#if MODE == 1
	a[i] += 1;
#else
	a[i] += 2;
#endif
	if (n < 0)	   /* LCOV_EXCL_BR_LINE */
		a[i] = -1; /* LCOV_EXCL_LINE */
}
