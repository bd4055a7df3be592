#include "config.h"

#include "testbench/layer/inject/faults/status-word.h"

#include "testbench/layer/inject/faults/trigger.h"

#include <stdlib.h>
#include <string.h>

#define OUR_KERNEL "firmware"
#define OUR_BATCH_KERNEL "firmware_batch" /* it has a word for each work-group */
#define OUR_STATUS_ARG 3
#define OUR_BATCH_INDEX_ARG 0 /* says where in that buffer the words start */
#define LONGEST_PAUSE_NS 10000000

struct words {
	struct mem *mem;
	size_t offset, count;
	cl_int code; /* that they are to get */
};

/* The arming under which this thread found the device busy. */
static _Thread_local uint64_t busy_arming;

static size_t count_groups(const struct launch *launch)
{
	size_t local = launch->has_local ? launch->local[0] : 0;

	return local ? launch->global[0] / local : 1;
}

static bool skip_to_batch_words(const struct arg *arg, struct words *words)
{
	cl_uint index;

	if (!arg || arg->kind == ARG_EMPTY || arg->size != sizeof(index))
		return false;
	memcpy(&index, arg->bytes, sizeof(index));
	words->offset += index * sizeof(cl_int);
	return true;
}

static bool find_words(const struct command *command, struct words *words)
{
	const struct launch *launch = &command->launch;
	const struct fault_plan *plan = &armed->plan;

	if (command->kind != COMMAND_LAUNCH || !launch->kernel || !launch->kernel->name)
		return false;

	const char *name = launch->kernel->name;
	bool is_named = plan->status_kernel[0];
	bool is_batch = !is_named && strcmp(name, OUR_BATCH_KERNEL) == 0;
	uint32_t index = is_named ? plan->status_arg : OUR_STATUS_ARG;
	const struct arg *arg = index < launch->kernel->n_args ? launch->args[index] : NULL;

	if (!is_batch && strcmp(name, is_named ? plan->status_kernel : OUR_KERNEL) != 0)
		return false;
	if (!arg || !arg->object ||
	    (arg->object->kind != OBJECT_MEM && arg->object->kind != OBJECT_SVM))
		return false;
	*words = (struct words){.mem = (struct mem *)arg->object,
				.count = is_batch ? count_groups(launch) : 1};
	if (arg->kind == ARG_SVM)
		words->offset = arg_get_offset(arg);
	if (is_batch && !skip_to_batch_words(launch->args[OUR_BATCH_INDEX_ARG], words))
		return false;
	return words->offset + words->count * sizeof(cl_int) <= words->mem->size;
}

bool status_word_is_in(const struct command *command)
{
	struct words words;

	return find_words(command, &words);
}

void status_word_command(struct command *command)
{
	struct call *call = layer_thread()->call;
	struct words words;

	if (!find_words(command, &words))
		return;
	for (size_t i = 0; i < armed->plan.count; i++) {
		const struct fault *fault = &armed->plan.faults[i];

		if ((fault->kind != FAULT_BUSY && fault->kind != FAULT_FIRMWARE) ||
		    !trigger_is_due(fault, target_call_of(call)) || command->skip)
			continue;
		command->skip = true;
		words.code = fault->code;
		if (fault->kind == FAULT_FIRMWARE)
			command->slot[CLIENT_FAULTS] = layer_copy(&words, sizeof(words));
		else
			busy_arming = arming;
		trigger_fire(fault, side_of_call(call));
	}
}

/* A hundred tries with a second between them would pass for a hang. */
void status_word_shorten_sleep(struct sync *sync)
{
	if (!armed || busy_arming != arming || sync->op != SYNC_SLEEP || sync->answered ||
	    !sync->relative || !sync->deadline ||
	    (sync->deadline->tv_sec <= 0 && sync->deadline->tv_nsec <= LONGEST_PAUSE_NS))
		return;
	layer_unlock();
	nanosleep(&(struct timespec){.tv_nsec = LONGEST_PAUSE_NS}, NULL);
	layer_lock();
	sync->result = 0;
	sync->answered = true;
}

void status_word_after(struct command *command, cl_int status)
{
	const struct words *words = command->slot[CLIENT_FAULTS];

	if (!words || status != CL_COMPLETE)
		return;

	cl_int *codes = layer_alloc(words->count * sizeof(*codes));

	for (size_t i = 0; i < words->count; i++)
		codes[i] = words->code;
	if (mem_write(command->queue, words->mem, words->offset, words->count * sizeof(*codes),
		      codes) != CL_SUCCESS)
		violation_unchecked("firmware errors: the status word could not be written");
	free(codes);
}
