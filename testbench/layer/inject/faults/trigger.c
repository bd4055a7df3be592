#include "config.h"

#include "testbench/layer/inject/faults/trigger.h"

#include "testbench/layer/core/call-stack.h"
#include "util/rng.h"

#include <stdio.h>
#include <string.h>

struct fault_block *armed;
uint64_t arming;

static uint64_t point_of(struct call *call)
{
	uint32_t stack = call_stack(call);
	uint64_t hash = armed->plan.in_library ? stack_hash_of_libraries(stack) : stack_hash(stack);

	return rng_derive(hash, call->id) >> (64 - 4 * FAULT_POINT_DIGITS) | 1;
}

/* Other processes may be at the same table, so a row is claimed atomically. */
struct fault_point *trigger_find_point(struct call *call)
{
	if (!armed->plan.survey)
		return NULL;

	uint64_t id = point_of(call);

	for (size_t i = 0; i < FAULT_MAX_POINTS; i++) {
		struct fault_point *point = &armed->points[(id / 2 + i) % FAULT_MAX_POINTS];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&point->id, &found, id)) {
			snprintf(point->call, sizeof(point->call), "%s", call_name(call->id));
			point->site = rng_derive(stack_hash_of_top(call_stack(call)), call->id);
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

bool trigger_is_due(const struct fault *fault, struct call *call)
{
	ptrdiff_t index = fault - armed->plan.faults;

	if (armed->loop_broken || (fault->call[0] && strcmp(fault->call, call_name(call->id)) != 0))
		return false;
	if (armed->fired[index])
		return armed->fired[index] < fault->times;
	if (fault->point && fault->point != point_of(call))
		return false;
	return ++armed->matched[index] == fault->nth;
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
