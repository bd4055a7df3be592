/* The worker's end of trial-runner.h. */
#include "config.h"

#include "testbench/commands/init/trial-runner.h"

#include "testbench/finding/kernel-findings.h"
#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/element.h"
#include "testbench/vector/device-info.h"
#include "testbench/vector/requires.h"
#include "testbench/worker/build-log.h"
#include "testbench/worker/fixture.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static MESSAGE_TYPE(clrig_parameter, MESSAGE_POINTER(clrig_parameter, name),
		    MESSAGE_POINTER(clrig_parameter, type));
static MESSAGE_TYPE(kernel_description, MESSAGE_POINTER(kernel_description, name),
		    MESSAGE_ARRAY(kernel_description, parameters, n_parameters, clrig_parameter));
static MESSAGE_TYPE(buffer_changes, MESSAGE_POINTER(buffer_changes, name),
		    MESSAGE_POINTER(buffer_changes, hash));
static MESSAGE_TYPE(stray, MESSAGE_POINTER(stray, name));
MESSAGE_TYPE(init_request, MESSAGE_POINTER(init_request, path));
MESSAGE_TYPE(init_reply, MESSAGE_POINTER(init_reply, trouble),
	     MESSAGE_ARRAY(init_reply, strays, n_strays, stray),
	     MESSAGE_POINTER(init_reply, extensions),
	     MESSAGE_ARRAY(init_reply, kernels, n_kernels, kernel_description),
	     MESSAGE_ARRAY(init_reply, buffers, n_buffers, buffer_changes));

/* The text may end up in a vector's comment, which has to be UTF-8. */
static void set_trouble(struct init_reply *reply, const char *text)
{
	json_t *valid = json_text(text);

	text_replace(&reply->trouble, "%s", json_string_value(valid));
	json_decref(valid);
}

static struct kernel_description describe_kernel(struct clrig_program *program, const char *name)
{
	struct kernel_description kernel = {.name = name};
	const struct clrig_kernel_info *info;

	if (clrig_program_get_kernel_info(program, name, &info) < 0)
		return kernel;
	kernel.has_parameters = info->parameters || !info->n_parameters;
	kernel.parameters = info->parameters;
	kernel.n_parameters = info->parameters ? info->n_parameters : 0;
	kernel.max_group_size = info->max_group_size;
	memcpy(kernel.required_group, info->required_group, sizeof(kernel.required_group));
	return kernel;
}

static void explain_failed_build(const struct built *built, const struct vector *vector)
{
	char *log = build_log_get(built->program, &vector->program);
	char *text =
		text_format("it does not build (%s)\n%s",
			    clrig_status_get_name(built->status) ?: "an unknown error", log ?: "");

	SERVICE_REPLY(init_reply, .trouble = text, .is_final = true);
	free(text);
	free(log);
}

static void describe_kernels(struct rig *rig, const struct vector *vector)
{
	struct clrig_device *device = rig_get_device(rig, 0);
	const struct built *built = programs_get(rig_get_programs(rig), device, &vector->program);

	if (built->status != 0) {
		explain_failed_build(built, vector);
		return;
	}

	char *names = xstrdup(clrig_program_get_kernel_names(built->program)), *rest = names;
	struct init_reply reply = {.extensions = device_extensions(device)};

	for (const char *name; (name = strsep(&rest, ";"));) {
		if (*name)
			*PUSH(reply.kernels, reply.n_kernels) =
				describe_kernel(built->program, name);
	}
	service_reply(&init_reply_type, &reply);
	free(reply.kernels);
	free(reply.extensions);
	free(names);
}

static bool is_changed(const struct array *before, const struct outcome *run, size_t buffer,
		       size_t index)
{
	struct array after = {before->type, .data = run->buffers[buffer].data};
	const char *now = element_at(&after, index);

	if (before->data)
		return memcmp(element_at(before, index), now, before->type->size) != 0;
	for (size_t i = 0; i < before->type->size; i++) {
		if ((unsigned char)now[i] != run->poison)
			return true;
	}
	return false;
}

/* @return how many of the element's floats are not finite */
static size_t add_magnitudes(double **magnitudes, size_t *count, const struct array *array,
			     size_t index)
{
	size_t n_not_finite = 0;

	for (size_t i = 0; i < array->type->n_leaves; i++) {
		const struct leaf *leaf = &array->type->leaves[i];
		double value =
			(double)scalar_get(leaf->scalar, element_at(array, index) + leaf->offset);

		if (scalar_is_float(leaf->scalar) && isnormal(value))
			*PUSH(*magnitudes, *count) = fabs(value);
		n_not_finite += !isfinite(value);
	}
	return n_not_finite;
}

static int order_doubles(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

/* Also says so if the runs disagree on this buffer. */
static void add_changes(struct init_reply *reply, const struct vector *vector,
			const struct outcome *runs, size_t buffer)
{
	const struct vector_buffer *declared = &vector->buffers[buffer];
	struct array first = declared->array, second = declared->array;
	struct buffer_changes *changes = PUSH(reply->buffers, reply->n_buffers);
	double *magnitudes = NULL;
	size_t n_magnitudes = 0;

	first.data = runs[0].buffers[buffer].data;
	second.data = runs[1].buffers[buffer].data;
	for (size_t i = 0; i < first.count; i++) {
		if (is_changed(&declared->array, &runs[0], buffer, i) ||
		    is_changed(&declared->array, &runs[1], buffer, i)) {
			changes->changed++;
			changes->reach = i + 1;
			reply->n_not_finite +=
				add_magnitudes(&magnitudes, &n_magnitudes, &first, i);
		}
	}
	if (n_magnitudes) {
		qsort(magnitudes, n_magnitudes, sizeof(*magnitudes), order_doubles);
		changes->magnitude = magnitudes[n_magnitudes / 2];
	}
	free(magnitudes);
	changes->name = declared->name;
	changes->hash = array_hash(&first);
	if (!compare_arrays("", NULL, &first, &second, NULL))
		text_replace(&reply->trouble, "%s differs from run to run", declared->name);
	if (runs[0].buffers[buffer].overrun.bytes || runs[1].buffers[buffer].overrun.bytes)
		reply->is_overrun = true;
}

/* The names are borrowed. */
static void add_strays(struct init_reply *reply, const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		if (finding->rule == RULE_OUT_OF_BOUNDS && finding->subject)
			PUSH(reply->strays, reply->n_strays)->name = finding->subject;
		add_strays(reply, &finding->related);
	}
}

static void explain_errors(struct init_reply *reply, const struct findings *findings)
{
	const struct finding *error = findings->items;

	while (error->severity != SEVERITY_ERROR)
		error++;

	char *text = finding_is_in_kernel(error) && error->where
			     ? text_format("%s: %s: %s", basename(error->where), error->kind,
					   error->message)
			     : xstrdup(error->message);

	set_trouble(reply, text);
	free(text);
}

static void add_side(struct sides *sides, uint64_t key, enum relation relation)
{
	uint64_t bit = feature_of_relation(key, relation) >> 3;

	sides->bits[bit / 64 % ARRAY_SIZE(sides->bits)] |= UINT64_C(1) << bit % 64;
}

static struct sides run_traced(const struct fixture *fixture, struct outcome *outcome)
{
	struct tracer *tracer = tracer_new();
	struct sides sides = {0};

	tracer_begin(tracer);
	fixture_run(fixture, NULL, POISON_FIRST, outcome);

	struct trace trace = tracer_end(tracer, fixture_get_vector(fixture));

	for (const struct compared *each = trace.compared; each < trace.compared + trace.n_compared;
	     each++) {
		if (each->relations & (1U << RELATION_BELOW | 1U << RELATION_JUST_BELOW))
			add_side(&sides, each->key, RELATION_BELOW);
		if (each->relations & (1U << RELATION_ABOVE | 1U << RELATION_JUST_ABOVE))
			add_side(&sides, each->key, RELATION_ABOVE);
		/* Two variables are equal by chance, which says nothing about their ranges. */
		if (each->n_equal && each->first.is_b_constant)
			add_side(&sides, each->key, RELATION_EQUAL);
	}
	trace_clear(&trace);
	tracer_free(tracer);
	return sides;
}

static void try_twice(struct rig *rig, const struct vector *vector, bool traces)
{
	struct fixture *fixture = fixture_new(rig, vector);
	struct findings findings = {0};
	struct outcome runs[2];
	struct sides sides = {0};

	if (traces)
		sides = run_traced(fixture, &runs[0]);
	else
		fixture_run(fixture, NULL, POISON_FIRST, &runs[0]);

	struct sim_counts simulated = runs[0].simulated;
	size_t n_runs = simulated.stopped ? 1 : 2;

	if (n_runs > 1)
		fixture_run(fixture, NULL, POISON_SECOND, &runs[1]);

	bool ran = n_runs > 1 && runs[0].has_data && runs[1].has_data;
	struct init_reply reply = {.is_final = !ran,
				   .is_simulated = simulated.launches && !simulated.unchecked,
				   .work = simulated.work,
				   .sides = sides};

	for (size_t i = 0; ran && i < vector->n_buffers; i++)
		add_changes(&reply, vector, runs, i);
	for (size_t i = 0; i < n_runs; i++) {
		score_outcome(vector, &runs[i], NULL, &findings);
		findings_merge(&findings, &runs[i].diagnostics);
		outcome_clear(&runs[i], vector);
	}
	findings_group_under_kernel(&findings);
	add_strays(&reply, &findings);
	reply.n_findings = findings.count;
	if (findings_have_error(&findings))
		explain_errors(&reply, &findings);
	service_reply(&init_reply_type, &reply);
	while (reply.n_buffers)
		free(reply.buffers[--reply.n_buffers].hash);
	free(reply.buffers);
	free(reply.strays);
	free(reply.trouble);
	findings_clear(&findings);
	fixture_free(fixture);
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const void *message)
{
	const struct init_request *request = message;
	char *trouble = NULL;
	struct vector *vector = trial_vector_load(request->path, &trouble);

	if (vector)
		trouble = requires_unmet(vector, rig_get_device(rig, 0), rig_is_sim(rig, 0));
	worker_shm_enter(worker_shm, request->run ? PHASE_RUN : PHASE_PREPARE);
	if (trouble || !vector)
		SERVICE_REPLY(init_reply, .trouble = trouble, .is_final = true);
	else if (request->run)
		try_twice(rig, vector, request->traces);
	else
		describe_kernels(rig, vector);
	vector_free(vector);
	free(trouble);
}

const struct service init_service = {.request_type = &init_request_type, .run = serve};
