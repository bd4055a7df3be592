/* A vector in the making: its steps, and what confirming it has shown so far. */
#ifndef CAPTURE_CANDIDATE_H
#define CAPTURE_CANDIDATE_H

#include "testbench/commands/capture/captured.h"

enum candidate_state {
	CANDIDATE_PENDING,
	CANDIDATE_CONFIRMED,   /* its replays agree, though they may all show a defect */
	CANDIDATE_UNCONFIRMED, /* it could not be replayed, for no fault of its own */
	CANDIDATE_MARKED,      /* it is written with `skip` */
	CANDIDATE_REFUSED,     /* nothing is written */
	CANDIDATE_SPLIT,       /* others have taken over its steps */
};

struct candidate {
	struct captured steps; /* borrowed */
	char *name;
	char *staged; /* its path in the workspace */
	enum candidate_state state;
	char *reason; /* unless it is pending, confirmed or split */
	struct findings findings;
	size_t runs;
	double seconds;				 /* that its last replays took */
	bool raw_bytes_tried, raw_bytes_cleared; /* see raw-bytes.h */
	char *difference; /* the first that a replay with all of its inputs showed */

	/* Sets of buffers' names. */
	json_t *unpoisoned; /* never written by the program, yet the vector needs their bytes */
	json_t *unordered;  /* compared in any order */

	/* What the last writing of it found. */
	json_t *poisoned;
	size_t bytes;
	bool changes_nothing;
	bool has_binary;       /* in place of a source */
	bool has_untyped;      /* some output is compared as bytes */
	bool writes_read_only; /* a launch changed memory that was made CL_MEM_READ_ONLY */
};

struct candidates {
	struct candidate **items;
	size_t count;
};

/* One for each launch or call; with @p chain, one for all the whole steps of each process. */
void candidates_make(struct candidates *candidates, const struct captured *captured, bool chain);

/* Replaces a chain by one for each run of launches from one program. @return false if it is one. */
bool candidates_split(struct candidates *candidates, struct candidate *candidate);

/* By launch number. */
void candidates_sort(struct candidates *candidates);
void candidates_clear(struct candidates *candidates);

PRINTF(3, 4)
void candidate_settle(struct candidate *candidate, enum candidate_state state, const char *format,
		      ...);

/* Whether the program ended during its launch, so that it has no expectations. */
bool candidate_is_unfinished(const struct candidate *candidate);

/* Its first launch or call, which every candidate has. */
const struct captured_step *candidate_get_lead(const struct candidate *candidate);

#endif
