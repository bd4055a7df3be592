/*
 * What a worker says about one item of a request: a vector of a batch, or a source of stress
 * traffic. The supervisor adds it to the item's result with item_credit().
 */
#ifndef WORKER_ITEM_REPLY_H
#define WORKER_ITEM_REPLY_H

#include "host/stimulus.h"
#include "testbench/worker/loaded-files.h"
#include "testbench/worker/service.h"

/* In place of an index: the findings are of the driver's start or shutdown. */
#define ITEM_DRIVER SIZE_MAX

struct item_reply {
	size_t item; /* its index in the request */
	struct findings findings;
	bool has_key; /* the findings include an error, and came of this generated request */
	struct stimulus_key key;
	json_t *facts;
	const char *xfail_kind, *xfail_reason; /* the kind may be NULL */
	/* Each is a reason why the item cannot run. */
	const char *skip, *bad_input, *machine_trouble;
	const char *detail; /* of bad input, such as a traceback; or NULL */
};

extern const struct message_type item_reply_type;

/* Where a worker finds a vector that the supervisor has planned. */
struct vector_place {
	const char *file, *name;
	size_t entry;
};

/*
 * Loads a vector, and replies with what its `requires` and `xfail` come to on the rig's devices.
 * @return NULL if it cannot run there
 */
const struct vector *item_load(const struct rig *rig, struct loaded_files *files, size_t item,
			       const struct vector_place *place);

/* The first known failure that applies to one of the rig's devices, or NULL. */
const struct vector_xfail *item_find_xfail(const struct rig *rig, const struct vector *vector);

/* Replies with the findings, if any; or with a skip, if they show a limit of the simulator. */
void item_send_findings(size_t item, const struct findings *findings);

#endif
