typedef struct {
	char bias;
	float3 taps;
	int width, pitch;
} Filter;

/* Rows are padded to the pitch, and the padding is left unwritten. */
kernel void convolve(global const float *in, global float *out, Filter filter)
{
	int x = get_global_id(0), row = get_global_id(1) * filter.pitch;
	float3 near = (float3)(in[row + max(x - 1, 0)], in[row + x],
			       in[row + min(x + 1, filter.width - 1)]);

	out[row + x] = dot(near, filter.taps) + filter.bias;
}

kernel void histogram(global const uchar *in, global uint *bins, local uint *own)
{
	size_t lane = get_local_id(0);

	if (lane < 4)
		own[lane] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(&own[in[get_global_id(0)] % 4]);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (lane < 4)
		atomic_add(&bins[lane], own[lane]);
}

/* Keeps an (index, value) pair for each positive value, in whatever order they arrive. */
kernel void compact(global const int *in, global int *pairs, global uint *length)
{
	int i = get_global_id(0);

	if (in[i] > 0)
		vstore2((int2)(i, in[i]), 0, pairs + atomic_add(length, 2));
}

kernel void shift_left(read_only image2d_t in, sampler_t sampler, write_only image2d_t out)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));

	write_imageui(out, at, read_imageui(in, sampler, at + (int2)(1, 0)));
}
