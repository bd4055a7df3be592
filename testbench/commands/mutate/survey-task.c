#include "config.h"

#include "testbench/commands/mutate/survey-task.h"

#include "testbench/vector/load.h"
#include "testbench/worker/simulation.h"
#include "util/digest.h"
#include "util/json.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct survey {
	uint64_t files; /* one program may come from several copies of its source */
	json_t *told;	/* the keys of the lists that this thread has given, as a set */
	json_t *reached, *lists;
	json_t *latest_list;
};

static uint64_t digest_files(const struct vector *vector)
{
	uint64_t digest = 0;

	for (size_t i = 0; vector->job && i < vector->program.n_sources; i++)
		digest = digest_text(digest, vector->program.sources[i].path ?: vector->file);
	return digest;
}

static bool note_reached(void *context, uint64_t program, const uint8_t *reached, size_t count)
{
	struct survey *survey = context;
	char *key = text_format("%" PRIx64, program ^ survey->files), *text = xcalloc(count + 1, 1);
	const char *before = json_get_text(survey->reached, key);
	bool is_new = !json_object_get(survey->told, key);

	for (size_t i = 0; i < count; i++)
		text[i] = reached[i] || (before && before[i] == '1') ? '1' : '0';
	json_object_set_new(survey->reached, key, json_string(text));
	if (is_new) {
		survey->latest_list = must(json_array());
		json_object_set_new(survey->lists, key, survey->latest_list);
		json_object_set_new(survey->told, key, json_true());
	}
	free(text);
	free(key);
	return is_new;
}

static void note_mutant(void *context, const struct sim_mutant *mutant, uint32_t stack)
{
	struct survey *survey = context;

	json_array_append_new(
		survey->latest_list,
		json_pack("{s:I, s:i, s:I, s:i, s:o, s:o, s:o, s:o}", "id", (json_int_t)mutant->id,
			  "counter", mutant->counter, "stack", (json_int_t)stack, "column",
			  mutant->column, "text", json_text(mutant->line), "change",
			  json_text(mutant->change), "original", json_text(mutant->original),
			  "replacement", json_text(mutant->replacement)));
}

static void locate_mutants(json_t *list, const struct vector *vector)
{
	json_t *mutant;
	size_t i;

	json_array_foreach(list, i, mutant) {
		const struct site *site =
			simulation_locate(vector, json_get_count(mutant, "stack"));

		if (site)
			json_object_update_new(mutant, json_pack("{s:o, s:o*, s:o*, s:i}", "where",
								 json_text(site->where), "path",
								 json_text(site->path), "function",
								 json_text(site->function), "line",
								 site->line));
	}
}

/* A driver may join the requests of several threads in one launch, so calls take turns. */
static void check_alone(struct task_run *run, struct sim_mutation *mutation)
{
	static pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
	bool is_call = fixture_get_vector(run->fixture)->call;

	if (is_call)
		pthread_mutex_lock(&driver_lock);
	simulation_set_mutation(mutation, is_call);
	fixture_check(run->fixture, NULL, 0, NULL, &run->findings);
	simulation_set_mutation(NULL, is_call);
	if (is_call)
		pthread_mutex_unlock(&driver_lock);
}

static void run(struct task_run *task_run)
{
	static json_t *told[HOST_MAX_THREADS];
	const struct vector *vector = fixture_get_vector(task_run->fixture);
	const char *key;
	json_t *list;

	if (task_run->probe) {
		check_alone(task_run, NULL);
		return;
	}
	if (!told[task_run->thread])
		told[task_run->thread] = must(json_object());

	struct survey survey = {digest_files(vector), told[task_run->thread], must(json_object()),
				.lists = must(json_object())};
	struct sim_mutation mutation = {
		.context = &survey, .reach = note_reached, .list = note_mutant};

	check_alone(task_run, &mutation);
	json_object_foreach(survey.lists, key, list)
		locate_mutants(list, vector);
	task_run->facts = json_pack("{s:{s:I, s:b, s:I, s:o, s:o}}", SURVEY_FACT, "entry",
				    (json_int_t)task_run->entry, "is_call", vector->call != NULL,
				    "work", (json_int_t)mutation.work, "reached", survey.reached,
				    "lists", survey.lists);
}

/* Such a vector is about the driver. */
static bool has_faults(const struct vector *vector, const void *options)
{
	(void)options;
	return vector->faults;
}

const struct task survey_task = {.name = "survey",
				 .verb = "replay",
				 .load_flags = LOAD_MAPPED,
				 .run = run,
				 .excludes = has_faults,
				 .judges = true};
