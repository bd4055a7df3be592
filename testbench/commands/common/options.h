/* Command lines: a verb's own options, and those that verbs share. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include "testbench/commands/common/option-table.h"
#include "testbench/supervisor/supervisor.h"

#define DEFAULT_THREADS 8

/* The groups of options that verbs share. */
enum shared_group {
	SHARED_DEVICE = 1 << 0,	 /* --device */
	SHARED_DRIVER = 1 << 1,	 /* --driver --firmware --cflags */
	SHARED_THREADS = 1 << 2, /* --threads */
	SHARED_SEED = 1 << 3,	 /* --seed */
	SHARED_TIMEOUT = 1 << 4, /* --timeout */
	SHARED_REPORTS =
		1 << 5, /* --json --junit --sarif --html --trace --tap --strict --quiet --verbose */
	SHARED_WAYS = 1 << 6, /* --partition --sweep --tolerance --profile, and a second --device */
	SHARED_SHARD = 1 << 7,	  /* --shard */
	SHARED_TIMELINE = 1 << 8, /* --timeline, and recording one for --html and --trace */
	SHARED_SOURCES =
		1 << 9, /* operands such as pool.c are compiled with the driver or harness */
	SHARED_SIM_PASS = 1 << 10,     /* --no-sim */
	SHARED_SUPPRESSIONS = 1 << 11, /* --suppressions, for the simulator's findings */
	SHARED_BASELINE = 1 << 17,     /* --write-suppressions, which SHARED_SUPPRESSIONS implies */
	SHARED_CODE = 1 << 16,	       /* --code */
	SHARED_COVERAGE = 1 << 12, /* --coverage --min-coverage, and code coverage in the reports */
};

/* A verb may set its own defaults before parsing; what it leaves 0 gets the usual one. */
struct shared_options {
	struct option_list devices, code;
	const char *driver, *firmware, *cflags;
	char *const *more_sources;
	const char *partition, *sweep, *tolerance;
	bool profile;
	uint64_t threads, seed, sub_group_size;
	double timeout;
	bool has_timeout; /* on the command line */
	bool strict, timeline, no_sim;
	const char *suppressions_path;
	struct suppressions *suppressions; /* or NULL; they last as long as the process */
	struct report_outputs outputs;
	const char *shard_text;
	struct shard shard;
};

struct command_line {
	const char *usage; /* after "clrig ", such as "replay [OPTION]... PATH..." */
	const char *summary;
	const struct option_spec *options; /* or NULL */
	unsigned int groups;
	bool has_other_sources; /* than --driver's, so the verb itself checks them */

	struct shared_options shared;
	char **operands; /* out: NULL-terminated */
	size_t n_operands;
	size_t n_before_dashes; /* out: how many operands precede "--"; all, when there is none */
};

/* Parses a verb's arguments; argv[0] is the verb. --help and bad usage end the process. */
void options_parse(struct command_line *line, int argc, char **argv);

/* Refuses --cflags and more sources unless @p subject, a driver or a harness or NULL, is compiled.
 */
void options_check_sources(const struct rig_settings *settings, const char *subject);

/* Refuses a report's file that holds something else. @p path may be NULL. */
void options_check_report_file(const char *option, const char *path);

struct rig_settings options_get_rig_settings(const struct shared_options *shared);

/* The verb's report, which knows its seed and its shard. For use once, after options_parse(). */
struct report *options_make_report(const struct shared_options *shared);

/* Reads two whole numbers with @p separator between them. */
bool options_parse_pair(const char *text, const char *separator, uint64_t pair[2]);

#endif
