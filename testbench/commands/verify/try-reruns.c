#include "config.h"

#include "testbench/commands/verify/try-reruns.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/verify/verify.h"
#include "testbench/finding/grouping.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"
#include "util/process-info.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRIES_VARIABLE "CLRIG_RERUNS"
#define MOST_TRIES 5
/* Of a command that has shown its finding each time. */
#define ENOUGH_TRIES 3
/* The first tries may take as long as the stages did, or this long. */
#define LEAST_SECONDS 10.0
/* Of the time that the stages took: for all the tries after the first. */
#define REPEAT_SHARE 0.15
/* For a try that is interrupted, to end its workers. */
#define STOP_SECONDS 0.5

/* One command, and all the findings that it is the `rerun` of. */
struct rerun {
	struct finding **findings;
	size_t count;
	double seconds; /* that it is expected to take */
};

struct trial {
	struct rerun *reruns; /* those of errors first */
	size_t count;
	char *scratch;
	uint64_t started;
	double seconds; /* from then, by which all must have ended */
};

static struct rerun *find_rerun(const struct trial *trial, const char *command)
{
	for (size_t i = 0; i < trial->count; i++)
		if (text_equal(trial->reruns[i].findings[0]->rerun, command))
			return &trial->reruns[i];
	return NULL;
}

static void add_finding(struct trial *trial, struct finding *finding, double seconds)
{
	struct rerun *rerun = find_rerun(trial, finding->rerun);

	rerun = rerun ?: PUSH(trial->reruns, trial->count);
	rerun->seconds = fmax(rerun->seconds, seconds);
	*PUSH(rerun->findings, rerun->count) = finding;
	for (size_t i = 0; i < finding->related.count; i++)
		if (text_equal(finding->related.items[i].rerun, finding->rerun))
			*PUSH(rerun->findings, rerun->count) = &finding->related.items[i];
}

static void gather(struct trial *trial, const struct verify_options *options,
		   const struct report *report, enum severity severity)
{
	for (size_t i = 0; i < report_count(report); i++) {
		const struct result *result = report_get(report, i);

		for (size_t k = 0; k < result->findings.count; k++) {
			struct finding *finding = &result->findings.items[k];

			if (finding->severity != severity || !finding->rerun)
				continue;
			add_finding(trial, finding,
				    finding->rule == RULE_TIMEOUT
					    ? fmin(options->settings.timeout, result->seconds)
					    : result->seconds / (double)(result->runs ?: 1));
		}
	}
}

/* Where a symptom shows may be a matter of chance. */
static bool is_among(const struct finding *finding, const struct findings *shown)
{
	bool is_symptom = rule_get(finding->rule)->class == CLASS_SYMPTOM;

	for (size_t i = 0; i < shown->count; i++) {
		const struct finding *other = &shown->items[i];

		if ((other->severity <= finding->severity &&
		     findings_have_one_rule(finding, other) &&
		     (is_symptom || findings_are_alike(finding, other))) ||
		    is_among(finding, &other->related))
			return true;
	}
	return false;
}

/* Its files go to the scratch folder. @return false if it did not end in time */
static bool run_command(const struct trial *trial, const char *rerun, const char *json)
{
	static const int silent[] = {CHILD_DEV_NULL, CHILD_DEV_NULL, CHILD_DEV_NULL};
	static char no_tries[] = TRIES_VARIABLE "=0";
	char *verb = install_path_command("verify"), *command = text_format("exec %s", verb);

	text_append_option(&command, "--json", json);
	text_append_option(&command, "--save", trial->scratch);
	text_append(&command, "%s", rerun + strlen(verb));

	pid_t pid = child_start(&(struct child_setup){.shell = command,
						      .settings = (char *[]){no_tries, NULL},
						      .fds = silent,
						      .n_fds = ARRAY_SIZE(silent),
						      .own_group = true});
	bool has_ended =
		pid > 0 && child_await(pid, trial->seconds - clock_seconds_since(trial->started));

	if (pid > 0 && !has_ended && kill(pid, SIGINT) == 0)
		child_await(pid, STOP_SECONDS);
	if (pid > 0)
		child_kill(pid);
	free(command);
	free(verb);
	return has_ended && !interrupt_signal();
}

static void try_once(const struct trial *trial, struct rerun *rerun)
{
	char *path = text_format("%s/report.json", trial->scratch);
	uint64_t started = clock_now();

	if (run_command(trial, rerun->findings[0]->rerun, path)) {
		json_t *report = json_load_file(path, 0, NULL), *result;
		struct findings shown = {0};
		size_t i;

		json_array_foreach(json_object_get(report, "results"), i, result)
			findings_from_json(&shown, json_object_get(result, "findings"));
		for (i = 0; i < rerun->count; i++) {
			rerun->findings[i]->reproduced.tried++;
			rerun->findings[i]->reproduced.failed +=
				is_among(rerun->findings[i], &shown);
		}
		findings_clear(&shown);
		json_decref(report);
	}
	rerun->seconds = clock_seconds_since(started);
	unlink(path);
	free(path);
}

static bool needs_more_tries(const struct finding *finding, uint64_t most_tries)
{
	struct tries tries = finding->reproduced;

	return finding->severity == SEVERITY_ERROR && tries.tried && tries.tried < most_tries &&
	       (tries.failed < tries.tried || (finding->takes_luck && tries.tried < ENOUGH_TRIES));
}

static bool has_time_for(const struct trial *trial, const struct rerun *rerun)
{
	return !interrupt_signal() &&
	       clock_seconds_since(trial->started) + rerun->seconds < trial->seconds;
}

/* A saved schedule has had its first try, which confirmed it. */
static void try_all(struct trial *trial, uint64_t most_tries, double repeat_seconds)
{
	struct rerun *end = trial->reruns + trial->count;

	for (struct rerun *rerun = trial->reruns; rerun < end; rerun++)
		if (!rerun->findings[0]->reproduced.tried && has_time_for(trial, rerun))
			try_once(trial, rerun);
	trial->seconds = fmin(trial->seconds, clock_seconds_since(trial->started) + repeat_seconds);
	for (uint64_t round = 1; round < most_tries; round++)
		for (struct rerun *rerun = trial->reruns; rerun < end; rerun++)
			if (needs_more_tries(rerun->findings[0], most_tries) &&
			    has_time_for(trial, rerun))
				try_once(trial, rerun);
}

uint64_t try_reruns_get_limit(void)
{
	const char *text = getenv(TRIES_VARIABLE);

	if (!text || !*text)
		return MOST_TRIES;
	if (text[strspn(text, "0123456789")] || strlen(text) > 3)
		usage_error("$" TRIES_VARIABLE " must be a number from 0 to 999, not '%s'", text);
	return strtoul(text, NULL, 10);
}

void try_reruns(const struct verify_options *options, struct report *report, uint64_t most_tries)
{
	double stage_seconds = clock_seconds_since(options->started);
	struct trial trial = {.started = clock_now(),
			      .seconds = fmin(fmax(LEAST_SECONDS, stage_seconds),
					      verify_get_seconds_left(options) - STOP_SECONDS)};
	size_t n_untried = 0;

	if (!most_tries || interrupt_signal() || process_is_debugged())
		return;
	gather(&trial, options, report, SEVERITY_ERROR);
	gather(&trial, options, report, SEVERITY_WARNING);
	trial.scratch = trial.count ? file_make_scratch() : NULL;
	if (trial.scratch) {
		report_progress("trying the rerun commands");
		try_all(&trial, most_tries, REPEAT_SHARE * stage_seconds);
		file_remove_tree(trial.scratch);
	}
	for (size_t i = 0; i < trial.count; i++) {
		n_untried += !trial.reruns[i].findings[0]->reproduced.tried;
		free(trial.reruns[i].findings);
	}
	if (n_untried)
		report_note(report, "there was no time to try %zu of the rerun commands",
			    n_untried);
	if (interrupt_signal())
		report_set_interrupted(report, interrupt_signal());
	free(trial.reruns);
	free(trial.scratch);
}
