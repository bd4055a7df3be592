#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/finding/finding-set.h"
#include "testbench/finding/ownership.h"
#include "testbench/protocol/control-block.h"
#include "testbench/report/describe.h"
#include "testbench/supervisor/program-device.h"
#include "testbench/supervisor/program/program-end.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct session {
	char **command;
	const char *suppressions_path;
	bool probe;
	double timeout; /* 0 for none */
	uint64_t expected_status;
	bool report_takes_stdout;
	struct rig_settings settings; /* for the device */

	struct program_device *device;
	struct suppressions *suppressions;
	struct report *report;
	struct result *result;
};

static char *rerun_command(const struct session *session)
{
	char *command = install_path_command("monitor");

	text_append_option(&command, "--device", session->settings.device);
	if (session->settings.sim.sub_group_size)
		text_append(&command, " --sub-group-size %u", session->settings.sim.sub_group_size);
	if (device_is_sim(session->settings.device))
		text_append(&command, " --seed %ju", (uintmax_t)session->settings.sim.seed);
	if (session->probe)
		text_append_word(&command, "--probe");
	if (session->timeout > 0)
		text_append(&command, " --timeout %g", session->timeout);
	if (session->expected_status)
		text_append(&command, " --expect-exit %ju", (uintmax_t)session->expected_status);
	text_append_options(&command, "--code", ownership_get_code());
	if (session->suppressions_path) {
		text_append_word(&command, "--suppressions");
		text_append_word(&command, session->suppressions_path);
	}
	text_append_word(&command, "--");
	for (char **word = session->command; *word; word++)
		text_append_word(&command, *word);
	return command;
}

static void describe_program(const struct session *session, const struct program_outcome *outcome,
			     uint64_t calls, struct findings *evidence)
{
	char *how = program_describe_end(outcome);
	char *text = text_format("%s made %ju OpenCL call%s and %s\n", session->command[0],
				 (uintmax_t)calls, text_plural(calls), how);
	struct findings refused = {0};

	findings_take(evidence, RULE_OPENCL_ERROR, &refused);
	describe_findings(&refused);
	if (refused.count)
		text_append(&text, "OpenCL refused calls in %zu place%s, which --json lists\n",
			    refused.count, text_plural(refused.count));
	report_set_section(session->report, "program",
			   json_pack("{s:i, s:i, s:I, s:o}", "status", outcome->exit_status,
				     "signal", outcome->signal, "calls", (json_int_t)calls,
				     "refused", findings_to_json(&refused)),
			   text);
	findings_clear(&refused);
	free(text);
	free(how);
}

static void list_unchecked(const struct program_run *run, struct watch_totals totals,
			   struct report *report)
{
	if (!totals.calls)
		report_unchecked(report, "everything, since no OpenCL call was seen in %s",
				 run->name);
	else if (!totals.commands)
		report_unchecked(report, "kernels and transfers, since %s enqueued none",
				 run->name);
	if (totals.unfinished)
		report_unchecked(report, UNCHECKED_LEAKS);
	program_end_list_unchecked(run, report);
	watch_report(run->watch, report);
}

static void add_findings(const struct session *session, struct findings *findings)
{
	struct finding_set *set = finding_set_new();
	char *rerun = rerun_command(session);

	finding_set_add(set, &(struct finding_run){.rerun = rerun}, findings);
	finding_set_close(set, &session->result->findings);
	free(rerun);
}

static void judge(struct session *session, struct program_run *run)
{
	struct result *result = session->result;
	struct findings findings = {0}, evidence = {0}, ending = {0}, complaints = {0};
	char *cause = NULL;
	enum program_end end = program_end_find(run, &ending, &cause);
	struct watch_totals totals = watch_get_totals(run->watch);

	watch_take(run->watch, WATCH_EVERY_SCENARIO, &findings, &evidence);
	findings_take(&evidence, RULE_CLEARED_HAZARD, NULL);
	program_device_collect(session->device, run->name, run->setup->folder, NULL, &complaints,
			       session->report);
	findings_take(&complaints, RULE_UNSUPPORTED, NULL);
	suppressions_apply(session->suppressions, &complaints);
	findings_merge(&findings, &complaints);
	/* A test that finds that it cannot run may leave its objects to the end of the process. */
	if (end == PROGRAM_SKIPPED)
		findings_set_severity(&findings, RULE_LEAK, SEVERITY_WARNING);
	program_end_judge(run, end, &ending, session->suppressions, result);
	for (size_t i = 0; i < ending.count; i++)
		watch_attach_evidence(&ending.items[i], &evidence);
	findings_merge(&findings, &ending);
	add_findings(session, &findings);
	if (cause)
		result_set_trouble(result, TROUBLE_MACHINE, "%s", cause);
	else if (!totals.calls && end != PROGRAM_SKIPPED && end != PROGRAM_INTERRUPTED &&
		 !findings_have_error(&result->findings))
		result_set_trouble(result, TROUBLE_MACHINE, "no OpenCL call was seen in %s",
				   run->name);
	describe_program(session, &run->outcome, totals.calls, &evidence);
	list_unchecked(run, totals, session->report);
	if (end == PROGRAM_INTERRUPTED)
		report_set_interrupted(session->report, run->outcome.interrupted);
	else if (end == PROGRAM_CRASHED || end == PROGRAM_TIMED_OUT)
		timeline_note_crash(0);
	timeline_report(session->report, run->setup->folder);
	findings_clear(&evidence);
	free(cause);
}

/* A journal that cannot be read fails again in judge(), which reports it. */
static bool is_stuck(int pid, void *watch)
{
	char *error = NULL;
	bool stuck = watch_read(watch, &error) == 0 && watch_is_all_blocked(watch);

	(void)pid;
	free(error);
	return stuck;
}

static void monitor_in(struct session *session, const char *folder)
{
	struct control_block *control = control_block_map(folder, CONTROL_BLOCK_SIZE(clients));

	if (!control) {
		result_set_trouble(session->result, TROUBLE_MACHINE, "%s: %s", folder,
				   strerror(errno));
		return;
	}
	control->clients =
		(struct layer_clients){.monitor = true,
				       .probe = session->probe,
				       .serialises = program_device_is_oclgrind(session->device)};
	if (device_is_sim(session->settings.device))
		simulator_enable(&control->clients, &session->settings, true);
	control_block_unmap(control);

	struct watch *watch = watch_new(folder, session->suppressions);
	const struct layer_setup setup = {.folder = folder,
					  .preload = true,
					  .wants_sources = device_is_sim(session->settings.device),
					  .only_device =
						  program_device_get_identity(session->device),
					  .quiet_stdout = session->report_takes_stdout,
					  .is_stuck = is_stuck,
					  .context = watch};
	struct program_run run = {session->command[0], &setup, .watch = watch,
				  .expected_status = (int)session->expected_status};
	char *error = NULL;
	enum launch_result ran = simulator_is_debugged(&session->settings)
					 ? program_become(&setup, session->command, folder, &error)
					 : program_launch(&setup, session->command,
							  session->timeout, &run.outcome, &error);

	if (ran == LAUNCH_RAN)
		judge(session, &run);
	else
		result_set_trouble(session->result,
				   ran == LAUNCH_BAD_PROGRAM ? TROUBLE_INPUT : TROUBLE_MACHINE,
				   "%s", error);
	watch_free(watch);
	free(error);
}

static void monitor(struct session *session)
{
	char *error = NULL, *folder = NULL;

	if (session->suppressions_path)
		session->suppressions = suppressions_load(session->suppressions_path, &error);
	if (error) {
		result_set_trouble(session->result, TROUBLE_INPUT, "%s", error);
	} else if (!(folder = file_make_scratch())) {
		result_set_trouble(session->result, TROUBLE_MACHINE,
				   "cannot make a temporary folder: %s", strerror(errno));
	} else {
		session->device = program_device_open(&session->settings, folder, session->report);
		if (session->device)
			monitor_in(session, folder);
		else
			session->result->skipped = xstrdup("its device cannot be used");
		program_device_close(session->device, session->report);
		file_remove_tree(folder);
	}
	suppressions_report(session->suppressions, session->report);
	suppressions_free(session->suppressions);
	free(folder);
	free(error);
}

int verb_monitor(int argc, char **argv)
{
	struct session session = {0};
	const struct option_spec options[] = {
		{"suppressions", OPTION_TEXT, &session.suppressions_path, "FILE",
		 .help = "leave out the findings that this file names"},
		{"probe", OPTION_FLAG, &session.probe,
		 .help = "also provoke what is suspected, by legal delays, to prove it"},
		{"timeout", OPTION_NUMBER, &session.timeout, "SECONDS",
		 .help = "end the program after this long, and say where it was (no limit)"},
		{"expect-exit", OPTION_COUNT, &session.expected_status, "N",
		 "the status with which the program is to exit", .max = 255},
		{0},
	};
	struct command_line line = {
		.usage = "monitor [OPTION]... -- PROGRAM [ARGUMENT]...",
		.summary =
			"Run a program, and check its use of OpenCL against the protocol's rules.",
		.options = options,
		.groups = SHARED_CODE | SHARED_BASELINE | SHARED_DEVICE | SHARED_SEED |
			  SHARED_REPORTS | SHARED_TIMELINE | SHARED_COVERAGE,
	};
	const struct report_outputs *outputs = &line.shared.outputs;

	options_parse(&line, argc, argv);
	if (!line.n_operands)
		usage_error("monitor needs a program to run, after --");
	if (line.n_before_dashes && line.n_before_dashes < line.n_operands)
		usage_error("'%s' stands before --, where only options go", line.operands[0]);
	session.command = line.operands;
	session.settings = options_get_rig_settings(&line.shared);
	/* Any other $CLRIG_DEVICE is left to the program, which may use libclrig. */
	if (!line.shared.devices.count && !device_is_sim(session.settings.device))
		session.settings.device = NULL;
	if ((outputs->lcov || outputs->min_coverage > 0) && !device_is_sim(session.settings.device))
		usage_error("code coverage comes from the simulator, so it needs --device sim");
	if (session.timeout > 0)
		session.settings.timeout = session.timeout;
	session.report_takes_stdout = report_takes_standard_output(outputs);
	session.report = report_new("monitor", line.shared.seed, line.shared.strict);
	session.result = report_add(session.report, line.operands[0], NULL);
	interrupt_catch();
	monitor(&session);

	int status = report_finish(session.report, outputs);

	report_free(session.report);
	return status;
}
