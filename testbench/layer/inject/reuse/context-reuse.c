#include "config.h"

#include "testbench/layer/inject/reuse/context-reuse.h"

#include "testbench/layer/core/api-call.h"

#define MAX_KEPT 4

/* It holds one reference besides the application's. */
struct kept {
	cl_context context;
	cl_device_id device;
	cl_context_properties platform; /* 0 if it was made without properties */
	unsigned refs;			/* the application's */
};

static cl_icd_dispatch runtime;
static void (*evict_from)(cl_context context);
static struct kept kept[MAX_KEPT];

static struct kept *find(cl_context context)
{
	for (size_t i = 0; i < MAX_KEPT; i++)
		if (kept[i].context == context)
			return &kept[i];
	return NULL;
}

bool context_reuse_is_kept(cl_context context)
{
	layer_lock();

	bool found = context && find(context);

	layer_unlock();
	return found;
}

static cl_context reuse(const struct kept *wanted)
{
	cl_context context = NULL;

	layer_lock();
	for (struct kept *item = kept; !context && item < kept + MAX_KEPT; item++) {
		if (item->context && !item->refs && item->device == wanted->device &&
		    item->platform == wanted->platform) {
			item->refs = 1;
			context = item->context;
		}
	}
	layer_unlock();
	if (context)
		runtime.clRetainContext(context);
	return context;
}

static void keep(const struct kept *made)
{
	cl_device_id parent = NULL;

	/* A sub-device's handle may come to mean another. */
	runtime.clGetDeviceInfo(made->device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id),
				&parent, NULL);
	layer_lock();

	struct kept *place = parent ? NULL : find(NULL);

	if (place)
		*place = *made;
	layer_unlock();
	if (place)
		runtime.clRetainContext(made->context);
}

static cl_context CL_API_CALL create(const cl_context_properties *properties, cl_uint n_devices,
				     const cl_device_id *devices, context_error_fn *notify,
				     void *user_data, cl_int *status)
{
	bool is_plain = n_devices == 1 && devices && !notify && !user_data &&
			(!properties ||
			 (properties[0] == CL_CONTEXT_PLATFORM && properties[1] && !properties[2]));

	if (!is_plain)
		return runtime.clCreateContext(properties, n_devices, devices, notify, user_data,
					       status);

	struct kept wanted = {NULL, devices[0], properties ? properties[1] : 0, 1};

	wanted.context = reuse(&wanted);
	if (wanted.context && status)
		*status = CL_SUCCESS;
	if (wanted.context)
		return wanted.context;
	wanted.context = runtime.clCreateContext(properties, 1, devices, NULL, NULL, status);
	if (wanted.context)
		keep(&wanted);
	return wanted.context;
}

/* @return false for a release too many, which would take the reference that keeps it */
static bool count(cl_context context, int change)
{
	layer_lock();

	struct kept *item = context ? find(context) : NULL;
	bool is_legal = !item || item->refs || change > 0;

	if (item && is_legal)
		item->refs += (unsigned)change;
	layer_unlock();
	return is_legal;
}

static cl_int CL_API_CALL retain(cl_context context)
{
	count(context, 1);
	return runtime.clRetainContext(context);
}

static cl_int CL_API_CALL release(cl_context context)
{
	return count(context, -1) ? runtime.clReleaseContext(context) : CL_INVALID_CONTEXT;
}

/* For an application that could tell the difference. */
static void stop_keeping(cl_context context)
{
	layer_lock();

	struct kept *item = context ? find(context) : NULL;
	bool is_in_use = item && item->refs;

	if (is_in_use)
		item->context = NULL;
	layer_unlock();
	if (!is_in_use)
		return;
	evict_from(context);
	runtime.clReleaseContext(context);
}

static cl_int CL_API_CALL set_destructor(cl_context context, context_fn *notify, void *user_data)
{
	stop_keeping(context);
	return runtime.clSetContextDestructorCallback(context, notify, user_data);
}

static cl_int CL_API_CALL get_info(cl_context context, cl_context_info param, size_t size,
				   void *value, size_t *size_ret)
{
	if (param == CL_CONTEXT_REFERENCE_COUNT)
		stop_keeping(context);
	return runtime.clGetContextInfo(context, param, size, value, size_ret);
}

void context_reuse_install(void (*evict)(cl_context context))
{
	evict_from = evict;
	runtime = layer_next;
	layer_next.clCreateContext = create;
	layer_next.clRetainContext = retain;
	layer_next.clReleaseContext = release;
	layer_next.clGetContextInfo = get_info;
	if (runtime.clSetContextDestructorCallback)
		layer_next.clSetContextDestructorCallback = set_destructor;
}
