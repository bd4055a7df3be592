/* How clrig steers the race detector. This includes nothing of the layer's. */
#ifndef PROTOCOL_RACE_CONTROL_H
#define PROTOCOL_RACE_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

#endif
