#include "config.h"

#include "testbench/sim/compiler/back-end.h"
#include "testbench/sim/compiler/describe.h"
#include "testbench/sim/compiler/front-end.h"
#include "testbench/sim/compiler/job.h"
#include "testbench/sim/compiler/module.h"
#include "testbench/sim/compiler/server.h"
#include "testbench/sim/runtime/build-options.h"
#include "util/file.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_SOURCE_BYTES (256 << 20)

static const char usage[] =
	"Usage: " SIM_COMPILER_NAME " [--kernel NAME] [OPTION]... FILE... >OUTPUT\n"
	"Compiles a kernel for clrig's simulator, or else describes the program as JSON.\n"
	"  --options TEXT   the build options\n"
	"  --debug          build for a debugger\n"
	"  --mutants        build with the mutants of clrig mutate\n"
	"  --emit STAGE     object (the default), input, instrumented, optimised or assembly\n"
	"  --serve          take jobs from the socket that is standard input\n";

static const struct option options[] = {
	{"kernel", required_argument, NULL, 'k'}, {"options", required_argument, NULL, 'o'},
	{"emit", required_argument, NULL, 'e'},	  {"debug", no_argument, NULL, 'g'},
	{"mutants", no_argument, NULL, 'm'},	  {"serve", no_argument, NULL, 's'},
	{"help", no_argument, NULL, 'h'},	  {0},
};

static enum back_end_stage parse_stage(const char *name)
{
	static const char *const names[] = {
		[STAGE_OBJECT] = "object",
		[STAGE_INPUT] = "input",
		[STAGE_INSTRUMENTED] = "instrumented",
		[STAGE_OPTIMISED] = "optimised",
		[STAGE_ASSEMBLY] = "assembly",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(name, names[i]) == 0)
			return (enum back_end_stage)i;
	job_fail("there is no stage named %s", name);
}

static void add_unit(struct message *units, const char *path, const char *build_options)
{
	struct message request = {0}, unit;
	char *text = file_read(path, MAX_SOURCE_BYTES, NULL);

	if (!text)
		job_fail("%s: %s", path, strerror(errno));
	message_add_text(&request, FIELD_SOURCE, text);
	build_options_add(&request, build_options, NULL);
	unit = front_end_compile(&request);
	message_append(units, &unit);
}

int main(int argc, char **argv)
{
	enum back_end_stage stage = STAGE_OBJECT;
	const char *kernel = NULL, *build_options = "";
	struct message request = {0}, reply;
	bool for_debugger = false;

	module_catch_errors();
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		switch (option) {
		case 'k':
			kernel = optarg;
			break;
		case 'o':
			build_options = optarg;
			break;
		case 'e':
			stage = parse_stage(optarg);
			break;
		case 'g':
			for_debugger = true;
			break;
		case 'm':
			message_add_text(&request, FIELD_MUTATE, "");
			break;
		case 's':
			server_run();
			_exit(0);
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? 0 : 2;
		}
	}
	if (optind == argc) {
		fputs(usage, stderr);
		return 2;
	}
	for (int i = optind; i < argc; i++)
		add_unit(&request, argv[i], build_options);
	for (int i = optind; for_debugger && i < argc; i++)
		message_add_text(&request, FIELD_DEBUG_PATH, path_absolute(argv[i]));
	if (kernel)
		message_add_text(&request, FIELD_KERNEL, kernel);
	reply = kernel ? back_end_build(&request, stage) : describe_program(&request);

	struct field result = message_find(&reply, FIELD_RESULT);

	if (file_write_all(STDOUT_FILENO, must((void *)result.data), result.size) < 0)
		job_fail("cannot write the result: %s", strerror(errno));
	_exit(0);
}
