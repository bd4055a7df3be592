#include "config.h"

#include "testbench/commands/verify/faults/fault-instrument.h"
#include "testbench/commands/verify/hostile-stage.h"
#include "testbench/commands/verify/races/race-instrument.h"
#include "testbench/commands/verify/scenario-shm.h"
#include "testbench/commands/verify/schedule/schedule-instrument.h"

/* Hooks that begin something are called in this order, and those that end it in the opposite one.
 */
static const struct instrument *const instruments[] = {
	&faults_instrument,
	&hostile_instrument,
	&schedule_instrument,
	&races_instrument,
};

_Static_assert(ARRAY_SIZE(instruments) <= MAX_INSTRUMENTS, "the board has too little room");

const struct instrument *instrument_get(size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(instruments); i++) {
		if (instruments[i] && index-- == 0)
			return instruments[i];
	}
	return NULL;
}

const void *instrument_get_notes(const struct instrument *instrument,
				 const struct worker_shm *worker_shm)
{
	size_t index = 0;

	while (instrument_get(index) != instrument)
		index++;
	return ((const struct scenario_shm *)worker_shm->service)->notes[index];
}
