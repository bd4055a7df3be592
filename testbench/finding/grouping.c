#include "config.h"

#include "testbench/finding/grouping.h"

#include "testbench/commands/verify/races/race-findings.h"
#include "testbench/commands/verify/sanitizer.h"
#include "testbench/protocol/activity-control.h"
#include "testbench/protocol/race-control.h"

#include <stdlib.h>
#include <string.h>

/* Calls of one function within so many lines are taken for one passage. */
#define PASSAGE_LINES 20
/* How far from the call at which a thread is held up an access may be, to take part in that. */
#define WINDOW_LINES 5

bool cause_is_at(const struct finding *finding, const char *where)
{
	return where && text_equal(finding->where, where);
}

/* One faulty line can give either kind of a family, by the size, the poison or the build. */
static const char *family_of(const struct finding *symptom)
{
	if (finding_is(symptom, "unwritten-output"))
		return "wrong-output";
	if (finding_is(symptom, "lost-wakeup"))
		return "deadlock";
	if (finding_is(symptom, "livelock"))
		return "timeout";
	return finding_is(symptom, SANITIZER_KIND) ? "crash" : symptom->kind;
}

bool cause_is_wrong_output(const struct finding *symptom)
{
	return text_equal(family_of(symptom), "wrong-output");
}

/* A driver that exits on errors does so at every call, in each stage that has faults. */
static bool is_honest_exit(const struct finding *finding)
{
	return finding_is(finding, "exit") && finding->severity == SEVERITY_WARNING;
}

/* Its subject is the OpenCL function that failed, or that told of a failure. */
static bool is_about_a_fault(const struct finding *finding)
{
	return finding_is(finding, "false-success") || finding_is(finding, "unset-argument") ||
	       finding_is(finding, "no-recovery");
}

bool cause_is_same(const struct entry *entry, const struct finding *finding, bool is_violation)
{
	const struct finding *known = &entry->finding;

	if (is_honest_exit(known) && is_honest_exit(finding))
		return true;
	if (entry->is_violation != is_violation || !text_equal(known->where, finding->where))
		return false;
	if (is_violation)
		return finding_is(known, finding->kind) &&
		       (is_about_a_fault(known) || text_equal(known->subject, finding->subject));
	return text_equal(family_of(known), family_of(finding));
}

bool cause_is_provoked(const struct finding *symptom, const struct findings *evidence)
{
	for (size_t i = 0; i < evidence->count; i++) {
		if (finding_is(&evidence->items[i], "opencl-error") &&
		    cause_is_at(&evidence->items[i], symptom->where))
			return true;
	}
	return false;
}

bool cause_can_spoil(const struct finding *violation)
{
	return violation->severity == SEVERITY_ERROR && !finding_is(violation, "leak") &&
	       !finding_is(violation, ACTIVITY_ACCESS_FLAGS);
}

bool cause_can_explain(const struct finding *violation, const struct finding *symptom)
{
	if (!cause_can_spoil(violation) || symptom->blame == BLAME_FIRMWARE)
		return false;
	if (finding_is(violation, "held-lock"))
		return finding_is(symptom, "timeout") || finding_is(symptom, "deadlock");
	return true;
}

/* Its lines, each between newlines. Release it with free(). */
static char *list_lines(const struct finding *finding)
{
	const char *lines = finding->sides ? finding->sides : finding->where;

	return text_format("\n%s\n", lines ? lines : "");
}

static bool share_a_line(const struct finding *a, const struct finding *b)
{
	char *first = list_lines(a), *second = list_lines(b);
	bool shared = false;

	for (const char *line = first, *end; (end = strchr(line + 1, '\n')); line = end)
		shared |= end > line + 1 &&
			  memmem(second, strlen(second), line, (size_t)(end - line) + 1);
	free(second);
	free(first);
	return shared;
}

static bool has_effect(const struct entry *cause, const char *member, const char *value)
{
	const char *key;
	json_t *effect;

	json_object_foreach(cause->effects, key, effect) {
		if (value && text_equal(json_string_value(json_object_get(effect, member)), value))
			return true;
	}
	return false;
}

static bool is_race(const struct entry *entry)
{
	return entry->is_violation && !entry->seen_alone &&
	       text_ends_with(entry->finding.kind, "-race");
}

/* A rule on the order of commands that only several threads break. */
static bool is_disorder(const struct entry *entry)
{
	const struct finding *finding = &entry->finding;

	return entry->seen_in_crowd && !entry->seen_alone && entry->seen_unharmed &&
	       (finding_is(finding, "mapped-access") || finding_is(finding, "unordered-access") ||
		finding_is(finding, "arg-race"));
}

/* The lock then keeps nobody out. A stray unlock among threads may instead be a race's doing. */
static bool breaks_a_lock(const struct entry *entry)
{
	if (finding_is(&entry->finding, RACE_KIND))
		return strstr(entry->finding.message, "by pthread_mutex_init");
	return finding_is(&entry->finding, "lock-misuse") &&
	       (entry->seen_alone || text_ends_with(entry->finding.subject, "_init"));
}

/* Breaking the first rule of each pair breaks the second too. */
static bool leads_to(const struct finding *first, const struct finding *second)
{
	static const char *const pairs[][2] = {
		{"use-after-release", "double-release"},
		{"wait-list", "unordered-access"},
		{"in-use-after-return", "freed-in-use"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (finding_is(first, pairs[i][0]) && finding_is(second, pairs[i][1]))
			return true;
	}
	return false;
}

static bool are_within(long lines, const char *a, const char *b)
{
	const char *colon = a && b ? strrchr(a, ':') : NULL;
	size_t length = colon ? (size_t)(colon - a) + 1 : 0;

	return colon && strncmp(a, b, length) == 0 &&
	       labs(strtol(a + length, NULL, 10) - strtol(b + length, NULL, 10)) <= lines;
}

/* As when the results of a row of clSetKernelArg calls are all ignored. */
static bool are_one_oversight(const struct finding *a, const struct finding *b)
{
	return is_about_a_fault(a) && is_about_a_fault(b) && a->subject &&
	       text_equal(a->subject, b->subject) && are_within(PASSAGE_LINES, a->where, b->where);
}

bool cause_is_lost_among_threads(const struct entry *a, const struct entry *b)
{
	return is_about_a_fault(&a->finding) && finding_is(&b->finding, a->finding.kind) &&
	       !are_one_oversight(&a->finding, &b->finding) && a->seen_in_crowd && !a->seen_alone &&
	       b->seen_in_crowd && !b->seen_alone;
}

/* One thread handled the fault, and what it is blamed for among several happens there anyway. */
static bool happens_without_fault(const struct entry *cause, const struct entry *effect)
{
	static const char *const pairs[][2] = {
		{"false-success", "wrong-output"},	 {"false-success", "unwritten-output"},
		{"no-recovery", "wrong-status"},	 {"gave-up-early", "wrong-status"},
		{"firmware-error-lost", "wrong-status"},
	};

	if (effect->seen_alone || cause->seen_alone || !cause->seen_unharmed)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		if (finding_is(&effect->finding, pairs[i][0]) &&
		    (finding_is(&cause->finding, pairs[i][1]) ||
		     has_effect(cause, "kind", pairs[i][1])))
			return true;
	}
	return false;
}

/* Threads race at the line that stores the new object, and one thread alone leaks none. */
static bool overwrites_handle(const struct entry *race, const struct entry *leak)
{
	if (!finding_is(&race->finding, RACE_KIND) || !race->finding.detail ||
	    !finding_is(&leak->finding, "leak") || !leak->finding.where || leak->seen_alone)
		return false;

	char *mention = text_format(RACE_MENTION "%s and ", leak->finding.where);
	bool is_mentioned = strstr(race->finding.detail, mention);

	free(mention);
	return is_mentioned;
}

/* One missing lock or event breaks a rule between several pairs of calls. */
static bool explains_violation(const struct entry *cause, const struct entry *effect)
{
	const struct finding *a = &cause->finding, *b = &effect->finding;
	bool comes_first =
		a->severity < b->severity || (a->severity == b->severity && cause < effect);

	if (a->severity > b->severity)
		return false;
	if (happens_without_fault(cause, effect))
		return true;
	if (!cause->is_violation)
		return false;
	if (are_one_oversight(a, b) || cause_is_lost_among_threads(cause, effect))
		return comes_first;
	if (breaks_a_lock(cause) && !effect->seen_alone)
		return (is_race(effect) || finding_is(b, "lock-misuse")) &&
		       (comes_first || !breaks_a_lock(effect));
	if (finding_is(b, "lock-misuse") && !breaks_a_lock(effect))
		return is_race(cause) || (finding_is(a, b->kind) && comes_first);
	if (finding_is(a, "arg-race") && finding_is(b, "arg-race"))
		return comes_first && text_equal(a->subject, b->subject);
	/* Each fault was tried on one thread too, where the driver handled it. */
	if (finding_is(b, "false-success") && !effect->seen_alone && is_race(cause))
		return true;
	if (overwrites_handle(cause, effect))
		return true;
	if (!share_a_line(a, b))
		return false;
	if (leads_to(a, b))
		return true;
	if (finding_is(a, b->kind))
		return comes_first && (is_race(cause) || finding_is(a, "unordered-access") ||
				       finding_is(a, "missing-flush"));
	return (is_race(cause) || (is_disorder(cause) && finding_is(b, "leak"))) &&
	       !effect->seen_alone && (!is_race(effect) || comes_first);
}

/* A fault can do its harm in one scenario, and be proven only in another. */
static bool explains_symptom(const struct entry *cause, const struct entry *effect)
{
	const struct finding *a = &cause->finding, *b = &effect->finding;
	bool same_stage = cause->home == effect->home;

	if (finding_is(a, SANITIZER_KIND) && cause_is_wrong_output(b))
		return !cause->follows_wrong_output && !effect->is_provoked && same_stage &&
		       b->blame != BLAME_FIRMWARE && cause->seen_alone == effect->seen_alone;
	if (finding_is(a, SANITIZER_KIND))
		return (finding_is(b, "crash") || finding_is(b, "init-failed")) &&
		       (same_stage || effect->seen_unharmed);
	if (finding_is(a, "deadlock") && finding_is(b, "deadlock") && share_a_line(a, b))
		return cause->replays || (!effect->replays && cause < effect);
	/* Threads that meet at one line come to harm there in one way or another. */
	if (!cause->is_violation && cause->replays && effect->replays && !cause->seen_alone &&
	    !effect->seen_alone && a->severity == b->severity && cause_is_at(a, b->where))
		return cause < effect;
	/* Free threads met by chance what a schedule shows at will. */
	if (!cause->is_violation && cause->replays && !effect->replays && !effect->seen_alone &&
	    a->severity <= b->severity && text_equal(family_of(a), family_of(b)))
		return true;
	if (!cause->is_violation)
		return finding_is(a, b->kind) && a->severity < b->severity && same_stage;
	if (!cause_can_explain(a, b) || (effect->seen_alone && !cause->seen_alone))
		return false;
	if (is_race(cause) || (breaks_a_lock(cause) && !effect->seen_alone))
		return !finding_is(b, "deadlock");
	if (cause_is_at(a, b->where) || has_effect(cause, "where", b->where))
		return true;
	return !effect->is_accounted_for && (same_stage || !effect->seen_alone) &&
	       has_effect(cause, "kind", b->kind);
}

bool cause_explains(const struct entry *cause, const struct entry *effect)
{
	if (effect->seen_unharmed && !cause->seen_unharmed)
		return false;
	/* A data race would hide the schedule that replays, so it is told under that instead. */
	if (finding_is(&cause->finding, RACE_KIND) && effect->replays)
		return false;
	return effect->is_violation ? explains_violation(cause, effect)
				    : explains_symptom(cause, effect);
}

/* Events and mappings are given back where they are used, not where the rest is cleaned up. */
static bool are_released_together(const struct finding *a, const struct finding *b)
{
	static const char *const loners[] = {"event", "mapping"};

	for (size_t i = 0; i < ARRAY_SIZE(loners); i++) {
		if (text_equal(a->subject, loners[i]) != text_equal(b->subject, loners[i]))
			return false;
	}
	return true;
}

bool cause_shares_cleanup(const struct entry *first, const struct entry *second)
{
	const struct finding *a = &first->finding, *b = &second->finding;
	bool are_inseparable = first->companions & second->bit;
	bool are_alike =
		are_within(PASSAGE_LINES, a->where, b->where) && are_released_together(a, b);

	if ((!finding_is(a, "leak") && !finding_is(a, "in-use-after-return")) ||
	    !finding_is(b, a->kind) || a->severity > b->severity ||
	    first->seen_unharmed != second->seen_unharmed || !(second->companions & first->bit))
		return false;
	/* Each later step of a row that returns at a failure leaves one more object behind. */
	if (!are_inseparable)
		return !first->seen_unharmed && are_alike;
	if (first > second)
		return false;
	if (!first->seen_unharmed)
		return true;
	/* What leaks only once in a life is the shutdown's to release. */
	return first->piles_up == second->piles_up && (!first->piles_up || are_alike);
}

static bool is_in_window(const struct entry *failure, const char *where)
{
	for (const char *line = failure->window; line && *line; line = strchr(line, '\n') + 1) {
		if (are_within(WINDOW_LINES, where, line))
			return true;
	}
	return are_within(WINDOW_LINES, where, failure->finding.where);
}

/* With both sides on one line, as of a counter, there is hardly a call between them. */
static bool turns_on(const struct entry *failure, const struct finding *race)
{
	char *first = xstrdup(race->sides), *second = first;

	strsep(&second, "\n");

	bool is_near = !text_equal(first, second) &&
		       (is_in_window(failure, first) || is_in_window(failure, second));

	free(first);
	return is_near;
}

static bool can_be_linked(const struct entry *failure, const struct finding *race)
{
	return failure->window && failure->finding.severity == SEVERITY_ERROR && race->sides &&
	       strchr(race->sides, '\n');
}

bool cause_is_behind_schedule(const struct entry *failure, const struct entry *race)
{
	return finding_is(&race->finding, RACE_KIND) && can_be_linked(failure, &race->finding) &&
	       (race->scenario == failure->scenario || turns_on(failure, &race->finding));
}

bool cause_is_shown_by_schedule(const struct entry *violation, const struct entry *failure)
{
	return is_disorder(violation) && violation->finding.severity == SEVERITY_ERROR &&
	       !failure->seen_alone && can_be_linked(failure, &violation->finding) &&
	       !finding_is(&failure->finding, "deadlock") && turns_on(failure, &violation->finding);
}
