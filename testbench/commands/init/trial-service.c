/* The worker's end of trial-runner.h. */
#include "config.h"

#include "testbench/commands/init/trial-runner.h"

#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/element.h"
#include "testbench/vector/device-info.h"
#include "testbench/vector/requires.h"
#include "testbench/worker/build-log.h"
#include "testbench/worker/fixture.h"
#include "testbench/worker/program-cache.h"
#include "util/json-path.h"

#include <stdlib.h>
#include <string.h>

static json_t *hopeless(const char *trouble)
{
	return json_pack("{s:o, s:b}", "trouble", json_text(trouble), "hopeless", true);
}

static json_t *describe_kernel(struct clrig_program *program, const char *name)
{
	const struct clrig_kernel_info *info;

	if (clrig_program_get_kernel_info(program, name, &info) < 0)
		return json_pack("{s:o}", "name", json_text(name));

	json_t *parameters = info->parameters || !info->n_parameters ? json_array() : NULL;
	const size_t *group = info->required_group;

	for (size_t i = 0; parameters && i < info->n_parameters; i++) {
		const struct clrig_parameter *parameter = &info->parameters[i];

		json_array_append_new(parameters, json_pack("{s:o, s:o, s:i, s:i, s:i}", "name",
							    json_text(parameter->name), "type",
							    json_text(parameter->type), "address",
							    (int)parameter->address, "access",
							    (int)parameter->access, "qualifiers",
							    (int)parameter->qualifiers));
	}
	return json_pack("{s:o, s:[i, i, i], s:i, s:o*}", "name", json_text(name), "group",
			 (int)group[0], (int)group[1], (int)group[2], "max_group",
			 (int)info->max_group_size, "parameters", parameters);
}

static json_t *explain_failed_build(const struct built *built, const struct vector *vector)
{
	char *log = build_log_get(built->program, &vector->program);
	char *text =
		text_format("it does not build (%s)\n%s",
			    clrig_status_get_name(built->status) ?: "an unknown error", log ?: "");
	json_t *answer = hopeless(text);

	free(text);
	free(log);
	return answer;
}

static json_t *describe_kernels(struct rig *rig, const struct vector *vector)
{
	struct clrig_device *device = rig_get_device(rig, 0);
	const struct built *built = programs_get(rig_get_programs(rig), device, &vector->program);

	if (built->status != 0)
		return explain_failed_build(built, vector);

	char *names = xstrdup(clrig_program_get_kernel_names(built->program)), *rest = names;
	char *extensions = device_extensions(device);
	json_t *kernels = json_array();

	for (const char *name; (name = strsep(&rest, ";"));) {
		if (*name)
			json_array_append_new(kernels, describe_kernel(built->program, name));
	}

	json_t *answer =
		json_pack("{s:o, s:o}", "kernels", kernels, "extensions", json_text(extensions));

	free(extensions);
	free(names);
	return answer;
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

/* Adds to "buffers", and says so if the runs disagree on this one. */
static void survey(json_t *answer, const struct vector *vector, const struct outcome *runs,
		   size_t buffer)
{
	const struct vector_buffer *declared = &vector->buffers[buffer];
	struct array first = declared->array, second = declared->array;
	json_int_t changed = 0, reach = 0;

	for (size_t i = 0; i < first.count; i++) {
		if (is_changed(&declared->array, &runs[0], buffer, i) ||
		    is_changed(&declared->array, &runs[1], buffer, i)) {
			changed++;
			reach = (json_int_t)i + 1;
		}
	}
	first.data = runs[0].buffers[buffer].data;
	second.data = runs[1].buffers[buffer].data;

	char *hash = array_hash(&first);

	json_object_set_new(
		json_object_get(answer, "buffers"), declared->name,
		json_pack("{s:I, s:I, s:s}", "changed", changed, "reach", reach, "hash", hash));
	if (!compare_arrays("", NULL, &first, &second, NULL))
		json_object_set_new(answer, "trouble",
				    json_sprintf("%s differs from run to run", declared->name));
	if (runs[0].buffers[buffer].overrun.bytes || runs[1].buffers[buffer].overrun.bytes)
		json_object_set_new(answer, "overrun", json_true());
	free(hash);
}

static json_t *try_twice(struct rig *rig, const struct vector *vector)
{
	struct fixture *fixture = fixture_new(rig, vector);
	struct findings findings = {0};
	struct outcome runs[2];

	fixture_run(fixture, NULL, POISON_FIRST, &runs[0]);
	fixture_run(fixture, NULL, POISON_SECOND, &runs[1]);

	bool ran = runs[0].has_data && runs[1].has_data;
	json_t *answer = json_pack("{s:{}, s:b}", "buffers", "hopeless", !ran);

	for (size_t i = 0; ran && i < vector->n_buffers; i++)
		survey(answer, vector, runs, i);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		score_outcome(vector, &runs[i], NULL, &findings);
		findings_merge(&findings, &runs[i].diagnostics);
		outcome_clear(&runs[i], vector);
	}
	if (findings_have_error(&findings))
		json_object_set_new(answer, "trouble", json_text(findings.items->message));
	findings_clear(&findings);
	fixture_free(fixture);
	return answer;
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const json_t *request)
{
	char *path = json_path_value(json_object_get(request, "draft")), *trouble = NULL;
	struct vector *vector = draft_load(path, &trouble);
	bool runs = json_is_true(json_object_get(request, "run"));

	if (vector)
		trouble = requires_unmet(vector, rig_get_device(rig, 0));
	worker_shm_enter(worker_shm, runs ? PHASE_RUN : PHASE_PREPARE);
	service_send(trouble || !vector ? hopeless(trouble)
		     : runs		? try_twice(rig, vector)
					: describe_kernels(rig, vector));
	vector_free(vector);
	free(trouble);
	free(path);
}

const struct service init_service = {.name = "init", .serve = serve};
