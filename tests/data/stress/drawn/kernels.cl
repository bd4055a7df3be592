/* Each kernel has a bug, which its last argument turns on. */

kernel void sum(global const int *x, global int *total, uint n, int bug)
{
	local int part[64];
	uint i = get_global_id(0), l = get_local_id(0), group = get_group_id(0);

	part[l] = i < n ? x[i] : 0;
	for (uint stride = 32; stride; stride /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < stride)
			part[l] += part[l + stride];
	}
	if (l == 0 && (!bug || group < max(n / 64, 1u)))
		atomic_add(total, part[0]);
}

kernel void next(global const uint *x, global uint *y, uint n, uint key, int bug)
{
	uint i = get_global_id(0);

	if (i >= n)
		return;
	y[i] = x[i] + 1;
	if (x[i] == 0xdeadbeef)
		y[i] += bug == 1;
	if (key * 2654435761u + 7 == 0x12345678 && x[i] >> 16 == 0xcafe)
		y[i] += bug == 2;
}

kernel void transpose(global const float *a, global float *b, int w, int h, int bug)
{
	int x = get_global_id(0), y = get_global_id(1);

	if (x < w && y < h)
		b[x * h + y + (bug && w == 37 && h % 16 == 3)] = a[y * w + x];
}

/* Its requests must stay within their ranges, which follow each other. */
kernel void gather(global const int *at, global const float *x, global float *y, int n, int k)
{
	int i = get_global_id(0);

	y[i] = x[at[i]] >= -2 && x[at[i]] <= 0.5f && k >= -n && k <= n && k % 4 == 0;
}
