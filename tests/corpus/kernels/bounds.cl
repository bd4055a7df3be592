/* Plain accesses outside the object that their pointer came from. */
#include "window.h"

/*
 * defect: tail_not_guarded
 * about: The range is rounded up to whole groups, and nothing stops the extra work-items.
 * error: out-of-bounds
 * says: work-item 1[345] writes out\[1[345]\], but out has 13 elements
 * args: in, out, {int: 13}
 * buffer: out: {type: int, count: 13}
 * gives: 6, 2, 8, 2, 10, 18, 4, 12, 10, 6, 10, 16, 18
 */
kernel void tail_not_guarded(global const int *in, global int *out, int n)
{
	int i = get_global_id(0);

#ifdef FIXED
	if (i >= n)
		return;
#endif
	out[i] = 2 * in[i]; /* guilty */
}

/*
 * defect: stencil_reads_before_start
 * about: The first work-item has no left neighbour.
 * error: out-of-bounds
 * says: work-item 0 reads in\[-1\], but in has 16 elements \(4 bytes at offset -4 of 64\)
 * gives: 0, -2, 3, -3, 4, 4, -7, 4, -1, -2, 2, 3, 1, -2, 2, -6
 */
kernel void stencil_reads_before_start(global const int *in, global int *out)
{
	int i = get_global_id(0), left = i - 1;

#ifdef FIXED
	left = max(left, 0);
#endif
	out[i] = in[i] - in[left]; /* guilty */
}

/*
 * defect: masked_overread
 * about: The value from past the end is thrown away, but it is still read.
 * error: out-of-bounds
 * gives: 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 0
 */
kernel void masked_overread(global const int *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	int next = i < 15 ? in[i + 1] : 0;
#else
	int next = select(0, in[i + 1], i < 15); /* guilty */
#endif
	out[i] = next;
}

/*
 * defect: unsigned_index_wraps
 * about: An unsigned index that goes below zero lands gigabytes away.
 * error: out-of-bounds
 * gives: 0, 0, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7
 */
kernel void unsigned_index_wraps(global const int *in, global int *out)
{
	uint i = get_global_id(0);

	out[i] = 0;
#ifdef FIXED
	if (i >= 2)
#else
	if (i - 2 != 0)
#endif
		out[i] = in[i - 2]; /* guilty */
}

/*
 * defect: pitch_in_bytes
 * about: A pitch in bytes is used to count elements.
 * error: out-of-bounds
 * says: work-item \(\d, [123]\) reads in\[
 * launch: global: [4, 4], local: [2, 2]
 * args: in, out, {int: 16}
 * gives: 3, 5, 5, 9, 1, 9, 3, 7, 4, 2, 5, 9, 1, 6, 8, 3
 */
kernel void pitch_in_bytes(global const int *in, global int *out, int pitch)
{
	int x = get_global_id(0), y = get_global_id(1);

#ifdef FIXED
	global const int *row = (global const int *)((global const char *)in + y * pitch);
#else
	global const int *row = in + y * pitch;
#endif
	out[x * 4 + y] = row[x]; /* guilty */
}

/*
 * defect: offset_not_subtracted
 * about: The global id includes the launch's offset.
 * error: out-of-bounds
 * says: work-item 1[6-9] writes out
 * launch: global: 16, local: 8, offset: 4
 * gives: 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
 */
kernel void offset_not_subtracted(global const int *in, global int *out)
{
	size_t i = get_global_id(0);

#ifdef FIXED
	i -= get_global_offset(0);
#endif
	out[i] = get_global_id(0); /* guilty */
}

/*
 * defect: past_sub_buffer
 * about: The read leaves a sub-buffer, though not its parent.
 * error: out-of-bounds
 * says: work-item 15 reads part\[16\], but part has 16 elements
 * buffer: whole: {type: int, count: 64, range: {start: 1}, access: read}
 * buffer: part: {view: {buffer: whole, offset: 32}, count: 16, access: read}
 * args: part, out
 * gives: 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 33
 */
kernel void past_sub_buffer(global const int *part, global int *out)
{
	int i = get_global_id(0), next = i + 1;

#ifdef FIXED
	next %= 16;
#endif
	out[i] = part[next]; /* guilty */
}

/*
 * defect: optional_buffer_is_null
 * about: A bias that the host may leave out is read regardless.
 * error: out-of-bounds
 * says: bias, which is a null pointer
 * args: in, out, null
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void optional_buffer_is_null(global const int *in, global int *out, global const int *bias)
{
	int i = get_global_id(0);

	out[i] = in[i];
#ifdef FIXED
	if (bias)
#endif
		out[i] += bias[i]; /* guilty */
}

/*
 * defect: halo_runs_into_neighbour
 * about: A tile has no room for its halo, so the store lands in the next local array.
 * error: out-of-bounds
 * says: work-item (7|15) writes tile\[8\], but tile has 8 elements
 * gives: 0, 3, 2, 12, 4, 25, 54, 14, 0, 5, 6, 15, 32, 45, 42, 63
 */
kernel void halo_runs_into_neighbour(global const int *in, global int *out)
{
#ifdef FIXED
	local int tile[9];
#else
	local int tile[8];
#endif
	local int weights[8];
	int i = get_global_id(0), l = get_local_id(0);

	weights[l] = l;
	tile[l + 1] = in[i]; /* guilty */
	if (l == 0)
		tile[0] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = tile[l] * weights[l];
}

/*
 * defect: local_argument_by_global_id
 * about: Local memory is indexed by the global id, which works for the first group.
 * error: out-of-bounds
 * args: in, out, {local: 32}
 * gives: 1, 3, 1, 4, 9, 5, 6, 2, 3, 5, 8, 5, 7, 9, 3, 9
 */
kernel void local_argument_by_global_id(global const int *in, global int *out, local int *scratch)
{
	int i = get_global_id(0), l = get_local_id(0);

	scratch[l] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
#ifdef FIXED
	out[i] = scratch[l ^ 1];
#else
	out[i] = scratch[i ^ 1]; /* guilty */
#endif
}

/*
 * defect: column_runs_into_next_row
 * about: A column index leaves its row, though not the tile.
 * warning: out-of-bounds
 * launch: global: [4, 4], local: [4, 4]
 * gives: 1, 4, 1, 1, 9, 2, 6, 6, 3, 5, 8, 8, 7, 9, 3, 3
 */
kernel void column_runs_into_next_row(global const int *in, global int *out)
{
	local int tile[5][4];
	int x = get_local_id(0), y = get_local_id(1), right = x + 1;

	tile[y][x] = in[y * 4 + x];
	if (y == 0)
		tile[4][x] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
#ifdef FIXED
	right = min(right, 3);
#endif
	int next = tile[y][right]; /* guilty */
	out[y * 4 + x] = x < 3 ? next : tile[y][x];
}

/*
 * defect: private_runs_into_neighbour
 * about: A loop's bound is inclusive, so it writes into the next private array.
 * error: out-of-bounds
 * says: writes window\[4\], but window has 4 elements
 * gives: 14, 16, 25, 31, 33, 30, 27, 27, 29, 38, 46, 49, 44, 34, 22, 15
 */
kernel void private_runs_into_neighbour(global const int *in, global int *out)
{
	int window[4], weights[4] = {1, 2, 2, 1};
	int i = get_global_id(0), sum = 0;

#ifdef FIXED
	for (int k = 0; k < 4; k++)
#else
	for (int k = 0; k <= 4; k++)
#endif
		window[k] = in[(i + k) % 16]; /* guilty */
	for (int k = 0; k < 4; k++)
		sum += window[k] * weights[k];
	out[i] = sum;
}

void write_digits(char *digits, int number)
{
	do
		*digits++ = number % 10; /* guilty: private_overrun_in_helper */
	while (number /= 10);
}

/*
 * defect: private_overrun_in_helper
 * about: A helper walks a pointer off its caller's array.
 * error: out-of-bounds
 * says: writes digits\[2\], but digits has 2 elements
 * gives: 12, 4, 7, 4, 11, 8, 8, 15, 11, 12, 11, 4, 8, 10, 8, 12
 */
kernel void private_overrun_in_helper(global const int *in, global int *out)
{
	int i = get_global_id(0);
#ifdef FIXED
	char digits[3] = {0};
#else
	char digits[2] = {0};
#endif

	write_digits(digits, in[i] * 13); /* named */
	out[i] = digits[0] + digits[1];
}

/*
 * defect: overread_in_header
 * about: A helper in a header is given a window that does not fit.
 * error: out-of-bounds
 * gives: 8, 6, 10, 15, 16, 17, 13, 14, 13, 16, 22, 24, 25, 19, 12, 3
 */
kernel void overread_in_header(global const int *in, global int *out)
{
	int i = get_global_id(0), width = 3;

#ifdef FIXED
	width = min(width, 16 - i);
#endif
	out[i] = sum_window(in + i, width); /* named */
}

constant int squares[9] = {0, 1, 4, 9, 16, 25, 36, 49, 64};
constant int cubes[9] = {0, 1, 8, 27, 64, 125, 216, 343, 512};

/*
 * defect: table_runs_into_neighbour
 * about: A value indexes a constant table that is one entry short.
 * error: out-of-bounds
 * says: reads squares\[9\], but squares has 9 elements
 * gives: 9, 2, 24, 28, 89, 189, 220, 379, 537, 9, 26, 72, 91, 113, 189, 225
 */
kernel void table_runs_into_neighbour(global const int *in, global int *out)
{
	int i = get_global_id(0), digit = in[i];

#ifdef FIXED
	digit = min(digit, 8);
#endif
	out[i] = squares[digit] + cubes[i % 9]; /* guilty */
}

/*
 * defect: signed_char_as_index
 * about: A char above 127 is negative, so it indexes before a constant argument.
 * error: out-of-bounds
 * buffer: table: {type: int, count: 256, range: {start: 1}, access: read}
 * args: in, out, table
 * gives: 61, 21, 81, 21, 101, 181, 41, 121, 101, 61, 101, 161, 181, 141, 181, 61
 */
kernel void signed_char_as_index(global const int *in, global int *out, constant int *table)
{
	int i = get_global_id(0);
#ifdef FIXED
	uchar letter = in[i] * 20;
#else
	char letter = in[i] * 20;
#endif

	out[i] = table[letter]; /* guilty */
}

struct stack {
	int items[4];
	int depth;
};

/*
 * defect: member_runs_into_next_member
 * about: A push onto a full stack overwrites the stack's depth.
 * error: out-of-bounds
 * says: index 4 in the member items, which has 4 elements
 * gives: 0, 0, 3, 0, 3, 3, 0, 3, 3, 0, 3, 3, 3, 3, 3, 0
 */
kernel void member_runs_into_next_member(global const int *in, global int *out)
{
	struct stack stack = {{0}, 0};
	int i = get_global_id(0);

	for (int k = 0; k < min(in[i], 5); k++) {
#ifdef FIXED
		if (stack.depth == 4)
			break;
#endif
		stack.items[stack.depth++] = k; /* guilty */
	}
	out[i] = stack.items[3];
}

/*
 * defect: member_of_global_struct
 * about: An index into one struct's array reaches its next member, inside the buffer.
 * error: out-of-bounds
 * types: Stack: {items: "int[4]", depth: int}
 * buffer: stacks: {type: Stack, count: 16, fill: 4, access: read}
 * args: stacks, out
 * gives: 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4
 */
kernel void member_of_global_struct(global const struct stack *stacks, global int *out)
{
	global const struct stack *stack = &stacks[get_global_id(0)];
	int top = stack->depth;

#ifdef FIXED
	top--;
#endif
	out[get_global_id(0)] = stack->items[top]; /* guilty */
}

struct reader {
	global const int *next;
	int left;
};

int take(struct reader *reader)
{
	reader->left--;
	return *reader->next++; /* guilty: pointer_in_struct_overreads */
}

/*
 * defect: pointer_in_struct_overreads
 * about: A pointer that is kept in a struct is advanced once too often.
 * error: out-of-bounds
 * says: reads in\[16\]
 * gives: 80, 77, 76, 72, 71, 66, 57, 55, 49, 44, 41, 36, 28, 19, 12, 3
 */
kernel void pointer_in_struct_overreads(global const int *in, global int *out)
{
	int i = get_global_id(0), sum = 0;
	struct reader reader = {in + i, 16 - i};

#ifdef FIXED
	while (reader.left > 0)
#else
	while (reader.left >= 0)
#endif
		sum += take(&reader); /* named */
	out[i] = sum;
}

/*
 * defect: chosen_pointer_overreads
 * about: Of two local arrays that trade places, the shorter is read as if it were the longer.
 * error: out-of-bounds
 * says: reads coarse\[[4-7]\], but coarse has 4 elements
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, -5, -5, -3, -3, -5, -5, -8, -8
 */
kernel void chosen_pointer_overreads(global const int *in, global int *out)
{
	local int coarse[4], fine[8];
	local int *levels[2] = {fine, coarse};
	int i = get_global_id(0), l = get_local_id(0), level = get_group_id(0);

	fine[l] = in[i];
	if (l < 4)
		coarse[l] = -in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
#ifdef FIXED
	l >>= level;
#endif
	out[i] = levels[level][l]; /* guilty */
}

/*
 * defect: wide_load_over_the_end
 * about: A vector load starts inside the buffer and ends outside it.
 * error: out-of-bounds
 * says: 16 bytes at offset 48 of 56
 * buffer: in: {type: int, count: 14, range: {start: 1}, access: read}
 * gives: 10, 10, 10, 10, 26, 26, 26, 26, 42, 42, 42, 42, 42, 42, 42, 42
 */
kernel void wide_load_over_the_end(global const int *in, global int *out)
{
	int i = get_global_id(0), quad = i / 4;

#ifdef FIXED
	quad = min(quad, 2);
#endif
	int4 v = ((global const int4 *)in)[quad]; /* guilty */
	out[i] = v.x + v.y + v.z + v.w;
}

/*
 * defect: packed_triples_as_float3
 * about: A float3 takes 16 bytes, and the host packed 12.
 * error: out-of-bounds
 * buffer: in: {type: float, count: 48, range: {start: 1}, access: read}
 * gives: 6, 15, 24, 33, 42, 51, 60, 69, 78, 87, 96, 105, 114, 123, 132, 141
 */
kernel void packed_triples_as_float3(global const float *in, global int *out)
{
	int i = get_global_id(0);

#ifdef FIXED
	float3 point = vload3(i, in);
#else
	float3 point = ((global const float3 *)in)[i]; /* guilty */
#endif
	out[i] = point.x + point.y + point.z;
}

/*
 * defect: struct_copy_past_the_end
 * about: A whole struct is copied from one past the last.
 * error: out-of-bounds
 * types: Stack: {items: "int[4]", depth: int}
 * buffer: stacks: {type: Stack, count: 16, range: {start: 1}, access: read}
 * args: stacks, out
 * gives: 80, 75, 70, 65, 60, 55, 50, 45, 40, 35, 30, 25, 20, 15, 10, 5
 */
kernel void struct_copy_past_the_end(global const struct stack *stacks, global int *out)
{
	int i = get_global_id(0), mirror = 16 - i;

#ifdef FIXED
	mirror--;
#endif
	struct stack copy = stacks[mirror]; /* guilty */
	out[i] = copy.depth;
}

/*
 * idiom: pointer_leaves_and_comes_back
 * about: One-based indexing, and a pointer that is moved far away and back.
 * gives: 3, 2, 12, 1, 10, 27, 2, 12, 15, 3, 10, 24, 9, 14, 27, 3
 */
kernel void pointer_leaves_and_comes_back(global const int *in, global int *out)
{
	int i = get_global_id(0), weights[3] = {1, 2, 3};
	global const int *one_based = in - 1;
	int *far = weights + 1000 * i;

	out[i] = one_based[i + 1] * far[i % 3 - 1000 * i];
}

/*
 * idiom: pointer_through_an_integer
 * about: A pointer is rounded up to an alignment as an integer, and an end pointer is compared.
 * gives: 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86
 */
kernel void pointer_through_an_integer(global const int *in, global int *out)
{
	global const int *next = (global const int *)(((uintptr_t)(in + 1) + 15) & ~(uintptr_t)15);
	int i = get_global_id(0), sum = 0;

	while (next != &in[16])
		sum += *next++;
	out[i] = sum + i;
}

struct two_ends {
	global const int *from;
	global int *to;
	int *total;
};

struct two_ends advance(struct two_ends ends, int by)
{
	ends.from += by;
	ends.to += by;
	return ends;
}

/*
 * idiom: pointers_copied_in_structs
 * about: Pointers keep their objects through structs that are passed and returned by value.
 * gives: 103, 101, 104, 101, 105, 109, 102, 106, 105, 103, 105, 108, 109, 107, 109, 103
 */
kernel void pointers_copied_in_structs(global const int *in, global int *out)
{
	int total = 100;
	struct two_ends first = {in, out, &total}, mine = advance(first, get_global_id(0));

	*mine.total += *mine.from;
	*mine.to = total;
}

/*
 * idiom: double_buffer_swaps_pointers
 * about: A scan alternates between two local arrays.
 * gives: 3, 4, 8, 9, 14, 23, 25, 31, 5, 8, 13, 21, 30, 37, 46, 49
 */
kernel void double_buffer_swaps_pointers(global const int *in, global int *out)
{
	local int ping[8], pong[8];
	local int *from = ping, *to = pong;
	int i = get_global_id(0), l = get_local_id(0);

	from[l] = in[i];
	for (int step = 1; step < 8; step *= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		to[l] = from[l] + (l >= step ? from[l - step] : 0);
		local int *old = from;
		from = to;
		to = old;
	}
	out[i] = from[l];
}

struct message {
	int length;
	int words[1];
};

/*
 * idiom: array_of_one_at_the_end
 * about: A struct's last array stands for all that follows it in the buffer.
 * gives: 4, 7, 4, 8, 12, 5, 9, 8, 6, 8, 11, 12, 10, 12, 6, 4
 */
kernel void array_of_one_at_the_end(global const struct message *in, global int *out)
{
	int i = get_global_id(0);

	out[i] = in->words[i % 15] + in->length;
}

/*
 * idiom: tile_walked_as_one_row
 * about: A tile and a struct are filled through a flat pointer.
 * gives: 7, 9, 5, 13, 8, 6, 5, 10, 9, 13, 7, 11, 9, 13, 12, 7
 */
kernel void tile_walked_as_one_row(global const int *in, global int *out)
{
	local int tile[2][4];
	struct stack stack;
	int i = get_global_id(0), l = get_local_id(0);

	(&tile[0][0])[l] = in[i];
	for (int k = 0; k < 5; k++)
		((int *)&stack)[k] = k;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = tile[l % 2][l / 2] + stack.depth;
}

/*
 * idiom: address_of_the_end
 * about: The address one past a member's or a row's end is taken, but never read.
 * gives: 24, 26, 25, 26, 26, 34, 23, 31, 26, 28, 26, 33, 30, 32, 30, 28
 */
kernel void address_of_the_end(global const int *in, global int *out)
{
	struct stack stack = {{1, 2, 3, 4}, 4};
	int rows[2][2] = {{5, 6}, {7, 8}}, i = get_global_id(0), sum = in[i];

	for (int *item = stack.items; item < &stack.items[stack.depth]; item++)
		sum += *item;
	for (int *item = rows[i % 2]; item < &rows[i % 2][2]; item++)
		sum += *item;
	out[i] = sum;
}
