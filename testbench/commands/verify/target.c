#include "config.h"

#include "testbench/commands/verify/target-kind.h"

#include "testbench/commands/verify/target-copies.h"
#include "testbench/supervisor/hang-budget.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Without --timeout, a program that has passed once may take this much longer. */
#define SLOWDOWN 30
/* In seconds. Any more would overflow the clock. */
#define LONGEST_LIMIT 1e9

bool target_give_up(struct target *target, const char *name, enum trouble trouble,
		    const char *cause)
{
	if (!interrupt_signal()) /* which may have ended a compiler */
		result_set_trouble(report_add(target->report, name, NULL), trouble, "%s", cause);
	target->failed = true;
	return false;
}

void target_stop(struct target *target, const char *reason)
{
	text_replace(&target->stop_reason, "%s", reason);
	target->failed = true;
}

bool target_make_journals(struct target *target, struct layer_clients clients)
{
	control_block_unmap(target->control);
	target->control = file_make_dirs(target->journals) == 0
				  ? control_block_map(target->journals, CONTROL_BLOCK_SIZE(run))
				  : NULL;
	if (!target->control)
		return target_give_up(target, "scratch folder", TROUBLE_MACHINE, strerror(errno));
	simulator_enable(&clients, &target->options->settings, target->options->program);
	target->control->clients = clients;
	return true;
}

static struct target *open_as(struct target model)
{
	struct target *target = xmemdup(&model, sizeof(model));

	target->kind = model.options->program ? &program_target : &library_target;
	target->scratch = file_make_scratch();
	if (!target->scratch) {
		char *cause =
			text_format("cannot make a scratch folder in $TMPDIR: %s", strerror(errno));

		target_give_up(target, "scratch folder", TROUBLE_MACHINE, cause);
		free(cause);
	} else {
		target->journals = text_format("%s/journals", target->scratch);
		if (target->kind->open(target))
			return target;
	}
	target_close(target);
	return NULL;
}

struct target *target_open(const struct verify_options *options, struct suppressions *suppressions,
			   struct report *report)
{
	interrupt_catch();
	hang_budget_reset();
	return open_as((struct target){
		.options = options, .suppressions = suppressions, .report = report});
}

struct target *target_copy(const struct target *original, struct report *report)
{
	return open_as((struct target){.options = original->options,
				       .suppressions = original->suppressions,
				       .report = report,
				       .deadline = original->deadline,
				       .slowest_pass = original->slowest_pass,
				       .original = original});
}

struct target *target_reopen(const struct target *original, struct report *report)
{
	struct target *target = target_copy(original, report);

	if (target) {
		target->original = NULL;
		target->deadline = 0;
	}
	return target;
}

void target_close(struct target *target)
{
	target_close_copies(target);
	if (target->journals)
		target->kind->close(target);
	if (interrupt_signal())
		report_set_interrupted(target->report, interrupt_signal());
	if (target->scratch)
		file_remove_tree(target->scratch);
	control_block_unmap(target->control);
	free(target->stop_reason);
	free(target->journals);
	free(target->scratch);
	free(target);
}

static bool has_source(const struct rig_settings *settings)
{
	const char *code = rig_settings_get_host_code(settings);

	return code && !strstr(basename(code), ".so");
}

bool target_is_test_code(const struct target *target, const char *where)
{
	const char *harness = target->options->settings.harness;
	const struct site *site = site_find(where);

	return harness && site && site->path && text_equal(basename(site->path), basename(harness));
}

bool target_can(const struct target *target, enum target_ability ability)
{
	if (target->options->program)
		return false;
	if (ability == TARGET_HAS_SOURCE)
		return has_source(&target->options->settings);
	return ability == TARGET_TAKES_REQUESTS || !target->options->settings.harness;
}

bool target_is_on_oclgrind(const struct target *target)
{
	return target->is_on_oclgrind;
}

bool target_is_instrumented(const struct target *target)
{
	return target->is_instrumented;
}

struct suppressions *target_get_suppressions(const struct target *target)
{
	return target->suppressions;
}

double target_get_timeout(const struct target *target)
{
	const struct verify_options *options = target->options;

	if (options->has_timeout || !options->program)
		return options->settings.timeout;
	if (target->slowest_pass == 0)
		return FIRST_RUN_SECONDS;
	return options->settings.timeout + SLOWDOWN * target->slowest_pass;
}

void target_set_time_limit(struct target *target, double seconds)
{
	target->deadline = clock_now() + (uint64_t)(1e9 * fmin(seconds, LONGEST_LIMIT));
	target->is_out_of_time = false;
}

double target_get_time_left(const struct target *target)
{
	uint64_t now = clock_now();

	if (!target->deadline)
		return 0;
	return (double)(target->deadline > now ? target->deadline - now : 1) / 1e9;
}

bool target_check_deadline(struct target *target)
{
	target->is_out_of_time |= target->deadline && clock_now() >= target->deadline;
	return target->is_out_of_time;
}

bool target_is_out_of_time(const struct target *target)
{
	return target->is_out_of_time;
}

const char *target_get_scratch(const struct target *target)
{
	return target->scratch;
}

uint64_t target_count_launches(const struct target *target)
{
	return target->launches;
}

struct sim_counts target_count_simulated(const struct target *target)
{
	return target->simulated;
}

bool target_has_failed(const struct target *target)
{
	return target->failed || target->is_out_of_time || interrupt_signal();
}

const char *target_get_stop_reason(const struct target *target)
{
	if (target->stop_reason)
		return target->stop_reason;
	return target->is_out_of_time
		       ? "a scenario was still running when its part of --budget ended"
		       : "the run ended early";
}

/* The scenario that hung is still judged. No other starts unless it can have the whole timeout. */
static void count_hang(struct target *target, const struct run_result *run_result)
{
	double timeout = target_get_timeout(target);

	hang_budget_charge(run_result->ending.seconds);
	if (hang_budget_get_wait(timeout) == timeout)
		return;
	target_stop(
		target,
		"not run to its end, since hangs have used up their time (fix them, then verify again)");
}

static bool run_here(struct target *target, const struct scenario *scenario,
		     struct run_result *run_result)
{
	if (target_has_failed(target) || target_check_deadline(target))
		return false;
	target->scenarios++;
	timeline_begin_scenario(target->scenarios);
	if (!target->kind->run(target, scenario, run_result)) {
		target->failed |= !target->is_out_of_time;
		run_result_clear(run_result);
		return false;
	}
	target->is_instrumented |= target->control->is_instrumented;
	run_result->control = &target->control->run;
	run_result->number = target->scenarios;
	if (run_result->ending.kind != ENDING_DONE)
		timeline_note_crash(0);
	return true;
}

bool target_run(struct target *target, const struct scenario *scenario,
		struct run_result *run_result)
{
	uint64_t start = clock_now();

	*run_result = (struct run_result){0};
	if (!target_take_from_copy(target, scenario, run_result) &&
	    !run_here(target, scenario, run_result))
		return false;
	run_result->seconds = clock_seconds_since(start);
	if (run_result->ending.kind == ENDING_HANG)
		count_hang(target, run_result);
	return true;
}
