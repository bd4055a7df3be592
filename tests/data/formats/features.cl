/*!
[config]
name: one test for each part of the format
clc_version_min: 11
build_options: -D STEP=1 -cl-std=CL3.0

[test]
name: in and out
kernel_name: advance
global_size: 2 0 0
global_offset: 1 0 0
arg_in:  0 buffer int3[3] repeat 1 2 3
arg_out: 0 buffer int3[3] 1 2 3 \  # before the offset
                          2 3 4 \
                          2 3 4

[test]
name: known failure
kernel_name: advance
expect_test_fail: true
arg_in:  0 buffer int3[1] 1 2 3
arg_out: 0 buffer int3[1] 9 9 9

[test]
name: too large a work-group
kernel_name: advance
global_size: 0x10000000 0 0
local_size:  0x10000000 0 0
arg_out: 0 buffer int3[1] 0 0 0

[test]
name: local memory and null
kernel_name: pass_on
arg_out: 0 buffer float[1] 1.25 tolerance 0.25
arg_in:  1 float 1.5
arg_in:  2 buffer float[1] NULL
arg_in:  3 float4 NULL
arg_in:  4 buffer int[1] NULL

[test]
name: two steps below a power of two
kernel_name: pass_on
arg_out: 0 buffer float[1] 1.0 tolerance 1 ulp
arg_in:  1 float 0x1.fffffcp-1
arg_in:  2 buffer float[1] NULL
arg_in:  3 float4 NULL
arg_in:  4 buffer int[1] NULL

[test]
name: images
kernel_name: shift
global_size: 2 0 0
arg_out: 0 image uchar4 5 6 7 8  5 6 7 8 \
           image_type 2d image_width 2 image_height 1 \
           image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
arg_in:  1 image uchar4 1 2 3 4  5 6 7 8 \
           image_type 2d image_width 2 image_height 1 \
           image_channel_order RGBA image_channel_data_type UNSIGNED_INT8
arg_in:  2 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST
!*/

kernel void advance(global int3 *values)
{
	values[get_global_id(0)] += STEP;
}

kernel void pass_on(global float *out, float value, local float *a, local float4 *b,
		    global int *nothing)
{
	*a = value;
	*b = *a;
	*out = nothing ? -1 : b->w;
}

kernel void shift(write_only image2d_t out, read_only image2d_t in, sampler_t sampler)
{
	int x = get_global_id(0);

	write_imageui(out, (int2)(x, 0), read_imageui(in, sampler, (int2)(x + 1, 0)));
}
