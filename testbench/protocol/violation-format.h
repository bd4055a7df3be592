/* The journal's records of findings, shared by the layer and its reader. */
#ifndef PROTOCOL_VIOLATION_FORMAT_H
#define PROTOCOL_VIOLATION_FORMAT_H

#include "testbench/protocol/journal-format.h"

enum {
	/* A violation_record; its sides; its steps; kind, subject, message, hint; a text for each.
	 */
	JOURNAL_VIOLATION = JOURNAL_MONITOR,
	JOURNAL_UNCHECKED,    /* text: a sentence about what could not be judged */
	JOURNAL_THREAD_TABLE, /* text: the name of the process's thread table, in the journal's
				 folder */
};

enum violation_level {
	LEVEL_ERROR,	/* proven */
	LEVEL_WARNING,	/* not portable, or it rests on synchronisation that may be unseen */
	LEVEL_EVIDENCE, /* no fault in itself, but it may explain a failure */
};

enum violation_party {
	PARTY_DRIVER, /* whoever makes the OpenCL calls */
	PARTY_HOST,
	PARTY_FIRMWARE,
	PARTY_DEVICE,
};

struct violation_record {
	uint64_t scenario;
	uint32_t level, party;
	uint32_t n_sides, n_steps;
	uint64_t amount;
	uint64_t once; /* its kind and subject alone name its cause */
};

/* A side, or a step of the account. */
struct violation_place {
	uint32_t thread, stack;
};

#endif
