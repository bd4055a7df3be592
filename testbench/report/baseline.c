/* --write-suppressions: today's findings, as lines of a file of suppressions. */
#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/finding/kernel-findings.h"
#include "testbench/report/print.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define HEADING \
	"# Known findings, for clrig's --suppressions. Delete a line once its bug is mended.\n"

struct baseline {
	bool has_only_kernels; /* the other verbs suppress nothing else */
	json_t *listed;	       /* a set of KIND:PLACE */
	FILE *lines;
	size_t added, left_out;
};

static void add_finding(struct baseline *baseline, const struct finding *finding)
{
	for (size_t i = 0; i < finding->related.count; i++)
		add_finding(baseline, &finding->related.items[i]);
	if (!finding->fingerprint ||
	    (baseline->has_only_kernels && !finding_is_in_kernel(finding) &&
	     finding->rule != RULE_SURVIVING_MUTANT)) {
		baseline->left_out += finding->severity == SEVERITY_ERROR;
		return;
	}

	char *rule = text_format("%s:%s", finding->kind, finding->fingerprint);

	if (!json_object_get(baseline->listed, rule)) {
		json_object_set_new_nocheck(baseline->listed, rule, json_true());
		print_text(baseline->lines, rule);
		print_finding_headline(baseline->lines, "  # ", finding);
		baseline->added++;
	}
	free(rule);
}

/* @return 0, or -1 with the cause */
static int list_known(json_t *listed, const char *path, char **error)
{
	struct suppressions *known = suppressions_load(path, error);
	int rc = known ? 0 : -1;

	for (size_t i = 0; known && i < known->count; i++) {
		char *rule = text_format("%s:%s", known->items[i].kind, known->items[i].place);

		json_object_set_new_nocheck(listed, rule, json_true());
		free(rule);
	}
	suppressions_free(known);
	return rc;
}

/* Half a line could be a glob that hides more than was meant, so a failed write is taken back. */
static int append(int fd, const struct report *report, struct baseline *baseline)
{
	off_t old_size = lseek(fd, 0, SEEK_END);
	char last = '\n', *text;
	size_t size;

	baseline->lines = must(open_memstream(&text, &size));
	if (!old_size)
		fputs(HEADING, baseline->lines);
	else if (pread(fd, &last, 1, old_size - 1) == 1 && last != '\n')
		fputc('\n', baseline->lines);
	for (size_t i = 0; i < report->count; i++)
		for (size_t k = 0; k < report->results[i]->findings.count; k++)
			add_finding(baseline, &report->results[i]->findings.items[k]);
	fclose(baseline->lines);

	int error = file_write_all(fd, must(text), size) < 0 ? errno : 0;

	free(text);
	return error && ftruncate(fd, old_size) < 0 ? errno : error;
}

void report_write_baseline(struct report *report, const char *path)
{
	struct baseline baseline = {.has_only_kernels = !report_is_of_target(report),
				    .listed = must(json_object())};
	int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	/* The tests of a suite may share one file, and run at once. */
	int cause = fd < 0 || flock(fd, LOCK_EX) < 0 ? errno : 0;
	char *error = NULL;

	if (!cause && list_known(baseline.listed, path, &error) == 0)
		cause = append(fd, report, &baseline);
	if (cause || error)
		result_set_trouble(report_add(report, "report", NULL), TROUBLE_MACHINE,
				   "cannot write the suppressions %s: %s", path,
				   error ?: strerror(cause));
	else
		report_note(report, "added %zu suppression%s to %s", baseline.added,
			    text_plural(baseline.added), path);
	if (baseline.left_out)
		report_note(
			report,
			"no suppression was written for %zu error%s: a test that fails, or a finding with no place",
			baseline.left_out, text_plural(baseline.left_out));
	if (fd >= 0)
		close(fd);
	json_decref(baseline.listed);
	free(error);
}
