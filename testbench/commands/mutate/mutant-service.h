/* The second half of `mutate`, in a worker: it runs vectors with one mutant at a time. */
#ifndef MUTATE_MUTANT_SERVICE_H
#define MUTATE_MUTANT_SERVICE_H

#include "testbench/worker/item-reply.h"

/* A vector, and how it ran with no mutant. */
struct baseline {
	struct vector_place place;
	bool is_call;
	uint64_t work;
	struct findings warnings;
};

struct trial {
	uint64_t mutant; /* its id */
	size_t vector;	 /* among the request's */
	bool is_first;	 /* of its mutant's, which follow each other and end at a kill */
};

struct mutant_request {
	struct baseline *vectors;
	size_t n_vectors;
	struct trial *trials;
	size_t n_trials;
};

/* The reply to each trial that kills its mutant. */
struct kill {
	size_t trial;
	enum rule rule;
	const char *trouble; /* or NULL. With one the trial could not run, and the request ends */
};

/* In the shared memory's service area. */
struct mutant_shm {
	_Atomic size_t trial;	/* that is in flight, or has been last */
	atomic_bool is_mutated; /* so a crash or a hang is the mutant's doing */
};

extern const struct message_type mutant_request_type, kill_type;
extern const struct service mutant_service;

#endif
