/* Each launch costs a compilation, so each kernel stands for several cases. */
typedef REAL real;
typedef struct {
	uint width;
	real gain[2];
} Params;
struct __attribute__((packed)) odd {
	char tag;
	int value;
};

/* `limit` bounds the work, `pairs` is read twice as far as the range, and `total` has one element. */
kernel void gather(global real *pairs, constant int *index, global real4 *wide, global int *total,
		   global short *in_place, int limit, struct odd odd)
{
	size_t i = get_global_id(0);

	if (i >= limit)
		return;
	wide[i] = pairs[2 * i + 1] + pairs[index[i]];
	in_place[i] *= 2;
	if (i == 0)
		*total = sizeof(odd) + odd.value;
}

static int row(void)
{
	return get_global_id(1);
}

__attribute__((reqd_work_group_size(8, 2, 1))) kernel void
tile(read_only image2d_t picture, sampler_t sampler, global uint *thrice, local uint *row_of,
     Params params)
{
	int x = get_global_id(0), y = row();

	row_of[get_local_id(1) * 8 + get_local_id(0)] = read_imageui(picture, sampler, (int2)(x, y)).x;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int i = 0; i < 3; i++)
		thrice[3 * (y * params.width + x) + i] = row_of[i] * params.gain[1];
}

kernel void idle(global int *x)
{
}
