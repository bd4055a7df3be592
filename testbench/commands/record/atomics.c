#include "config.h"

#include "testbench/commands/record/atomics.h"

#include "testbench/vector/source/description.h"
#include "testbench/vector/source/include-scan.h"

#include <string.h>

static bool is_atomic(const char *word)
{
	static const char *const operations[] = {
		"add", "sub", "xchg", "inc",   "dec",	 "cmpxchg",  "min",	 "max",	      "and",
		"or",  "xor", "load", "store", "fetch_", "exchange", "compare_", "flag_test",
	};

	if (!text_starts_with(word, "atomic_") && !text_starts_with(word, "atom_"))
		return false;
	word = strchr(word, '_') + 1;
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		if (text_starts_with(word, operations[i]))
			return true;
	}
	return false;
}

static const char *find_atomic(const struct described_kernel *kernel)
{
	for (size_t i = 0; i < kernel->n_calls; i++)
		if (is_atomic(kernel->calls[i].name))
			return kernel->calls[i].name;
	return NULL;
}

/* @return NULL if the kernel has no atomics */
static struct finding *warn(struct findings *findings, const struct description *description,
			    const char *name)
{
	const struct described_kernel *kernel = description_find_kernel(description, name);
	const char *atomic = kernel ? find_atomic(kernel) : NULL;

	if (!kernel)
		return findings_append(
			findings, RULE_ATOMICS,
			"kernel %s may use atomics, so its output may differ on another device; clrig cannot tell: %s",
			name,
			description_get_cause(description) ?: "clang does not see that kernel");
	if (!atomic)
		return NULL;
	return findings_append(
		findings, RULE_ATOMICS,
		"kernel %s uses %s, so its output may differ on another device even if it is steady here",
		name, atomic);
}

void atomics_review(const struct vector *vector, struct findings *findings)
{
	if (!program_may_mention(&vector->program, "atom"))
		return;

	struct description *description = description_new(&vector->program, NULL);
	struct finding *finding = NULL;

	for (size_t i = 0; !finding && i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		if (step->kind == CLRIG_STEP_LAUNCH &&
		    (finding = warn(findings, description, step->launch.kernel))) {
			finding->where = text_format("%s:%d", vector->file, vector->steps[i].line);
			finding->hint = xstrdup(
				"integer counts are safe; slots handed out by a counter need `order: any`, and float sums a `tolerance`");
		}
	}
	description_free(description);
}
