/* What a worker does with each vector of a campaign. */
#ifndef WORKER_TASK_H
#define WORKER_TASK_H

#include "testbench/worker/fixture.h"
#include "util/json-path.h"

/* One run of one vector. Many go on at once, on different threads. */
struct task_run {
	const struct fixture *fixture;
	const void *options; /* the campaign's, of the task's options_type */
	bool probe;    /* the run only looks for a culprit, and its findings are not reported */
	size_t result; /* the index of the vector's result in the report */
	size_t entry;  /* the vector's, in its file */
	const char *file_name; /* the vector's, safe for a file and unique in the campaign */
	size_t round;	       /* which of the vector's runs this is, from 0 */
	unsigned int thread, threads;
	struct findings findings; /* out */
	json_t *facts;	       /* out: an object that is merged into the result's facts; or NULL */
	char *machine_trouble; /* out: such as a full disk; or NULL */
};

struct task {
	const char *name;
	const char *verb;			 /* for a rerun, if that is not its name */
	const struct message_type *options_type; /* or NULL */
	unsigned int load_flags;
	void (*run)(struct task_run *task_run);
	/* Whether a vector gets a result but no runs, being the caller's to see to; or NULL. */
	bool (*excludes)(const struct vector *vector, const void *options);
	/* Its findings are verdicts, so `xfail` applies and failures are tried alone. */
	bool judges;
	bool ignores_faults;	     /* it runs a vector without them, so it needs no injector */
	const struct task *sim_task; /* of the simulated pass that goes with it; or NULL */
};

struct replay_options {
	const char *save_actual; /* an absolute folder for what came out; or NULL */
};

/* Judges each run. It may go without options. */
extern const struct task replay_task;

#endif
