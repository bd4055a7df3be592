/* Right on the device, but each work-item looks at the element after its own. */
kernel void firmware(global int *input1, global int *input2, global int *output, global int *status,
		     const int w1, const int w2, const uint count)
{
	size_t i = get_global_id(0);

	if (i >= count)
		return;

	uint a = input1[i], b = input2[i], next = input1[i + 1]; /* OVERREAD */

	output[i] = as_int((uint)w1 * a * a + (uint)w2 * b * b + next * 0);
	if (i == 0)
		*status = 0;
}
