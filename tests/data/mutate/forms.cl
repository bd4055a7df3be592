/* Each kind of change, in the forms that make it hard to find in the source. */
#include "forms.h"
#define AT(row, column) ((row) * 4 + (column))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

kernel void forms(global int *out, global float *real, global int *count, int n)
{
	local int tile[2][4];
	int i = get_local_id(0), unused = get_group_id(0) + 5;
	int most = 0;

	most = i > n ? i : n;
	if (most < 2)
		most = 2;
	tile[0][i & 3] = twice(i) + 0;
	SYNC();
	if (i < 4 && (n /* < */ == 3 || !most))
		out[AT(0, i)] = tile[0][3 - i] % (i ? 7 : 9)
				- most * SCALE;
	real[i] = 10 - 0.5f * real[i];
	atomic_add(count, -n);
	*(count + 1 + i) = min(i, 2);
}
