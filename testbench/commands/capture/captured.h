/* The steps that the journals of a capture tell of. */
#ifndef CAPTURE_CAPTURED_H
#define CAPTURE_CAPTURED_H

#include "testbench/commands/capture/workspace.h"
#include "testbench/report/report.h"

struct captured_arg {
	struct arg_record record;
	const char *name, *type; /* "" where the runtime does not tell */
	void *value;
	bool is_raw; /* a value whose layout is not known */
};

struct captured_step {
	enum capture_phase phase; /* how far it got */
	struct step_record record;
	const struct region_record *regions;
	struct captured_arg *args;
	const uint64_t *edges;
	const char *name;
	const char *refusal; /* why it could not be captured, or NULL */
	size_t process;	     /* the index of its journal */
	char *program;	     /* that process runs */
	void *storage;
};

/* Within a process they are in the order in which they ended, and those that never did follow. */
struct captured {
	struct captured_step **steps;
	size_t count;
};

/* Reads what can be read, gives small blobs to the workspace, and reports calls that went unseen.
 * @return 0, or -1 with *error */
int captured_read(struct captured *captured, struct workspace *workspace, const char *folder,
		  struct report *report, char **error);
void captured_clear(struct captured *captured);

/* Whether it ran to its end, with everything recorded. */
bool captured_is_whole(const struct captured_step *step);

#endif
