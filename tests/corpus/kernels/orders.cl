/*
 * Atomics with memory orders and scopes.
 * options: -cl-std=CL3.0
 */
#ifdef FIXED
#define MENDED(wrong, right) right
#else
#define MENDED(wrong, right) wrong
#endif

/*
 * defect: flag_stored_relaxed
 * about: A relaxed store publishes nothing.
 * error: data-race
 * buffer: flag: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 2, fill: 0}
 * launch: global: 2, local: 1
 * args: in, out, flag
 * gives: 3, 4
 */
kernel void flag_stored_relaxed(global const int *in, global int *out, global atomic_int *flag)
{
	if (get_group_id(0) == 0) {
		out[0] = in[0]; /* guilty */
		atomic_store_explicit(flag, 1, MENDED(memory_order_relaxed, memory_order_release),
				      memory_scope_device);
	} else {
		while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device))
			;
		out[1] = out[0] + 1; /* guilty */
	}
}

/*
 * defect: flag_loaded_relaxed
 * about: A relaxed load acquires nothing, unless a fence follows it.
 * error: data-race
 * buffer: flag: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 2, fill: 0}
 * launch: global: 2, local: 1
 * args: in, out, flag
 * gives: 3, 4
 */
kernel void flag_loaded_relaxed(global const int *in, global int *out, global atomic_int *flag)
{
	if (get_group_id(0) == 0) {
		out[0] = in[0]; /* guilty */
		atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
	} else {
		while (!atomic_load_explicit(flag, memory_order_relaxed, memory_scope_device))
			;
#ifdef FIXED
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire,
				       memory_scope_device);
#endif
		out[1] = out[0] + 1; /* guilty */
	}
}

/*
 * defect: fence_of_group_scope
 * about: A fence with the scope of a work-group publishes nothing to another.
 * error: data-race
 * buffer: flag: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 2, fill: 0}
 * launch: global: 2, local: 1
 * args: in, out, flag
 * gives: 3, 4
 */
kernel void fence_of_group_scope(global const int *in, global int *out, global atomic_int *flag)
{
	if (get_group_id(0) == 0) {
		out[0] = in[0]; /* guilty */
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release,
				       MENDED(memory_scope_work_group, memory_scope_device));
		atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
	} else {
		while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device))
			;
		out[1] = out[0] + 1; /* guilty */
	}
}

/*
 * defect: fence_of_the_wrong_space
 * about: A fence on local memory publishes nothing in global memory.
 * error: data-race
 * buffer: flag: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 2, fill: 0}
 * launch: global: 2, local: 1
 * args: in, out, flag
 * gives: 3, 4
 */
kernel void fence_of_the_wrong_space(global const int *in, global int *out, global atomic_int *flag)
{
	if (get_group_id(0) == 0) {
		out[0] = in[0]; /* guilty */
		atomic_work_item_fence(MENDED(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE),
				       memory_order_release, memory_scope_device);
		atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
	} else {
		while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device))
			;
		out[1] = out[0] + 1; /* guilty */
	}
}

/*
 * defect: counter_of_group_scope
 * about: Atomics with the scope of a work-group race with those of another group.
 * error: data-race
 * buffer: out: {type: int, count: 1, fill: 0}
 * gives: 80
 */
kernel void counter_of_group_scope(global const int *in, global atomic_int *out)
{
	atomic_fetch_add_explicit(out, in[get_global_id(0)], memory_order_relaxed, /* guilty */
				  MENDED(memory_scope_work_group, memory_scope_device));
}

/*
 * defect: lock_taken_relaxed
 * about: A lock excludes the others, but does not bring what they wrote.
 * error: data-race
 * buffer: lock: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 1, fill: 0}
 * launch: global: 4, local: 1
 * args: in, out, lock
 * gives: 9
 */
kernel void lock_taken_relaxed(global const int *in, global int *out, global atomic_int *lock)
{
	while (atomic_exchange_explicit(lock, 1, MENDED(memory_order_relaxed, memory_order_acquire),
					memory_scope_device))
		;
	*out += in[get_global_id(0)]; /* guilty */
	atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
}

/*
 * idiom: release_sequence
 * about: Each group releases by adding to a count, and the last acquires from them all.
 * buffer: parts: {type: int, count: 4, scratch: true}
 * buffer: done: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 1}
 * launch: global: 4, local: 1
 * args: in, out, parts, done
 * gives: 9
 */
kernel void release_sequence(global const int *in, global int *out, global int *parts,
			     global atomic_int *done)
{
	parts[get_group_id(0)] = in[get_group_id(0)];
	if (atomic_fetch_add_explicit(done, 1, memory_order_release, memory_scope_device) == 3) {
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire,
				       memory_scope_device);
		*out = parts[0] + parts[1] + parts[2] + parts[3];
	}
}

/*
 * idiom: order_through_a_third
 * about: The third group reads the first's data, having heard only from the second.
 * buffer: stage: {type: int, count: 3, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 3}
 * launch: global: 3, local: 1
 * args: in, out, stage
 * gives: 3, 1, 4
 */
kernel void order_through_a_third(global const int *in, global int *out, global atomic_int *stage)
{
	int group = get_group_id(0);

	while (group > 0 && !atomic_load(&stage[group - 1]))
		;
	out[group] = group == 2 ? out[0] + out[1] : in[group];
	atomic_store(&stage[group], 1);
}

/*
 * idiom: weak_exchange_loop
 * about: A failed exchange refreshes the value that it expected, and group scope does for a group.
 * gives: 6480, 6480, 6480, 6480, 6480, 6480, 6480, 6480, 1020600, 1020600, 1020600, 1020600,
 *   1020600, 1020600, 1020600, 1020600
 */
kernel void weak_exchange_loop(global const int *in, global int *out)
{
	local atomic_int product;
	int i = get_global_id(0);

	if (get_local_id(0) == 0)
		atomic_init(&product, 1);
	work_group_barrier(CLK_LOCAL_MEM_FENCE);
	int seen = atomic_load_explicit(&product, memory_order_relaxed, memory_scope_work_group);
	while (!atomic_compare_exchange_weak_explicit(&product, &seen, seen * in[i],
						      memory_order_relaxed, memory_order_relaxed,
						      memory_scope_work_group))
		;
	work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
	out[i] = atomic_load(&product);
}

/*
 * idiom: flag_as_a_lock
 * about: An atomic_flag guards a plain total.
 * buffer: lock: {type: int, count: 1, fill: 0, scratch: true}
 * buffer: out: {type: int, count: 1, fill: 0}
 * args: in, out, lock
 * gives: 80
 */
kernel void flag_as_a_lock(global const int *in, global int *out, global atomic_flag *lock)
{
	while (atomic_flag_test_and_set(lock))
		;
	*out += in[get_global_id(0)];
	atomic_flag_clear(lock);
}
