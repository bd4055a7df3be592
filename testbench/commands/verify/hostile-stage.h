/* The hostile device, as an instrument. It also checks transfers against the caller's arrays. */
#ifndef VERIFY_HOSTILE_STAGE_H
#define VERIFY_HOSTILE_STAGE_H

#include "testbench/commands/verify/instrument.h"
#include "testbench/protocol/hostile-control.h"

/* Its readings are the members of struct hostile_counts. */
extern const struct instrument hostile_instrument;

/* Makes the device take part in a scenario. @p instruments is the scenario's object. */
void hostile_enlist(json_t *instruments, struct hostile_settings settings);

#endif
