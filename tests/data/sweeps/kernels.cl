/* Adds each item's neighbour in its pair, through local memory. */
kernel void pairs(global const int *in, global int *out)
{
	local int shared[4096];
	size_t i = get_global_id(0), l = get_local_id(0);

	shared[l] = in[i];
#ifndef NO_BARRIER
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	out[i] = in[i] + (get_local_size(0) % 2 ? in[i ^ 1] : shared[l ^ 1]);
}

kernel void add(global const int *a, global const int *b, global int *sum)
{
	size_t i = get_global_id(0);

	sum[i] = a[i] + b[i];
}

kernel void peek(global const int *in, global int *out)
{
	size_t i = get_global_id(0);

	out[i] = in[i + 1] == 0x1234567 ? 1 : 0;
}

/* Stands for arithmetic that one device gets wrong. */
kernel void quirk(global int *values)
{
#ifndef POCL_DEVICE_ADDRESS_BITS
	values[2]++;
#endif
}

kernel void narrow(global int *out)
{
	out[get_local_size(0) == 1 ? get_global_id(0) : 0x100000000000000] = 1;
}
