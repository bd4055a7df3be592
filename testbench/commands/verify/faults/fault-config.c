#include "config.h"

#include "testbench/commands/verify/faults/fault-config.h"

#include "testbench/commands/verify/hostile-stage.h"
#include "testbench/commands/verify/stage.h"

#include <stdlib.h>
#include <string.h>

/* The second finds what the first has left behind. */
#define REQUESTS 2
#define MIXED_REQUESTS 6

const char *const scene_traffic_names[SCENE_TRAFFICS] = {"alone", "mixed", "crowd"};
const char *const scene_poison_names[SCENE_POISONS] = {"none", "zeros", "ones", "random"};

static bool find_name(const char *const *names, unsigned int count, const char *word,
		      unsigned int *index)
{
	for (*index = 0; *index < count; ++*index)
		if (strcmp(names[*index], word) == 0)
			return true;
	return false;
}

int scene_parse(struct scene *scene, const char *text, char **error)
{
	char *copy = xstrdup(text), *rest = copy;
	unsigned int index;
	int rc = 0;

	*scene = (struct scene){0};
	for (const char *word; rc == 0 && (word = strsep(&rest, ","));) {
		if (find_name(scene_traffic_names, SCENE_TRAFFICS, word, &index))
			scene->traffic = index;
		else if (find_name(scene_poison_names, SCENE_POISONS, word, &index))
			scene->poison = index;
		else
			rc = FAIL(error,
				  "'%s' is none of: alone mixed crowd none zeros ones random",
				  word);
	}
	free(copy);
	return rc;
}

struct scenario scene_make_scenario(struct scene scene, const struct stage_run *run,
				    unsigned int later)
{
	static const enum hostile_poison poisons[] = {
		[SCENE_ZEROS] = HOSTILE_POISON_ZEROS,
		[SCENE_ONES] = HOSTILE_POISON_ONES,
		[SCENE_RANDOM] = HOSTILE_POISON_RANDOM,
	};
	bool mixed = scene.traffic == SCENE_MIXED;
	struct scenario scenario = {
		.seed = run->seed,
		.traffic = mixed ? TRAFFIC_MIXED : TRAFFIC_PLAIN,
		.threads = scene.traffic == SCENE_CROWD ? run->options->threads : 1,
		.requests = mixed ? MIXED_REQUESTS : REQUESTS,
		.after = later,
		.instruments = must(json_object()),
	};

	/* Late commands are still pending when an error path forgets them. */
	if (scene.poison != SCENE_NO_POISON)
		hostile_enlist(scenario.instruments,
			       (struct hostile_settings){run->seed, poisons[scene.poison],
							 HOSTILE_FRESH | HOSTILE_LATE});
	return scenario;
}
