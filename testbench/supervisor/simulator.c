#include "config.h"

#include "testbench/supervisor/simulator.h"

#include "testbench/coverage/kernel-coverage.h"
#include "testbench/finding/journal-read.h"
#include "testbench/sim/runtime/build.h"
#include "util/json.h"
#include "util/process-info.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *simulator_find_obstacle(void)
{
	if (access(compiler_get_path(), X_OK) == 0)
		return NULL;
#ifdef SIM_MISSING
	return SIM_MISSING;
#else
	return "clrig-sim-compiler is missing, as in a build without LLVM";
#endif
}

/* Other tracers, such as strace, would only see the process die of the trap. */
bool simulator_has_debugger(void)
{
	char *tracer = process_get_tracer_name();
	bool has = tracer && (strstr(tracer, "gdb") || strstr(tracer, "lldb"));

	free(tracer);
	return has;
}

bool simulator_is_debugged(const struct rig_settings *settings)
{
	return device_is_sim(settings->device) && !settings->is_sim_pass &&
	       simulator_has_debugger();
}

struct sim_settings simulator_get_settings(const struct rig_settings *settings, bool for_program)
{
	struct sim_settings sim = settings->sim;

	sim.for_debugger = simulator_is_debugged(settings);
	/* A program's timeout is for its whole run, and the kernel is to be stopped before that. */
	if (!settings->is_sim_pass)
		sim.timeout = sim.for_debugger ? 0 : settings->timeout / (for_program ? 2 : 1);
	return sim;
}

void simulator_enable(struct layer_clients *clients, const struct rig_settings *settings,
		      bool for_program)
{
	clients->direct_transfers = settings->is_sim_pass;
	clients->sim_mode = device_is_sim(settings->device) && !settings->second_device
				    ? SIM_MODE_ALWAYS
				    : SIM_MODE_ON_REQUEST;
	clients->sim_has_compiler = !simulator_find_obstacle();
	clients->sim = simulator_get_settings(settings, for_program);
}

/* Whoever judges the run reports a journal that cannot be read. */
static void list_unchecked(const char *path, struct report *report)
{
	char *error = NULL;
	struct journal *journal = journal_open(path, &error);
	struct journal_record record;

	while (journal && journal_next(journal, &record, &error) > 0) {
		const char *kernel =
			record.type == JOURNAL_UNCHECKED_KERNEL ? journal_take_text(&record) : NULL;
		const char *cause = kernel ? journal_take_text(&record) : NULL;

		if (cause)
			report_unchecked(report, "kernel%s%s on the simulator: %s",
					 *kernel ? " " : "s", kernel, cause);
	}
	journal_close(journal);
	free(error);
}

void simulator_collect(const char *journals, const char *kernel_file, struct sim_counts *counts,
		       struct report *report)
{
	struct control_block *control = control_block_map(journals, 0);
	char *error = NULL;

	if (!control)
		return;

	bool has_launched = control->sim_counts.launches;

	sim_counts_add(counts, &control->sim_counts);
	control_block_unmap(control);
	if (has_launched && simulator_find_obstacle()) {
		report_unchecked(report, "kernels: %s", simulator_find_obstacle());
		return;
	}

	char **paths = journal_folder_list(journals, &error);

	for (char **path = paths; path && *path; path++) {
		list_unchecked(*path, report);
		kernel_coverage_read(report_get_coverage(report), *path, kernel_file);
	}
	journal_folder_list_free(paths);
	free(error);
}

void simulator_add_section(json_t *counts, struct report *report)
{
	const json_t *before = report_get_section(report, "simulator");
	const char *key;
	json_t *count;

	if (!counts)
		return;

	json_t *sums = must(json_object());

	json_object_foreach(counts, key, count)
		json_object_set_new(sums, key,
				    json_integer(json_integer_value(count) +
						 json_integer_value(json_object_get(before, key))));

	uintmax_t launches = json_get_count(sums, "launches");
	char *text = text_format("simulator: %ju of %ju launch%s checked whole\n",
				 (uintmax_t)json_get_count(sums, "whole"), launches,
				 launches == 1 ? "" : "es");

	report_set_section(report, "simulator", sums, text);
	free(text);
}

void simulator_report(const struct sim_counts *counts, struct report *report)
{
	uint64_t whole =
		counts->launches - counts->unchecked - counts->passed_over - counts->sampled;

	if (!counts->launches)
		return;

	json_t *section = json_pack(
		"{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "launches", (json_int_t)counts->launches,
		"whole", (json_int_t)whole, "sampled", (json_int_t)counts->sampled, "passed_over",
		(json_int_t)counts->passed_over, "unchecked", (json_int_t)counts->unchecked,
		"sampled_groups", (json_int_t)counts->sampled_groups, "sampled_groups_checked",
		(json_int_t)counts->sampled_groups_checked);

	simulator_add_section(section, report);
	json_decref(section);
	if (counts->sampled)
		report_unchecked(
			report,
			"some work-groups of %ju large launch%s: the simulator checked %ju of their %ju; --device sim checks all",
			(uintmax_t)counts->sampled, counts->sampled == 1 ? "" : "es",
			(uintmax_t)counts->sampled_groups_checked,
			(uintmax_t)counts->sampled_groups);
	if (counts->passed_over)
		report_unchecked(
			report,
			"%ju repeated launch%s, past the simulator's budget; --device sim checks all",
			(uintmax_t)counts->passed_over, counts->passed_over == 1 ? "" : "es");
}
