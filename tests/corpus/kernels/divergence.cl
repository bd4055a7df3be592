/* Barriers and collective calls that not all of a group reach equally often. */

/*
 * defect: barrier_in_branch
 * about: The barrier is inside the branch that only the active half takes.
 * error: barrier-divergence
 * buffer: out: {type: int, count: 2}
 * gives: 31, 49
 */
kernel void barrier_in_branch(global const int *in, global int *out)
{
	local int sums[8];
	int l = get_local_id(0);

	sums[l] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int step = 4; step > 0; step /= 2) {
		if (l < step) {
			sums[l] += sums[l + step];
#ifndef FIXED
			barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
#endif
		}
#ifdef FIXED
		barrier(CLK_LOCAL_MEM_FENCE);
#endif
	}
	if (l == 0)
		out[get_group_id(0)] = sums[0];
}

/*
 * defect: return_before_barrier
 * about: The work-items past the data leave, in the last group only.
 * error: barrier-divergence
 * says: only 5 of 8 work-items of group 1 .* work-item 1[345] has returned
 * buffer: out: {type: int, count: 13}
 * args: in, out, {int: 13}
 * gives: 3, 3, 1, 1, 4, 4, 1, 1, 5, 5, 3, 3, 5
 */
kernel void return_before_barrier(global const int *in, global int *out, int n)
{
	local int tile[8];
	int i = get_global_id(0), l = get_local_id(0);

#ifndef FIXED
	if (i >= n)
		return;
#endif
	tile[l] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
	if (i < n)
		out[i] = tile[l / 2];
}

/*
 * defect: loop_count_differs
 * about: A strided loop gives some work-items one more round.
 * error: barrier-divergence
 * args: in, out, {int: 12}
 * gives: 8, 4, 9, 9, 5, 9, 2, 6, 8, 4, 9, 9, 5, 9, 2, 6
 */
kernel void loop_count_differs(global const int *in, global int *out, int n)
{
	int l = get_local_id(0), sum = 0;

#ifdef FIXED
	for (int k = l; k - l < n; k += 8) {
#else
	for (int k = l; k < n; k += 8) {
#endif
		sum += k < n ? in[k] : 0;
		barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
	}
	out[get_global_id(0)] = sum;
}

/*
 * defect: barrier_on_each_side
 * about: Everyone reaches a barrier, but not the same one.
 * error: barrier-divergence
 * says: waits elsewhere
 * gives: 3, 3, 3, 3, 3, 3, 3, 3, 5, 5, 5, 5, 5, 5, 5, 5
 */
kernel void barrier_on_each_side(global const int *in, global int *out)
{
	local int first;
	int i = get_global_id(0);

#ifdef FIXED
	if (get_local_id(0) == 0)
		first = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
#else
	if (get_local_id(0) == 0) {
		first = in[i];
		barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
	} else {
		barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
	}
#endif
	out[i] = first;
}

/*
 * defect: same_barrier_in_different_rounds
 * about: Everyone reaches the barrier once, but not in the same round of the loop.
 * error: barrier-divergence
 * says: in another iteration
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void same_barrier_in_different_rounds(global const int *in, global int *out)
{
	int i = get_global_id(0), sum = 0;

	for (int round = 0; round < 2; round++) {
#ifndef FIXED
		if (round != i % 2)
			continue;
#endif
		sum += round == i % 2 ? in[i] : 0;
		barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
	}
	out[i] = sum;
}

int from_first(local int *cell, int value)
{
	if (get_local_id(0) == 0)
		*cell = value;
	barrier(CLK_LOCAL_MEM_FENCE); /* guilty: barrier_hidden_in_helper */
	return *cell;
}

/*
 * defect: barrier_hidden_in_helper
 * about: Short-circuit evaluation skips a helper that has a barrier.
 * error: barrier-divergence
 * gives: 1, 0, 1, 0, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0
 */
kernel void barrier_hidden_in_helper(global const int *in, global int *out)
{
	local int cell;
	int i = get_global_id(0);

#ifdef FIXED
	out[i] = from_first(&cell, in[i]) < 4 && in[i] > 2;
#else
	out[i] = in[i] > 2 && from_first(&cell, in[i]) < 4; /* named */
#endif
}

/*
 * defect: copy_by_one_work_item
 * about: An async copy is a call of the whole group.
 * error: barrier-divergence
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 3, 1, 4, 1, 5, 9, 2, 6
 */
kernel void copy_by_one_work_item(global const int *in, global int *out)
{
	local int tile[8];

#ifndef FIXED
	if (get_local_id(0) == 0)
#endif
	{
		event_t copied = async_work_group_copy(tile, in, 8, 0); /* guilty */
		wait_group_events(1, &copied);				/* guilty */
	}
	barrier(CLK_LOCAL_MEM_FENCE); /* guilty */
	out[get_global_id(0)] = tile[get_local_id(0)];
}

/*
 * defect: copy_with_own_arguments
 * about: Each work-item gives an async copy its own element.
 * error: barrier-divergence
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void copy_with_own_arguments(global const int *in, global int *out)
{
	local int tile[8];
	int i = get_global_id(0), l = get_local_id(0);

#ifdef FIXED
	event_t copied = async_work_group_copy(tile, in + i - l, 8, 0);
#else
	event_t copied = async_work_group_copy(tile + l, in + i, 1, 0); /* guilty */
#endif
	wait_group_events(1, &copied);
	out[i] = tile[l];
}

/*
 * idiom: whole_groups_differ
 * about: Groups may differ in which barriers they reach, and how often.
 * launch: global: 16, local: 4
 * buffer: out: {type: int, count: 16, fill: 0}
 * gives: 3, 3, 3, 3, 14, 14, 14, 14, 0, 0, 0, 0, 28, 28, 28, 28
 */
kernel void whole_groups_differ(global const int *in, global int *out)
{
	local int cell;
	int i = get_global_id(0), group = get_group_id(0);

	if (group == 2)
		return;
	for (int round = 0; round <= group; round++) {
		out[i] += from_first(&cell, in[(i + round) % 16]);
		barrier(CLK_LOCAL_MEM_FENCE);
	}
}

/*
 * idiom: uneven_loops_between_barriers
 * about: Loops without a barrier may differ in length, and a work-item may leave after the last.
 * buffer: out: {type: int, count: 16, fill: 0}
 * gives: 0, 0, 15, 0, 27, 105, 0, 42, 27, 0, 27, 81, 0, 60, 105, 0
 */
kernel void uneven_loops_between_barriers(global const int *in, global int *out)
{
	int i = get_global_id(0), sum = 0;

	for (int round = 0; round < 3; round++) {
		for (int k = 0; k < in[i]; k++) {
			if (k == round)
				continue;
			sum += k;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (i % 3 == 0)
		return;
	out[i] = sum;
}

/*
 * idiom: rounds_until_nothing_changes
 * about: A flag in local memory ends the loop for all at once.
 * gives: 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3
 */
kernel void rounds_until_nothing_changes(global const int *in, global int *out)
{
	local int changed;
	int i = get_global_id(0), value = in[i], rounds = 0;

	for (;;) {
		if (get_local_id(0) == 0)
			changed = 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (value /= 2)
			atomic_or(&changed, 1);
		barrier(CLK_LOCAL_MEM_FENCE);
		if (!changed)
			break;
		rounds++;
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[i] = rounds;
}

/*
 * defect: each_waits_for_its_own_copy
 * about: All reach the wait, but with different events.
 * error: barrier-divergence
 * gives: 3, 1, 4, 1, 9, 7, 9, 3, 3, 1, 4, 1, 9, 7, 9, 3
 */
kernel void each_waits_for_its_own_copy(global const int *in, global int *out)
{
	local int halves[2][4];
	int l = get_local_id(0);
	event_t copied[2] = {async_work_group_copy(halves[0], in, 4, 0),
			     async_work_group_copy(halves[1], in + 12, 4, 0)};

#ifdef FIXED
	wait_group_events(2, copied);
#else
	wait_group_events(1, &copied[l / 4]); /* guilty */
#endif
	out[get_global_id(0)] = halves[l / 4][l % 4];
}

/*
 * defect: wait_without_a_copy
 * about: A group that copies nothing waits for the null event.
 * warning: kernel-error
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, -1, -1, -1, -1, -1, -1, -1, -1
 */
kernel void wait_without_a_copy(global const int *in, global int *out)
{
	local int tile[8];
	bool has_data = get_group_id(0) == 0;
	event_t copied = 0;

	if (has_data)
		copied = async_work_group_copy(tile, in, 8, 0);
#ifdef FIXED
	if (has_data)
#endif
		wait_group_events(1, &copied); /* guilty */
	out[get_global_id(0)] = has_data ? tile[get_local_id(0)] : -1;
}
