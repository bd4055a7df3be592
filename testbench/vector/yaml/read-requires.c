/* `requires`, checked and put into the form that requires.h describes. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/requires.h"

#include <regex.h>
#include <string.h>

static void read_names(struct reader *reader, const char *key, const struct node *node)
{
	json_t *names = must(json_array());

	json_object_set_new(reader->vector->requires, key, names);
	for (size_t i = 0; i < list_count(node); i++) {
		char *words =
			pool_own(&reader->pool, xstrdup(read_text(reader, list_item(node, i))));
		char *rest;

		/* As clinfo prints them, or with the commas of a list but without its brackets. */
		for (char *word = strtok_r(words, " ,", &rest); word;
		     word = strtok_r(NULL, " ,", &rest))
			json_array_append_new(names, json_string(word));
	}
}

static void read_version(struct reader *reader, const struct node *node, json_t *range,
			 const char *end)
{
	if (!node)
		return;
	if (version_parse(read_text(reader, node)) < 0)
		refuse(reader, node, "%s is not a version such as 1.2", describe(reader, node));
	json_object_set_new(range, end, json_string(node->text));
}

static void read_versions(struct reader *reader, const char *key, const struct node *node)
{
	json_t *range = must(json_object());

	json_object_set_new(reader->vector->requires, key, range);
	if (node->kind == NODE_MAP)
		check_keys(reader, node, "a range of versions", "min max");
	read_version(reader, node->kind == NODE_MAP ? map_get(node, "min") : node, range, "min");
	read_version(reader, map_get(node, "max"), range, "max");
}

static void read_name(struct reader *reader, const char *key, const struct node *node)
{
	json_object_set_new(reader->vector->requires, key, json_string(read_text(reader, node)));
}

static void read_regex(struct reader *reader, const char *key, const struct node *node)
{
	regex_t regex;

	if (regcomp(&regex, read_text(reader, node), REG_EXTENDED | REG_NOSUB) != 0)
		refuse(reader, node, "%s is not a regular expression", describe(reader, node));
	regfree(&regex);
	read_name(reader, key, node);
}

static void read_flag(struct reader *reader, const char *key, const struct node *node)
{
	json_object_set_new(reader->vector->requires, key, json_boolean(read_bool(reader, node)));
}

static void read_item_sizes(struct reader *reader, const char *key, const struct node *node)
{
	size_t sizes[3], count = read_extents(reader, node, sizes, ARRAY_SIZE(sizes));
	json_t *list = must(json_array());

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_integer((json_int_t)sizes[i]));
	json_object_set_new(reader->vector->requires, key, list);
}

static void read_limit(struct reader *reader, const char *key, const struct node *node)
{
	size_t least = read_size(reader, node, 0);

	if (least > INT64_MAX)
		refuse(reader, node, "%s is too large", describe(reader, node));
	json_object_set_new(reader->vector->requires, key, json_integer((json_int_t)least));
}

static const struct {
	const char *key;
	void (*read)(struct reader *reader, const char *key, const struct node *node);
} requirements[] = {
	{"extensions", read_names},
	{"platform_extensions", read_names},
	{"opencl", read_versions},
	{"opencl_c", read_versions},
	{"device", read_name},
	{"platform", read_name},
	{"device_regex", read_regex},
	{"platform_regex", read_regex},
	{"images", read_flag},
	{"svm", read_flag},
	{"max_work_item_sizes", read_item_sizes},
};

static _Noreturn void refuse_requirement(struct reader *reader, const struct node *key)
{
	char *keys = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(requirements); i++)
		text_append(&keys, "%s ", requirements[i].key);
	for (const struct keyword *limit = keywords_limit; limit->word; limit++)
		text_append(&keys, "%s ", limit->word);
	refuse(reader, key, "unknown key %s in 'requires'%s", describe(reader, key),
	       suggest(reader, key->text, pool_own(&reader->pool, keys)));
}

static void read_requirement(struct reader *reader, const struct node *key, const struct node *node)
{
	unsigned int query;

	for (size_t i = 0; i < ARRAY_SIZE(requirements); i++) {
		if (strcmp(key->text, requirements[i].key) == 0) {
			requirements[i].read(reader, key->text, node);
			return;
		}
	}
	if (!keyword_find(keywords_limit, key->text, &query))
		refuse_requirement(reader, key);
	read_limit(reader, keyword_name(keywords_limit, query), node);
}

static void read_requirements(struct reader *reader, const struct node *node, const char *what)
{
	check_map(reader, node, what);
	for (size_t i = 0; i < node_count_pairs(node); i++) {
		const struct node *key = node_key(node, i);

		if (strcmp(key->text, "limits") == 0)
			read_requirements(reader, node_value(node, i), "'limits'");
		else if (!is_note(key))
			read_requirement(reader, key, node_value(node, i));
	}
}

void read_requires(struct reader *reader, const struct node *node)
{
	check_metadata_size(reader, node, "requires");
	reader->vector->requires = must(json_object());
	read_requirements(reader, node, "'requires'");
}
