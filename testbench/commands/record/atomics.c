#include "config.h"

#include "testbench/commands/record/atomics.h"

#include "testbench/vector/source/call-graph.h"

#include <string.h>

static bool is_atomic(const char *word, void *context)
{
	static const char *const operations[] = {
		"add", "sub", "xchg", "inc",   "dec",	 "cmpxchg",  "min",	 "max",	      "and",
		"or",  "xor", "load", "store", "fetch_", "exchange", "compare_", "flag_test",
	};

	(void)context;
	if (!text_starts_with(word, "atomic_") && !text_starts_with(word, "atom_"))
		return false;
	word = strchr(word, '_') + 1;
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		if (text_starts_with(word, operations[i]))
			return true;
	}
	return false;
}

static void warn(struct findings *findings, const struct vector *vector, size_t step,
		 const char *atomic)
{
	const char *kernel = clrig_job_get_step(vector->job, step)->launch.kernel;
	struct finding *finding = findings_append(
		findings, RULE_ATOMICS,
		"kernel %s uses %.*s, so its output may differ on another device even if it is steady here",
		kernel, (int)identifier_length(atomic), atomic);

	finding->where = text_format("%s:%d", vector->file, vector->steps[step].line);
	finding->hint = xstrdup(
		"integer counts are safe; slots handed out by a counter need `order: any`, and float sums a `tolerance`");
}

void atomics_review(const struct vector *vector, struct findings *findings)
{
	struct call_graph graph = {0};

	call_graph_read_program(&graph, &vector->program);
	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);
		const char *atomic =
			step->kind == CLRIG_STEP_LAUNCH
				? call_graph_find(&graph, step->launch.kernel, is_atomic, NULL)
				: NULL;

		if (atomic) {
			warn(findings, vector, i, atomic);
			break;
		}
	}
	call_graph_clear(&graph);
}
