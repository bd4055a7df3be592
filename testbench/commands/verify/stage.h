/*
 * A stage runs scenarios and reports what they show. To add one, define a `struct stage` in a file
 * of its own and list it in verify_stages[] (verify.c). Options of its own go in verify-options.h,
 * and in the table in verify-command.c.
 */
#ifndef VERIFY_STAGE_H
#define VERIFY_STAGE_H

#include "testbench/commands/verify/target.h"

struct stage_run {
	const struct stage *stage;
	unsigned int index; /* of the stage whose result this fills */
	const struct verify_options *options;
	struct target *target;
	struct report *report;
	struct result
		*result; /* for `skipped` and more `facts`; findings go through stage_report() */
	uint64_t seed;	 /* the stage's own, whichever others run */

	uint64_t started;
	double share;	  /* of --budget, in seconds; 0 without one */
	bool lacked_time; /* stage_has_time() has said no */

	struct tries reproduced; /* by the `rerun` that stage_report() is about to give */
	bool shows_threads;	 /* its timeline is of a scenario with several threads */

	struct finding_set *finding_set;
	/* What earlier stages have learnt. */
	bool nothing_works; /* not even a plain request works, so later ones could show nothing */
	bool cannot_be_called; /* so no stage could explain that either */
	bool takes_one_size;   /* only TRAFFIC_PLAIN can show anything new */
};

struct stage {
	const char *name; /* for --stage, and of its result */
	void (*run)(struct stage_run *run);
	/* Before the first stage, if the target can build early; or NULL. */
	void (*build_early)(struct target *target);
	unsigned int weight; /* its part of --budget */
	/* A broken rule that it sees too is listed under it, not under an earlier stage. */
	bool checks_rules;
	/* So is a symptom that takes several threads, since this stage can show it at will. */
	bool replays;
	/* It runs only its shard's scenarios. Every shard runs all of the other stages. */
	bool splits;
	/* It runs even if nothing works, since it may say why. */
	bool explains_failures;
};

/* target_run(), counted as a run and shown as progress: "@p done of @p planned". */
bool stage_execute(struct stage_run *run, const struct scenario *scenario, size_t done,
		   size_t planned, struct run_result *run_result);

/*
 * Whether another scenario fits the stage's share of --budget; the first always does. Ask before
 * each that could be left out, and the report will say so. One that overruns too far is ended: see
 * target_set_time_limit().
 */
bool stage_has_time(struct stage_run *run);

/*
 * Moves a run result's violations, symptoms and failures into the report, so a stage first drops or
 * rewords those that it has provoked. finding/grouping.h says how they are grouped.
 *
 * @p circumstance ends the message of a new finding: "when clFinish fails". @p rerun_options,
 * quoted for the shell, are added to the command that runs this stage again. Each may be NULL.
 */
void stage_report(struct stage_run *run, const struct scenario *scenario,
		  struct run_result *run_result, const char *circumstance,
		  const char *rerun_options);

/* Whether a hang has cost its timeout. More scenarios of the same sort would only do so again. */
bool stage_has_timed_out(struct stage_run *run, const struct run_result *run_result);

/* For a scenario whose launches are to run on the simulator. */
struct sim_settings stage_get_sim_settings(const struct stage_run *run, uint64_t seed);

/* A scenario in which one thread makes mixed requests. */
struct scenario stage_single_threaded(const struct stage_run *run, unsigned int requests);

/* A scenario in which --threads threads make about @p total requests, and at least two each. */
struct scenario stage_multi_threaded(const struct stage_run *run, enum traffic traffic,
				     unsigned int total);

/* A phrase for the report, such as "212 fault points". */
PRINTF(2, 3) void stage_covered(struct stage_run *run, const char *format, ...);
PRINTF(2, 3) void stage_left_out(struct stage_run *run, const char *format, ...);

/* As stage_left_out(), for what the stage never checks. */
void stage_limit(struct stage_run *run, const char *phrase);

#endif
