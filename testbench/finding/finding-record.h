/* One record of a finding in a journal, with its lines looked up. */
#ifndef FINDING_FINDING_RECORD_H
#define FINDING_FINDING_RECORD_H

#include "testbench/finding/finding.h"
#include "testbench/finding/symbols.h"

struct finding_record {
	uint64_t scenario;
	bool evidence;
	uint64_t amount;
	struct findings finding; /* exactly one */
	char *cause;	    /* equal for finding records of one cause, whatever their severity */
	char *path;	    /* the first side's stack, as the detail shows it */
	size_t other_paths; /* how many more the detail shows */
	char *frames;	    /* for suppressions: places, functions and modules, one a line */
};

/* False if the record is damaged. */
bool finding_record_read(struct finding_record *finding_record, struct symbols *symbols,
			 const struct journal *journal, struct journal_record record);
void finding_record_clear(struct finding_record *finding_record);

/* Appends the first lines of a stack to @p text, indented. */
void finding_record_append_stack(char **text, struct symbols *symbols,
				 const struct journal *journal, uint32_t stack);

#endif
