#include "config.h"

#include "testbench/vector/image.h"

#include "util/alloc.h"

static const struct channel {
	cl_channel_type type;
	enum scalar scalar;
	bool packed; /* one scalar holds the whole pixel */
} channels[] = {
	{CL_SNORM_INT8, SCALAR_CHAR, false},	   {CL_SNORM_INT16, SCALAR_SHORT, false},
	{CL_UNORM_INT8, SCALAR_UCHAR, false},	   {CL_UNORM_INT16, SCALAR_USHORT, false},
	{CL_SIGNED_INT8, SCALAR_CHAR, false},	   {CL_SIGNED_INT16, SCALAR_SHORT, false},
	{CL_SIGNED_INT32, SCALAR_INT, false},	   {CL_UNSIGNED_INT8, SCALAR_UCHAR, false},
	{CL_UNSIGNED_INT16, SCALAR_USHORT, false}, {CL_UNSIGNED_INT32, SCALAR_UINT, false},
	{CL_HALF_FLOAT, SCALAR_HALF, false},	   {CL_FLOAT, SCALAR_FLOAT, false},
	{CL_UNORM_SHORT_565, SCALAR_USHORT, true}, {CL_UNORM_SHORT_555, SCALAR_USHORT, true},
	{CL_UNORM_INT_101010, SCALAR_UINT, true},  {CL_UNORM_INT_101010_2, SCALAR_UINT, true},
};

static const struct channel *find_channel(const cl_image_format *format)
{
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		if (channels[i].type == format->image_channel_data_type)
			return &channels[i];
	return NULL;
}

static size_t count_channels(cl_channel_order order)
{
	switch (order) {
	case CL_R:
	case CL_A:
	case CL_INTENSITY:
	case CL_LUMINANCE:
	case CL_DEPTH:
		return 1;
	case CL_RG:
	case CL_RA:
	case CL_Rx:
		return 2;
	case CL_RGB:
	case CL_RGx:
	case CL_sRGB:
		return 3;
	case CL_RGBA:
	case CL_BGRA:
	case CL_ARGB:
	case CL_ABGR:
	case CL_RGBx:
	case CL_sRGBA:
	case CL_sBGRA:
	case CL_sRGBx:
		return 4;
	default:
		return 0;
	}
}

size_t image_pixel_size(const cl_image_format *format)
{
	const struct channel *channel = find_channel(format);
	size_t count = count_channels(format->image_channel_order);

	if (!channel || !count)
		return 0;
	return scalar_size(channel->scalar) * (channel->packed ? 1 : count);
}

void image_set_region(struct clrig_image *image, const size_t region[3])
{
	image->width = region[0];
	if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
		image->layers = region[1];
	else if (image->type != CL_MEM_OBJECT_IMAGE1D &&
		 image->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
		image->height = region[1];
	if (image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
		image->layers = region[2];
	else if (image->type == CL_MEM_OBJECT_IMAGE3D)
		image->depth = region[2];
}

void image_describe(const struct clrig_image *image, struct array *array)
{
	enum scalar scalar = find_channel(&image->format)->scalar;
	size_t lanes = image_pixel_size(&image->format) / scalar_size(scalar);
	/* A vector type with three lanes has padding, which pixels lack. */
	size_t extents[] = {image->layers, image->depth, image->height, image->width,
			    lanes == 3 ? 3 : 0};

	array->type = type_of(scalar, lanes == 3 ? 1 : lanes);
	array->count = 1;
	array->rank = 0;
	for (size_t i = 0; i < ARRAY_SIZE(extents); i++) {
		if (extents[i]) {
			array->shape[array->rank++] = extents[i];
			array->count *= extents[i];
		}
	}
}
