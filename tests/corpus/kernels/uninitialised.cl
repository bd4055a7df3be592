/* Values that were never written, and the harmless things that a kernel may do with them. */

/*
 * defect: sum_never_cleared
 * about: An accumulator has no first value.
 * error: uninitialised-value
 * says: stores an uninitialised value in out\[\d+\].* from sum\b
 * gives: 3, 4, 8, 9, 14, 23, 25, 31, 36, 39, 44, 52, 61, 68, 77, 80
 */
kernel void sum_never_cleared(global const int *in, global int *out)
{
	int i = get_global_id(0);
	int sum; /* named */

#ifdef FIXED
	sum = 0;
#endif
	for (int k = 0; k <= i; k++)
		sum += in[k];
	out[i] = sum; /* guilty */
}

/*
 * defect: unset_best_decides_branch
 * about: The first comparison of a search is with nothing.
 * error: uninitialised-value
 * says: branches on .* from best\b
 * gives: 0, 0, 2, 2, 4, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5
 */
kernel void unset_best_decides_branch(global const int *in, global int *out)
{
	int i = get_global_id(0), where = 0;
	int best; /* named */

#ifdef FIXED
	best = 0;
#endif
	for (int k = 0; k <= i; k++) {
		if (in[k] > best) { /* guilty */
			best = in[k];
			where = k;
		}
	}
	out[i] = where;
}

/*
 * defect: unset_index
 * about: A switch has no default, and its result is an index.
 * error: uninitialised-value
 * says: makes an address .* from source\b
 * gives: 4, 9, 3, 4, 9, 3, 4, 9, 3, 4, 9, 3, 4, 9, 3, 4
 */
kernel void unset_index(global const int *in, global int *out)
{
	int i = get_global_id(0);
	int source; /* named */

	switch (i % 3) {
	case 0:
		source = 2;
		break;
	case 1:
		source = 5;
		break;
#ifdef FIXED
	default:
		source = 0;
#endif
	}
	out[i] = in[source]; /* guilty */
}

/*
 * defect: stale_from_the_last_round
 * about: A variable of a loop's body does not keep its value between rounds.
 * error: uninitialised-value
 * gives: 9, 3, 12, 3, 15, 27, 6, 18, 15, 9, 15, 24, 27, 21, 27, 9
 */
kernel void stale_from_the_last_round(global const int *in, global int *out)
{
	int i = get_global_id(0), sum = 0;

	for (int k = 0; k < 3; k++) {
		int weight; /* named */

#ifndef FIXED
		if (k == 0)
#endif
			weight = in[i];
		sum += weight * k;
	}
	out[i] = sum; /* guilty */
}

/*
 * defect: array_half_cleared
 * about: Only some of a private histogram is cleared.
 * error: uninitialised-value
 * gives: 3, 2, 1, 2, 3, 3, 1, 1, 3, 3, 3, 1, 3, 1, 3, 3
 */
kernel void array_half_cleared(global const int *in, global int *out)
{
	int counts[10]; /* named */
	int i = get_global_id(0);

#ifdef FIXED
	for (int k = 0; k < 10; k++)
#else
	for (int k = 0; k < 8; k++)
#endif
		counts[k] = 0;
	for (int k = 0; k < 16; k++)
		counts[in[k]]++;
	out[i] = counts[in[i]]; /* guilty */
}

struct sample {
	char tag;
	int value;
	short weight;
};

struct sample make_sample(int value)
{
	struct sample sample; /* named: member_never_set */

	sample.tag = 1;
	sample.value = value;
#ifdef FIXED
	sample.weight = 2;
#endif
	return sample;
}

/*
 * defect: member_never_set
 * about: A helper returns a struct with one member unset, which is copied and then used.
 * error: uninitialised-value
 * gives: 6, 2, 8, 2, 10, 18, 4, 12, 10, 6, 10, 16, 18, 14, 18, 6
 */
kernel void member_never_set(global const int *in, global int *out)
{
	int i = get_global_id(0);
	struct sample made = make_sample(in[i]), copy = made;

	out[i] = copy.value * copy.weight; /* guilty */
}

bool halve(int value, int *half_of_it)
{
	if (value % 2 != 0)
		return false;
	*half_of_it = value / 2;
	return true;
}

/*
 * defect: result_of_failed_helper
 * about: A helper fills its result only when it succeeds.
 * error: uninitialised-value
 * gives: -1, -1, 2, -1, -1, -1, 1, 3, -1, -1, -1, 4, -1, -1, -1, -1
 */
kernel void result_of_failed_helper(global const int *in, global int *out)
{
	int i = get_global_id(0);
	int result; /* named */

	if (!halve(in[i], &result)) {
#ifdef FIXED
		result = -1;
#endif
	}
	out[i] = result; /* guilty */
}

/*
 * defect: fourth_component_in_dot
 * about: dot takes all four components, and three were set.
 * error: uninitialised-value
 * gives: 14, 6, 21, 6, 30, 86, 9, 41, 30, 14, 30, 69, 86, 54, 86, 14
 */
kernel void fourth_component_in_dot(global const int *in, global int *out)
{
	int i = get_global_id(0);
	float4 v; /* named */

	v.xyz = (float3)(in[i], 1, 2);
#ifdef FIXED
	v.w = 0;
#endif
	out[i] = dot(v, v); /* guilty */
}

/*
 * defect: through_maths_functions
 * about: An unset float goes through built-ins and a conversion.
 * error: uninitialised-value
 * gives: 7, 2, 9, 2, 11, 19, 3, 13, 11, 7, 11, 17, 19, 15, 19, 7
 */
kernel void through_maths_functions(global const int *in, global int *out)
{
	int i = get_global_id(0);
	float scale; /* named */

#ifdef FIXED
	scale = 1;
#endif
	if (in[i] > 2)
		scale = 4;
	float length = fmax(sqrt(scale), 0.5f);
	out[i] = convert_int_sat_rte(mad(length, in[i], 1.0f)); /* guilty */
}

/*
 * defect: tile_tail_never_loaded
 * about: The work-items past the data store nothing, and the sum takes their cells.
 * error: uninitialised-value
 * says: local tile
 * args: in, out, {int: 13}
 * gives: 31, 31, 31, 31, 31, 31, 31, 31, 30, 30, 30, 30, 30, 30, 30, 30
 */
kernel void tile_tail_never_loaded(global const int *in, global int *out, int n)
{
	local int tile[8];
	int i = get_global_id(0), l = get_local_id(0), sum = 0;

	if (i < n)
		tile[l] = in[i];
#ifdef FIXED
	else
		tile[l] = 0;
#endif
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int k = 0; k < 8; k++)
		sum += tile[k]; /* named */
	out[i] = sum; /* guilty */
}

/*
 * defect: local_kept_between_groups
 * about: Only the first group fills its table.
 * error: uninitialised-value
 * args: in, out, {local: 32}
 * gives: 9, 1, 16, 1, 25, 1, 4, 36, 25, 9, 25, 0, 1, 49, 1, 9
 */
kernel void local_kept_between_groups(global const int *in, global int *out, local int *table)
{
	int i = get_global_id(0), l = get_local_id(0);

#ifdef FIXED
	table[l] = l * l;
#else
	if (i < 8)
		table[i] = i * i;
#endif
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = table[in[i] % 8]; /* guilty */
}

/*
 * defect: local_counter_never_cleared
 * about: Atomics add to whatever local memory held.
 * error: uninitialised-value
 * gives: 31, 31, 31, 31, 31, 31, 31, 31, 49, 49, 49, 49, 49, 49, 49, 49
 */
kernel void local_counter_never_cleared(global const int *in, global int *out)
{
	local int total;
	int i = get_global_id(0);

#ifdef FIXED
	if (get_local_id(0) == 0)
		total = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	atomic_add(&total, in[i]); /* named */
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = total; /* guilty */
}

/*
 * defect: unset_cell_copied_out
 * about: An async copy takes a cell that nobody wrote to the output.
 * error: uninitialised-value
 * gives: 0, -2, 3, -3, 4, 4, -7, 4, 0, -2, 2, 3, 1, -2, 2, -6
 */
kernel void unset_cell_copied_out(global const int *in, global int *out)
{
	local int tile[8];
	int i = get_global_id(0), l = get_local_id(0);

	if (l > 0)
		tile[l] = in[i] - in[i - 1];
#ifdef FIXED
	else
		tile[l] = 0;
#endif
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t copied = async_work_group_copy(out + i - l, tile, 8, 0); /* guilty */
	wait_group_events(1, &copied);
}

/*
 * defect: zero_times_unwritten
 * about: With a beta of 0 the output is still read, and it may hold a NaN.
 * error: uninitialised-value
 * says: out that neither the host nor a kernel has written
 * buffer: out: {type: float, count: 16}
 * args: in, out, {float: 0}
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void zero_times_unwritten(global const int *in, global float *out, float beta)
{
	int i = get_global_id(0);

#ifdef FIXED
	out[i] = beta == 0 ? in[i] : in[i] + beta * out[i];
#else
	out[i] = in[i] + beta * out[i]; /* guilty */
#endif
}

kernel void write_differences(global const int *in, global int *differences)
{
	int i = get_global_id(0);

	if (i > 0)
		differences[i] = in[i] - in[i - 1];
#ifdef FIXED
	else
		differences[i] = 0;
#endif
}

/*
 * defect: gap_left_by_first_launch
 * about: The first launch skips the border, and the second branches on it.
 * error: uninitialised-value
 * buffer: differences: {type: int, count: 16, scratch: true}
 * before: {kernel: write_differences, global: 16, local: 8, args: [in, differences]}
 * args: differences, out
 * gives: 0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 1, 0
 */
kernel void gap_left_by_first_launch(global const int *differences, global int *out)
{
	int i = get_global_id(0);

	out[i] = 0;
	if (differences[i] > 0) /* guilty */
		out[i] = 1;
}

kernel void write_signs(global const int *in, global int *signs)
{
	int i = get_global_id(0);
	int sign; /* named: carried_to_second_launch */

	if (in[i] > 5)
		sign = 1;
	else if (in[i] < 5)
		sign = -1;
#ifdef FIXED
	else
		sign = 0;
#endif
	signs[i] = sign; /* guilty: carried_to_second_launch */
}

/*
 * defect: carried_to_second_launch
 * about: The first launch stores an unset value in scratch memory, and the second passes it on.
 * error: uninitialised-value
 * says: in signs\[(4|8|10)\].* from sign\b
 * buffer: signs: {type: int, count: 16, fill: 0, scratch: true}
 * before: {kernel: write_signs, global: 16, local: 8, args: [in, signs]}
 * args: signs, out
 * gives: -10, -10, -10, -10, 0, 10, -10, 10, 0, -10, 0, 10, 10, 10, 10, -10
 */
kernel void carried_to_second_launch(global const int *signs, global int *out)
{
	int i = get_global_id(0);

	out[i] = 10 * signs[i];
}

/*
 * defect: branch_in_second_launch
 * about: The second launch branches on an unset value that the first has stored.
 * error: uninitialised-value
 * says: from sign\b.*by way of kernel write_signs
 * buffer: signs: {type: int, count: 16, fill: 0, scratch: true}
 * before: {kernel: write_signs, global: 16, local: 8, args: [in, signs]}
 * args: signs, out
 * gives: 0, 0, 0, 0, 0, 5, 0, 7, 0, 0, 0, 11, 12, 13, 14, 0
 */
kernel void branch_in_second_launch(global const int *signs, global int *out)
{
	int i = get_global_id(0);

	out[i] = 0;
	if (signs[i] > 0) /* guilty */
		out[i] = i;
}

/*
 * idiom: copied_padding
 * about: A struct's padding goes through private and local memory to the output.
 * types: Sample: {tag: char, value: int, weight: short}
 * buffer: out: {type: Sample, count: 4}
 * launch: global: 4, local: 4
 * gives: 3, 1, 2, 2, 4, 2, 1, 1, 2, 0, 3, 2
 */
kernel void copied_padding(global const int *in, global struct sample *out)
{
	local struct sample staged[4];
	struct sample sample;
	int i = get_global_id(0);

	sample.tag = i;
	sample.value = in[i];
	sample.weight = 2;
	staged[i] = sample;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = staged[3 - i];
}

/*
 * idiom: float3_has_no_fourth
 * about: The fourth component of a float3 is padding, in built-ins and in memory.
 * buffer: out: {type: float3, count: 4}
 * launch: global: 4, local: 2
 * gives: 15, 11, 14, 7, 5, 6, 22, 17, 21, 7, 5, 6
 */
kernel void float3_has_no_fourth(global const int *in, global float3 *out)
{
	int i = get_global_id(0);
	float3 v;

	v.x = in[i];
	v.y = 1;
	v.z = 2;
	out[i] = all(v > 0) ? cross(v, (float3)(0, 0, 1)) + dot(v, v) : v;
}

/*
 * idiom: loaded_and_discarded
 * about: A cell that nobody wrote is loaded and added to, but never chosen.
 * gives: 16, 20, 20, 24, 56, 44, 32, 0, 32, 32, 52, 68, 64, 64, 48, 0
 */
kernel void loaded_and_discarded(global const int *in, global int *out)
{
	local int tile[9];
	int i = get_global_id(0), l = get_local_id(0);

	tile[l] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	int sum = tile[l] + tile[l + 1];
	out[i] = (l < 7 ? sum : 0) + select(0, sum, l < 7) + (sum & -(l < 7)) +
		 bitselect(0, sum, -(l < 7));
}

/*
 * idiom: unset_components_unused
 * about: Whole vectors go through arithmetic and built-ins, and only the set components are used.
 * gives: 9, 5, 11, 5, 13, 21, 7, 15, 13, 9, 13, 19, 21, 17, 21, 9
 */
kernel void unset_components_unused(global const int *in, global int *out)
{
	int i = get_global_id(0);
	float4 v;

	v.xy = (float2)(in[i] * in[i], 4);
	int4 whole = convert_int4(clamp(sqrt(v) * 2 + 1, 0.0f, 100.0f));
	int2 picked = shuffle(whole / 2, (uint2)(1, 0));
	out[i] = whole.x + picked.x;
}

/*
 * idiom: word_built_by_masks
 * about: Each half of an unset word is replaced in turn, and a union is filled byte by byte.
 * gives: 6, 65538, 131080, 196610, 262155, 327699, 393220, 458765, 524299, 589830, 655371, 720913,
 *   786451, 851983, 917523, 983046
 */
kernel void word_built_by_masks(global const int *in, global int *out)
{
	int i = get_global_id(0);
	union {
		uchar bytes[4];
		uint word;
	} packed;
	uint word;

	word = (word & 0xffff0000) | in[i];
	word = (word << 16 >> 16) | (i << 16);
	packed.bytes[0] = in[i];
	if ((packed.word & 0xff) > 4)
		word++;
	out[i] = word + (upsample(packed.bytes[1], packed.bytes[0]) & 0xff);
}

/*
 * idiom: garbage_stays_in_scratch
 * about: Unset values are stored where nobody looks, or are overwritten in time.
 * buffer: scratch: {type: int, count: 16, scratch: true}
 * args: in, out, scratch
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void garbage_stays_in_scratch(global const int *in, global int *out, global int *scratch)
{
	int i = get_global_id(0), spare[2];

	spare[0] = in[i];
	scratch[i] = spare[i % 2];
	out[i] = spare[1];
	out[i] = spare[0];
}

/*
 * idiom: filled_by_built_ins
 * about: Built-ins write their second results, and an initialiser clears what it does not name.
 * gives: 5, 3, 8, 5, 10, 14, 10, 14, 15, 13, 16, 20, 21, 20, 23, 19
 */
kernel void filled_by_built_ins(global const int *in, global int *out)
{
	int i = get_global_id(0), exponent, rest[8] = {1}, quad[4];
	float whole, cosine;

	frexp((float)in[i], &exponent);
	modf(in[i] / 2.0f, &whole);
	sincos(0.0f, &cosine);
	vstore4((int4)(i), 0, quad);
	out[i] = exponent + whole + round(cosine) + rest[i % 8] + quad[i % 4];
}

/*
 * defect: unset_pointer
 * about: A pointer is set on one path only.
 * error: uninitialised-value
 * gives: 3, 1, 4, 1, 3, 1, 4, 1, 5, 3, 5, 8, 5, 3, 5, 8
 */
kernel void unset_pointer(global const int *in, global int *out)
{
	int i = get_global_id(0);
	global const int *from; /* named */

#ifdef FIXED
	from = in;
#endif
	if (i >= 8)
		from = in + 8;
	out[i] = from[i % 4]; /* guilty */
}
