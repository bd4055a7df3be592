#include "config.h"

#include "testbench/finding/finding-set.h"

#include "testbench/commands/verify/sanitizer.h"
#include "testbench/finding/grouping.h"
#include "testbench/protocol/race-control.h"
#include "testbench/supervisor/program/journal-watch.h"
#include "testbench/supervisor/timeline/timeline.h"

#include <stdlib.h>
#include <string.h>

#define MAX_EFFECTS 6

struct finding_set {
	struct suppressions *suppressions;
	struct entry *entries;
	size_t count;
};

struct finding_set *finding_set_new(struct suppressions *suppressions)
{
	struct finding_set *finding_set = xcalloc(1, sizeof(*finding_set));

	finding_set->suppressions = suppressions;
	return finding_set;
}

static void note_stage(struct entry *entry, struct result *result)
{
	size_t i = 0;

	while (i < MAX_STAGES - 1 && entry->seen_in[i] && entry->seen_in[i] != result)
		i++;
	entry->seen_in[i] = result;
}

/* @p finding becomes the entry's wording, in place of any that it had. */
static void adopt(struct entry *entry, struct finding *finding, const struct occasion *occasion)
{
	size_t count = entry->finding.count;

	finding_clear(&entry->finding);
	entry->finding = *finding;
	*finding = (struct finding){0};
	entry->finding.count = count;
	timeline_attach(&entry->finding, occasion->scenario, occasion->journals);
	entry->home = occasion->result;
	entry->replays = occasion->claims_races;
	if (occasion->circumstance)
		text_append(&entry->finding.message, ", %s", occasion->circumstance);
	if (!entry->finding.rerun)
		entry->finding.rerun = xstrdup(occasion->rerun);
}

static bool is_better_told(const struct entry *entry, const struct occasion *occasion,
			   const struct finding *finding)
{
	if (finding->severity != entry->finding.severity)
		return finding->severity == SEVERITY_ERROR;
	if (!entry->is_violation && occasion->claims_races && !entry->seen_alone)
		return finding->severity == SEVERITY_ERROR;
	if (strcmp(finding->kind, entry->finding.kind) != 0)
		return strcmp(finding->kind, SANITIZER_KIND) == 0;
	return entry->is_violation && occasion->claims_violations &&
	       entry->home != occasion->result;
}

/* @return the index of its entry */
static size_t add(struct finding_set *finding_set, const struct occasion *occasion,
		  struct finding *finding, bool is_violation)
{
	size_t index = 0;

	while (index < finding_set->count &&
	       !cause_is_same(&finding_set->entries[index], finding, is_violation))
		index++;
	if (index == finding_set->count)
		*PUSH(finding_set->entries, finding_set->count) = (struct entry){
			.is_violation = is_violation,
			.bit = index < 64 ? UINT64_C(1) << index : 0,
			.companions = UINT64_MAX,
			.effects = must(json_object()),
		};

	struct entry *entry = &finding_set->entries[index];
	bool is_error = finding->severity == SEVERITY_ERROR;

	entry->finding.count += finding->count;
	entry->scenario = occasion->scenario;
	if (!entry->seen_unharmed && !occasion->injected)
		entry->companions = UINT64_MAX;
	entry->piles_up |= !occasion->injected && watch_is_repeated(finding);
	entry->seen_alone |= occasion->alone;
	entry->seen_in_crowd |= occasion->crowd;
	entry->seen_unharmed |= !occasion->injected;
	if (is_error)
		note_stage(entry, occasion->result);
	if (!entry->home || is_better_told(entry, occasion, finding))
		adopt(entry, finding, occasion);
	return index;
}

static void fold(struct entry *cause, const struct finding *effect)
{
	char *key = effect->where ? text_format("%s at %s", effect->kind, effect->where)
				  : xstrdup(effect->kind);

	/* Such a line needs a fix of its own. */
	bool must_show = finding_is(effect, "leak") || finding_is(effect, RACE_KIND);

	if (!json_object_get(cause->effects, key) &&
	    (must_show || json_object_size(cause->effects) < MAX_EFFECTS))
		text_append(&cause->story, FINDING_EFFECT "%s: %s\n", key, effect->message);
	json_object_set_new_nocheck(cause->effects, key,
				    json_pack("{s:o, s:o*}", "kind", json_text(effect->kind),
					      "where", json_text(effect->where)));
	free(key);
}

/* Of the entries @p violations, one at the symptom's line is best, then the first. Or NULL. */
static struct entry *find_cause(const struct finding_set *finding_set, const size_t *violations,
				size_t count, const struct finding *symptom, bool only_at_its_line)
{
	struct entry *cause = NULL;

	for (size_t i = 0; i < count; i++) {
		struct entry *entry = &finding_set->entries[violations[i]];

		if (!cause_can_explain(&entry->finding, symptom))
			continue;
		if (cause_is_at(&entry->finding, symptom->where))
			return entry;
		if (!cause && !only_at_its_line)
			cause = entry;
	}
	return cause;
}

/* What happens with no fault is judged by the scenarios that have none. */
static void note_companions(struct finding_set *finding_set, const struct occasion *occasion,
			    const size_t *violations, size_t count)
{
	uint64_t present = 0;

	for (size_t i = 0; i < count; i++)
		present |= finding_set->entries[violations[i]].bit;
	for (size_t i = 0; i < count; i++) {
		struct entry *entry = &finding_set->entries[violations[i]];

		if (!entry->seen_unharmed || !occasion->injected)
			entry->companions &= present;
	}
}

static bool has_wrong_output(const struct findings *symptoms)
{
	for (size_t i = 0; i < symptoms->count; i++) {
		if (cause_is_wrong_output(&symptoms->items[i]))
			return true;
	}
	return false;
}

static void note_wrong_output(struct finding_set *finding_set, const struct occasion *occasion)
{
	for (size_t i = 0; i < finding_set->count; i++)
		finding_set->entries[i].follows_wrong_output |=
			finding_set->entries[i].scenario == occasion->scenario;
}

void finding_set_enter(struct finding_set *finding_set, const struct occasion *occasion,
		       struct run_result *run_result)
{
	size_t count = run_result->violations.count,
	       *violations = xcalloc(count + 1, sizeof(*violations));
	bool is_wrong = has_wrong_output(&run_result->symptoms);

	for (size_t i = 0; i < count; i++)
		violations[i] = add(finding_set, occasion, &run_result->violations.items[i], true);
	note_companions(finding_set, occasion, violations, count);
	findings_merge(&run_result->symptoms, &run_result->failures);
	for (size_t i = 0; i < run_result->symptoms.count; i++) {
		struct finding *symptom = &run_result->symptoms.items[i];
		bool provoked = cause_is_provoked(symptom, &run_result->evidence);
		/* On one thread, what follows an OpenCL error has that for its cause. */
		bool stands_alone =
			provoked && occasion->alone && run_result->ending.kind != ENDING_CRASH;
		struct entry *cause =
			find_cause(finding_set, violations, count, symptom, stands_alone);

		if (cause) {
			fold(cause, symptom);
			note_stage(cause, occasion->result);
		} else if (!suppressions_cover(finding_set->suppressions, symptom, NULL)) {
			size_t index = add(finding_set, occasion, symptom, false);

			finding_set->entries[index].is_accounted_for |=
				provoked || occasion->injected;
			finding_set->entries[index].is_provoked |= provoked;
		}
	}
	if (is_wrong)
		note_wrong_output(finding_set, occasion);
	findings_clear(&run_result->symptoms);
	findings_clear(&run_result->violations);
	free(violations);
}

void finding_set_move_symptom(struct finding_set *finding_set, const char *from, const char *to)
{
	for (size_t i = 0; i < finding_set->count; i++) {
		struct entry *entry = &finding_set->entries[i];

		if (!entry->is_violation && !entry->seen_alone &&
		    cause_is_at(&entry->finding, from))
			text_replace(&entry->finding.where, "%s", to);
	}
}

void finding_set_set_window(struct finding_set *finding_set, uint64_t scenario, const char *lines)
{
	for (size_t i = 0; i < finding_set->count; i++) {
		struct entry *entry = &finding_set->entries[i];

		if (entry->scenario == scenario && entry->replays)
			text_replace(&entry->window, "%s", lines ? lines : "");
	}
}

bool finding_set_explains(const struct finding_set *finding_set, const struct finding *finding,
			  bool is_violation)
{
	for (size_t i = 0; i < finding_set->count; i++) {
		const struct entry *entry = &finding_set->entries[i];

		if (cause_is_same(entry, finding, is_violation) &&
		    entry->finding.severity == SEVERITY_ERROR &&
		    (is_violation || entry->seen_alone))
			return true;
	}
	return false;
}

bool finding_set_has_error(const struct finding_set *finding_set)
{
	for (size_t i = 0; i < finding_set->count; i++) {
		if (finding_set->entries[i].finding.severity == SEVERITY_ERROR)
			return true;
	}
	return false;
}

typedef bool relation_fn(const struct entry *cause, const struct entry *effect);

/* @return the entry that has taken @p effect in, or NULL */
static struct entry *fold_across_scenarios(struct finding_set *finding_set, struct entry *effect,
					   relation_fn *explains)
{
	for (struct entry *cause = finding_set->entries;
	     effect->home && cause < finding_set->entries + finding_set->count; cause++) {
		if (cause == effect || !cause->home || !explains(cause, effect))
			continue;
		fold(cause, &effect->finding);
		json_object_update(cause->effects, effect->effects);
		if (effect->story)
			text_append(&cause->story, "%s", effect->story);
		for (size_t i = 0; i < MAX_STAGES && effect->seen_in[i]; i++)
			note_stage(cause, effect->seen_in[i]);
		effect->home = NULL;
		return cause;
	}
	return NULL;
}

static void fold_violation(struct finding_set *finding_set, struct entry *violation)
{
	struct entry *cause = fold_across_scenarios(finding_set, violation, cause_explains);

	if (cause && cause_is_lost_among_threads(cause, violation))
		text_replace(
			&cause->finding.hint,
			"several faults do this, and only among threads: see how an error reaches each request that shares the work, and no other");
}

/* The schedule shows the harm at will, and the race says what to mend. */
static void fold_race_under_schedule(struct finding_set *finding_set, struct entry *race)
{
	struct entry *failure = fold_across_scenarios(finding_set, race, cause_is_behind_schedule);

	if (!failure)
		return;

	const char *first = race->finding.sides, *end = strchr(first, '\n');

	text_append(&failure->story, "the race is between %.*s and %s\n", (int)(end - first), first,
		    end + 1);
	if (!failure->finding.sides)
		failure->finding.sides = xstrdup(first);
	/* A race that only the failing schedule has may be its effect. */
	if (race->finding.hint && race->scenario != failure->scenario)
		text_replace(&failure->finding.hint, "%s", race->finding.hint);
}

static void fold_all(struct finding_set *finding_set)
{
	struct entry *entries = finding_set->entries;

	/* From the last, so that a long row of creations is handed up to its first. */
	for (size_t i = finding_set->count; i--;)
		fold_across_scenarios(finding_set, &entries[i], cause_shares_cleanup);
	for (size_t i = 0; i < finding_set->count; i++) {
		if (entries[i].is_violation)
			fold_violation(finding_set, &entries[i]);
	}
	for (size_t i = 0; i < finding_set->count; i++) {
		if (!entries[i].is_violation)
			fold_across_scenarios(finding_set, &entries[i], cause_explains);
	}
	for (size_t i = 0; i < finding_set->count; i++)
		fold_race_under_schedule(finding_set, &entries[i]);
	for (size_t i = 0; i < finding_set->count; i++)
		fold_across_scenarios(finding_set, &entries[i], cause_is_shown_by_schedule);
}

static void publish(struct entry *entry)
{
	struct finding *finding = &entry->finding;

	if (entry->story)
		text_replace(&finding->detail, "%s%s", entry->story,
			     finding->detail ? finding->detail : "");
	*PUSH(entry->home->findings.items, entry->home->findings.count) = *finding;
}

static void withhold_passes(const struct entry *entry)
{
	for (size_t i = 0; i < MAX_STAGES && entry->seen_in[i]; i++) {
		struct result *result = entry->seen_in[i];

		if (!findings_have_error(&result->findings) && !result->skipped)
			result->skipped = text_format(
				"ran into the %s that the %s stage reports (fix it, then verify again)",
				entry->finding.kind, entry->home->name);
	}
}

void finding_set_close(struct finding_set *finding_set)
{
	struct entry *end = finding_set->entries + finding_set->count;

	fold_all(finding_set);
	for (struct entry *entry = finding_set->entries; entry < end; entry++) {
		if (entry->home)
			publish(entry);
		else
			finding_clear(&entry->finding);
	}
	for (struct entry *entry = finding_set->entries; entry < end; entry++) {
		if (entry->home)
			withhold_passes(entry);
		json_decref(entry->effects);
		free(entry->story);
		free(entry->window);
	}
	free(finding_set->entries);
	free(finding_set);
}
