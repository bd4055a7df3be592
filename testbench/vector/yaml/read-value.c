#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/text-file.h"
#include "util/file.h"

#include <math.h>
#include <string.h>

const char *read_text(struct reader *reader, const struct node *node)
{
	if (node->kind != NODE_SCALAR)
		refuse(reader, node, "expected a name or a text, not %s", describe(reader, node));
	return node->text;
}

bool read_bool(struct reader *reader, const struct node *node)
{
	unsigned int value = 0;

	if (node && !keyword_find(keywords_truth, read_text(reader, node), &value))
		refuse(reader, node, "%s is neither true nor false", describe(reader, node));
	return value;
}

unsigned int read_keyword(struct reader *reader, const struct node *node,
			  const struct keyword *table)
{
	char *words = NULL;
	unsigned int value;

	if (keyword_find(table, read_text(reader, node), &value))
		return value;
	for (; table->word; table++)
		text_append(&words, " %s", table->word);
	pool_own(&reader->pool, words);
	refuse(reader, node, "%s is not one of:%s", describe(reader, node), words);
}

static const char *find_ambiguity(const char *text, enum scalar scalar)
{
	const char *digits = text + (text[0] == '-' || text[0] == '+');
	size_t length;

	if (digits[0] != '0')
		return NULL;
	length = strlen(digits);
	if (strspn(digits, "01234567") == length && strspn(digits, "0") + 1 < length)
		return "could be octal or decimal: drop the leading zero, or write 0o for octal";
	if (scalar_is_float(scalar) && (digits[1] | ' ') == 'x' &&
	    length == 2 + 2 * scalar_size(scalar) && !strpbrk(digits, ".pP"))
		return "could be a float's bits or its value: write the value, in decimal or as in 0x1.8p3";
	return NULL;
}

void read_scalar(struct reader *reader, const struct node *node, enum scalar scalar, void *at)
{
	const char *problem;

	if (node->kind != NODE_SCALAR)
		refuse(reader, node, "expected a number, not %s", describe(reader, node));
	problem = find_ambiguity(node->text, scalar);
	if (!problem)
		problem = scalar_parse(scalar, node->text, at);
	if (!problem)
		return;
	if (strcasecmp(node->text, "true") != 0 && strcasecmp(node->text, "false") != 0)
		refuse(reader, node, "%s %s", describe(reader, node), problem);
	scalar_set(scalar, at, read_bool(reader, node));
}

int read_int(struct reader *reader, const struct node *node)
{
	int value;

	read_scalar(reader, node, SCALAR_INT, &value);
	return value;
}

long double read_number(struct reader *reader, const struct node *node, long double otherwise)
{
	enum scalar scalar = SCALAR_DOUBLE;
	uint64_t bits;

	if (!node)
		return otherwise;
	/* Not every 64-bit integer is a double. */
	if (!scalar_parse(SCALAR_ULONG, node->kind == NODE_SCALAR ? node->text : "", &bits))
		scalar = SCALAR_ULONG;
	else if (!scalar_parse(SCALAR_LONG, node->kind == NODE_SCALAR ? node->text : "", &bits))
		scalar = SCALAR_LONG;
	read_scalar(reader, node, scalar, &bits);
	return scalar_get(scalar, &bits);
}

size_t read_size(struct reader *reader, const struct node *node, size_t otherwise)
{
	long double value = read_number(reader, node, 0);

	if (!node)
		return otherwise;
	if (!(value >= 0) || value != truncl(value))
		refuse(reader, node, "%s is not a whole number from 0 up", describe(reader, node));
	if (value >= CLRIG_NONE)
		refuse(reader, node, "%s is too large", describe(reader, node));
	return (size_t)value;
}

size_t read_extents(struct reader *reader, const struct node *node, size_t *extents, size_t max)
{
	size_t count = list_count(node);

	if (count < 1 || count > max)
		refuse(reader, node, "expected 1 to %zu extents, not %zu", max, count);
	for (size_t i = 0; i < count; i++)
		extents[i] = read_size(reader, list_item(node, i), 0);
	return count;
}

size_t multiply(size_t a, size_t b)
{
	size_t product;

	return __builtin_mul_overflow(a, b, &product) || product == CLRIG_NONE ? CLRIG_NONE - 1
									       : product;
}

size_t read_byte_count(struct reader *reader, const struct node *node, const struct type *type,
		       size_t otherwise)
{
	if (!node)
		return otherwise;
	if (node->kind != NODE_MAP)
		return multiply(read_size(reader, node, 0), type->size);
	check_keys(reader, node, "a size", "bytes");
	return read_size(reader, map_need(reader, node, "bytes"), 0);
}

const char *read_path(struct reader *reader, const struct node *node)
{
	struct vector *vector = reader->vector;
	char *path = pool_own(&reader->pool, path_beside(reader->path, read_text(reader, node)));

	*PUSH(vector->named_files, vector->n_named_files) = path_absolute(path);
	return path;
}

void *read_file(struct reader *reader, const struct node *node, size_t *size)
{
	const char *path = read_path(reader, node);
	char *error = NULL;
	void *data = regular_file_read(path, LIMIT_LOADED - reader->loaded, size, &error);

	if (!data)
		refuse(reader, node, "cannot read %s: %s", path,
		       (char *)pool_own(&reader->pool, error));
	return pool_own(&reader->pool, data);
}

void check_metadata_size(struct reader *reader, const struct node *node, const char *what)
{
	if (node->weight > LIMIT_METADATA)
		refuse(reader, node, "'%s' is larger than the limit of %zu MiB", what,
		       LIMIT_METADATA / MIB);
}
