/* Inside a worker: a source of requests, which makes and judges them one at a time. */
#ifndef STRESS_REQUEST_SOURCE_H
#define STRESS_REQUEST_SOURCE_H

#include "testbench/commands/stress/drawn/drawn-requests.h"
#include "testbench/commands/stress/stress-service.h"
#include "testbench/worker/fixture.h"

/* What the request sources of a run share. */
struct request_source_context {
	struct rig *rig;
	struct worker_shm *worker_shm;
	struct size_range sizes;
	unsigned int threads;
	struct stress_counters *counters;
	struct search_state *search; /* NULL in the traffic */
	struct shard shard;
	struct rig_settings model_settings;
	struct loaded_files loaded_files;
};

struct request_source {
	size_t number, group; /* of its source, in the counters */
	bool needs_driver;
	atomic_bool retired;	 /* it has failed, and gets no more requests */
	_Atomic uint64_t warned; /* a bit for each hash of a warning that was sent */

	/* A workload, a user's vector, or else the harness. */
	const struct workload *workload;
	struct vector *firmware;
	struct fixture *fixture;
	size_t size;		     /* the elements of the vector's largest buffer */
	struct drawn_requests drawn; /* its example is NULL unless the vector is a drawn one */
	bool ignores_symptoms;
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
	uint64_t work;		    /* of the simulator */
	struct model_error trouble; /* why no request could be made, if it has a message */
};

/*
 * Loads and builds the @p source that the supervisor has described, and tells it what that showed.
 * @return false if the source cannot run here. Release the request source with
 * request_source_clear() either way.
 */
bool request_source_prepare(struct request_source *request_source,
			    struct request_source_context *context,
			    const struct stress_source *source);
void request_source_clear(struct request_source *request_source);

void request_source_send_trouble(const struct request_source *request_source,
				 const struct model_error *trouble);

/* From any thread. @p response starts zeroed. */
void request_source_request(const struct request_source *request_source,
			    const struct request_source_context *context, struct stimulus_key key,
			    struct response *response);

#endif
