/* Writing the candidates and replaying them, until each is settled. */
#ifndef CAPTURE_CONFIRM_H
#define CAPTURE_CONFIRM_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/supervisor/campaign.h"

struct confirm_options {
	bool tries_raw_bytes; /* each run does that instead: see raw-bytes.h */
};

/* It may go without options. */
extern const struct task confirm_task;

/*
 * @p model gives the settings, threads and seed. The device and the driver are by default those of
 * the program. With no model nothing is replayed. Trouble with the rig goes into @p report.
 */
void confirm_candidates(struct workspace *workspace, struct candidates *candidates,
			const struct campaign *model, struct report *report);

#endif
