#pragma OPENCL EXTENSION cl_khr_subgroups : enable

/* A line that ends in a comment must get that finding, and no other line may get one. */
#define LINEAR (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR)
constant sampler_t linear = LINEAR, plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant char unended[2] = {'a', 'b'};

kernel void misuse(read_only image2d_t in, read_only image2d_t blank, write_only image2d_t fresh,
		   global float *out)
{
	int i = get_local_id(0), unset, never_set;
	float sum = 0;

	sum += read_imagef(in, plain, (int2)(i, 1)).x;
	sum += read_imagef(in, plain, (int2)(i + 1, 1)).x; // out-of-bounds
	sum += read_imagef(in, (int2)(0, -1)).x; // out-of-bounds
	sum += read_imagef(in, linear, (float2)(NAN, 1e30f)).x;
	sum += read_imageui(in, (int2)0).x; // kernel-error
	write_imagef(fresh, (int2)(i, 2), 0); // out-of-bounds
	write_imagef(fresh, (int2)(0, 1), i); // data-race
	if (read_imagef(blank, (int2)(i, 0)).x > 0) // uninitialised-value
		sum++;
	if (read_imagef(blank, (int2)(i, 0)).y > 0)
		sum++;

	if (sub_group_scan_exclusive_add(i == 3 ? unset : 1) > 9 || work_group_any(i ? unset : 1))
		sum++;
	if (work_group_reduce_max(i == 3 ? unset : 1) > 9) // uninitialised-value
		sum++;
	if (sub_group_shuffle_down(i, 1u) > 9) // uninitialised-value
		sum++;
	sum += work_group_broadcast(i, 4); // out-of-bounds
	sum += work_group_broadcast(i, i); // barrier-divergence

	printf("%d\n", never_set); // uninitialised-value
	printf("%d %d\n", 1); // kernel-error
	printf("%s\n", 1); // kernel-error
	printf("%n\n", out); // kernel-error
	printf("%s\n", unended); // out-of-bounds
	printf("%.2s %.0d\n", unended, i, unset);
	printf("%999999999999.999999999999f\n", MAXFLOAT);
	out[i] = sum < -1;
}
