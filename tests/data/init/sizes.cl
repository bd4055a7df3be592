/* Kernels whose sizes are free, in the usual ways. No name tells what an integer is. */

kernel void product(global int *a, global int *b, global int *c, int p, int q, int r)
{
	int x = get_global_id(0), y = get_global_id(1), sum = 0;

	if (y >= p || x >= q)
		return;
	for (int k = 0; k < r; k++)
		sum += a[y * r + k] * b[k * q + x];
	c[y * q + x] = sum;
}

/* It takes any number of groups. */
kernel void partial_sums(global const int *in, global int *sums, local int *parts, int p)
{
	int me = get_local_id(0);

	parts[me] = 0;
	for (int i = get_global_id(0); i < p; i += get_global_size(0))
		parts[me] += in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int i = 1; me == 0 && i < get_local_size(0); i++)
		parts[0] += parts[i];
	if (me == 0)
		sums[get_group_id(0)] = parts[0];
}

/* It needs two columns, one more offset than it has rows, and a divisor that is not 0. */
kernel void edges(global const int *grid, global const int *offsets, global const int *divisors,
		  global int *out, int p, int q)
{
	int i = get_global_id(0);

	if (i < p)
		out[i] = (grid[i * q + 1] + grid[i * q + q - 1] + offsets[i + 1]) / divisors[i];
}

/* A bug: the last group diverges unless it is full. */
kernel void early_return(global int *data, int p)
{
	if (get_global_id(0) >= p)
		return;
	barrier(CLK_GLOBAL_MEM_FENCE);
	data[get_global_id(0)]++;
}
