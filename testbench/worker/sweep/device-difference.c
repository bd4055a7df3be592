#include "config.h"

#include "testbench/worker/sweep/device-difference.h"

#include "testbench/scoreboard/compare.h"
#include "testbench/worker/sweep/derived-vector.h"

#include <stdlib.h>

/* Compares what two runs hold for expectation @p index, under @p rules. */
static bool agree(const struct vector *vector, size_t index, const struct expectation *rules,
		  const struct outcome *first, const struct outcome *second,
		  struct difference *difference)
{
	struct array expected, actual;

	/* A length that is no length yet is compared as the buffer that holds it. */
	if (!outcome_get_array(first, vector, index, &expected) ||
	    !outcome_get_array(second, vector, index, &actual))
		return true;
	return compare_arrays(vector->buffers[rules->buffer].name, rules, &expected, &actual,
			      difference);
}

static struct finding *add_difference(const struct fixture *fixture, size_t device,
				      const char *when, int line, struct difference *difference,
				      struct findings *findings)
{
	const struct rig *rig = fixture_get_rig(fixture);
	const char *file = fixture_get_vector(fixture)->file;
	struct finding *finding = findings_append(
		findings, RULE_DEVICE_DIFFERENCE, "%s differs from %s %s: %s",
		clrig_device_get_name(rig_get_device(rig, device)),
		clrig_device_get_name(rig_get_device(rig, 0)), when, difference->message);

	finding->detail = xstrdup(difference->detail);
	finding->where = file ? text_format("%s:%d", file, line) : NULL;
	difference_clear(difference);
	return finding;
}

struct finding *device_difference_find_step(const struct fixture *fixture, size_t device,
					    struct findings *findings)
{
	const struct vector *original = fixture_get_vector(fixture);
	struct vector *vector = derive_watched(original);
	struct fixture *watched = fixture_new(fixture_get_rig(fixture), vector);
	struct finding *finding = NULL;
	struct outcome first, second;

	fixture_run(watched, NULL, POISON_FIRST, &first);
	fixture_run(watched, &(struct configuration){.device = device}, POISON_FIRST, &second);
	for (size_t i = 0;
	     !finding && first.has_data && second.has_data && i < vector->n_expectations; i++) {
		const struct expectation *rules = &vector->expectations[i];
		struct difference difference = {0};

		if (agree(vector, i, rules, &first, &second, &difference))
			continue;

		char *when = vector_step_label(vector, rules->step);

		text_replace(&when, "first after %s", when);
		finding = add_difference(fixture, device, when, vector->steps[rules->step].line,
					 &difference, findings);
		free(when);
	}
	outcome_clear(&second, vector);
	outcome_clear(&first, vector);
	fixture_free(watched);
	derive_free(vector, original);
	return finding;
}

void device_difference_check_equal(const struct fixture *fixture, const struct outcome *root,
				   const struct outcome *other, size_t device,
				   struct findings *findings)
{
	const struct vector *vector = fixture_get_vector(fixture);

	for (size_t i = 0; root->has_data && other->has_data && i < vector->n_expectations; i++) {
		struct expectation rules = vector->expectations[i];
		struct difference difference = {0};

		rules.tolerance = (struct tolerance){0};
		if (!agree(vector, i, &rules, root, other, &difference)) {
			add_difference(fixture, device, "within the vector's tolerance", rules.line,
				       &difference, findings);
			return;
		}
	}
}
