/* One of N parts of a run. Units of work are numbered as in the whole run, and dealt in turn. */
#ifndef REPORT_SHARD_H
#define REPORT_SHARD_H

#include <stdbool.h>
#include <stdint.h>

#define SHARD_MAX 1000000

struct shard {
	uint64_t index; /* from 1 */
	uint64_t count; /* 0 for a run that is not split */
};

static inline bool shard_owns(struct shard shard, uint64_t unit)
{
	return !shard.count || unit % shard.count == shard.index - 1;
}

/* The unit that is this shard's @p nth, from 0. */
static inline uint64_t shard_get_unit(struct shard shard, uint64_t nth)
{
	return shard.count ? nth * shard.count + shard.index - 1 : nth;
}

/* How many of the first @p units are this shard's. */
static inline uint64_t shard_count_units(struct shard shard, uint64_t units)
{
	return shard.count ? (units + shard.count - shard.index) / shard.count : units;
}

/* Appends to a shell command the option that asks for it, if any. */
void shard_append(struct shard shard, char **command);

#endif
