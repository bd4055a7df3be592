/* A grid vector's rounds, as the device computes them and as they should be. */
#ifndef SHOW_ANIMATION_FRAMES_H
#define SHOW_ANIMATION_FRAMES_H

#include "testbench/worker/task.h"

/* A ping-pong step, and the one of its two buffers that holds the grid. */
struct animation {
	size_t step, buffer;
	size_t height, width;
	size_t frames; /* the start, then as many rounds as fit in memory */
};

/* @return false if the vector has no such step. */
bool animation_find(const struct vector *vector, struct animation *animation);

enum cell {
	CELL_ALIVE = 1 << 0, /* not zero */
	CELL_WRONG = 1 << 1,
};

struct frames_options {
	const char *name; /* of the vector */
	const char *path;
};

/* Writes the frames to that path, an enum cell in each byte. */
extern const struct task frames_task;

/* Whether each frame is held against the model of Life; if not, only the last is judged. */
bool animation_has_model(const struct vector *vector, const struct animation *animation);

#endif
