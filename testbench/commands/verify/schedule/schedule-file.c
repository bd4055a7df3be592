#include "config.h"

#include "testbench/commands/verify/schedule/schedule-file.h"

#include "host/host-threads.h"
#include "testbench/protocol/fault-notation.h"
#include "util/digest.h"
#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "clrig_schedule"
#define FORMAT_VERSION 1
#define HEX_DIGITS 16
#define MAX_SUBJECT_BYTES ((size_t)1 << 30)

/* An array of [thread, moves, device_moves, to, wake reason]. */
static json_t *switches_to_json(const struct switches *switches)
{
	json_t *array = must(json_array());

	for (size_t i = 0; i < switches->count; i++) {
		const struct task_switch *item = &switches->items[i];

		json_array_append_new(array, json_pack("[iiiii]", item->at.thread, item->at.moves,
						       item->at.device_moves, item->to,
						       item->wake_reason));
	}
	return array;
}

static bool switches_from_json(struct switches *switches, json_t *array)
{
	if (!json_is_array(array) || json_array_size(array) > SCHEDULE_MAX_SWITCHES)
		return false;
	switches->count = (uint32_t)json_array_size(array);
	for (size_t i = 0; i < switches->count; i++) {
		struct task_switch *item = &switches->items[i];

		if (json_unpack(json_array_get(array, i), "[iiiii!]", &item->at.thread,
				&item->at.moves, &item->at.device_moves, &item->to,
				&item->wake_reason) < 0 ||
		    item->wake_reason > WAKE_REASON_INLINE)
			return false;
	}
	return true;
}

static json_t *sites_to_json(const struct site_set *sites)
{
	json_t *array = must(json_array());

	for (size_t i = 0; i < sites->count; i++)
		json_array_append_new(array, json_integer(sites->items[i]));
	return array;
}

/* @p array may be NULL. */
static bool sites_from_json(struct site_set *sites, json_t *array)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		json_t *site = json_array_get(array, i);

		if (!json_is_integer(site) || (uint64_t)json_integer_value(site) > UINT32_MAX ||
		    !site_set_add(sites, (uint32_t)json_integer_value(site)))
			return false;
	}
	return !array || json_is_array(array);
}

/* A file that cannot be read, such as a program that is found by PATH, adds nothing. */
uint64_t schedule_file_digest_target(const struct verify_options *options)
{
	const char *first = options->program ? options->program[0] : options->settings.harness;
	uint64_t digest = 0;

	if (first)
		file_digest(first, MAX_SUBJECT_BYTES, &digest);
	if (options->settings.driver)
		file_digest(options->settings.driver, MAX_SUBJECT_BYTES, &digest);
	for (char *const *source = options->settings.more_sources; source && *source; source++)
		file_digest(*source, MAX_SUBJECT_BYTES, &digest);
	return digest;
}

/* As text, since many readers of JSON round large numbers. */
static json_t *hex(uint64_t value)
{
	return json_sprintf("%016" PRIx64, value);
}

static bool read_hex(const char *text, uint64_t *value)
{
	*value = strtoull(text, NULL, HEX_DIGITS);
	return strspn(text, "0123456789abcdef") == HEX_DIGITS && !text[HEX_DIGITS];
}

static json_t *fault_to_json(const struct fault *fault)
{
	char *text =
		fault->times
			? fault_plan_format(&(struct fault_plan){.faults = {*fault}, .count = 1})
			: NULL;
	json_t *value = json_string(text ? text : "");

	free(text);
	return value;
}

static int read_fault(struct fault *fault, const char *text, const char *path, char **error)
{
	struct fault_plan plan = {0};

	if (*text && fault_plan_parse(&plan, text, error) < 0)
		return FAIL(error, "%s: fault: %s", path, *error);
	if (plan.count > 1)
		return FAIL(error, "%s: a schedule has at most one fault", path);
	*fault = plan.faults[0];
	return 0;
}

static json_t *to_json(const struct saved_schedule *saved)
{
	const struct scenario *scenario = &saved->schedule.scenario;

	json_t *object = must(json_pack(
		"{s:i, s:s, s:o, s:o, s:o, s:b, s:i, s:i, s:i, s:i, s:o, s:b, s:o}", VERSION_KEY,
		FORMAT_VERSION, "kind", saved->kind, "subject", hex(saved->subject), "trace",
		hex(saved->trace), "seed", hex(scenario->seed), "mixed_sizes",
		scenario->traffic == TRAFFIC_MIXED, "threads", scenario->threads, "requests",
		scenario->requests, "before", scenario->before, "fault_odds",
		saved->schedule.faults.odds, "fault", fault_to_json(&saved->schedule.faults.fault),
		"instrumented", saved->instrumented, "switches",
		switches_to_json(&saved->schedule.switches)));

	if (saved->schedule.plan.process)
		json_object_set_new(object, "process", json_integer(saved->schedule.plan.process));
	if (saved->schedule.is_simulated)
		json_object_set_new(object, "simulated", json_true());
	if (saved->schedule.plan.accesses.count)
		json_object_set_new(object, "accesses",
				    sites_to_json(&saved->schedule.plan.accesses));
	return object;
}

char *schedule_file_write(const struct saved_schedule *saved, const char *folder,
			  const char *target_name)
{
	json_t *object = to_json(saved);
	char *text = must(json_dumps(object, 0)), *stem = path_stem(target_name);
	char *name = path_safe_name(stem);
	/* Named by its contents, so that it replaces no other. */
	char *path = text_format("%s/%s-%08" PRIx32 ".schedule", folder, name,
				 (uint32_t)digest_text(0, text));

	text_append(&text, "\n");
	if (file_make_dirs(folder) < 0 || file_write(path, text, strlen(text)) < 0) {
		free(path);
		path = NULL;
	}

	int cause = errno;

	free(name);
	free(stem);
	free(text);
	json_decref(object);
	errno = cause;
	return path;
}

static bool is_runnable(const struct scenario *scenario)
{
	return scenario->threads <= HOST_MAX_THREADS &&
	       (uint64_t)scenario->threads * scenario->requests + scenario->before + 2 <=
		       SCENARIO_MAX_STEPS;
}

/* json_unpack() would cut one down to an int without a word. */
static bool has_odd_count(json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
		if (json_integer_value(value) > INT_MAX || json_integer_value(value) < INT_MIN)
			return true;
	return false;
}

static int from_json(struct saved_schedule *saved, json_t *object, const char *path, char **error)
{
	struct schedule *schedule = &saved->schedule;
	struct scenario *scenario = &schedule->scenario;
	const char *kind, *subject, *trace, *seed, *injected;
	int version, mixed, instrumented = false, simulated = false;
	json_error_t fault;
	json_t *switches, *accesses = NULL;

	if (json_unpack(object, "{s:i}", VERSION_KEY, &version) < 0)
		return FAIL(error, "%s: not a saved schedule: there is no \"" VERSION_KEY "\"",
			    path);
	if (version != FORMAT_VERSION)
		return FAIL(error, "%s: a schedule of version %d, and this clrig reads version %d",
			    path, version, FORMAT_VERSION);
	if (json_unpack_ex(
		    object, &fault, JSON_STRICT,
		    "{s:i, s:s, s:s, s:s, s:s, s:b, s:i, s:i, s:i, s:i, s:s, s?b, s?i, s?b, s?o, s:o}",
		    VERSION_KEY, &version, "kind", &kind, "subject", &subject, "trace", &trace,
		    "seed", &seed, "mixed_sizes", &mixed, "threads", &scenario->threads, "requests",
		    &scenario->requests, "before", &scenario->before, "fault_odds",
		    &schedule->faults.odds, "fault", &injected, "instrumented", &instrumented,
		    "process", &schedule->plan.process, "simulated", &simulated, "accesses",
		    &accesses, "switches", &switches) < 0)
		return FAIL(error, "%s: %s", path, fault.text);
	if (!read_hex(subject, &saved->subject) || !read_hex(trace, &saved->trace) ||
	    !read_hex(seed, &scenario->seed))
		return FAIL(error, "%s: subject, trace and seed each take 16 hexadecimal digits",
			    path);
	if (has_odd_count(object))
		return FAIL(error, "%s: a number is too large", path);
	if (!is_runnable(scenario))
		return FAIL(error, "%s: too many threads or requests", path);
	if (!switches_from_json(&schedule->switches, switches))
		return FAIL(
			error,
			"%s: switches must be at most %d of [thread, moves, device_moves, to, manner]",
			path, SCHEDULE_MAX_SWITCHES);
	if (!sites_from_json(&schedule->plan.accesses, accesses))
		return FAIL(error, "%s: accesses must be at most %d different numbers of 32 bits",
			    path, SCHEDULE_MAX_SITES);
	schedule->is_simulated = simulated;
	saved->instrumented = instrumented;
	scenario->traffic = mixed ? TRAFFIC_MIXED : TRAFFIC_PLAIN;
	snprintf(saved->kind, sizeof(saved->kind), "%s", kind);
	return read_fault(&schedule->faults.fault, injected, path, error);
}

int schedule_file_read(struct saved_schedule *saved, const char *path, char **error)
{
	json_error_t fault;
	json_t *object = json_load_file(path, JSON_REJECT_DUPLICATES, &fault);

	if (!object && fault.line < 1)
		return FAIL(error, "%s", fault.text);
	if (!object)
		return FAIL(error, "%s:%d: %s", path, fault.line, fault.text);

	int rc = from_json(saved, object, path, error);

	json_decref(object);
	return rc;
}
