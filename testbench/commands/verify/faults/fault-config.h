/* What faults strike into: the traffic, and the poison in fresh memory. */
#ifndef FAULTS_FAULT_CONFIG_H
#define FAULTS_FAULT_CONFIG_H

#include "testbench/commands/verify/scenario.h"

struct stage_run;

enum scene_traffic {
	SCENE_ALONE, /* one thread, one size; or a program */
	SCENE_MIXED, /* one thread, with sizes that make a driver grow its buffers */
	SCENE_CROWD,
	SCENE_TRAFFICS
};

enum scene_poison {
	SCENE_NO_POISON, /* the device is not hostile at all */
	SCENE_ZEROS,
	SCENE_ONES,
	SCENE_RANDOM,
	SCENE_POISONS
};

struct scene {
	enum scene_traffic traffic;
	enum scene_poison poison;
};

extern const char *const scene_traffic_names[SCENE_TRAFFICS];
extern const char *const scene_poison_names[SCENE_POISONS];

/* Reads names with commas between them, as in "crowd,zeros". NULL is the plainest scene. */
int scene_parse(struct scene *scene, const char *text, char **error);

/* Release its `instruments` with json_decref(). @p later requests follow on one thread. */
struct scenario scene_make_scenario(struct scene scene, const struct stage_run *run,
				    unsigned int later);

#endif
