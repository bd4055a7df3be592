/*
 * output[i] = w1 * input1[i]^2 + w2 * input2[i]^2, modulo 2^32.
 *
 * The driver sets the status word to -1, and the firmware answers with 0. Built with
 * -DFIRMWARE_CHECK_OVERFLOW, it answers with 1 if any true result does not fit an int.
 */
#define STATUS_DONE 0
#define STATUS_OVERFLOW 1

#ifdef FIRMWARE_CHECK_OVERFLOW
/* Each term takes up to 94 bits and the two may cancel, so they are added in 128. */
bool overflows(int a, int b, int w1, int w2)
{
	long aa = (long)a * a, bb = (long)b * b;
	ulong first = (ulong)aa * (ulong)(long)w1;
	ulong low = first + (ulong)bb * (ulong)(long)w2;
	long high = mul_hi(aa, (long)w1) + mul_hi(bb, (long)w2) + (low < first);
	long sum = as_long(low);

	return high != (sum < 0 ? -1 : 0) || sum < INT_MIN || sum > INT_MAX;
}
#endif

/* One element. */
int compute(int a, int b, int w1, int w2, global int *status)
{
#ifdef FIRMWARE_CHECK_OVERFLOW
	if (overflows(a, b, w1, w2))
		atomic_max(status, STATUS_OVERFLOW);
#endif
	return as_int((uint)w1 * (uint)a * (uint)a + (uint)w2 * (uint)b * (uint)b);
}

/* One work-item calls this for each status word. */
void answer(global int *status)
{
#ifdef FIRMWARE_CHECK_OVERFLOW
	atomic_max(status, STATUS_DONE);
#else
	*status = STATUS_DONE;
#endif
}

kernel void firmware(global int *input1, global int *input2, global int *output, global int *status,
		     const int w1, const int w2, const uint count)
{
	size_t i = get_global_id(0), first = i - get_local_id(0);

	/* Most work-groups need neither test below, and without those a CPU vectorises them well. */
	if (first > 0 && first + get_local_size(0) <= count) {
		output[i] = compute(input1[i], input2[i], w1, w2, status);
		return;
	}
	if (i < count)
		output[i] = compute(input1[i], input2[i], w1, w2, status);
	if (i == 0)
		answer(status);
}

#ifdef FIRMWARE_BATCH
/*
 * Many requests in one launch, all in one buffer. Each is padded with zeros to whole work-groups,
 * and each work-group has its own status word and three parameters: the weights, and where its
 * second input is. That and the first arguments are indices into the block. The results replace
 * the values, which are the first input.
 */
kernel void firmware_batch(const uint status, const uint params, const uint values, global int *block)
{
	size_t i = get_local_id(0), group = get_group_id(0);
	global const int *mine = block + params + 3 * group, *b = block + mine[2];
	global int *a = block + values + group * get_local_size(0), *word = block + status + group;

	/* Nothing is shared. But PoCL then reads the index once, rather than gather b by elements. */
	barrier(CLK_LOCAL_MEM_FENCE);
	a[i] = compute(a[i], b[i], mine[0], mine[1], word);
	if (i == 0)
		answer(word);
}
#endif
