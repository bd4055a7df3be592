/* Reads reports, and finds out whether they are the shards of one run, each once and in full. */
#ifndef MERGE_SHARD_SET_H
#define MERGE_SHARD_SET_H

#include "testbench/report/internal.h"

struct part {
	const char *path;
	struct report *report;
};

struct muster {
	struct part *parts; /* those that belong to the run, by index */
	size_t count;
	struct report *complaints; /* a result for each thing that is wrong */
};

void muster_call(struct muster *muster, char *const *paths, size_t count);
void muster_clear(struct muster *muster);

#endif
