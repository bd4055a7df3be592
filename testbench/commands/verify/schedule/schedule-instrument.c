#include "config.h"

#include "testbench/commands/verify/schedule/schedule-instrument.h"

#include "testbench/protocol/schedule-control.h"
#include "util/json-path.h"
#include "util/json.h"

#include <signal.h>
#include <stdlib.h>

_Static_assert(sizeof(struct sheet) <= INSTRUMENT_NOTES_BYTES, "the sheet must fit the notes");

static struct {
	const struct schedule_control *control;
	const struct sheet *sheet;
	unsigned int threads;
} armed;

json_t *switches_to_json(const struct switches *switches)
{
	json_t *array = must(json_array());

	for (size_t i = 0; i < switches->count; i++) {
		const struct task_switch *item = &switches->items[i];

		json_array_append_new(array,
				      json_pack("[iiiii]", item->at.thread, item->at.moves,
						item->at.device_moves, item->to, item->manner));
	}
	return array;
}

bool switches_from_json(struct switches *switches, json_t *array)
{
	if (!json_is_array(array) || json_array_size(array) > SHEET_MAX_SWITCHES)
		return false;
	switches->count = (uint32_t)json_array_size(array);
	for (size_t i = 0; i < switches->count; i++) {
		struct task_switch *item = &switches->items[i];

		if (json_unpack(json_array_get(array, i), "[iiiii!]", &item->at.thread,
				&item->at.moves, &item->at.device_moves, &item->to,
				&item->manner) < 0 ||
		    item->manner > MANNER_INLINE)
			return false;
	}
	return true;
}

json_t *schedule_settings(const struct schedule_plan *plan, const struct switches *switches)
{
	json_t *steer = must(json_array());

	for (size_t i = 0; i < SHEET_MAX_CYCLE; i++)
		json_array_append_new(steer, json_integer((json_int_t)plan->steer[i]));
	return must(json_pack("{s:i, s:I, s:i, s:i, s:i, s:i, s:b, s:b, s:o, s:o}", "strategy",
			      plan->strategy, "seed", (json_int_t)plan->seed, "horizon",
			      plan->horizon, "patience", plan->patience, "grace_ms", plan->grace_ms,
			      "stall_ms", plan->stall_ms, "is_light", plan->is_light, "debugged",
			      plan->debugged, "steer", steer, "switches",
			      switches_to_json(switches)));
}

static void read_settings(struct sheet *sheet, const json_t *settings)
{
	const json_t *steer = json_object_get(settings, "steer");

	sheet->plan = (struct schedule_plan){
		.strategy = (enum strategy)json_get_count(settings, "strategy"),
		.seed = json_get_count(settings, "seed"),
		.horizon = (uint32_t)json_get_count(settings, "horizon"),
		.patience = (uint32_t)json_get_count(settings, "patience"),
		.grace_ms = (uint32_t)json_get_count(settings, "grace_ms"),
		.stall_ms = (uint32_t)json_get_count(settings, "stall_ms"),
		.is_light = json_is_true(json_object_get(settings, "is_light")),
		.debugged = json_is_true(json_object_get(settings, "debugged")),
	};
	for (size_t i = 0; i < SHEET_MAX_CYCLE; i++)
		sheet->plan.steer[i] = (uint64_t)json_integer_value(json_array_get(steer, i));
	switches_from_json(&sheet->to_replay, json_object_get(settings, "switches"));
}

/* Every thread is still where it got stuck, which is what a debugger is there to show. */
static void give_up(void)
{
	if (armed.sheet->plan.debugged)
		raise(SIGTRAP);
	instrument_cut_short();
}

static void arm(const struct arming *arming)
{
	read_settings(arming->notes, arming->settings);
	armed.control = arming->control;
	armed.sheet = arming->notes;
	armed.threads = arming->scenario->threads;
	armed.control->begin(arming->notes, give_up);
}

static void thread_begin(const struct step *first)
{
	if (first->kind == STEP_REQUEST)
		armed.control->join_wave(first->thread + 1, first->thread, armed.threads);
	else
		armed.control->join_wave(first->kind == STEP_BEFORE ? BEFORE_TASK : AFTER_TASK, 0,
					 1);
}

static void before(const struct moment *moment)
{
	enum step_kind kind = moment->step->kind;

	armed.control->pass(kind == STEP_INIT	    ? "the set-up"
			    : kind == STEP_SHUTDOWN ? "the shutdown"
						    : "a request");
}

static void drain(void)
{
	armed.control->drain();
}

static json_t *disarm(void)
{
	armed.control->end();
	return NULL;
}

json_t *schedule_program_settings(const char *path)
{
	return must(json_pack("{s:o}", "sheet", json_path(path)));
}

static char *program_setting(const json_t *settings)
{
	char *path = json_path_value(json_object_get(settings, "sheet"));
	char *setting = text_format(SCHEDULE_VARIABLE "=%s", path);

	free(path);
	return setting;
}

const struct instrument schedule_instrument = {
	.name = "schedule",
	.worker_setting = SCHEDULE_IDLE,
	.control_name = SCHEDULE_CONTROL_NAME,
	.arm = arm,
	.thread_begin = thread_begin,
	.before = before,
	.drain = drain,
	.read = disarm,
	.program_setting = program_setting,
};
