/* Converts between an image's pixels and the colours that a kernel sees. */
#ifndef SIM_RUNTIME_PIXEL_H
#define SIM_RUNTIME_PIXEL_H

#include "testbench/sim/runtime/abi.h"
#include "testbench/sim/runtime/sim.h"

/* Red, green, blue and alpha. A double holds any channel's value exactly. */
struct colour {
	double channels[4];
	unsigned int uninitialised; /* a bit for each channel */
	uint32_t origin;
};

struct pixel_format {
	const struct pixel_order *order;
	const struct pixel_type *type;
	size_t size;
	bool is_integer; /* for read_imagei and read_imageui, rather than read_imagef */
};

/* @return false if the simulator does not know the image's format */
bool pixel_find_format(const struct sim_image *image, struct pixel_format *format);

struct colour pixel_get_border(const struct pixel_format *format);
struct colour pixel_decode(const struct pixel_format *format, const struct abi_value *pixel);
void pixel_encode(const struct pixel_format *format, const struct colour *colour,
		  struct abi_value *pixel);

#endif
