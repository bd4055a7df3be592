#include "config.h"

#include "testbench/commands/bench/bench.h"

#include "driver/clrig.h"
#include "testbench/commands/bench/bench-sim.h"
#include "testbench/supervisor/driver-stage.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *rates_to_json(const struct rates *rates)
{
	return json_pack("{s:s, s:f, s:f, s:f}", "name", rates->name, "median", rates->median,
			 "min", rates->min, "max", rates->max);
}

static void append_rates(char **text, const struct rates *rates, const char *unit)
{
	int decimals = (rates->median < 100) + (rates->median < 10);

	text_append(text, "  %-24s %9.*f %s  (%.*f to %.*f)\n", rates->name, decimals,
		    rates->median, unit, decimals, rates->min, decimals, rates->max);
}

static void add_details(const struct comparison *found, json_t *facts, char **text)
{
	for (size_t i = 0; i < ARRAY_SIZE(found->details) && found->details[i].key; i++) {
		const struct detail *detail = &found->details[i];

		json_object_set_new(facts, detail->key, json_real(detail->value));
		text_append(text, "  %-24s %9.3f %s\n", detail->label, detail->value, detail->unit);
	}
}

/* @return the ratio of the medians, or 0 */
static double measure(const struct bench *bench, const struct benchmark *benchmark,
		      struct result *result, char **text)
{
	struct comparison found = {0};
	uint64_t start = clock_now();
	double ratio = 0;

	if (!interrupt_signal() && benchmark->measure(bench, &found, result)) {
		ratio = found.subject.median / found.baseline.median;
		result->facts =
			json_pack("{s:s, s:s, s:o, s:o, s:f}", "work", found.work, "unit",
				  benchmark->unit, "subject", rates_to_json(&found.subject),
				  "baseline", rates_to_json(&found.baseline), "ratio", ratio);
		text_append(text, "%s: %s\n", benchmark->name, found.work);
		append_rates(text, &found.subject, benchmark->unit);
		append_rates(text, &found.baseline, benchmark->unit);
		text_append(text, "  %-24s %9.2f\n", "ratio of medians", ratio);
		add_details(&found, result->facts, text);
	}
	if (interrupt_signal() && !result->facts)
		result->skipped = xstrdup("interrupted");
	result->seconds = clock_seconds_since(start);
	free(found.work);
	return ratio;
}

/* A kernel that failed has a ratio of 0, and then there is no mean. */
static void add_sim_summary(const double *ratios, size_t count, struct report *report)
{
	double logarithms = 0, least = INFINITY, mean;
	char *text;

	for (size_t i = 0; i < count; i++) {
		least = fmin(least, ratios[i]);
		logarithms += log(ratios[i]);
	}
	if (count < 2 || least <= 0)
		return;
	mean = exp(logarithms / (double)count);
	text = text_format(
		"the simulator beside Oclgrind, over %zu kernels: geometric mean %.1f, least %.1f\n",
		count, mean, least);
	report_set_section(report, "sim",
			   json_pack("{s:I, s:f, s:f}", "kernels", (json_int_t)count,
				     "geometric_mean", mean, "least", least),
			   text);
	free(text);
}

static void measure_all(const struct bench *bench, const struct benchmark *const *chosen,
			struct report *report)
{
	const char *device = clrig_device_get_name(bench->device);
	char *text = text_format("device: %s\n", device);
	size_t n_devices = 0, n_kernels = 0;
	double *sim_ratios = NULL;

	for (; *chosen; chosen++) {
		double ratio =
			measure(bench, *chosen, report_add(report, (*chosen)->name, NULL), &text);

		if ((*chosen)->measure == bench_sim_kernel)
			*PUSH(sim_ratios, n_kernels) = ratio;
	}
	report_set_section(report, "device", json_text(device), text);
	add_sim_summary(sim_ratios, n_kernels, report);
	free(sim_ratios);
	/* The layer, which could hide the others, would slow what is measured. */
	if (bench->settings->rig.driver && clrig_device_count(&n_devices) == 0 && n_devices > 1)
		report_unchecked(report, "which of %zu devices %s took", n_devices,
				 bench->settings->rig.driver);
	free(text);
}

static enum trouble open_device(struct bench *bench, bool *is_gpu, char **error)
{
	const char *selector = bench->settings->rig.device;
	cl_device_type type = 0;

	/* That is how drivers learn of the choice. */
	if (selector)
		setenv("CLRIG_DEVICE", selector, 1);

	int rc = clrig_device_open(NULL, &bench->device);
	if (rc == 0)
		rc = clGetDeviceInfo(clrig_device_get_id(bench->device), CL_DEVICE_TYPE,
				     sizeof(type), &type, NULL);
	if (rc != 0) {
		text_replace(error, "cannot open the device (%s); 'clrig devices' lists them",
			     clrig_status_get_name(rc) ?: "unknown error");
		return TROUBLE_MACHINE;
	}
	*is_gpu = type & CL_DEVICE_TYPE_GPU;
	return TROUBLE_NONE;
}

static enum trouble prepare(struct bench *bench, const char *scratch, char **error)
{
	const struct rig_settings *rig = &bench->settings->rig;
	bool is_gpu;
	enum trouble trouble = open_device(bench, &is_gpu, error);

	if (trouble == TROUBLE_NONE)
		trouble = driver_stage(rig, is_gpu, scratch, error);
	if (trouble != TROUBLE_NONE)
		return trouble;

	char *library = driver_stage_library(rig->driver, scratch);
	if (plugin_load(library, &bench->driver, error) < 0)
		trouble = rig->driver ? TROUBLE_INPUT : TROUBLE_MACHINE;
	free(library);
	return trouble;
}

static enum trouble measure_in(const char *scratch, const struct bench *bench,
			       const struct benchmark *const *chosen, struct report *report,
			       char **error)
{
	int home = open(".", O_PATH | O_CLOEXEC);
	bool moved = home >= 0 && chdir(scratch) == 0;

	if (moved) {
		measure_all(bench, chosen, report);
		moved = fchdir(home) == 0;
	}
	if (!moved)
		text_replace(error, "cannot change folders: %s", strerror(errno));
	if (home >= 0)
		close(home);
	return moved ? TROUBLE_NONE : TROUBLE_MACHINE;
}

void bench_run(const struct bench_settings *settings, const struct benchmark *const *chosen,
	       struct report *report)
{
	struct bench bench = {.settings = settings};
	char *scratch = file_make_scratch(), *error = NULL;
	enum trouble trouble = TROUBLE_MACHINE;

	interrupt_catch();
	if (scratch)
		trouble = prepare(&bench, scratch, &error);
	else
		error = text_format("cannot make a scratch folder: %s", strerror(errno));
	if (trouble == TROUBLE_NONE)
		trouble = measure_in(scratch, &bench, chosen, report, &error);
	if (interrupt_signal())
		report_set_interrupted(report, interrupt_signal());
	else if (trouble != TROUBLE_NONE)
		result_set_trouble(report_add(report, "set-up", NULL), trouble, "%s", error);

	clrig_device_free(bench.device);
	if (scratch)
		file_remove_tree(scratch);
	free(scratch);
	free(error);
}
