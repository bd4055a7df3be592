/*
 * The journal's layout, shared by the layer and its reader. A journal is a header and then
 * records, in the machine's byte order. It lasts for one run of clrig.
 */
#ifndef PROTOCOL_JOURNAL_FORMAT_H
#define PROTOCOL_JOURNAL_FORMAT_H

#include <stdint.h>

/* The variable that names the folder, in which each process writes PID-N.journal. */
#define JOURNAL_FOLDER_VARIABLE "CLRIG_JOURNAL"
#define JOURNAL_SUFFIX ".journal"
#define JOURNAL_BINARIES_FOLDER "binaries" /* beside them: what a run has built, for reuse */

/* A copy of OPENCL_LAYERS, which ocl-icd cuts short in place. */
#define LAYERS_COPY_VARIABLE "CLRIG_LAYERS"

/* clrig makes this file in the folder, and a failing layer removes it: that needs no space. */
#define JOURNAL_INTACT_FILE "intact"

#define JOURNAL_MAGIC "clrigjnl"
#define JOURNAL_VERSION 1
#define JOURNAL_ALIGNMENT 8

struct journal_header {
	char magic[8];
	uint32_t version;
	int32_t error; /* the errno that cut the journal short, or 0 */
	int32_t pid, parent_pid;
	uint64_t started; /* clock_now() */
};

/* The payload follows, padded to JOURNAL_ALIGNMENT. */
struct journal_record_header {
	uint32_t type;
	uint32_t thread;
	uint64_t size;
};

enum journal_type {
	JOURNAL_CHECK_IN = 1, /* a loader took the layer on; text: the clients, between spaces */
	JOURNAL_COMMAND_LINE, /* the process's arguments, each ended by a NUL */
	JOURNAL_MODULE,	      /* texts: the next module's path; in Python, a function. From 1 */
	JOURNAL_STACK,	      /* the journal_frames of the next stack; they count from 1 */
	JOURNAL_UNSEEN,	      /* text: an unknown extension function that was called */
	JOURNAL_EXIT,	      /* journal_exit: the process reached the end of exit() */

	/* Each client numbers its records from its own base, in a header of its own. */
	JOURNAL_CAPTURE = 0x100,
	JOURNAL_MONITOR = 0x200,
	JOURNAL_COVERAGE = 0x300,
	JOURNAL_TEST = 0x600,
	JOURNAL_DEVICE = 0x800,
};

/* Innermost first. */
struct journal_frame {
	uint64_t module;  /* 0 if the address is in none */
	uint64_t address; /* a return address, as the module's ELF file numbers them; or a line */
};

struct journal_exit {
	uint64_t calls;
};

#endif
