/* A document's top level, and the parts of it that are too small for a file of their own. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include <ctype.h>
#include <string.h>

#define JOB_KEYS "types|program|buffers|status|steps"

static json_t *scalar_to_json(const struct node *node)
{
	const char *text = node->text, *digits = text + (text[0] == '-');
	bool is_number = !node_is_quoted(node) && digits[0] >= '0' && digits[0] <= '9' &&
			 (digits[0] != '0' || digits[1] == '\0' || digits[1] == '.');
	int64_t integer;

	if (is_number && !digits[strspn(digits, "0123456789")] &&
	    !scalar_parse(SCALAR_LONG, text, &integer))
		return json_integer(integer);
	if (!node_is_quoted(node) && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
		return json_boolean(text[0] == 't');
	if (is_number) {
		char shortest[SCALAR_TEXT_SIZE];
		double real;

		/* A version such as 1.10 is no number, which shows in its not coming back. */
		if (!scalar_parse(SCALAR_DOUBLE, text, &real) &&
		    strcmp(scalar_format(SCALAR_DOUBLE, &real, shortest), text) == 0)
			return json_real(real);
	}
	return json_string(text);
}

static json_t *to_json(const struct node *node)
{
	json_t *json;

	if (node->kind == NODE_NULL)
		return json_null();
	if (node->kind == NODE_SCALAR)
		return scalar_to_json(node);
	json = must(node->kind == NODE_LIST ? json_array() : json_object());
	for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++)
		json_array_append_new(json, to_json(node->items[i]));
	for (size_t i = 0; node->kind == NODE_MAP && i < node_count_pairs(node); i++)
		json_object_set_new(json, node_key(node, i)->text, to_json(node_value(node, i)));
	return json;
}

static void read_origin(struct reader *reader, const struct node *node)
{
	check_metadata_size(reader, node, "origin");
	reader_spend(reader, node, node->weight);
	reader->vector->origin = to_json(node);
}

static void read_skip(struct reader *reader, const struct node *node)
{
	const char *reason = read_text(reader, node);
	unsigned int skips = true;

	if (keyword_find(keywords_truth, reason, &skips) || !reason[0])
		reason = "the vector says to skip it";
	if (skips)
		reader->vector->skip = xstrdup(reason);
}

static void read_model(struct reader *reader, const struct node *node)
{
	const char *command = read_text(reader, node);
	size_t length = strlen(command);

	/* Its folder is added as the last word, which must not land on a line of its own. */
	while (length && isspace((unsigned char)command[length - 1]))
		length--;
	if (!length)
		refuse(reader, node, "'model' needs a command");
	reader->vector->model = must(strndup(command, length));
}

/* Only `record` looks inside. */
static void read_recorded(struct reader *reader, const struct node *node)
{
	check_map(reader, node, "'recorded'");
}

static void read_pins(struct reader *reader, const struct node *node)
{
	for (size_t i = 0; i < list_count(node); i++)
		reader->vector->pins |= read_keyword(reader, list_item(node, i), keywords_pin);
}

static char *copy_text(struct reader *reader, const struct node *node, const char *otherwise)
{
	return xstrdup(node ? read_text(reader, node) : otherwise);
}

static void read_xfails(struct reader *reader, const struct node *list)
{
	struct vector *vector = reader->vector;

	for (size_t i = 0; i < list_count(list); i++) {
		const struct node *node = list_item(list, i);
		struct vector_xfail *xfail = PUSH(vector->xfails, vector->n_xfails);

		check_keys(reader, node, "'xfail'", "device kind reason");
		xfail->device = copy_text(reader, map_get(node, "device"), NULL);
		xfail->kind = copy_text(reader, map_get(node, "kind"), NULL);
		xfail->reason = copy_text(reader, map_get(node, "reason"), "a known failure");
	}
}

/* The keys that mean the same for a call and a job, and depend on no other. */
static const struct {
	const char *key;
	void (*read)(struct reader *reader, const struct node *node);
} annotations[] = {
	{"skip", read_skip},	     {"origin", read_origin}, {"requires", read_requires},
	{"pin", read_pins},	     {"xfail", read_xfails},  {"model", read_model},
	{"recorded", read_recorded},
};

static void check_top_keys(struct reader *reader, const struct node *root)
{
	char *keys =
		xstrdup("clrig name matrix call program types buffers status steps faults expect");

	for (size_t i = 0; i < ARRAY_SIZE(annotations); i++)
		text_append(&keys, " %s", annotations[i].key);
	check_keys(reader, root, "a vector", pool_own(&reader->pool, keys));
}

static void read_job(struct reader *reader, const struct node *root)
{
	check_job_status(reader, root, clrig_job_new(&reader->vector->job));
	if (map_get(root, "types"))
		read_types(reader, map_get(root, "types"));
	if (map_get(root, "buffers"))
		read_buffers(reader, map_get(root, "buffers"));
	if (map_get(root, "status"))
		read_status_word(reader, map_get(root, "status"));
	read_steps(reader, map_need(reader, root, "steps"));
	read_program(reader, map_need(reader, root, "program"));
}

static void read_stimulus(struct reader *reader, const struct node *root)
{
	const struct node *call = map_get(root, "call"), *job = map_find(root, JOB_KEYS);

	if (call && job)
		refuse(reader, job, "'call' goes with none of: program types buffers status steps");
	if (call)
		read_call(reader, call);
	else if (job)
		read_job(reader, root);
	else if (!reader->vector->skip)
		refuse(reader, root, "a vector needs a 'call', or a 'program' with 'steps'");
}

void check_version(struct reader *reader, const struct node *root)
{
	const struct node *version = map_get(root, "clrig");

	if (!version)
		refuse(reader, root, "this is not a vector: it lacks 'clrig: %d'", VECTOR_FORMAT);
	if (read_int(reader, version) != VECTOR_FORMAT)
		refuse(reader, version, "this clrig reads version %d of the format, not version %s",
		       VECTOR_FORMAT, version->text);
}

void read_document(struct reader *reader, const struct node *root)
{
	const struct node *expect = map_get(root, "expect");
	struct vector *vector = reader->vector;

	check_top_keys(reader, root);
	for (size_t i = 0; i < ARRAY_SIZE(annotations); i++)
		if (map_get(root, annotations[i].key))
			annotations[i].read(reader, map_get(root, annotations[i].key));
	read_stimulus(reader, root);
	read_faults(reader, map_get(root, "faults"));
	if (expect)
		read_expect(reader, expect, CLRIG_NONE);
	if (!vector->n_expectations && !vector->status_line && !vector->skip &&
	    !(reader->flags & LOAD_UNRECORDED))
		refuse(reader, expect ? expect : root,
		       "the vector checks nothing: 'expect' a status or a buffer, or run clrig record");
}
