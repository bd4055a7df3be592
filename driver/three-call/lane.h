/* A queue and a kernel object of our own firmware, for one thread at a time. */
#ifndef THREE_CALL_LANE_H
#define THREE_CALL_LANE_H

#include "driver/three-call/backoff.h"
#include "driver/three-call/firmware-program.h"

#define LANE_MAX_COMMANDS 3

/* It starts zeroed, which is closed. */
struct lane {
	const struct firmware *firmware;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_event events[LANE_MAX_COMMANDS]; /* of the commands since the last wait */
	cl_uint n_events;
	struct backoff spins;
};

/* Calls a clEnqueue function with the arguments between its queue and its wait list. */
#define LANE_ENQUEUE(lane, function, ...) \
	lane_add((lane),                  \
		 function((lane)->queue, __VA_ARGS__, 0, NULL, &(lane)->events[(lane)->n_events]))

/* Does nothing to an open lane. Whatever the result, end with lane_close(). */
int lane_open(struct lane *lane, const struct firmware *firmware, const char *kernel);

/* Nothing may be in flight. Close a lane after any failure, since its queue may be unusable. */
void lane_close(struct lane *lane);

/* For LANE_ENQUEUE(). @return @p rc. */
int lane_add(struct lane *lane, int rc);

/* Sets @p count arguments of 32 bits, from index @p first on. */
int lane_set_words(struct lane *lane, cl_uint first, const cl_uint *words, cl_uint count);

int lane_launch(struct lane *lane, size_t n_groups);

/*
 * Polls the last command, which has been flushed, for a moment. That may save lane_wait() from
 * sleeping. Where it does not, as on a machine with no core to spare, it is tried ever more rarely.
 */
void lane_spin(struct lane *lane);

/* Waits until nothing is in flight. @return @p rc, the result so far, or else the commands'. */
int lane_wait(struct lane *lane, int rc);

#endif
