/* A document's top level, and the parts of it that are too small for a file of their own. */
#include "config.h"

#include "testbench/protocol/fault-notation.h"
#include "testbench/vector/requires.h"
#include "testbench/vector/yaml/reader.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define JOB_KEYS "types|program|buffers|pointers|status|steps"

static void read_fault(struct reader *reader, const struct node *node, struct fault *fault)
{
	const char *bad_key;
	char *error = NULL;

	check_keys(reader, node, "a fault", FAULT_KEYS);
	for (size_t i = 0; i < node_count_pairs(node); i++)
		if (!is_note(node_key(node, i)))
			read_text(reader, node_value(node, i));

	/* Nothing is refused from here until the object has been released. */
	json_t *keys = json_object();

	for (size_t i = 0; i < node_count_pairs(node); i++)
		if (!is_note(node_key(node, i)))
			json_object_set_new(keys, node_key(node, i)->text,
					    json_string(node_value(node, i)->text));

	int rc = fault_from_keys(fault, keys, &bad_key, &error);

	json_decref(keys);
	if (rc < 0)
		refuse(reader, bad_key ? map_find(node, bad_key) : node, "%s",
		       (char *)pool_own(&reader->pool, error));
}

/* The first launch that is handed the job's status word stands for the firmware. */
static void find_status_word(struct reader *reader, const struct node *node)
{
	const struct vector *vector = reader->vector;
	struct fault_plan *plan = vector->faults;
	size_t word = clrig_job_get_status_word(vector->job, NULL);

	for (size_t i = 0; word != CLRIG_NONE && i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);
		const struct clrig_launch *launch = &step->launch;

		for (uint32_t k = 0; step->kind == CLRIG_STEP_LAUNCH && k < launch->n_args; k++) {
			if (launch->args[k].kind != CLRIG_ARG_BUFFER ||
			    launch->args[k].buffer != word)
				continue;
			snprintf(plan->status_kernel, sizeof(plan->status_kernel), "%s",
				 launch->kernel);
			plan->status_arg = k;
			return;
		}
	}
	refuse(reader, node, "this fault needs a 'status' word, and a kernel that is given it");
}

static void read_faults(struct reader *reader, const struct node *list)
{
	struct vector *vector = reader->vector;

	if (!list_count(list))
		return;
	if (list_count(list) > FAULTS_MAX)
		refuse(reader, list, "a vector can have at most %d faults", FAULTS_MAX);
	vector->faults = xcalloc(1, sizeof(*vector->faults));
	vector->faults_line = list->line;
	for (size_t i = 0; i < list_count(list); i++) {
		struct fault *fault = &vector->faults->faults[vector->faults->count++];

		read_fault(reader, list_item(list, i), fault);
		if (vector->job && (fault->kind == FAULT_BUSY || fault->kind == FAULT_FIRMWARE))
			find_status_word(reader, list_item(list, i));
	}
}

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

static void read_requires(struct reader *reader, const struct node *node)
{
	check_metadata_size(reader, node, "requires");
	reader->vector->requires = must(json_object());
	read_requirements(reader, node, "'requires'");
}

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
	char *keys = xstrdup(
		"clrig name matrix vary call program types buffers pointers status steps faults expect");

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
	read_pointers(reader, map_get(root, "pointers"));
	if (map_get(root, "status"))
		read_status_word(reader, map_get(root, "status"));
	read_steps(reader, map_need(reader, root, "steps"));
	read_program(reader, map_need(reader, root, "program"));
}

static void read_stimulus(struct reader *reader, const struct node *root)
{
	const struct node *call = map_get(root, "call"), *job = map_find(root, JOB_KEYS);

	if (call && job)
		refuse(reader, job,
		       "'call' goes with none of: program types buffers pointers status steps");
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

static bool has_work_for_model(const struct vector *vector)
{
	bool has_work = !vector->n_expectations && !vector->status_line;

	for (size_t i = 0; i < vector->n_buffers; i++)
		has_work |= vector->buffers[i].random != NULL;
	for (size_t i = 0; i < vector->n_expectations; i++)
		has_work |= !vector->expectations[i].values.data && !vector->expectations[i].hash;
	return has_work;
}

void read_document(struct reader *reader, const struct node *root)
{
	const struct node *expect = map_get(root, "expect");
	struct vector *vector = reader->vector;

	check_top_keys(reader, root);
	for (size_t i = 0; i < ARRAY_SIZE(annotations); i++)
		if (map_get(root, annotations[i].key))
			annotations[i].read(reader, map_get(root, annotations[i].key));
	reader->leaves_random = reader->choose != NULL;
	read_stimulus(reader, root);
	reader->leaves_random = false;
	if (reader->flags & LOAD_DRAWN && (vector->varies || vector->model))
		reader->flags |= LOAD_UNRECORDED;
	read_faults(reader, map_get(root, "faults"));
	if (expect)
		read_expect(reader, expect, CLRIG_NONE);
	vector->is_drawn = reader->flags & LOAD_DRAWN &&
			   (vector->varies || (vector->model && has_work_for_model(vector)));
	if (!vector->n_expectations && !vector->status_line && !vector->skip &&
	    !(reader->flags & LOAD_UNRECORDED))
		refuse(reader, expect ? expect : root,
		       "the vector checks nothing: 'expect' a status or a buffer, or run clrig record%s",
		       vector->varies ? " or clrig stress" : "");
}
