#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/report/print.h"
#include "util/json.h"

#include <libxml/xmlwriter.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SEPARATORS "./\\ \t'\"$"

static void start(xmlTextWriter *xml, const char *element)
{
	xmlTextWriterStartElement(xml, (const xmlChar *)element);
}

PRINTF(3, 4) static void attribute(xmlTextWriter *xml, const char *name, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = text_vformat(format, args);
	va_end(args);

	char *safe = printable(text);

	xmlTextWriterWriteAttribute(xml, (const xmlChar *)name, (const xmlChar *)safe);
	free(safe);
	free(text);
}

static void write_findings(xmlTextWriter *xml, const struct findings *findings)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t i = 0; i < findings->count; i++)
		print_finding(out, "", &findings->items[i], 0);
	fclose(out);
	xmlTextWriterWriteString(xml, must(text));
	free(text);
}

/* The finding that decides the verdict: trouble, else an error, else a warning. */
static const struct finding *deciding_finding(const struct findings *findings)
{
	const struct finding *deciding = NULL;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		if (finding_is_trouble(finding))
			return finding;
		if (!deciding ||
		    (deciding->severity != SEVERITY_ERROR && finding->severity == SEVERITY_ERROR))
			deciding = finding;
	}
	return deciding;
}

static void write_failure(xmlTextWriter *xml, const char *element, const struct findings *findings)
{
	const struct finding *deciding = deciding_finding(findings);

	start(xml, element);
	if (deciding) {
		attribute(xml, "type", "%s", deciding->kind);
		attribute(xml, "message", "%s", deciding->message);
	}
	write_findings(xml, findings);
	xmlTextWriterEndElement(xml);
}

/* The reason for a known failure that passed by failing; or NULL. */
static const char *find_xfail(const struct report *report, const struct result *result)
{
	if (report_get_result_verdict(report, result) != VERDICT_PASS)
		return NULL;
	return json_get_text(json_object_get(result->facts, "xfail"), "reason");
}

/*
 * Jenkins makes a package of what is before the last dot, so no dot of a file's name may stay.
 * GitLab shows only one of the cases with the same class and name, so a program's arguments are
 * part of it.
 */
static char *make_class_name(const struct report *report, const struct result *result)
{
	bool is_program = report->target && report_is_of_target(report);
	const char *rest = is_program ? report->target : result->file ?: "run";
	const char *extension = is_program ? NULL : strrchr(basename(rest), '.');
	const char *end = extension && extension > basename(rest) ? extension : strchr(rest, '\0');
	char *name = text_format("clrig.%s", report->verb), separator = '.';

	while (rest < end) {
		size_t length = MIN(strcspn(rest, SEPARATORS), (size_t)(end - rest));

		if (length) {
			text_append(&name, "%c%.*s", separator, (int)length, rest);
			separator = '_';
		}
		rest += length;
		if (*rest == '/' && !is_program)
			separator = '.';
		rest += rest < end;
	}
	return name;
}

static void start_case(xmlTextWriter *xml, const struct report *report, const struct result *result,
		       const char *name, double seconds)
{
	char *class_name = make_class_name(report, result);

	start(xml, "testcase");
	attribute(xml, "name", "%s", name);
	attribute(xml, "classname", "%s", class_name);
	if (result->file)
		attribute(xml, "file", "%s", result->file);
	attribute(xml, "time", "%.3f", seconds);
	free(class_name);
}

static bool needs_own_case(const struct report *report, const struct finding *finding)
{
	return finding->severity == SEVERITY_WARNING && !report->strict;
}

/* Neither Jenkins nor GitLab shows what a case that passed has to say, but both list skipped ones.
 */
static void write_warnings(xmlTextWriter *xml, const struct report *report,
			   const struct result *result)
{
	for (size_t i = 0; i < result->findings.count; i++) {
		struct finding *finding = &result->findings.items[i];

		if (!needs_own_case(report, finding))
			continue;

		char *name = text_format("%s: warning: %s%s%s", result->name, finding->kind,
					 finding->where ? " at " : "", finding->where ?: "");

		if (finding->subject)
			text_append(&name, " (%s)", finding->subject);
		start_case(xml, report, result, name, 0);
		start(xml, "skipped");
		attribute(xml, "type", "warning");
		attribute(xml, "message", "%s", finding->message);
		write_findings(xml, &(struct findings){finding, 1});
		xmlTextWriterEndElement(xml);
		xmlTextWriterEndElement(xml);
		free(name);
	}
}

static size_t count_warning_cases(const struct report *report)
{
	size_t count = 0;

	for (size_t i = 0; i < report->count; i++)
		for (size_t k = 0; k < report->results[i]->findings.count; k++)
			count += needs_own_case(report, &report->results[i]->findings.items[k]);
	return count;
}

static void write_case(xmlTextWriter *xml, const struct report *report, const struct result *result)
{
	enum verdict verdict = report_get_result_verdict(report, result);
	const char *xfail = find_xfail(report, result);

	start_case(xml, report, result, result->name, result->seconds);
	if (verdict == VERDICT_SKIP || xfail) {
		start(xml, "skipped");
		if (xfail)
			attribute(xml, "type", "xfail");
		attribute(xml, "message", "%s", xfail ? xfail : result_get_skip_reason(result));
		xmlTextWriterEndElement(xml);
	}
	if (verdict == VERDICT_FAIL || verdict == VERDICT_ERROR) {
		write_failure(xml, verdict == VERDICT_FAIL ? "failure" : "error",
			      &result->findings);
	} else if (result->findings.count) {
		start(xml, "system-out");
		write_findings(xml, &result->findings);
		xmlTextWriterEndElement(xml);
	}
	xmlTextWriterEndElement(xml);
}

/* JUnit has no verdict for a whole run, so an incomplete one needs a case that is in error. */
static void write_shortfall(xmlTextWriter *xml, const struct report *report, const char *shortfall)
{
	start_case(xml, report, &(struct result){0}, "the whole run", 0);
	start(xml, "error");
	attribute(xml, "type", "incomplete");
	attribute(xml, "message", "%s", shortfall);
	xmlTextWriterEndElement(xml);
	xmlTextWriterEndElement(xml);
}

static void write_property(xmlTextWriter *xml, const char *name, const char *value)
{
	start(xml, "property");
	attribute(xml, "name", "%s", name);
	attribute(xml, "value", "%s", value);
	xmlTextWriterEndElement(xml);
}

static void write_properties(xmlTextWriter *xml, const struct report *report)
{
	char *seed = text_format("%ju", (uintmax_t)report->seed);
	const char *sentence;
	json_t *unused;

	start(xml, "properties");
	write_property(xml, "seed", seed);
	json_object_foreach(report->notes, sentence, unused)
		write_property(xml, "note", sentence);
	json_object_foreach(report->unchecked, sentence, unused)
		write_property(xml, "unchecked", sentence);
	xmlTextWriterEndElement(xml);
	free(seed);
}

/* JUnit has no verdict for a known failure, so it counts as skipped, as with pytest. */
static size_t count_xfails(const struct report *report)
{
	size_t count = 0;

	for (size_t i = 0; i < report->count; i++)
		count += find_xfail(report, report->results[i]) != NULL;
	return count;
}

void report_write_junit(const struct report *report, FILE *out)
{
	xmlTextWriter *xml = must(xmlNewTextWriter(must(xmlOutputBufferCreateFile(out, NULL))));
	const char *shortfall = report_get_shortfall(report);
	struct totals totals = report_get_totals(report);
	size_t extra = shortfall ? 1 : 0, warnings = count_warning_cases(report);

	xmlTextWriterSetIndent(xml, 1);
	xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
	start(xml, "testsuites");
	start(xml, "testsuite");
	attribute(xml, "name", "clrig %s", report->verb);
	attribute(xml, "tests", "%zu", report->count + extra + warnings);
	attribute(xml, "failures", "%zu", totals.verdicts[VERDICT_FAIL]);
	attribute(xml, "errors", "%zu", totals.verdicts[VERDICT_ERROR] + extra);
	attribute(xml, "skipped", "%zu",
		  totals.verdicts[VERDICT_SKIP] + count_xfails(report) + warnings);
	attribute(xml, "time", "%.3f", report_get_seconds(report));
	write_properties(xml, report);
	for (size_t i = 0; i < report->count; i++) {
		write_case(xml, report, report->results[i]);
		write_warnings(xml, report, report->results[i]);
	}
	if (shortfall)
		write_shortfall(xml, report, shortfall);
	xmlTextWriterEndDocument(xml);
	xmlFreeTextWriter(xml);
}
