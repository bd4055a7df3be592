/* Building and trying starters. That happens in a worker, since a wrong guess may crash or hang. */
#ifndef INIT_TRIAL_RUNNER_H
#define INIT_TRIAL_RUNNER_H

#include "testbench/commands/init/starter.h"
#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/service.h"

struct trial_runner {
	struct supervisor *supervisor;
	struct supervisor *simulator; /* which tries what it can, and may be the same; or NULL */
	struct report *report;	      /* for the machine's faults */
	double timeout;
	bool closed; /* the machine failed, or an interrupt came */
};

/* A starter that is being fitted. */
struct starter_trial {
	struct starter *starter;
	const struct starter_program *program;
	struct trial_runner *runner;
	uint64_t deadline;
	bool traces; /* comparisons, for which the kernel is compiled again */
};

struct init_request {
	const char *path; /* of a vector file */
	bool run;	  /* or else only describe its kernels */
	bool traces;
};

struct kernel_description {
	const char *name;
	bool has_parameters; /* the runtime tells them */
	const struct clrig_parameter *parameters;
	size_t n_parameters;
	size_t required_group[3], max_group_size;
};

struct buffer_changes {
	const char *name;
	char *hash;
	size_t changed;	  /* how many elements were */
	size_t reach;	  /* the index after the last of them */
	double magnitude; /* the median of those floats that are finite and not 0; else 0 */
};

/* A buffer or variable that the simulator saw an access outside of. */
struct stray {
	char *name;
};

/* A bit, chosen by a hash, for each comparison and each order that its operands were in. */
struct sides {
	uint64_t bits[256];
};

/* Release it with message_free(). */
struct init_reply {
	char *trouble;	     /* NULL if it built, or if the runs were clean and agree */
	bool is_final;	     /* no other size will help */
	bool is_overrun;     /* something wrote beyond a buffer */
	bool is_simulated;   /* so each access out of bounds is among the strays */
	size_t n_findings;   /* warnings too */
	size_t n_not_finite; /* among the floats that were changed */
	uint64_t work;
	struct sides sides; /* if it was traced */
	struct stray *strays;
	size_t n_strays;
	char *extensions;
	struct kernel_description *kernels;
	size_t n_kernels;
	struct buffer_changes *buffers; /* none unless there were results */
	size_t n_buffers;
};

extern const struct message_type init_request_type, init_reply_type;

/* Loads a vector of nothing but @p program, whose paths are absolute. @return NULL with *error */
struct vector *trial_runner_load(struct trial_runner *runner, const struct starter_program *program,
				 char **error);

/* Builds @p program. @return its kernels and the extensions, or NULL with *error */
struct init_reply *trial_runner_describe(struct trial_runner *runner,
					 const struct starter_program *program, char **error);

/* Runs the starter as it stands, with each poison. It never returns NULL. */
struct init_reply *trial_run(const struct starter_trial *trial);

/* Whether a search should make do with what it has. */
bool trial_is_over(const struct starter_trial *trial);

struct buffer_changes trial_find_changes(const struct init_reply *result,
					 const struct argument *argument);
uint64_t trial_count_changes(const struct init_reply *result);

/* Whether the kernel changed something, and the simulator found no error. */
bool trial_works(const struct init_reply *result);

/* Whether all buffers came out the same, but for the one named @p except. */
bool trial_agrees(const struct init_reply *a, const struct init_reply *b, const char *except);

/* For the worker too. @return the only vector of the file @p path, or NULL with *error. */
struct vector *trial_vector_load(const char *path, char **error);

extern const struct service init_service;

#endif
