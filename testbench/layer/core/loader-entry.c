/* What the ICD loader calls: cl_loader_layers. */
#include "config.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/device-filter.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/wrappers.h"
#include "testbench/protocol/journal-format.h"

#include <stdlib.h>
#include <string.h>

/* Declared here because most installed copies of cl_layer.h lack the newer two. */
EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_uint param, size_t size, void *value,
					   size_t *size_ret);
EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint n_entries, const cl_icd_dispatch *target,
					cl_uint *n_entries_ret, const cl_icd_dispatch **table_ret);
EXPORTED cl_int CL_API_CALL clInitLayerWithProperties(cl_uint n_entries,
						      const cl_icd_dispatch *target,
						      cl_uint *n_entries_ret,
						      const cl_icd_dispatch **table_ret,
						      const cl_ulong *properties);
EXPORTED cl_int CL_API_CALL clDeinitLayer(void);

enum {
	LAYER_API_VERSION = 0x4240,
	LAYER_NAME = 0x4241,
	API_VERSION_100 = 100
};

#define ENTRY_SIZE sizeof(void (*)(void))
#define ENTRIES (sizeof(cl_icd_dispatch) / ENTRY_SIZE)
/* The layer's own calls go no further than OpenCL 1.2, unless the application's do. */
#define LEAST_ENTRIES (offsetof(cl_icd_dispatch, clCreateFromGLTexture) / ENTRY_SIZE)

static cl_icd_dispatch table;

cl_int CL_API_CALL clGetLayerInfo(cl_uint param, size_t size, void *value, size_t *size_ret)
{
	static const cl_uint version = API_VERSION_100;
	static const char name[] = PACKAGE_STRING;

	if (param == LAYER_API_VERSION)
		return call_reply(&version, sizeof(version), size, value, size_ret);
	if (param == LAYER_NAME)
		return call_reply(name, sizeof(name), size, value, size_ret);
	return CL_INVALID_VALUE;
}

/* So that children get the user's other layers. The loader goes on with the string that it cut. */
static void restore_layer_list(void)
{
	const char *whole = getenv(LAYERS_COPY_VARIABLE), *cut = getenv("OPENCL_LAYERS");

	if (whole && cut && strncmp(whole, cut, strlen(cut)) == 0 && whole[strlen(cut)] == ':')
		setenv("OPENCL_LAYERS", whole, 1);
}

static cl_int init(cl_uint n_entries, const cl_icd_dispatch *target, cl_uint *n_entries_ret,
		   const cl_icd_dispatch **table_ret)
{
	cl_uint shared = n_entries < ENTRIES ? n_entries : ENTRIES;
	bool entered;

	if (!target || !n_entries_ret || !table_ret || n_entries < LEAST_ENTRIES)
		return CL_INVALID_VALUE;
	/* Stacked on itself, the layer would forward to itself for ever. */
	if (table.clFinish && target->clFinish == table.clFinish)
		return CL_INVALID_VALUE;
	restore_layer_list();
	stack_prepare();
	entered = layer_enter();
	memcpy(&layer_next, target, shared * ENTRY_SIZE);
	device_filter_install(&layer_next);
	table = layer_next;
	wrappers_install(&table);
	if (entered) {
		process_check_in();
		layer_leave();
	}
	*n_entries_ret = shared;
	*table_ret = &table;
	return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint n_entries, const cl_icd_dispatch *target,
			       cl_uint *n_entries_ret, const cl_icd_dispatch **table_ret)
{
	return init(n_entries, target, n_entries_ret, table_ret);
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint n_entries, const cl_icd_dispatch *target,
					     cl_uint *n_entries_ret,
					     const cl_icd_dispatch **table_ret,
					     const cl_ulong *properties)
{
	/* The extension defines no property. */
	if (properties && properties[0])
		return CL_INVALID_VALUE;
	return init(n_entries, target, n_entries_ret, table_ret);
}

/* The journal is never buffered, and the loader may come back, so the layer stays as it is. */
cl_int CL_API_CALL clDeinitLayer(void)
{
	return CL_SUCCESS;
}
