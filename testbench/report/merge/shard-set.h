/* Reads reports, and finds out whether they are the shards of one run, each once and in full. */
#ifndef MERGE_SHARD_SET_H
#define MERGE_SHARD_SET_H

#include "testbench/report/internal.h"

struct part {
	const char *path;
	struct report *report;
};

struct shard_set {
	struct part *parts; /* those that belong to the run, by index */
	size_t count;
	struct report *complaints; /* a result for each thing that is wrong */
};

void shard_set_load(struct shard_set *shard_set, char *const *paths, size_t count);
void shard_set_clear(struct shard_set *shard_set);

#endif
