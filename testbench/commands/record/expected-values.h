/* Writing expected values into one entry under `expect.buffers`. */
#ifndef RECORD_EXPECTED_VALUES_H
#define RECORD_EXPECTED_VALUES_H

#include "testbench/commands/record/revision.h"

/* One vector's part in an entry. The combinations of a matrix share their entries. */
struct buffer_update {
	struct member *member;
	const struct expectation *old;	 /* NULL if the vector does not name the buffer yet */
	const struct expectation *found; /* NULL if the vector was not recorded */
	bool is_stale;			 /* the values found are to be written */
	char *path;			 /* of the file that has its values in the end; or NULL */
	const char *obstacle; /* why the file that it named is kept, to follow that name; or NULL */
};

struct entry {
	struct revision *revision;
	struct place place;
	struct buffer_update *updates;
	size_t count;
};

void expected_values_write(struct entry *entry);

/* Whether @p other was found to give what @p update is to expect. */
bool buffer_update_agrees(const struct buffer_update *update, const struct buffer_update *other);

/* Where the value of a stale update goes, given the place of the entry's `data`, `file` or such. */
struct place entry_place_for(const struct entry *entry, struct place place,
			     const struct buffer_update *update);

/* In data-files.c: writes the stale updates to files, and names those at @p place. */
void data_files_write(struct entry *entry, struct place place);

#endif
