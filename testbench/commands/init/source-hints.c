#include "config.h"

#include "testbench/commands/init/source-hints.h"

#include "util/text.h"

#include <sys/param.h>

static void note_call(struct source_hints *hints, const struct described_call *call)
{
	static const char *const of_groups[] = {
		"get_local_",	     "get_group_id", "get_num_groups", "get_enqueued_local_size",
		"async_work_group_", "work_group_",  "sub_group_",     "get_sub_group_",
		"barrier",
	};

	for (size_t i = 0; i < ARRAY_SIZE(of_groups); i++)
		hints->uses_groups |= text_starts_with(call->name, of_groups[i]);
	if (text_starts_with(call->name, "get_global_"))
		hints->dimensions = MAX(hints->dimensions, 1);
	if ((text_equal(call->name, "get_global_id") || text_equal(call->name, "get_local_id") ||
	     text_equal(call->name, "get_group_id")) &&
	    call->constant >= 0 && call->constant < 3)
		hints->dimensions = MAX(hints->dimensions, (unsigned int)call->constant + 1);
}

struct source_hints source_hints_read(const struct described_kernel *kernel)
{
	struct source_hints hints = {.uses_groups = !kernel || kernel->uses_local_memory,
				     .local_array = kernel ? kernel->local_array : 0};

	for (size_t i = 0; kernel && i < kernel->n_calls; i++)
		note_call(&hints, &kernel->calls[i]);
	hints.dimensions = MAX(hints.dimensions, hints.uses_groups);
	return hints;
}

/* @p image may be NULL, for any. */
static const char *find_access(const struct described_kernel *kernel, const char *image)
{
	for (size_t i = 0; kernel && i < kernel->n_calls; i++) {
		const struct described_call *call = &kernel->calls[i];

		if ((text_starts_with(call->name, "read_image") ||
		     text_starts_with(call->name, "write_image")) &&
		    (!image || text_equal(call->variable, image)))
			return call->name;
	}
	return NULL;
}

cl_channel_type source_hints_find_channel(const struct described_kernel *kernel, const char *image)
{
	const char *call = find_access(kernel, image) ?: find_access(kernel, NULL) ?: "";

	return text_ends_with(call, "ui")  ? CL_UNSIGNED_INT32
	       : text_ends_with(call, "i") ? CL_SIGNED_INT32
					   : CL_FLOAT;
}
