typedef struct {
	uchar low, high;
} pair;

kernel void sum(global const float2 *ramp, constant short *table, global const pair *pairs,
		global long *out, global uint *spare, global int *none, local long *shared, int2 weights)
{
	size_t i = get_global_id(0);

	shared[get_local_id(0)] = 4 * (ramp[i].x + ramp[i].y) + table[i] * weights.x;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = shared[get_local_id(0)] + pairs[i].high * weights.y + spare[i] + (none != 0);
}
