/* The bytes of one allocation that its latest simulated launches really read and wrote. */
#ifndef CHECKS_USED_BYTES_H
#define CHECKS_USED_BYTES_H

#include "testbench/layer/core/command.h"

/* Of one argument of one launch. */
struct used_bytes {
	uint64_t serial;
	int arg;
	bool has_ended;
	bool is_known; /* it ran whole on the simulator */
	struct byte_ranges read, written;
};

/* Zeros make an empty one. */
struct used_bytes_list {
	struct used_bytes *items; /* oldest first */
	size_t count;
};

void used_bytes_expect(struct used_bytes_list *list, uint64_t serial, int arg);

/* The launch has ended. This takes over the ranges of @p access. NULL if it was not expected. */
const struct used_bytes *used_bytes_take(struct used_bytes_list *list,
					 const struct command *command, struct access *access);

/* NULL if it was never expected, or has been dropped. It lasts until the list changes. */
const struct used_bytes *used_bytes_find(const struct used_bytes_list *list, uint64_t serial,
					 int arg);

/* Drops those that have ended, unless @p is_wanted. */
void used_bytes_prune(struct used_bytes_list *list,
		      bool (*is_wanted)(const struct used_bytes *used, const void *context),
		      const void *context);
void used_bytes_clear(struct used_bytes_list *list);

bool used_bytes_are_same(const struct used_bytes *a, const struct used_bytes *b);

/* The first byte that both have, or SIZE_MAX. */
size_t byte_ranges_meet(const struct byte_ranges *a, const struct byte_ranges *b);
size_t byte_ranges_meet_span(const struct byte_ranges *ranges, const struct span *span);

#endif
