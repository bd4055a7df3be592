#include "config.h"

#include "testbench/worker/run-statistics.h"

#include "util/json.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define PHASE_WIDTH 28

/* A tree of objects whose leaves are sums. */
static json_t *statistics;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static json_t *branch(json_t *parent, const char *name)
{
	json_t *key = json_text(name);
	json_t *child = json_object_get(parent, json_string_value(key));

	if (!child) {
		child = json_object();
		json_object_set_new(parent, json_string_value(key), child);
	}
	json_decref(key);
	return child;
}

static json_int_t get_sum(const json_t *parent, const char *name)
{
	return json_integer_value(json_object_get(parent, name));
}

static void add_to_sum(json_t *parent, const char *name, json_int_t amount)
{
	json_object_set_new(parent, name, json_integer(get_sum(parent, name) + amount));
}

static void note(const char *const *path, size_t depth, uint64_t nanoseconds)
{
	pthread_mutex_lock(&lock);
	if (!statistics)
		statistics = json_object();

	json_t *node = statistics;

	for (size_t i = 0; i < depth; i++)
		node = branch(node, path[i]);
	add_to_sum(node, "runs", 1);
	add_to_sum(node, "nanoseconds", (json_int_t)nanoseconds);
	pthread_mutex_unlock(&lock);
}

void run_statistics_add_time(const char *subject, const char *phase, const char *device,
			     uint64_t nanoseconds)
{
	note((const char *[]){"times", subject, phase, device}, 4, nanoseconds);
}

void run_statistics_add_configuration(const char *name)
{
	note((const char *[]){"configurations", name}, 2, 0);
}

void run_statistics_add_unchecked(const char *text)
{
	note((const char *[]){"unchecked", text}, 2, 0);
}

void run_statistics_add_suppressed(size_t line, const char *key)
{
	char *number = text_format("%zu", line);

	note((const char *[]){"suppressed", number, key}, 3, 0);
	free(number);
}

json_t *run_statistics_take(void)
{
	pthread_mutex_lock(&lock);

	json_t *taken = statistics;

	statistics = NULL;
	pthread_mutex_unlock(&lock);
	return taken;
}

void run_statistics_merge(json_t *total, json_t *part)
{
	const char *name;
	json_t *value;

	json_object_foreach(part, name, value) {
		if (json_is_object(value))
			run_statistics_merge(branch(total, name), value);
		else
			add_to_sum(total, name, json_integer_value(value));
	}
}

/* Adds a row of the table, and its cells to @p list. */
static void print_phase(FILE *out, json_t *list, const char *subject, const char *phase,
			const json_t *times, json_t *devices)
{
	json_t *device;
	size_t i;

	fprintf(out, "    %-*s", PHASE_WIDTH, phase);
	json_array_foreach(devices, i, device) {
		const char *label = json_get_text(device, "label");
		const json_t *cell = json_object_get(times, label);
		json_int_t runs = get_sum(cell, "runs");
		double mean = runs ? (double)get_sum(cell, "nanoseconds") / (double)runs / 1e9 : 0;

		if (!runs) {
			fprintf(out, " %14s", "-");
			continue;
		}
		fprintf(out, " %14.1f", mean * 1e6);
		json_array_append_new(list, json_pack("{s:s, s:s, s:s, s:I, s:f}", "name", subject,
						      "phase", phase, "device", label, "runs", runs,
						      "seconds", mean));
	}
	fputc('\n', out);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Workers note them in whichever order their threads get there. Release the list with free(). */
static const char **sort_keys(json_t *object)
{
	const char **keys = xcalloc(json_object_size(object), sizeof(*keys)), *key;
	size_t count = 0;
	json_t *value;

	json_object_foreach(object, key, value)
		keys[count++] = key;
	qsort(keys, count, sizeof(*keys), by_name);
	return keys;
}

static void report_times(json_t *times, json_t *devices, struct report *report)
{
	json_t *list = json_array(), *value;
	const char **subjects = sort_keys(times), *phase;
	char *text = NULL;
	size_t size, i;
	FILE *out = must(open_memstream(&text, &size));

	fprintf(out, "%-*s", PHASE_WIDTH + 4, "mean times, in microseconds:");
	json_array_foreach(devices, i, value)
		fprintf(out, " %14s", json_get_text(value, "label"));
	fputc('\n', out);
	for (i = 0; i < json_object_size(times); i++) {
		fprintf(out, "  %s\n", subjects[i]);
		json_object_foreach(json_object_get(times, subjects[i]), phase, value)
			print_phase(out, list, subjects[i], phase, value, devices);
	}
	free(subjects);
	fclose(out);
	report_set_section(report, "times", list, text);
	free(text);
}

static void report_configurations(json_t *configurations, struct report *report)
{
	json_t *runs = json_object(), *value;
	char *text = xstrdup("also run with:");
	const char *name;

	json_object_foreach(configurations, name, value) {
		text_append(&text, "%s %s (%lld)", json_object_size(runs) ? "," : "", name,
			    get_sum(value, "runs"));
		json_object_set_new(runs, name, json_integer(get_sum(value, "runs")));
	}
	text_append(&text, "\n");
	report_set_section(report, "configurations", runs, text);
	free(text);
}

void run_statistics_count_suppressed(json_t *total, struct suppressions *suppressions)
{
	for (size_t i = 0; suppressions && i < suppressions->count; i++) {
		char *number = text_format("%zu", suppressions->items[i].line);

		json_object_update(suppressions->items[i].matched,
				   json_object_get(json_object_get(total, "suppressed"), number));
		free(number);
	}
}

void run_statistics_report(json_t *total, json_t *devices, struct report *report)
{
	json_t *times = json_object_get(total, "times"), *value;
	json_t *configurations = json_object_get(total, "configurations");
	const char *text;

	if (times)
		report_times(times, devices, report);
	if (configurations)
		report_configurations(configurations, report);
	json_object_foreach(json_object_get(total, "unchecked"), text, value)
		report_unchecked(report, "%s", text);
}
