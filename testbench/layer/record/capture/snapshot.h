/* Storing what a step's memory holds. */
#ifndef CAPTURE_SNAPSHOT_H
#define CAPTURE_SNAPSHOT_H

#include "testbench/layer/record/capture/captured-step.h"

enum moment {
	MOMENT_BEFORE,
	MOMENT_AFTER
};

/* From the `before` and `after` hooks. What goes wrong refuses the step. Unlocks. */
void snapshot_take(struct step *step, struct queue *queue, enum moment moment);

/* Adds what the step's memory points to, where the launch may use any USM of a kind. Unlocks. */
void snapshot_add_targets(struct step *step, const struct command *command);

void snapshot_note_svm(const struct mem *allocation);

/* Whether an aligned word points into SVM: such an address would mean nothing in a replay. */
bool snapshot_has_pointer(const void *data, size_t size);

#endif
