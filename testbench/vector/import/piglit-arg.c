#include "config.h"

#include "testbench/vector/import/piglit-arg.h"

#include "testbench/vector/image.h"
#include "testbench/vector/import/piglit-script.h"
#include "testbench/vector/keyword.h"
#include "util/rng.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_INDEX 4095

struct parser {
	char **words; /* the last is "" */
	size_t n_words, next;
	size_t max_bytes;
	struct piglit_arg *arg;
	char **error;
};

/* The words that give an array its contents. */
struct values {
	char **words;
	size_t count;
};

static const char *peek(const struct parser *parser)
{
	return parser->words[parser->next];
}

static const char *take(struct parser *parser)
{
	const char *word = peek(parser);

	parser->next += *word != '\0';
	return word;
}

static bool accept(struct parser *parser, const char *word)
{
	return strcmp(peek(parser), word) == 0 && *take(parser);
}

static int expect(struct parser *parser, const char *word)
{
	if (!accept(parser, word))
		return FAIL(parser->error, "expected %s, not '%.40s'", word, peek(parser));
	return 0;
}

static int take_keyword(struct parser *parser, const char *key, const struct keyword *table,
			unsigned int *value)
{
	if (expect(parser, key) < 0)
		return -1;

	const char *word = take(parser);

	return keyword_find(table, word, value)
		       ? 0
		       : FAIL(parser->error, "unknown %s '%.40s'", key, word);
}

static int take_extent(struct parser *parser, const char *key, size_t *value)
{
	if (expect(parser, key) < 0)
		return -1;

	const char *word = take(parser);

	if (!piglit_parse_size(word, value) || *value == 0 || *value > UINT32_MAX)
		return FAIL(parser->error, "'%.40s' is no %s", word, key);
	return 0;
}

static int find_type(struct parser *parser, const char *name)
{
	parser->arg->array.type = type_find(name);
	return parser->arg->array.type ? 0 : FAIL(parser->error, "unknown type '%.40s'", name);
}

static struct values take_values(struct parser *parser)
{
	struct values values = {parser->words + parser->next, 0};

	for (; *peek(parser); take(parser), values.count++) {
		if (strcmp(peek(parser), "tolerance") == 0 ||
		    strcmp(peek(parser), "image_type") == 0)
			break;
	}
	return values;
}

/* piglit drops the bits that a half lacks, and its tests expect the values that this gives. */
static double truncate_to_half(double value)
{
	if (!isnormal(value))
		return value;

	double gap = ldexp(1, (ilogb(value) < -14 ? -14 : ilogb(value)) - 10);

	return trunc(value / gap) * gap;
}

static const char *parse_float(enum scalar scalar, const char *word, void *at)
{
	char *end;
	double value = strtod(word, &end);

	if (*end)
		return "is not a number";
	scalar_set(scalar, at, scalar == SCALAR_HALF ? truncate_to_half(value) : value);
	return NULL;
}

/* As in a cast in C, the bits that the type lacks are dropped: 255 is the char -1. */
static const char *parse_integer(enum scalar scalar, const char *word, void *at)
{
	char *end;

	errno = 0;
	uint64_t bits = strtoull(word, &end, 0);

	if (*end || errno)
		return "is not a whole number of at most 64 bits";
	if (*word == '-' && !scalar_is_signed(scalar))
		return "is negative, but the type is unsigned";

	size_t unused = 64 - 8 * scalar_size(scalar);

	bits <<= unused;
	if (scalar_is_signed(scalar))
		scalar_set(scalar, at, (int64_t)bits >> unused);
	else
		scalar_set(scalar, at, bits >> unused);
	return NULL;
}

static void *lane_at(const struct array *array, size_t lane)
{
	const struct type *type = array->type;

	return (char *)array->data + lane / type->n_leaves * type->size +
	       type->leaves[lane % type->n_leaves].offset;
}

/* Fills the array with @p values, over and over. */
static int fill_cyclically(struct parser *parser, struct values values)
{
	const struct array *array = &parser->arg->array;
	enum scalar scalar = array->type->leaves[0].scalar;
	size_t lanes = array->count * array->type->n_leaves;

	for (size_t i = 0; i < values.count; i++) {
		const char *word = values.words[i];
		char value[sizeof(uint64_t)];
		const char *problem = scalar_is_float(scalar) ? parse_float(scalar, word, value)
							      : parse_integer(scalar, word, value);

		if (problem)
			return FAIL(parser->error, "'%.40s' %s", word, problem);
		for (size_t lane = i; lane < lanes; lane += values.count)
			memcpy(lane_at(array, lane), value, scalar_size(scalar));
	}
	return 0;
}

/* piglit passes whatever malloc() returned. Seeded bytes are as arbitrary, and repeatable. */
static void fill_randomly(const struct piglit_arg *arg)
{
	struct rng rng = {arg->index};
	unsigned char *bytes = arg->array.data;

	for (size_t i = 0; i < array_bytes(&arg->array); i++)
		bytes[i] = (unsigned char)rng_next(&rng);
}

static bool is_only(struct values values, const char *word)
{
	return values.count == 1 && strcasecmp(values.words[0], word) == 0;
}

static int fill(struct parser *parser, struct values values)
{
	struct array *array = &parser->arg->array;
	size_t lanes = array->count * array->type->n_leaves;

	if (parser->arg->is_output && (is_only(values, "null") || is_only(values, "random")))
		return FAIL(parser->error, "an output cannot be %s", values.words[0]);
	if (array->count > parser->max_bytes / array->type->size)
		return FAIL(parser->error, "%zu elements of %s take the file over its size limit",
			    array->count, array->type->name);

	array->data = xcalloc(array->count, array->type->size);
	if (is_only(values, "random")) {
		fill_randomly(parser->arg);
		return 0;
	}
	if (values.count > 1 && strcasecmp(values.words[0], "repeat") == 0)
		return fill_cyclically(parser, (struct values){values.words + 1, values.count - 1});
	if (values.count != lanes)
		return FAIL(parser->error, "%zu value%s given, but %s[%zu] takes %zu", values.count,
			    text_plural(values.count), array->type->name, array->count, lanes);
	return fill_cyclically(parser, values);
}

static int parse_ulps(struct parser *parser, const char *word)
{
	static const int precision[] = {
		[SCALAR_HALF] = 11, [SCALAR_FLOAT] = 24, [SCALAR_DOUBLE] = 53};
	struct piglit_arg *arg = parser->arg;
	enum scalar scalar = arg->array.type->leaves[0].scalar;
	size_t ulps;

	if (!scalar_is_float(scalar))
		return FAIL(parser->error, "a tolerance in ulp needs a floating-point type");
	if (!piglit_parse_size(word, &ulps))
		return FAIL(parser->error, "'%.40s' is not a whole number of ulp", word);
	arg->tolerance = (struct tolerance){.ulp = ulps, .ulp_at_expected = true};
	arg->any_value = (uint64_t)ulps >> precision[scalar];
	return 0;
}

static int parse_tolerance(struct parser *parser)
{
	if (!accept(parser, "tolerance"))
		return 0;
	if (!parser->arg->is_output)
		return FAIL(parser->error, "only arg_out takes a tolerance");

	const char *word = take(parser);
	double *bound = &parser->arg->tolerance.abs;

	if (accept(parser, "ulp"))
		return parse_ulps(parser, word);
	if (scalar_parse(SCALAR_DOUBLE, word, bound) || !(*bound >= 0))
		return FAIL(parser->error, "'%.40s' is no tolerance", word);
	return 0;
}

static int parse_value(struct parser *parser)
{
	struct piglit_arg *arg = parser->arg;

	if (find_type(parser, take(parser)) < 0)
		return -1;

	struct values values = take_values(parser);

	arg->array.count = 1;
	arg->kind = is_only(values, "null") ? CLRIG_ARG_LOCAL : CLRIG_ARG_VALUE;
	return arg->kind == CLRIG_ARG_VALUE ? fill(parser, values) : 0;
}

/* Reads "int4[16]". */
static int parse_buffer_type(struct parser *parser)
{
	const char *word = take(parser), *open = strchr(word, '[');

	if (!open || !text_ends_with(open, "]"))
		return FAIL(parser->error, "expected TYPE[COUNT], not '%.40s'", word);

	char *name = must(strndup(word, (size_t)(open - word)));
	char *count = must(strndup(open + 1, strlen(open) - 2));
	int rc = find_type(parser, name);
	struct array *array = &parser->arg->array;

	if (rc == 0 && (!piglit_parse_size(count, &array->count) ||
			array->count > SIZE_MAX / array->type->size))
		rc = FAIL(parser->error, "'%.40s' is not a count", count);
	free(count);
	free(name);
	return rc;
}

static int parse_buffer(struct parser *parser)
{
	if (parse_buffer_type(parser) < 0)
		return -1;

	struct values values = take_values(parser);

	if (is_only(values, "null") && !parser->arg->is_output) {
		parser->arg->kind = CLRIG_ARG_NULL;
		return 0;
	}
	if (parser->arg->array.count == 0)
		return FAIL(parser->error, "a buffer cannot be empty");
	parser->arg->kind = CLRIG_ARG_BUFFER;
	return fill(parser, values) < 0 ? -1 : parse_tolerance(parser);
}

static int parse_image_layout(struct parser *parser, struct clrig_image *image)
{
	if (take_keyword(parser, "image_type", keywords_image_type, &image->type) < 0 ||
	    take_extent(parser, "image_width", &image->width) < 0 ||
	    take_extent(parser, "image_height", &image->height) < 0 ||
	    take_keyword(parser, "image_channel_order", keywords_image_order,
			 &image->format.image_channel_order) < 0 ||
	    take_keyword(parser, "image_channel_data_type", keywords_image_channel,
			 &image->format.image_channel_data_type) < 0)
		return -1;
	if (image->type != CL_MEM_OBJECT_IMAGE2D)
		return FAIL(parser->error, "piglit's format has only 2d images");
	return 0;
}

static int parse_image(struct parser *parser)
{
	struct clrig_image *image = &parser->arg->image;
	struct array *array = &parser->arg->array;

	if (find_type(parser, take(parser)) < 0)
		return -1;

	struct values values = take_values(parser);

	if (parse_image_layout(parser, image) < 0)
		return -1;
	if (image_pixel_size(&image->format) != array->type->size)
		return FAIL(parser->error, "a pixel of this format has %zu bytes, but %s has %zu",
			    image_pixel_size(&image->format), array->type->name, array->type->size);

	parser->arg->kind = CLRIG_ARG_BUFFER;
	array->count = image->width * image->height;
	array->rank = 2;
	array->shape[0] = image->height;
	array->shape[1] = image->width;
	return fill(parser, values) < 0 ? -1 : parse_tolerance(parser);
}

static int parse_sampler(struct parser *parser)
{
	struct clrig_sampler *sampler = &parser->arg->sampler;

	parser->arg->kind = CLRIG_ARG_SAMPLER;
	if (expect(parser, "normalized_coords") < 0)
		return -1;
	if (!piglit_parse_bool(take(parser), &sampler->normalized))
		return FAIL(parser->error, "normalized_coords takes true or false");
	if (take_keyword(parser, "addressing_mode", keywords_addressing, &sampler->addressing) < 0)
		return -1;
	return take_keyword(parser, "filter_mode", keywords_filter, &sampler->filter);
}

static int parse_kind(struct parser *parser)
{
	if (accept(parser, "buffer"))
		return parse_buffer(parser);
	if (accept(parser, "image"))
		return parse_image(parser);
	if (parser->arg->is_output)
		return FAIL(parser->error, "an output is a buffer or an image");
	return accept(parser, "sampler") ? parse_sampler(parser) : parse_value(parser);
}

static int parse_words(struct parser *parser)
{
	const char *index = take(parser);

	if (!piglit_parse_size(index, &parser->arg->index) || parser->arg->index > MAX_INDEX)
		return FAIL(parser->error, "'%.40s' is not an argument's index", index);
	if (parse_kind(parser) < 0)
		return -1;
	return *peek(parser) ? FAIL(parser->error, "unexpected '%.40s'", peek(parser)) : 0;
}

int piglit_arg_parse(const char *text, size_t max_bytes, struct piglit_arg *arg, char **error)
{
	struct parser parser = {.max_bytes = max_bytes, .arg = arg, .error = error};
	char *copy = xstrdup(text), *rest = copy, *word;

	do {
		word = piglit_take_word(&rest);
		*PUSH(parser.words, parser.n_words) = word;
	} while (*word);

	int rc = parse_words(&parser);

	free(parser.words);
	free(copy);
	return rc;
}
