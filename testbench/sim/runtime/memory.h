/*
 * Which bits of a buffer are uninitialised, from launch to launch.
 *
 * Such a bit was either never written, or a kernel stored an uninitialised value there. The second
 * is a taint. It is no error until the host reads it, so its finding is kept, and the buffer's
 * origins refer to it.
 */
#ifndef SIM_RUNTIME_MEMORY_H
#define SIM_RUNTIME_MEMORY_H

#include "testbench/sim/runtime/sim.h"

/* In an origin: the other bits are the number of a taint. */
#define ORIGIN_TAINT 0x80000000u

struct sim_memory {
	size_t size;
	uint8_t *shadow;
	uint32_t *origins; /* for each 4 bytes; 0 where they were never written */
	/* Until a launch needs the shadow, all from here on is unwritten although it is zero. */
	size_t unwritten_from;
	bool has_unwritten, has_taints;
};

/* Makes the shadow say all there is to say. @return false if memory ran out */
bool memory_prepare(struct sim_memory *memory);

/* Takes the bytes that were never written to be written, and leaves the taints. */
void memory_assume_written(struct sim_memory *memory, size_t offset, size_t size);

/* @return the origin that stands for this store of this value, or 0 if memory ran out */
uint32_t taint_add(uint64_t kernel, uint32_t site, uint32_t origin);

/* Gives a taint its finding, and the words for where the value came from. NULL silences it. */
void taint_describe(uint32_t origin, const struct sim_finding *finding, const char *source);

/* @return the finding, which lasts as long as the process; or NULL if it was silenced */
const struct sim_finding *taint_get(uint32_t origin, const char **source);

#endif
