#include "config.h"

#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/supervisor/machine.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"
#include "util/reaper.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct verb {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary; /* NULL for what only clrig itself calls */
} verbs[] = {
	{"init", verb_init, "write starter vectors for the kernels of a source"},
	{"replay", verb_replay, "run recorded vectors on many threads and check the results"},
	{"record", verb_record, "run vectors and write their expectations"},
	{"show", verb_show, "print vectors"},
	{"stress", verb_stress, "check generated traffic against reference models"},
	{"mutate", verb_mutate, "list the changes to kernels that no vector notices"},
	{"capture", verb_capture, "turn a program's kernel launches into vectors"},
	{"monitor", verb_monitor, "watch a program for breaches of the OpenCL protocol"},
	{"verify", verb_verify, "test a driver on a hostile device and under faults"},
	{"bench", verb_bench, "measure speed beside a baseline"},
	{"report", verb_report, "merge the reports of shards, or convert one"},
	{"devices", verb_devices, "list the OpenCL devices"},
	{"worker", verb_worker, NULL},
	{"file-model", verb_file_model, NULL},
	{"bench-kernel", verb_bench_kernel, NULL},
	{"bench-subject", verb_bench_subject, NULL},
};

static void print_help(FILE *out)
{
	fputs("Usage: clrig VERB [OPTION]... [ARGUMENT]...\n"
	      "A test rig for OpenCL drivers and firmware.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (verbs[i].summary)
			fprintf(out, "  %-9s %s\n", verbs[i].name, verbs[i].summary);
	}
	fputs("\n'clrig VERB --help' lists a verb's options.\n"
	      "Exit status: 0 passed, 1 a finding, 2 bad usage or input, 3 the machine's fault,\n"
	      "77 everything was skipped.\n",
	      out);
}

/* What could not be had is most often one large array, so small allocations still work. */
static void leave_without_memory(void)
{
	alloc_on_failure(NULL);
	file_remove_scratches();

	char *suspects = machine_list_suspects();

	if (suspects)
		fprintf(stderr, "clrig: note that %s\n", suspects);
	free(suspects);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_BAD_INPUT;
	}
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
		print_help(stdout);
		return EXIT_PASSED;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts(PACKAGE_STRING);
		return EXIT_PASSED;
	}
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (strcmp(argv[1], verbs[i].name) != 0)
			continue;
		if (verbs[i].summary) {
			alloc_on_failure(leave_without_memory);
			interrupt_survive_size_limit();
			reaper_start();
		}
		return verbs[i].run(argc - 1, argv + 1);
	}
	usage_error("unknown verb '%s'", argv[1]);
}

int main(int argc, char **argv)
{
	provide_pocl_cache();
	report_set_command(argv);

	int status = dispatch(argc, argv);

	if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_MACHINE) {
		fprintf(stderr, "clrig: cannot write to standard output: %s\n", strerror(errno));
		return EXIT_MACHINE;
	}
	return status;
}
