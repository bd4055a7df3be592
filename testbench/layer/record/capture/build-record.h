/* How a program was built, in the form that clrig turns into a vector's program. */
#ifndef CAPTURE_BUILD_RECORD_H
#define CAPTURE_BUILD_RECORD_H

#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/program-object.h"
#include "testbench/protocol/capture-format.h"

struct recipe {
	const struct build *build;
	struct recipe_part *parts;
	size_t count;
	bool needs_binary; /* the parts cannot rebuild it */
	uint64_t identity; /* the same for programs built from the same things */
	struct recipe *next;
};

/* Takes the program's latest build down now, before its headers can change or go. Unlocks. */
void recipe_note_build(struct program *program);
void recipe_forget(struct program *program);

uint64_t recipe_identify(const struct kernel *kernel, const struct device *device);

/* The kernel must be alive or kept. Unlocks. @return NULL, or why there is no recipe. */
const char *recipe_store(const struct kernel *kernel, const struct device *device,
			 struct blob *blob);

/* Appends a part, unless it is there. Sources may repeat. */
void recipe_add(struct recipe *recipe, struct recipe_part part);

#endif
