/* What a worker does with each vector of a campaign. */
#ifndef WORKER_TASK_H
#define WORKER_TASK_H

#include "testbench/worker/fixture.h"
#include "util/json-path.h"

/* One run of one vector. Trials run on many threads at once. */
struct trial {
	const struct fixture *fixture;
	const json_t *parameters; /* the campaign's */
	bool probe;    /* the run only looks for a culprit, and its findings are not reported */
	size_t result; /* the index of the vector's result in the report */
	const char
		*file_name; /* the vector's name made safe for a file, and unique in the campaign */
	size_t round;	    /* which of the vector's runs this is, from 0 */
	unsigned int thread, threads;
	struct findings findings; /* out */
	json_t *facts;	       /* out: an object that is merged into the result's facts; or NULL */
	char *machine_trouble; /* out: such as a full disk; or NULL */
};

struct task {
	const char *name;
	unsigned int load_flags;
	void (*run)(struct trial *trial);
	/* Whether a vector gets a result but no runs, being the caller's to see to; or NULL. */
	bool (*leaves_out)(const struct vector *vector, const json_t *parameters);
	/* Its findings are verdicts on the vector, so `xfail` applies and failures are tried alone.
	 */
	bool judges;
};

/* Judges each run. Parameters: "save_actual", a folder for what came out. */
extern const struct task replay_task;

#endif
