/* How an image's pixels lie in host memory. */
#ifndef VECTOR_IMAGE_H
#define VECTOR_IMAGE_H

#include "testbench/vector/vector.h"

/* @return a pixel's bytes, or 0 for a format that OpenCL does not define. */
size_t image_pixel_size(const cl_image_format *format);

/* Gives an image of a known type the sizes of @p region, as OpenCL's transfers take it. */
void image_set_region(struct clrig_image *image, const size_t region[3]);

/*
 * Gives @p array the type, count and shape of the image's contents. An element is a pixel, or a
 * channel where pixels have three. The format must be one that has a pixel size.
 */
void image_describe(const struct clrig_image *image, struct array *array);

#endif
