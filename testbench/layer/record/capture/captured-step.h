/* A launch, copy, fill or call that is being captured. */
#ifndef CAPTURE_CAPTURED_STEP_H
#define CAPTURE_CAPTURED_STEP_H

#include "testbench/layer/core/command.h"
#include "testbench/protocol/capture-format.h"

struct step_region {
	struct region_record record;
	struct mem *mem;   /* an image, or the root of a buffer */
	size_t start;	   /* in that root */
	struct mem *cover; /* an argument that has all of it, or else the root */
};

/* The pointers are borrowed from the command. */
struct step_arg {
	struct arg_record record;
	const char *name, *type;
	const void *value;
};

struct step {
	struct step_record record;
	const char *name;
	const char *refusal; /* why it cannot be captured */
	bool ended;
	struct step_region *regions;
	struct step_arg *args;
	const uint64_t *edges;
};

/* The first reason stands; NULL is none. */
void step_refuse(struct step *step, const char *reason);

struct step_arg *step_add_arg(struct step *step, enum value_kind kind);

/* An argument that points @p offset bytes into @p mem, and reaches @p size bytes from there. */
struct step_arg *step_add_memory(struct step *step, struct mem *mem, size_t offset, size_t size,
				 bool writable);

/* The index of the region of an SVM allocation, or the number of regions if it has none. */
size_t step_find_region(const struct step *step, const struct mem *svm);

/* An allocation that the kernel reaches through a pointer in memory, unless the step has it. */
void step_add_target(struct step *step, struct mem *mem);

uint64_t step_count_bytes(const struct step *step);
void step_journal(const struct step *step, enum capture_phase phase);
void step_clear(struct step *step);

#endif
