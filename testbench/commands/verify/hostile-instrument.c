#include "config.h"

#include "testbench/commands/verify/hostile-stage.h"

static const struct hostile_control *control;

void hostile_enlist(json_t *instruments, struct hostile_settings settings)
{
	json_object_set_new(instruments, hostile_instrument.name,
			    json_pack("{s:I, s:i, s:i}", "seed", (json_int_t)settings.seed,
				      "poison", settings.poison, "behaviours",
				      settings.behaviours));
}

static struct hostile_settings settings_from_json(const json_t *object)
{
	return (struct hostile_settings){
		(uint64_t)json_integer_value(json_object_get(object, "seed")),
		(unsigned int)json_integer_value(json_object_get(object, "poison")),
		(unsigned int)json_integer_value(json_object_get(object, "behaviours")),
	};
}

static void arm(const struct arming *arming)
{
	struct hostile_settings settings = settings_from_json(arming->settings);

	control = arming->control;
	if (arming->settings)
		control->arm(&settings);
}

static void before(const struct moment *moment)
{
	if (moment->n_loans)
		control->lend(moment->loans, moment->n_loans);
}

static void after(const struct moment *moment)
{
	if (moment->n_loans)
		control->reclaim(moment->step->status);
}

static void drain(void)
{
	control->drain();
}

static json_t *read_counts(void)
{
	struct hostile_counts counts = control->disarm();

	return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "held", (json_int_t)counts.held,
			 "reordered", (json_int_t)counts.reordered, "poisoned",
			 (json_int_t)counts.poisoned, "veiled", (json_int_t)counts.veiled, "cached",
			 (json_int_t)counts.cached, "shadowed", (json_int_t)counts.shadowed,
			 "compared", (json_int_t)counts.compared);
}

static char *program_setting(const json_t *object)
{
	struct hostile_settings settings = settings_from_json(object);

	return text_format(HOSTILE_ARMED_FORMAT, settings.seed, settings.poison,
			   settings.behaviours);
}

const struct instrument hostile_instrument = {
	.name = "hostile",
	.always = true,
	.worker_setting = HOSTILE_IDLE,
	.control_name = HOSTILE_CONTROL_NAME,
	.arm = arm,
	.before = before,
	.after = after,
	.drain = drain,
	.read = read_counts,
	.program_setting = program_setting,
};
