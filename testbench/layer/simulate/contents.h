/*
 * The contents of a launch's memory objects, on the host. Arguments that share storage share it
 * here too. A buffer is mapped where that is safe, which costs nothing on a CPU; the rest is
 * copied.
 */
#ifndef SIMULATE_CONTENTS_H
#define SIMULATE_CONTENTS_H

#include "testbench/layer/core/command.h"
#include "testbench/sim/runtime/sim.h"

struct contents;

/* For the accesses of a held launch. NULL if some cannot be had. Unlocks. */
struct contents *contents_open(const struct command *command);

/* Whether it pays to know which arguments the launch wrote. */
bool contents_has_copies(const struct contents *contents);

/* Sets all that describes the memory of one of the command's accesses. */
void contents_describe(const struct contents *contents, const struct access *access,
		       struct sim_argument *argument);

/* Gives the device what the launch left in that memory. Unlocks. */
cl_int contents_store(const struct contents *contents, const struct access *access);

/* Unlocks. */
void contents_close(struct contents *contents);

#endif
