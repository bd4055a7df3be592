#include "config.h"

#include "testbench/finding/finding-set.h"

#include "testbench/finding/grouping.h"

#include <stdlib.h>

#define MAX_OTHER_PATHS 3
#define NO_PARENT SIZE_MAX

/* In this run, an entry followed that one. */
struct precedent {
	size_t run, entry;
};

/* All findings that are the same. */
struct entry {
	struct finding finding; /* as the best run had it */
	size_t best_run, last_run, n_runs;
	size_t n_unsimulated; /* of those runs, in which no finding in a kernel could show */
	bool replays;
	bool on_one_thread, among_threads;
	uint64_t fault; /* the first that showed it; 0 once it has shown without any */
	char *moved_to;
	struct precedent *precedents; /* in the order of the runs */
	size_t n_precedents;
	size_t parent;
	bool is_simulated; /* a run with the simulator has shown it */
};

struct finding_set {
	struct entry *entries;
	size_t count, n_runs;
	struct findings cleared;
};

struct finding_set *finding_set_new(void)
{
	return xcalloc(1, sizeof(struct finding_set));
}

static bool is_symptom(const struct finding *finding)
{
	return rule_get(finding->rule)->class == CLASS_SYMPTOM;
}

static size_t find(const struct finding_set *set, const struct finding *finding)
{
	size_t index = 0;

	while (index < set->count && !findings_are_same(&set->entries[index].finding, finding))
		index++;
	return index;
}

static bool shows_it_better(const struct finding_run *run, const struct finding *finding,
			    const struct entry *entry)
{
	const struct finding *known = &entry->finding;

	if (finding->severity != known->severity)
		return finding->severity == SEVERITY_ERROR;
	if (is_symptom(known) && run->replays && !entry->on_one_thread)
		return finding->severity == SEVERITY_ERROR;
	/* A wrong output says as much as an unwritten one. */
	if (finding_is_closer_diagnosis(finding, known))
		return !is_symptom(finding);
	return !is_symptom(finding) && run->checks_rules && known->stage != run->stage;
}

/* The next frame that a report would show, or NULL. */
static const struct site *next_shown(const struct backtrace *backtrace, size_t *index)
{
	const struct site *top = backtrace_top(backtrace);

	while (*index < backtrace->count)
		if (site_is_shown(backtrace->frames[(*index)++], top))
			return backtrace->frames[*index - 1];
	return NULL;
}

static bool have_same_stack(const struct event_site *a, const struct event_site *b)
{
	size_t i = 0, k = 0;

	for (const struct site *frame; (frame = next_shown(&a->backtrace, &i));)
		if (frame != next_shown(&b->backtrace, &k))
			return false;
	return true;
}

/* A line in a helper function can be at fault for several of its callers. */
static void add_path(struct finding *known, const struct finding *again)
{
	struct event_sites *paths = &known->other_paths;
	bool is_new = again->sides.count && known->severity == again->severity &&
		      paths->count < MAX_OTHER_PATHS;

	for (size_t i = 0; is_new && i < known->sides.count; i++)
		is_new = !have_same_stack(again->sides.items, &known->sides.items[i]);
	for (size_t i = 0; is_new && i < paths->count; i++)
		is_new = !have_same_stack(again->sides.items, &paths->items[i]);
	if (is_new)
		event_sites_add_copy(paths, again->sides.items);
}

/* Takes @p finding into @p entry, which shows either it or the one that it had. */
static void update(const struct finding_set *set, struct entry *entry,
		   const struct finding_run *run, struct finding *finding)
{
	struct finding *known = &entry->finding;
	bool is_first = !entry->n_runs, is_new_run = entry->last_run != set->n_runs;
	size_t count = known->count + (is_new_run || is_symptom(finding) ? finding->count : 0);
	uint64_t amount = entry->best_run == set->n_runs ? known->amount : 0;
	unsigned int stages = known->stages;

	if (finding->severity == SEVERITY_ERROR)
		stages |= 1U << run->stage;
	entry->n_runs += is_new_run;
	entry->n_unsimulated += is_new_run && run->lacks_simulator;
	entry->is_simulated |= !run->lacks_simulator;
	entry->last_run = set->n_runs;
	entry->on_one_thread |= run->threads == 1;
	entry->among_threads |= run->threads > 1;

	bool repeats = run->reproduced.failed && finding->severity == SEVERITY_ERROR &&
		       finding_is_between_threads(finding);
	bool needs_no_fault = repeats && entry->fault && !run->fault;

	if (is_first || !run->fault)
		entry->fault = run->fault;
	if (is_first || needs_no_fault || shows_it_better(run, finding, entry)) {
		finding_clear(known);
		*known = *finding;
		known->amount += amount;
		known->stage = run->stage;
		known->circumstance = xstrdup(run->circumstance);
		if (!known->rerun)
			known->rerun = xstrdup(run->rerun);
		known->reproduced = run->reproduced;
		if (run->attach)
			run->attach(known, run->context);
		entry->best_run = set->n_runs;
		entry->replays = run->replays;
	} else {
		if (repeats) {
			text_replace(&known->rerun, "%s", run->rerun);
			known->reproduced = run->reproduced;
		}
		if (entry->best_run == set->n_runs) {
			known->amount += finding->amount;
			add_path(known, finding);
		}
		finding_clear(finding);
	}
	known->count = count;
	known->stages = stages;
}

void finding_set_add(struct finding_set *set, const struct finding_run *run,
		     struct findings *findings)
{
	size_t count = findings->count, *indices = xcalloc(count + 1, sizeof(*indices));
	struct {
		size_t effect, cause;
	} *pairs = NULL;
	size_t n_pairs = 0;

	set->n_runs++;
	for (size_t i = 0; i < count; i++)
		for (size_t k = 0; k < count; k++)
			if (k != i && finding_follows(&findings->items[i], &findings->items[k],
						      run->threads != 1))
				*PUSH(pairs, n_pairs) = (typeof(*pairs)){i, k};
	for (size_t i = 0; i < count; i++) {
		indices[i] = find(set, &findings->items[i]);
		if (indices[i] == set->count)
			PUSH(set->entries, set->count)->parent = NO_PARENT;
		update(set, &set->entries[indices[i]], run, &findings->items[i]);
	}
	for (size_t i = 0; i < n_pairs; i++) {
		struct entry *effect = &set->entries[indices[pairs[i].effect]];

		*PUSH(effect->precedents, effect->n_precedents) =
			(struct precedent){set->n_runs, indices[pairs[i].cause]};
	}
	free(pairs);
	free(indices);
	free(findings->items);
	*findings = (struct findings){0};
}

bool finding_set_has_error(const struct finding_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->entries[i].finding.severity == SEVERITY_ERROR)
			return true;
	return false;
}

bool finding_set_has(const struct finding_set *set, const struct finding *finding)
{
	size_t index = find(set, finding);

	return index < set->count && set->entries[index].finding.severity == SEVERITY_ERROR &&
	       (!is_symptom(finding) || set->entries[index].on_one_thread);
}

static bool needs_threads(const struct entry *entry)
{
	return entry->among_threads && !entry->on_one_thread;
}

/* What a program's threads do is not known. */
static bool takes_luck(const struct entry *entry)
{
	return needs_threads(entry) || finding_is_between_threads(&entry->finding) ||
	       (is_symptom(&entry->finding) && !entry->on_one_thread && !entry->fault);
}

bool finding_set_fails_among_threads(const struct finding_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (needs_threads(&set->entries[i]) && !set->entries[i].fault &&
		    finding_can_do_harm(&set->entries[i].finding))
			return true;
	return false;
}

void finding_set_demote_faults(struct finding_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		if (needs_threads(&set->entries[i]) && set->entries[i].fault)
			set->entries[i].finding.severity = SEVERITY_WARNING;
}

void finding_set_move_symptoms(struct finding_set *set, const char *from, const char *to)
{
	for (size_t i = 0; i < set->count; i++) {
		struct entry *entry = &set->entries[i];

		if (is_symptom(&entry->finding) && !entry->on_one_thread &&
		    text_equal(entry->finding.where, from))
			text_replace(&entry->moved_to, "%s", to);
	}
}

void finding_set_clear_warnings(struct finding_set *set, struct findings *cleared)
{
	for (size_t i = 0; i < cleared->count; i++) {
		finding_set_rule(&cleared->items[i], RULE_UNORDERED_ACCESS);
		*PUSH(set->cleared.items, set->cleared.count) = cleared->items[i];
	}
	cleared->count = 0;
}

static bool is_cleared(const struct finding_set *set, const struct entry *entry)
{
	if (entry->is_simulated || entry->finding.severity == SEVERITY_ERROR)
		return false;
	for (size_t i = 0; i < set->cleared.count; i++)
		if (findings_are_same(&set->cleared.items[i], &entry->finding))
			return true;
	return false;
}

static struct entry *root_of(const struct finding_set *set, size_t index)
{
	while (set->entries[index].parent != NO_PARENT)
		index = set->entries[index].parent;
	return &set->entries[index];
}

/* Findings that are shown as one count as one cause. */
static bool always_follows(const struct finding_set *set, const struct entry *effect,
			   const struct finding *cause)
{
	size_t n_runs = 0, last_run = 0;

	for (size_t i = 0; i < effect->n_precedents; i++) {
		const struct precedent *precedent = &effect->precedents[i];

		if (precedent->run != last_run &&
		    findings_are_alike(&set->entries[precedent->entry].finding, cause)) {
			last_run = precedent->run;
			n_runs++;
		}
	}
	return n_runs + (cause->kernel ? effect->n_unsimulated : 0) == effect->n_runs;
}

static void put_under_cause(const struct finding_set *set, struct entry *effect)
{
	/* The first run's causes are the only candidates. */
	for (size_t i = 0; i < effect->n_precedents; i++) {
		const struct precedent *precedent = &effect->precedents[i];
		const struct finding *cause = &set->entries[precedent->entry].finding;

		if (precedent->run != effect->precedents->run)
			return;
		if (cause->severity <= effect->finding.severity &&
		    root_of(set, precedent->entry) != effect &&
		    always_follows(set, effect, cause)) {
			effect->parent = precedent->entry;
			effect->finding.is_effect = cause->rule != effect->finding.rule;
			return;
		}
	}
}

/*
 * Lowest first: errors before warnings, causes before symptoms, and what replays before the rest.
 */
static unsigned int rank_of(const struct entry *entry)
{
	const struct finding *finding = &entry->finding;
	unsigned int rank = !rule_get(finding->rule)->harm	     ? 3
			    : !is_symptom(finding)		     ? 0
			    : entry->replays || entry->on_one_thread ? 1
								     : 2;

	return 4 * finding->severity + rank;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;

	if (rank_of(a) != rank_of(b))
		return rank_of(a) < rank_of(b) ? -1 : 1;
	if (!a->fault != !b->fault)
		return a->fault ? 1 : -1;
	if (!a->finding.reproduced.failed != !b->finding.reproduced.failed)
		return a->finding.reproduced.failed ? -1 : 1;
	return (a > b) - (a < b);
}

/* Where the harm of a race shows is a matter of chance, so its site tells no two races apart. */
static bool is_harm_of_race(const struct entry *entry)
{
	return needs_threads(entry) && !entry->fault && is_symptom(&entry->finding) &&
	       !entry->finding.kernel && entry->finding.blame != BLAME_FIRMWARE;
}

static bool are_shown_as_one(const struct entry *a, const struct entry *b)
{
	return findings_are_alike(&a->finding, &b->finding) || (a->fault && a->fault == b->fault) ||
	       (is_harm_of_race(a) && is_harm_of_race(b) &&
		findings_have_one_rule(&a->finding, &b->finding));
}

/* Joins each entry that has no parent to the first, in @p sorted, that it is shown as one with. */
static void join_groups(const struct finding_set *set, struct entry **sorted)
{
	for (size_t i = 0; i < set->count; i++) {
		struct entry *entry = sorted[i];

		for (size_t k = 0; k < i && entry->parent == NO_PARENT; k++) {
			const struct entry *head = sorted[k];

			if (head->parent == NO_PARENT && !is_cleared(set, head) &&
			    !is_cleared(set, entry) && are_shown_as_one(head, entry))
				entry->parent = (size_t)(head - set->entries);
		}
	}
}

void finding_set_close(struct finding_set *set, struct findings *groups)
{
	struct entry **sorted = xcalloc(set->count + 1, sizeof(*sorted));

	for (size_t i = 0; i < set->count; i++) {
		sorted[i] = &set->entries[i];
		put_under_cause(set, sorted[i]);
	}
	qsort(sorted, set->count, sizeof(*sorted), compare_entries);
	join_groups(set, sorted);
	for (size_t i = 0; i < set->count; i++) {
		struct entry *entry = sorted[i];

		entry->finding.takes_luck = takes_luck(entry);
		if (entry->moved_to)
			text_replace(&entry->finding.where, "%s", entry->moved_to);
		if (entry->parent == NO_PARENT)
			continue;

		struct finding *head = &root_of(set, entry->parent)->finding;

		head->stages |= entry->finding.stages;
		finding_attach(&entry->finding, "timeline", NULL);
		*PUSH(head->related.items, head->related.count) = entry->finding;
	}
	for (size_t i = 0; i < set->count; i++) {
		if (sorted[i]->parent == NO_PARENT && !sorted[i]->finding.related.count &&
		    is_cleared(set, sorted[i]))
			finding_clear(&sorted[i]->finding);
		else if (sorted[i]->parent == NO_PARENT)
			*PUSH(groups->items, groups->count) = sorted[i]->finding;
		free(sorted[i]->precedents);
		free(sorted[i]->moved_to);
	}
	free(sorted);
	findings_clear(&set->cleared);
	free(set->entries);
	free(set);
}
