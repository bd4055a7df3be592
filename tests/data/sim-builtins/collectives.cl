#pragma OPENCL EXTENSION cl_khr_subgroups : enable

/* Each call is compared with a loop over the same inputs. `wrong` gets a bit for each that differs. */
#define CHECK(group, own, count)                                                     \
	do {                                                                         \
		global const int *all = in + get_global_id(0) - own;                 \
		int sum = 0, before = 0, least = INT_MAX, any = 0;                   \
		uint most = 0;                                                       \
		float lowest = INFINITY;                                             \
		for (uint k = 0; k < count; k++) {                                   \
			sum += all[k];                                               \
			any |= all[k] > 80;                                          \
			before += k < own ? all[k] : 0;                              \
			least = k < own ? min(least, all[k]) : least;                \
			most = k <= own ? max(most, (uint)all[k]) : most;            \
			lowest = fmin(lowest, all[k]);                               \
		}                                                                    \
		bits = bits << 1 | (group##_reduce_add((long)x) != sum);             \
		bits = bits << 1 | (group##_reduce_min((float)x) != lowest);         \
		bits = bits << 1 | (group##_scan_exclusive_add(x) != before);        \
		bits = bits << 1 | (group##_scan_exclusive_min(x) != least);         \
		bits = bits << 1 | (group##_scan_inclusive_max((uint)x) != most);    \
		bits = bits << 1 | (!group##_any(x > 80) != !any);                   \
		bits = bits << 1 | (!group##_all(x <= 80) != !!any);                   \
		bits = bits << 1 | (group##_broadcast(x, count - 1) != all[count - 1]); \
	} while (0)

kernel void collectives(global const int *in, global uint *wrong)
{
	int x = in[get_global_id(0)];
	uint bits = 0, lane = get_sub_group_local_id(), width = get_sub_group_size();

	CHECK(work_group, get_local_id(0), get_local_size(0));
	CHECK(sub_group, lane, width);
	bits = bits << 1 | (sub_group_shuffle(x, width - 1 - lane) !=
			    in[get_global_id(0) + width - 1 - 2 * lane]);

	/* Only the even lanes shuffle, and then all meet again. */
	int first = lane % 2 ? x : sub_group_shuffle(x, 0u);

	bits = bits << 1 | (sub_group_broadcast(first, 0) != in[get_global_id(0) - lane]);
	bits = bits << 1 | (first != in[get_global_id(0) - (lane % 2 ? 0 : lane)]);
#ifdef cl_khr_subgroup_ballot
	if (lane < 2)
		bits = bits << 1 | (sub_group_ballot(lane != 0).x != 2);
#endif

	/* The last lane gets an undefined value, and drops it. */
	int next = sub_group_shuffle_down(x, 1u);

	wrong[get_global_id(0)] = bits << 1 | (lane + 1 < width && next != in[get_global_id(0) + 1]);
}
