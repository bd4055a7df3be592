#include "config.h"

#include "testbench/commands/stress/rerun-command.h"

#include "util/install-paths.h"

static void append_shape(char **command, const struct traffic_shape *shape)
{
	text_append(command, " --threads %u", shape->threads);
	if (shape->requests)
		text_append(command, " --requests %ju", (uintmax_t)shape->requests);
	if (shape->duration > 0)
		text_append(command, " --duration %.9g", shape->duration);
	if (shape->rate > 0)
		text_append(command, " --rate %.9g", shape->rate);
	if (shape->burst > 1)
		text_append(command, " --burst %ju", (uintmax_t)shape->burst);
	if (shape->churn)
		text_append(command, " --churn %ju", (uintmax_t)shape->churn);
	if (shape->cycles > 1)
		text_append(command, " --cycles %ju", (uintmax_t)shape->cycles);
}

char *rerun_command_stress(const struct stress_settings *settings)
{
	struct size_range sizes = settings->sizes;
	char *command = install_path_command("stress");

	for (size_t i = 0; i < settings->n_paths; i++)
		text_append_path(&command, settings->paths[i]);
	for (size_t i = 0; i < settings->n_workloads; i++)
		text_append_option(&command, "--workload", settings->workloads[i]->name);
	text_append_options(&command, "--filter", settings->filters);
	text_append_option(&command, "--harness", settings->rig.harness);
	if (settings->rig.harness)
		rig_settings_append_sources(&settings->rig, &command);
	if (settings->only)
		text_append(&command, " --only %u:%ju", settings->only->thread,
			    (uintmax_t)settings->only->index);
	else
		append_shape(&command, &settings->shape);
	if (sizes.min != DEFAULT_SIZES.min || sizes.max != DEFAULT_SIZES.max)
		text_append(&command, " --size %zu..%zu", sizes.min, sizes.max);
	if (settings->fault_rate > 0)
		text_append(&command, " --fault-rate %.9g", settings->fault_rate);
	text_append(&command, " --seed %ju", (uintmax_t)settings->seed);
	shard_append(settings->rig.shard, &command);
	rig_settings_append(&settings->rig, &command);
	if (settings->strict)
		text_append_word(&command, "--strict");
	return command;
}

char *rerun_command_replay(const struct reproducer *reproducer, const char *file, const char *name)
{
	struct rig_settings rig = reproducer->source_list->rig;
	char *command = install_path_command("replay");

	text_append_path(&command, file);
	text_append_option(&command, "--filter", name);
	text_append(&command, " --threads %u --repeat %zu --seed %ju", reproducer->threads,
		    reproducer->repeat, (uintmax_t)reproducer->seed);
	if (!reproducer->source->needs_driver)
		rig.driver = rig.firmware = rig.cflags = NULL;
	rig_settings_append(&rig, &command);
	return command;
}
