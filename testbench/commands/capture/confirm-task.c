/*
 * In a worker: one replay of a captured vector. A device tends to do the same thing each time, so
 * some rounds provoke the differences that would make the vector a flaky test later.
 */
#include "config.h"

#include "testbench/commands/capture/captured-program.h"
#include "testbench/commands/capture/confirm.h"
#include "testbench/commands/capture/raw-bytes.h"
#include "testbench/worker/local-memory.h"
#include "testbench/worker/message.h"

#include <stdlib.h>
#include <string.h>

#define REVERSED_ROUND 1
#define POISONED_LOCAL_ROUND 2

/* Each work-item takes the place of the one opposite: the same launch, as if scheduled from the
 * other end. */
static const char reversal[] =
	"#define get_global_id(d) (2 * get_global_offset(d) + get_global_size(d) - 1 - get_global_id(d))\n"
	"#define get_local_id(d) (get_local_size(d) - 1 - get_local_id(d))\n"
	"#define get_group_id(d) (get_num_groups(d) - 1 - get_group_id(d))\n"
	"#line 1\n";

static bool has_even_groups(const struct clrig_launch *launch)
{
	for (size_t i = 0; i < launch->dimensions; i++) {
		if (launch->local[i] && launch->global[i] % launch->local[i])
			return false;
	}
	return true;
}

static bool can_reverse(const struct vector *vector)
{
	/* These know a work-item's place without asking the functions above. */
	static const char *const words[] = {
		"sub_group", "work_group_scan", "work_group_broadcast", "_linear_id",
		"asm",	     "enqueue_kernel"};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (program_mentions(&vector->program, words[i]))
			return false;
	}
	for (size_t i = 0; i < vector->n_steps; i++) {
		if (!has_even_groups(&clrig_job_get_step(vector->job, i)->launch))
			return false;
	}
	return vector->program.n_sources && vector->n_expectations;
}

/* Only wrong values count: a source that does not build with the macros has shown nothing. */
static void check_reversed(struct rig *rig, const struct vector *vector, struct findings *findings)
{
	size_t count = vector->program.n_sources;
	struct vector_source *sources = xmemdup(vector->program.sources, count * sizeof(*sources));
	struct vector reversed = *vector;
	struct findings found = {0};

	for (size_t i = 0; i < count; i++)
		sources[i].text = text_format("%s%s", reversal, sources[i].text);
	reversed.program.sources = sources;

	struct fixture *fixture = fixture_new(rig, &reversed);

	fixture_check(fixture, NULL, 0, NULL, &found);
	for (const struct finding *finding = found.items; finding < found.items + found.count;
	     finding++) {
		if (finding->rule == RULE_WRONG_OUTPUT)
			findings_append_blamed(findings, RULE_WORK_ITEM_ORDER, finding->blame,
					       "with the work-items in reverse, %s",
					       finding->message)
				->subject = xstrdup(finding->subject);
	}
	findings_clear(&found);
	fixture_free(fixture);
	for (size_t i = 0; i < count; i++)
		free(sources[i].text);
	free(sources);
}

static void run(struct task_run *task_run)
{
	const struct vector *vector = fixture_get_vector(task_run->fixture);
	struct rig *rig = fixture_get_rig(task_run->fixture);
	const struct confirm_options *options = task_run->options;

	if (options && options->tries_raw_bytes) {
		raw_bytes_try_next(task_run);
		return;
	}
	if (task_run->round == POISONED_LOCAL_ROUND)
		local_memory_poison(task_run->fixture, POISON_FIRST);
	fixture_check(task_run->fixture, NULL, task_run->round, NULL, &task_run->findings);
	if (task_run->round == REVERSED_ROUND && !task_run->findings.count && can_reverse(vector))
		check_reversed(rig, vector, &task_run->findings);
}

static MESSAGE_TYPE(confirm_options);

const struct task confirm_task = {
	.name = "confirm", .options_type = &confirm_options_type, .run = run};
