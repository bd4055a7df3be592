/* Bounds, alignment and access flags, most of them inside built-in functions. */

/*
 * defect: vload_offset_in_elements
 * about: The offset of vload4 counts whole vectors.
 * error: out-of-bounds
 * gives: 4, 4, 4, 4, 11, 11, 11, 11, 13, 13, 13, 13, 12, 12, 12, 12
 */
kernel void vload_offset_in_elements(global const int *in, global int *out)
{
	int i = get_global_id(0), first = i & ~3;

#ifdef FIXED
	int4 v = vload4(0, in + first);
#else
	int4 v = vload4(first, in); /* guilty */
#endif
	out[i] = v.x + v.w;
}

/*
 * defect: vstore4_for_three
 * about: Four values are stored in a private array of three.
 * error: out-of-bounds
 * says: writes colour\[3\], but colour has 3 elements
 * gives: 3, 2, 12, 1, 10, 27, 2, 12, 15, 3, 10, 24, 9, 14, 27, 3
 */
kernel void vstore4_for_three(global const int *in, global int *out)
{
	int i = get_global_id(0), colour[3];
	int4 pixel = in[i] * (int4)(1, 2, 3, 4);

#ifdef FIXED
	vstore3(pixel.xyz, 0, colour);
#else
	vstore4(pixel, 0, colour); /* guilty */
#endif
	out[i] = colour[i % 3];
}

/*
 * defect: aligned_halves_have_a_gap
 * about: vloada_half3 steps by four halves, and the host packed three.
 * error: out-of-bounds
 * buffer: in: {type: half, count: 48, range: {start: 1}, access: read}
 * gives: 6, 15, 24, 33, 42, 51, 60, 69, 78, 87, 96, 105, 114, 123, 132, 141
 */
kernel void aligned_halves_have_a_gap(global const half *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	float3 v = vload_half3(i, in);
#else
	float3 v = vloada_half3(i, in); /* guilty */
#endif
	out[i] = v.x + v.y + v.z;
}

/*
 * defect: histogram_misses_top_bin
 * about: The largest value has no bin.
 * error: out-of-bounds
 * buffer: out: {type: int, count: 9, fill: 0}
 * gives: 2, 1, 3, 1, 3, 1, 1, 1, 3
 */
kernel void histogram_misses_top_bin(global const int *in, global int *out)
{
	int bin = in[get_global_id(0)];

#ifdef FIXED
	bin--;
#endif
	atomic_inc(&out[bin]); /* guilty */
}

/*
 * defect: async_copy_counts_bytes
 * about: An async copy's length is in elements.
 * error: out-of-bounds
 * buffer: in: {type: int, count: 32, range: {start: 1}, access: read}
 * gives: 1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8
 */
kernel void async_copy_counts_bytes(global const int *in, global int *out)
{
	local int tile[8];
#ifdef FIXED
	size_t length = 8;
#else
	size_t length = sizeof(tile);
#endif
	event_t copied = async_work_group_copy(tile, in, length, 0); /* guilty */

	wait_group_events(1, &copied);
	out[get_global_id(0)] = tile[get_local_id(0)];
}

/*
 * defect: strided_copy_overreads
 * about: The last element of a strided copy lies past the end.
 * error: out-of-bounds
 * says: copy of group 1 reads in\[16\]
 * gives: 3, 4, 5, 2, 5, 5, 9, 9, 1, 1, 9, 6, 3, 8, 7, 3
 */
kernel void strided_copy_overreads(global const int *in, global int *out)
{
	local int column[8];
	int first = get_group_id(0);

#ifndef FIXED
	first++;
#endif
	event_t copied = async_work_group_strided_copy(column, in + first, 8, 2, 0); /* guilty */
	wait_group_events(1, &copied);
	out[get_global_id(0)] = column[get_local_id(0)];
}

/*
 * defect: second_result_past_the_end
 * about: fract stores its second result past a private array.
 * error: out-of-bounds
 * gives: 3, 1, 10, 1, 11, 21, 2, 12, 11, 3, 11, 20, 21, 13, 21, 3
 */
kernel void second_result_past_the_end(global const int *in, global int *out)
{
	float whole[2] = {0, 0};
	int i = get_global_id(0), slot = i % 3;

#ifdef FIXED
	slot = i % 2;
#endif
	float part = fract(in[i] / 4.0f, &whole[slot]); /* guilty */
	out[i] = 4 * part + 10 * (whole[0] + whole[1]);
}

/*
 * defect: image_read_off_the_edge
 * about: A sampler that does not clamp is given a coordinate outside the image.
 * error: out-of-bounds
 * says: at \(4, \d\) is outside the 4 x 4 pixels of in
 * buffer: in: {image: {type: 2d, order: r, channel: signed_int32, width: 4, height: 4},
 *   range: {start: 1}, access: read}
 * gives: 2, 3, 4, 4, 6, 7, 8, 8, 10, 11, 12, 12, 14, 15, 16, 16
 */
kernel void image_read_off_the_edge(read_only image2d_t in, global int *out)
{
#ifdef FIXED
	const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#else
	const sampler_t sampler = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#endif
	int i = get_global_id(0);

	out[i] = read_imagei(in, sampler, (int2)(i % 4 + 1, i / 4)).x; /* guilty */
}

/*
 * defect: image_write_off_the_edge
 * about: The range is wider than the image.
 * error: out-of-bounds
 * launch: global: [4, 4], local: [2, 2]
 * buffer: out: {image: {type: 2d, order: r, channel: signed_int32, width: 3, height: 4}}
 * gives: 3, 1, 4, 5, 9, 2, 5, 3, 5, 9, 7, 9
 */
kernel void image_write_off_the_edge(global const int *in, write_only image2d_t out)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));

#ifdef FIXED
	if (at.x >= get_image_width(out))
		return;
#endif
	write_imagei(out, at, (int4)(in[at.y * 4 + at.x])); /* guilty */
}

/*
 * idiom: image_border_is_clamped
 * about: A sampler that clamps may be given any coordinate.
 * buffer: in: {image: {type: 2d, order: rgba, channel: signed_int32, width: 2, height: 2},
 *   range: {start: 1}, access: read}
 * gives: 0, 0, 0, 0, 0, 2, 6, 0, 0, 10, 14, 0, 0, 0, 0, 0
 */
kernel void image_border_is_clamped(read_only image2d_t in, global int *out)
{
	const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
	int i = get_global_id(0);

	out[i] = read_imagei(in, sampler, (int2)(i % 4 - 1, i / 4 - 1)).y;
}

/*
 * idiom: triples_end_with_the_buffer
 * about: vload3 and vstore3 touch three elements, and need only an element's alignment.
 * buffer: in: {type: int, count: 12, range: {start: 1}, access: read}
 * buffer: out: {type: int, count: 12}
 * launch: global: 4, local: 2
 * gives: 3, 2, 1, 6, 5, 4, 9, 8, 7, 12, 11, 10
 */
kernel void triples_end_with_the_buffer(global const int *in, global int *out)
{
	int i = get_global_id(0);

	prefetch(in + 3 * i, 64);
	vstore3(vload3(i, in).zyx, i, out);
}

/*
 * defect: vector_cast_at_any_offset
 * about: A pointer to any int is cast to a pointer to a vector.
 * error: misaligned-access
 * says: reads 16 bytes at offset \d+ of in, .* aligned to 16
 * gives: 4, 6, 13, 3, 11, 14, 5, 11, 13, 12, 12, 17, 4, 6, 13, 3
 */
kernel void vector_cast_at_any_offset(global const int *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	int4 v = vload4(0, in + i % 12);
#else
	int4 v = *(global const int4 *)(in + i % 12); /* guilty */
#endif
	out[i] = v.x + v.w;
}

/*
 * defect: word_after_a_tag_byte
 * about: A word is stored straight after one byte of a private record.
 * error: misaligned-access
 * gives: 10, 8, 11, 8, 12, 16, 9, 13, 12, 10, 12, 15, 16, 14, 16, 10
 */
kernel void word_after_a_tag_byte(global const int *in, global int *out)
{
	uchar record[8] __attribute__((aligned(4))) = {7};
	int i = get_global_id(0);

#ifdef FIXED
	vstore4(as_uchar4(in[i]), 0, record + 1);
#else
	*(int *)(record + 1) = in[i]; /* guilty */
#endif
	out[i] = record[0] + record[1];
}

/*
 * defect: local_memory_carved_unevenly
 * about: One block of local memory is split, and the counter in its second part is misaligned.
 * error: misaligned-access
 * says: 4 bytes at offset 6 of pool
 * args: in, out, {local: 16}
 * gives: 31, 31, 31, 31, 31, 31, 31, 31, 49, 49, 49, 49, 49, 49, 49, 49
 */
kernel void local_memory_carved_unevenly(global const int *in, global int *out, local char *pool)
{
#ifdef FIXED
	local char *rest = pool + 8;
#else
	local char *rest = pool + 6;
#endif
	int i = get_global_id(0);

	if (get_local_id(0) == 0)
		vstore4((char4)(0), 0, rest);
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_add((local int *)rest, in[i]); /* guilty */
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = rest[0];
}

/*
 * defect: vload_from_an_odd_byte
 * about: Even vload needs the alignment of one element.
 * error: misaligned-access
 * gives: 3, 256, 1, 256, 1, 1024, 4, 1024, 4, 256, 1, 256, 1, 1280, 5, 1280
 */
kernel void vload_from_an_odd_byte(global const uchar *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	ushort2 v = as_ushort2(vload4(0, in + i));
#else
	ushort2 v = vload2(0, (global const ushort *)(in + i)); /* guilty */
#endif
	out[i] = v.x + v.y;
}

struct __attribute__((packed)) tagged {
	uchar tag;
	int value;
};

/*
 * idiom: packed_struct
 * about: A packed struct's members may lie anywhere.
 * buffer: in: {type: uchar, count: 60, range: {start: 1}, access: read}
 * gives: 2055, 4630, 7205, 9780, 12355, 14930, 17505, 20080, 22655, 25230, 27805, 30380, 2055,
 *   4630, 7205, 9780
 */
kernel void packed_struct(global const struct tagged *in, global int *out)
{
	int i = get_global_id(0);
	struct tagged copy = in[i % 12];

	out[i] = (in[i % 12].value >> 16) + (copy.value & 0xffff) + copy.tag;
}

/*
 * defect: input_used_as_scratch
 * about: A read-only buffer is clamped in place.
 * error: access-flags
 * says: writes in\[\d+\], which kernels may only read
 * gives: 3, 1, 4, 1, 5, 5, 2, 5, 5, 3, 5, 5, 5, 5, 5, 3
 */
kernel void input_used_as_scratch(global int *in, global int *out)
{
	int i = get_global_id(0), clamped = min(in[i], 5);

#ifndef FIXED
	in[i] = clamped; /* guilty */
#endif
	out[i] = clamped;
}

/*
 * defect: input_rewritten_unchanged
 * about: A read-only buffer is written with the values that it has, so no comparison can tell.
 * error: access-flags
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void input_rewritten_unchanged(global int *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	out[i] = in[i];
#else
	out[i] = atomic_or(&in[i], 0); /* guilty */
#endif
}

/*
 * defect: sum_kept_in_write_only_output
 * about: Adding to an element reads it.
 * error: access-flags
 * says: reads out\[\d+\], which kernels may only write
 * buffer: out: {type: int, count: 16, access: write}
 * gives: 6, 10, 11, 10, 13, 14, 5, 11, 11, 5, 14, 13, 10, 11, 10, 6
 */
kernel void sum_kept_in_write_only_output(global const int *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	out[i] = in[i] + in[15 - i];
#else
	out[i] = in[i];
	out[i] += in[15 - i]; /* guilty */
#endif
}

/*
 * idiom: components_of_write_only_output
 * about: A store to some components of a vector does not read the others.
 * buffer: out: {type: int4, count: 4, access: write}
 * launch: global: 4, local: 2
 * gives: 3, 1, 0, 2, 1, 1, 1, 2, 4, 1, 2, 2, 8, 7, 6, 5
 */
kernel void components_of_write_only_output(global const int *in, global int4 *out)
{
	int i = get_global_id(0);

	out[i].x = in[i];
	out[i].yw = (int2)(1, 2);
	out[i].z = i;
	if (i == 3)
		out[i].wzyx = (int4)(5, 6, 7, 8);
}

/*
 * defect: records_after_a_tag_byte
 * about: Each work-item has its own misaligned word, so there is no race.
 * error: misaligned-access
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void records_after_a_tag_byte(global const int *in, global int *out)
{
	local int pool[9];
#ifdef FIXED
	local int *records = pool + 1;
#else
	local int *records = (local int *)((local char *)pool + 1);
#endif
	int i = get_global_id(0);

	out[i] = records[get_local_id(0)] = in[i]; /* guilty */
}
