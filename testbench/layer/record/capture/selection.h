/* Which launches are kept. All processes of a capture count and decide together. */
#ifndef CAPTURE_SELECTION_H
#define CAPTURE_SELECTION_H

#include "testbench/layer/core/command.h"
#include "testbench/protocol/capture-format.h"

/* NULL unless this process is being captured. */
extern struct capture_control *capture_control;

/* Counts a launch or a call. @return its number if the range takes it in, else 0. */
uint64_t selection_number(void);

/* Whether a later launch may yet be kept, and whether the run of --chain has begun too. */
bool selection_is_open(void);
bool selection_in_chain(void);

bool selection_has_kernel(const char *name);

/* Whether --unique lets it pass. */
bool selection_has_launch_shape(const struct command *command);
bool selection_has_call_shape(uint64_t count);

enum admission {
	ADMIT_KEEP,
	ADMIT_NAME,  /* it is over a limit, and is journalled as skipped */
	ADMIT_COUNT, /* likewise, but so many have been named that it is only counted */
};

/* Applies the limits to a selected step that uses @p bytes. @p reason is set unless it is kept. */
enum admission selection_admit(uint64_t bytes, const char **reason);

#endif
