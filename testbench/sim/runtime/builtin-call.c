#include "config.h"

#include "testbench/sim/runtime/builtin-call.h"

#include "testbench/sim/runtime/access.h"
#include "testbench/sim/runtime/event.h"
#include "testbench/sim/runtime/group.h"
#include "testbench/sim/runtime/pages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each thread. A device has a buffer too, and drops what does not fit. */
#define MAX_OUTPUT ((size_t)64 << 20)

struct piece {
	uint64_t stamp;
	size_t offset, size;
	const struct output *output;
};

struct output {
	struct piece *pieces;
	size_t n_pieces, pieces_room;
	char *text;
	size_t size, room;
};

static void call_builtin(struct abi_item *abi, uint32_t site, struct abi_value *values,
			 uint64_t iterations)
{
	struct item *item = item_from_abi(abi);
	const struct sim_kernel *kernel = item->group->run->kernel;
	const struct abi_site *info = &kernel->sites[site];
	const struct abi_type *types = &kernel->types[info->types];

	memset(values, 0, sizeof(*values));
	kernel->builtins[site](&(struct builtin_call){
		.item = item,
		.ids = abi,
		.site = site,
		.name = kernel->strings + info->name,
		.iterations = iterations,
		.result = values,
		.arguments = values + 1,
		.result_type = types,
		.types = types + 1,
		.n_arguments = info->n_types - 1,
	});
}

void builtin_get_calls(struct abi_calls *calls)
{
	calls->builtin = call_builtin;
}

bool builtin_load(struct builtin_call *call, uint32_t object, const void *pointer, size_t size,
		  struct abi_value *value)
{
	return access_load(call->item, pointer, ABI_ORIGIN(object, call->site), size, value);
}

void builtin_store(struct builtin_call *call, uint32_t object, void *pointer, size_t size,
		   const struct abi_value *value)
{
	access_store(call->item, pointer, ABI_ORIGIN(object, call->site + 1), size, value);
}

const char *builtin_get_name(const struct builtin_call *call, uint32_t object)
{
	const struct sim_kernel *kernel = call->item->group->run->kernel;

	return kernel->strings + kernel->objects[object].name;
}

const struct sim_argument *builtin_get_image(const struct builtin_call *call, uint32_t object)
{
	const struct run *run = call->item->group->run;

	if (object >= run->kernel->tables->n_objects ||
	    run->kernel->objects[object].kind != OBJECT_IMAGE)
		return NULL;
	return &run->launch->arguments[object - 1];
}

void builtin_gather(struct builtin_call *call, enum gathering who,
		    void (*complete)(struct builtin_call **calls, size_t count))
{
	call->item->arrival = (struct arrival){.site = call->site,
					       .is_sub_group = who != GATHER_GROUP,
					       .may_diverge = who == GATHER_ACTIVE,
					       .iterations = call->iterations,
					       .call = call,
					       .complete = complete};
	group_wait(call->item);
}

void builtin_report(struct builtin_call *call, enum rule rule, uint32_t object, const char *format,
		    ...)
{
	struct event *event = event_add(call->item, (struct event){.kind = EVENT_BUILTIN,
								   .site = call->site,
								   .other = rule,
								   .object = object});
	va_list arguments;

	if (!event || event->text)
		return;
	va_start(arguments, format);
	if (vasprintf(&event->text, format, arguments) < 0)
		event->text = NULL;
	va_end(arguments);
}

void builtin_check_address(struct builtin_call *call, const struct abi_value *value, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (value->shadow[i]) {
			event_add(call->item, (struct event){.kind = EVENT_UNINITIALISED_USE,
							     .site = call->site,
							     .other = value->origin,
							     .a = true});
			return;
		}
	}
}

void builtin_cast_pointer(struct builtin_call *call)
{
	static const char *const names[] = {[SPACE_PRIVATE] = "to_private",
					    [SPACE_GLOBAL] = "to_global",
					    [SPACE_CONSTANT] = "",
					    [SPACE_LOCAL] = "to_local"};
	void *pointer;

	memcpy(&pointer, call->arguments[0].data, sizeof(pointer));
	if (!strcmp(call->name,
		    names[access_get_space(call->item, pointer, call->arguments[0].object)]))
		*call->result = call->arguments[0];
}

void builtin_print(struct builtin_call *call, const char *text, size_t size)
{
	struct runner *runner = call->item->group->runner;
	struct output *output;

	if (!runner->run->launch->print || !size)
		return;
	if (!runner->output)
		runner->output = calloc(1, sizeof(*output));
	output = runner->output;
	if (!output || output->size + size + output->n_pieces * sizeof(struct piece) > MAX_OUTPUT ||
	    !array_reserve(&output->text, &output->room, output->size + size, 1) ||
	    !array_reserve(&output->pieces, &output->pieces_room, output->n_pieces + 1,
			   sizeof(struct piece)))
		return;
	output->pieces[output->n_pieces++] =
		(struct piece){call->item->stamp, output->size, size, output};
	memcpy(output->text + output->size, text, size);
	output->size += size;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	if (a->stamp != b->stamp)
		return a->stamp < b->stamp ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

void output_print(const struct run *run, const struct runner *runners, size_t n_runners)
{
	struct piece *pieces = NULL;
	size_t count = 0, room = 0;

	for (size_t i = 0; i < n_runners; i++) {
		const struct output *output = runners[i].output;

		if (!output || !output->n_pieces ||
		    !array_reserve(&pieces, &room, count + output->n_pieces, sizeof(*pieces)) ||
		    !pieces)
			continue;
		memcpy(pieces + count, output->pieces, output->n_pieces * sizeof(*pieces));
		count += output->n_pieces;
	}
	if (!pieces)
		return;
	qsort(pieces, count, sizeof(*pieces), compare_pieces);
	for (size_t i = 0; i < count; i++)
		run->launch->print(run->launch->context, pieces[i].output->text + pieces[i].offset,
				   pieces[i].size);
	free(pieces);
}

void output_free(struct runner *runner)
{
	if (runner->output) {
		free(runner->output->pieces);
		free(runner->output->text);
	}
	free(runner->output);
	runner->output = NULL;
}
