/*
 * Serves a run's repeat builds from program binaries, which is many times faster than even a
 * warm compiler cache. The application's program stays unbuilt, and a twin that is made from the
 * binary answers for it. This wraps layer_next, so the rest of the layer sees an ordinary build.
 * Like the runtime's own functions, the wrappers are called without the lock.
 */
#include "config.h"

#include "testbench/layer/inject/reuse/build-reuse.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/thunk.h"
#include "testbench/layer/inject/reuse/context-reuse.h"
#include "testbench/layer/inject/reuse/direct-transfers.h"
#include "testbench/layer/inject/reuse/link-reuse.h"
#include "testbench/protocol/journal-format.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_BUILD_RECORDS 64
#define TRAIT_SIZE 256

/* A build that has succeeded. Its `binary` is set only once. */
struct build_record {
	struct build_key key;
	char *options;
	cl_device_id device;
	unsigned char *binary; /* fetched when the build is first repeated */
	size_t size;
	cl_program spare; /* a twin that nobody uses, in a context that is kept; or NULL */
	cl_context spare_context;
};

/* It holds a reference to each. */
struct pair {
	cl_program program, twin;
	struct build_record *record;
	bool is_linked; /* so the program is a blank one, whose source nobody may see */
};

static cl_icd_dispatch runtime;
static struct build_record build_records[MAX_BUILD_RECORDS];
static size_t n_build_records;
static struct pair *pairs;
static size_t n_pairs;

/* The pair that has @p handle on either side; else @p handle on both. */
static struct pair find_pair(cl_program handle)
{
	struct pair pair = {.program = handle, .twin = handle};

	layer_lock();
	for (size_t i = 0; i < n_pairs; i++) {
		if (pairs[i].program == handle || pairs[i].twin == handle)
			pair = pairs[i];
	}
	layer_unlock();
	return pair;
}

static bool is_only_ours(cl_program program)
{
	cl_uint count = 0;

	runtime.clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof(count), &count, NULL);
	return count == 1;
}

static cl_context context_of(cl_program program)
{
	cl_context context = NULL;

	runtime.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
	return context;
}

/* A program with variables of its own would bring their values along to its next user. */
static void retire_twin(const struct pair *pair)
{
	struct build_record *record = pair->record;
	cl_context context = context_of(pair->twin);
	cl_program unwanted = pair->twin;
	size_t variables = 0;

	runtime.clGetProgramBuildInfo(pair->twin, record->device,
				      CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
				      sizeof(variables), &variables, NULL);
	if (!variables && context_reuse_is_kept(context)) {
		layer_lock();
		unwanted = record->spare;
		record->spare = pair->twin;
		record->spare_context = context;
		layer_unlock();
	}
	if (unwanted)
		runtime.clReleaseProgram(unwanted);
}

static cl_program take_spare(struct build_record *record, cl_context context)
{
	cl_program spare = NULL;

	layer_lock();
	if (record->spare_context == context) {
		spare = record->spare;
		record->spare = NULL;
	}
	layer_unlock();
	return spare;
}

static void evict_spares(cl_context context)
{
	for (size_t i = 0; i < MAX_BUILD_RECORDS; i++) {
		cl_program spare = take_spare(&build_records[i], context);

		if (spare)
			runtime.clReleaseProgram(spare);
	}
}

/* Drops the pairs that nobody else has a use for, and that of @p rebuilt if it has no kernels. */
static void sweep(cl_program rebuilt)
{
	layer_lock();
	for (size_t i = 0; i < n_pairs; i++) {
		struct pair pair = pairs[i];

		if (!is_only_ours(pair.twin) ||
		    (pair.program != rebuilt && !is_only_ours(pair.program)))
			continue;
		pairs[i] = pairs[--n_pairs];
		layer_unlock();
		retire_twin(&pair);
		runtime.clReleaseProgram(pair.program);
		layer_lock();
		i = SIZE_MAX; /* from the start, since the list may have changed */
	}
	layer_unlock();
}

cl_device_id build_reuse_find_device(cl_program program, cl_uint n_devices,
				     const cl_device_id *devices)
{
	cl_device_id device = NULL, parent = NULL;

	if (runtime.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(device), &device, NULL) !=
	    0)
		return NULL;
	runtime.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(parent), &parent, NULL);
	if (parent || n_devices != (devices != NULL) || (devices && devices[0] != device))
		return NULL;
	return device;
}

/* The working directory is searched for headers, and each copy of a target has its own. */
static void add_text(struct build_key *key, const char *text)
{
	char *directory = text && strstr(text, "include") ? getcwd(NULL, 0) : NULL;

	build_key_add_text(key, text);
	build_key_add_text(key, directory);
	free(directory);
}

bool build_reuse_add_source(struct build_key *key, cl_program program)
{
	size_t size = 0;

	if (runtime.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size) != 0 || size <= 1)
		return false;

	char *source = layer_alloc(size + 1);

	runtime.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
	add_text(key, source);
	free(source);
	return true;
}

/* To PoCL, no options are not empty ones. */
static struct build_record make_build_record(cl_device_id device, struct build_key key,
					     const char *options)
{
	add_text(&key, options);
	return (struct build_record){.key = key, .options = (char *)options, .device = device};
}

/* A copy of the known build record that is like @p wanted, and its place; or NULL. */
static struct build_record *find_build_record(const struct build_record *wanted,
					      struct build_record *copy)
{
	struct build_record *found = NULL;

	layer_lock();
	for (struct build_record *record = build_records;
	     !found && record < build_records + n_build_records; record++) {
		if (record->device == wanted->device &&
		    memcmp(&record->key, &wanted->key, sizeof(wanted->key)) == 0) {
			found = record;
			*copy = *record;
		}
	}
	layer_unlock();
	return found;
}

/* Its place in the journals' folder, for the run's later workers; or NULL. */
static char *locate(const struct build_record *record)
{
	static const cl_device_info traits[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION,
						CL_DRIVER_VERSION};
	const char *journals = getenv(JOURNAL_FOLDER_VARIABLE);
	struct build_key key = record->key;
	char folder[PATH_MAX];

	for (size_t i = 0; i < sizeof(traits) / sizeof(*traits); i++) {
		char text[TRAIT_SIZE] = "";

		runtime.clGetDeviceInfo(record->device, traits[i], sizeof(text) - 1, text, NULL);
		build_key_add_text(&key, text);
	}
	snprintf(folder, sizeof(folder), "%s/" JOURNAL_BINARIES_FOLDER, journals ?: "");
	return journals ? build_store_locate(folder, key) : NULL;
}

/* It takes over the binary. */
static void add_build_record(const struct build_record *record)
{
	layer_lock();
	if (n_build_records == MAX_BUILD_RECORDS)
		free(record->binary);
	else
		build_records[n_build_records++] = (struct build_record){
			.key = record->key,
			.options = layer_copy_text(record->options),
			.device = record->device,
			.binary = record->binary,
			.size = record->size,
		};
	layer_unlock();
}

static void fetch_binary(struct build_record *record, cl_program program)
{
	size_t size = 0;

	runtime.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL);

	unsigned char *binary = size ? malloc(size) : NULL;
	bool fetched = binary && runtime.clGetProgramInfo(program, CL_PROGRAM_BINARIES,
							  sizeof(binary), &binary, NULL) == 0;
	char *path = fetched ? locate(record) : NULL;

	if (path)
		build_store_write(path, SIZE_MAX, binary, size);
	free(path);
	layer_lock();
	if (fetched && !record->binary) {
		record->binary = binary;
		record->size = size;
		binary = NULL;
	}
	layer_unlock();
	free(binary);
}

static cl_program make_twin(cl_context context, const struct build_record *record)
{
	const unsigned char *binary = record->binary;
	cl_program twin = runtime.clCreateProgramWithBinary(context, 1, &record->device,
							    &record->size, &binary, NULL, NULL);

	if (!twin ||
	    runtime.clBuildProgram(twin, 0, NULL, record->options, NULL, NULL) == CL_SUCCESS)
		return twin;
	runtime.clReleaseProgram(twin);
	return NULL;
}

static bool add_twin(cl_program program, struct build_record *record, bool is_linked)
{
	cl_context context = context_of(program);
	cl_program twin = take_spare(record, context);

	if (!twin && !(twin = make_twin(context, record)))
		return false;
	runtime.clRetainProgram(program);
	layer_lock();
	pairs = layer_resize(pairs, (n_pairs + 1) * sizeof(*pairs));
	pairs[n_pairs++] = (struct pair){program, twin, record, is_linked};
	layer_unlock();
	return true;
}

static struct build_record *find_on_disk(struct build_record wanted, struct build_record *copy)
{
	char *path = locate(&wanted);

	wanted.binary = path ? build_store_read(path, SIZE_MAX, &wanted.size) : NULL;
	free(path);
	if (!wanted.binary)
		return NULL;
	add_build_record(&wanted);
	return find_build_record(&wanted, copy);
}

static cl_int follow_build_record(cl_program program, const struct build_record *wanted)
{
	struct build_record copy, *known = find_build_record(wanted, &copy);

	if (!known)
		known = find_on_disk(*wanted, &copy);
	if (known && copy.binary && add_twin(program, known, false))
		return CL_SUCCESS;

	cl_int status =
		runtime.clBuildProgram(program, 1, &wanted->device, wanted->options, NULL, NULL);

	if (status == CL_SUCCESS && known)
		fetch_binary(known, program);
	else if (status == CL_SUCCESS)
		add_build_record(wanted);
	return status;
}

void build_reuse_note_success(cl_device_id device, struct build_key key, cl_program executable)
{
	struct build_record wanted = make_build_record(device, key, NULL), copy,
			    *known = find_build_record(&wanted, &copy);

	if (!known)
		add_build_record(&wanted);
	else if (executable)
		fetch_binary(known, executable);
}

bool build_reuse_has_succeeded(cl_device_id device, struct build_key key)
{
	struct build_record wanted = make_build_record(device, key, NULL), copy;

	return find_build_record(&wanted, &copy);
}

cl_program build_reuse_recall(cl_context context, cl_device_id device, struct build_key key)
{
	struct build_record wanted = make_build_record(device, key, NULL), copy,
			    *known = find_build_record(&wanted, &copy);
	const char *blank = " ";

	if (!known)
		known = find_on_disk(wanted, &copy);
	if (!known || !copy.binary)
		return NULL;
	sweep(NULL);

	cl_program program = runtime.clCreateProgramWithSource(context, 1, &blank, NULL, NULL);

	if (!program || add_twin(program, known, true))
		return program;
	runtime.clReleaseProgram(program);
	return NULL;
}

bool build_reuse_is_unbuilt(cl_program program, cl_device_id device)
{
	cl_build_status status = CL_BUILD_ERROR;

	runtime.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof(status),
				      &status, NULL);
	return status == CL_BUILD_NONE;
}

static cl_int CL_API_CALL build(cl_program program, cl_uint n_devices, const cl_device_id *devices,
				const char *options, program_fn *notify, void *user_data)
{
	if (find_pair(program).is_linked)
		return CL_INVALID_OPERATION; /* it was made from neither source nor a binary */
	sweep(program);
	if (find_pair(program).twin != program)
		return CL_INVALID_OPERATION; /* kernels are attached */

	cl_device_id device = build_reuse_find_device(program, n_devices, devices);
	struct build_key key = {0};

	if (!device || notify || user_data || !build_reuse_is_unbuilt(program, device) ||
	    !build_reuse_add_source(&key, program))
		return runtime.clBuildProgram(program, n_devices, devices, options, notify,
					      user_data);

	struct build_record wanted = make_build_record(device, key, options);

	return follow_build_record(program, &wanted);
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info param, size_t size,
					   void *value, size_t *size_ret)
{
	struct pair pair = find_pair(program);
	bool is_own = (param == CL_PROGRAM_SOURCE && !pair.is_linked) ||
		      param == CL_PROGRAM_REFERENCE_COUNT;

	return runtime.clGetProgramInfo(is_own ? program : pair.twin, param, size, value, size_ret);
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
					 cl_program_build_info param, size_t size, void *value,
					 size_t *size_ret)
{
	return runtime.clGetProgramBuildInfo(find_pair(program).twin, device, param, size, value,
					     size_ret);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *status)
{
	return runtime.clCreateKernel(find_pair(program).twin, name, status);
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *kernels,
					 cl_uint *count)
{
	return runtime.clCreateKernelsInProgram(find_pair(program).twin, room, kernels, count);
}

static cl_int CL_API_CALL get_kernel_info(cl_kernel kernel, cl_kernel_info param, size_t size,
					  void *value, size_t *size_ret)
{
	cl_int status = runtime.clGetKernelInfo(kernel, param, size, value, size_ret);
	cl_program *program = value;

	if (status == CL_SUCCESS && param == CL_KERNEL_PROGRAM && program)
		*program = find_pair(*program).program;
	return status;
}

/* A pair must not keep a context alive, or its destructor callback would come late. */
static cl_int CL_API_CALL release_context(cl_context context)
{
	sweep(NULL);
	return runtime.clReleaseContext(context);
}

/* An unknown function has no wrapper to give it the built one of a pair. */
static void pass_twins(struct thunk_frame *frame)
{
	for (size_t i = 0; i < n_pairs; i++)
		for (size_t k = 0; k < THUNK_ARGUMENTS; k++)
			if (frame->words[k] == (uintptr_t)pairs[i].program)
				frame->words[k] = (uintptr_t)pairs[i].twin;
}

/* A preloaded layer starts its clients before the loader has filled layer_next in. */
static void enter(struct call *call)
{
	if (call->id == CALL_unknown)
		pass_twins(call->args.unknown.frame);
	direct_transfers_install();
	if (!worker_api.clients.build_reuse || layer_next.clCreateKernel == create_kernel)
		return;
	context_reuse_install(evict_spares);
	runtime = layer_next;
	layer_next.clBuildProgram = build;
	layer_next.clGetProgramInfo = get_program_info;
	layer_next.clGetProgramBuildInfo = get_build_info;
	layer_next.clCreateKernel = create_kernel;
	layer_next.clCreateKernelsInProgram = create_kernels;
	layer_next.clGetKernelInfo = get_kernel_info;
	layer_next.clReleaseContext = release_context;
	link_reuse_install();
}

static bool start(void)
{
	return worker_api.clients.build_reuse || worker_api.clients.direct_transfers;
}

static struct client client = {
	.id = CLIENT_REUSE,
	.name = "reuse",
	.start = start,
	.arm = direct_transfers_arm,
	.disarm = direct_transfers_disarm,
	.enter = enter,
	.created = direct_transfers_created,
};
LAYER_CLIENT(client);
