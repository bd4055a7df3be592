/*
 * A node of the graph: a command, a user event, or a thread's wait. Its clock is not final while
 * it depends on a user event that is not set. Once it is, the node has settled; nodes settle in an
 * order that respects their edges, which is what lets a command be judged by its clock alone.
 */
#ifndef SYNC_GRAPH_NODE_H
#define SYNC_GRAPH_NODE_H

#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/vclock.h"

struct node {
	unsigned users;
	struct vclock clock;
	bool settled;
	size_t n_open; /* how many of the nodes that it follows have not settled */
	struct node **followers;
	size_t n_followers;

	struct side side;
	uint32_t gate;		     /* the stack that created a user event that it waits for */
	bool withdrawn;		     /* its call failed or has returned */
	struct thread_state *waiter; /* the thread that is blocked on it */

	/* Commands. */
	struct command *command; /* pinned until it settles */
	struct moment end;
	struct vclock observed; /* what any thread knew when it settled */
};

struct node *node_new(struct side side);

/* These take NULL too. */
struct node *node_hold(struct node *node);
void node_drop(struct node *node);
void node_replace(struct node **place, struct node *node);

/* @p earlier may be NULL. */
void node_follow(struct node *node, struct node *earlier);

/* Settles @p node and all that then can, calling @p settling on each before it is passed on. */
void node_settle(struct node *node, void (*settling)(struct node *node));

#endif
