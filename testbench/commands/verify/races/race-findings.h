/* From the layer's data races to findings that name a variable. */
#ifndef RACES_RACE_FINDINGS_H
#define RACES_RACE_FINDINGS_H

#include "testbench/commands/verify/races/variables.h"
#include "testbench/commands/verify/schedule/schedule-runner.h"

/* The races of all schedules that a runner has run, each once. */
struct race_list {
	struct findings races;
	struct schedule_runner *runner;
	char *library;		     /* the instrumented file; a program's is known after a run */
	struct variables *variables; /* of that */
	const char *unmodelled_sync; /* how the target may synchronise unseen */
};

/* Has @p runner run the instrumented build, and put its races in the list. */
void race_list_begin(struct race_list *list, struct schedule_runner *runner,
		     const struct variant *variant);
void race_list_end(struct race_list *list);

/* Makes them warnings if the target may synchronise in a way that clrig cannot see. */
void race_list_soften(struct race_list *list);

#endif
