#include "config.h"

#include "testbench/commands/init/init.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/init/destination.h"
#include "testbench/commands/verbs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TRIAL_TIMEOUT 10
#define MAX_ITEMS (1 << 24)

static struct extents parse_extents(const char *option, const char *text)
{
	struct extents extents = {0};

	for (const char *at = text; at;) {
		char *end;
		size_t extent = strtoul(at, &end, 10);

		if (!isdigit((unsigned char)*at) || !extent || extents.rank == 3 ||
		    !strchr(",x", *end) || extent > MAX_ITEMS / extents_multiply(&extents))
			usage_error(
				"--%s takes 1 to 3 extents such as 32,16, of 1 to %d work-items in all, not '%s'",
				option, MAX_ITEMS, text);
		extents.of[extents.rank++] = extent;
		at = *end ? end + 1 : NULL;
	}
	return extents;
}

static char *join_options(const char *options, const struct option_list *macros)
{
	char *all = xstrdup(options ?: "");

	for (size_t i = 0; i < macros->count; i++)
		text_append(&all, " -D%s", macros->items[i]);
	return all;
}

int verb_init(int argc, char **argv)
{
	const char *output = NULL, *build_options = NULL, *global = NULL, *local = NULL;
	struct option_list kernels = {0}, macros = {0}, includes = {0};
	double timeout = TRIAL_TIMEOUT;
	const struct option_spec specs[] = {
		{"output", OPTION_TEXT, &output, "PATH",
		 "a new file, a folder, or - for standard output (NAME.yaml, here)", .letter = 'o'},
		{"kernel", OPTION_LIST, &kernels, "GLOB",
		 .help = "only kernels whose name matches; may be given again"},
		{"define", OPTION_LIST, &macros, "NAME=VALUE", "a macro for the build",
		 .letter = 'D'},
		{"include", OPTION_LIST, &includes, "DIR", "a folder of headers", .letter = 'I'},
		{"options", OPTION_JOINED, &build_options, "FLAGS", .separator = ' ',
		 .help = "any other build options"},
		{"global", OPTION_TEXT, &global, "X,Y,Z",
		 .help = "a fixed range (by default, sizes vary where the kernel allows)"},
		{"local", OPTION_TEXT, &local, "X,Y,Z",
		 .help = "the work-group size, for kernels that require none"},
		{"timeout", OPTION_NUMBER, &timeout, "SECONDS",
		 .help = "give up trying a kernel that runs for this long"},
		{0},
	};
	struct command_line line = {
		.usage = "init [OPTION]... NAME.cl...",
		.summary =
			"Write a starter vector for each kernel of a source, for 'clrig stress' and 'record'.\n"
			"The kernels are run, to check the guesses. No file is replaced.",
		.options = specs,
		.groups = SHARED_DEVICE | SHARED_SIM_PASS,
	};

	options_parse(&line, argc, argv);
	if (!line.n_operands)
		usage_error("init needs a file of OpenCL C");
	if (output && !*output)
		usage_error("-o needs a path");
	if (line.n_operands > 1 && output && !destination_is_folder(output))
		usage_error("with several sources, -o takes a folder, such as vectors/");

	struct init_options options = {
		.output = output,
		.includes = includes.items,
		.n_includes = includes.count,
		.kernels = kernels.items,
		.n_kernels = kernels.count,
		.global = parse_extents("global", global),
		.local = parse_extents("local", local),
		.settings = {.device = line.shared.devices.items[0],
			     .timeout = timeout,
			     .no_sim = line.shared.no_sim},
	};
	char *joined = join_options(build_options, &macros);

	options.options = joined;

	int status = init_sources(line.operands, &options);

	free(joined);
	return status;
}
