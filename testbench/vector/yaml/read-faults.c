/* The `faults` key. */
#include "config.h"

#include "testbench/protocol/fault-notation.h"
#include "testbench/vector/yaml/reader.h"

#include <stdlib.h>
#include <string.h>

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

void read_faults(struct reader *reader, const struct node *list)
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
