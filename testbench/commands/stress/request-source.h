/* Inside a worker: a source of requests, which makes and judges them one at a time. */
#ifndef STRESS_REQUEST_SOURCE_H
#define STRESS_REQUEST_SOURCE_H

#include "testbench/commands/stress/stress-counters.h"
#include "testbench/worker/fixture.h"
#include "testbench/worker/harness-plugin.h"
#include "testbench/worker/loaded-files.h"

/* What the feeds of a run share. */
struct feed_context {
	struct rig *rig;
	struct board *board;
	struct size_range sizes;
	unsigned int threads;
	struct tally *tally;
	struct shelf shelf;
};

struct feed {
	size_t number, group; /* of its source, in the tally */
	bool needs_driver;
	atomic_bool retired; /* it has failed, and gets no more requests */
	atomic_bool warned;

	/* A workload, a user's vector or a harness. */
	const struct workload *workload;
	struct vector *firmware;
	struct fixture *fixture;
	size_t size; /* the elements of the vector's largest buffer */
	struct harness *harness;
};

/* How one request went. */
struct response {
	struct findings findings;
	enum status_class status;
	bool excused; /* it gave an allowed error in place of values */
	bool faulted; /* it failed cleanly while a fault fired */
	size_t size;
	unsigned int in_flight;
	uint64_t nanoseconds, hash;
};

/*
 * Loads and builds the @p source that the supervisor has described, and tells it what that showed.
 * @return false if the source cannot run here. Release the feed with feed_clear() either way.
 */
bool feed_prepare(struct feed *feed, struct feed_context *context, const json_t *source);
void feed_clear(struct feed *feed);

/* From any thread. @p response starts zeroed. */
void feed_request(const struct feed *feed, const struct feed_context *context,
		  struct stimulus_key key, struct response *response);

/* Sends the supervisor a message about the feed's source, and drops the reference. */
void feed_tell(const struct feed *feed, const char *key, json_t *value);

#endif
