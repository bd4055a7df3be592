#include "config.h"

#include "testbench/vector/edit/vector-write.h"

#include "testbench/protocol/fault-notation.h"
#include "testbench/vector/edit/describe.h"
#include "testbench/vector/edit/yaml-values.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 96

static struct node *json_node(json_t *json)
{
	struct node *node;
	const char *key;
	json_t *item;
	size_t index;

	switch (json_typeof(json)) {
	case JSON_OBJECT:
		node = node_new(NODE_MAP, STYLE_BLOCK);
		json_object_foreach(json, key, item)
			node_add(node, key, json_node(item));
		return node;
	case JSON_ARRAY:
		node = node_new(NODE_LIST, STYLE_FLOW);
		json_array_foreach(json, index, item)
			node_append(node, json_node(item));
		return node;
	case JSON_STRING:
		return node_string(json_string_value(json));
	case JSON_INTEGER:
		return node_plain("%" JSON_INTEGER_FORMAT, json_integer_value(json));
	case JSON_REAL:
		return values_element_node(type_of(SCALAR_DOUBLE, 1),
					   &(double){json_real_value(json)});
	case JSON_NULL:
		return node_plain("null");
	default:
		return node_plain(json_is_true(json) ? "true" : "false");
	}
}

static void add_text(struct node *mapping, const char *key, const char *text)
{
	if (text)
		node_add(mapping, key, node_string(text));
}

static void add_json(struct node *mapping, const char *key, json_t *json)
{
	if (json)
		node_add(mapping, key, json_node(json));
}

static void add_pins(struct store *store, struct node *root, unsigned int pins)
{
	struct node *list = node_add(root, "pin", node_new(NODE_LIST, STYLE_FLOW));

	for (; pins; pins &= pins - 1)
		node_append(list, describe_keyword(store, keywords_pin, pins & -pins));
}

static void add_xfails(struct node *root, const struct vector *vector)
{
	struct node *list = node_add(root, "xfail", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_xfails; i++) {
		struct node *xfail = node_append(list, node_new(NODE_MAP, STYLE_FLOW));

		add_text(xfail, "device", vector->xfails[i].device);
		add_text(xfail, "kind", vector->xfails[i].kind);
		add_text(xfail, "reason", vector->xfails[i].reason);
	}
}

static void add_faults(struct node *root, const struct fault_plan *plan)
{
	struct node *list = node_add(root, "faults", node_new(NODE_LIST, STYLE_BLOCK));

	for (size_t i = 0; i < plan->count; i++) {
		json_t *keys = fault_to_keys(&plan->faults[i]);

		node_append(list, json_node(keys))->style = STYLE_FLOW;
		json_decref(keys);
	}
}

static void add_expect(struct store *store, struct node *root, const struct vector *vector)
{
	struct node *expect = node_add(root, "expect", node_new(NODE_MAP, STYLE_BLOCK));
	struct node *buffers = describe_expectations(store, vector, CLRIG_NONE);

	node_add(expect, "status",
		 vector->any_failure ? node_plain("any_failure")
				     : values_status_node(vector->status));
	if (buffers)
		node_add(expect, "buffers", buffers);
}

static struct node *describe(struct store *store, const struct vector *vector)
{
	struct node *root = node_new(NODE_MAP, STYLE_BLOCK);

	node_add(root, "clrig", node_plain("%d", VECTOR_FORMAT));
	add_text(root, "name", vector->name);
	add_text(root, "skip", vector->skip);
	add_json(root, "origin", vector->origin);
	add_json(root, "requires", vector->requires);
	if (vector->pins)
		add_pins(store, root, vector->pins);
	if (vector->n_xfails)
		add_xfails(root, vector);
	if (vector->call) {
		describe_call(store, vector, root);
	} else if (vector->job) {
		describe_program(store, &vector->program, root);
		describe_types(vector, root);
		describe_buffers(store, vector, root);
		describe_steps(store, vector, root);
	}
	if (vector->faults)
		add_faults(root, vector->faults);
	if (vector->call || vector->job || vector->status_line)
		add_expect(store, root, vector);
	return root;
}

static void write_document(struct store *store, const struct node *root)
{
	const char *path = store->vector_path;
	char *text = node_emit(root, WIDTH);

	if (!text) {
		store_fail(store, EINVAL, "%s: a name or an option is not UTF-8", path);
		return;
	}
	text_append(&text, "\n");
	if (file_write(path, text, strlen(text)) < 0)
		store_fail(store, errno, "%s: %s", path, strerror(errno));
	free(text);
}

int vector_write(const char *path, const struct vector *vector, char **error)
{
	struct store store = {.vector_path = path};
	struct node *root = describe(&store, vector);

	if (!store.error)
		write_document(&store, root);
	node_free(root);
	if (!store.error)
		return 0;
	text_replace(error, "%s", store.error);
	free(store.error);
	errno = store.cause;
	return -1;
}
