#include "config.h"

#include "testbench/layer/inject/faults/trigger.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/protocol/fault-codes.h"
#include "util/rng.h"

#include <stdio.h>
#include <string.h>

struct fault_block *armed;
uint64_t arming;

static uint32_t stack_of(struct target_call made)
{
	return made.call ? call_stack(made.call) : stack_here();
}

static uint64_t tell_apart(uint64_t hash, struct target_call made)
{
	return rng_derive(hash, made.call ? made.call->id : CALL_unknown);
}

static uint64_t point_of(struct target_call made)
{
	uint32_t stack = stack_of(made);
	uint64_t hash = armed->plan.in_library ? stack_hash_of_libraries(stack) : stack_hash(stack);

	return tell_apart(hash, made) >> (64 - 4 * FAULT_POINT_DIGITS) | 1;
}

/* Other processes may be at the same table, so a row is claimed atomically. */
struct fault_point *trigger_find_point(struct target_call made)
{
	if (!armed->plan.survey)
		return NULL;

	uint64_t id = point_of(made);

	for (size_t i = 0; i < FAULT_MAX_POINTS; i++) {
		struct fault_point *point = &armed->points[(id / 2 + i) % FAULT_MAX_POINTS];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&point->id, &found, id)) {
			snprintf(point->call, sizeof(point->call), "%s", made.name);
			point->site = tell_apart(stack_hash_of_top(stack_of(made)), made);
			point->order = armed->n_points++;
			point->phase = armed->phase;
			return point;
		}
		if (found == id)
			return point;
	}
	armed->n_points = FAULT_MAX_POINTS + 1;
	return NULL;
}

bool trigger_is_due(const struct fault *fault, struct target_call made)
{
	ptrdiff_t index = fault - armed->plan.faults;

	if (armed->loop_broken || (fault->call[0] && strcmp(fault->call, made.name) != 0))
		return false;
	if (armed->fired[index])
		return armed->fired[index] < fault->times;
	if (fault->point && fault->point != point_of(made))
		return false;
	return ++armed->matched[index] == fault->nth;
}

const struct fault *trigger_find_failure(struct target_call made, uint32_t codes)
{
	const struct fault *due = NULL;

	for (size_t i = 0; i < armed->plan.count; i++) {
		const struct fault *fault = &armed->plan.faults[i];

		if (fault->kind == FAULT_ERROR && codes & fault_code_bit(fault->code) &&
		    trigger_is_due(fault, made) && !due)
			due = fault;
	}
	return due;
}

void trigger_count_call(struct target_call made, uint32_t codes)
{
	struct fault_point *point = codes ? trigger_find_point(made) : NULL;

	if (point) {
		point->codes |= codes;
		point->calls++;
	}
}

static void report_endless_retry(const struct fault *fault, struct side side)
{
	struct violation violation = {
		.rule = RULE_UNBOUNDED_RETRY,
		.hint = "count the tries, and give up with an error after a fixed number",
		.sides = {side},
	};

	violation_report(&violation, "%s was tried %ju times %s, with no sign of giving up",
			 side.label, (uintmax_t)armed->plan.retry_limit,
			 fault->kind == FAULT_ERROR ? "though it kept failing" : "without success");
	armed->loop_broken = true;
}

void trigger_note_site(struct side side)
{
	struct violation evidence = {
		.rule = RULE_INJECTED_FAULT, .subject = side.label, .sides = {side}};

	if (armed->plan.survey)
		violation_report(&evidence, "clrig injected a fault at %s", side.label);
}

void trigger_fire(const struct fault *fault, struct side side)
{
	if (armed->fired[fault - armed->plan.faults]++ == 0)
		trigger_note_site(side);
	armed->firings++;
	if (++armed->streak == armed->plan.retry_limit)
		report_endless_retry(fault, side);
}
