/* Each round is a process of its own: `clrig bench-kernel` under a simulator, or `clrig replay`. */
#include "config.h"

#include "testbench/commands/bench/bench-sim.h"

#include "testbench/commands/bench/bench-replay.h"
#include "testbench/commands/bench/sim-kernels.h"
#include "util/child.h"
#include "util/cores.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FIGURES "figures.json"
#define LOG "simulator.log"
#define VECTOR "edited.yaml"
#define LARGE_SIZE (1U << 20)
#define MAX_SIZE (64U << 20)

struct simulator {
	const char *name;
	char *launcher; /* shell words, which the program follows */
	const struct bench_kernel *kernel;
	size_t size;
	double memory; /* the most of any round, as a multiple of the buffers' */
};

struct edited_replay {
	const char *words; /* replay's */
	unsigned int *edits;
};

static void report_log(const struct simulator *simulator, const char *log, struct result *result)
{
	findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_DEVICE,
			       "kernel %s did not run cleanly on %s: %.400s",
			       simulator->kernel->name, simulator->name,
			       log && *log ? log : "it gave no result");
}

static char *spell_command(const struct simulator *simulator, double seconds)
{
	char *command = text_format("exec >" LOG " 2>&1 %s", simulator->launcher);
	char *self = install_path_self();

	text_append_word(&command, self);
	text_append(&command, " bench-kernel %s %zu %f " FIGURES, simulator->kernel->name,
		    simulator->size, seconds);
	free(self);
	return command;
}

/* The kernels are correct, so a simulator that prints anything has not done the same work. */
static double run_kernel(void *context, double seconds, struct result *result)
{
	struct simulator *simulator = context;
	char *command = spell_command(simulator, seconds);
	bool passed = bench_time_command(command, &seconds);
	char *log = file_read(LOG, SIZE_MAX, NULL);
	json_t *figures = json_load_file(FIGURES, 0, NULL);
	double rate = json_number_value(json_object_get(figures, "rate")) / 1e3;

	result->runs++;
	if (!passed || !figures || !log || *log) {
		if (!interrupt_signal())
			report_log(simulator, log, result);
		rate = 0;
	}
	simulator->memory =
		MAX(simulator->memory, json_number_value(json_object_get(figures, "memory")));
	remove(FIGURES);
	json_decref(figures);
	free(log);
	free(command);
	return rate;
}

/* At the sizes that Oclgrind has time for, fixed costs can outweigh the buffers. */
static bool measure_large_memory(struct simulator ours, struct detail *detail,
				 struct result *result)
{
	ours.size = LARGE_SIZE;
	ours.memory = 0;
	if (run_kernel(&ours, 0, result) <= 0)
		return false;
	*detail = (struct detail){"large_memory", "ours on 1 Mi elements", "x the buffers",
				  ours.memory};
	return true;
}

static bool compare_simulators(const struct bench *bench, struct simulator *ours,
			       struct comparison *out, struct result *result)
{
	unsigned int cores = cores_count();
	struct simulator theirs = *ours;
	char *self = install_path_self();
	bool measured;

	text_append_word(&ours->launcher, self);
	text_append(&ours->launcher, " monitor --device sim --strict --quiet --");
	theirs.name = "Oclgrind";
	theirs.launcher = text_format(
		"env -u CLRIG_DEVICE oclgrind --data-races --uninitialized --num-threads %u",
		cores);
	measured =
		bench_compare_cold(bench, &(struct side){ours->name, run_kernel, ours},
				   &(struct side){theirs.name, run_kernel, &theirs}, out, result);
	out->work = text_format("launches on %zu elements, with every check, on %u core%s",
				ours->size, cores, text_plural(cores));
	out->details[0] = (struct detail){"memory", "peak memory", "x the buffers", ours->memory};
	out->details[1] = (struct detail){"baseline_memory", "Oclgrind's peak memory",
					  "x the buffers", theirs.memory};
	if (measured && !bench->settings->size)
		measured = measure_large_memory(*ours, &out->details[2], result);
	free(theirs.launcher);
	free(ours->launcher);
	free(self);
	return measured;
}

bool bench_sim_kernel(const struct bench *bench, struct comparison *out, struct result *result)
{
	const struct bench_kernel *kernel = bench_kernel_find(result->name + strlen("sim-"));
	struct simulator ours = {
		.name = "the simulator",
		.kernel = kernel,
		.size = roundup((size_t)bench->settings->size, BENCH_KERNEL_STEP) ?: kernel->size,
	};

	if (ours.size > MAX_SIZE)
		result_set_trouble(result, TROUBLE_INPUT, "%s: --size takes %u at most",
				   result->name, MAX_SIZE);
	else if (child_run_shell("command -v oclgrind >/dev/null", NULL) != 0)
		result->skipped = xstrdup("Oclgrind is not installed");
	else
		return compare_simulators(bench, &ours, out, result);
	return false;
}

/* Each round changes a constant, so no cache has the program. */
static double replay_edited(void *context, double seconds, struct result *result)
{
	const struct edited_replay *replay = context;
	unsigned int factor = ++*replay->edits;
	char *text = text_format(
		"clrig: 1\n"
		"program: {text: 'kernel void scale(global int *x, uint n)"
		" { size_t i = get_global_id(0); if (i < n) x[i] *= %u; }'}\n"
		"buffers: {x: {type: int, count: 1024, range: {start: 0, step: 1}}}\n"
		"steps: [{kernel: scale, global: 1024, local: 64, args: [x, {uint: 1024}]}]\n"
		"expect: {buffers: {x: {range: {start: 0, step: %u}}}}\n",
		factor, factor);
	json_t *report = NULL;
	double rate;

	if (file_write(VECTOR, text, strlen(text)) < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", result->name,
				   strerror(errno));
	else
		report = bench_time_verb(
			"POCL_CACHE_DIR=\"$PWD\"/edits/pocl CLRIG_CACHE=edits/clrig", "replay",
			replay->words, &seconds, result);
	rate = report ? 1 / seconds : 0;
	json_decref(report);
	free(text);
	return rate;
}

bool bench_sim_edit(const struct bench *bench, struct comparison *out, struct result *result)
{
	unsigned int edits = 1;
	struct edited_replay ours = {"--device sim " VECTOR, &edits},
			     theirs = {"--no-sim " VECTOR, &edits};
	bool measured;

	file_make_dirs("edits");
	measured = bench_compare(bench, &(struct side){"--device sim", replay_edited, &ours},
				 &(struct side){"--no-sim", replay_edited, &theirs}, out, result);
	out->work = xstrdup("whole replays of a small kernel, each after an edit");
	file_remove_tree("edits");
	return measured;
}
