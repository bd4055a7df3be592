/* The kernels of the programs that the capture tests run. Tests alter the lines with ALTER. */
#if defined(PRECISION) && PRECISION == 64
typedef double real;
#else
typedef float real;
#endif

typedef struct {
	char tag;
	real weights[2];
} Params;

kernel void add(global const int *in, global int *out, int k)
{
	size_t i = get_global_id(0);

	out[i] = in[i] + k; /* ALTER */
}

kernel void mix_in(global real *values, Params params, local real *tile, global int *absent)
{
	size_t i = get_local_id(0);

	tile[i] = values[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	values[get_global_id(0)] = tile[i ^ 1] * params.weights[1] + (absent ? 1 : params.tag);
}

kernel void sample(read_only image1d_t row, read_only image1d_array_t rows, sampler_t sampler,
		   write_only image2d_t out)
{
	int i = get_global_id(0);

	write_imagei(out, (int2)(i % 4, i / 4),
		     read_imagei(row, sampler, i) + read_imagei(rows, sampler, (int2)(i, i % 2)));
}

/* The table holds two addresses, and a number between them. */
kernel void follow(global ulong *table, int swaps)
{
	global int *from = (global int *)table[0], *to = (global int *)table[2];

	to[get_global_id(0)] = from[get_global_id(0)] + table[1];
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (swaps && get_global_id(0) == 0)
		table[0] = (ulong)to;
}

/* How work-items get in each other's way depends on the mode, so that one kernel serves. */
kernel void unruly(global int *out, global int *count, local int *tile, int mode)
{
	int i = get_global_id(0);

	if (mode == 0)
		atomic_add(count, i);
	else if (mode == 1)
		out[atomic_inc(count)] = i;
	else if (mode == 2)
		out[i] = atomic_xchg(count, i * i);
	else
		out[i] = tile[i];
}
