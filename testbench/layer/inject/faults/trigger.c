/* Which point a call is at, and whether a fault is due there. */
#include "config.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/inject/faults/fault-parts.h"
#include "util/rng.h"

#include <stdio.h>
#include <string.h>

static uint64_t point_of(struct call *call)
{
	uint32_t stack = call_stack(call);
	uint64_t hash = sheet->plan.in_library ? stack_hash_of_libraries(stack) : stack_hash(stack);

	return rng_derive(hash, call->id) >> (64 - 4 * FAULT_POINT_DIGITS) | 1;
}

/* Other processes may be at the same table, so a row is claimed atomically. */
struct fault_point *aim_find_point(struct call *call)
{
	if (!sheet->plan.survey)
		return NULL;

	uint64_t id = point_of(call);

	for (size_t i = 0; i < FAULT_MAX_POINTS; i++) {
		struct fault_point *point = &sheet->points[(id / 2 + i) % FAULT_MAX_POINTS];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&point->id, &found, id)) {
			snprintf(point->call, sizeof(point->call), "%s", call_name(call->id));
			point->order = sheet->n_points++;
			point->phase = sheet->phase;
			return point;
		}
		if (found == id)
			return point;
	}
	sheet->n_points = FAULT_MAX_POINTS + 1;
	return NULL;
}

bool aim_is_due(const struct fault *fault, struct call *call)
{
	ptrdiff_t index = fault - sheet->plan.faults;

	if (sheet->relented || (fault->call[0] && strcmp(fault->call, call_name(call->id)) != 0))
		return false;
	if (sheet->fired[index])
		return sheet->fired[index] < fault->times;
	if (fault->point && fault->point != point_of(call))
		return false;
	return ++sheet->matched[index] == fault->nth;
}

static void relent(const struct fault *fault, struct side side)
{
	struct violation violation = {
		.rule = RULE_UNBOUNDED_RETRY,
		.hint = "count the tries, and give up with an error after a fixed number",
		.sides = {side},
	};

	violation_report(&violation, "%s was tried %ju times %s, with no sign of giving up",
			 side.label, (uintmax_t)sheet->plan.patience,
			 fault->kind == FAULT_ERROR ? "though it kept failing" : "without success");
	sheet->relented = true;
}

void aim_give_evidence(struct side side)
{
	struct violation evidence = {
		.rule = RULE_INJECTED_FAULT, .subject = side.label, .sides = {side}};

	if (sheet->plan.survey)
		violation_report(&evidence, "clrig injected a fault at %s", side.label);
}

void aim_fire(const struct fault *fault, struct side side)
{
	if (sheet->fired[fault - sheet->plan.faults]++ == 0)
		aim_give_evidence(side);
	sheet->firings++;
	if (++sheet->streak == sheet->plan.patience)
		relent(fault, side);
}
