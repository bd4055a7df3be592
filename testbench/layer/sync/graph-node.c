#include "config.h"

#include "testbench/layer/sync/graph-node.h"

#include <stdlib.h>

static struct pool nodes;

struct node *node_new(struct side side)
{
	struct node *node = pool_take(&nodes, sizeof(*node));

	node->users = 1;
	node->side = side;
	return node;
}

struct node *node_hold(struct node *node)
{
	if (node)
		node->users++;
	return node;
}

/* Followers that are commands stay, held by their own pins, so this never recurses far. */
void node_drop(struct node *node)
{
	if (!node || --node->users)
		return;
	while (node->n_followers)
		node_drop(node->followers[--node->n_followers]);
	free(node->followers);
	vclock_clear(&node->clock);
	vclock_clear(&node->observed);
	pool_give(&nodes, node);
}

void node_replace(struct node **place, struct node *node)
{
	node_hold(node);
	node_drop(*place);
	*place = node;
}

void node_follow(struct node *node, struct node *earlier)
{
	if (!earlier)
		return;
	vclock_join(&node->clock, &earlier->clock);
	if (earlier->settled)
		return;
	*LAYER_PUSH(earlier->followers, earlier->n_followers) = node_hold(node);
	node->n_open++;
	node->gate = earlier->gate;
}

void node_settle(struct node *node, void (*settling)(struct node *node))
{
	struct node **ready = NULL;
	size_t n_ready = 0;

	node->settled = true;
	*LAYER_PUSH(ready, n_ready) = node_hold(node);
	for (size_t i = 0; i < n_ready; i++) {
		node = ready[i];
		settling(node);
		for (size_t f = 0; f < node->n_followers; f++) {
			struct node *follower = node->followers[f];

			vclock_join(&follower->clock, &node->clock);
			if (--follower->n_open == 0 && !follower->settled) {
				follower->settled = true;
				*LAYER_PUSH(ready, n_ready) = follower;
			} else {
				node_drop(follower);
			}
		}
		node->n_followers = 0;
	}
	while (n_ready)
		node_drop(ready[--n_ready]);
	free(ready);
}
