#include "config.h"

#include "testbench/layer/record/capture/chain-edges.h"

#include <stdlib.h>

struct queue_edges {
	struct edges gate; /* what every later command follows */
	struct edges open; /* what an out-of-order queue has been given since its last barrier */
};

void edges_add(struct edges *edges, uint64_t serial)
{
	for (size_t i = 0; i < edges->count; i++) {
		if (edges->serials[i] == serial)
			return;
	}
	*LAYER_PUSH(edges->serials, edges->count) = serial;
}

void edges_merge(struct edges *into, const struct edges *from)
{
	for (size_t i = 0; i < from->count; i++)
		edges_add(into, from->serials[i]);
}

static void edges_clear(struct edges *edges)
{
	free(edges->serials);
	*edges = (struct edges){0};
}

static struct queue_edges *edges_of(struct queue *queue)
{
	void **slot = &queue->object.slot[CLIENT_CAPTURE];

	if (!*slot)
		*slot = layer_alloc(sizeof(struct queue_edges));
	return *slot;
}

void edges_from_queue(struct edges *into, const struct command *command)
{
	const struct queue_edges *queue = edges_of(command->queue);

	edges_merge(into, &queue->gate);
	if (command->after_all)
		edges_merge(into, &queue->open);
}

void edges_enqueue(const struct command *command, const struct edges *meaning)
{
	struct queue_edges *queue = edges_of(command->queue);

	if (command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
	    command->kind != COMMAND_BARRIER) {
		edges_merge(&queue->open, meaning);
		return;
	}
	edges_clear(&queue->gate);
	edges_merge(&queue->gate, meaning);
	if (command->after_all)
		edges_clear(&queue->open);
}

void edges_forget_queue(struct queue *queue)
{
	struct queue_edges *edges = queue->object.slot[CLIENT_CAPTURE];

	if (edges) {
		edges_clear(&edges->gate);
		edges_clear(&edges->open);
	}
	free(edges);
}
