/*
 * The functions that a work-group or a sub-group calls together: votes, ballots, broadcasts,
 * shuffles, reductions and scans. Each work-item waits in builtin_gather(), and one of them works
 * out every result. A result is uninitialised only if it depends on a value that is.
 */
#include "config.h"

#include "testbench/sim/runtime/builtin.h"
#include "testbench/sim/runtime/number.h"

#include <math.h>
#include <string.h>

#define BALLOT_BITS 128

enum operation {
	OPERATION_ADD,
	OPERATION_MIN,
	OPERATION_MAX,
};

/* One lane of a running sum, minimum or maximum. */
struct total {
	uint8_t data[8];
	bool is_uninitialised;
	uint32_t origin;
};

static bool is_sub_group(const struct builtin_call *call)
{
	return call->name[0] != 'w';
}

/* What follows `work_group_` or `sub_group_`. */
static const char *get_verb(const struct builtin_call *call)
{
	return strstr(call->name, "group_") + strlen("group_");
}

static uint64_t get_place(const struct builtin_call *call)
{
	uint64_t id = call->ids->local_linear_id;

	return is_sub_group(call) ? id % call->ids->group->sub_group_size : id;
}

/* @return NULL if no work-item at that place has made the call */
static const struct builtin_call *find_call(struct builtin_call **calls, size_t count,
					    uint64_t place)
{
	if (place < count && get_place(calls[place]) == place)
		return calls[place];
	for (size_t i = 0; i < count; i++)
		if (get_place(calls[i]) == place)
			return calls[i];
	return NULL;
}

static uint64_t get_index(struct builtin_call *call, size_t argument)
{
	size_t size = call->types[argument].element_size;

	builtin_check_address(call, &call->arguments[argument], size);
	return number_get_unsigned(call->arguments[argument].data, size);
}

static void vote(struct builtin_call **calls, size_t count)
{
	bool decisive = !strcmp(get_verb(calls[0]), "any"), is_decided = false;
	const struct abi_value *unknown = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct abi_value *predicate = &calls[i]->arguments[0];
		size_t size = calls[i]->types[0].element_size;
		uint64_t shadow = number_get_unsigned(predicate->shadow, size);
		bool is_true = number_get_unsigned(predicate->data, size) & ~shadow;

		if (!is_true && shadow)
			unknown = predicate;
		else if (is_true == decisive)
			is_decided = true;
	}
	for (size_t i = 0; i < count; i++) {
		calls[i]->result->data[0] = is_decided == decisive;
		if (unknown && !is_decided) {
			calls[i]->result->shadow[0] = 1;
			calls[i]->result->origin = unknown->origin;
		}
	}
}

static void ballot(struct builtin_call **calls, size_t count)
{
	struct abi_value mask = {0};

	for (size_t i = 0; i < count; i++) {
		const struct abi_value *predicate = &calls[i]->arguments[0];
		size_t size = calls[i]->types[0].element_size;
		uint64_t shadow = number_get_unsigned(predicate->shadow, size);
		uint64_t place = get_place(calls[i]);

		if (place >= BALLOT_BITS)
			break;
		if (number_get_unsigned(predicate->data, size) & ~shadow) {
			mask.data[place / 8] |= 1U << place % 8;
		} else if (shadow) {
			mask.shadow[place / 8] |= 1U << place % 8;
			mask.origin = predicate->origin;
		}
	}
	for (size_t i = 0; i < count; i++)
		*calls[i]->result = mask;
}

/* @return the place that the ids name, or UINT64_MAX if one is too large for its dimension */
static uint64_t get_source(struct builtin_call *call)
{
	uint64_t place = 0;

	if (call->n_arguments == 2)
		return get_index(call, 1);
	for (size_t i = call->n_arguments - 1; i > 0; i--) {
		uint64_t id = get_index(call, i), size = call->ids->group->local_size[i - 1];

		if (id >= size)
			return UINT64_MAX;
		place = place * size + id;
	}
	return place;
}

static void broadcast(struct builtin_call **calls, size_t count)
{
	uint64_t place = get_source(calls[0]);
	const struct builtin_call *source = find_call(calls, count, place);
	const struct abi_group *group = calls[0]->ids->group;
	uint64_t first = calls[0]->ids->local_linear_id - get_place(calls[0]);
	uint64_t size = group->size - first;

	if (is_sub_group(calls[0]) && size > group->sub_group_size)
		size = group->sub_group_size;
	if (place >= size)
		builtin_report(calls[0], RULE_OUT_OF_BOUNDS, 0,
			       "%s names a work-item outside its %s of %llu", calls[0]->name,
			       is_sub_group(calls[0]) ? "sub-group" : "group",
			       (unsigned long long)size);
	for (size_t i = 0; i < count; i++) {
		if (get_source(calls[i]) != place)
			builtin_report(calls[i], RULE_BARRIER_DIVERGENCE, 0,
				       "the work-items that call %s do not all name the same one",
				       calls[i]->name);
		if (source)
			*calls[i]->result = source->arguments[0];
	}
}

/*
 * Intel's shuffles up and down take two values, and go on into the other one at the sub-group's
 * end. @p argument is set to the value that is taken.
 */
static uint64_t get_shuffle_source(struct builtin_call *call, size_t *argument)
{
	const char *kind = get_verb(call) + strlen("shuffle");
	uint64_t own = get_place(call), operand = get_index(call, call->n_arguments - 1);
	uint64_t width = call->ids->group->sub_group_size;
	bool has_two = call->n_arguments == 3;

	*argument = 0;
	if (!strcmp(kind, "_xor"))
		return own ^ operand;
	if (!strcmp(kind, "_down")) {
		*argument = has_two && own + operand >= width;
		return own + operand - *argument * width;
	}
	if (!strcmp(kind, "_up")) {
		*argument = has_two && operand <= own;
		return own - operand + (has_two && operand > own ? width : 0);
	}
	return operand;
}

/* A source that is not there gives an undefined value, which a kernel is free to discard. */
static void shuffle(struct builtin_call **calls, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct abi_value *result = calls[i]->result;
		size_t argument;
		const struct builtin_call *source =
			find_call(calls, count, get_shuffle_source(calls[i], &argument));

		if (source) {
			*result = source->arguments[argument];
		} else {
			memset(result->shadow, 0xff, sizeof(result->shadow));
			result->origin = ABI_ORIGIN(0, calls[i]->site);
		}
	}
}

static void set_identity(uint8_t *data, enum operation operation, const struct abi_type *type)
{
	size_t size = type->element_size;
	uint64_t sign = type->number == NUMBER_SIGNED ? (uint64_t)1 << (8 * size - 1) : 0;

	if (operation == OPERATION_ADD)
		number_set_integer(data, size, 0);
	else if (type->number == NUMBER_FLOAT)
		number_set_float(data, size, operation == OPERATION_MIN ? INFINITY : -INFINITY);
	else
		number_set_integer(data, size, operation == OPERATION_MIN ? ~sign : sign);
}

static void combine(uint8_t *total, const uint8_t *operand, enum operation operation,
		    const struct abi_type *type)
{
	size_t size = type->element_size;

	if (type->number == NUMBER_FLOAT) {
		double a = number_get_float(total, size), b = number_get_float(operand, size);

		if (operation == OPERATION_ADD)
			number_set_float(total, size, a + b);
		else if (isnan(a) || (operation == OPERATION_MIN ? b < a : b > a))
			memcpy(total, operand, size);
	} else {
		uint64_t a = number_get_unsigned(total, size),
			 b = number_get_unsigned(operand, size);
		bool is_less =
			type->number == NUMBER_SIGNED
				? number_get_signed(operand, size) < number_get_signed(total, size)
				: b < a;

		if (operation == OPERATION_ADD)
			number_set_integer(total, size, a + b);
		else if (is_less == (operation == OPERATION_MIN))
			memcpy(total, operand, size);
	}
}

static void give_total(struct builtin_call *call, const struct total *total)
{
	size_t size = call->types[0].element_size;

	memcpy(call->result->data, total->data, size);
	memset(call->result->shadow, total->is_uninitialised ? 0xff : 0, size);
	call->result->origin = total->origin;
}

/* Reductions and scans, which take scalars only. */
static void accumulate(struct builtin_call **calls, size_t count)
{
	const char *verb = get_verb(calls[0]), *suffix = strrchr(verb, '_');
	enum operation operation = !strcmp(suffix, "_min")   ? OPERATION_MIN
				   : !strcmp(suffix, "_max") ? OPERATION_MAX
							     : OPERATION_ADD;
	bool is_exclusive = strstr(verb, "exclusive"), is_inclusive = strstr(verb, "inclusive");
	const struct abi_type *type = &calls[0]->types[0];
	struct total total = {0};

	set_identity(total.data, operation, type);
	for (size_t i = 0; i < count; i++) {
		const struct abi_value *operand = &calls[i]->arguments[0];

		if (is_exclusive)
			give_total(calls[i], &total);
		if (i)
			combine(total.data, operand->data, operation, type);
		else
			memcpy(total.data, operand->data, type->element_size);
		if (!total.is_uninitialised &&
		    number_get_unsigned(operand->shadow, type->element_size)) {
			total.is_uninitialised = true;
			total.origin = operand->origin;
		}
		if (is_inclusive)
			give_total(calls[i], &total);
	}
	for (size_t i = 0; i < count && !is_exclusive && !is_inclusive; i++)
		give_total(calls[i], &total);
}

static const struct collective {
	const char *verb;
	size_t min_arguments, max_arguments;
	void (*complete)(struct builtin_call **calls, size_t count);
} collectives[] = {
	{"all", 1, 1, vote},
	{"any", 1, 1, vote},
	{"ballot", 1, 1, ballot},
	{"broadcast", 2, 4, broadcast},
	{"reduce_add", 1, 1, accumulate},
	{"reduce_min", 1, 1, accumulate},
	{"reduce_max", 1, 1, accumulate},
	{"scan_exclusive_add", 1, 1, accumulate},
	{"scan_exclusive_min", 1, 1, accumulate},
	{"scan_exclusive_max", 1, 1, accumulate},
	{"scan_inclusive_add", 1, 1, accumulate},
	{"scan_inclusive_min", 1, 1, accumulate},
	{"scan_inclusive_max", 1, 1, accumulate},
	{"shuffle", 2, 2, shuffle},
	{"shuffle_xor", 2, 2, shuffle},
	{"shuffle_up", 2, 3, shuffle},
	{"shuffle_down", 2, 3, shuffle},
};

static enum gathering get_gathering(const struct builtin_call *call,
				    const struct collective *collective)
{
	if (collective->complete == shuffle || collective->complete == ballot)
		return GATHER_ACTIVE;
	return is_sub_group(call) ? GATHER_SUB_GROUP : GATHER_GROUP;
}

void builtin_collective(struct builtin_call *call)
{
	const char *verb = get_verb(call);

	for (size_t i = 0; i < sizeof(collectives) / sizeof(*collectives); i++) {
		const struct collective *collective = &collectives[i];

		if (!strcmp(verb, collective->verb) &&
		    call->n_arguments >= collective->min_arguments &&
		    call->n_arguments <= collective->max_arguments &&
		    call->types[0].number != NUMBER_NONE) {
			builtin_gather(call, get_gathering(call, collective), collective->complete);
			return;
		}
	}
	builtin_report(call, RULE_KERNEL_ERROR, 0, "the simulator has no %s", call->name);
}
