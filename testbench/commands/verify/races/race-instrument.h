/* The worker's side of the race detector. */
#ifndef RACES_RACE_INSTRUMENT_H
#define RACES_RACE_INSTRUMENT_H

#include "testbench/commands/verify/instrument.h"

/* In a variant's settings: the offset of `thread_num` in what init_driver() returns. */
#define RACES_EXEMPT_VARIABLE "CLRIG_RACES_EXEMPT"

/* Its notes are a struct races_tally. */
extern const struct instrument races_instrument;

#endif
