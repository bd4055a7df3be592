#include "config.h"

#include "testbench/commands/verify/target-parts.h"

#include "testbench/supervisor/program-device.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Without --timeout, a program that has passed once may take this much longer. */
#define FIRST_RUN_SECONDS 600
#define SLOWDOWN 30
/* No scenario starts after that, so with the last one hangs cost under three times --timeout. */
#define TIMEOUTS_FOR_HANGS 1.5

bool subject_give_up(struct subject *subject, const char *name, enum trouble trouble,
		     const char *cause)
{
	if (!interrupt_signal()) /* which may have ended a compiler */
		result_set_trouble(report_add(subject->report, name, NULL), trouble, "%s", cause);
	subject->failed = true;
	return false;
}

void subject_stop(struct subject *subject, const char *reason)
{
	text_replace(&subject->stop_reason, "%s", reason);
	subject->failed = true;
}

struct subject *subject_open(const struct verify_options *options,
			     struct suppressions *suppressions, struct report *report)
{
	struct subject *subject = xcalloc(1, sizeof(*subject));

	interrupt_catch();
	subject->options = options;
	subject->suppressions = suppressions;
	subject->report = report;
	subject->scratch = file_make_scratch();
	if (!subject->scratch) {
		char *cause =
			text_format("cannot make a scratch folder in $TMPDIR: %s", strerror(errno));

		subject_give_up(subject, "scratch folder", TROUBLE_MACHINE, cause);
		free(cause);
	} else {
		subject->journals = text_format("%s/journals", subject->scratch);
		if ((options->program ? program_open : library_open)(subject))
			return subject;
	}
	subject_close(subject);
	return NULL;
}

void subject_close(struct subject *subject)
{
	if (subject->library)
		library_close(subject);
	program_device_close(subject->device, subject->report);
	if (interrupt_signal())
		report_set_interrupted(subject->report, interrupt_signal());
	if (subject->scratch)
		file_remove_tree(subject->scratch);
	free(subject->output);
	free(subject->stop_reason);
	free(subject->journals);
	free(subject->scratch);
	free(subject);
}

enum subject_kind subject_get_kind(const struct subject *subject)
{
	if (subject->options->program)
		return SUBJECT_PROGRAM;
	return subject->options->harness ? SUBJECT_HARNESS : SUBJECT_DRIVER;
}

bool subject_is_simulated(const struct subject *subject)
{
	return subject->is_simulated;
}

struct suppressions *subject_get_suppressions(const struct subject *subject)
{
	return subject->suppressions;
}

double subject_get_timeout(const struct subject *subject)
{
	const struct verify_options *options = subject->options;

	if (options->has_timeout || !options->program)
		return options->settings.timeout;
	if (subject->slowest_pass == 0)
		return FIRST_RUN_SECONDS;
	return options->settings.timeout + SLOWDOWN * subject->slowest_pass;
}

const char *subject_get_scratch(const struct subject *subject)
{
	return subject->scratch;
}

uint64_t subject_count_launches(const struct subject *subject)
{
	return subject->launches;
}

bool subject_has_failed(const struct subject *subject)
{
	return subject->failed || interrupt_signal();
}

const char *subject_get_stop_reason(const struct subject *subject)
{
	return subject->stop_reason ? subject->stop_reason : "the run ended early";
}

int subject_build(struct subject *subject, const struct variant *variant, char **error)
{
	if (!subject->library)
		return FAIL(error, "a program is run as it was built");
	return library_build(subject, variant, error);
}

/* The scenario that hung is still judged. */
static void count_hang(struct subject *subject, const struct run_result *run_result)
{
	subject->timeouts_spent += run_result->ending.seconds / subject_get_timeout(subject);
	if (subject->timeouts_spent <= TIMEOUTS_FOR_HANGS)
		return;
	subject_stop(
		subject,
		"not run to its end, since hangs have used up their time (fix them, then verify again)");
}

bool subject_play(struct subject *subject, const struct scenario *scenario,
		  struct run_result *run_result)
{
	uint64_t start = clock_now();

	*run_result = (struct run_result){0};
	if (subject_has_failed(subject))
		return false;
	subject->scenarios++;
	timeline_begin_scenario(subject->scenarios);
	if (!(subject->library ? library_play : program_play)(subject, scenario, run_result)) {
		subject->failed = true;
		run_result_clear(run_result);
		return false;
	}
	run_result->seconds = clock_seconds_since(start);
	run_result->number = subject->scenarios;
	if (run_result->ending.kind != ENDING_DONE)
		timeline_note_death(0);
	if (run_result->ending.kind == ENDING_HANG)
		count_hang(subject, run_result);
	return true;
}
