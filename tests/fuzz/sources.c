/* Text that clrig reads only in part: the YAML that `record` amends. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/vector/edit/yaml-file.h"

#include <stdlib.h>
#include <string.h>

static void amend(struct node *root)
{
	struct node *expect = yaml_file_open_mapping(root, root, "expect", STYLE_BLOCK);
	struct node *buffers = yaml_file_open_mapping(root, expect, "buffers", STYLE_BLOCK);

	yaml_file_set(root, expect, "status", node_plain("7"));
	yaml_file_set(root, buffers, "output", node_new(NODE_LIST, STYLE_FLOW));
}

void fuzz_amend(char *data, size_t size)
{
	struct yaml_file yaml_file;
	size_t new_size;

	yaml_file_parse(&yaml_file, data, size);

	char *text = yaml_file_render(&yaml_file, &new_size);

	REQUIRE(yaml_file.encoding || (new_size == size && memcmp(text, data, size) == 0), text);
	free(text);
	for (size_t i = 0; i < yaml_file.n_documents; i++) {
		if (node_find(yaml_file.documents[i], "clrig")) {
			fuzz_accepted = true;
			amend(yaml_file.documents[i]);
		}
	}
	free(yaml_file_render(&yaml_file, &new_size));
	yaml_file_clear(&yaml_file);
}
