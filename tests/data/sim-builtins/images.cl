/* Coordinates are whole numbers of `unit`, so that many lie on the edges of pixels. */
kernel void sample(read_only image1d_t line, read_only image1d_array_t lines, read_only image2d_t plane,
		   read_only image2d_array_t planes, read_only image3d_t volume, sampler_t sampler,
		   global const int4 *places, float unit, global float4 *out)
{
	size_t i = get_global_id(0);
	float4 at = convert_float4(places[i]) * unit;
	/* PoCL 3.1 wrongly scales the layer too when coordinates are normalised. */
	float layer = unit < 0.1f ? 0 : places[i].w / 8.0f + 0.01f;

	out[5 * i] = read_imagef(line, sampler, at.x);
	out[5 * i + 1] = read_imagef(lines, sampler, (float2)(at.x, layer));
	out[5 * i + 2] = read_imagef(plane, sampler, at.xy);
	out[5 * i + 3] = read_imagef(planes, sampler, (float4)(at.xy, layer, 0));
	out[5 * i + 4] = read_imagef(volume, sampler, at);
}

/* An image of 8 x 2 pixels is read into `out`, and another is written from `in`. */
kernel void convert(read_only image2d_t from, write_only image2d_t to, global const int4 *in,
		    global float4 *out, global int4 *facts)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	int i = at.y * get_image_width(from) + at.x, type = get_image_channel_data_type(from);

	if (type >= CLK_SIGNED_INT8 && type <= CLK_SIGNED_INT32) {
		out[i] = convert_float4(read_imagei(from, at));
		write_imagei(to, at, in[i] << i);
	} else if (type >= CLK_UNSIGNED_INT8 && type <= CLK_UNSIGNED_INT32) {
		out[i] = convert_float4(read_imageui(from, at));
		write_imageui(to, at, abs(in[i]) << i);
	} else {
		out[i] = read_imagef(from, at);
		write_imagef(to, at, convert_float4(in[i]) / 256);
	}
	if (i == 0)
		*facts = (int4)(get_image_dim(to), get_image_height(to), get_image_channel_order(to));
}
