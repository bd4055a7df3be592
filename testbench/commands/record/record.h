/* Recording: finding out what vectors give, and writing that into their files. */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include "testbench/supervisor/campaign.h"

#define RECORD_DEFAULT_RUNS 4

struct record_options {
	const char *model; /* a shell command to become each vector's model; or NULL */
	bool from_device;  /* the vectors' own models are passed over */
	uint64_t runs;	   /* of each vector, at least */
	bool allow_errors; /* an OpenCL error may become the expected status */
	bool emit_binary;
};

/*
 * Records the vectors that @p campaign selects, and adds a result for each. Its task, options
 * and repeat are ignored.
 */
void record_vectors(const struct campaign *campaign, const struct record_options *options,
		    struct report *report);

#endif
