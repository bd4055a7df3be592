/* Running a program under the layer, and turning what it did into vectors. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "testbench/protocol/capture-format.h"
#include "testbench/supervisor/campaign.h"

struct capture {
	const char *output; /* a folder, which is made if need be */
	char *const *command;
	struct capture_settings settings;
	uint64_t expected_status;
	bool quiet_stdout; /* the program's standard output goes to standard error */
	const struct campaign *confirming; /* its settings, threads and seed; or NULL */
};

/* Adds a result for each vector, and for each launch that was selected and has none. */
void capture_run(const struct capture *capture, struct report *report);

#endif
