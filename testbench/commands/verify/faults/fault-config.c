#include "config.h"

#include "testbench/commands/verify/faults/fault-config.h"

#include "testbench/commands/verify/stage.h"

#include <stdlib.h>
#include <string.h>

/* The second finds what the first has left behind. */
#define REQUESTS 2
#define MIXED_REQUESTS 6

const char *const fault_config_traffic_names[FAULT_CONFIG_TRAFFICS] = {"alone", "mixed", "crowd"};
const char *const fault_config_poison_names[FAULT_CONFIG_POISONS] = {"none", "zeros", "ones",
								     "random"};

static bool find_name(const char *const *names, unsigned int count, const char *word,
		      unsigned int *index)
{
	for (*index = 0; *index < count; ++*index)
		if (strcmp(names[*index], word) == 0)
			return true;
	return false;
}

int fault_config_parse(struct fault_config *fault_config, const char *text, char **error)
{
	char *copy = xstrdup(text), *rest = copy;
	unsigned int index;
	int rc = 0;

	*fault_config = (struct fault_config){0};
	for (const char *word; rc == 0 && (word = strsep(&rest, ","));) {
		if (find_name(fault_config_traffic_names, FAULT_CONFIG_TRAFFICS, word, &index))
			fault_config->traffic = index;
		else if (find_name(fault_config_poison_names, FAULT_CONFIG_POISONS, word, &index))
			fault_config->poison = index;
		else
			rc = FAIL(error,
				  "'%s' is none of: alone mixed crowd none zeros ones random",
				  word);
	}
	free(copy);
	return rc;
}

struct scenario fault_config_make_scenario(struct fault_config fault_config,
					   const struct stage_run *run, unsigned int later)
{
	static const enum hostile_poison poisons[] = {
		[FAULT_CONFIG_ZEROS] = HOSTILE_POISON_ZEROS,
		[FAULT_CONFIG_ONES] = HOSTILE_POISON_ONES,
		[FAULT_CONFIG_RANDOM] = HOSTILE_POISON_RANDOM,
	};
	bool mixed = fault_config.traffic == FAULT_CONFIG_MIXED;
	struct scenario scenario = {
		.seed = run->seed,
		.traffic = mixed ? TRAFFIC_MIXED : TRAFFIC_PLAIN,
		.threads = fault_config.traffic == FAULT_CONFIG_THREADS ? run->options->threads : 1,
		.requests = mixed ? MIXED_REQUESTS : REQUESTS,
		.after = later,
		.watches_libc = target_can(run->target, TARGET_HAS_SOURCE),
	};

	/* Late commands are still pending when an error path forgets them. */
	if (fault_config.poison != FAULT_CONFIG_NO_POISON)
		scenario.layer.hostile = (struct hostile_settings){
			run->seed, poisons[fault_config.poison], HOSTILE_FRESH | HOSTILE_LATE};
	return scenario;
}
