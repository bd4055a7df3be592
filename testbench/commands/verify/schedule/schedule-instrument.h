/* The scheduler, as an instrument. Its notes are a struct sheet. */
#ifndef SCHEDULE_SCHEDULE_INSTRUMENT_H
#define SCHEDULE_SCHEDULE_INSTRUMENT_H

#include "testbench/commands/verify/instrument.h"
#include "testbench/protocol/schedule-log.h"

/* The tasks of the threads that make a scenario's `before` and `after` requests. */
#define BEFORE_TASK 5000
#define AFTER_TASK 5001

extern const struct instrument schedule_instrument;

/* Its settings for a library. */
json_t *schedule_settings(const struct schedule_plan *plan, const struct switches *switches);

/* Its settings for a program: @p path is a file that holds the sheet. */
json_t *schedule_program_settings(const char *path);

/* An array of [thread, moves, device_moves, to, manner]. Reading one fails on anything else. */
json_t *switches_to_json(const struct switches *switches);
bool switches_from_json(struct switches *switches, json_t *array);

#endif
