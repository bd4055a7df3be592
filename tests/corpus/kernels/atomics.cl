/* Atomics of OpenCL 1.x, spin waits and loops that never end. */

/*
 * defect: peek_before_atomic
 * about: A plain read decides whether the atomic is worth it.
 * error: data-race
 * buffer: out: {type: int, count: 1, fill: 0}
 * gives: 9
 */
kernel void peek_before_atomic(global const int *in, global int *out)
{
	int value = in[get_global_id(0)];

#ifndef FIXED
	if (value > *out) /* guilty */
#endif
		atomic_max(out, value); /* guilty */
}

/*
 * defect: slot_read_after_increment
 * about: The counter is read again, where the atomic's own result was meant.
 * error: data-race
 * buffer: count: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 16, fill: 0}
 * args: count, out
 * gives: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
 */
kernel void slot_read_after_increment(global int *count, global int *out)
{
#ifdef FIXED
	int slot = atomic_inc(count);
#else
	atomic_inc(count);     /* guilty */
	int slot = *count - 1; /* guilty */
#endif
	atomic_add(&out[slot], slot);
}

/*
 * defect: total_cleared_in_the_same_launch
 * about: The first work-item clears a total that other groups may have added to.
 * error: data-race
 * buffer: out: {type: int, count: 1, fill: 0}
 * gives: 80
 */
kernel void total_cleared_in_the_same_launch(global const int *in, global int *out)
{
#ifndef FIXED
	if (get_global_id(0) == 0)
		*out = 0; /* guilty */
#endif
	barrier(CLK_GLOBAL_MEM_FENCE);
	atomic_add(out, in[get_global_id(0)]); /* guilty */
}

/*
 * defect: bins_merged_too_early
 * about: A local histogram is merged while others still count.
 * error: data-race
 * buffer: out: {type: int, count: 8, fill: 0}
 * gives: 1, 5, 1, 3, 1, 3, 1, 1
 */
kernel void bins_merged_too_early(global const int *in, global int *out)
{
	local int bins[8];
	int l = get_local_id(0);

	bins[l] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(&bins[in[get_global_id(0)] % 8]); /* guilty */
#ifdef FIXED
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	atomic_add(&out[l], bins[l]); /* guilty */
}

/*
 * defect: ticket_taken_before_the_store
 * about: A group says that it is done before it has stored its part.
 * error: data-race
 * buffer: parts: {type: int, count: 5, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 1}
 * launch: global: 4, local: 1
 * args: in, out, parts
 * gives: 9
 */
kernel void ticket_taken_before_the_store(global const int *in, global int *out,
					  volatile global int *parts)
{
	int group = get_group_id(0);

#ifdef FIXED
	parts[group] = in[group];
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	int ticket = atomic_inc(&parts[4]);
#else
	int ticket = atomic_inc(&parts[4]);
	parts[group] = in[group]; /* guilty */
#endif
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	if (ticket == 3)
		*out = parts[0] + parts[1] + parts[2] + parts[3]; /* guilty */
}

/*
 * defect: store_after_unlock
 * about: The lock is released one line early.
 * error: data-race
 * buffer: lock: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 1, fill: 0}
 * launch: global: 4, local: 1
 * args: in, out, lock
 * gives: 9
 */
kernel void store_after_unlock(global const int *in, volatile global int *out, global int *lock)
{
	while (atomic_cmpxchg(lock, 0, 1) != 0)
		;
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	int total = *out + in[get_global_id(0)]; /* guilty */
#ifdef FIXED
	*out = total;
#endif
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	atomic_xchg(lock, 0);
#ifndef FIXED
	*out = total; /* guilty */
#endif
}

/*
 * defect: lock_kept_on_early_return
 * about: One path leaves with the lock held, so the others wait for ever.
 * error: timeout
 * says: never leaves this loop
 * buffer: lock: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 1, fill: 0}
 * launch: global: 4, local: 1
 * args: in, out, lock
 * gives: 4
 */
kernel void lock_kept_on_early_return(global const int *in, global int *out, global int *lock)
{
	while (atomic_cmpxchg(lock, 0, 1) != 0) /* guilty */
		;
	if (atomic_inc(out) == 1) {
#ifdef FIXED
		atomic_xchg(lock, 0);
#endif
		return;
	}
	atomic_xchg(lock, 0);
}

/*
 * defect: waits_for_one_too_many
 * about: The work-items of a group wait for a count that they never reach.
 * error: timeout
 * pocl: It never lets the one that is awaited run.
 * gives: 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8
 */
kernel void waits_for_one_too_many(global const int *in, global int *out)
{
	local int arrived;
#ifdef FIXED
	int all = get_local_size(0);
#else
	int all = get_global_size(0);
#endif

	if (get_local_id(0) == 0)
		arrived = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(&arrived);
	while (atomic_add(&arrived, 0) < all) /* guilty */
		;
	out[get_global_id(0)] = all;
}

/*
 * defect: search_stops_narrowing
 * about: A binary search keeps its lower bound when two elements are left.
 * error: timeout
 * gives: 2, 1, 2, 1, 3, 3, 2, 3, 3, 2, 3, 3, 3, 3, 3, 2
 */
kernel void search_stops_narrowing(global const int *in, global int *out)
{
	int i = get_global_id(0), low = 0, high = 16;

	while (low < high) { /* guilty */
		int middle = (low + high) / 2;

		if (middle * middle >= in[i])
			high = middle;
		else
#ifdef FIXED
			low = middle + 1;
#else
			low = middle;
#endif
	}
	out[i] = low;
}

/*
 * defect: narrow_counter_wraps
 * about: A uchar never reaches 256.
 * error: timeout
 * gives: 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3
 */
kernel void narrow_counter_wraps(global const int *in, global int *out)
{
	int i = get_global_id(0), levels = 256;
	uint seen = 0;
#ifdef FIXED
	uint level;
#else
	uchar level;
#endif

	for (level = 0; level < levels; level++) /* guilty */
		seen |= level == in[i] ? level : 0;
	out[i] = seen;
}

/*
 * defect: endless_loop_of_barriers
 * about: A reduction's step is rounded up, so it stays at 1.
 * error: timeout
 * gives: 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9
 */
kernel void endless_loop_of_barriers(global const int *in, global int *out)
{
	local int best[8];
	int i = get_global_id(0), l = get_local_id(0), step = 4;

	best[l] = in[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	while (step > 0) { /* guilty */
		if (l < step)
			best[l] = max(best[l], best[l + step]);
		barrier(CLK_LOCAL_MEM_FENCE);
#ifdef FIXED
		step /= 2;
#else
		step = (step + 1) / 2;
#endif
	}
	out[i] = best[0];
}

/*
 * idiom: float_sum_by_exchange
 * about: A plain read seeds a compare-and-exchange loop.
 * warning: data-race
 * says: only seeds a compare-and-exchange
 * buffer: out: {type: float, count: 1, fill: 0}
 * gives: 80
 */
kernel void float_sum_by_exchange(global const int *in, volatile global float *out)
{
	union {
		uint bits;
		float value;
	} old, sum;

	do {
		old.value = *out; /* guilty */
		sum.value = old.value + in[get_global_id(0)];
	} while (atomic_cmpxchg((volatile global uint *)out, old.bits, sum.bits) != /* guilty */
		 old.bits);
}

/*
 * idiom: exchange_loop_with_a_guess
 * about: A compare-and-exchange loop starts from a guess, so it has no plain read.
 * buffer: out: {type: int, count: 1, fill: 1}
 * gives: 527
 */
kernel void exchange_loop_with_a_guess(global const int *in, global int *out)
{
	int seen = 0, guess;

	do {
		guess = seen;
		seen = atomic_cmpxchg(out, guess, guess * in[get_global_id(0)] % 1009);
	} while (seen != guess);
}

/*
 * idiom: last_group_sums_the_parts
 * about: The group that takes the last ticket reads what the others stored, and resets the count.
 * buffer: parts: {type: int, count: 4, scratch: true}
 * buffer: done: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 4}
 * launch: global: 16, local: 4, repeat: 2
 * args: in, out, parts, done
 * gives: 37, 43, 43, 37
 */
kernel void last_group_sums_the_parts(global const int *in, global int *out,
				      volatile global int *parts, global int *done)
{
	local int is_last;
	int i = get_global_id(0), l = get_local_id(0);

	if (l == 0) {
		parts[get_group_id(0)] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
		mem_fence(CLK_GLOBAL_MEM_FENCE);
		is_last = atomic_inc(done) == get_num_groups(0) - 1;
	}
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
	if (is_last) {
		out[l] = parts[l] + parts[3 - l];
		if (l == 0)
			*done = 0;
	}
}

/*
 * idiom: groups_wait_for_the_one_before
 * about: A chained scan, in which each group spins until its predecessor has published.
 * buffer: ready: {type: int, count: 8, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 8}
 * launch: global: 16, local: 2
 * args: in, out, ready
 * gives: 4, 9, 23, 31, 39, 52, 68, 80
 */
kernel void groups_wait_for_the_one_before(global const int *in, volatile global int *out,
					   global int *ready)
{
	int group = get_group_id(0), before = 0;

	if (get_local_id(0) != 0)
		return;
	if (group > 0) {
		while (atomic_or(&ready[group - 1], 0) == 0)
			;
		read_mem_fence(CLK_GLOBAL_MEM_FENCE);
		before = out[group - 1];
	}
	out[group] = before + in[2 * group] + in[2 * group + 1];
	write_mem_fence(CLK_GLOBAL_MEM_FENCE);
	atomic_xchg(&ready[group], 1);
}

/*
 * idiom: work_items_take_turns
 * about: The work-items of a group spin until it is their turn, from the last to the first.
 * pocl: It never lets the one that is awaited run.
 * gives: 31, 28, 27, 23, 22, 17, 8, 6, 49, 44, 41, 36, 28, 19, 12, 3
 */
kernel void work_items_take_turns(global const int *in, global int *out)
{
	local int turn;
	volatile local int sum;
	int i = get_global_id(0), l = get_local_id(0);

	if (l == 0) {
		turn = 7;
		sum = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	while (atomic_add(&turn, 0) != l)
		;
	mem_fence(CLK_LOCAL_MEM_FENCE);
	out[i] = sum += in[i];
	mem_fence(CLK_LOCAL_MEM_FENCE);
	atomic_dec(&turn);
}

/*
 * idiom: barrier_across_groups
 * about: All groups count themselves in, and wait for the rest.
 * pocl: It never lets the one that is awaited run.
 * buffer: scratch: {type: int, count: 16, scratch: true}
 * buffer: arrived: {type: int, count: 1, fill: 0, scratch: true}
 * launch: global: 16, local: 4
 * args: in, out, scratch, arrived
 * gives: 3, 9, 7, 9, 8, 5, 3, 5, 6, 2, 9, 5, 1, 4, 1, 3
 */
kernel void barrier_across_groups(global const int *in, global int *out,
				  volatile global int *scratch, global int *arrived)
{
	int i = get_global_id(0);

	scratch[i] = in[i];
	barrier(CLK_GLOBAL_MEM_FENCE);
	if (get_local_id(0) == 0) {
		atomic_inc(arrived);
		while (atomic_add(arrived, 0) < get_num_groups(0))
			;
	}
	barrier(CLK_GLOBAL_MEM_FENCE);
	out[i] = scratch[15 - i];
}

/*
 * idiom: slots_from_a_counter
 * about: Each work-item writes the slots that an atomic gave it, until none is left.
 * buffer: next: {type: int, count: 1, fill: 0, scratch: true}
 * launch: global: 6, local: 3
 * args: in, out, next
 * gives: 0, 1, 8, 3, 20, 45, 12, 42, 40, 27, 50, 88, 108, 91, 126, 45
 */
kernel void slots_from_a_counter(global const int *in, global int *out, global int *next)
{
	for (int slot = atomic_inc(next); slot < 16; slot = atomic_inc(next))
		out[slot] = in[slot] * slot;
}

/*
 * idiom: winner_fills_the_slot
 * about: Of those who want a slot of a hash table, the one whose exchange succeeds writes it.
 * buffer: keys: {type: int, count: 10, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 10, fill: 0}
 * args: in, out, keys
 * gives: 0, 1, 4, 9, 16, 25, 36, 49, 64, 81
 */
kernel void winner_fills_the_slot(global const int *in, global int *out, global int *keys)
{
	int key = in[get_global_id(0)];

	if (atomic_cmpxchg(&keys[key], 0, key) == 0)
		out[key] = key * key;
}

/*
 * idiom: long_loop_that_ends
 * about: A loop runs long with no access, and another is steered only by memory.
 * launch: global: 2, local: 2
 * buffer: out: {type: uint, count: 2, fill: 0}
 * gives: 23495, 5589
 */
kernel void long_loop_that_ends(global const int *in, volatile global uint *out)
{
	int i = get_global_id(0);
	uint state = in[i];

	for (int k = 0; k < 1000000; k++)
		state = state * 1664525u + 1013904223u;
	while (out[i] < 200000)
		out[i]++;
	out[i] = state >> 16;
}

/*
 * idiom: losers_only_read
 * about: A compare-and-exchange that fails writes nothing, so the winner may read the word.
 * buffer: out: {type: int, count: 2}
 * gives: 3, 1
 */
kernel void losers_only_read(global const int *in, global int *out)
{
	local int owner;
	int group = get_group_id(0);

	if (get_local_id(0) == 0)
		owner = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (atomic_cmpxchg(&owner, 0, in[group]) == 0)
		out[group] = owner;
}

/*
 * defect: counter_reset_too_soon
 * about: The counter is reset by the group that draws the last ticket but one.
 * error: data-race
 * buffer: out: {type: int, count: 1, fill: 0}
 * launch: global: 4, local: 1
 * gives: 100
 */
kernel void counter_reset_too_soon(global const int *in, global int *out)
{
	int last = get_num_groups(0) - 1;

#ifndef FIXED
	last--;
#endif
	if (atomic_inc(out) == last) /* guilty */
		*out = 100;	     /* guilty */
}
