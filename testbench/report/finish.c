/* Where each report goes. */
#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/finding/ownership.h"
#include "testbench/report/describe.h"
#include "testbench/report/print.h"
#include "testbench/report/report-file.h"
#include "testbench/report/status-line.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_standard_output(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

struct destination {
	const char *path; /* NULL if it was not asked for, or needs no more writing */
	void (*write_report)(const struct report *report, FILE *out);
};

/* @return 0 or an errno */
static int deliver(const struct report *report, const struct destination *destination)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	destination->write_report(report, out);

	bool whole = !ferror(out);
	int error = fclose(out) == 0 && whole ? 0 : ENOMEM;

	if (!error)
		error = report_file_write(destination->path, text, size);
	free(text);
	return error;
}

/* A file that cannot be written changes the verdict, so the others are written again. */
static void deliver_files(struct report *report, struct destination *all, size_t count)
{
	for (size_t next = 0; next < count;) {
		struct destination *destination = &all[next++];
		const char *path = destination->path;

		if (!path || is_standard_output(path))
			continue;

		int error = deliver(report, destination);

		if (error || !report_file_can_be_rewritten(path))
			destination->path = NULL;
		if (error) {
			result_set_trouble(report_add(report, "report", NULL), TROUBLE_MACHINE,
					   "cannot write the report %s: %s", path, strerror(error));
			next = 0;
		}
	}
}

bool report_takes_standard_output(const struct report_outputs *outputs)
{
	return outputs->tap || is_standard_output(outputs->json) ||
	       is_standard_output(outputs->junit) || is_standard_output(outputs->html) ||
	       is_standard_output(outputs->trace) || is_standard_output(outputs->sarif) ||
	       is_standard_output(outputs->lcov);
}

static void note_unused_code(struct report *report)
{
	const char *const *globs = ownership_get_code();

	for (size_t i = 0; globs[i]; i++)
		if (ownership_code_is_unused(i))
			report_note(report, "--code '%s' matches no file or library on any stack",
				    globs[i]);
}

int report_finish(struct report *report, const struct report_outputs *outputs)
{
	struct destination all[] = {
		{outputs->json, report_write_json},   {outputs->junit, report_write_junit},
		{outputs->html, report_write_html},   {outputs->trace, report_write_trace},
		{outputs->sarif, report_write_sarif}, {outputs->lcov, report_write_lcov}};

	status_line_erase();
	report_account(report);
	if (outputs->has_coverage)
		report_conclude_coverage(report, outputs);
	if (!outputs->is_loaded) {
		for (size_t i = 0; i < report->count; i++)
			describe_findings(&report->results[i]->findings);
		report_quote_sources(report);
		note_unused_code(report);
	}
	if (outputs->baseline)
		report_write_baseline(report, outputs->baseline);

	/* Files come first: a reader that closes the pipe, as head does, must not cost them. */
	deliver_files(report, all, ARRAY_SIZE(all));
	report_write_trouble(report, stderr);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		if (is_standard_output(all[i].path))
			all[i].write_report(report, stdout);
	}
	if (outputs->tap)
		report_write_tap(report, stdout);
	else if (!report_takes_standard_output(outputs))
		report_write_terminal(report, outputs, stdout);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		fprintf(stderr, "clrig: cannot write to standard output: %s\n", strerror(errno));
		return EXIT_MACHINE;
	}
	return report_get_exit_status(report);
}
