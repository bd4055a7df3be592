/*
 * A scenario is one run of the target. A library is loaded afresh and started, gets requests, is
 * shut down and is checked for leaks. A program is run once, and only `layer` applies to it.
 */
#ifndef VERIFY_SCENARIO_H
#define VERIFY_SCENARIO_H

#include "testbench/protocol/control-block.h"
#include "testbench/supervisor/worker-process.h"

/* What a three-call driver is asked. Seed, thread and index settle a request, as for a harness. */
enum traffic {
	TRAFFIC_PLAIN, /* one size that any driver takes; no two requests have the same values */
	TRAFFIC_MIXED, /* small sizes and placements that vary too */
	TRAFFIC_EDGES, /* the request's index is a row of the table in driver-requests.c */
};

/* Another build of a target that came as source, which runs in workers of its own. For a program it
 * turns the race detector on. */
struct variant {
	const char *name; /* fit for a file */
	const char *cflags;
	const char *const *settings; /* more NAME=value for its workers, then NULL; may be NULL */
};

#define SCENARIO_MAX_STEPS 65536

struct scenario {
	uint64_t seed;
	enum traffic traffic;
	unsigned int first;		/* the index of each thread's first request */
	unsigned int threads, requests; /* the latter for each thread */
	unsigned int before, after;	/* requests on one thread, before and after those */
	bool stop_at_failure; /* a thread makes no more requests after one that is not right */
	/* As with --firmware: what our own driver gets from the firmware is right. */
	bool trust_firmware;
	bool watches_libc;  /* for a target that came as source: see struct libc_api */
	bool one_at_a_time; /* the scheduler runs the threads, and proves deadlocks itself */

	struct layer_plan layer;
	const struct variant *variant; /* NULL for the plain build */
	bool fresh_process;
	uint64_t ticket; /* from target_run_ahead(); or 0 */
};

/* The calls into a library, in the order in which a run result lists them. */
enum step_kind {
	STEP_INIT,
	STEP_BEFORE,
	STEP_REQUEST, /* all of thread 0's, then all of thread 1's */
	STEP_AFTER,
	STEP_SHUTDOWN,
	STEP_PROGRAM, /* a program's only step */
};

enum answer {
	ANSWER_NOT_ASKED,
	ANSWER_PENDING, /* the process ended first */
	ANSWER_RIGHT,
	ANSWER_CLEAN_ERROR, /* it said that it had failed */
	ANSWER_WRONG,
	ANSWER_FAILED, /* a program did, and without --clean-failure-exit nobody can tell how */
};

struct step {
	enum step_kind kind;
	unsigned int thread, index;
	unsigned int count; /* of elements, in a three-call request */
	bool odd_firmware;  /* with trust_firmware: it does not answer this as the C model does */
	enum answer answer;
	int status; /* what the call returned, or the program's exit status */
	uint64_t faults_before, faults_after; /* that had fired when it began, and when it ended */
};

/* What came of a scenario. The findings lack only `rerun`. */
struct run_result {
	struct ending ending; /* ENDING_DONE also if it was cut short for a violation */
	struct step *steps;
	size_t n_steps;

	struct findings violations; /* the layer's: broken rules, leaks, locks left held */
	struct findings symptoms;   /* wrong data, and a `crash`, `exit`, `timeout` or `deadlock` */
	struct findings failures;   /* one for each clean error, which only a fault excuses */
	struct findings evidence;   /* OpenCL errors that the target provoked */
	struct findings cleared;    /* hazards whose commands, it turned out, use different bytes */

	bool had_company; /* other copies of the target ran meanwhile, in the same folder */
	bool completed;	  /* the worker got to the end of the scenario */
	/* These last until the next scenario. */
	const struct run_control *control; /* what the layer's clients counted and logged */
	const char *journals;		   /* the folder; a program's has only this run's */
	int pid;			   /* of the worker; 0 for a program */
	bool spent;	 /* the target left something at work, so the worker must go */
	uint64_t id;	 /* the scenario's number in the journals */
	uint64_t number; /* among all of the target's, from 1 */
	double seconds;
};

/* Lists the steps of a library's scenario in @p steps, unless that is NULL. @return how many */
size_t scenario_list_steps(const struct scenario *scenario, struct step *steps);

/* The requests that returned. */
size_t run_result_count_requests(const struct run_result *run_result);

/* Whether every step was right, with no symptom of severity error. It may have broken rules. */
bool run_result_is_right(const struct run_result *run_result);

/* Whether every step was right, and nothing of severity error was found. */
bool run_result_is_clean(const struct run_result *run_result);
void run_result_clear(struct run_result *run_result);

#endif
