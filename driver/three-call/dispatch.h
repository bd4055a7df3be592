/* Sends each request down its path, and keeps what the paths reuse. */
#ifndef THREE_CALL_DISPATCH_H
#define THREE_CALL_DISPATCH_H

#include "driver/three-call/firmware-program.h"
#include "driver/three-call/request.h"

struct dispatch;

/* @return NULL on failure. */
struct dispatch *dispatch_new(const struct firmware *firmware);
void dispatch_free(struct dispatch *dispatch);

/* Thread-safe. @return what run_driver() does. */
int dispatch_serve(struct dispatch *dispatch, struct request *request);

#endif
