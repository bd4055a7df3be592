#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/spelling.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXCERPT_LENGTH 60

bool reader_try(struct reader *reader, void (*read)(struct reader *, void *), void *context)
{
	jmp_buf *outer = reader->escape;
	jmp_buf escape;

	reader->escape = &escape;
	if (setjmp(escape)) {
		reader->escape = outer;
		return false;
	}
	read(reader, context);
	reader->escape = outer;
	return true;
}

void refuse(struct reader *reader, const struct node *node, const char *format, ...)
{
	va_list args;
	char *cause;

	va_start(args, format);
	cause = text_vformat(format, args);
	va_end(args);
	free(reader->error);
	reader->error = cause;
	reader->error_line = node->line;
	longjmp(*reader->escape, 1);
}

void reader_spend(struct reader *reader, const struct node *node, size_t bytes)
{
	reader->over_limit = bytes > LIMIT_LOADED - reader->loaded;
	if (reader->over_limit)
		refuse(reader, node, "this file's vectors hold more than the limit of %zu MiB",
		       LIMIT_LOADED / MIB);
	reader->loaded += bytes;
}

const char *describe(struct reader *reader, const struct node *node)
{
	size_t length = 0;

	if (node->kind == NODE_LIST)
		return "a list";
	if (node->kind == NODE_MAP)
		return "a mapping";
	if (node->kind == NODE_NULL && !node->text[0])
		return "nothing";
	/* One line, and never half of a character. */
	while ((unsigned char)node->text[length] >= ' ' &&
	       (length < EXCERPT_LENGTH || text_is_continuation(node->text[length])))
		length++;
	return pool_own(&reader->pool, text_format("'%.*s%s'", (int)length, node->text,
						   node->text[length] ? "..." : ""));
}

/* Steps over a word of @p length and the separator after it. */
static const char *skip_word(const char *word, size_t length)
{
	return word + length + (word[length] != '\0');
}

const char *suggest(struct reader *reader, const char *text, const char *words)
{
	char *word = spelling_find_nearest(text, words, strlen(text) / 3);

	if (!word)
		return "";
	text_replace(&word, "; did you mean '%s'?", word);
	return pool_own(&reader->pool, word);
}

/* Whether @p text is one of the synonyms that @p group starts with. */
static bool in_group(const char *text, const char *group)
{
	for (;;) {
		size_t length = strcspn(group, " |");

		if (strncmp(text, group, length) == 0 && text[length] == '\0')
			return true;
		if (group[length] != '|')
			return false;
		group += length + 1;
	}
}

static const char *find_group(const char *text, const char *keys)
{
	for (; *keys; keys = skip_word(keys, strcspn(keys, " ")))
		if (in_group(text, keys))
			return keys;
	return NULL;
}

bool is_note(const struct node *key)
{
	return text_starts_with(key->text, "x-");
}

void check_map(struct reader *reader, const struct node *node, const char *what)
{
	if (node->kind != NODE_MAP)
		refuse(reader, node, "%s must be a mapping, not %s", what, describe(reader, node));
}

static _Noreturn void refuse_key(struct reader *reader, const struct node *key, const char *what,
				 const char *keys)
{
	const char *hint = suggest(reader, key->text, keys);

	if (strstr(key->text, "\xc2\xa0"))
		hint = "; it has a no-break space";
	else if (strchr(key->text, ':'))
		hint = "; put a space after the colon";
	else if (isdigit((unsigned char)key->text[0]))
		hint = "; write numbers as 1234.5, with no comma";
	else if (!hint[0])
		hint = pool_own(&reader->pool, text_format("; its keys are: %s", keys));
	refuse(reader, key, "unknown key %s in %s%s", describe(reader, key), what, hint);
}

void check_keys(struct reader *reader, const struct node *node, const char *what, const char *keys)
{
	if (node->kind != NODE_MAP)
		refuse(reader, node, "%s must be a mapping, not %s; its keys are: %s", what,
		       describe(reader, node), keys);
	for (size_t i = 0; i < node_count_pairs(node); i++) {
		const struct node *key = node_key(node, i);
		const char *group = find_group(key->text, keys);

		if (!group && !is_note(key))
			refuse_key(reader, key, what, keys);
		if (group && map_find(node, group) != node_value(node, i))
			refuse(reader, key, "duplicate key '%s': %.*s are the same", key->text,
			       (int)strcspn(group, " "), group);
	}
}

const struct node *map_find(const struct node *map, const char *key)
{
	for (size_t i = 0; map && map->kind == NODE_MAP && i < node_count_pairs(map); i++)
		if (in_group(node_key(map, i)->text, key))
			return node_value(map, i);
	return NULL;
}

const struct node *map_get(const struct node *map, const char *key)
{
	const struct node *value = map_find(map, key);

	return value && value->kind != NODE_NULL ? value : NULL;
}

const struct node *map_need(struct reader *reader, const struct node *map, const char *key)
{
	const struct node *value = map_get(map, key);

	if (!value)
		refuse(reader, map, "'%.*s' is missing", (int)strcspn(key, "|"), key);
	return value;
}

const char *which_key(struct reader *reader, const struct node *map, const char *keys)
{
	const char *found = "";

	for (size_t i = 0; map->kind == NODE_MAP && i < node_count_pairs(map); i++) {
		const struct node *key = node_key(map, i);

		if (!find_group(key->text, keys) || node_value(map, i)->kind == NODE_NULL)
			continue;
		if (found[0])
			refuse(reader, key, "'%s' and '%s' exclude each other", found, key->text);
		found = key->text;
	}
	return found;
}

size_t list_count(const struct node *node)
{
	if (!node)
		return 0;
	return node->kind == NODE_LIST ? node->count : 1;
}

const struct node *list_item(const struct node *node, size_t index)
{
	return node->kind == NODE_LIST ? node->items[index] : node;
}

void name_add(json_t *names, const char *name, size_t index)
{
	json_object_set_new_nocheck(names, name, json_integer((json_int_t)index));
}

size_t name_find(struct reader *reader, json_t *names, const struct node *node, const char *what)
{
	const char *name = read_text(reader, node), *hint = "";
	const json_t *index = json_object_get(names, name);

	if (index)
		return (size_t)json_integer_value(index);
	if (is_note(node))
		hint = "; keys that start with 'x-' are ignored";
	for (void *at = json_object_iter(names); at && !hint[0];
	     at = json_object_iter_next(names, at))
		hint = suggest(reader, name, json_object_iter_key(at));
	refuse(reader, node, "there is no %s %s%s", what, describe(reader, node), hint);
}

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
