/* The plain path: a job of libclrig, with a transfer for each array. It suits any firmware. */
#ifndef THREE_CALL_PLAIN_PATH_H
#define THREE_CALL_PLAIN_PATH_H

#include "driver/three-call/firmware-program.h"
#include "driver/three-call/request.h"

/* Launches again while the device is busy. @return what run_driver() does. */
int plain_serve(const struct firmware *firmware, const struct request *request);

#endif
