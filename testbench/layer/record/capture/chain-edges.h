/* For --chain: which steps a command waits for, by its queue and its events. */
#ifndef CAPTURE_CHAIN_EDGES_H
#define CAPTURE_CHAIN_EDGES_H

#include "testbench/layer/core/command.h"

/* A set of steps. Commands that are no steps, such as markers, are looked through. */
struct edges {
	uint64_t *serials;
	size_t count;
};

void edges_add(struct edges *edges, uint64_t serial);
void edges_merge(struct edges *into, const struct edges *from);

/* Adds the steps that @p command follows by its place in its queue. */
void edges_from_queue(struct edges *into, const struct command *command);

/* Tells the queue of a command, with the steps that waiting for it means waiting for. */
void edges_enqueue(const struct command *command, const struct edges *meaning);
void edges_forget_queue(struct queue *queue);

#endif
