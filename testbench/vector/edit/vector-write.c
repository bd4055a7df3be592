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

static struct ynode *json_node(json_t *json)
{
	struct ynode *node;
	const char *key;
	json_t *item;
	size_t index;

	switch (json_typeof(json)) {
	case JSON_OBJECT:
		node = ynode_new(YNODE_MAPPING, STYLE_BLOCK);
		json_object_foreach(json, key, item)
			ynode_add(node, key, json_node(item));
		return node;
	case JSON_ARRAY:
		node = ynode_new(YNODE_SEQUENCE, STYLE_FLOW);
		json_array_foreach(json, index, item)
			ynode_append(node, json_node(item));
		return node;
	case JSON_STRING:
		return ynode_string(json_string_value(json));
	case JSON_INTEGER:
		return ynode_plain("%" JSON_INTEGER_FORMAT, json_integer_value(json));
	case JSON_REAL:
		return values_element_node(type_of(SCALAR_DOUBLE, 1),
					   &(double){json_real_value(json)});
	case JSON_NULL:
		return ynode_plain("null");
	default:
		return ynode_plain(json_is_true(json) ? "true" : "false");
	}
}

static void add_text(struct ynode *mapping, const char *key, const char *text)
{
	if (text)
		ynode_add(mapping, key, ynode_string(text));
}

static void add_json(struct ynode *mapping, const char *key, json_t *json)
{
	if (json)
		ynode_add(mapping, key, json_node(json));
}

static void add_pins(struct store *store, struct ynode *root, unsigned int pins)
{
	struct ynode *list = ynode_add(root, "pin", ynode_new(YNODE_SEQUENCE, STYLE_FLOW));

	for (; pins; pins &= pins - 1)
		ynode_append(list, describe_keyword(store, keywords_pin, pins & -pins));
}

static void add_xfails(struct ynode *root, const struct vector *vector)
{
	struct ynode *list = ynode_add(root, "xfail", ynode_new(YNODE_SEQUENCE, STYLE_BLOCK));

	for (size_t i = 0; i < vector->n_xfails; i++) {
		struct ynode *xfail = ynode_append(list, ynode_new(YNODE_MAPPING, STYLE_FLOW));

		add_text(xfail, "device", vector->xfails[i].device);
		add_text(xfail, "kind", vector->xfails[i].kind);
		add_text(xfail, "reason", vector->xfails[i].reason);
	}
}

static void add_faults(struct ynode *root, const struct fault_plan *plan)
{
	struct ynode *list = ynode_add(root, "faults", ynode_new(YNODE_SEQUENCE, STYLE_BLOCK));

	for (size_t i = 0; i < plan->count; i++) {
		json_t *keys = fault_to_keys(&plan->faults[i]);

		ynode_append(list, json_node(keys))->style = STYLE_FLOW;
		json_decref(keys);
	}
}

static void add_expect(struct store *store, struct ynode *root, const struct vector *vector)
{
	struct ynode *expect = ynode_add(root, "expect", ynode_new(YNODE_MAPPING, STYLE_BLOCK));
	struct ynode *buffers = describe_expectations(store, vector, CLRIG_NONE);

	ynode_add(expect, "status",
		  vector->any_failure ? ynode_plain("any_failure")
				      : values_status_node(vector->status));
	if (buffers)
		ynode_add(expect, "buffers", buffers);
}

static struct ynode *describe(struct store *store, const struct vector *vector)
{
	struct ynode *root = ynode_new(YNODE_MAPPING, STYLE_BLOCK);

	ynode_add(root, "clrig", ynode_plain("%d", VECTOR_FORMAT));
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

static void write_document(struct store *store, const struct ynode *root)
{
	const char *path = store->vector_path;
	char *text = ynode_emit(root, WIDTH);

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
	struct ynode *root = describe(&store, vector);

	if (!store.error)
		write_document(&store, root);
	ynode_free(root);
	if (!store.error)
		return 0;
	text_replace(error, "%s", store.error);
	free(store.error);
	errno = store.cause;
	return -1;
}
