#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/report/print.h"
#include "util/json.h"

#include <stdlib.h>

/* An unescaped '#' would start a directive, and "# TODO" in a name would hide a failure. */
static void print_escaped(FILE *out, const char *text)
{
	char *safe = printable(text);

	for (const char *c = safe; *c; c++) {
		if (*c == '#' || *c == '\\')
			fputc('\\', out);
		fputc(*c, out);
	}
	free(safe);
}

static void print_test(FILE *out, const struct report *report, size_t index)
{
	const struct result *result = report->results[index];
	enum verdict verdict = report_get_result_verdict(report, result);
	const char *xfail =
		verdict == VERDICT_PASS
			? json_get_text(json_object_get(result->facts, "xfail"), "reason")
			: NULL;
	bool ok = (verdict == VERDICT_PASS && !xfail) || verdict == VERDICT_SKIP;

	fprintf(out, "%s %zu - ", ok ? "ok" : "not ok", index + 1);
	print_escaped(out, result->name);
	if (verdict == VERDICT_SKIP) {
		fputs(" # SKIP ", out);
		print_text(out, result_get_skip_reason(result));
	} else if (xfail) {
		fputs(" # TODO ", out);
		print_text(out, xfail);
	}
	fputc('\n', out);
	for (size_t i = 0; i < result->findings.count; i++)
		print_finding(out, "# ", &result->findings.items[i], 0);
}

void report_write_tap(const struct report *report, FILE *out)
{
	const char *shortfall = report_get_shortfall(report);
	const char *sentence;
	json_t *unused;

	fprintf(out, "1..%zu\n", report->count + (shortfall ? 1 : 0));
	for (size_t i = 0; i < report->count; i++)
		print_test(out, report, i);
	if (shortfall)
		fprintf(out, "not ok %zu - %s\n", report->count + 1, shortfall);
	json_object_foreach(report->notes, sentence, unused)
		print_lines(out, "# note: ", sentence);
	json_object_foreach(report->unchecked, sentence, unused)
		print_lines(out, "# unchecked: ", sentence);
	fprintf(out, "# seed %ju\n", (uintmax_t)report->seed);
}
