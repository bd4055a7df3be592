#include "config.h"

#include "testbench/commands/capture/capture.h"

#include "testbench/commands/capture/capture-summary.h"
#include "testbench/commands/capture/confirm.h"
#include "testbench/protocol/control-block.h"
#include "testbench/supervisor/program/program-end.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void set_trouble(struct report *report, enum trouble trouble, const char *cause)
{
	result_set_trouble(report_add(report, "capture", NULL), trouble, "%s", cause);
}

static char *explain_silence(const struct capture *capture, const struct capture_control *control)
{
	const char *program = capture->command[0];

	if (capture->settings.calls)
		return text_format(
			"no call of run_driver() was seen in %s: the driver must be a shared library that the program is linked with",
			program);
	if (control->failed_builds)
		return text_format(
			"no kernel launch was seen in %s, where %ju build%s of a program failed",
			program, (uintmax_t)control->failed_builds,
			text_plural(control->failed_builds));
	return text_format("no kernel launch was seen in %s", program);
}

static void make_vectors(const struct capture *capture, const char *journals,
			 struct workspace *workspace, struct report *report, char **error)
{
	struct captured captured = {0};
	struct candidates candidates = {0};
	char *damage = NULL;

	if (captured_read(&captured, workspace, journals, report, &damage) < 0 && !*error)
		*error = xstrdup(damage);
	candidates_make(&candidates, &captured, capture->settings.chain);
	confirm_candidates(workspace, &candidates, capture->confirming, report);
	candidates_sort(&candidates);
	summary_publish(workspace, &candidates, report);
	candidates_clear(&candidates);
	captured_clear(&captured);
	free(damage);
}

/* `monitor` looks for the cause. */
static char *rerun_command(const struct capture *capture)
{
	char *command = install_path_command("monitor");

	if (capture->expected_status)
		text_append(&command, " --expect-exit %ju", (uintmax_t)capture->expected_status);
	text_append_word(&command, "--");
	for (char *const *word = capture->command; *word; word++)
		text_append_word(&command, *word);
	return command;
}

/* A program that ends as expected has no result, so that only a vector can make the run pass. */
static void judge_program(const struct capture *capture, const struct program_run *run,
			  enum program_end end, struct findings *findings, struct report *report)
{
	if (!findings->count && end != PROGRAM_FAILED && end != PROGRAM_SKIPPED)
		return;

	struct result *result = report_add(report, "program", NULL);

	program_end_judge(run, end, findings, NULL, result);
	/* The vectors are kept, but a test that has skipped itself must not come out as passed. */
	for (size_t i = 0; result->skipped && i < report_count(report); i++)
		if (!report_get(report, i)->skipped)
			report_get(report, i)->skipped = xstrdup(result->skipped);
	for (size_t i = 0; i < findings->count; i++) {
		findings->items[i].hint = xstrdup(
			"the launches before that are kept; `clrig monitor` looks for its cause");
		findings->items[i].rerun = rerun_command(capture);
	}
	findings_merge(&result->findings, findings);
}

static void conclude(const struct capture *capture, struct program_run *run,
		     struct workspace *workspace, struct report *report)
{
	struct findings findings = {0};
	char *error = NULL;
	enum program_end end = program_end_find(run, &findings, &error);

	if (end == PROGRAM_PASSED && !workspace->control->seen)
		error = explain_silence(capture, workspace->control);
	if (workspace->control->error)
		text_replace(&error, "%s: %s", capture->output,
			     strerror(workspace->control->error));
	make_vectors(capture, run->setup->folder, workspace, report, &error);
	if (error || workspace->error)
		set_trouble(report, TROUBLE_MACHINE, error ? error : workspace->error);
	else if (!report_count(report) && end == PROGRAM_PASSED)
		set_trouble(report, TROUBLE_INPUT,
			    "the selection takes in nothing that the program did");
	judge_program(capture, run, end, &findings, report);
	program_end_list_unchecked(run, report);
	summary_add_program(capture->command, &run->outcome, report);
	if (run->outcome.interrupted || interrupt_signal())
		report_set_interrupted(report, run->outcome.interrupted ? run->outcome.interrupted
									: interrupt_signal());
	free(error);
}

static void run_in_workspace(const struct capture *capture, const char *journals,
			     struct workspace *workspace, struct report *report)
{
	char *error = NULL;
	const struct layer_setup setup = {
		.folder = journals, .preload = true, .quiet_stdout = capture->quiet_stdout};
	struct program_run run = {capture->command[0], &setup, .watch = watch_new(journals, NULL),
				  .expected_status = (int)capture->expected_status,
				  .needs_no_loader = capture->settings.calls};
	enum launch_result ran = program_launch(&setup, capture->command, 0, &run.outcome, &error);

	/* Not before now, since the program would inherit it. */
	signal(SIGXFSZ, SIG_IGN);
	if (ran == LAUNCH_RAN)
		conclude(capture, &run, workspace, report);
	else
		set_trouble(report, ran == LAUNCH_BAD_PROGRAM ? TROUBLE_INPUT : TROUBLE_MACHINE,
			    error);
	watch_free(run.watch);
	free(error);
}

/* The journals' folder goes into search paths, for which the output's name may not be fit. */
static void run_with_scratch(const struct capture *capture, struct workspace *workspace,
			     struct report *report)
{
	char *scratch = file_make_scratch();

	if (!scratch) {
		result_set_trouble(report_add(report, "capture", NULL), TROUBLE_MACHINE,
				   "cannot make a scratch folder: %s", strerror(errno));
		return;
	}

	struct control_block *control = control_block_map(scratch, CONTROL_BLOCK_SIZE(capture));

	if (control) {
		control->clients.capture = control->clients.direct_transfers = true;
		control->capture.settings = capture->settings;
		snprintf(control->capture.folder, sizeof(control->capture.folder), "%s",
			 workspace->folder);
		workspace->control = &control->capture;
		run_in_workspace(capture, scratch, workspace, report);
	} else {
		result_set_trouble(report_add(report, "capture", NULL), TROUBLE_MACHINE, "%s: %s",
				   scratch, strerror(errno));
	}
	control_block_unmap(control);
	file_remove_tree(scratch);
	free(scratch);
}

static bool is_bad_path(int cause)
{
	return cause == ENOTDIR || cause == EEXIST || cause == ENOENT || cause == ENAMETOOLONG ||
	       cause == ELOOP;
}

void capture_run(const struct capture *capture, struct report *report)
{
	struct workspace workspace;
	int rc = workspace_open(&workspace, capture->output);

	interrupt_catch();
	if (rc < 0)
		set_trouble(report, is_bad_path(workspace.cause) ? TROUBLE_INPUT : TROUBLE_MACHINE,
			    workspace.error);
	else
		run_with_scratch(capture, &workspace, report);
	workspace_close(&workspace);
}
