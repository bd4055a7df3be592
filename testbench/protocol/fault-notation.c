#include "config.h"

#include "testbench/protocol/fault-notation.h"

#include "testbench/protocol/fault-codes.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FOREVER "forever"

static bool parse_number(const char *text, int base, uint64_t min, uint64_t max, uint64_t *value)
{
	const char *digits = base == 16 ? "0123456789abcdef" : "0123456789";

	errno = 0;
	*value = strtoull(text, NULL, base);
	return text[0] && !text[strspn(text, digits)] && !errno && *value >= min && *value <= max;
}

static int read_count(const char *text, uint32_t *count, char **error)
{
	uint64_t value;

	if (!parse_number(text, 10, 1, INT32_MAX, &value))
		return FAIL(error, "'%s' is not a whole number from 1", text);
	*count = (uint32_t)value;
	return 0;
}

static int read_times(struct fault *fault, const char *text, char **error)
{
	fault->times = FAULT_FOREVER;
	if (strcmp(text, FOREVER) == 0 || read_count(text, &fault->times, error) == 0)
		return 0;
	text_append(error, ", nor '" FOREVER "'");
	return -1;
}

static int read_call(struct fault *fault, const char *text, char **error)
{
	if (!fault_codes_of(text))
		return FAIL(error, "'%s' is not an OpenCL function that can fail", text);
	snprintf(fault->call, sizeof(fault->call), "%s", text);
	return 0;
}

static int read_nth(struct fault *fault, const char *text, char **error)
{
	return read_count(text, &fault->nth, error);
}

static int read_point(struct fault *fault, const char *text, char **error)
{
	if (!parse_number(text, 16, 1, UINT64_MAX, &fault->point))
		return FAIL(error, "'%s' is not a point's id, which is hexadecimal", text);
	return 0;
}

static int read_argument(struct fault *fault, const char *text, char **error)
{
	fault->drops_arg = strcmp(text, "dropped") == 0;
	if (!fault->drops_arg && strcmp(text, "kept") != 0)
		return FAIL(error, "'%s' is neither 'kept' nor 'dropped'", text);
	return 0;
}

static int read_error(struct fault *fault, const char *text, char **error)
{
	uint32_t legal = fault_codes_of(fault->call);
	char *end;
	long number = strtol(text, &end, 10);

	if (!legal)
		return FAIL(error, "an error needs the 'call' that is to give it");
	text_replace(error, "%s cannot fail with '%s' for a correct caller, only with", fault->call,
		     text);
	for (unsigned i = 0; i < FAULT_CODE_COUNT; i++) {
		const struct fault_code *code = &fault_codes[i];

		if (!(legal & 1U << i))
			continue;
		text_append(error, " %s", code->name);
		if (strcmp(text, code->name) == 0 || (!*end && number == code->value))
			fault->code = code->value;
	}
	fault->kind = FAULT_ERROR;
	return fault->code ? 0 : -1;
}

static int read_terminate(struct fault *fault, const char *text, char **error)
{
	if (strcmp(text, "command") != 0 && strcmp(text, "device") != 0)
		return FAIL(error, "'%s' is neither 'command' nor 'device'", text);
	if (fault->call[0] && !text_starts_with(fault->call, "clEnqueue"))
		return FAIL(error, "%s makes no command to terminate", fault->call);
	if (fault->times != 1)
		return FAIL(error, "a termination happens once, so it takes no 'times'");
	fault->kind = text[0] == 'c' ? FAULT_TERMINATE : FAULT_LOSE;
	return 0;
}

static int check_is_launch(const struct fault *fault, char **error)
{
	if (fault->call[0] && strcmp(fault->call, "clEnqueueNDRangeKernel") != 0 &&
	    strcmp(fault->call, "clEnqueueTask") != 0)
		return FAIL(error, "it applies to launches, and %s makes none", fault->call);
	return 0;
}

static int read_busy(struct fault *fault, const char *text, char **error)
{
	if (fault->times != 1)
		return FAIL(error, "it is itself the number of launches, so it takes no 'times'");
	fault->kind = FAULT_BUSY;
	return check_is_launch(fault, error) < 0 ? -1 : read_times(fault, text, error);
}

static int read_firmware(struct fault *fault, const char *text, char **error)
{
	uint32_t code;

	if (check_is_launch(fault, error) < 0 || read_count(text, &code, error) < 0)
		return -1;
	fault->kind = FAULT_FIRMWARE;
	fault->code = (int32_t)code;
	return 0;
}

/* The effects come last, since they check what the others have said. */
static const struct key {
	const char *name;
	int (*read)(struct fault *fault, const char *text, char **error);
	bool is_effect;
} known_keys[] = {
	{"call", read_call, false},   {"point", read_point, false},
	{"nth", read_nth, false},     {"occurrence", read_nth, false},
	{"times", read_times, false}, {"argument", read_argument, false},
	{"error", read_error, true},  {"terminate", read_terminate, true},
	{"busy", read_busy, true},    {"firmware", read_firmware, true},
};

static bool is_known(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_keys); i++)
		if (strcmp(known_keys[i].name, name) == 0)
			return true;
	return false;
}

int fault_from_keys(struct fault *fault, json_t *keys, const char **bad_key, char **error)
{
	size_t effects = 0;
	const char *name;
	json_t *value;

	*fault = (struct fault){.nth = 1, .times = 1};
	*bad_key = NULL;
	json_object_foreach(keys, name, value)
		if (!is_known(name))
			return FAIL(error, "a fault has no key '%s'", name);
	for (size_t i = 0; i < ARRAY_SIZE(known_keys); i++) {
		const struct key *key = &known_keys[i];
		const char *text = json_string_value(json_object_get(keys, key->name));
		char *cause = NULL;

		effects += text && key->is_effect;
		if (text && effects <= 1 && key->read(fault, text, &cause) < 0) {
			*bad_key = key->name;
			text_replace(error, "'%s': %s", key->name, cause);
		}
		free(cause);
		if (*bad_key)
			return -1;
	}
	if (effects != 1)
		return FAIL(error, "a fault needs just one of: error terminate busy firmware");
	return 0;
}

static const char *code_name(int32_t value)
{
	return fault_codes[__builtin_ctz(fault_code_bit(value))].name;
}

static json_t *times_to_json(uint32_t times)
{
	return times == FAULT_FOREVER ? json_string(FOREVER) : json_integer(times);
}

json_t *fault_to_keys(const struct fault *fault)
{
	json_t *keys = json_object();

	if (fault->call[0])
		json_object_set_new(keys, "call", json_string(fault->call));
	if (fault->point)
		json_object_set_new(keys, "point",
				    json_sprintf("%0*" PRIx64, FAULT_POINT_DIGITS, fault->point));
	if (fault->nth != 1)
		json_object_set_new(keys, "nth", json_integer(fault->nth));
	if (fault->kind == FAULT_ERROR)
		json_object_set_new(keys, "error", json_string(code_name(fault->code)));
	else if (fault->kind == FAULT_BUSY)
		json_object_set_new(keys, "busy", times_to_json(fault->times));
	else if (fault->kind == FAULT_FIRMWARE)
		json_object_set_new(keys, "firmware", json_integer(fault->code));
	else
		json_object_set_new(keys, "terminate",
				    json_string(fault->kind == FAULT_LOSE ? "device" : "command"));
	if (fault->times != 1 && fault->kind != FAULT_BUSY)
		json_object_set_new(keys, "times", times_to_json(fault->times));
	if (fault->drops_arg)
		json_object_set_new(keys, "argument", json_string("dropped"));
	return keys;
}

char *fault_plan_format(const struct fault_plan *plan)
{
	char *text = xstrdup("");

	for (size_t i = 0; i < plan->count; i++) {
		json_t *keys = fault_to_keys(&plan->faults[i]), *value;
		const char *name, *separator = i ? "+" : "";

		json_object_foreach(keys, name, value) {
			if (json_is_string(value))
				text_append(&text, "%s%s=%s", separator, name,
					    json_string_value(value));
			else
				text_append(&text, "%s%s=%lld", separator, name,
					    json_integer_value(value));
			separator = ",";
		}
		json_decref(keys);
	}
	return text;
}

static int parse_fault(struct fault *fault, char *text, char **error)
{
	json_t *keys = json_object();
	const char *bad_key;
	int rc = 0;

	for (char *value; rc == 0 && (value = strsep(&text, ","));) {
		const char *name = strsep(&value, "=");

		if (!value || json_object_set_new(keys, name, json_string(value)) < 0)
			rc = FAIL(error, "'%s' is not KEY=VALUE", name);
	}
	if (rc == 0)
		rc = fault_from_keys(fault, keys, &bad_key, error);
	json_decref(keys);
	return rc;
}

int fault_plan_parse(struct fault_plan *plan, const char *text, char **error)
{
	char *copy = xstrdup(text), *rest = text[0] ? copy : NULL;
	int rc = 0;

	plan->count = 0;
	for (char *one; rc == 0 && (one = strsep(&rest, "+"));) {
		if (plan->count == FAULTS_MAX)
			rc = FAIL(error, "at most %d faults can be armed at once", FAULTS_MAX);
		else
			rc = parse_fault(&plan->faults[plan->count++], one, error);
	}
	free(copy);
	return rc;
}

int fault_plan_set_status_arg(struct fault_plan *plan, const char *text, char **error)
{
	size_t length = strcspn(text, ":");
	uint64_t index;

	if (!length || length >= sizeof(plan->status_kernel) || !text[length] ||
	    !parse_number(text + length + 1, 10, 0, UINT32_MAX, &index))
		return FAIL(error, "'%s' is not KERNEL:INDEX", text);
	snprintf(plan->status_kernel, sizeof(plan->status_kernel), "%.*s", (int)length, text);
	plan->status_arg = (uint32_t)index;
	return 0;
}

static char *describe_effect(const struct fault *fault)
{
	const char *call = fault->call[0] ? fault->call : "a command";

	switch (fault->kind) {
	case FAULT_ERROR:
		if (strcmp(call, "clSVMAlloc") == 0)
			return xstrdup("clSVMAlloc returns NULL");
		return text_format("%s fails with %s%s", call, code_name(fault->code),
				   fault->drops_arg ? " and drops the old value" : "");
	case FAULT_TERMINATE:
		return text_format("%s is terminated", call);
	case FAULT_LOSE:
		return text_format("the device is lost at %s", call);
	case FAULT_BUSY:
		return xstrdup("the device is busy");
	default:
		return text_format("the firmware reports error %d", fault->code);
	}
}

char *fault_describe(const struct fault *fault)
{
	char *text = describe_effect(fault);

	if (fault->times == FAULT_FOREVER)
		text_append(&text, " from then on");
	else if (fault->kind == FAULT_BUSY)
		text_append(&text, " for %u launch%s", fault->times, fault->times > 1 ? "es" : "");
	else if (fault->times > 1)
		text_append(&text, " %u times", fault->times);
	if (fault->nth > 1)
		text_append(&text, " (occurrence %u)", fault->nth);
	return text;
}
