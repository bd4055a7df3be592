#include "config.h"

#include "testbench/commands/init/source-hints.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BLANKS " \t\r\n"
#define MAX_ARRAY 65536

struct reading {
	const char *kernel;
	struct source_hints hints;
};

static bool is_word(const char *text, const char *word)
{
	return identifier_length(text) == strlen(word) && text_starts_with(text, word);
}

static const char *first_argument(const char *call)
{
	call += identifier_length(call);
	return call + strspn(call, BLANKS "(");
}

/* For `float tile[16][16 + 1]` or `tile[16 * 16]`, 256; for a pointer or a scalar, 1. */
static size_t count_elements(const char *declaration)
{
	const char *at = declaration + strcspn(declaration, "[;,()*=");
	size_t count = 1;

	for (char *end; *at == '[' || (*at == '*' && count > 1); at += strspn(at, "]" BLANKS)) {
		size_t extent = strtoul(at + 1 + strspn(at + 1, BLANKS "("), &end, 0);

		for (; extent > 1 && count < MAX_ARRAY; extent /= 2)
			count *= 2;
		at = end + strcspn(end, "*]");
	}
	return count;
}

static bool note_word(const char *word, void *context)
{
	static const char *const of_groups[] = {
		"get_local_",	     "get_group_id", "get_num_groups", "get_enqueued_local_size",
		"async_work_group_", "work_group_",  "sub_group_",     "get_sub_group_",
	};
	struct reading *reading = context;
	struct source_hints *hints = &reading->hints;
	bool is_local = is_word(word, "local") || is_word(word, "__local");

	hints->uses_groups |= is_local || is_word(word, "barrier");
	for (size_t i = 0; i < ARRAY_SIZE(of_groups); i++)
		hints->uses_groups |= text_starts_with(word, of_groups[i]);
	if (is_local)
		hints->local_array = MAX(hints->local_array, count_elements(word));

	/* A kernel that comes here itself was made by a macro, and nothing is known of it. */
	if (hints->uses_groups || is_word(word, reading->kernel) ||
	    text_starts_with(word, "get_global_"))
		hints->dimensions = MAX(hints->dimensions, 1);
	if (is_word(word, "get_global_id") || is_word(word, "get_local_id") ||
	    is_word(word, "get_group_id")) {
		unsigned long index = strtoul(first_argument(word), NULL, 10);

		hints->dimensions = MAX(hints->dimensions, index < 3 ? index + 1 : 1);
	}
	return false;
}

struct source_hints source_hints_read(struct call_graph *graph, const char *kernel)
{
	struct reading reading = {.kernel = kernel};

	call_graph_rewind(graph);
	call_graph_find(graph, kernel, note_word, &reading);
	return reading.hints;
}

/* @p context is an image's name, or NULL for any. */
static bool accesses_image(const char *word, void *context)
{
	return (text_starts_with(word, "read_image") || text_starts_with(word, "write_image")) &&
	       (!context || is_word(first_argument(word), context));
}

static const char *find_access(struct call_graph *graph, const char *kernel, const char *image)
{
	call_graph_rewind(graph);
	return call_graph_find(graph, kernel, accesses_image, (void *)image);
}

cl_channel_type source_hints_find_channel(struct call_graph *graph, const char *kernel,
					  const char *image)
{
	const char *call = find_access(graph, kernel, image) ?: find_access(graph, kernel, NULL);
	const char *suffix = call ? strchr(call, '_') + strlen("_image") : "f";

	return *suffix == 'u' ? CL_UNSIGNED_INT32 : *suffix == 'i' ? CL_SIGNED_INT32 : CL_FLOAT;
}
