typedef struct {
	float x, y;
} Point;

typedef struct {
	char bias;
	Point origin;
	float taps[2];
} Params;

kernel void shift(global Point *points, Params params, float2 by, uint raw, local float *spare,
		  local float *more, global int *nothing)
{
	global Point *point = points + get_global_id(0);

	*spare = params.bias + raw;
	*more = nothing ? 100 : params.taps[1];
	point->x += params.origin.x + by.x + *spare;
	point->y += params.origin.y + by.y + *more;
}

kernel void increment(global const int *in, global int *out)
{
	out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

kernel void answer(global int *status, int code)
{
	*status = code;
}

kernel void sample(read_only image2d_t in, sampler_t sampler, global uint4 *out)
{
	*out = read_imageui(in, sampler, (float2)(1.75f, 0.5f));
}
