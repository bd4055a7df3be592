/* The requests that a three-call driver gets. */
#ifndef VERIFY_DRIVER_REQUESTS_H
#define VERIFY_DRIVER_REQUESTS_H

#include "host/stimulus.h"
#include "testbench/commands/verify/scenario.h"
#include "testbench/vector/vector.h"

/* Drivers that are written for one size are written for this one: -DBUF_SZ=64. */
#define TRAFFIC_PLAIN_COUNT 64

extern const char *const traffic_array_names[CALL_BUFFERS];

enum values {
	VALUES_TAME, /* no result overflows */
	VALUES_WILD, /* the limits of int among them; results wrap */
	VALUES_ZERO_WEIGHTS,
	VALUES_FIXED_W1, /* tame, and that weight is always the same */
	VALUES_FIXED_W2,
};

/* Where the caller's arrays lie between their guard pages. */
enum placement {
	PLACEMENT_END,	  /* they end at one, so the size settles their alignment */
	PLACEMENT_START,  /* they start at one, aligned to a page */
	PLACEMENT_SKEWED, /* each is a different odd number of ints past that */
};

struct shape {
	unsigned int count;
	enum placement placement;
	enum values values;
	bool same_input;  /* one array is passed for both inputs */
	bool same_arrays; /* those of the thread's last request, which has the same size */
};

struct shape traffic_get_shape(enum traffic traffic, struct stimulus_key key);
struct stimulus *traffic_make_stimulus(const struct shape *shape, struct stimulus_key key);

/* The rows of TRAFFIC_EDGES. A quick run takes only the first few. */
unsigned int traffic_count_edges(bool quick);

/* Such as "100 elements, one array for both inputs". Release it with free(). */
char *traffic_describe(const struct shape *shape);

#endif
