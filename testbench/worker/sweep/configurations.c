#include "config.h"

#include "testbench/worker/sweep/configurations.h"

#include "testbench/worker/run-statistics.h"
#include "testbench/worker/sweep/derived-vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DELAYED_STEPS 64

/* A rule that gives each launch a work-group of up to so many items. */
static const struct policy {
	size_t items; /* 0 leaves it to the runtime */
	enum {
		SQUARE,
		ROW,
		COLUMN
	} shape;
} policies[] = {
	{1, SQUARE},  {2, ROW},	     {7, ROW},	      {8, COLUMN}, {16, SQUARE},
	{64, SQUARE}, {256, SQUARE}, {SIZE_MAX, ROW}, {0, SQUARE},
};

static struct sweep_case *add(struct sweep_cases *sweep_cases, const char *family, const char *hint,
			      char *name)
{
	struct sweep_case *sweep_case = PUSH(sweep_cases->items, sweep_cases->count);

	*sweep_case = (struct sweep_case){
		.name = name, .family = family, .hint = hint, .delayed = CLRIG_NONE};
	return sweep_case;
}

static size_t largest_divisor(size_t value, size_t limit, bool power_of_two)
{
	size_t divisor = limit < value ? limit : value;

	while (divisor > 1 && (value % divisor || (power_of_two && divisor & (divisor - 1))))
		divisor--;
	return divisor ? divisor : 1;
}

/* A local array is taken to hold an element for each work-item, or the vector's own group. */
static size_t limit_items(const struct clrig_launch *launch, const struct clrig_kernel_info *info)
{
	size_t limit = info->max_group_size, own = 1;

	for (unsigned int d = 0; d < launch->dimensions; d++)
		own *= launch->local[d];
	for (size_t i = 0; info->parameters && i < launch->n_args && i < info->n_parameters; i++) {
		if (launch->args[i].kind != CLRIG_ARG_LOCAL)
			continue;

		const char *pointer = info->parameters[i].type;
		char *name = text_format("%.*s", (int)strcspn(pointer, " *"), pointer);
		const struct type *type = type_find(name);
		size_t room = type ? launch->args[i].size / type->size : 1;

		if (room < limit && own < limit)
			limit = room > own ? room : own;
		free(name);
	}
	return limit;
}

struct chooser {
	const struct fixture *fixture;
	size_t device_limits[3];
	bool few_sizes;
};

static void choose_local(const struct chooser *chooser, const struct policy *policy,
			 const struct clrig_launch *launch, size_t local[3])
{
	const struct clrig_kernel_info *info = NULL;

	memcpy(local, launch->local, sizeof(launch->local));
	if (clrig_program_get_kernel_info(fixture_get_program(chooser->fixture), launch->kernel,
					  &info) < 0 ||
	    info->required_group[0])
		return;

	size_t limit = limit_items(launch, info),
	       left = policy->items < limit ? policy->items : limit;

	if (!policy->items) {
		if (limit == info->max_group_size && !chooser->few_sizes)
			memset(local, 0, sizeof(launch->local));
		return;
	}
	for (unsigned int i = 0; i < launch->dimensions; i++) {
		unsigned int d = policy->shape == COLUMN ? launch->dimensions - 1 - i : i;
		size_t share =
			policy->shape == SQUARE
				? (size_t)lround(pow((double)left, 1.0 / (launch->dimensions - i)))
				: left;

		if (share > chooser->device_limits[d])
			share = chooser->device_limits[d];
		local[d] = largest_divisor(launch->global[d], share, chooser->few_sizes);
		left /= local[d];
	}
}

/* Names the sizes of the job's launches, each once. */
static char *name_sizes(const struct vector *vector, const size_t (*local)[3])
{
	char *name = NULL;

	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);
		bool named = step->kind != CLRIG_STEP_LAUNCH;

		for (size_t k = 0; k < i && !named; k++)
			named = local[k][0] && memcmp(local[k], local[i], sizeof(*local)) == 0;
		if (named || !local[i][0])
			continue;
		text_append(&name, "%s%zu", name ? " and " : "local size ", local[i][0]);
		for (unsigned int d = 1; d < step->launch.dimensions; d++)
			text_append(&name, "x%zu", local[i][d]);
	}
	return name ? name : xstrdup("the runtime's choice of local size");
}

static bool is_new(const struct sweep_cases *sweep_cases, const struct vector *vector,
		   const size_t (*local)[3])
{
	bool differs = false;

	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		differs |= step->kind == CLRIG_STEP_LAUNCH &&
			   memcmp(step->launch.local, local[i], sizeof(*local)) != 0;
	}
	for (size_t i = 0; differs && i < sweep_cases->count; i++)
		differs = memcmp(sweep_cases->items[i].configuration.local, local,
				 vector->n_steps * sizeof(*local)) != 0;
	return differs;
}

static void list_local(struct sweep_cases *sweep_cases, const struct fixture *fixture,
		       cl_device_id device, bool few_sizes)
{
	const struct vector *vector = fixture_get_vector(fixture);
	struct chooser chooser = {fixture, {1, 1, 1}, few_sizes};

	clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(chooser.device_limits),
			chooser.device_limits, NULL);
	for (size_t p = 0; p < ARRAY_SIZE(policies); p++) {
		size_t(*local)[3] = xcalloc(vector->n_steps, sizeof(*local));

		for (size_t i = 0; i < vector->n_steps; i++) {
			const struct clrig_step *step = clrig_job_get_step(vector->job, i);

			if (step->kind == CLRIG_STEP_LAUNCH)
				choose_local(&chooser, &policies[p], &step->launch, local[i]);
		}
		if (!is_new(sweep_cases, vector, local)) {
			free(local);
			continue;
		}
		add(sweep_cases, "other work-group sizes",
		    "look for a missing barrier; if the kernel is meant for one work-group size, add `pin: [local]`",
		    name_sizes(vector, local))
			->configuration.local = local;
	}
}

static void list_queue(struct sweep_cases *sweep_cases, const struct vector *vector,
		       cl_device_id device)
{
	static const char hint[] =
		"look for a step that lacks an `after` edge to one whose buffers it shares";
	cl_command_queue_properties properties = 0;
	size_t delayed = 0;

	/*
	 * Real queues seldom take the one order that breaks a job, so first force each such order.
	 */
	for (size_t i = 0; i < vector->n_steps; i++) {
		if (!derive_can_delay(vector, i))
			continue;
		if (++delayed > MAX_DELAYED_STEPS) {
			run_statistics_add_unchecked(
				"late running of a job's unordered steps, beyond the first 64");
			break;
		}

		char *name = vector_step_label(vector, i);

		text_append(&name, " run as late as its edges allow");
		add(sweep_cases, "other orders of the steps", hint, name)->delayed = i;
	}
	clGetDeviceInfo(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, sizeof(properties), &properties,
			NULL);
	if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		add(sweep_cases, "an out-of-order queue", hint, xstrdup("an out-of-order queue"))
			->configuration.queue = CLRIG_QUEUE_OUT_OF_ORDER;
	else
		run_statistics_add_unchecked("out-of-order queues: the device has none");
	add(sweep_cases, "several queues", hint, xstrdup("several queues"))->configuration.queue =
		CLRIG_QUEUE_SEVERAL;
}

static void list_memory(struct sweep_cases *sweep_cases)
{
	static const char hint[] =
		"the job is the same, so look at the runtime, or at a kernel that depends on addresses";

	add(sweep_cases, "mapped buffers", hint, xstrdup("mapped buffers"))->configuration.memory =
		CLRIG_MEMORY_MAPPED;
	add(sweep_cases, "host-pointer buffers", hint, xstrdup("host-pointer buffers"))
		->configuration.memory = CLRIG_MEMORY_HOST;
}

void sweep_cases_list(struct sweep_cases *sweep_cases, const struct fixture *fixture,
		      unsigned int sweeps, bool few_sizes)
{
	struct rig *rig = fixture_get_rig(fixture);
	const struct vector *vector = fixture_get_vector(fixture);
	cl_device_id device = clrig_device_get_id(rig_get_device(rig, 0));

	*sweep_cases = (struct sweep_cases){0};
	rig_take_turn(rig, 0);
	if (sweeps & PIN_LOCAL)
		list_local(sweep_cases, fixture, device, few_sizes);
	if (sweeps & PIN_QUEUE)
		list_queue(sweep_cases, vector, device);
	if (sweeps & PIN_MEMORY)
		list_memory(sweep_cases);
	rig_end_turn(rig, 0);
}

void sweep_cases_clear(struct sweep_cases *sweep_cases)
{
	for (size_t i = 0; i < sweep_cases->count; i++) {
		free(sweep_cases->items[i].name);
		free((void *)sweep_cases->items[i].configuration.local);
	}
	free(sweep_cases->items);
}
