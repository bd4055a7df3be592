/* Arithmetic without a defined result, and arguments that do not fit the kernel's structs. */

/*
 * defect: signed_hash_overflows
 * about: A hash multiplies in int.
 * warning: undefined-arithmetic
 * says: computes \d \* 1103515245, which overflows int
 * gives: 71, 109, 180, 109, 33, 213, 218, 142, 33, 71, 33, 104, 213, 251, 213, 71
 */
kernel void signed_hash_overflows(global const int *in, global int *out)
{
	int i = get_global_id(0);
#ifdef FIXED
	uint hash = in[i];
#else
	int hash = in[i];
#endif

	hash *= 1103515245; /* guilty */
	out[i] = hash & 0xff;
}

/*
 * defect: midpoint_overflows
 * about: The sum of two large bounds does not fit.
 * warning: undefined-arithmetic
 * gives: 158, 156, 159, 156, 160, 164, 157, 161, 160, 158, 160, 163, 164, 162, 164, 158
 */
kernel void midpoint_overflows(global const int *in, global int *out)
{
	int i = get_global_id(0), low = INT_MAX - 100, high = low + 2 * in[i];

#ifdef FIXED
	int middle = hadd(low, high);
#else
	int middle = (low + high) / 2; /* guilty */
#endif
	out[i] = middle & 0xff;
}

/*
 * defect: shorts_multiply_as_ints
 * about: Two ushorts are promoted to int, whose range their product leaves.
 * warning: undefined-arithmetic
 * gives: 16, 4, 25, 4, 36, 100, 9, 49, 36, 16, 36, 81, 100, 64, 100, 16
 */
kernel void shorts_multiply_as_ints(global const int *in, global int *out)
{
	int i = get_global_id(0);
	ushort level = 65535 - in[i];

#ifdef FIXED
	uint square = (uint)level * level;
#else
	uint square = level * level; /* guilty */
#endif
	out[i] = square & 0xff;
}

/*
 * defect: least_int_negated
 * about: The least int has no opposite.
 * warning: undefined-arithmetic
 * gives: 254, 0, 253, 0, 252, 248, 255, 251, 252, 254, 252, 249, 248, 250, 248, 254
 */
kernel void least_int_negated(global const int *in, global int *out)
{
	int i = get_global_id(0), value = INT_MIN + in[i] - 1;

#ifdef FIXED
	uint size = abs(value);
#else
	uint size = -value; /* guilty */
#endif
	out[i] = size & 0xff;
}

/*
 * defect: mean_of_nothing
 * about: An empty bin's count divides its sum.
 * warning: undefined-arithmetic
 * says: work-item [13] divides an integer by zero
 * gives: 50, 0, 33, 0, 25, 12, 100, 20, 25, 50, 25, 14, 12, 16, 12, 50
 */
kernel void mean_of_nothing(global const int *in, global int *out)
{
	int i = get_global_id(0), count = in[i] - 1;

#ifdef FIXED
	int mean = 100 / max(count, 1);
#else
	int mean = 100 / count; /* guilty */
#endif
	out[i] = count > 0 ? mean : 0;
}

/*
 * defect: remainder_by_zero_component
 * about: One component of a vector of periods is zero.
 * warning: undefined-arithmetic
 * gives: 0, 3, 4, 4, 5, 3, 1, 4, 5, 5, 1, 4, 2, 5, 6, 1
 */
kernel void remainder_by_zero_component(global const int *in, global int *out)
{
	int i = get_global_id(0);
	uint4 periods = (uint4)(2, 3, 5, in[i] - 1);

#ifdef FIXED
	periods = max(periods, 1u);
#endif
	uint4 phases = (uint4)(i) % periods; /* guilty */
	out[i] = phases.x + phases.y + phases.z;
}

/*
 * defect: mul24_of_a_large_pitch
 * about: A pitch has more than 24 bits.
 * warning: undefined-arithmetic
 * says: mul24 with \d and 16777216
 * args: in, out, {int: 16777216}
 * gives: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
 */
kernel void mul24_of_a_large_pitch(global const int *in, global int *out, int pitch)
{
	int i = get_global_id(0);

#ifdef FIXED
	int offset = in[i] * pitch;
#else
	int offset = mul24(in[i], pitch); /* guilty */
#endif
	out[i] = offset % 256 + i;
}

/*
 * defect: mad24_of_a_signed_colour
 * about: 24 bits of colour fit an unsigned operand, but not a signed one.
 * warning: undefined-arithmetic
 * gives: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
 */
kernel void mad24_of_a_signed_colour(global const int *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	int scaled = mad24(0xffff00u, (uint)in[i], (uint)i);
#else
	int scaled = mad24(0xffff00, in[i], i); /* guilty */
#endif
	out[i] = scaled & 0xff;
}

/*
 * defect: bright_pixel_cast
 * about: A float above 255 is cast to uchar.
 * warning: undefined-arithmetic
 * says: converts 270 to uchar
 * gives: 90, 30, 120, 30, 150, 255, 60, 180, 150, 90, 150, 240, 255, 210, 255, 90
 */
kernel void bright_pixel_cast(global const int *in, global int *out)
{
	int i = get_global_id(0);
	float level = in[i] * 30.0f;

#ifdef FIXED
	uchar pixel = convert_uchar_sat(level);
#else
	uchar pixel = (uchar)level; /* guilty */
#endif
	out[i] = level > 255 ? 255 : pixel;
}

/*
 * defect: nan_converted
 * about: convert_int2 is given the root of a negative number.
 * warning: undefined-arithmetic
 * gives: 1, 1, 2, 1, 2, 3, 1, 2, 2, 1, 2, 2, 3, 2, 3, 1
 */
kernel void nan_converted(global const int *in, global int *out)
{
	int i = get_global_id(0);
	float2 roots = sqrt((float2)(in[i] + 0.5f, in[i] - 2));

#ifdef FIXED
	int2 whole = convert_int2_sat(roots);
#else
	int2 whole = convert_int2(roots); /* guilty */
#endif
	out[i] = whole.x;
}

/*
 * idiom: defined_wrapping
 * about: Unsigned sums, narrowing, shifts by any count, rotations and saturation are all defined.
 * gives: 296, 180, 342, 291, 177, -66, 272, 153, 351, 172, 160, 79, -119, 22, -118, 303
 */
kernel void defined_wrapping(global const int *in, global int *out)
{
	int i = get_global_id(0);
	uint hash = (0u - in[i]) * 2654435761u;
	char narrow = 120;

	narrow += in[i];
	narrow++;
	hash = rotate(hash, 13u) ^ (hash << (i + 30)) ^ (1 << 31);
	out[i] = (hash & 0xff) + narrow + (add_sat(INT_MAX, i) & 1) + mul_hi(INT_MAX, i);
}

/*
 * idiom: at_the_limits
 * about: The extreme values that still fit, and floats that divide by zero.
 * gives: 305, 255, 288, 255, 280, 267, 355, 275, 280, 305, 280, 269, 267, 271, 267, 305
 */
kernel void at_the_limits(global const int *in, global int *out)
{
	int i = get_global_id(0), one = min(in[i], 1);

	out[i] = (uchar)(255.9f * one) + (uint)(-0.9f * one) + ((int)(-0x1p31f * one) & 1) +
		 mul24(-0x800000 * one, 1) / 0x800000 + mul24(0xffffffu * one, 1u) % 7 +
		 isinf(1.0f / (one - 1)) + (in[i] > 1 ? 100 / (in[i] - 1) : 0);
}

struct particle {
#ifdef FIXED
	float position[3];
#else
	float3 position;
#endif
	int charge;
};

/*
 * defect: buffer_of_smaller_structs
 * about: The host's struct has 16 bytes, and a float3 makes the kernel's 32.
 * warning: argument-layout
 * says: particles has 80 bytes, but each struct particle takes 32
 * types: Particle: {position: "float[3]", charge: int}
 * buffer: particles: {type: Particle, count: 5, fill: 2, access: read}
 * args: particles, out
 * gives: 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
 */
kernel void buffer_of_smaller_structs(global const struct particle *particles, /* guilty */
				      global int *out)
{
	int i = get_global_id(0);

	out[i] = particles[i % 2].position[0] + i;
}

struct taps {
	char count;
	int weights[3];
};

/*
 * idiom: struct_by_value
 * about: A struct argument is the work-item's own copy to change.
 * types: Taps: {count: char, weights: "int[3]"}
 * args: in, out, {Taps: {count: 3, weights: [1, 2, 3]}}
 * pocl: Version 3.1 gives a whole group one copy.
 * gives: 9, 7, 10, 7, 11, 15, 8, 12, 11, 9, 11, 14, 15, 13, 15, 9
 */
kernel void struct_by_value(global const int *in, global int *out, struct taps taps)
{
	int i = get_global_id(0);

	taps.weights[i % taps.count] += in[i];
	out[i] = taps.weights[0] + taps.weights[1] + taps.weights[2];
}

/*
 * defect: sum_by_recursion
 * about: OpenCL C has no recursion.
 * error: kernel-error
 * says: calls sum_up_to recursively
 * gives: 6, 1, 10, 1, 15, 45, 3, 21, 15, 6, 15, 36, 45, 28, 45, 6
 */
static int sum_up_to(int n)
{
#ifdef FIXED
	return n * (n + 1) / 2;
#else
	return n ? n + sum_up_to(n - 1) : 0; /* guilty */
#endif
}

kernel void sum_by_recursion(global const int *in, global int *out)
{
	out[get_global_id(0)] = sum_up_to(in[get_global_id(0)]);
}
