/* For --calls: preloaded, the layer stands in for the run_driver() of a shared driver. */
#include "config.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/captured-step.h"
#include "testbench/layer/record/capture/selection.h"
#include "util/rng.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define ALIGNMENT 128
#define MASK_SEED 0x6d61736b

typedef int run_fn(void *object, unsigned int count, int *input1, int *input2, int w1, int w2,
		   int *output);

__attribute__((visibility("default"))) run_fn run_driver;

struct driver_call {
	run_fn *function;
	unsigned int count;
	int *arrays[CALL_ARG_W1];
	int weights[2];
	struct step step;
	uint32_t *former_output; /* NULL unless the output has been masked */
};

struct host_source {
	struct source source;
	char *data;
};

/* Finds a driver that was loaded privately, yet whose callers were bound to the layer. */
static run_fn *find_private_driver(void)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		void *library = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
		run_fn *function = library ? dlsym(library, "run_driver") : NULL;

		if (library)
			dlclose(library);
		if (function && function != run_driver)
			return function;
	}
	return NULL;
}

/* A test may pass a bad array on purpose, and the kernel says so where memcpy() would crash. */
static const char *read_host(const struct source *source, size_t offset, size_t size, void *to)
{
	struct iovec into = {to, size};
	struct iovec from = {((const struct host_source *)source)->data + offset, size};

	if (process_vm_readv(getpid(), &into, 1, &from, 1, 0) != (ssize_t)size)
		return "one of its arrays cannot be read";
	return NULL;
}

static void store_array(struct driver_call *call, enum call_arg which)
{
	struct region_record *region =
		&call->step.regions[call->step.args[which].record.region].record;
	struct host_source array = {{read_host, region->size}, (char *)call->arrays[which]};

	if (!call->step.refusal)
		step_refuse(&call->step, store_contents(&array.source, which == CALL_ARG_OUTPUT
									       ? &region->after
									       : &region->before));
}

static bool write_output(const struct driver_call *call, uint32_t *words)
{
	struct iovec from = {words, call->count * sizeof(*words)};
	struct iovec into = {call->arrays[CALL_ARG_OUTPUT], from.iov_len};

	return process_vm_writev(getpid(), &from, 1, &into, 1, 0) == (ssize_t)from.iov_len;
}

/* NULL if it cannot be read. Release it with free(). */
static uint32_t *read_output(const struct driver_call *call)
{
	size_t size = call->count * sizeof(uint32_t);
	struct host_source output = {.data = (char *)call->arrays[CALL_ARG_OUTPUT]};
	uint32_t *words = malloc(size + 1);

	if (words && !read_host(&output.source, 0, size, words))
		return words;
	free(words);
	return NULL;
}

static uint32_t mask_of(const struct driver_call *call, size_t index)
{
	return call->former_output[index] ? (uint32_t)rng_derive(MASK_SEED, index) : 0;
}

static bool output_overlaps(const struct driver_call *call, enum call_arg input)
{
	size_t size = call->count * sizeof(int);
	struct span a = span_range((uintptr_t)call->arrays[input], size);
	struct span b = span_range((uintptr_t)call->arrays[CALL_ARG_OUTPUT], size);

	return span_overlaps(&a, &b);
}

/*
 * What a driver leaves unwritten of its output is the caller's old data, which must not be stored.
 * So for the time of the call a mask stands in for every element that is not 0.
 */
static void mask_output(struct driver_call *call)
{
	if (call->step.refusal || output_overlaps(call, CALL_ARG_INPUT1) ||
	    output_overlaps(call, CALL_ARG_INPUT2))
		return;

	uint32_t *masked = read_output(call);

	if (!masked)
		return;
	call->former_output = layer_copy(masked, call->count * sizeof(*masked));
	for (size_t i = 0; i < call->count; i++)
		masked[i] = mask_of(call, i);
	write_output(call, masked);
	free(masked);
}

/* Among millions of results one may equal its mask by chance, but not two in a row. */
static void unmask_output(struct driver_call *call)
{
	uint32_t *words = call->former_output ? read_output(call) : NULL;
	bool changed = false;

	for (size_t i = 0, run; words && i < call->count; i += run + 1) {
		for (run = 0; i + run < call->count && words[i + run] == mask_of(call, i + run);)
			run++;
		if (run > 1 || (run && (i == 0 || i + 1 == call->count))) {
			changed |= memcmp(words + i, call->former_output + i,
					  run * sizeof(*words)) != 0;
			memcpy(words + i, call->former_output + i, run * sizeof(*words));
		}
	}
	if (changed)
		write_output(call, words);
	free(words);
	free(call->former_output);
}

static void add_array(struct driver_call *call, enum call_arg which)
{
	struct step *step = &call->step;
	struct arg_record *arg = &step_add_arg(step, VALUE_MEMORY)->record;

	arg->size = call->count * sizeof(int);
	arg->misalign = (uintptr_t)call->arrays[which] % ALIGNMENT / sizeof(int) * sizeof(int);
	if (which != CALL_ARG_INPUT2 || call->arrays[which] != call->arrays[CALL_ARG_INPUT1])
		LAYER_PUSH(step->regions, step->record.n_regions)->record.size = arg->size;
	arg->region = (uint32_t)step->record.n_regions - 1;
}

static struct blob store_path(const char *path)
{
	char *real = realpath(path, NULL);
	struct blob blob = store_text(real);

	free(real);
	return blob;
}

/* Unlocks. @return whether the call is captured. */
static bool begin(struct driver_call *call, const struct thread *thread, const char *library)
{
	struct step *step = &call->step;
	uint64_t number = selection_number();

	if (!number || !selection_has_call_shape(call->count))
		return false;
	capture_control->selected++;
	step->name = "run_driver";
	step->record = (struct step_record){
		.kind = STEP_CALL, .thread = thread->id, .number = number, .serial = number};
	for (enum call_arg which = 0; which < CALL_ARG_W1; which++)
		add_array(call, which);
	for (size_t i = 0; i < 2; i++) {
		struct step_arg *weight = step_add_arg(step, VALUE_BYTES);

		weight->value = &call->weights[i];
		weight->record.size = sizeof(int);
	}
	if (selection_admit(step_count_bytes(step), &step->refusal) == ADMIT_COUNT) {
		step_clear(step);
		return false;
	}
	step->record.program = store_path(library);
	step->record.device = store_path("firmware.cl");
	store_array(call, CALL_ARG_INPUT1);
	store_array(call, CALL_ARG_INPUT2);
	mask_output(call);
	step_journal(step, CAPTURE_STARTED);
	return true;
}

static bool enter(struct driver_call *call)
{
	Dl_info library;

	if (!layer_enter())
		return false;

	bool is_wanted = capture_control && capture_control->settings.calls;

	/* dladdr() takes the dynamic linker's lock, so it must not run under the layer's. */
	layer_leave();
	if (!is_wanted || !dladdr(call->function, &library))
		return false;

	bool captured = begin(call, layer_enter(), library.dli_fname);

	layer_leave();
	return captured;
}

static void leave(struct driver_call *call, int status)
{
	int error = errno;

	layer_enter();
	if (status == 0)
		store_array(call, CALL_ARG_OUTPUT);
	unmask_output(call);
	call->step.record.status = status;
	step_journal(&call->step, CAPTURE_ENDED);
	step_clear(&call->step);
	layer_leave();
	errno = error;
}

int run_driver(void *object, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	/* A driver may call itself, to try again or to split the work. */
	static _Thread_local unsigned int depth;
	struct driver_call call = {dlsym(RTLD_NEXT, "run_driver"),
				   count,
				   {input1, input2, output},
				   {w1, w2},
				   .step = {.name = NULL}};

	if (!call.function)
		call.function = find_private_driver();
	if (!call.function)
		return CL_INVALID_OPERATION;

	bool captured = depth++ == 0 && enter(&call);
	int status = call.function(object, count, input1, input2, w1, w2, output);

	depth--;
	if (captured)
		leave(&call, status);
	return status;
}
