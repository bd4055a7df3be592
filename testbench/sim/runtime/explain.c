#include "config.h"

#include "testbench/sim/runtime/explain.h"

#include "testbench/sim/runtime/memory.h"
#include "testbench/sim/runtime/pixel.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_FRAMES 16

/* A phrase by value, so that several can be arguments of one call. */
struct words {
	char text[400];
};

struct draft {
	const struct run *run;
	const struct event *event;
	struct sim_finding finding;
	struct sim_frame frames[SIM_MAX_SIDES][MAX_FRAMES];
	char message[1024];
	struct words source; /* of an uninitialised value */
};

__attribute__((format(printf, 1, 2))) static struct words phrase(const char *format, ...)
{
	struct words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof(words.text), format, arguments);
	va_end(arguments);
	return words;
}

__attribute__((format(printf, 4, 5))) static void say(struct draft *draft, enum rule rule,
						      const char *hint, const char *format, ...)
{
	va_list arguments;

	draft->finding.rule = rule;
	draft->finding.severity = rule_get(rule)->severity;
	draft->finding.hint = hint;
	va_start(arguments, format);
	vsnprintf(draft->message, sizeof(draft->message), format, arguments);
	va_end(arguments);
}

static const char *get_string(const struct draft *draft, uint32_t offset)
{
	return draft->run->kernel->strings + offset;
}

static const struct abi_site *get_site(const struct draft *draft, uint32_t site)
{
	return &draft->run->kernel->sites[site];
}

static const struct abi_object *get_info(const struct draft *draft, uint32_t object)
{
	const struct sim_kernel *kernel = draft->run->kernel;

	return &kernel->objects[object < kernel->tables->n_objects ? object : 0];
}

static uint64_t get_size(const struct draft *draft, uint32_t object)
{
	const struct object *bound = &draft->run->objects[object];

	return bound->space == SPACE_PRIVATE ? get_info(draft, object)->size : bound->size;
}

static const char *name_object(const struct draft *draft, uint32_t object)
{
	const struct abi_object *info = get_info(draft, object);

	return info->kind == OBJECT_UNKNOWN ? "shared virtual memory"
					    : get_string(draft, info->name);
}

static struct words name_pixel(const struct draft *draft, uint32_t object, size_t offset)
{
	const struct sim_image *image = &draft->run->launch->arguments[object - 1].image;
	const char *name = name_object(draft, object);
	size_t row = image->row_pitch ?: SIZE_MAX, slice = image->slice_pitch ?: SIZE_MAX;
	struct pixel_format format;
	size_t x = pixel_find_format(image, &format) ? offset % row / format.size : 0;

	if (image->depth > 1 || (image->array_size > 1 && image->height > 1))
		return phrase("pixel (%zu, %zu, %zu) of %s", x, offset % slice / row,
			      offset / slice, name);
	if (image->height > 1 || image->array_size > 1)
		return phrase("pixel (%zu, %zu) of %s", x, offset / row, name);
	return phrase("pixel %zu of %s", x, name);
}

static struct words name_element(const struct draft *draft, uint32_t object, int64_t offset)
{
	const struct abi_object *info = get_info(draft, object);
	int64_t size = info->element_size;

	if (info->kind == OBJECT_IMAGE)
		return name_pixel(draft, object, (size_t)offset);
	if (!size)
		return phrase("byte %" PRId64 " of %s", offset, name_object(draft, object));
	if (info->size == info->element_size && offset >= 0 && offset < size)
		return phrase("%s", name_object(draft, object));
	return phrase("%s[%" PRId64 "]", name_object(draft, object),
		      offset / size - (offset % size < 0));
}

static struct words name_point(const struct draft *draft, const size_t id[3])
{
	if (draft->run->shape.work_dim < 2)
		return phrase("%zu", id[0]);
	if (draft->run->shape.work_dim == 2)
		return phrase("(%zu, %zu)", id[0], id[1]);
	return phrase("(%zu, %zu, %zu)", id[0], id[1], id[2]);
}

static void locate_item(const struct run *run, uint64_t stamp, size_t group_id[3],
			size_t global_id[3])
{
	uint64_t group = stamp >> run->group_shift, item = record_get_item(stamp);

	for (int i = 0; i < 3; i++) {
		group_id[i] = group % run->shape.num_groups[i];
		global_id[i] = run->shape.global_offset[i] +
			       group_id[i] * run->shape.local_size[i] +
			       item % run->shape.local_size[i];
		group /= run->shape.num_groups[i];
		item /= run->shape.local_size[i];
	}
}

static struct words name_item(const struct draft *draft, uint64_t stamp)
{
	size_t group_id[3], global_id[3];

	if (stamp == NO_STAMP)
		return phrase("another work-item");
	locate_item(draft->run, stamp, group_id, global_id);
	if (record_get_item(stamp) == COPIER_INDEX)
		return phrase("an asynchronous copy of group %s", name_point(draft, group_id).text);
	return phrase("work-item %s", name_point(draft, global_id).text);
}

static struct words name_group(const struct draft *draft, uint64_t stamp)
{
	size_t group_id[3], global_id[3];

	locate_item(draft->run, stamp, group_id, global_id);
	return phrase("group %s", name_point(draft, group_id).text);
}

static void add_side(struct draft *draft, const char *label, uint32_t site, uint64_t stamp)
{
	const struct abi_site *info = get_site(draft, site);
	size_t index = draft->finding.n_sides, group_id[3];
	struct sim_side *side = &draft->finding.sides[index];

	if (!site || !info->n_frames || index == SIM_MAX_SIDES)
		return;
	draft->finding.n_sides++;
	*side = (struct sim_side){.label = label, .frames = draft->frames[index]};
	for (; side->n_frames < info->n_frames && side->n_frames < MAX_FRAMES; side->n_frames++) {
		const struct abi_frame *frame =
			&draft->run->kernel->frames[info->frames + side->n_frames];

		side->frames[side->n_frames] = (struct sim_frame){
			get_string(draft, frame->function), get_string(draft, frame->file),
			get_string(draft, frame->text), frame->line};
	}
	side->has_item = stamp != NO_STAMP && record_get_item(stamp) != COPIER_INDEX;
	if (side->has_item)
		locate_item(draft->run, stamp, group_id, side->global_id);
}

static void set_subject(struct draft *draft, uint32_t object, uint64_t offset)
{
	const struct abi_tables *tables = draft->run->kernel->tables;

	if (!object)
		return;
	draft->finding.subject = name_object(draft, object);
	draft->finding.offset = offset;
	if (object <= tables->n_parameters)
		draft->finding.argument = (int)object - 1;
	else if (object >= tables->n_objects)
		draft->finding.argument = (int)(object - tables->n_objects + tables->n_parameters);
}

static void explain_bounds(struct draft *draft, const char *who, const char *verb)
{
	const struct event *event = draft->event;
	const struct abi_object *info = get_info(draft, event->object);
	const char *name = name_object(draft, event->object);
	uint64_t size = get_size(draft, event->object), unit = info->element_size;
	int64_t offset = (int64_t)event->a;
	struct words extent = phrase("%" PRIu64 " bytes", size);

	if (!event->object) {
		say(draft, RULE_OUT_OF_BOUNDS, NULL, "%s %s through %s", who, verb,
		    event->a ? "a null pointer" : "a pointer into no buffer or variable");
		return;
	}
	if (info->kind == OBJECT_POINTER && info->space != SPACE_LOCAL && !size) {
		say(draft, RULE_OUT_OF_BOUNDS, NULL, "%s %s through %s, which is a null pointer",
		    who, verb, name);
		return;
	}
	if (unit && size % unit == 0)
		extent = phrase("%" PRIu64 " element%s", size / unit, size == unit ? "" : "s");
	else if (unit)
		extent = phrase("%" PRIu64 " bytes, and each %s takes %" PRIu64, size,
				get_string(draft, info->type_name), unit);
	say(draft, RULE_OUT_OF_BOUNDS, NULL,
	    "%s %s %s, but %s has %s (%" PRIu64 " byte%s at offset %" PRId64 " of %" PRIu64 ")",
	    who, verb,
	    name_element(draft, event->object,
			 offset >= 0 && event->a < size ? (int64_t)size : offset)
		    .text,
	    name, extent.text, event->b, event->b == 1 ? "" : "s", offset, size);
}

static void explain_access(struct draft *draft)
{
	const struct event *event = draft->event;
	const char *verb = event->other ? "writes" : "reads";
	struct words who = name_item(draft, event->stamp);

	set_subject(draft, event->object, event->a);
	add_side(draft, event->other ? "write" : "read", event->site, event->stamp);
	if (event->kind == EVENT_OUT_OF_BOUNDS) {
		explain_bounds(draft, who.text, verb);
	} else if (event->kind == EVENT_MISALIGNED) {
		say(draft, RULE_MISALIGNED_ACCESS,
		    "use vload and vstore, which need only the alignment of one element",
		    "%s %s %" PRIu64 " bytes at offset %" PRIu64
		    " of %s, but their type must be aligned to %u",
		    who.text, verb, event->b, event->a, name_object(draft, event->object),
		    get_site(draft, event->site)->alignment);
	} else {
		say(draft, RULE_ACCESS_FLAGS, NULL, "%s %s %s, which kernels may only %s", who.text,
		    verb, name_element(draft, event->object, (int64_t)event->a).text,
		    event->other ? "read" : "write");
	}
}

/* @return another argument that holds the byte at @p offset of @p object, or 0 */
static uint32_t find_alias(const struct run *run, uint32_t object, uint64_t offset)
{
	const struct object *own = &run->objects[object];

	for (uint32_t i = 1; own->memory && i <= run->kernel->tables->n_parameters; i++) {
		const struct object *other = &run->objects[i];

		if (i != object && other->memory == own->memory &&
		    own->bias + offset - other->bias < other->size)
			return i;
	}
	return 0;
}

static const char *get_race_hint(const struct draft *draft, bool is_across_groups)
{
	const struct event *event = draft->event;

	if (event->kind == EVENT_SAME_VALUE_RACE || event->kind == EVENT_SEED_RACE)
		return "this works on common devices; an atomic access would make it defined";
	if (draft->finding.is_aliased)
		return "if the kernel is not meant to work in place, give it buffers that do not overlap";
	if (event->kind == EVENT_UNFENCED_RACE)
		return draft->run->objects[event->object].space == SPACE_LOCAL
			       ? "add CLK_LOCAL_MEM_FENCE to the barrier's flags"
			       : "add CLK_GLOBAL_MEM_FENCE to the barrier's flags";
	if (is_across_groups)
		return "no barrier orders different groups: give each its own memory, use atomics with a "
		       "fence and the device's scope, or split the kernel";
	if (record_get_item(event->stamp) == COPIER_INDEX ||
	    record_get_item(event->other_stamp) == COPIER_INDEX)
		return "a copy needs a barrier before it, and wait_group_events() before its memory is used";
	return "put a barrier between the two accesses, or give each work-item its own element";
}

static void explain_race(struct draft *draft)
{
	static const char *const verbs[] = {"atomically reads", "reads", "reads",
					    "atomically updates", "writes"};
	static const char *const labels[] = {"atomic read", "read", "read", "atomic update",
					     "write"};
	const struct event *event = draft->event;
	const uint8_t *kinds = draft->run->kernel->access_kinds;
	uint32_t sites[2] = {event->site, event->other};
	uint64_t stamps[2] = {event->stamp, event->other_stamp};
	bool is_across =
		stamps[1] != NO_STAMP && ((stamps[0] ^ stamps[1]) & draft->run->group_mask);
	const char *why =
		is_across ? "and they are in different groups" : "with nothing to order them";
	/* Whichever ran first, a plain access comes before an atomic, and a read before a write. */
	static const int ranks[] = {[ACCESS_READ] = 0,
				    [ACCESS_SEED_READ] = 1,
				    [ACCESS_WRITE] = 2,
				    [ACCESS_ATOMIC_READ] = 3,
				    [ACCESS_ATOMIC_WRITE] = 4};
	int a = ranks[kinds[sites[0]]] == ranks[kinds[sites[1]]]
			? sites[1] > sites[0]
			: ranks[kinds[sites[1]]] < ranks[kinds[sites[0]]];
	uint32_t alias = find_alias(draft->run, event->object, event->a);

	set_subject(draft, event->object, event->a);
	draft->finding.is_aliased = alias;
	if (event->kind == EVENT_UNFENCED_RACE) {
		add_side(draft, "barrier", event->b, NO_STAMP);
		why = "and the barrier between them does not fence that memory";
	} else if (event->kind == EVENT_SAME_VALUE_RACE) {
		why = "both with the same value";
	} else if (event->kind == EVENT_SEED_RACE) {
		why = "but the read only seeds a compare-and-exchange";
	}
	add_side(draft, labels[kinds[sites[a]]], sites[a], stamps[a]);
	add_side(draft, labels[kinds[sites[!a]]], sites[!a], stamps[!a]);
	say(draft, RULE_DATA_RACE, get_race_hint(draft, is_across), "%s %s %s and %s %s it, %s%s",
	    name_item(draft, stamps[a]).text, verbs[kinds[sites[a]]],
	    name_element(draft, event->object, (int64_t)event->a).text,
	    name_item(draft, stamps[!a]).text, verbs[kinds[sites[!a]]], why,
	    alias ? phrase("; %s is the same memory there", name_object(draft, alias)).text : "");
	if (event->kind == EVENT_SAME_VALUE_RACE || event->kind == EVENT_SEED_RACE)
		draft->finding.severity = SEVERITY_WARNING;
}

static void explain_divergence(struct draft *draft)
{
	static const char hint[] =
		"all must reach it equally often: move it out of the condition, and let none return early";
	const struct event *event = draft->event;
	const struct abi_site *site = get_site(draft, event->site);
	const char *what = site->kind == SITE_BARRIER ? "barrier" : get_string(draft, site->name);
	const char *fate = event->other == event->site
				   ? "is there in another iteration, or with other flags"
			   : event->other ? "waits elsewhere"
					  : "has returned";

	add_side(draft, what, event->site, event->stamp);
	if (event->other != event->site)
		add_side(draft, "others wait", event->other, event->other_stamp);
	if (event->b)
		say(draft, RULE_BARRIER_DIVERGENCE, hint,
		    "only %" PRIu64 " of %" PRIu64
		    " work-items of %s reach this %s together; %s %s",
		    event->a, event->b, name_group(draft, event->stamp).text, what,
		    name_item(draft, event->other_stamp).text, fate);
	else
		say(draft, RULE_BARRIER_DIVERGENCE,
		    "it is one call by the whole group, so no argument may depend on the work-item",
		    "not all work-items of %s make this %s with the same arguments",
		    name_group(draft, event->stamp).text, what);
}

/* Says in `source` where an uninitialised value came from. @return false if it is to be left out */
static bool explain_origin(struct draft *draft, uint32_t origin)
{
	uint32_t object = origin >> 16, site = origin & RECORD_SITE;
	const struct sim_finding *stored;
	const char *source = "";

	if (!(origin & ORIGIN_TAINT)) {
		enum abi_space space = draft->run->objects[object].space;

		set_subject(draft, object, 0);
		draft->finding.never_written = space == SPACE_GLOBAL || space == SPACE_CONSTANT;
		if (!site)
			draft->source = phrase("memory that was never written");
		else if (!object)
			draft->source = phrase("a work-item that is not in the sub-group");
		else if (space == SPACE_PRIVATE &&
			 get_info(draft, object)->size == get_info(draft, object)->element_size &&
			 !get_info(draft, object)->is_struct)
			draft->source = phrase("%s, which was not set", name_object(draft, object));
		else
			draft->source = phrase(
				"a part of %s%s that %s has written",
				space == SPACE_LOCAL ? "local " : "", name_object(draft, object),
				draft->finding.never_written ? "neither the host nor a kernel"
							     : "nothing");
		add_side(draft, space == SPACE_PRIVATE ? "declared" : "read while unwritten", site,
			 NO_STAMP);
		return true;
	}
	stored = taint_get(origin, &source);
	if (!stored)
		return false;
	draft->source = phrase("%s, by way of kernel %s", source, stored->kernel);
	draft->finding.subject = stored->subject;
	for (size_t i = 0; i < stored->n_sides && draft->finding.n_sides < SIM_MAX_SIDES; i++)
		draft->finding.sides[draft->finding.n_sides++] = stored->sides[i];
	return true;
}

static bool explain_uninitialised(struct draft *draft)
{
	const struct event *event = draft->event;
	const struct abi_site *site = get_site(draft, event->site);
	struct words who = name_item(draft, event->stamp);

	add_side(draft, event->kind == EVENT_TAINT ? "stored" : "used", event->site, event->stamp);
	if (!explain_origin(draft, event->other))
		return false;
	if (event->kind == EVENT_TAINT)
		say(draft, RULE_UNINITIALISED_VALUE, NULL,
		    "%s stores an uninitialised value in %s, and it reaches the host; it comes from %s",
		    who.text, name_element(draft, event->object, (int64_t)event->a).text,
		    draft->source.text);
	else if (site->kind == SITE_BUILTIN)
		say(draft, RULE_UNINITIALISED_VALUE, NULL,
		    "%s passes an uninitialised value to %s; it comes from %s", who.text,
		    get_string(draft, site->name), draft->source.text);
	else
		say(draft, RULE_UNINITIALISED_VALUE, NULL,
		    "%s %s an uninitialised value; it comes from %s", who.text,
		    event->a ? "makes an address from" : "branches on", draft->source.text);
	return true;
}

static void explain_site(struct draft *draft, const char *who)
{
	const struct event *event = draft->event;
	const struct abi_site *site = get_site(draft, event->site);
	const char *name = get_string(draft, site->name);
	int64_t a = (int64_t)event->a, b = (int64_t)event->b;
	double real;

	switch (site->kind) {
	case SITE_MEMBER_INDEX:
	case SITE_ROW_INDEX:
	case SITE_LANE_INDEX:
		say(draft, RULE_OUT_OF_BOUNDS, NULL,
		    "%s uses index %" PRId64 " in %s%s, which has %" PRId64 " elements", who, a,
		    site->kind == SITE_ROW_INDEX      ? "a row of "
		    : site->kind == SITE_MEMBER_INDEX ? "the member "
						      : "",
		    name, b);
		if (site->kind == SITE_ROW_INDEX)
			draft->finding.severity = SEVERITY_WARNING;
		break;
	case SITE_OVERFLOW:
		say(draft, RULE_UNDEFINED_ARITHMETIC,
		    "use a wider type, or an unsigned one if it is meant to wrap",
		    "%s computes %" PRId64 " %c %" PRId64 ", which overflows %s", who, a,
		    site->operation, b, name);
		break;
	case SITE_DIVISION_BY_ZERO:
		say(draft, RULE_UNDEFINED_ARITHMETIC, NULL, "%s divides an integer by zero", who);
		break;
	case SITE_MUL24:
		say(draft, RULE_UNDEFINED_ARITHMETIC, "use a plain multiplication",
		    "%s calls %s with %" PRId64 " and %" PRId64 ", but each must fit in 24 bits",
		    who, name, a, b);
		break;
	case SITE_CONVERSION:
		memcpy(&real, &event->a, sizeof(real));
		say(draft, RULE_UNDEFINED_ARITHMETIC,
		    "clamp it first, or use a convert function with _sat",
		    "%s converts %g to %s, which cannot hold it", who, real, name);
		break;
	default:
		if (*name)
			say(draft, RULE_KERNEL_ERROR, "use a loop, and an array as the stack",
			    "%s calls %s recursively, which OpenCL C forbids", who, name);
		else
			say(draft, RULE_KERNEL_ERROR, NULL,
			    "%s traps, or reaches code that is marked unreachable", who);
	}
}

static void explain_hang(struct draft *draft, const char *who)
{
	draft->finding.is_time_limit =
		draft->event->a != HANG_ENDLESS && draft->event->a != HANG_WAITING;
	if (draft->event->a == HANG_ENDLESS)
		say(draft, RULE_TIMEOUT,
		    "check that the loop changes what it tests, and that its counter's type can reach the bound",
		    "%s never leaves this loop: all that steers it repeats", who);
	else if (draft->event->a == HANG_WAITING)
		say(draft, RULE_TIMEOUT,
		    "look for a counter or a bound that does not move, a lock that is not released, or a flag that is not raised",
		    "%s never leaves this loop: it repeats itself, and no work-item can still change what it reads",
		    who);
	else
		say(draft, RULE_TIMEOUT,
		    "look for a loop without a bound; if it is only slow, raise --timeout",
		    "%s is still in this loop after %g s", who, draft->run->launch->timeout);
}

/* Common runtimes pass it by, and a kernel that copies only at times relies on that. */
static void explain_null_wait(struct draft *draft, const char *who)
{
	say(draft, RULE_KERNEL_ERROR,
	    "keep the event that the copy returns, and wait only if there was a copy",
	    "%s gives wait_group_events() an event that is 0, which stands for no copy", who);
	draft->finding.severity = SEVERITY_WARNING;
}

static bool explain(struct draft *draft)
{
	const struct event *event = draft->event;
	struct words who = name_item(draft, event->stamp);

	if (event->kind <= EVENT_ACCESS_FLAGS) {
		explain_access(draft);
	} else if (event->kind <= EVENT_SEED_RACE) {
		explain_race(draft);
	} else if (event->kind == EVENT_DIVERGENCE) {
		explain_divergence(draft);
	} else if (event->kind <= EVENT_TAINT) {
		return explain_uninitialised(draft);
	} else {
		add_side(draft, event->kind == EVENT_HANG ? "loop" : "here", event->site,
			 event->stamp);
		set_subject(draft, event->object, 0);
		if (event->kind == EVENT_SITE)
			explain_site(draft, who.text);
		else if (event->kind == EVENT_HANG)
			explain_hang(draft, who.text);
		else if (event->kind == EVENT_NULL_WAIT)
			explain_null_wait(draft, who.text);
		else
			say(draft, event->other, NULL, "%s, in %s",
			    event->text ? event->text : "a built-in is misused", who.text);
	}
	return true;
}

static bool is_race(const struct event *event)
{
	return event->kind >= EVENT_RACE && event->kind <= EVENT_SEED_RACE;
}

static bool is_uninitialised(const struct event *event)
{
	return event->kind == EVENT_UNINITIALISED_USE || event->kind == EVENT_TAINT;
}

static bool is_same_line(const struct sim_kernel *kernel, uint32_t left, uint32_t right)
{
	const struct abi_site *a = &kernel->sites[left], *b = &kernel->sites[right];
	const struct abi_frame *frames = kernel->frames;

	return left == right ||
	       (a->n_frames && b->n_frames && frames[a->frames].line == frames[b->frames].line &&
		frames[a->frames].file == frames[b->frames].file);
}

static bool is_same_pair(const struct sim_kernel *kernel, const struct event *a,
			 const struct event *b)
{
	return (is_same_line(kernel, a->site, b->site) &&
		is_same_line(kernel, a->other, b->other)) ||
	       (is_same_line(kernel, a->site, b->other) && is_same_line(kernel, a->other, b->site));
}

/* Whether @p event tells nothing that @p other does not, or is only its effect. */
static bool is_implied(const struct run *run, const struct event *event, const struct event *other)
{
	const struct sim_kernel *kernel = run->kernel;
	bool is_earlier = other < event;

	if (is_race(event) && is_race(other))
		return event->object == other->object && is_same_pair(kernel, event, other) &&
		       (other->kind < event->kind || (other->kind == event->kind && is_earlier));
	if (is_race(event))
		return other->kind == EVENT_DIVERGENCE && other->position == event->position;
	if (is_uninitialised(event) && other->kind == EVENT_UNINITIALISED_USE &&
	    event->other == other->other)
		return is_earlier || event->kind == EVENT_TAINT;
	if (is_uninitialised(event) && !(event->other & ORIGIN_TAINT) && !is_uninitialised(other)) {
		uint32_t object = event->other >> 16;

		/* In another order it would have been written. */
		if (other->kind == EVENT_RACE || other->kind == EVENT_UNFENCED_RACE)
			return other->object == object;
		/* The part of a stray store that was within bounds is left out in private memory.
		 */
		if (other->kind == EVENT_OUT_OF_BOUNDS)
			return other->other && other->object == object &&
			       run->objects[object].space == SPACE_PRIVATE &&
			       other->a < kernel->objects[object].size;
		return other->kind == EVENT_DIVERGENCE && run->objects[object].space == SPACE_LOCAL;
	}
	if (event->kind == EVENT_OUT_OF_BOUNDS && other->kind == EVENT_UNINITIALISED_USE)
		return !event->object && other->a && is_same_line(kernel, event->site, other->site);
	if (event->kind == EVENT_SITE && other->kind == EVENT_OUT_OF_BOUNDS)
		return kernel->sites[event->site].kind <= SITE_ROW_INDEX &&
		       is_same_line(kernel, event->site, other->site);
	if (event->kind != other->kind || event->kind == EVENT_TAINT || !is_earlier)
		return false;
	if (event->kind == EVENT_SITE &&
	    kernel->sites[event->site].kind != kernel->sites[other->site].kind)
		return false;
	if (is_uninitialised(event) && event->other >> 16 != other->other >> 16)
		return false;
	return event->object == other->object && is_same_line(kernel, event->site, other->site);
}

static void start_draft(struct draft *draft, const struct run *run, const struct event *event)
{
	draft->run = run;
	draft->event = event;
	draft->finding =
		(struct sim_finding){.kernel = get_string(draft, run->kernel->tables->name),
				     .message = draft->message,
				     .argument = -1,
				     .count = event ? event->count : 1};
}

static void check_layout(const struct run *run, uint32_t object)
{
	const struct abi_object *info = &run->kernel->objects[object];
	const struct sim_argument *argument = &run->launch->arguments[object - 1];
	bool is_value = info->kind == OBJECT_VALUE;
	struct draft draft;

	if (!info->is_struct || !info->element_size || argument->pointer_offset ||
	    (is_value ? argument->size == info->size : argument->size % info->element_size == 0))
		return;
	start_draft(&draft, run, NULL);
	set_subject(&draft, object, 0);
	add_side(&draft, "declared", info->site, NO_STAMP);
	draft.finding.type = get_string(&draft, info->type_name);
	say(&draft, RULE_ARGUMENT_LAYOUT,
	    "compare the host's struct with the kernel's: the types of the members, and their alignment",
	    "argument %s has %zu bytes, but %s %s takes %u", name_object(&draft, object),
	    argument->size, is_value ? "a" : "each", get_string(&draft, info->type_name),
	    info->element_size);
	run->launch->report(run->launch->context, &draft.finding);
}

void explain_events(const struct run *run, struct event_log *log)
{
	const struct event *end = log->items + log->count;

	event_log_sort(log);
	for (int wants_taints = 1; wants_taints >= 0; wants_taints--) {
		for (const struct event *event = log->items; event < end; event++) {
			const struct event *other = log->items;
			struct draft draft;
			bool is_shown;

			if ((event->kind == EVENT_TAINT) != wants_taints)
				continue;
			while (other < end && (other == event || !is_implied(run, event, other)))
				other++;
			start_draft(&draft, run, event);
			is_shown = other == end && explain(&draft);
			if (wants_taints && event->b)
				taint_describe(event->b, is_shown ? &draft.finding : NULL,
					       draft.source.text);
			else if (!wants_taints && is_shown)
				run->launch->report(run->launch->context, &draft.finding);
		}
	}
	for (uint32_t object = 1; object <= run->kernel->tables->n_parameters; object++)
		check_layout(run, object);
}
