#include "config.h"

#include "testbench/scoreboard/vector-finding.h"

#include <stdlib.h>

struct finding *vector_finding_add(struct findings *findings, const struct vector *vector, int line,
				   const char *subject, enum rule rule, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = text_vformat(format, args);
	va_end(args);

	struct finding *finding = findings_append(findings, rule, "%s", message);

	if (rule_get(rule)->class == CLASS_SYMPTOM)
		finding->blame = vector->call ? BLAME_DRIVER : BLAME_FIRMWARE;
	line = line ? line : vector->line;
	if (vector->file)
		finding->where =
			line ? text_format("%s:%d", vector->file, line) : xstrdup(vector->file);
	finding->subject = xstrdup(subject);
	free(message);
	return finding;
}

/* Which argument of the step's last round holds what is called @p buffer afterwards. */
static size_t find_argument(const struct vector *vector, size_t index, size_t buffer)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, index);

	if (step->swaps && (buffer == step->swap[0] || buffer == step->swap[1]))
		buffer = buffer == step->swap[0] ? step->swap[1] : step->swap[0];
	for (size_t i = 0; step->kind == CLRIG_STEP_LAUNCH && i < step->launch.n_args; i++) {
		const struct clrig_arg *arg = &step->launch.args[i];

		if (arg->kind != CLRIG_ARG_BUFFER)
			continue;

		const struct clrig_buffer *passed = clrig_job_get_buffer(vector->job, arg->buffer);

		if (arg->buffer == buffer ||
		    (passed->kind == CLRIG_BUFFER_VIEW && passed->parent == buffer))
			return i;
	}
	return CLRIG_NONE;
}

/* The step's number in the program that it was captured from, or NULL. */
static const json_t *find_launch_number(const struct vector *vector, size_t step)
{
	const json_t *number = json_array_get(json_object_get(vector->origin, "launches"),
					      vector->steps[step].position - 1);

	if (!number && vector->n_steps == 1)
		number = json_object_get(vector->origin, "launch");
	return json_is_integer(number) ? number : NULL;
}

/* "step 2 (vadd), launch 4" */
static char *describe_step(const struct vector *vector, size_t step)
{
	const json_t *launch = find_launch_number(vector, step);
	char *text = vector_step_label(vector, step);

	if (launch)
		text_append(&text, ", launch %" JSON_INTEGER_FORMAT, json_integer_value(launch));
	return text;
}

static void add_step(struct finding *finding, const struct vector *vector,
		     const struct expectation *expectation)
{
	size_t argument = find_argument(vector, expectation->step, expectation->buffer);
	char *step = describe_step(vector, expectation->step);

	text_append(&finding->subject, " after %s", step);
	if (argument != CLRIG_NONE)
		text_append(&step, ", argument %zu", argument);
	text_replace(&finding->message, "after %s: %s", step, finding->message);
	free(step);
}

static void add_last_use(struct finding *finding, const struct vector *vector, size_t buffer)
{
	for (size_t i = vector->n_steps; i-- > 0;) {
		size_t argument = find_argument(vector, i, buffer);

		if (argument == CLRIG_NONE)
			continue;

		char *step = describe_step(vector, i);

		text_append(&finding->detail, "%s%s is argument %zu of %s",
			    finding->detail ? "\n" : "", vector->buffers[buffer].name, argument,
			    step);
		free(step);
		return;
	}
}

void vector_finding_add_step(struct finding *finding, const struct vector *vector,
			     const struct expectation *expectation)
{
	if (!vector->job)
		return;
	if (expectation->step == CLRIG_NONE)
		add_last_use(finding, vector, expectation->buffer);
	else
		add_step(finding, vector, expectation);
}
