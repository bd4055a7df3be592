/* How a program was built, in the form that clrig turns into a vector's program. */
#ifndef CAPTURE_BUILD_RECORD_H
#define CAPTURE_BUILD_RECORD_H

#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/program-object.h"
#include "testbench/protocol/capture-format.h"

struct build_record {
	const struct build *build;
	struct build_record_part *parts;
	size_t count;
	bool needs_binary; /* the parts cannot rebuild it */
	uint64_t identity; /* the same for programs built from the same things */
	struct build_record *next;
};

/* Takes the program's latest build down now, before its headers can change or go. Unlocks. */
void build_record_note_build(struct program *program);
void build_record_forget(struct program *program);

uint64_t build_record_identify(const struct kernel *kernel, const struct device *device);

/* The kernel must be alive or kept. Unlocks. @return NULL, or why there is no build record. */
const char *build_record_store(const struct kernel *kernel, const struct device *device,
			       struct blob *blob);

/* Appends a part, unless it is there. Sources may repeat. */
void build_record_add(struct build_record *build_record, struct build_record_part part);

#endif
