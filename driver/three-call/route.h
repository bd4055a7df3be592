/*
 * Which path a request takes: by the device and the request's size, or as $CLRIG_DRIVER_PATH says.
 */
#ifndef THREE_CALL_ROUTE_H
#define THREE_CALL_ROUTE_H

#include "driver/three-call/firmware-program.h"
#include "driver/three-call/request.h"

enum path {
	PATH_PLAIN,
	PATH_BATCH,
	PATH_ZERO_COPY,
	PATH_PINNED,
};

struct routes {
	enum path small, large;
	size_t max_small;    /* elements */
	bool shares_batches; /* they are in fine-grained SVM */
	size_t min_chunk;    /* of the pinned path, in elements */
};

/* @return 0, CL_INVALID_VALUE if the variable names no path, or another negative code. */
int routes_init(struct routes *routes, const struct firmware *firmware);

enum path routes_choose(const struct routes *routes, const struct request *request);

#endif
