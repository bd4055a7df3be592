/* Every kernel of the record tests, so that one build serves them all. */

typedef struct {
	int width, height;
	char border; /* padding follows */
	int pitch;
	float taps[9];
} Filter;

/* A 3x3 convolution. Rows are `pitch` floats apart, and what lies between them is left alone. */
kernel void convolve(global const float *in, global float *out, const Filter filter)
{
	int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;

	if (x >= filter.width || y >= filter.height)
		return;
	for (int tap = 0; tap < 9; tap++) {
		int u = x + tap % 3 - 1, v = y + tap / 3 - 1;
#ifdef BROKEN
		bool inside = u >= 0 && u <= filter.width && v >= 0 && v < filter.height;
#else
		bool inside = u >= 0 && u < filter.width && v >= 0 && v < filter.height;
#endif

		sum += filter.taps[tap] * (inside ? in[v * filter.pitch + u] : filter.border);
	}
	out[y * filter.pitch + x] = sum; /* its own pixel, so it needs no atomic_add() */
}

#define BINS 16
#define COUNT(bin, n) atomic_add(&(bin), (n))

kernel void histogram(global const uchar *pixels, const uint count, global uint *bins)
{
	local uint partial[BINS];

	for (uint i = get_local_id(0); i < BINS; i += get_local_size(0))
		partial[i] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_global_id(0) < count)
		COUNT(partial[pixels[get_global_id(0)] / (256 / BINS)], 1);
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint i = get_local_id(0); i < BINS; i += get_local_size(0)) {
#ifdef BROKEN
		bins[i] = partial[i];
#else
		COUNT(bins[i], partial[i]);
#endif
	}
}

uint take_slot(global uint *counter)
{
	return atomic_inc(counter);
}

/*
 * Keeps (index, value) for each value above a limit. The slots' order is up to the device; `noise`
 * starts poisoned and rotates the work, so that the order really varies on any device.
 */
kernel void compact(global const int *in, const int limit, global int *pairs, global uint *n_ints,
		    global const uchar *noise)
{
	int i = (get_global_id(0) + noise[0] / 8) % get_global_size(0);

	if (in[i] <= limit)
		return;

	uint slot = take_slot(n_ints + 1);

	atomic_add(n_ints, 2);
	pairs[2 * slot] = i;
#ifdef BROKEN
	pairs[2 * slot + 1] = in[get_global_id(0)];
#else
	pairs[2 * slot + 1] = in[i];
#endif
}

kernel void scale(global const int *in, global int *out, const int factor)
{
	out[get_global_id(0)] = in[get_global_id(0)] * factor;
}

kernel void accumulate(global int *sum)
{
	sum[get_global_id(0)] += 1;
}

kernel void report(global int *status, const int code)
{
	*status = code;
}

kernel void misbehave(global volatile int *out, const int hang)
{
	while (hang)
		out[0]++;
	*(global volatile int *)(size_t)(8 + hang) = 1;
}
