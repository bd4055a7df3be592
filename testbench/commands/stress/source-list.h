/* The sources of a stress run's requests, as the supervisor sees them. Each has a result. */
#ifndef STRESS_SOURCE_LIST_H
#define STRESS_SOURCE_LIST_H

#include "testbench/commands/stress/drawn/oracle.h"
#include "testbench/commands/stress/drawn/recipe.h"
#include "testbench/commands/stress/stress-counters.h"
#include "testbench/commands/stress/stress.h"
#include "testbench/supervisor/plan.h"

/* Of a vector whose requests are drawn anew. */
struct drawn {
	struct recipe_pool pool; /* it owns the template and the recipes */
	bool has_model, has_xfails;
	bool has_values;       /* to check a request by: the model's, or written ones */
	char *unchecked;       /* the buffers whose written values it cannot use; or NULL */
	bool ignores_symptoms; /* its search looks only for errors in kernels */
};

struct source {
	struct result *result;
	size_t group;
	bool needs_driver; /* or the harness */

	/* A workload, a user's vector, or else the harness. */
	const struct workload *workload;
	const char *firmware_file; /* of a job workload; NULL for clrig's own */
	struct vector *firmware;
	struct item *item;
	struct drawn *drawn; /* or NULL */

	struct simulated simulated; /* unless it is a vector, whose item has that */
	bool retired;		    /* it gets no more requests */
	uint64_t lost;		    /* requests that were in flight when a worker died */
	bool has_culprit;	    /* its first error came of this request */
	struct stimulus_key culprit;
	bool passes_alone; /* although it has failed */
	bool gives_errors; /* its firmware answers with an error wherever the model allows one */
};

struct source_list {
	const struct stress_settings *settings;
	struct rig_settings rig; /* with a firmware only if that is the driver's */
	struct source *sources;
	size_t count;
	const char *groups[MAX_GROUPS];
	size_t n_groups;
	struct campaign campaign; /* of the user's vectors */
	struct task task;
	struct plan plan;
	struct oracle *oracle; /* for requests that are shrunk or kept */
	const char *model_device;
	struct report *report;
	struct result *driver; /* of what went wrong in starting or stopping it; or NULL */
};

/* What cannot be a source gets a result that says why. */
void source_list_make(struct source_list *source_list, const struct stress_settings *settings,
		      struct report *report);
void source_list_clear(struct source_list *source_list);

/* Takes a reply of the stress service. */
void source_list_credit(struct source_list *source_list, struct item_reply *reply);

/* Gives each result its runs, its known failure and its rerun command, or why it is no pass. */
void source_list_conclude(struct source_list *source_list, const struct stress_counters *counters,
			  bool finished);

/* Takes findings from the start or stop of the driver or harness, and retires what needs that. */
void source_list_fail_driver(struct source_list *source_list, struct findings *findings);

/* Moves @p findings to the source's result, and retires it. @p culprit may be NULL. */
void source_fail(struct source *source, const struct stimulus_key *culprit,
		 struct findings *findings);

/* The same for all the findings of one request. */
void source_fail_request(struct source *source, struct stimulus_key culprit,
			 struct findings *findings);

/* Whether its requests are made up, so that a failing one can be shrunk. */
static inline bool source_is_generated(const struct source *source)
{
	return source->workload || source->drawn;
}

static inline struct simulated *source_get_simulated(struct source *source)
{
	return source->item ? &source->item->simulated : &source->simulated;
}

/* Whether it is a vector that is expected to fail. */
bool source_has_xfail(const struct source *source);

#endif
