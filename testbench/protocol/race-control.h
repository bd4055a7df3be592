/* How clrig steers the race detector. This includes nothing of the layer's. */
#ifndef PROTOCOL_RACE_CONTROL_H
#define PROTOCOL_RACE_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The client is idle until instrumented code is loaded. It needs the monitor. */
#define RACES_VARIABLE "CLRIG_RACES"
#define RACES_IDLE RACES_VARIABLE "=on"
#define RACES_CONTROL_NAME "clrigRacesControl"

#define RACE_KIND "data-race"

/*
 * A race's subject says where the memory lies, for clrig to name it: an enum region_kind; the
 * offset, which for a static is its address in the library's file; and for a block of the heap its
 * size, and the return address, in that file, of one of the accesses.
 */
#define RACE_PLACE_FORMAT "%ju %ju %ju %ju"

enum region_kind {
	REGION_STATICS,
	REGION_HEAP,
	REGION_STACK,
};

struct races_tally {
	uint64_t accesses; /* to the subject's own memory */
	uint64_t unlocked; /* atomic and volatile ones */
	bool bare_futex;   /* it used a futex whose word no atomic operation orders */
};

struct races_control {
	/* Before a scenario. @p tally is kept up to date until the next one. */
	void (*begin)(struct races_tally *tally);
	/* Until the next scenario, no access to these bytes is a race. */
	void (*exempt)(const void *start, size_t size);
};

#endif
