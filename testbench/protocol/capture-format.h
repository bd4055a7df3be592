/*
 * What the capture client and clrig share: its part of the control block, its records in the
 * journal, and blobs, each named for the hash of its contents. A blob is a file in a folder or, if
 * it is small, a record in a journal.
 */
#ifndef PROTOCOL_CAPTURE_FORMAT_H
#define PROTOCOL_CAPTURE_FORMAT_H

#include "testbench/protocol/journal-format.h"

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#define CAPTURE_BLOB_FOLDER "blobs"

#define CAPTURE_MAX_KEPT 100000
#define CAPTURE_MAX_NAMED_SKIPS 1000
#define CAPTURE_SHAPE_SLOTS 131072 /* more than can be kept */
#define CAPTURE_GLOBS_SIZE 4096

struct capture_settings {
	bool calls, chain, unique;
	uint64_t first, last; /* launches count from 1 */
	uint64_t max_bytes;
	char globs[CAPTURE_GLOBS_SIZE]; /* each ends with a NUL, and an empty one ends the list */
};

struct capture_control {
	struct capture_settings settings;
	char folder[PATH_MAX]; /* that holds CAPTURE_BLOB_FOLDER */
	_Atomic uint64_t seen, selected, kept;
	_Atomic uint64_t over_limit; /* selected, but beyond --max-bytes or CAPTURE_MAX_KEPT */
	_Atomic uint64_t bytes;
	_Atomic uint64_t
		journalled_bytes; /* of the blobs in journals, which clrig keeps in memory */
	_Atomic uint64_t failed_builds;
	_Atomic bool unknown_enqueues; /* an unknown extension function may have launched kernels */
	_Atomic bool full;	       /* no more is stored */
	_Atomic int error;	       /* the errno of a blob that could not be written */
	_Atomic uint64_t shapes[CAPTURE_SHAPE_SLOTS]; /* a hash set, for --unique */
};

/* Zeros stand for none. */
struct blob {
	uint64_t high, low;
};

static inline bool blob_exists(struct blob blob)
{
	return blob.high || blob.low;
}

static inline bool blob_equals(struct blob a, struct blob b)
{
	return a.high == b.high && a.low == b.low;
}

struct blob_name {
	char text[33];
};

static inline struct blob_name blob_name(struct blob blob)
{
	struct blob_name name;

	snprintf(name.text, sizeof(name.text), "%016" PRIx64 "%016" PRIx64, blob.high, blob.low);
	return name;
}

/* A program's build record is a blob that holds an array of these. */
struct build_record_part {
	enum {
		PART_SOURCE, /* label: its own options, if it is compiled apart */
		PART_HEADER, /* label: the name that clCompileProgram was given */
		PART_FILE,   /* a header on disk; label: its absolute path */
		PART_FOLDER, /* label: a folder that #include searches */
		PART_OPTIONS,
		PART_BINARY,
		PART_SPIRV,
	} kind;
	uint32_t name; /* PART_FILE: a hash of its name without the folder */
	struct blob label, contents;
};

/* In one program all units search the same folders, so one might find the other's header. */
static inline bool build_record_parts_clash(const struct build_record_part *a, size_t n_a,
					    const struct build_record_part *b, size_t n_b)
{
	for (size_t i = 0; i < n_a; i++)
		for (size_t k = 0; a[i].kind == PART_FILE && k < n_b; k++)
			if (b[k].kind == PART_FILE && a[i].name == b[k].name &&
			    !blob_equals(a[i].contents, b[k].contents))
				return true;
	return false;
}

/* A device's blob holds these texts, each with its NUL. */
enum device_text {
	DEVICE_NAME,
	DEVICE_PLATFORM,
	DEVICE_DRIVER,
	DEVICE_EXTENSIONS,
	DEVICE_TEXTS
};

/* A step is journalled in full at each phase, and the last record stands. */
enum capture_phase {
	CAPTURE_ENQUEUED = JOURNAL_CAPTURE,
	CAPTURE_STARTED,
	CAPTURE_ENDED,
};

/* The record of a small blob: a struct blob, then its contents. */
#define CAPTURE_BLOB (CAPTURE_ENDED + 1)

enum captured_kind {
	STEP_LAUNCH,
	STEP_COPY, /* arguments: from, to */
	STEP_FILL, /* arguments: to, the pattern */
	STEP_CALL, /* arguments: those of run_driver() after the first, in the order of enum
		      call_arg */
};

enum call_arg {
	CALL_ARG_INPUT1,
	CALL_ARG_INPUT2,
	CALL_ARG_OUTPUT,
	CALL_ARG_W1,
	CALL_ARG_W2,
	CALL_ARGS
};

/*
 * It is followed by its regions, its arguments and the serials of the steps that it waits for;
 * then by its name and why it cannot be captured (or ""); then, for each argument, by its name,
 * its type and the bytes of a value. Each text has its NUL.
 */
struct step_record {
	uint32_t kind, thread;
	uint64_t number; /* of a launch or a call, among all processes */
	uint64_t serial; /* within its process */
	int32_t status;
	uint32_t dimensions;
	uint64_t offset[3], global[3], local[3];
	struct blob program;  /* a build record; of a call, the driver's path */
	struct blob device;   /* of a call, the path of the firmware in the working directory */
	struct blob pointers; /* an array of pointer_record, whose places hold zeros in the blobs */
	uint64_t n_regions, n_args, n_edges;
};

/* An address that lies in one of a step's regions, and points into another. */
struct pointer_record {
	uint64_t region, at;
	uint64_t to, offset;
};

/* Memory that the step uses. No two regions of a step overlap, but for an image over a buffer. */
struct region_record {
	uint64_t owner; /* the same for the same storage */
	uint64_t size;
	struct blob before, after;
	bool svm;
	bool fresh;	     /* the program has not written to it yet */
	bool mapped;	     /* the host has it mapped, or owns its memory */
	bool read_only;	     /* by its flags */
	uint32_t image_type; /* 0 unless it is an image */
	uint32_t order, channel;
	uint64_t extent[3];
};

enum value_kind {
	VALUE_NULL,
	VALUE_BYTES,
	VALUE_LOCAL,
	VALUE_SAMPLER,
	VALUE_MEMORY,
};

struct arg_record {
	uint32_t kind;
	uint32_t region;
	uint64_t offset, size; /* in the region; or the size of a value or of local memory */
	uint32_t normalized, addressing, filter;
	uint32_t misalign; /* of a call's array */
	bool writable;
	bool is_indirect; /* no argument, but SVM that the launch may reach; these come last */
};

#endif
