#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/report/print.h"
#include "util/json.h"

#include <libxml/xmlwriter.h>
#include <stdlib.h>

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

static void write_case(xmlTextWriter *xml, const struct report *report, const struct result *result)
{
	enum verdict verdict = report_get_result_verdict(report, result);
	const char *xfail = find_xfail(report, result);

	start(xml, "testcase");
	attribute(xml, "name", "%s", result->name);
	attribute(xml, "classname", "%s", result->file ? result->file : report->verb);
	attribute(xml, "time", "%.3f", result->seconds);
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
	start(xml, "testcase");
	attribute(xml, "name", "the whole run");
	attribute(xml, "classname", "%s", report->verb);
	attribute(xml, "time", "0");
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
	size_t extra = shortfall ? 1 : 0;

	xmlTextWriterSetIndent(xml, 1);
	xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
	start(xml, "testsuites");
	start(xml, "testsuite");
	attribute(xml, "name", "clrig %s", report->verb);
	attribute(xml, "tests", "%zu", report->count + extra);
	attribute(xml, "failures", "%zu", totals.verdicts[VERDICT_FAIL]);
	attribute(xml, "errors", "%zu", totals.verdicts[VERDICT_ERROR] + extra);
	attribute(xml, "skipped", "%zu", totals.verdicts[VERDICT_SKIP] + count_xfails(report));
	attribute(xml, "time", "%.3f", report_get_seconds(report));
	write_properties(xml, report);
	for (size_t i = 0; i < report->count; i++)
		write_case(xml, report, report->results[i]);
	if (shortfall)
		write_shortfall(xml, report, shortfall);
	xmlTextWriterEndDocument(xml);
	xmlFreeTextWriter(xml);
}
