/*
 * The image functions, as in "Image Addressing and Filtering" of the OpenCL C specification.
 *
 * A read picks two texels and a weight on each axis, and loads only the texels whose weight is not
 * zero. So a neighbour that does not count can cause neither a race nor an uninitialised result.
 */
#include "config.h"

#include "testbench/sim/runtime/builtin.h"
#include "testbench/sim/runtime/number.h"
#include "testbench/sim/runtime/pixel.h"

#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

/* Clang's values for CLK_NORMALIZED_COORDS_TRUE, CLK_ADDRESS_CLAMP and their like. */
enum {
	SAMPLER_NORMALISED = 1,
	SAMPLER_ADDRESS = 0xe,
	SAMPLER_LINEAR = 0x20,

	ADDRESS_CLAMP_TO_EDGE = 2,
	ADDRESS_CLAMP = 4,
	ADDRESS_REPEAT = 6,
	ADDRESS_MIRRORED_REPEAT = 8,
};

/* One call that reads or writes. An array's layer comes after the `n_axes` other coordinates. */
struct access {
	struct builtin_call *call;
	uint32_t object;
	uint8_t *pixels;
	struct pixel_format format;
	unsigned int n_axes, n_coordinates;
	int64_t sizes[3];
	size_t pitches[3];
	double coordinates[3];
	bool has_float_coordinates;
};

/* The texels that a coordinate selects on its axis. One that is outside stands for the border. */
struct taps {
	int64_t index[2];
	float weight; /* of the second */
};

static const struct sim_argument *get_image(struct builtin_call *call)
{
	const struct sim_argument *image =
		call->n_arguments ? builtin_get_image(call, call->arguments[0].object) : NULL;

	if (!image)
		builtin_report(call, RULE_KERNEL_ERROR, 0, "%s is given no image", call->name);
	return image;
}

void builtin_query_image(struct builtin_call *call)
{
	const struct sim_argument *argument = get_image(call);
	const char *query = call->name + strlen("get_image_");
	size_t size = call->result_type->element_size, answer = 1; /* sample or mipmap level */
	const struct sim_image *image;

	if (!argument)
		return;
	image = &argument->image;
	if (!strcmp(query, "width") || !strcmp(query, "dim"))
		answer = image->width;
	else if (!strcmp(query, "height"))
		answer = image->height;
	else if (!strcmp(query, "depth"))
		answer = image->depth;
	else if (!strcmp(query, "array_size"))
		answer = image->array_size;
	else if (!strcmp(query, "channel_order"))
		answer = image->channel_order;
	else if (!strcmp(query, "channel_data_type"))
		answer = image->channel_type;
	number_set_integer(call->result->data, size, answer);
	if (call->result_type->lanes > 1)
		number_set_integer(call->result->data + size, size, image->height);
	if (call->result_type->lanes > 2)
		number_set_integer(call->result->data + 2 * size, size, image->depth);
}

static void add_axis(struct access *access, size_t size, size_t pitch)
{
	access->sizes[access->n_coordinates] = (int64_t)size;
	access->pitches[access->n_coordinates++] = pitch;
}

static void set_shape(struct access *access, const struct sim_image *image)
{
	add_axis(access, image->width, access->format.size);
	if (image->type == CL_MEM_OBJECT_IMAGE2D || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
	    image->type == CL_MEM_OBJECT_IMAGE3D)
		add_axis(access, image->height, image->row_pitch);
	if (image->type == CL_MEM_OBJECT_IMAGE3D)
		add_axis(access, image->depth, image->slice_pitch);
	access->n_axes = access->n_coordinates;
	if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
	    image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
		add_axis(access, image->array_size, image->slice_pitch);
}

/* @p place is the argument with the coordinates. @return false, once the cause is reported */
static bool start_access(struct access *access, struct builtin_call *call, size_t place,
			 const struct abi_type *colour_type)
{
	const struct sim_argument *image = get_image(call);
	const struct abi_type *type = &call->types[place];
	const struct abi_value *value = &call->arguments[place];

	if (!image)
		return false;
	*access = (struct access){
		.call = call,
		.object = call->arguments[0].object,
		.pixels = image->data,
		.has_float_coordinates = type->number == NUMBER_FLOAT,
	};
	if (!pixel_find_format(&image->image, &access->format)) {
		builtin_report(
			call, RULE_KERNEL_ERROR, access->object,
			"the simulator has no images of channel order %#x and channel type %#x",
			image->image.channel_order, image->image.channel_type);
		return false;
	}
	set_shape(access, &image->image);
	if (type->lanes != (access->n_coordinates == 3 ? 4 : access->n_coordinates)) {
		builtin_report(call, RULE_KERNEL_ERROR, access->object,
			       "%s is given an image of another type than its parameter's",
			       call->name);
		return false;
	}
	if (access->format.is_integer == (colour_type->number == NUMBER_FLOAT)) {
		builtin_report(call, RULE_KERNEL_ERROR, access->object,
			       "%s is undefined for %s, whose channels are %s", call->name,
			       builtin_get_name(call, access->object),
			       access->format.is_integer ? "plain integers"
							 : "floats or normalised integers");
		return false;
	}
	builtin_check_address(call, value, access->n_coordinates * type->element_size);
	for (size_t i = 0; i < access->n_coordinates; i++) {
		const uint8_t *bytes = value->data + i * type->element_size;

		access->coordinates[i] =
			access->has_float_coordinates
				? number_get_float(bytes, type->element_size)
				: (double)number_get_signed(bytes, type->element_size);
	}
	return true;
}

static void report_outside(const struct access *access, const char *remark)
{
	char place[96], shape[96];
	int n_place = 0, n_shape = 0;

	for (unsigned int i = 0; i < access->n_coordinates; i++) {
		n_place += snprintf(place + n_place, sizeof(place) - (size_t)n_place, "%s%.*g",
				    i ? ", " : "", access->has_float_coordinates ? 7 : 10,
				    access->coordinates[i]);
		n_shape += snprintf(shape + n_shape, sizeof(shape) - (size_t)n_shape, "%s%lld",
				    i ? " x " : "", (long long)access->sizes[i]);
	}
	builtin_report(access->call, RULE_OUT_OF_BOUNDS, access->object,
		       "%s at (%s) is outside the %s pixels of %s%s", access->call->name, place,
		       shape, builtin_get_name(access->call, access->object), remark);
}

/* @return NULL if it is outside */
static uint8_t *find_pixel(const struct access *access, const int64_t *index)
{
	size_t offset = 0;

	for (unsigned int i = 0; i < access->n_coordinates; i++) {
		if (index[i] < 0 || index[i] >= access->sizes[i])
			return NULL;
		offset += (size_t)index[i] * access->pitches[i];
	}
	return access->pixels + offset;
}

/* NaN gives @p low. */
static int64_t clamp(double value, int64_t low, int64_t high)
{
	if (value >= (double)high)
		return high;
	return value > (double)low ? (int64_t)value : low;
}

/* The coordinate in texels, after any repetition. The arithmetic is in floats, as a device's is. */
static double scale(double coordinate, int64_t size, uint32_t sampler)
{
	float s = (float)coordinate;

	if (!(sampler & SAMPLER_NORMALISED))
		return coordinate;
	if ((sampler & SAMPLER_ADDRESS) == ADDRESS_REPEAT) {
		s -= (float)number_floor(s);
	} else if ((sampler & SAMPLER_ADDRESS) == ADDRESS_MIRRORED_REPEAT) {
		s -= 2 * (float)number_round(s / 2);
		s = s < 0 ? -s : s;
	}
	return s * (float)size;
}

/* @return false if the coordinate is outside, and the sampler leaves that undefined */
static bool select_taps(double coordinate, int64_t size, uint32_t sampler, struct taps *taps)
{
	uint32_t mode = sampler & SAMPLER_ADDRESS;
	bool repeats = (mode == ADDRESS_REPEAT || mode == ADDRESS_MIRRORED_REPEAT) &&
		       sampler & SAMPLER_NORMALISED;
	bool is_linear = sampler & SAMPLER_LINEAR;
	double u = scale(coordinate, size, sampler);
	double start = is_linear ? (float)u - 0.5F : u, first = number_floor(start);

	taps->weight = is_linear && start > first ? (float)(start - first) : 0;
	for (int i = 0; i < 2; i++) {
		int64_t index = clamp(first + i, -1, size);

		if (repeats && mode == ADDRESS_REPEAT)
			index = index < 0 ? size - 1 : index == size ? 0 : index;
		else if (repeats || mode == ADDRESS_CLAMP_TO_EDGE)
			index = clamp(first + i, 0, size - 1);
		taps->index[i] = index;
	}
	if (repeats || mode == ADDRESS_CLAMP_TO_EDGE || mode == ADDRESS_CLAMP)
		return true;
	return u >= 0 && (is_linear ? u <= (double)size : u < (double)size);
}

static struct colour load_texel(const struct access *access, const int64_t *index)
{
	const uint8_t *address = find_pixel(access, index);
	struct abi_value pixel;

	if (!address ||
	    !builtin_load(access->call, access->object, address, access->format.size, &pixel))
		return pixel_get_border(&access->format);
	return pixel_decode(&access->format, &pixel);
}

static struct colour filter(const struct access *access, const struct taps *taps)
{
	struct colour sum = {0};

	for (unsigned int corner = 0; corner < 1U << access->n_axes; corner++) {
		int64_t index[3] = {0};
		struct colour texel;
		float weight = 1;

		for (unsigned int i = 0; i < access->n_coordinates; i++) {
			index[i] = taps[i].index[corner >> i & 1];
			weight *= corner >> i & 1 ? taps[i].weight : 1 - taps[i].weight;
		}
		if (weight == 0)
			continue;
		texel = load_texel(access, index);
		if (weight == 1)
			return texel;
		for (int i = 0; i < 4; i++)
			sum.channels[i] = (float)(sum.channels[i] + weight * texel.channels[i]);
		if (texel.uninitialised)
			sum.origin = texel.origin;
		sum.uninitialised |= texel.uninitialised;
	}
	return sum;
}

static void set_result(struct builtin_call *call, const struct colour *colour)
{
	size_t size = call->result_type->element_size;

	for (size_t i = 0; i < call->result_type->lanes && i < 4; i++) {
		uint8_t *bytes = call->result->data + i * size;

		if (call->result_type->number == NUMBER_FLOAT)
			number_set_float(bytes, size, colour->channels[i]);
		else
			number_set_integer(bytes, size, (uint64_t)(int64_t)colour->channels[i]);
		if (colour->uninitialised >> i & 1)
			memset(call->result->shadow + i * size, 0xff, size);
	}
	call->result->origin = colour->origin;
}

void builtin_read_image(struct builtin_call *call)
{
	bool has_sampler = call->n_arguments > 2 && call->types[1].number == NUMBER_NONE;
	struct taps taps[3] = {0};
	bool is_defined = true;
	struct access access;
	struct colour colour;
	uint32_t sampler = 0;

	if (call->n_arguments < 2 ||
	    !start_access(&access, call, has_sampler ? 2 : 1, call->result_type))
		return;
	if (has_sampler)
		sampler = (uint32_t)number_get_unsigned(call->arguments[1].data, sizeof(sampler));
	/* These are undefined with integer coordinates, but common, and PoCL ignores them. */
	if (!access.has_float_coordinates)
		sampler &= SAMPLER_ADDRESS;
	if (sampler & SAMPLER_LINEAR && access.format.is_integer) {
		builtin_report(call, RULE_KERNEL_ERROR, access.object,
			       "%s is undefined with CLK_FILTER_LINEAR", call->name);
		sampler &= ~(uint32_t)SAMPLER_LINEAR;
	}
	for (unsigned int i = 0; i < access.n_coordinates; i++) {
		if (i == access.n_axes)
			taps[i].index[0] =
				clamp(number_round(access.coordinates[i]), 0, access.sizes[i] - 1);
		else if (!select_taps(access.coordinates[i], access.sizes[i], sampler, &taps[i]))
			is_defined = false;
	}
	if (!is_defined && !has_sampler)
		report_outside(&access, "");
	else if (!is_defined)
		report_outside(&access, sampler & SAMPLER_ADDRESS
						? ", and only normalised coordinates repeat"
						: ", and the sampler has CLK_ADDRESS_NONE");
	colour = filter(&access, taps);
	set_result(call, &colour);
}

static struct colour get_colour(const struct builtin_call *call, size_t place)
{
	const struct abi_value *value = &call->arguments[place];
	const struct abi_type *type = &call->types[place];
	struct colour colour = {.origin = value->origin};
	size_t size = type->element_size;

	for (size_t i = 0; i < type->lanes && i < 4; i++) {
		const uint8_t *bytes = value->data + i * size;

		if (type->number == NUMBER_FLOAT)
			colour.channels[i] = number_get_float(bytes, size);
		else if (type->number == NUMBER_SIGNED)
			colour.channels[i] = (double)number_get_signed(bytes, size);
		else
			colour.channels[i] = (double)number_get_unsigned(bytes, size);
		if (number_get_unsigned(value->shadow + i * size, size))
			colour.uninitialised |= 1U << i;
	}
	return colour;
}

void builtin_write_image(struct builtin_call *call)
{
	size_t last = call->n_arguments - 1;
	int64_t index[3] = {0};
	struct abi_value pixel;
	struct access access;
	struct colour colour;
	uint8_t *address;

	if (call->n_arguments < 3 || !start_access(&access, call, 1, &call->types[last]))
		return;
	for (unsigned int i = 0; i < access.n_coordinates; i++)
		index[i] = clamp(access.coordinates[i], -1, access.sizes[i]);
	address = find_pixel(&access, index);
	if (!address) {
		report_outside(&access, "");
		return;
	}
	colour = get_colour(call, last);
	pixel_encode(&access.format, &colour, &pixel);
	builtin_store(call, access.object, address, access.format.size, &pixel);
}
