/* `clrig bench --defects`. */
#include "config.h"

#include "testbench/commands/benchmarks.h"

#include "testbench/commands/verify/schedule/schedule-benchmark.h"
#include "testbench/supervisor/compile.h"
#include "util/file.h"
#include "util/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RACES "races"
/* Free threads show a livelock only by their timeout. */
#define TIMEOUT 4
#define NAME_WIDTH 28
#define CELL_WIDTH 10

const char *detection_get_column(size_t index)
{
	const char *strategy = schedule_get_strategy_name(index);

	return !strategy && schedule_get_strategy_name(index - 1) ? RACES : strategy;
}

static bool is_wanted(const struct detection *detection, const char *column)
{
	return !detection->column || strcmp(detection->column, column) == 0;
}

/* A search that finds nothing counts as endless. @return false with trouble in @p result */
static bool detect(struct verify_options options, const char *column, double *seconds,
		   double *schedules, struct result *result)
{
	struct report *report = report_new("verify", options.seed, false);
	bool is_races = strcmp(column, RACES) == 0;

	options.schedule.strategy = is_races ? NULL : column;

	struct result *found = bench_search(options, is_races ? RACES : "schedule", report);
	json_t *first = json_object_get(found->facts, "first_failure");

	*seconds = first ? json_number_value(json_object_get(first, "seconds")) : INFINITY;
	*schedules = first ? json_number_value(json_object_get(first, "schedules")) : INFINITY;
	result->runs += found->runs;
	if (found->trouble)
		bench_pass_on(found, result);
	report_free(report);
	return !result->trouble && !interrupt_signal();
}

static bool measure_cell(struct verify_options options, const char *column, size_t seeds,
			 struct result *result, char **text)
{
	double *seconds = xcalloc(2 * seeds, sizeof(*seconds)), *schedules = seconds + seeds;
	bool measured = true;
	int found = 0;

	for (size_t i = 0; measured && i < seeds; i++, options.seed++) {
		measured = detect(options, column, &seconds[i], &schedules[i], result);
		found += isfinite(seconds[i]);
	}

	double time = bench_median(seconds, seeds), count = bench_median(schedules, seeds);
	char *cell = isfinite(time) ? text_format("%.2f/%.0f", time, count) : xstrdup("-");

	if (measured) {
		/* What is not finite is no JSON number, and becomes null. */
		json_object_set_new(result->facts, column,
				    json_pack("{s:i, s:o?, s:o?, s:o?}", "found", found, "seconds",
					      json_real(time), "schedules", json_real(count),
					      "most_schedules", json_real(schedules[seeds - 1])));
		text_append(text, "%*s", CELL_WIDTH, cell);
	}
	free(cell);
	free(seconds);
	return measured;
}

static void measure_row(const struct bench_settings *settings, const struct detection *detection,
			const char *path, struct report *report, char **text)
{
	char *name = path_stem(path);
	struct result *result = report_add(report, name, path);
	struct verify_options options = {.settings = settings->rig,
					 .seed = settings->seed,
					 .schedule.count = detection->limit};
	const char *column;

	options.settings.driver = path;
	options.settings.timeout = TIMEOUT;
	result->facts = must(json_object());
	text_append(text, "%-*s", NAME_WIDTH, name);
	for (size_t i = 0; (column = detection_get_column(i)); i++) {
		if (!is_wanted(detection, column))
			continue;
		if (strcmp(column, RACES) == 0 && !compile_takes(path))
			text_append(text, "%*s", CELL_WIDTH, "no source");
		else if (!measure_cell(options, column, detection->seeds, result, text))
			break;
	}
	text_append(text, "\n");
	free(name);
}

static int is_driver(const struct dirent *entry)
{
	return compile_takes(entry->d_name) || text_ends_with(entry->d_name, ".so");
}

static char *make_heading(const struct detection *detection)
{
	char *text = text_format(
		"seconds/schedules to the first failure, median of %ju seed%s; - is none in %ju\n%-*s",
		(uintmax_t)detection->seeds, text_plural(detection->seeds),
		(uintmax_t)detection->limit, NAME_WIDTH, "");
	const char *column;

	for (size_t i = 0; (column = detection_get_column(i)); i++)
		if (is_wanted(detection, column))
			text_append(&text, "%*s", CELL_WIDTH, column);
	text_append(&text, "\n");
	return text;
}

void bench_detection(const struct bench_settings *settings, const struct detection *detection,
		     struct report *report)
{
	const char *folder = detection->folder;
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_driver, alphasort);

	if (count <= 0) {
		result_set_trouble(report_add(report, "defects", folder), TROUBLE_INPUT, "%s: %s",
				   folder, count ? strerror(errno) : "there is no .c or .so file");
		free(entries);
		return;
	}

	char *text = make_heading(detection);

	for (int i = 0; i < count; i++) {
		char *path = text_format("%s/%s", folder, entries[i]->d_name);

		if (!interrupt_signal())
			measure_row(settings, detection, path, report, &text);
		free(path);
		free(entries[i]);
	}
	if (interrupt_signal())
		report_set_interrupted(report, interrupt_signal());
	report_set_section(report, "seeds", json_integer((json_int_t)detection->seeds), text);
	free(entries);
	free(text);
}
