#include "config.h"

#include "testbench/commands/verify/faults/fault-instrument.h"

#include "testbench/protocol/fault-notation.h"
#include "util/json-path.h"
#include "util/json.h"

#include <stdlib.h>

_Static_assert(sizeof(struct fault_notes) <= INSTRUMENT_NOTES_BYTES, "the notes do not fit");

static const struct faults_control *control;
static struct fault_notes *notes;
static const struct step *first_step;

void faults_enlist(json_t *instruments, const struct fault_plan *plan)
{
	char *faults = fault_plan_format(plan);

	json_object_set_new(instruments, faults_instrument.name,
			    json_pack("{s:s, s:o, s:I, s:f, s:I, s:I, s:b}", "faults", faults,
				      "status_kernel", json_text(plan->status_kernel), "status_arg",
				      (json_int_t)plan->status_arg, "rate", plan->rate, "seed",
				      (json_int_t)plan->seed, "patience",
				      (json_int_t)plan->patience, "survey", plan->survey));
	free(faults);
}

void faults_enlist_file(json_t *instruments, const char *path)
{
	json_object_set_new(instruments, faults_instrument.name,
			    json_pack("{s:o}", "sheet", json_path(path)));
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static void arm(const struct arming *arming)
{
	const json_t *settings = arming->settings;
	struct fault_plan plan = {
		.status_arg = (uint32_t)json_get_count(settings, "status_arg"),
		.rate = json_number_value(json_object_get(settings, "rate")),
		.seed = json_get_count(settings, "seed"),
		.patience = json_get_count(settings, "patience"),
		.survey = json_is_true(json_object_get(settings, "survey")),
		.in_library = true,
	};
	char *error = NULL;

	/* Damaged settings arm nothing, which then shows as faults that never fired. */
	if (fault_plan_parse(&plan, text_at(settings, "faults"), &error) < 0)
		plan.count = 0;
	free(error);
	snprintf(plan.status_kernel, sizeof(plan.status_kernel), "%s",
		 text_at(settings, "status_kernel"));
	control = arming->control;
	notes = arming->notes;
	notes->sheet.plan = plan;
	control->arm(&notes->sheet);
}

static void before(const struct moment *moment)
{
	struct fault_span *span;

	if (moment->step->kind == STEP_INIT)
		first_step = moment->step;
	span = &notes->steps[moment->step - first_step];
	span->before = span->after = notes->sheet.firings;
	notes->sheet.phase = moment->step->kind;
}

static void after(const struct moment *moment)
{
	notes->steps[moment->step - first_step].after = notes->sheet.firings;
	notes->sheet.streak = 0;
}

static json_t *disarm(void)
{
	control->arm(NULL);
	return NULL;
}

static char *program_setting(const json_t *settings)
{
	char *path = json_path_value(json_object_get(settings, "sheet"));
	char *setting = path ? text_format(FAULTS_VARIABLE "=%s", path) : xstrdup(FAULTS_IDLE);

	free(path);
	return setting;
}

const struct instrument faults_instrument = {
	.name = "faults",
	.worker_setting = FAULTS_IDLE,
	.control_name = FAULTS_CONTROL_NAME,
	.arm = arm,
	.before = before,
	.after = after,
	.read = disarm,
	.program_setting = program_setting,
};
