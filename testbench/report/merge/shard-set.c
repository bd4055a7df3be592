#include "config.h"

#include "testbench/report/merge/shard-set.h"

#include "testbench/report/report-load.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

static void complain(struct shard_set *shard_set, const char *path, char *message)
{
	result_set_trouble(report_add(shard_set->complaints, path ? path : "shards", path),
			   TROUBLE_INPUT, "%s", message);
	free(message);
}

/* The run that the others must be of: that of the first shard that came to its end. */
static const struct part *choose_model(const struct part *parts, size_t count)
{
	const struct part *model = NULL;

	for (const struct part *part = parts; part < parts + count; part++) {
		if (part->report && part->report->shard.count &&
		    (!model || (model->report->signal && !part->report->signal)))
			model = part;
	}
	return model;
}

/* Release it with json_decref(). */
static json_t *describe_run(const struct report *report)
{
	json_t *run = must(json_pack("{s:s, s:o, s:o, s:s*}", "the verb", report->verb,
				     "the number of shards",
				     json_sprintf("%ju", (uintmax_t)report->shard.count),
				     "the seed", json_sprintf("%ju", (uintmax_t)report->seed),
				     "--strict", report->strict ? "given" : NULL));

	json_object_update_missing(run, report->identity);
	return run;
}

/* @return NULL if they are of one run */
static char *find_difference(const struct part *part, const struct part *model)
{
	json_t *own = describe_run(part->report), *wanted = describe_run(model->report);
	json_t *keys = must(json_copy(wanted)), *unused;
	char *difference = NULL;
	const char *key;

	json_object_update_missing(keys, own);
	json_object_foreach(keys, key, unused) {
		const char *here = json_get_text(own, key), *there = json_get_text(wanted, key);
		/* A signal may have come before it knew. */
		bool unknown = (!here && part->report->signal) || (!there && model->report->signal);

		if (!difference && !unknown && !text_equal(here, there))
			difference = text_format(
				"%s: from another run: %s is %s here, but %s in %s", part->path,
				key, here ? here : "absent", there ? there : "absent", model->path);
	}
	json_decref(keys);
	json_decref(wanted);
	json_decref(own);
	return difference;
}

/* @return NULL, having given it its place, or why it has none */
static char *seat(struct part *seats, const struct part *part, const struct part *model)
{
	struct shard shard = part->report->shard;

	if (!shard.count)
		return text_format("%s: a whole run, not a shard, so it merges with nothing",
				   part->path);

	char *difference = find_difference(part, model);

	if (difference)
		return difference;
	if (seats[shard.index - 1].report)
		return text_format("%s: shard %ju/%ju is here twice: it is also in %s", part->path,
				   (uintmax_t)shard.index, (uintmax_t)shard.count,
				   seats[shard.index - 1].path);
	seats[shard.index - 1] = *part;
	return NULL;
}

/* Lists them in runs, as sbatch --array takes them: "2,5-7". */
static void name_missing(struct shard_set *shard_set, const struct part *seats, size_t count)
{
	char *list = NULL;
	size_t missing = 0;

	for (size_t i = 0; i < count; i++) {
		if (seats[i].report)
			continue;
		missing++;
		if (!i || seats[i - 1].report)
			text_append(&list, "%s%zu", list ? "," : "", i + 1);
		else if (i + 1 == count || seats[i + 1].report)
			text_append(&list, "-%zu", i + 1);
	}
	if (missing)
		complain(shard_set, NULL,
			 text_format("shard%s %s of %zu %s missing", text_plural(missing), list,
				     count, missing == 1 ? "is" : "are"));
	free(list);
}

static void take_seated(struct shard_set *shard_set, const struct part *seats, size_t count)
{
	for (const struct part *part = seats; part < seats + count; part++) {
		if (!part->report)
			continue;
		*PUSH(shard_set->parts, shard_set->count) = *part;
		if (part->report->signal || part->report->partial)
			complain(shard_set, part->path,
				 text_format("%s: partial: shard %ju/%zu was interrupted",
					     part->path, (uintmax_t)part->report->shard.index,
					     count));
	}
}

static void seat_all(struct shard_set *shard_set, struct part *parts, size_t count)
{
	const struct part *model = choose_model(parts, count);
	size_t n_seats = model ? model->report->shard.count : 0;
	struct part *seats = xcalloc(n_seats + 1, sizeof(*seats));

	for (struct part *part = parts; part < parts + count; part++) {
		char *refusal = part->report ? seat(seats, part, model) : NULL;

		if (refusal)
			complain(shard_set, part->path, refusal);
	}
	take_seated(shard_set, seats, n_seats);
	name_missing(shard_set, seats, n_seats);
	for (struct part *part = parts; part < parts + count; part++) {
		size_t index = part->report ? part->report->shard.index : 0;

		if (!index || index > n_seats || seats[index - 1].report != part->report)
			report_free(part->report);
	}
	free(seats);
}

void shard_set_load(struct shard_set *shard_set, char *const *paths, size_t count)
{
	struct part *parts = xcalloc(count, sizeof(*parts));

	*shard_set = (struct shard_set){.complaints = report_new("report", 0, false)};
	for (size_t i = 0; i < count; i++) {
		char *error = NULL;

		parts[i] = (struct part){paths[i], report_load(paths[i], &error)};
		if (!parts[i].report)
			complain(shard_set, paths[i], error);
	}
	if (count == 1 && parts->report && !parts->report->shard.count)
		*PUSH(shard_set->parts, shard_set->count) = *parts;
	else
		seat_all(shard_set, parts, count);
	free(parts);
}

void shard_set_clear(struct shard_set *shard_set)
{
	for (size_t i = 0; i < shard_set->count; i++)
		report_free(shard_set->parts[i].report);
	report_free(shard_set->complaints);
	free(shard_set->parts);
}
