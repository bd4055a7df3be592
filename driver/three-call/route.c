#include "config.h"

#include "driver/three-call/route.h"

#include "driver/three-call/request-batch.h"

#include <stdlib.h>
#include <string.h>

/* In elements. For less, the three commands of a chunk cost more than the overlap saves. */
#define MIN_CHUNK (128 << 10)

/* A runtime that is too old or too new to know a query refuses it, which leaves @p value alone. */
static int ask(const struct firmware *firmware, cl_device_info what, size_t size, void *value)
{
	int rc = clGetDeviceInfo(clrig_device_get_id(firmware->device), what, size, value, NULL);

	return rc == CL_INVALID_VALUE ? 0 : rc;
}

/* On a discrete GPU, zero-copy is a little faster for one caller, and far slower for several. */
static int choose_for_device(struct routes *routes, const struct firmware *firmware)
{
	cl_bool is_unified = CL_FALSE;
	cl_device_svm_capabilities svm = 0;
	int rc = ask(firmware, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(is_unified), &is_unified);

	if (rc == 0)
		rc = ask(firmware, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm);
	*routes = (struct routes){
		.small = PATH_BATCH,
		.large = is_unified ? PATH_ZERO_COPY : PATH_PINNED,
		.max_small = BATCH_MAX_REQUEST_GROUPS * firmware->group_size,
		.shares_batches = is_unified && (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
		.min_chunk = MIN_CHUNK,
	};
	return rc;
}

static int force(struct routes *routes, const char *name)
{
	if (strcmp(name, "plain") == 0) {
		routes->small = routes->large = PATH_PLAIN;
	} else if (strcmp(name, "batch") == 0) {
		routes->shares_batches = false;
	} else if (strcmp(name, "zero-copy") == 0) {
		routes->small = routes->large = PATH_ZERO_COPY;
	} else if (strcmp(name, "pinned") == 0) {
		routes->small = routes->large = PATH_PINNED;
		routes->min_chunk = 1;
	} else if (*name && strcmp(name, "auto") != 0) {
		return CL_INVALID_VALUE;
	}
	return 0;
}

int routes_init(struct routes *routes, const struct firmware *firmware)
{
	const char *name = getenv("CLRIG_DRIVER_PATH");
	int rc = choose_for_device(routes, firmware);

	if (rc == 0 && name)
		rc = force(routes, name);
	if (!firmware->is_ours)
		routes->small = routes->large = PATH_PLAIN;
	return rc;
}

enum path routes_choose(const struct routes *routes, const struct request *request)
{
	size_t size = request_get_size(request);

	/* The interface forbids this, but the plain path gets it right, even on a second try. */
	if (arrays_overlap(request->output, size, request->input1, size) ||
	    arrays_overlap(request->output, size, request->input2, size))
		return PATH_PLAIN;
	return request->count <= routes->max_small ? routes->small : routes->large;
}
