/* The device gives each of these the right result, unless its comment says otherwise. */

/* With n beyond `in`, it reads out of bounds and discards the value. */
kernel void overread(global const int *in, global int *out, int n)
{
	int i = get_global_id(0);
	int next = i + 1 < n ? in[i + 1] : 0; /* OVERREAD */

	out[i] = i + 1 < get_global_size(0) ? next : 0;
}

/* Wrong on any device, as `volatile` keeps a compiler from running its work-items in lockstep. */
kernel void no_barrier(global int *out)
{
	volatile local int tile[8];
	int i = get_local_id(0);

	tile[i] = i + 1; /* NO_BARRIER */
	out[i] = tile[7 - i];
}

/* It crashes the device with a large offset. */
kernel void wild(global int *out, long offset)
{
	out[get_global_id(0) + offset] = 1; /* WILD */
}

/* It hangs the device while the flag is 0. */
kernel void spin(volatile global int *flag)
{
	while (!*flag) /* SPIN */
		;
}

/* A device's compiler may drop a loop that has no effect. */
kernel void endless(global int *out, int n)
{
	for (uchar i = 0; i < n; i++) /* ENDLESS */
		;
	out[0] = 1;
}

/* A device's compiler makes one store of this. */
kernel void slow(global uint *out, uint n)
{
	for (uint i = 0; i < n; i++)
		out[0] = i;
}

kernel void append(global int *out, global int *count)
{
	out[atomic_inc(count)] = get_global_id(0);
}

/* The odd elements of `out` get what `from` started with. */
kernel void copy_odd(global const int *from, global int *out)
{
	int i = get_global_id(0);

	out[i] = i % 2 ? from[i] : i; /* COPY_ODD */
}

/* All write one value. It is another on the device, as if its compiler had gone wrong. */
kernel void device_only(global int *out)
{
#if defined(__x86_64__) || defined(__aarch64__)
	out[0] = 2;
#else
	out[0] = 1;
#endif
}

kernel void scale(global int *data, int factor)
{
	data[get_global_id(0)] *= factor; /* SCALE */
}

/* Each work-item adds up `rounds` numbers. The last also reads beyond `in`, if it is too short. */
kernel void heavy(global const uint *in, global uint *out, uint rounds)
{
	size_t i = get_global_id(0);
	uint sum = 0;

	for (uint k = 0; k < rounds; k++)
		sum += in[k % 2];
	if (i + 1 == get_global_size(0))
		out[0] = sum + in[2] * 0; /* HEAVY */
}
