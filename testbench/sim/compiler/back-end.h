/* From units to the shared object of one kernel. */
#ifndef SIM_COMPILER_BACK_END_H
#define SIM_COMPILER_BACK_END_H

#include "testbench/sim/runtime/message.h"

enum back_end_stage {
	STAGE_OBJECT,
	STAGE_INPUT, /* these give LLVM's text, as the stage leaves it */
	STAGE_INSTRUMENTED,
	STAGE_OPTIMISED,
	STAGE_ASSEMBLY,
};

/* @return a message with a FIELD_RESULT */
struct message back_end_build(const struct message *request, enum back_end_stage stage);

#endif
