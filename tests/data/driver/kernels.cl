/* The kernels of libclrig's tests. One source serves them all, so that it is compiled once. */

kernel void add(global const int *a, global const int *b, global int *sum)
{
	size_t i = get_global_id(0);

	sum[i] = a[i] + b[i];
}

kernel void poke(global int *buffer, int index, int value)
{
	if (buffer)
		buffer[index] = value;
}

/* Each work-item names itself and the size of its group, by way of local memory. */
kernel void locate(global int *out, local int *scratch)
{
	size_t x = get_global_id(0) - get_global_offset(0);
	size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + x;

	scratch[get_local_id(0)] = get_local_size(0) * 1000 + get_global_id(2) * 100 +
				   get_global_id(1) * 10 + get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = scratch[get_local_id(0)];
}

kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));

	write_imagei(to, at, read_imagei(from, sampler, at + (int2)(1, 0)));
}
