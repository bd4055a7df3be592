/*
 * The stress service: prepares the sources, then runs the traffic until it ends or all have
 * failed. The other end is traffic-request.h.
 */
#ifndef STRESS_STRESS_SERVICE_H
#define STRESS_STRESS_SERVICE_H

#include "host/traffic.h"
#include "testbench/commands/stress/drawn/steering.h"
#include "testbench/commands/stress/stress-counters.h"
#include "testbench/worker/item-reply.h"

struct stress_source {
	size_t group;
	bool retired;
	/* A workload, with any firmware of the user's; a vector; or else the harness. */
	const char *workload, *firmware;
	struct vector_place place;
	/* Of a drawn vector, as in struct recipe_pool and struct drawn. */
	const struct recipe *recipes;
	size_t n_recipes;
	uint64_t seed, n_fresh;
	bool ignores_symptoms;
};

/* Each reply is an item_reply. */
struct stress_request {
	struct traffic_shape shape;
	struct size_range sizes;
	struct shard shard;
	uint64_t seed;
	double fault_rate;
	bool searches; /* its one source is a drawn vector, which is to be steered */
	double model_timeout;
	const char *model_device;
	bool has_only; /* the one request to make of each source */
	struct stimulus_key only;
	struct stress_source *sources;
	size_t n_sources;
	/* Where to carry on from, as in struct stress_counters. */
	uint64_t elapsed, cycle, turns[HOST_MAX_THREADS];
};

/* The service's part of the shared memory. */
struct stress_shm {
	struct stress_counters counters;
	struct search_state search;
};

_Static_assert(sizeof(struct stress_shm) <= WORKER_SHM_SERVICE_BYTES,
	       "the counters must fit the shared memory");

extern const struct message_type stress_request_type;
extern const struct service stress_service;

#endif
