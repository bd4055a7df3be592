/* What it takes to show a failure: a few requests of one source, and how to replay them. */
#ifndef STRESS_REPRODUCER_H
#define STRESS_REPRODUCER_H

#include "testbench/commands/stress/source-list.h"
#include "testbench/worker/loaded-files.h"

#define EXHIBIT_MAX 7
/* One for each poison. The second also shows what the first left behind, such as a held lock. */
#define ALONE_REPEAT 2

struct exhibit {
	const struct roster *roster;
	const struct source *source;
	struct stimulus_key key;

	struct member {
		struct stimulus *stimulus;   /* owned; or else */
		const struct vector *vector; /* a user's, from the shelf */
	} members[EXHIBIT_MAX];
	size_t count;
	struct shelf shelf;

	unsigned int threads;
	size_t repeat;
	uint64_t seed; /* of the order of the runs */
};

/* The request that @p key names, alone. Release it with exhibit_clear(). */
void exhibit_init(struct exhibit *exhibit, const struct roster *roster, const struct source *source,
		  struct stimulus_key key);
void exhibit_clear(struct exhibit *exhibit);

/* Adds other requests: a race between equal ones often leaves no trace. */
void exhibit_add_company(struct exhibit *exhibit);

/* Writes the members as the documents of one vector file. @return 0, or -1 with *error */
int exhibit_write(const struct exhibit *exhibit, const char *path, char **error);

#endif
