/* Stage 4: fails each call that the target makes, and each that it makes because of that. */
#include "config.h"

#include "testbench/commands/verify/faults/fault-order.h"
#include "testbench/commands/verify/faults/fault-variants.h"
#include "testbench/finding/finding-set.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Each takes seconds to prove, and the verdict is in after the first. */
#define MAX_HANGS 4
/* With threads, whether a point is reached again is up to their timing. */
#define THREADED_TRIES 3
#define MAX_DEPTH 1
#define FEW_RUNS 30

struct fault_stage {
	struct sweep sweep;
	const struct verify_options *options;
	enum thoroughness thoroughness;
	struct {
		enum fault_config_poison items[FAULT_CONFIG_POISONS];
		unsigned int count; /* 0 if this traffic can show nothing */
	} poisons[FAULT_CONFIG_TRAFFICS];
	size_t skipped; /* variants at points that were settled */
};

typedef struct variants variants_fn(const struct point *point, struct variants_filter filter);

static const char *const traffic_phrases[FAULT_CONFIG_TRAFFICS] = {
	"on one thread", "with mixed sizes", "among threads"};

static bool is_slow(const struct sweep *sweep)
{
	return sweep->run->share > 0 && sweep->seconds * FEW_RUNS > sweep->run->share;
}

/* A poison is of use only if the target works with it, as long as there is no fault. */
static void survey(struct fault_stage *stage, enum fault_config_traffic traffic)
{
	struct sweep *sweep = &stage->sweep;
	enum fault_config_poison *items = stage->poisons[traffic].items;
	unsigned int *count = &stage->poisons[traffic].count;
	enum fault_config_poison end =
		stage->options->quick ? FAULT_CONFIG_ONES : FAULT_CONFIG_POISONS;

	/* Under --budget, the time of a slow target is better spent on faults than on poisons. */
	for (enum fault_config_poison poison = FAULT_CONFIG_ZEROS;
	     poison < end && !sweep->stopped && !(*count && is_slow(sweep)); poison++) {
		if (sweep_survey(sweep, (struct fault_config){traffic, poison}))
			items[(*count)++] = poison;
		else if (traffic == FAULT_CONFIG_ONE_THREAD && !sweep->stopped)
			stage_left_out(sweep->run,
				       "the poison '%s', which does harm without a fault",
				       fault_config_poison_names[poison]);
	}
	if (!*count && !sweep->stopped &&
	    sweep_survey(sweep, (struct fault_config){.traffic = traffic}))
		items[(*count)++] = FAULT_CONFIG_NO_POISON;
	if (!*count && !sweep->stopped)
		stage_left_out(sweep->run, "faults %s, where things go wrong without any",
			       traffic_phrases[traffic]);
}

static bool is_wanted(const struct fault_stage *stage, const struct point *point)
{
	const char *const *globs = stage->options->fault_calls;
	bool wanted = !globs;

	for (; !wanted && *globs; globs++)
		wanted = fnmatch(*globs, point->call, 0) == 0;
	return wanted;
}

/*
 * By its id, as threads change the order. Only the shard that comes to an error path knows of it.
 */
static bool is_own(const struct fault_stage *stage, const struct point *point)
{
	return point->depth || shard_owns(stage->options->settings.shard, point->id / 2);
}

static struct variants list(const struct fault_stage *stage, size_t index,
			    enum fault_config_traffic traffic, variants_fn *make)
{
	const struct point *point = &stage->sweep.fault_sites.points[index];
	struct variants_filter filter = {traffic, stage->thoroughness,
					 stage->poisons[traffic].count};

	if (!filter.n_poisons || !is_wanted(stage, point) || !is_own(stage, point) ||
	    point->depth > MAX_DEPTH)
		return (struct variants){0};
	return make(point, filter);
}

static bool may_go_on(const struct sweep *sweep)
{
	return !sweep->stopped && sweep->hangs < MAX_HANGS && stage_has_time(sweep->run);
}

static unsigned int count_calls(const struct fault_sites *fault_sites, const char *call)
{
	unsigned int count = 0;

	for (size_t i = 0; i < fault_sites->count; i++)
		if (strcmp(fault_sites->points[i].call, call) == 0)
			count += fault_sites->points[i].calls[FAULT_CONFIG_ONE_THREAD];
	return count;
}

static void add_trials(const struct fault_stage *stage, size_t index,
		       enum fault_config_traffic traffic, variants_fn *make, struct trials *trials)
{
	const struct fault_sites *fault_sites = &stage->sweep.fault_sites;
	const struct point *point = &fault_sites->points[index];
	struct variants variants = list(stage, index, traffic, make);
	unsigned int calls = variants.count ? count_calls(fault_sites, point->call) : 0;
	/* Where an error path stands in the fault sites depends on the shard. */
	size_t first = point->depth ? point->id / 2 : index;

	for (size_t i = 0; i < variants.count; i++) {
		size_t poison = (first + i) % stage->poisons[traffic].count;
		struct fault_run fault_run = {{traffic, stage->poisons[traffic].items[poison]},
					      .calls = calls};

		if (point->depth)
			fault_run.faults[fault_run.count++] = point->prior_fault;
		fault_run.faults[fault_run.count++] = variants.items[i];
		*PUSH(trials->items, trials->count) = (struct trial){index, .fault_run = fault_run};
	}
	free(variants.items);
}

static unsigned int kind_bit(const struct trial *trial)
{
	return 1U << trial->fault_run.faults[trial->fault_run.count - 1].kind;
}

static bool is_settled(const struct sweep *sweep, const struct trial *trial)
{
	return sweep->fault_sites.points[trial->point].kinds_found & kind_bit(trial);
}

static void run_trial(struct sweep *sweep, struct trial *trial)
{
	struct fault_run *fault_run = &trial->fault_run;
	unsigned int tries =
		fault_run->fault_config.traffic == FAULT_CONFIG_THREADS ? THREADED_TRIES : 1;
	unsigned int kind = kind_bit(trial);

	do {
		sweep_try(sweep, fault_run);
		fault_run->faults[fault_run->count - 1].nth = 1;
	} while (--tries && !fault_run->fired && !fault_run->costly && may_go_on(sweep));

	struct point *point = &sweep->fault_sites.points[trial->point];

	sweep->unfired += !fault_run->fired && !sweep->stopped;
	point->injected |= fault_run->fired;
	/* Its exit may be owed to a later error, which need not come each time. */
	point->kinds_ignored |= fault_run->went_on ? kind : 0;
	if (fault_run->costly && (fault_run->failed || !(point->kinds_ignored & kind)))
		point->kinds_found |= kind;
}

static void run_trials(struct fault_stage *stage, struct trials *trials)
{
	struct sweep *sweep = &stage->sweep;
	size_t ahead = 0;

	for (size_t i = 0; i < trials->count && may_go_on(sweep); i++) {
		sweep_spread(sweep,
			     (struct fault_config){
				     .poison = stage->poisons[FAULT_CONFIG_ONE_THREAD].items[0]});
		for (ahead = MAX(ahead, i); ahead < trials->count; ahead++)
			if (!is_settled(sweep, &trials->items[ahead]) &&
			    !sweep_begin_ahead(sweep, &trials->items[ahead].fault_run))
				break;
		if (is_settled(sweep, &trials->items[i]))
			stage->skipped++;
		else
			run_trial(sweep, &trials->items[i]);
	}
}

static variants_fn *const makers[] = {variants_of_status_word, variants_of_call};

/* Adds the points from @p first on to the runs that are planned. */
static void plan(struct fault_stage *stage, size_t first)
{
	for (size_t i = first; i < stage->sweep.fault_sites.count; i++) {
		for (size_t k = 0; k < FAULT_CONFIG_TRAFFICS * ARRAY_SIZE(makers); k++) {
			struct variants variants = list(stage, i, k % FAULT_CONFIG_TRAFFICS,
							makers[k / FAULT_CONFIG_TRAFFICS]);

			stage->sweep.planned += variants.count;
			free(variants.items);
		}
	}
}

/* The fault sites grow meanwhile, by the points on error paths, which then get a pass too. */
static void sweep_traffic(struct fault_stage *stage, enum fault_config_traffic traffic)
{
	const struct fault_sites *fault_sites = &stage->sweep.fault_sites;

	for (size_t next = 0; next < fault_sites->count && may_go_on(&stage->sweep);) {
		struct trials trials = {0};

		for (; next < fault_sites->count; next++)
			for (size_t k = 0; k < ARRAY_SIZE(makers); k++)
				add_trials(stage, next, traffic, makers[k], &trials);
		trials_sort(&trials, fault_sites);
		run_trials(stage, &trials);
		plan(stage, next);
		free(trials.items);
	}
}

static void sweep_fault_sites(struct fault_stage *stage)
{
	stage->sweep.planned = stage->sweep.run->result->runs;
	plan(stage, 0);
	json_object_set_new(stage->sweep.run->result->facts, "jobs", json_integer(1));
	for (enum fault_config_traffic traffic = FAULT_CONFIG_ONE_THREAD;
	     traffic < FAULT_CONFIG_TRAFFICS; traffic++)
		sweep_traffic(stage, traffic);
}

static size_t count_fired(const struct sweep *sweep)
{
	size_t count = 0;

	for (size_t i = 0; i < FAULT_KINDS; i++)
		count += sweep->fired[i];
	return count;
}

static void report_points(const struct fault_stage *stage)
{
	const struct sweep *sweep = &stage->sweep;
	size_t injected = 0, on_error_paths = 0, unwanted = 0, missed = 0;
	json_t *calls = must(json_object()), *value;
	char *names = NULL;
	const char *name;

	for (size_t i = 0; i < sweep->fault_sites.count; i++) {
		const struct point *point = &sweep->fault_sites.points[i];

		injected += point->injected;
		on_error_paths += point->injected && point->depth;
		unwanted += !is_wanted(stage, point);
		if (!point->injected && is_wanted(stage, point) && is_own(stage, point) &&
		    point->depth <= (stage->options->quick ? 0 : MAX_DEPTH)) {
			missed++;
			json_object_set_new(calls, point->call, json_true());
		}
	}
	json_object_foreach(calls, name, value)
		text_append(&names, " %s", name);
	stage_covered(sweep->run, "%zu fault point%s, %zu of them on error paths", injected,
		      text_plural(injected), on_error_paths);
	if (missed)
		stage_left_out(sweep->run, "%zu point%s at which no fault fired, in:%s", missed,
			       text_plural(missed), names);
	if (unwanted)
		stage_left_out(sweep->run, "%zu point%s that --fault-calls does not match",
			       unwanted, text_plural(unwanted));
	json_object_set_new(sweep->run->result->facts, "fault_points",
			    json_pack("{s:I, s:I, s:I}", "found",
				      (json_int_t)sweep->fault_sites.count, "covered",
				      (json_int_t)injected, "on_error_paths",
				      (json_int_t)on_error_paths));
	json_decref(calls);
	free(names);
}

/* Several shards may come to one error path, so a merge counts points by their ids. */
static void list_points(const struct fault_stage *stage)
{
	const struct fault_sites *fault_sites = &stage->sweep.fault_sites;
	json_t *points = must(json_object());

	for (size_t i = 0; i < fault_sites->count; i++) {
		const struct point *point = &fault_sites->points[i];
		char *id = text_format("%0*jx", FAULT_POINT_DIGITS, (uintmax_t)point->id);

		json_object_set_new(points, id,
				    json_pack("{s:b, s:b, s:b}", "own", is_own(stage, point),
					      "covered", point->injected, "on_error_path",
					      point->depth != 0));
		free(id);
	}
	json_object_set_new(stage->sweep.run->result->facts, "points", points);
}

static bool has_status_word_elsewhere(const struct fault_stage *stage)
{
	const struct fault_sites *fault_sites = &stage->sweep.fault_sites;

	for (size_t i = 0; i < fault_sites->count; i++)
		if (fault_sites->points[i].has_status_word &&
		    !is_own(stage, &fault_sites->points[i]))
			return true;
	return false;
}

/* A loop may go wrong only when one of its later passes fails. */
static void report_skipped_calls(const struct fault_stage *stage)
{
	const struct fault_sites *fault_sites = &stage->sweep.fault_sites;
	size_t points = 0, deep = 0;
	uintmax_t calls = 0;

	for (size_t i = 0; i < fault_sites->count; i++) {
		const struct point *point = &fault_sites->points[i];
		struct variants variants = list(stage, i, point->first_traffic, variants_of_call);
		size_t skipped = variants.count ? point->calls[point->first_traffic] -
							  variants_count_failed_calls(&variants)
						: 0;

		calls += skipped;
		points += skipped > 0;
		deep += point->depth > MAX_DEPTH;
		free(variants.items);
	}
	if (calls)
		stage_left_out(stage->sweep.run,
			       "a failure of %ju more call%s, at %zu point%s reached repeatedly",
			       calls, text_plural(calls), points, text_plural(points));
	if (deep)
		stage_left_out(stage->sweep.run, "%zu point%s that it takes two faults to reach",
			       deep, text_plural(deep));
}

static void report_gaps(const struct fault_stage *stage)
{
	const struct sweep *sweep = &stage->sweep;
	struct stage_run *run = sweep->run;

	if (!sweep->fired[FAULT_BUSY] && !has_status_word_elsewhere(stage))
		stage_left_out(
			run,
			"a busy device and firmware errors: there was no launch with a status word, which --status-arg names");
	if (!sweep->base_plan.fails_references)
		stage_limit(run,
			    "failures of clRetain* and clRelease*, which --fault-calls '*' adds");
	if (!target_can(run->target, TARGET_HAS_SOURCE))
		stage_limit(run, "failures of malloc and pthread_create, which take the source");
	if (sweep->unfired)
		stage_left_out(run, "%zu fault%s that never fired", sweep->unfired,
			       text_plural(sweep->unfired));
	if (stage->skipped)
		stage_left_out(run, "%zu fault%s at calls that already have a finding",
			       stage->skipped, text_plural(stage->skipped));
	report_skipped_calls(stage);
	if (run->lacked_time && sweep->planned > run->result->runs + stage->skipped)
		stage_left_out(run,
			       "%zu of %zu planned runs, the least likely to show harm (--budget)",
			       sweep->planned - run->result->runs - stage->skipped, sweep->planned);
	if (sweep->hangs >= MAX_HANGS)
		stage_left_out(run, "the rest of the sweep, after %d hangs", MAX_HANGS);
	if (sweep->fault_sites.overflowed)
		stage_left_out(run, "points beyond the first %d of a run", FAULT_MAX_POINTS);
	if (stage->options->quick)
		stage_left_out(
			run,
			"other codes and poisons, most lasting faults, and error paths (--quick)");
}

static void sweep_all(struct fault_stage *stage)
{
	struct sweep *sweep = &stage->sweep;
	struct stage_run *run = sweep->run;
	bool is_program = !target_can(run->target, TARGET_TAKES_REQUESTS);
	struct shard shard = run->options->settings.shard;

	stage->thoroughness = run->options->quick ? THOROUGH_QUICK
			      : is_program	  ? THOROUGH_SPARING
						  : THOROUGH_FULL;
	survey(stage, FAULT_CONFIG_ONE_THREAD);
	if (!stage->poisons[FAULT_CONFIG_ONE_THREAD].count)
		return;
	if (target_can(run->target, TARGET_TAKES_TRAFFIC) && !run->takes_one_size &&
	    !run->options->quick)
		survey(stage, FAULT_CONFIG_MIXED);
	if (finding_set_fails_among_threads(run->finding_set))
		stage_left_out(run, "faults among threads, where things go wrong without any");
	else if (!is_program && run->options->threads > 1)
		survey(stage, FAULT_CONFIG_THREADS);
	if (!shard_owns(shard, 0))
		run->result->runs = 0; /* the first shard counts the surveys */
	sweep_fault_sites(stage);
	report_points(stage);
	if (shard.count)
		list_points(stage);
	sweep->is_shared = shard.count > 1;
	report_gaps(stage);
}

/* For --fault. The survey shows that it is the fault which makes the difference. */
static void try_given(struct sweep *sweep)
{
	const struct verify_options *options = sweep->run->options;
	struct fault_run fault_run = {options->fault_config, .count = options->faults.count};
	unsigned int tries = fault_run.fault_config.traffic == FAULT_CONFIG_THREADS
				     ? THREADED_TRIES * THREADED_TRIES
				     : 1;

	stage_left_out(sweep->run, "every fault but those of --fault");
	if (!sweep_survey(sweep, fault_run.fault_config))
		return;
	memcpy(fault_run.faults, options->faults.faults, sizeof(fault_run.faults));
	fault_run.calls =
		count_calls(&sweep->fault_sites, fault_run.faults[fault_run.count - 1].call);
	while (tries-- && !fault_run.costly && may_go_on(sweep))
		sweep_try(sweep, &fault_run);
}

static void conclude(const struct sweep *sweep)
{
	struct stage_run *run = sweep->run;
	const size_t *fired = sweep->fired;

	stage_covered(
		run,
		"%zu runs with a failed call, %zu with a terminated command, %zu with a lost device, %zu with a busy one, %zu with a firmware error",
		fired[FAULT_ERROR], fired[FAULT_TERMINATE], fired[FAULT_LOSE], fired[FAULT_BUSY],
		fired[FAULT_FIRMWARE]);
	if (sweep->unjudged)
		stage_left_out(
			run,
			"whether the program failed honestly or had wrong data, in %zu run%s; --clean-failure-exit tells them apart",
			sweep->unjudged, text_plural(sweep->unjudged));
	if (!count_fired(sweep) && sweep->is_shared)
		result_leave_to_others(run->result);
	else if (!count_fired(sweep))
		run->result->skipped = xstrdup("no fault fired");
}

static void run_faults(struct stage_run *run)
{
	struct fault_stage stage = {.options = run->options};

	sweep_open(&stage.sweep, run);
	if (run->options->faults.count)
		try_given(&stage.sweep);
	else
		sweep_all(&stage);
	conclude(&stage.sweep);
	sweep_close(&stage.sweep);
}

const struct stage faults_stage = {
	.name = "faults", .run = run_faults, .weight = 8, .splits = true};
