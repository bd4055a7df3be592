#include "config.h"

#include "testbench/layer/inject/hostile/svm-copy.h"

#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/inject/hostile/poison.h"
#include "testbench/layer/memory/checksum.h"

#include <stdlib.h>
#include <string.h>

/* It is copied twice for each command. */
#define LARGEST ((size_t)16 << 20)

static bool any_cached;

/* Any other device shows such mistakes by itself, and might not bear ours. */
static bool is_on_one_cpu(const struct mem *mem)
{
	cl_device_id device;
	cl_device_type type = 0;

	if (RUNTIME(clGetContextInfo(mem->object.context->object.handle, CL_CONTEXT_DEVICES,
				     sizeof(cl_device_id), &device, NULL)) == CL_SUCCESS)
		RUNTIME(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL));
	return type & CL_DEVICE_TYPE_CPU;
}

void svm_created(struct mem *mem)
{
	if (!hostile_does(HOSTILE_CACHE) || mem->object.kind != OBJECT_SVM ||
	    !mem->object.context || mem->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
		return;
	if (mem->size > LARGEST || !is_on_one_cpu(mem)) {
		violation_unchecked(
			"SVM was not cached above 16 MiB, or in a context that is not of one CPU device");
		return;
	}

	struct hostile_mem state = {.poison = poison_draw_for_read(),
				    .device_copy = layer_copy(mem->host_ptr, mem->size)};

	mem->object.slot[CLIENT_HOSTILE] = layer_copy(&state, sizeof(state));
	mem->disguised = any_cached = true;
	hostile.counts.cached++;
}

static struct hostile_mem *copies_of(const struct mem *mem)
{
	struct hostile_mem *state = hostile_mem_of(mem);

	return state && state->device_copy && mem->root->object.refs ? state : NULL;
}

/* @return whether it had two copies. */
static bool stop_caching(const struct mem *svm)
{
	struct hostile_mem *state = copies_of(svm);

	if (!state)
		return false;
	if (state->behind && !state->in_place && !state->maps)
		memcpy(svm->host_ptr, state->device_copy, svm->size);
	free(state->device_copy);
	*state = (struct hostile_mem){0};
	return true;
}

void svm_share(const void *pointer)
{
	if (pointer && stop_caching(mem_find_svm(pointer)))
		violation_unchecked(
			"SVM was no longer cached once it had served as a host pointer");
}

static void share_if_svm(struct object *object, void *unused)
{
	(void)unused;
	if (object->kind == OBJECT_SVM && stop_caching((struct mem *)object))
		violation_unchecked(
			"SVM was no longer cached once an extension could have used it");
}

void svm_share_all(void)
{
	if (any_cached)
		object_visit_live(share_if_svm, NULL);
	any_cached = false;
}

void svm_command(struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];

		if (!access->mem)
			svm_share(host_address(access->span.start));
		command->hold |= copies_of(access->mem) != NULL;
	}
}

static void report_write(const struct command *command, const struct mem *svm)
{
	struct violation violation = {
		.rule = RULE_UNMAPPED_SVM,
		.level = LEVEL_WARNING,
		.sides = {side_of_command(command), side_of_creation(&svm->object)},
		.object = &svm->object,
		.hint = svm->usm
				? "the host may not touch a device allocation: use clEnqueueMemcpyINTEL"
				: NULL,
	};

	violation_report(
		&violation,
		"the host wrote to SVM without mapping it, so %s works on the device's older copy",
		call_name(command->id));
}

static struct span poisoned_part(const struct mem *svm, const struct hostile_mem *state)
{
	return span_range((uintptr_t)svm->host_ptr + state->behind_from, state->behind);
}

static bool host_has_written(const struct mem *svm, const struct hostile_mem *state)
{
	struct span part = poisoned_part(svm, state);
	size_t end = state->behind_from + state->behind;

	return (state->behind && !poison_is_intact(&part, state->poison)) ||
	       memcmp(svm->host_ptr, state->device_copy, state->behind_from) != 0 ||
	       memcmp(svm->host_ptr + end, state->device_copy + end, svm->size - end) != 0;
}

void svm_before(const struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct mem *svm = command->accesses[i].mem;
		struct hostile_mem *state = copies_of(svm);

		if (!state || state->maps || state->in_place)
			continue;
		if (host_has_written(svm, state))
			report_write(command, svm);
		memcpy(svm->host_ptr, state->device_copy, svm->size);
		state->in_place = true;
	}
}

static void note_effect(const struct command *command, const struct access *access,
			struct hostile_mem *state, cl_int status)
{
	if (command->kind == COMMAND_MAP && status == CL_COMPLETE) {
		state->maps++;
		state->behind = 0;
	} else if (command->kind == COMMAND_UNMAP && state->maps) {
		state->maps--;
		state->in_place = true;
	} else if (access->writes && !command->mapping && state->in_place && !state->maps &&
		   access->span.width >= state->behind &&
		   span_end(&access->span) <= access->mem->size) {
		state->behind_from = access->span.start;
		state->behind = access->span.width;
		state->writer = side_of_command(command);
	}
}

static void save_device_copy(const struct mem *svm, struct hostile_mem *state)
{
	struct span span = poisoned_part(svm, state);

	memcpy(state->device_copy, svm->host_ptr, svm->size);
	if (!state->behind)
		return;
	poison_fill(&span, state->poison);
	poison_origin_add(&(struct poison_origin){
		state->poison, RULE_UNMAPPED_SVM, "SVM that was not mapped after",
		"had written to it on the device", state->writer});
}

void svm_after(const struct command *command, cl_int status)
{
	/* One allocation may be in several arguments. */
	for (size_t i = 0; i < command->n_accesses; i++) {
		struct hostile_mem *state = copies_of(command->accesses[i].mem);

		if (state)
			note_effect(command, &command->accesses[i], state, status);
	}
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct mem *svm = command->accesses[i].mem;
		struct hostile_mem *state = copies_of(svm);

		if (!state)
			continue;
		if (state->in_place && !state->maps && command->kind != COMMAND_SVM_FREE)
			save_device_copy(svm, state);
		state->in_place = false;
	}
}
