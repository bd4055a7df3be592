/*
 * The kernels of `clrig bench sim`. Each has work-groups of 256, and a model in
 * testbench/commands/bench/sim-kernels.c.
 */
#define GROUP 256
#define TILE 16
#define WIDTH 128 /* of the stencil's grid and of the product's matrices */

kernel void stream(global const float *a, global const float *b, global float *out)
{
	size_t i = get_global_id(0);

	out[i] = a[i] + 3 * b[i];
}

kernel void stencil(global const float *in, global float *out)
{
	int x = get_global_id(0), y = get_global_id(1), height = get_global_size(1);
	int i = y * WIDTH + x;
	float left = in[x > 0 ? i - 1 : i], right = in[x < WIDTH - 1 ? i + 1 : i];
	float above = in[y > 0 ? i - WIDTH : i], below = in[y < height - 1 ? i + WIDTH : i];

	out[i] = 0.5f * in[i] + 0.125f * (left + right + above + below);
}

/* One sum for each group. */
kernel void reduction(global const uint *in, global uint *out)
{
	local uint sums[GROUP];
	uint i = get_local_id(0);

	sums[i] = in[get_global_id(0)];
	for (uint half_size = GROUP / 2; half_size > 0; half_size /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (i < half_size)
			sums[i] += sums[i + half_size];
	}
	if (i == 0)
		out[get_group_id(0)] = sums[0];
}

/* The running sums within each group. */
kernel void scan(global const uint *in, global uint *out)
{
	local uint sums[2][GROUP];
	uint i = get_local_id(0), from = 0;

	sums[from][i] = in[get_global_id(0)];
	for (uint step = 1; step < GROUP; step *= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		sums[1 - from][i] = sums[from][i] + (i >= step ? sums[from][i - step] : 0);
		from = 1 - from;
	}
	out[get_global_id(0)] = sums[from][i];
}

/* b is square. */
kernel void product(global const float *a, global const float *b, global float *out)
{
	local float a_tile[TILE][TILE], b_tile[TILE][TILE];
	int x = get_local_id(0), y = get_local_id(1);
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;

	for (int start = 0; start < WIDTH; start += TILE) {
		a_tile[y][x] = a[row * WIDTH + start + x];
		b_tile[y][x] = b[(start + y) * WIDTH + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++)
			sum += a_tile[y][k] * b_tile[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[row * WIDTH + column] = sum;
}

/* Each work-item counts the low bytes of 16 elements. */
kernel void histogram(global const uint *in, global uint *out)
{
	local uint bins[GROUP];
	uint i = get_local_id(0);

	bins[i] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint k = 0; k < 16; k++)
		atomic_inc(&bins[in[k * get_global_size(0) + get_global_id(0)] % GROUP]);
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_add(&out[i], bins[i]);
}

/* A bitonic sort within each group. */
kernel void sort(global const uint *in, global uint *out)
{
	local uint keys[GROUP];
	uint i = get_local_id(0);

	keys[i] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint run = 2; run <= GROUP; run *= 2) {
		for (uint gap = run / 2; gap > 0; gap /= 2) {
			uint other = i ^ gap;

			if (other > i) {
				uint first = keys[i], second = keys[other];

				if ((first > second) == ((i & run) == 0)) {
					keys[i] = second;
					keys[other] = first;
				}
			}
			barrier(CLK_LOCAL_MEM_FENCE);
		}
	}
	out[get_global_id(0)] = keys[i];
}

/* Eight words become one, in four rounds over a private array. */
kernel void hash(global const uint *in, global uint *out)
{
	size_t i = get_global_id(0);
	uint words[8], state = 1;

	for (int k = 0; k < 8; k++)
		words[k] = in[8 * i + k];
	for (int k = 0; k < 32; k++) {
		state = (state ^ words[k % 8]) * 0x9e3779b1u;
		state ^= state >> 15;
		words[k % 8] += state;
	}
	out[i] = state;
}
