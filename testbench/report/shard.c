/* What the report of one shard tells `clrig report`, beyond its results. */
#include "config.h"

#include "testbench/report/internal.h"

#include <inttypes.h>
#include <stdlib.h>

void shard_append(struct shard shard, char **command)
{
	if (shard.count)
		text_append(command, " --shard %ju/%ju", (uintmax_t)shard.index,
			    (uintmax_t)shard.count);
}

void report_set_shard(struct report *report, struct shard shard, json_t *identity)
{
	char *text = text_format("shard %ju of %ju; 'clrig report' gives the whole run's verdict\n",
				 (uintmax_t)shard.index, (uintmax_t)shard.count);

	report->shard = shard;
	report->identity = json_copy(identity);
	report->demands = must(json_array());
	report_set_section(report, "shard", json_null(), text);
	free(text);
}

void report_identify(struct report *report, const char *what, uint64_t digest)
{
	if (report->identity)
		json_object_set_new(report->identity, what, json_sprintf("%016" PRIx64, digest));
}

void result_leave_to_others(struct result *result)
{
	text_replace(&result->skipped, REASON_ELSEWHERE);
	result->is_elsewhere = true;
}

char *demand_describe_open(const char *complaint)
{
	return text_format("in this shard, %s", complaint);
}

void report_demand(struct report *report, const struct demand *demand, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *complaint = text_vformat(format, args);
	va_end(args);

	char *sentence = demand_describe_open(complaint);

	if (report->demands)
		json_array_append_new(report->demands,
				      json_pack("{s:o, s:o?, s:b, s:o}", "name",
						json_text(demand->name), "file",
						json_text(demand->file), "met", demand->met,
						"complaint", json_text(complaint)));
	if (!demand->met && demand->open_to_others)
		report_unchecked(report, "%s", sentence);
	else if (!demand->met)
		result_set_trouble(report_add(report, demand->name, demand->file), TROUBLE_INPUT,
				   "%s", complaint);
	free(sentence);
	free(complaint);
}

json_t *report_describe_shard(const struct report *report)
{
	if (!report->shard.count)
		return NULL;
	return json_pack("{s:I, s:I, s:O, s:O}", "index", (json_int_t)report->shard.index, "count",
			 (json_int_t)report->shard.count, "run", report->identity, "demands",
			 report->demands);
}
