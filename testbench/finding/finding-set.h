/* The findings of any number of runs, grouped by the rule in grouping.h. */
#ifndef FINDING_FINDING_SET_H
#define FINDING_FINDING_SET_H

#include "testbench/finding/finding.h"

/* How a run came about. Zeros do for a program that is run once. */
struct finding_run {
	unsigned int stage;
	bool checks_rules;    /* its stage is the one to report a violation that others saw too */
	bool lacks_simulator; /* which other runs have */
	bool replays;	      /* its stage can show at will what several threads do */
	unsigned int threads; /* that made requests; 0 for a program */
	uint64_t fault;	      /* tells the injected fault from others; 0 for none */
	const char *circumstance, *rerun; /* may be NULL */
	struct tries reproduced;	  /* by `rerun`, which is then the replay of a schedule */

	/* Called for each finding that the report is to show as this run had it. May be NULL. */
	void (*attach)(struct finding *finding, const void *context);
	const void *context;
};

struct finding_set;

struct finding_set *finding_set_new(void);

/* Takes all the findings of one run. */
void finding_set_add(struct finding_set *set, const struct finding_run *run,
		     struct findings *findings);

/*
 * Takes hazards that the simulator has cleared. A warning of the same two commands is dropped,
 * unless a run with the simulator shows it too.
 */
void finding_set_clear_warnings(struct finding_set *set, struct findings *cleared);

bool finding_set_has_error(const struct finding_set *set);

/* Whether it has this error already: as a violation, or as a symptom on one thread. */
bool finding_set_has(const struct finding_set *set, const struct finding *finding);

/* Whether it has a harmful error that takes several threads, and no injected fault. */
bool finding_set_fails_among_threads(const struct finding_set *set);

/* Makes warnings of the findings that took both several threads and an injected fault. */
void finding_set_demote_faults(struct finding_set *set);

/* Has the symptoms at @p from that need several threads shown at the line @p to. */
void finding_set_move_symptoms(struct finding_set *set, const char *from, const char *to);

/* Adds one finding for each group, errors first and causes before symptoms, and frees the set. */
void finding_set_close(struct finding_set *set, struct findings *groups);

#endif
