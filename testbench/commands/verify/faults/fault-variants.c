#include "config.h"

#include "testbench/commands/verify/faults/fault-variants.h"

#include "testbench/protocol/fault-codes.h"

#include <string.h>

/* A loop over buffers or arguments fails at each of its rounds, for two requests. */
#define MAX_OCCURRENCES 16
#define FEW_LAUNCHES 3
/* Neither 1, which a driver might return for any failure, nor a code of our firmware's. */
#define FIRMWARE_ERROR 42

struct maker {
	struct variants variants;
	const struct point *point;
	struct variants_filter filter;
	unsigned int calls;
};

static struct fault *add(struct maker *maker, enum fault_kind kind, uint32_t nth, uint32_t times)
{
	struct fault *fault = PUSH(maker->variants.items, maker->variants.count);

	*fault =
		(struct fault){.kind = kind, .point = maker->point->id, .nth = nth, .times = times};
	memcpy(fault->call, maker->point->call, sizeof(fault->call));
	if (kind == FAULT_FIRMWARE)
		fault->code = FIRMWARE_ERROR;
	return fault;
}

static struct fault *add_error(struct maker *maker, uint64_t code, uint32_t nth, uint32_t times)
{
	struct fault *fault = add(maker, FAULT_ERROR, nth, times);

	fault->code = fault_codes_pick(maker->point->codes, code);
	return fault;
}

static void add_with_each_poison(struct maker *maker, enum fault_kind kind, uint32_t nth,
				 uint32_t times)
{
	for (unsigned int i = 0; i < maker->filter.n_poisons; i++)
		add(maker, kind, nth, times);
}

/* With threads the count varies, and the middle has others before, beside and behind it. */
static uint32_t late_occurrence(const struct maker *maker)
{
	return maker->filter.traffic == FAULT_CONFIG_THREADS ? (maker->calls + 1) / 2
							     : maker->calls;
}

static struct maker begin(const struct point *point, struct variants_filter filter)
{
	return (struct maker){
		.point = point, .filter = filter, .calls = point->calls[filter.traffic]};
}

struct variants variants_of_status_word(const struct point *point, struct variants_filter filter)
{
	struct maker maker = begin(point, filter);
	uint32_t late = late_occurrence(&maker);

	if (!point->has_status_word || point->depth || !maker.calls ||
	    (filter.traffic == FAULT_CONFIG_MIXED && point->first_traffic != FAULT_CONFIG_MIXED))
		return maker.variants;
	add_with_each_poison(&maker, FAULT_BUSY, 1, FEW_LAUNCHES);
	if (late > 1)
		add_with_each_poison(&maker, FAULT_BUSY, late, 1);
	add_with_each_poison(&maker, FAULT_FIRMWARE, 1, 1);
	if (late > 1)
		add(&maker, FAULT_FIRMWARE, late, 1);
	/* Last of all, and late, since each request from there on takes all its tries. */
	add(&maker, FAULT_BUSY, maker.calls, FAULT_FOREVER);
	return maker.variants;
}

/* Commands that wait for a user event can never end unless it is set, so that fails only once. */
static bool sets_user_event(const char *call)
{
	return strcmp(call, "clSetUserEventStatus") == 0;
}

static void add_lasting_error(struct maker *maker, uint64_t code, uint32_t nth)
{
	if (!sets_user_event(maker->point->call))
		add_error(maker, code, nth, FAULT_FOREVER);
}

static unsigned int count_codes(const struct point *point)
{
	return (unsigned int)__builtin_popcount(point->codes);
}

static void add_every_error(struct maker *maker)
{
	unsigned int codes = count_codes(maker->point);

	for (unsigned int i = 0; i < codes; i++)
		add_error(maker, i, 1, 1);
	for (unsigned int i = 0; i < codes; i++)
		add_lasting_error(maker, i, 1);
	for (uint32_t nth = 2; nth <= maker->calls && nth < MAX_OCCURRENCES; nth++)
		add_error(maker, nth, nth, 1);
	if (maker->calls >= MAX_OCCURRENCES)
		add_error(maker, 0, maker->calls, 1);
	if (text_starts_with(maker->point->call, "clSetKernelArg"))
		add_error(maker, 0, maker->calls, 1)->drops_arg = true;
	while (maker->variants.count < maker->filter.n_poisons)
		add_error(maker, maker->variants.count, 1, 1);
}

static void add_each_code(struct maker *maker)
{
	for (unsigned int i = 0; i < count_codes(maker->point); i++)
		add_error(maker, i, i % 2 ? late_occurrence(maker) : 1, 1);
	if (!maker->point->depth)
		add_lasting_error(maker, maker->point->id / 2, 1);
}

/* A point that was swept elsewhere is of interest for what other threads or sizes do to it. */
static void add_revisit(struct maker *maker)
{
	const struct point *point = maker->point;
	uint32_t late = late_occurrence(maker);

	if (maker->filter.traffic == FAULT_CONFIG_THREADS) {
		for (unsigned int i = 0; i < count_codes(point); i++)
			add_error(maker, i, late, 1);
		/* From the start, so that a pool which loses an entry each time runs dry. */
		add_lasting_error(maker, point->id / 2, 1);
		if (point->makes_command) {
			add(maker, FAULT_TERMINATE, late, 1);
			add(maker, FAULT_LOSE, late, 1);
		}
	} else if (text_starts_with(point->call, "clCreate") || strcasestr(point->call, "alloc")) {
		add_error(maker, point->id / 2, late, 1);
	}
}

static void add_terminations(struct maker *maker, bool full)
{
	uint32_t late = late_occurrence(maker);

	if (full) {
		add_with_each_poison(maker, FAULT_TERMINATE, 1, 1);
		add(maker, FAULT_LOSE, 1, 1);
	}
	for (uint32_t nth = 2; full && nth < late && nth < MAX_OCCURRENCES; nth++)
		add(maker, FAULT_TERMINATE, nth, 1);
	if (!full || late > 1) {
		add(maker, FAULT_TERMINATE, late, 1);
		add(maker, FAULT_LOSE, late, 1);
	}
}

struct variants variants_of_call(const struct point *point, struct variants_filter filter)
{
	struct maker maker = begin(point, filter);
	bool full = filter.thoroughness == THOROUGH_FULL && !point->depth &&
		    filter.traffic != FAULT_CONFIG_THREADS;

	if (!maker.calls || (point->depth && sets_user_event(point->call) &&
			     sets_user_event(point->prior_fault.call)))
		return maker.variants;
	if (filter.thoroughness == THOROUGH_QUICK) {
		if (point->first_traffic == filter.traffic && !point->depth)
			add_error(&maker, point->id / 2, 1, 1);
		if (maker.variants.count && point->makes_command)
			add(&maker, FAULT_TERMINATE, 1, 1);
		/* A loop's second pass cleans up with what the first has left behind. */
		if (maker.variants.count && maker.calls > 1 &&
		    !text_starts_with(point->call, "clGet"))
			add_error(&maker, point->id / 2 + 1, 2, 1);
		if (filter.traffic == FAULT_CONFIG_THREADS && point->has_status_word &&
		    !point->depth)
			add_lasting_error(&maker, 0, 1);
	} else if (point->first_traffic != filter.traffic) {
		if (point->phase == STEP_REQUEST)
			add_revisit(&maker);
	} else {
		(full ? add_every_error : add_each_code)(&maker);
		if (point->makes_command && !point->depth)
			add_terminations(&maker, full);
	}
	return maker.variants;
}

size_t variants_count_failed_calls(const struct variants *variants)
{
	size_t count = 0;

	for (size_t i = 0; i < variants->count; i++) {
		const struct fault *fault = &variants->items[i];
		bool is_new = fault->kind == FAULT_ERROR;

		for (const struct fault *other = variants->items; other < fault; other++)
			is_new &= other->kind != FAULT_ERROR || other->nth != fault->nth;
		count += is_new;
	}
	return count;
}
