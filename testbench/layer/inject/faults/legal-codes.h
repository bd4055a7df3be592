/* The codes that a call may fail with: those of its function, less what its arguments rule out. */
#ifndef FAULTS_LEGAL_CODES_H
#define FAULTS_LEGAL_CODES_H

#include "testbench/layer/core/api-call.h"

/* The set of codes that a conforming runtime could give this call, though its caller is correct. */
uint32_t legal_codes(struct call *call);

#endif
