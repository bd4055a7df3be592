/* The fault points that a sweep has come across, and how each was reached. */
#ifndef FAULTS_FAULT_SITES_H
#define FAULTS_FAULT_SITES_H

#include "testbench/commands/verify/faults/fault-config.h"

#include "testbench/protocol/fault-control.h"

struct point {
	uint64_t id, site;
	char call[FAULT_CALL_SIZE];
	enum step_kind phase;
	uint32_t codes; /* as in struct fault_point */
	bool makes_command, has_status_word;
	unsigned int
		calls[FAULT_CONFIG_TRAFFICS]; /* in the run that found it there; 0 if none did */

	enum fault_config_traffic first_traffic; /* where it was found first */
	unsigned int depth;			 /* how many faults it took to get there */
	struct fault prior_fault;		 /* the last of them */

	bool injected;		    /* a fault has fired here */
	unsigned int kinds_found;   /* a bit for each kind of fault that has cost a worker here */
	unsigned int kinds_ignored; /* and for each after which the target has gone on */
};

struct fault_sites {
	struct point *points; /* in the order in which they were found; they move as it grows */
	size_t count;
	bool overflowed;
};

/* Adds what a run in @p traffic has reached. */
void fault_sites_enter(struct fault_sites *fault_sites, const struct fault_block *block,
		       enum fault_config_traffic traffic);

#endif
