/* What it takes to show a failure: a few requests of one source, and how to replay them. */
#ifndef STRESS_REPRODUCER_H
#define STRESS_REPRODUCER_H

#include "testbench/commands/stress/source-list.h"
#include "testbench/worker/loaded-files.h"

#define REPRODUCER_MAX 7
/* One for each poison. The second also shows what the first left behind, such as a held lock. */
#define ALONE_REPEAT 2

struct reproducer {
	const struct source_list *source_list;
	const struct source *source;
	struct stimulus_key key;

	struct member {
		struct stimulus *stimulus;   /* owned; or else */
		struct vector *drawn;	     /* owned; or else */
		const struct vector *vector; /* a user's, from `loaded_files` */
	} members[REPRODUCER_MAX];
	size_t count;
	struct loaded_files loaded_files;

	unsigned int threads;
	size_t repeat;
	uint64_t seed; /* of the order of the runs */
};

/* The request that @p key names, alone. Release it with reproducer_clear(). */
void reproducer_init(struct reproducer *reproducer, const struct source_list *source_list,
		     const struct source *source, struct stimulus_key key);
void reproducer_clear(struct reproducer *reproducer);

void member_clear(struct member *member);

/* Takes a request of its drawn source, and gives it its expected values. @return NULL on failure */
struct vector *reproducer_complete(const struct reproducer *reproducer, struct vector *vector);

/* The sizes of a generated member. @p text gets them as in "M=3, N=2"; release it with free(). */
json_t *member_describe(const struct member *member, char **text);

/* Those of the request that failed. */
json_t *reproducer_describe_first(const struct reproducer *reproducer, char **text);

/* Adds other requests: a race between equal ones often leaves no trace. */
void reproducer_add_others(struct reproducer *reproducer);

/* Writes the members as the documents of one vector file. @return 0, or -1 with *error */
int reproducer_write(const struct reproducer *reproducer, const char *path, char **error);

#endif
