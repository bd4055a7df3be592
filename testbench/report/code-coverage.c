/* A report's section on code coverage, its LCOV, and --min-coverage. */
#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/coverage/coverage-json.h"
#include "testbench/coverage/coverage-text.h"
#include "testbench/coverage/lcov.h"
#include "util/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SECTION "code_coverage"
#define RESULT_NAME "code coverage"
#define GAPS_SHOWN 5
#define GAPS_SHOWN_IN_FULL 40

struct code_coverage *report_get_coverage(struct report *report)
{
	return &report->coverage;
}

int report_load_coverage(struct report *report, char **error)
{
	json_t *section = json_object_get(report->sections, SECTION);
	int rc = code_coverage_from_json(&report->coverage, section, error);

	report->min_coverage = json_number_value(json_object_get(section, "minimum"));
	json_object_del(report->sections, SECTION);
	return rc;
}

void report_write_lcov(const struct report *report, FILE *out)
{
	lcov_write(&report->coverage, out);
}

static bool has_left_out_work(const struct report *report)
{
	const json_t *simulator = report_get_section(report, "simulator");

	return json_get_count(simulator, "sampled") || json_get_count(simulator, "passed_over");
}

static void describe_part(const struct report *report, enum code_part part, size_t most,
			  char **text)
{
	char *figures = code_coverage_describe(&report->coverage, part);
	char *gaps = code_coverage_list_gaps(&report->coverage, part, most, NULL);

	if (figures)
		text_append(text, "code coverage of the %s: %s\n%s", code_part_name(part), figures,
			    gaps ?: "");
	if (gaps && part == PART_KERNELS && has_left_out_work(report))
		text_append(
			text,
			"  what the simulator left out may reach more; --device sim runs all\n");
	free(figures);
	free(gaps);
}

/* The margin is for a percentage, such as 66.6, that has no exact binary form. */
static bool is_below(struct coverage_count count, double minimum)
{
	return 100.0 * (double)count.hit + 1e-9 < minimum * (double)count.total;
}

static void check_part(const struct code_coverage *coverage, enum code_part part, double minimum,
		       struct findings *findings)
{
	struct coverage_count counts[N_POINT_KINDS];

	code_coverage_count(coverage, part, counts);
	if (!is_below(counts[POINT_LINE], minimum) && !is_below(counts[POINT_BRANCH], minimum))
		return;

	char *figures = code_coverage_describe(coverage, part);
	struct finding *finding =
		findings_append(findings, RULE_LOW_COVERAGE,
				"the run reached %s of the %s, but --min-coverage is %g", figures,
				code_part_name(part), minimum);

	finding->subject = xstrdup(code_part_name(part));
	finding->detail =
		code_coverage_list_gaps(coverage, part, GAPS_SHOWN_IN_FULL, &finding->where);
	free(figures);
}

static bool has_failed_of_coverage(const struct report *report)
{
	for (size_t i = 0; i < report->count; i++)
		if (findings_find_last(&report->results[i]->findings, RULE_LOW_COVERAGE))
			return true;
	return false;
}

/* A run that was cut short, or that could not be judged, has its own reason not to pass. */
static void check_minimum(struct report *report)
{
	struct findings findings = {0};

	if (report->min_coverage <= 0 || report->shard.count || report_get_shortfall(report) ||
	    report_get_totals(report).trouble || has_failed_of_coverage(report))
		return;
	for (enum code_part part = 0; part < N_PARTS; part++)
		check_part(&report->coverage, part, report->min_coverage, &findings);
	if (!report->coverage.n_files) {
		struct finding *finding = findings_append(
			&findings, RULE_LOW_COVERAGE,
			"no code was measured, but --min-coverage is %g", report->min_coverage);

		text_replace(&finding->hint,
			     "kernels are measured when they run on the simulator, from source");
	}
	if (findings.count)
		report_add(report, RESULT_NAME, NULL)->findings = findings;
}

/* What is not a plain file has no place beside it. */
static void save_sources(struct report *report, const char *tracefile)
{
	struct stat status;

	if (!tracefile || strcmp(tracefile, "-") == 0 ||
	    (lstat(tracefile, &status) == 0 && !S_ISREG(status.st_mode)))
		return;
	if (lcov_save_sources(&report->coverage, tracefile) < 0)
		result_set_trouble(report_add(report, "report", NULL), TROUBLE_MACHINE,
				   "cannot write the sources in %s.sources: %m", tracefile);
}

void report_conclude_coverage(struct report *report, const struct report_outputs *outputs)
{
	char *text = NULL;

	code_coverage_conclude(&report->coverage);
	report->min_coverage = fmax(report->min_coverage, outputs->min_coverage);
	check_minimum(report);

	bool leaves_minimum = report->shard.count && report->min_coverage > 0;
	size_t most = has_failed_of_coverage(report) ? 0
		      : outputs->verbose	     ? GAPS_SHOWN_IN_FULL
						     : GAPS_SHOWN;

	if (!report->coverage.n_files && outputs->lcov)
		report_note(report, "%s is empty, since no kernel ran on the simulator",
			    outputs->lcov);
	if (!report->coverage.n_files && !leaves_minimum)
		return;

	json_t *section = code_coverage_to_json(&report->coverage);

	for (enum code_part part = 0; part < N_PARTS; part++)
		describe_part(report, part, most, &text);
	if (leaves_minimum)
		json_object_set_new(section, "minimum", json_real(report->min_coverage));
	report_set_section(report, SECTION, section, text);
	save_sources(report, outputs->lcov);
	free(text);
}
