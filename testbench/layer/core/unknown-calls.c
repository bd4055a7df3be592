#include "config.h"

#include "testbench/layer/core/unknown-calls.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/route-call.h"
#include "testbench/layer/core/thunk.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ALL_EFFECTS (EFFECT_WAITS | EFFECT_ENQUEUES)
/* An argument below this is a number, not a handle. */
#define LEAST_ADDRESS 65536
#define LISTED_WORDS 4

/* What a function's name tells. */
enum trait {
	GETS = 1,
	SETS = 2,
	ENQUEUES = 4,
	MANAGES = 8, /* makes or destroys something */
	COUNTS = 16, /* retains or releases */
	FREES = 32,
	RECORDS = 64,
	AWAITS = 128,
	ON_KERNELS = 256,
	ON_ARGUMENTS = 512,
};

static struct function {
	char *name;
	void (*address)(void);
	unsigned traits;
	bool called;
} functions[THUNK_COUNT];
static size_t n_functions;

struct unknown unknown;

static unsigned traits_of(const char *name)
{
	static const struct {
		const char *pattern;
		unsigned traits;
	} conventions[] = {
		{"clGet[A-Z]*", GETS},
		{"clSet[A-Z]*", SETS},
		{"clEnqueue*", ENQUEUES},
		{"clCommand*", RECORDS},
		{"clCreate*", MANAGES},
		{"clImport*", MANAGES},
		{"cl*Alloc*", MANAGES},
		{"cl*Free*", MANAGES | FREES},
		{"clRetain*", MANAGES | COUNTS},
		{"clRelease*", MANAGES | COUNTS},
		{"clDestroy*", MANAGES | COUNTS},
		{"cl*Wait*", AWAITS},
		{"cl*Acquire*", AWAITS},
		{"cl*Kernel*", ON_KERNELS},
		{"cl*Arg*", ON_KERNELS},
		{"clSetKernelArg*", ON_ARGUMENTS},
	};
	unsigned traits = 0;

	for (size_t i = 0; i < COUNT_OF(conventions); i++)
		if (fnmatch(conventions[i].pattern, name, 0) == 0)
			traits |= conventions[i].traits;
	return traits;
}

static void write_name(const char *name)
{
	journal_write(JOURNAL_UNSEEN, name, strlen(name) + 1, NULL, 0);
}

void *unknown_wrap(const char *name, void *address)
{
	size_t i = 0;

	while (i < n_functions &&
	       ((void *)functions[i].address != address || strcmp(functions[i].name, name) != 0))
		i++;
	if (!thunk_address(i)) {
		write_name(name);
		unknown.unwatched = true;
		unknown.calls++;
		return address;
	}
	if (i == n_functions)
		functions[n_functions++] = (struct function){
			layer_copy_text(name), (void (*)(void))address, traits_of(name), false};
	return thunk_address(i);
}

void thunk_called(size_t index, struct thunk_frame *frame)
{
	struct call call = {
		.id = CALL_unknown,
		.caller = frame->caller,
		.args.unknown = {frame, index},
		.extension = functions[index].address,
	};

	route_call(&call);
}

/* Beyond the function's own arguments there is junk, which can only make the layer more careful. */
static struct object *argument(const struct call *call, size_t index, enum object_kind kind)
{
	void *handle;

	memcpy(&handle, &call->asked.unknown.frame->words[index], sizeof(handle));
	return object_find_usable(kind, handle);
}

static bool names_any(const struct call *call, enum object_kind kind)
{
	for (size_t i = 0; i < THUNK_ARGUMENTS; i++)
		if (argument(call, i, kind))
			return true;
	return false;
}

static unsigned effects_of_function(const struct call *call, unsigned traits)
{
	if (traits & ENQUEUES || !(traits & (GETS | SETS | MANAGES)) ||
	    argument(call, 0, OBJECT_QUEUE))
		return ALL_EFFECTS | (traits & AWAITS ? EFFECT_BLOCKS : 0);
	if (traits & GETS && !names_any(call, OBJECT_EVENT) && !names_any(call, OBJECT_QUEUE) &&
	    !names_any(call, OBJECT_MEM))
		return 0;
	return traits & SETS && argument(call, 0, OBJECT_KERNEL) ? 0 : EFFECT_WAITS;
}

static void forget_kernel_state(struct object *object, void *traits)
{
	if (object && object->kind == OBJECT_KERNEL)
		kernel_forget_state((struct kernel *)object, *(unsigned *)traits & ON_ARGUMENTS);
}

/* Those at the start of any list or struct that it is given. */
static void forget_listed_kernels(const struct call *call, unsigned traits)
{
	for (size_t i = 0; i < THUNK_ARGUMENTS; i++) {
		void *const *list;

		memcpy(&list, &call->asked.unknown.frame->words[i], sizeof(list));
		for (size_t k = 0; k < LISTED_WORDS && thunk_can_read(list + k); k++)
			forget_kernel_state(object_find_usable(OBJECT_KERNEL, list[k]), &traits);
	}
}

static void forget_kernels(const struct call *call, unsigned traits)
{
	if (traits & (GETS | ENQUEUES | RECORDS | MANAGES))
		return;
	for (size_t i = 0; i < THUNK_ARGUMENTS; i++) {
		struct object *kernel = argument(call, i, OBJECT_KERNEL);

		forget_kernel_state(kernel, &traits);
		if (kernel)
			return;
	}
	if (traits & ON_KERNELS)
		object_visit_live(forget_kernel_state, &traits);
	else
		forget_listed_kernels(call, traits);
}

static void forget_count(struct object *object, void *unused)
{
	(void)unused;
	if (object)
		object->uncounted = true;
}

static void forget_counts(const struct call *call, unsigned traits)
{
	if (traits & FREES)
		forget_count(argument(call, 1, OBJECT_SVM), NULL);
	if (!(traits & COUNTS))
		return;
	/* It is the length of a list. */
	if ((uint32_t)call->asked.unknown.frame->words[0] < LEAST_ADDRESS)
		object_visit_live(forget_count, NULL);
	for (enum object_kind kind = OBJECT_DEVICE; kind <= OBJECT_EVENT; kind++)
		forget_count(argument(call, 0, kind), NULL);
}

static void forget_command_buffer(const struct call *call, unsigned traits)
{
	void *handle;

	memcpy(&handle, &call->asked.unknown.frame->words[0], sizeof(handle));
	if (!(traits & GETS))
		command_buffer_give_up(handle);
}

static bool uses_queue(const struct call *call)
{
	enum call_shape shape = call_shape(call->id);

	return shape == SHAPE_ENQUEUE || shape == SHAPE_MAP || call->id == CALL_clFlush ||
	       call->id == CALL_clFinish;
}

static void count(unsigned effects)
{
	unknown.waits += (effects & EFFECT_WAITS) != 0;
	unknown.enqueues += (effects & EFFECT_ENQUEUES) != 0;
	if (effects)
		unknown.generation = object_newest_generation();
}

void unknown_begin_call(struct call *call)
{
	if (call->id == CALL_unknown) {
		struct function *function = &functions[call->asked.unknown.index];

		if (!function->called)
			write_name(function->name);
		function->called = true;
		call->effects = effects_of_function(call, function->traits);
		forget_kernels(call, function->traits);
		forget_counts(call, function->traits);
		forget_command_buffer(call, function->traits);
	} else if (uses_queue(call)) {
		const struct object *queue = call->subject;

		if (unknown.unwatched ||
		    (queue ? !queue->context : call->asked.clFinish.queue != NULL))
			call->effects = ALL_EFFECTS;
	}
	unknown.calls += call->id == CALL_unknown || unknown.unwatched;
	count(call->effects);
	call->enqueues_before = unknown.enqueues;
}

static bool has_emptied_queue(const struct call *call)
{
	const struct queue *queue = (const struct queue *)call->subject;

	return queue && call->status == CL_SUCCESS &&
	       (call->id == CALL_clFinish ||
		(call->command && call->command->blocking &&
		 !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)));
}

void unknown_end_call(struct call *call)
{
	if (has_emptied_queue(call))
		((struct queue *)call->subject)->enqueues_ended = call->enqueues_before;
	unknown.calls += call->id == CALL_unknown;
	count(call->effects);
}

void unknown_count_command(void)
{
	count(EFFECT_ENQUEUES);
}

bool unknown_may_precede(const struct command *command)
{
	return unknown.enqueues && (command->n_wait || command->has_foreign_waits ||
				    command->queue->enqueues_ended != unknown.enqueues);
}

void unknown_forked(void)
{
	for (size_t i = 0; i < n_functions; i++)
		functions[i].called = false;
}
