/* The vectors that a campaign has to run. Workers load them again, so only their places are kept.
 */
#ifndef SUPERVISOR_PLAN_H
#define SUPERVISOR_PLAN_H

#include "testbench/supervisor/campaign.h"

/* What the simulated pass has seen of a vector, until the device has run it too. */
struct simulated {
	struct findings findings;
	char *unchecked;		 /* why it could not be run or scored; or NULL */
	bool is_whole;			 /* every work-group was checked */
	bool is_right;			 /* it gave what is expected */
	char *xfail_kind, *xfail_reason; /* of the known failure that applies there */
};

void simulated_clear(struct simulated *simulated);

struct item {
	struct result *result;
	size_t result_index;
	size_t entry; /* in the file that the result names */
	int line;
	char *file_name; /* as in struct task_run */
	bool is_call, has_faults, is_drawn;
	bool may_use_atomics; /* only looked into if the campaign repeats only doubts */
	bool shares_file;     /* with other vectors */
	size_t bytes;

	struct simulated simulated;
	bool is_excluded;      /* the device cannot run it */
	size_t remaining;      /* runs */
	bool has_crashed;      /* a worker's crash, hang or exit is blamed on it */
	bool timed_out;	       /* it has been in flight for the whole of a timeout */
	bool needs_other_runs; /* its failure has not been seen alone */
	char *xfail_kind,
		*xfail_reason; /* of the known failure that applies; the kind may be NULL */
};

struct plan {
	struct item *items;
	size_t count;
	size_t repeat;
	bool has_faults;
	bool has_calls_elsewhere; /* in other shards */
};

/* Adds a result for each of the shard's vectors, refused or not, and an item for each that can be
 * run. */
void plan_make(struct plan *plan, const struct campaign *campaign, struct report *report);
void plan_clear(struct plan *plan);

struct item_reply;

/* Moves what a worker has said to @p result. @p item is NULL if that is not a vector's. */
void item_credit(struct item *item, struct result *result, struct item_reply *reply);

#endif
