/* Writing recordings into one vector file, and into the data files that it names. */
#ifndef RECORD_REVISION_H
#define RECORD_REVISION_H

#include "testbench/commands/record/document-key.h"
#include "testbench/commands/record/file-users.h"
#include "testbench/model/recording.h"
#include "testbench/report/report.h"
#include "testbench/vector/edit/atomic-write.h"

/* One entry of the file. */
struct member {
	const struct vector *vector; /* NULL if it was refused */
	struct result *result;	     /* NULL if it was filtered out */
	struct recording recording;
	bool is_recorded;
	const char *model; /* the command that the vector is to name; NULL to leave that alone */
	json_t *changes;   /* an array of phrases for the user; or NULL */
};

struct revision {
	const char *path;
	struct member *members;
	size_t count;
	struct file_users *users;
	struct yaml_file yaml_file;
	struct atomic_write drafts;
	struct node **drafted; /* the nodes that name a file which has a draft */
	size_t n_drafted;
};

PRINTF(2, 3) void member_note(struct member *member, const char *format, ...);

/* What the vector expects of a buffer after a step, or CLRIG_NONE; or NULL. */
const struct expectation *revision_find(const struct vector *vector, size_t buffer, size_t step);

/* How the files made for @p vector begin: with the vector file's stem, then its own name. */
char *revision_file_prefix(const struct revision *revision, const struct vector *vector);

/*
 * Writes the members' recordings into the file, whose bytes are @p text: all of them or, with
 * trouble in their results, none. A member that is left out is no longer marked as recorded.
 */
void revision_apply(struct revision *revision, const char *text, size_t size);

#endif
