/* The journal's records of findings, shared by the layer and its reader. */
#ifndef PROTOCOL_VIOLATION_FORMAT_H
#define PROTOCOL_VIOLATION_FORMAT_H

#include "testbench/protocol/journal-format.h"
#include "testbench/protocol/rule.h"

#include <stddef.h>

/* The subject of a `leak` that is of no OpenCL object. */
#define LEAK_OF_HOST_MEMORY "host memory"

enum {
	/* A violation_record; its sides; its steps; subject, message, hint, kernel, type; a text
	 * for each. */
	JOURNAL_VIOLATION = JOURNAL_MONITOR,
	JOURNAL_VIOLATION_REPEAT,
	JOURNAL_UNCHECKED,	  /* text: a sentence about what could not be judged */
	JOURNAL_THREAD_TABLE,	  /* text: the name of the process's thread table, in the journal's
				     folder */
	JOURNAL_UNCHECKED_KERNEL, /* texts: its name, and why the simulator did not check it */
	/* A kernel_source_record; the folder of its build; its text, or "". They count from 1. */
	JOURNAL_KERNEL_SOURCE,
	/* For each frame a kernel_frame_record, and its function, file and line of text. Likewise.
	 */
	JOURNAL_KERNEL_STACK,
};

/* In a violation_place: the rest is the number of a JOURNAL_KERNEL_STACK. */
#define KERNEL_STACK_BIT UINT32_C(0x80000000)

struct kernel_source_record {
	uint32_t stack; /* of the call that gave the text */
};

/* It is not aligned. */
struct kernel_frame_record {
	uint32_t source, line;
};

/* Takes the payload of a JOURNAL_VIOLATION, which lasts only for the call. */
typedef void violation_sink(void *context, const void *payload, size_t size);

enum violation_level {
	LEVEL_ERROR,	/* proven */
	LEVEL_WARNING,	/* not portable, or it rests on synchronisation that may be unseen */
	LEVEL_EVIDENCE, /* no fault in itself, but it may explain a failure */
};

enum region_kind {
	REGION_STATICS,
	REGION_HEAP,
	REGION_STACK,
};

/* The memory of a data race, for clrig to look up its name.  */
struct violation_memory {
	uint64_t region; /* an enum region_kind */
	uint64_t offset; /* for a static, its address in the library's file */
	uint64_t size;	 /* of a block of the heap */
	uint64_t caller; /* the return address of one of the accesses, in the library's file */
};

struct violation_record {
	uint64_t scenario;
	uint64_t key;	  /* tells it from the scenario's others */
	uint64_t request; /* how many calls into the driver the process has begun */
	uint64_t object;  /* its generation, or 0 */
	uint64_t amount;
	struct violation_memory memory;
	uint32_t rule, level;
	uint32_t n_sides, n_steps;
	int32_t status;
	uint16_t once;
	uint8_t is_argument, may_be_hosts;
	int64_t kernel_argument; /* the index of a kernel's finding's subject, or -1 */
};

/* The violation with this key has happened again, in a later request. */
struct violation_repeat {
	uint64_t scenario, key, request;
};

/* A side, or a step of the account. */
struct violation_place {
	uint32_t thread, stack;
};

#endif
