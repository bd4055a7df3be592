#include "config.h"

#include "testbench/commands/init/guess.h"

#include "testbench/commands/init/source-hints.h"
#include "util/text.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_ITEMS 64
#define DEFAULT_GROUP 16
#define MAX_GROUP 256
#define MAX_RANDOM_INTEGER 100
#define MAX_SIZE 30000 /* that a parameter must hold to be tried as one */
#define VOID_BYTES 16  /* for each work-item, behind a pointer to void */
#define IMAGE_SIDE 8   /* in a dimension that the range lacks */

enum meaning {
	MEANS_NOTHING,
	MEANS_ZERO,
	MEANS_ONE,
	MEANS_WIDTH,
	MEANS_HEIGHT,
	MEANS_DEPTH,
	MEANS_ITEMS,
};

/* The first that matches an integer's name counts. */
static const struct {
	const char *pattern;
	enum meaning meaning;
} meanings[] = {
	{"off(set)?$|^offset|index|idx|^(start|first|base|begin)", MEANS_ZERO},
	{"^inc.?$|_inc$|^step$", MEANS_ONE},
	{"iter|steps|rounds|pass", MEANS_NOTHING},
	{"width|col(umn)?s|pitch|_ld$|^(w|k|n|nx|ld.|size_?x|dim_?x)$", MEANS_WIDTH},
	{"height|rows|^(h|m|ny|size_?y|dim_?y)$", MEANS_HEIGHT},
	{"depth|^(nz|size_?z|dim_?z)$", MEANS_DEPTH},
	{"count|size|len(gth)?$|total|elem|items|^num|^n_|^end$", MEANS_ITEMS},
};

#define OUTPUT_NAMES "out|dst|dest|^res|result|sum|hist|bins|count|total"

static bool matches(const char *name, const char *pattern)
{
	return text_matches(name, pattern, REG_ICASE);
}

/* Doubles each extent in turn, for as long as their product stays within @p items. */
static struct extents spread(unsigned int rank, size_t items)
{
	struct extents extents = {rank, {1, 1, 1}};

	for (unsigned int i = 0; 2 * extents_multiply(&extents) <= items; i++)
		extents.of[i % rank] *= 2;
	return extents;
}

static struct extents read_required_group(const struct kernel_description *kernel)
{
	struct extents group = {0};

	for (unsigned int i = 0; i < 3; i++) {
		group.of[i] = kernel->required_group[i];
		if (group.of[i] > (i ? 1 : 0))
			group.rank = i + 1;
	}
	return group;
}

static struct extents guess_group(const struct source_hints *hints, unsigned int rank, size_t limit,
				  const struct extents *global)
{
	size_t items = hints->local_array >= 4 ? hints->local_array : DEFAULT_GROUP;
	struct extents group = spread(rank, MIN(items, MIN(limit, MAX_GROUP)));

	for (unsigned int i = 0; i < global->rank; i++) {
		while (global->of[i] % group.of[i])
			group.of[i] /= 2;
	}
	return group;
}

static void set_rank(struct extents *extents, unsigned int rank)
{
	for (unsigned int i = extents->rank; i < rank; i++)
		extents->of[i] = 1;
	extents->rank = rank;
}

/* The range has at least two work-groups in each dimension, unless the user says otherwise. */
static void guess_range(struct starter *starter, const struct kernel_description *kernel,
			struct kernel_source *kernel_source)
{
	struct source_hints hints = source_hints_read(
		description_find_kernel(kernel_source->description, starter->kernel));
	struct extents required = read_required_group(kernel), *local = &starter->local;

	*local = required.rank ? required : kernel_source->local;

	unsigned int wanted =
		kernel_source->global.rank ? kernel_source->global.rank : hints.dimensions;
	unsigned int rank = MAX(1, MAX(wanted, local->rank));

	starter->serial = !wanted && !local->rank;
	starter->keeps_range = kernel_source->global.rank;
	starter->keeps_group = local->rank;
	starter->has_local_array = hints.local_array >= 4;
	starter->pinned = hints.uses_groups && !required.rank;
	if (hints.uses_groups && !local->rank)
		*local = guess_group(&hints, rank, kernel->max_group_size, &kernel_source->global);
	starter->data =
		kernel_source->global.rank ? kernel_source->global : spread(rank, DEFAULT_ITEMS);
	set_rank(&starter->data, rank);
	if (local->rank)
		set_rank(local, rank);
	for (unsigned int i = 0; i < local->rank; i++) {
		size_t least = kernel_source->global.rank ? 0 : 2 * local->of[i];

		starter->data.of[i] = roundup(MAX(starter->data.of[i], least), local->of[i]);
	}
}

static enum meaning read_name(const char *name, const struct extents *data)
{
	enum meaning meaning = MEANS_NOTHING;

	for (size_t i = ARRAY_SIZE(meanings); i-- > 0;) {
		if (matches(name, meanings[i].pattern))
			meaning = meanings[i].meaning;
	}
	if (matches(name, "stride"))
		meaning = data->rank > 1 ? MEANS_WIDTH : MEANS_ONE;
	return meaning;
}

/* @return the value, or -1 if the name says nothing. */
static long double value_by_name(const char *name, const struct extents *data)
{
	enum meaning meaning = read_name(name, data);

	switch (meaning) {
	case MEANS_NOTHING:
		return -1;
	case MEANS_ZERO:
	case MEANS_ONE:
		return meaning == MEANS_ONE;
	case MEANS_ITEMS:
		return extents_multiply(data);
	default:
		return data->of[meaning - MEANS_WIDTH < data->rank ? meaning - MEANS_WIDTH : 0];
	}
}

/* The name of the field that holds a leaf, or else the parameter's. Release it with free(). */
static char *name_leaf(const struct argument *argument, const struct leaf *leaf)
{
	char *name = xstrdup(argument->name);

	for (const char *dot = leaf->path; (dot = strchr(dot, '.')); dot++) {
		char *field = must(strndup(dot + 1, strcspn(dot + 1, ".[")));

		if (!matches(field, "^s[0-9a-f]$"))
			text_replace(&name, "%s", field);
		free(field);
	}
	return name;
}

/* Numbers that mean nothing differ from each other, so that a mix-up shows. */
static void guess_value(struct argument *argument, const struct extents *data, size_t *taken)
{
	const struct type *type = argument->type;

	argument->value = xcalloc(1, type->size);
	for (size_t i = 0; i < type->n_leaves; i++) {
		enum scalar scalar = type->leaves[i].scalar;
		char *name = name_leaf(argument, &type->leaves[i]);
		long double value = scalar_is_float(scalar) ? -1 : value_by_name(name, data);

		if (value < 0 || !scalar_holds(scalar, value)) {
			value = (scalar_is_float(scalar) ? 0.5L : 2) + (*taken)++ % 8;
			argument->arbitrary = type->n_leaves == 1 && !scalar_is_float(scalar);
		}
		scalar_set(scalar, (char *)argument->value + type->leaves[i].offset, value);
		free(name);
	}

	enum meaning meaning = read_name(argument->name, data);

	argument->may_be_size = type->n_leaves == 1 && !type->fields &&
				argument_is_integer(argument) &&
				scalar_holds(type->leaves->scalar, MAX_SIZE) &&
				meaning != MEANS_ZERO && meaning != MEANS_ONE;
	argument->dimension = meaning == MEANS_HEIGHT ? 1 : meaning == MEANS_DEPTH ? 2 : 0;
}

static bool guess_image(struct argument *argument, const char *type, const struct starter *starter,
			struct kernel_source *kernel_source)
{
	static const struct {
		const char *name;
		cl_mem_object_type type;
		bool height, depth, layers;
	} kinds[] = {
		{"image1d_t", .type = CL_MEM_OBJECT_IMAGE1D},
		{"image1d_buffer_t", .type = CL_MEM_OBJECT_IMAGE1D_BUFFER},
		{"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, .layers = true},
		{"image2d_t", CL_MEM_OBJECT_IMAGE2D, .height = true},
		{"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, .height = true, .layers = true},
		{"image3d_t", CL_MEM_OBJECT_IMAGE3D, .height = true, .depth = true},
	};
	struct clrig_image *image = &argument->image;
	size_t sides[3], i = 0;

	while (i < ARRAY_SIZE(kinds) && strcmp(kinds[i].name, type) != 0)
		i++;
	if (i == ARRAY_SIZE(kinds))
		return false;
	for (unsigned int d = 0; d < 3; d++)
		sides[d] = d < starter->data.rank && !starter->serial ? starter->data.of[d]
								      : IMAGE_SIDE;
	*image = (struct clrig_image){
		.type = kinds[i].type,
		.format = {CL_RGBA, source_hints_find_channel(
					    description_find_kernel(kernel_source->description,
								    starter->kernel),
					    argument->name)},
		.width = sides[0],
		.height = kinds[i].height ? sides[1] : 0,
		.depth = kinds[i].depth ? sides[2] : 0,
		.layers = kinds[i].layers ? sides[1 + kinds[i].height] : 0,
	};
	argument->type = type_of(
		image->format.image_channel_data_type == CL_FLOAT ? SCALAR_FLOAT : SCALAR_INT, 4);
	return true;
}

static bool find_type(struct argument *argument, const char *spelling,
		      const struct described_parameter *described,
		      struct kernel_source *kernel_source)
{
	argument->type = description_find_built_in(spelling) ?: described->type;
	if (argument->type)
		return true;

	char *name = must(strndup(spelling, strcspn(spelling, "*")));

	argument->type = type_of(SCALAR_UCHAR, 1);
	argument->opaque = strcmp(name, "void") == 0
				   ? VOID_BYTES
				   : described->size ?: kernel_source->measure(name, kernel_source->context);
	free(name);
	return argument->opaque > 0;
}

static enum role find_role(const struct clrig_parameter *parameter,
			   const struct described_parameter *described)
{
	const char *type = parameter->type;
	uint64_t address = parameter->address;

	if (described->is_sampler || strcmp(type, "sampler_t") == 0)
		return ROLE_SAMPLER;
	if (address == CL_KERNEL_ARG_ADDRESS_PRIVATE)
		return ROLE_VALUE;
	if (parameter->access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(type, '*'))
		return ROLE_IMAGE;
	return address == CL_KERNEL_ARG_ADDRESS_LOCAL ? ROLE_LOCAL : ROLE_BUFFER;
}

static char *declare(const struct argument *argument, const char *type, uint64_t address)
{
	const char *space = "";
	int length = (int)strcspn(type, "*");

	if (argument->role == ROLE_LOCAL)
		space = "local ";
	else if (address == CL_KERNEL_ARG_ADDRESS_CONSTANT)
		space = "constant ";
	else if (argument->role == ROLE_BUFFER)
		space = argument->read_only ? "global const " : "global ";
	return text_format("%s%.*s %s%s", space, length, type, type + length, argument->name);
}

static void read_parameter(struct argument *argument, const struct clrig_parameter *parameter,
			   const struct described_parameter *described)
{
	uint64_t address = parameter->address;
	uint64_t access = parameter->access;
	bool is_const = parameter->qualifiers & CL_KERNEL_ARG_TYPE_CONST;

	argument->name = xstrdup(parameter->name);
	argument->read_only = argument->role == ROLE_IMAGE
				      ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
				      : is_const || address == CL_KERNEL_ARG_ADDRESS_CONSTANT;
	argument->write_only =
		argument->role == ROLE_IMAGE && access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
	argument->declaration = declare(argument, parameter->type, address);
	argument->read_only |= argument->role == ROLE_BUFFER && described->is_only_read;
	argument->is_named_output = !argument->read_only && matches(argument->name, OUTPUT_NAMES);
	if (argument->write_only || argument->is_named_output)
		argument->start = START_ZEROS;
}

static bool guess_argument(struct argument *argument, const struct clrig_parameter *parameter,
			   const struct starter *starter, struct kernel_source *kernel_source,
			   size_t *taken)
{
	const char *type = parameter->type;
	const struct described_parameter *described =
		description_find_parameter(kernel_source->description, starter->kernel,
					   (size_t)(argument - starter->arguments), type);

	argument->role = find_role(parameter, described);
	argument->is_unused = described->is_unused;
	read_parameter(argument, parameter, described);
	if (parameter->qualifiers & CL_KERNEL_ARG_TYPE_PIPE || strcmp(type, "queue_t") == 0)
		return false;
	if (argument->role == ROLE_SAMPLER)
		return true;
	if (argument->role == ROLE_IMAGE)
		return guess_image(argument, type, starter, kernel_source);
	if (!find_type(argument, type, described, kernel_source))
		return false;
	if (argument->role == ROLE_VALUE && !argument->opaque)
		guess_value(argument, &starter->data, taken);
	argument->count = argument_count_items(argument, starter);
	return true;
}

int guess(struct starter *starter, const struct kernel_description *kernel,
	  struct kernel_source *kernel_source, char **error)
{
	size_t taken = 0;

	*starter = (struct starter){.kernel = xstrdup(kernel->name)};
	if (!kernel->has_parameters)
		return FAIL(error, "the runtime does not tell its parameters");
	guess_range(starter, kernel, kernel_source);
	starter->greatest = MAX(1, MIN(extents_multiply(&starter->data) - 1, MAX_RANDOM_INTEGER));
	for (size_t i = 0; i < kernel->n_parameters; i++) {
		struct argument *argument = PUSH(starter->arguments, starter->n_arguments);

		if (!guess_argument(argument, &kernel->parameters[i], starter, kernel_source,
				    &taken))
			return FAIL(error, "a vector has no argument for its parameter '%s'",
				    argument->declaration);

		/* Integers can be indices and divisors, and floats are in any function's domain. */
		argument->values = argument_is_integer(argument)
					   ? (struct value_range){1, starter->greatest}
					   : (struct value_range){0, 1};
	}
	return 0;
}
