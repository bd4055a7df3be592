/*
 * The zero-copy path, for a device that shares the host's memory: it works on the caller's arrays.
 */
#ifndef THREE_CALL_ZERO_COPY_H
#define THREE_CALL_ZERO_COPY_H

#include "driver/three-call/lane.h"
#include "driver/three-call/request.h"

/*
 * The request stays unanswered if the device is busy, if the runtime refuses the arrays, or if they
 * overlap each other or those of another request on this path. The inputs may be one array.
 */
void zero_copy_serve(const struct firmware *firmware, struct lane *lane, struct request *request);

#endif
