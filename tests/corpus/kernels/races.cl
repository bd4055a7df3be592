/* Races that a barrier, or the lack of one, decides. */

/*
 * defect: no_barrier_after_load
 * about: A tile is read before all of it has been written.
 * error: data-race
 * says: work-item \d+ reads tile\[\d\] and work-item \d+ writes it
 * gives: 6, 2, 9, 5, 1, 4, 1, 3, 3, 9, 7, 9, 8, 5, 3, 5
 */
kernel void no_barrier_after_load(global const int *in, global int *out)
{
	local int tile[8];
	int i = get_global_id(0), l = get_local_id(0);

	tile[l] = in[i]; /* guilty */
#ifdef FIXED
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	out[i] = tile[7 - l]; /* guilty */
}

/*
 * defect: no_barrier_before_reuse
 * about: The next tile is loaded while others still read this one.
 * error: data-race
 * gives: 8, 12, 21, 30, 44, 60, 71, 80, 8, 12, 21, 30, 44, 60, 71, 80
 */
kernel void no_barrier_before_reuse(global const int *in, global int *out)
{
	local int tile[8];
	int l = get_local_id(0), sum = 0;

	for (int first = 0; first < 16; first += 8) {
		tile[l] = in[first + l]; /* guilty */
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k <= l; k++)
			sum += tile[k]; /* guilty */
#ifdef FIXED
		barrier(CLK_LOCAL_MEM_FENCE);
#endif
	}
	out[get_global_id(0)] = sum;
}

/*
 * defect: no_barrier_before_stencil
 * about: One missing barrier lets three lines read too early, and is still one finding.
 * error: data-race
 * gives: 6, 4, 1, 4, 1, 5, 9, 2, 3, 5, 3, 5, 8, 9, 7, 9
 */
kernel void no_barrier_before_stencil(global const int *in, global int *out)
{
	local int tile[8];
	int i = get_global_id(0), l = get_local_id(0);

	tile[l] = in[i]; /* guilty */
#ifdef FIXED
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	int left = tile[(l + 7) % 8];	/* guilty */
	int right = tile[(l + 1) % 8];	/* guilty */
	int across = tile[(l + 4) % 8]; /* guilty */
	out[i] = left + right > across ? left : right;
}

/*
 * defect: scan_in_place
 * about: A step of a scan reads what its neighbour writes in the same step.
 * error: data-race
 * gives: 3, 4, 8, 9, 14, 23, 25, 31, 5, 8, 13, 21, 30, 37, 46, 49
 */
kernel void scan_in_place(global const int *in, global int *out)
{
	local int sums[8];
	int i = get_global_id(0), l = get_local_id(0);

	sums[l] = in[i];
	for (int step = 1; step < 8; step *= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		int before = l >= step ? sums[l - step] : 0; /* guilty */
#ifdef FIXED
		barrier(CLK_LOCAL_MEM_FENCE);
#endif
		sums[l] += before; /* guilty */
	}
	out[i] = sums[l];
}

/*
 * defect: warp_synchronous_tail
 * about: The last steps of a reduction count on work-items running in lockstep.
 * error: data-race
 * buffer: out: {type: int, count: 2}
 * gives: 31, 49
 */
kernel void warp_synchronous_tail(global const int *in, global int *out)
{
	volatile local int sums[8];
	int l = get_local_id(0);

	sums[l] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
#ifdef FIXED
	for (int step = 4; step > 0; step /= 2) {
		if (l < step)
			sums[l] += sums[l + step];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
#else
	if (l < 4) {
		sums[l] += sums[l + 4]; /* guilty */
		sums[l] += sums[l + 2]; /* guilty */
		sums[l] += sums[l + 1]; /* guilty */
	}
#endif
	if (l == 0)
		out[get_group_id(0)] = sums[0];
}

/*
 * defect: local_fence_for_global_data
 * about: The barrier orders local memory, and the data is in global memory.
 * error: data-race
 * says: does not fence that memory
 * buffer: scratch: {type: int, count: 16, fill: 0, scratch: true}
 * args: in, out, scratch
 * gives: 1, 3, 1, 4, 9, 5, 6, 2, 3, 5, 8, 5, 7, 9, 3, 9
 */
kernel void local_fence_for_global_data(global const int *in, global int *out, global int *scratch)
{
	int i = get_global_id(0);

	scratch[i] = in[i]; /* named */
#ifdef FIXED
	barrier(CLK_GLOBAL_MEM_FENCE);
#else
	barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
#endif
	out[i] = scratch[i ^ 1]; /* named */
}

/*
 * defect: global_fence_for_local_data
 * about: The barrier orders global memory, and the data is in local memory.
 * error: data-race
 * args: in, out, {local: 32}
 * gives: 1, 3, 1, 4, 9, 5, 6, 2, 3, 5, 8, 5, 7, 9, 3, 9
 */
kernel void global_fence_for_local_data(global const int *in, global int *out, local int *tile)
{
	int i = get_global_id(0), l = get_local_id(0);

	tile[l] = in[i]; /* named */
#ifdef FIXED
	barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#else
	barrier(CLK_GLOBAL_MEM_FENCE); /* guilty */
#endif
	out[i] = tile[l ^ 1]; /* named */
}

/*
 * defect: fence_for_barrier
 * about: A fence makes nobody wait.
 * error: data-race
 * gives: 0, -2, 1, -2, 2, 6, -1, 3, 0, -2, 0, 3, 4, 2, 4, -2
 */
kernel void fence_for_barrier(global const int *in, global int *out)
{
	local int first;
	int i = get_global_id(0);

	if (get_local_id(0) == 0)
		first = in[i]; /* guilty */
#ifdef FIXED
	barrier(CLK_LOCAL_MEM_FENCE);
#else
	mem_fence(CLK_LOCAL_MEM_FENCE);
#endif
	out[i] = in[i] - first; /* guilty */
}

/*
 * defect: barrier_between_groups
 * about: A barrier does not reach other groups.
 * error: data-race
 * says: in different groups
 * buffer: scratch: {type: int, count: 16, fill: 0, scratch: true}
 * args: in, out, scratch
 * gives: 3, 9, 7, 9, 8, 5, 3, 5, 6, 2, 9, 5, 1, 4, 1, 3
 */
kernel void barrier_between_groups(global const int *in, global int *out, global int *scratch)
{
	int i = get_global_id(0);

	scratch[i] = in[i]; /* guilty */
	barrier(CLK_GLOBAL_MEM_FENCE);
#ifdef FIXED
	out[i] = in[15 - i];
#else
	out[i] = scratch[15 - i]; /* guilty */
#endif
}

/*
 * defect: groups_add_to_one_total
 * about: One work-item of each group adds to the total with no atomic.
 * error: data-race
 * buffer: out: {type: int, count: 1, fill: 0}
 * gives: 8
 */
kernel void groups_add_to_one_total(global const int *in, global int *out)
{
	if (get_local_id(0) != 0)
		return;
#ifdef FIXED
	atomic_add(out, in[get_global_id(0)]);
#else
	*out += in[get_global_id(0)]; /* guilty */
#endif
}

/*
 * defect: far_groups_collide
 * about: Only the first and the last of many groups share an element.
 * error: data-race
 * says: work-item 40[89]\d writes
 * launch: global: 4096, local: 16
 * buffer: out: {type: int, count: 16, fill: 0}
 * gives: 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255
 */
kernel void far_groups_collide(global const int *in, global int *out)
{
	int group = get_group_id(0);

#ifdef FIXED
	if (group == 255)
#else
	if (group % 255 == 0)
#endif
		out[get_local_id(0)] = group; /* guilty */
}

/*
 * defect: second_dimension_ignored
 * about: Rows of a two-dimensional range all write the first row.
 * error: data-race
 * launch: global: [4, 4], local: [4, 1]
 * buffer: out: {type: int, count: 16, fill: 0}
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void second_dimension_ignored(global const int *in, global int *out)
{
	int x = get_global_id(0), y = get_global_id(1), at = x;

#ifdef FIXED
	at += 4 * y;
#endif
	out[at] = in[4 * y + x]; /* guilty */
}

/*
 * defect: same_buffer_twice
 * about: A stencil is given one buffer as both its input and its output.
 * error: data-race
 * buffer: out: {type: int, count: 16, range: {start: 1}}
 * launch: global: 16, local: 16
 * args: out, out
 * gives: 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 1
 */
kernel void same_buffer_twice(global const int *from, global int *to)
{
	int i = get_global_id(0);
	int next = from[(i + 1) % 16]; /* guilty */

#ifdef FIXED
	barrier(CLK_GLOBAL_MEM_FENCE);
#endif
	to[i] = next; /* guilty */
}

/*
 * defect: stores_overlap_by_a_byte
 * about: Each work-item stores four bytes for a pixel of three.
 * error: data-race
 * says: writes out\[[369]\]
 * launch: global: 4, local: 4
 * buffer: out: {type: uchar, count: 13, fill: 0}
 * gives: 3, 1, 2, 1, 1, 2, 4, 1, 2, 1, 1, 2, 0
 */
kernel void stores_overlap_by_a_byte(global const int *in, global uchar *out)
{
	int i = get_global_id(0);
	uchar4 pixel = (uchar4)(in[i], 1, 2, 255);

#ifdef FIXED
	vstore3(pixel.xyz, 0, out + 3 * i);
#else
	vstore4(pixel, 0, out + 3 * i); /* guilty */
#endif
}

/*
 * defect: bits_of_one_word
 * about: Work-items set different bits of the same word.
 * error: data-race
 * buffer: out: {type: int, count: 2, fill: 0}
 * gives: 59, 247
 */
kernel void bits_of_one_word(global const int *in, global int *out)
{
	int i = get_global_id(0), bit = (in[i] & 1) << i % 8;

#ifdef FIXED
	atomic_or(&out[i / 8], bit);
#else
	out[i / 8] |= bit; /* guilty */
#endif
}

/*
 * defect: whole_vector_for_one_component
 * about: Two work-items own a component each, and one of them reads both.
 * error: data-race
 * gives: 4, 0, 5, 0, 14, 0, 8, 0, 8, 0, 13, 0, 16, 0, 12, 0
 */
kernel void whole_vector_for_one_component(global const int *in, global int *out)
{
	local int2 pairs[4];
	int i = get_global_id(0), l = get_local_id(0);

	if (l % 2 == 0)
		pairs[l / 2].x = in[i];
	else
		pairs[l / 2].y = in[i]; /* guilty */
#ifdef FIXED
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	int2 pair = l % 2 == 0 ? pairs[l / 2] : (int2)(0); /* guilty */
	out[i] = pair.x + pair.y;
}

/*
 * defect: all_write_the_same_value
 * about: Every work-item stores the count, where one would do.
 * warning: data-race
 * says: both with the same value
 * buffer: out: {type: int, count: 1}
 * gives: 16
 */
kernel void all_write_the_same_value(global const int *in, global int *out)
{
#ifdef FIXED
	if (get_global_id(0) == 0)
#endif
		*out = get_global_size(0); /* guilty */
}

/*
 * defect: all_clear_then_count
 * about: Stores of one value are no longer harmless once others add to it.
 * error: data-race
 * gives: 31, 31, 31, 31, 31, 31, 31, 31, 49, 49, 49, 49, 49, 49, 49, 49
 */
kernel void all_clear_then_count(global const int *in, global int *out)
{
	local int total;
	int i = get_global_id(0);

#ifdef FIXED
	if (get_local_id(0) == 0)
		total = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
#else
	total = 0; /* guilty */
#endif
	atomic_add(&total, in[i]); /* guilty */
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = total;
}

void order_pair(local int *low, local int *high)
{
	int a = *low, b = *high; /* guilty: race_in_helper */

	*low = min(a, b);  /* guilty: race_in_helper */
	*high = max(a, b); /* guilty: race_in_helper */
}

/*
 * defect: race_in_helper
 * about: The rounds of an odd-even sort overlap.
 * error: data-race
 * gives: 1, 1, 2, 3, 4, 5, 6, 9, 3, 3, 5, 5, 7, 8, 9, 9
 */
kernel void race_in_helper(global const int *in, global int *out)
{
	local int keys[8];
	int i = get_global_id(0), l = get_local_id(0);

	keys[l] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int round = 0; round < 8; round++) {
		if (l % 2 == round % 2 && l < 7)
			order_pair(&keys[l], &keys[l + 1]); /* named */
#ifdef FIXED
		barrier(CLK_LOCAL_MEM_FENCE);
#endif
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = keys[l];
}

/*
 * defect: copy_read_before_wait
 * about: The tile is read while the copy is in flight.
 * error: data-race
 * says: an asynchronous copy of group . writes it
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void copy_read_before_wait(global const int *in, global int *out)
{
	local int tile[8];
	event_t copied = async_work_group_copy(tile, in + 8 * get_group_id(0), 8, 0); /* guilty */

#ifdef FIXED
	wait_group_events(1, &copied);
	out[get_global_id(0)] = tile[get_local_id(0)];
#else
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = tile[get_local_id(0)]; /* guilty */
	wait_group_events(1, &copied);
#endif
}

/*
 * defect: copy_starts_before_barrier
 * about: An async copy does not wait for the stores to its source.
 * error: data-race
 * gives: 6, 2, 9, 5, 1, 4, 1, 3, 3, 9, 7, 9, 8, 5, 3, 5
 */
kernel void copy_starts_before_barrier(global const int *in, global int *out)
{
	local int tile[8];

	tile[7 - get_local_id(0)] = in[get_global_id(0)]; /* guilty */
#ifdef FIXED
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	event_t copied = async_work_group_copy(out + 8 * get_group_id(0), tile, 8, 0); /* guilty */
	wait_group_events(1, &copied);
}

/*
 * defect: waits_for_the_wrong_copy
 * about: Of two copies, only the first is waited for in time.
 * error: data-race
 * gives: 8, 4, 9, 9, 14, 16, 11, 9, 8, 4, 9, 9, 14, 16, 11, 9
 */
kernel void waits_for_the_wrong_copy(global const int *in, global int *out)
{
	local int low[8], high[8];
	int l = get_local_id(0);
	event_t copied[2];

	copied[0] = async_work_group_copy(low, in, 8, 0);
	copied[1] = async_work_group_copy(high, in + 8, 8, 0); /* guilty */
#ifdef FIXED
	wait_group_events(2, copied);
	out[get_global_id(0)] = low[l] + high[l];
#else
	wait_group_events(1, copied);
	out[get_global_id(0)] = low[l] + high[l]; /* guilty */
	wait_group_events(1, copied + 1);
#endif
}

/*
 * defect: pixel_written_twice
 * about: Two work-items write each pixel of a half-size image.
 * error: data-race
 * buffer: out: {image: {type: 2d, order: r, channel: signed_int32, width: 4, height: 2}}
 * gives: 3, 4, 5, 2, 5, 5, 9, 9
 */
kernel void pixel_written_twice(global const int *in, write_only image2d_t out)
{
	int i = get_global_id(0);

#ifdef FIXED
	if (i % 2 == 0)
#endif
		write_imagei(out, (int2)(i / 2 % 4, i / 8), (int4)(in[i])); /* guilty */
}

/*
 * idiom: flag_that_all_raise
 * about: Whoever sees a large value raises the same flag.
 * warning: data-race
 * buffer: out: {type: int, count: 1, fill: 0}
 * gives: 1
 */
kernel void flag_that_all_raise(global const int *in, global int *out)
{
	if (in[get_global_id(0)] > 4)
		*out = 1; /* guilty */
}

/*
 * idiom: neighbouring_bytes
 * about: Work-items own different bytes of the same words.
 * buffer: out: {type: uchar, count: 16}
 * launch: global: 16, local: 2
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void neighbouring_bytes(global const int *in, global uchar *out)
{
	local uchar bytes[2];
	int i = get_global_id(0), l = get_local_id(0);

	bytes[l] = in[i];
	out[i] = bytes[l];
}

/*
 * idiom: neighbouring_components
 * about: Work-items own different components of the same vector.
 * buffer: out: {type: int4, count: 4, fill: 1}
 * launch: global: 12, local: 6
 * gives: 3, 2, 4, 2, 1, 6, 9, 5, 2, 7, 5, 8, 3, 6, 8, 11
 */
kernel void neighbouring_components(global const int *in, global int4 *out)
{
	int i = get_global_id(0);

	if (i % 3 == 0)
		out[i / 3].x = in[i];
	else if (i % 3 == 1)
		out[i / 3].yw += (int2)(in[i], i);
	else
		out[i / 3].z *= in[i];
}

struct extent {
	short low, high;
};

/*
 * idiom: neighbouring_members
 * about: Work-items own different members of the same struct.
 * buffer: out: {type: short, count: 16}
 * gives: 3, 5, 1, 3, 4, 5, 1, 8, 5, 9, 9, 7, 2, 9, 6, 3
 */
kernel void neighbouring_members(global const int *in, global struct extent *out)
{
	int i = get_global_id(0);

	if (i < 8)
		out[i].low = in[i];
	else
		out[i - 8].high = in[i];
}

/*
 * idiom: fence_comes_later
 * about: The second of two barriers has the fence that the data needs.
 * gives: 1, 3, 1, 4, 9, 5, 6, 2, 3, 5, 8, 5, 7, 9, 3, 9
 */
kernel void fence_comes_later(global const int *in, global int *out)
{
	int i = get_global_id(0);

	out[i] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	barrier(CLK_GLOBAL_MEM_FENCE);
	int other = out[i ^ 1];
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[i] = other;
}

/*
 * idiom: copies_overlap_the_work
 * about: The next tile arrives while this one is used, and two copies share an event.
 * gives: 22, 21, 22, 21, 26, 25, 26, 25, 22, 21, 22, 21, 26, 25, 26, 25
 */
kernel void copies_overlap_the_work(global const int *in, global int *out)
{
	local int tiles[2][4], sums[8];
	int l = get_local_id(0), sum = 0;
	event_t copied = async_work_group_copy(tiles[0], in, 4, 0);

	for (int t = 0; t < 4; t++) {
		wait_group_events(1, &copied);
		if (t < 3)
			copied = async_work_group_copy(tiles[(t + 1) % 2], in + 4 * t + 4, 4, 0);
		sum += tiles[t % 2][l % 4];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	sums[l] = sum + l;
	barrier(CLK_LOCAL_MEM_FENCE);
	copied = async_work_group_copy(out + 8 * get_group_id(0), sums, 4, 0);
	copied = async_work_group_copy(out + 8 * get_group_id(0) + 4, sums + 4, 4, copied);
	wait_group_events(1, &copied);
}

/*
 * idiom: launches_are_ordered
 * about: Each launch reads what other groups wrote in the one before.
 * buffer: out: {type: int, count: 16, range: {start: 1}}
 * buffer: next: {type: int, count: 16, scratch: true}
 * launch: global: 16, local: 4, repeat: 3, swap: [out, next]
 * args: out, next
 * gives: 68, 60, 68, 76, 84, 92, 52, 60, 68, 76, 84, 44, 52, 60, 68, 76
 */
kernel void launches_are_ordered(global const int *from, global int *to)
{
	int i = get_global_id(0);

	to[i] = from[(i + 5) % 16] + from[i];
}
