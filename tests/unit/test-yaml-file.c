#include "config.h"

#include "testbench/vector/edit/yaml-file.h"
#include "tests/unit/suite.h"

#include <stdio.h>
#include <stdlib.h>

/* Each sets e.c.data to [7, 8] in the last document. */
static const struct {
	const char *before, *after;
} amendments[] = {
	{"a: 1 # one\n", "a: 1 # one\ne:\n  c: {data: [7, 8]}\n"},
	{"a: 1", "a: 1\ne:\n  c: {data: [7, 8]}"},
	{"a: 1\r\n\r\n# end\r\n", "a: 1\r\ne:\r\n  c: {data: [7, 8]}\r\n\r\n# end\r\n"},
	{"a: 1\r", "a: 1\re:\r  c: {data: [7, 8]}\r"},
	{"\xef\xbb\xbf# \xc3\xa9\xf0\x9f\x99\x82\ne: {c: {data: [1]}} # \xc3\xa9\n",
	 "\xef\xbb\xbf# \xc3\xa9\xf0\x9f\x99\x82\ne: {c: {data: [7, 8]}} # \xc3\xa9\n"},
	{"a:\n  - 1\n  # - 2\n# end\n", "a:\n  - 1\n  # - 2\ne:\n  c: {data: [7, 8]}\n# end\n"},
	{"a: |\n  x\n  # y\n", "a: |\n  x\n  # y\ne:\n  c: {data: [7, 8]}\n"},
	{"e: # later\nz: 1\n", "e: # later\n  c: {data: [7, 8]}\nz: 1\n"},
	{"e:\n    c:   # later\n", "e:\n    c: {data: [7, 8]}   # later\n"},
	{"e:\n    c:\n        t: 1\n    d: 2\n",
	 "e:\n    c:\n        t: 1\n        data: [7, 8]\n    d: 2\n"},
	{"e: {}\n", "e: {c: {data: [7, 8]}}\n"},
	{"e: {c}\n", "e: {c: {data: [7, 8]}}\n"},
	{"e: {c: , d: 1}\n", "e: {c: {data: [7, 8]}, d: 1}\n"},
	{"e: {c: {t: 1, }}\n", "e: {c: {t: 1, data: [7, 8], }}\n"},
	{"e: {c: {n: ${N}}}\n", "e: {c: {n: ${N}, data: [7, 8]}}\n"},
	{"{\"a\": 1}", "{\"a\": 1, e: {\n  c: {data: [7, 8]}}}"},
	{"e:\n  c:\n    data:\n    - 1\n    - 2\n    t: 1\n",
	 "e:\n  c:\n    data: [7, 8]\n    t: 1\n"},
	{"e:\n  c:\n    data: [1, # first\n      '#']\n",
	 "e:\n  c:\n    data:  # first\n      [7, 8]\n"},
	{"e:\n  c: &loose {t: 1}\n  d: *loose\n",
	 "e:\n  c: &loose {t: 1, data: [7, 8]}\n  d: {t: 1}\n"},
	{"x: &loose {t: 1}\ne: {c: *loose}\n", "x: &loose {t: 1}\ne: {c: {t: 1, data: [7, 8]}}\n"},
	{"x: &b {c: {t: 1}}\ne: {<<: *b}\n",
	 "x: &b {c: {t: 1}}\ne: {<<: *b, c: {t: 1, data: [7, 8]}}\n"},
	{"a: [\n---\ne: {}\n...\n", "a: [\n---\ne: {c: {data: [7, 8]}}\n...\n"},
};

static char *amend(const char *text, size_t *size)
{
	struct yaml_file yaml_file;
	struct node *data = node_new(NODE_LIST, STYLE_FLOW);

	yaml_file_parse(&yaml_file, text, *size);

	struct node *root = yaml_file.documents[yaml_file.n_documents - 1];
	struct node *e = yaml_file_open_mapping(root, root, "e", STYLE_BLOCK);

	node_append(data, node_plain("7"));
	node_append(data, node_plain("8"));
	yaml_file_set(root, yaml_file_open_mapping(root, e, "c", STYLE_FLOW), "data", data);

	char *amended = yaml_file_render(&yaml_file, size);

	yaml_file_clear(&yaml_file);
	return amended;
}

START_TEST(only_the_change_is_written)
{
	size_t size = strlen(amendments[_i].before);
	char *text = amend(amendments[_i].before, &size);

	ck_assert_str_eq(text, amendments[_i].after);
	free(text);
}
END_TEST

START_TEST(an_untouched_tree_gives_the_same_bytes)
{
	struct yaml_file yaml_file;
	size_t size;

	yaml_file_parse(&yaml_file, amendments[_i].before, strlen(amendments[_i].before));

	char *text = yaml_file_render(&yaml_file, &size);

	ck_assert_str_eq(text, amendments[_i].before);
	free(text);
	yaml_file_clear(&yaml_file);
}
END_TEST

START_TEST(utf16_stays_utf16)
{
	static const char before[] = "\xfe\xff\0e\0:\0 \0{\0}\0 \0#\0\xe9";
	static const char after[] = "\xfe\xff\0e\0:\0 \0{\0c\0:\0 \0{\0d\0a\0t\0a\0:\0 \0[\0"
				    "7\0,\0 \0"
				    "8\0]\0}\0}\0 \0#\0\xe9";
	size_t size = sizeof(before) - 1;
	char *text = amend(before, &size);

	ck_assert_uint_eq(size, sizeof(after) - 1);
	ck_assert_mem_eq(text, after, size);
	free(text);
}
END_TEST

START_TEST(keys_are_found_in_a_large_mapping_that_changes)
{
	struct node *mapping = node_new(NODE_MAP, STYLE_BLOCK);
	char key[16];

	for (int i = 0; i < 100; i++) {
		snprintf(key, sizeof(key), "k%d", i);
		ck_assert_ptr_null(node_get(mapping, key));
		node_add(mapping, key, node_plain("%d", i));
	}
	node_add_first(mapping, "first", node_plain("-1"));
	ck_assert_str_eq(node_get(mapping, "first")->text, "-1");
	node_rename(mapping, node_find(mapping, "k70"), "other");
	ck_assert_ptr_null(node_get(mapping, "k70"));
	ck_assert_str_eq(node_get(mapping, "other")->text, "70");
	ck_assert_str_eq(node_get(mapping, "k99")->text, "99");
	node_free(mapping);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, keys_are_found_in_a_large_mapping_that_changes);
	tcase_add_loop_test(tests, only_the_change_is_written, 0, ARRAY_SIZE(amendments));
	tcase_add_loop_test(tests, an_untouched_tree_gives_the_same_bytes, 0,
			    ARRAY_SIZE(amendments));
	tcase_add_test(tests, utf16_stays_utf16);
}
