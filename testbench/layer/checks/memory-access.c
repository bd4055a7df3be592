#include "config.h"

#include "testbench/layer/checks/memory-access.h"

#include "testbench/layer/inject/scheduler/scheduler.h"

#include <stdio.h>
#include <sys/param.h>

#define PHRASE_SIZE 160

struct memory_access memory_access_of(const struct command *command, const struct access *access)
{
	const struct mem *mem = access->mem;
	const struct device *device = command->queue->device;
	struct memory_access current = {
		.side = side_of_command(command),
		.serial = command->serial,
		.end = graph_end_of(command),
		.queue = command->queue->object.generation,
		.device = device ? device->object.generation : 0,
		.noun = mem ? object_noun(&mem->object) : "host memory",
		.span = access->span,
		.limit = span_end(&access->span),
		.whole = access->span,
		.reads = access->reads,
		.writes = access->writes,
		.exact = access->exact,
		.usage = access->arg >= 0 ? kernel_usage_of(command->launch.kernel) : NULL,
		.arg = access->arg,
		.output = !access->reads,
		.is_simulated = command->may_get_footprint,
	};

	if (!mem)
		return current;
	current.mem = mem->object.generation;
	if (mem->parent && mem->parent->object.kind == OBJECT_MEM && !mem_is_image(mem))
		current.parent = mem->parent->object.generation;
	/* SVM is mapped by the region. */
	if (mem->object.kind == OBJECT_MEM)
		current.whole = span_range(mem->origin, mem->size);
	else
		current.coarse_svm = !(mem->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
	if (command->mapping) {
		current.mapping = true;
		current.writes = command->mapping->flags != CL_MAP_READ;
	}
	return current;
}

static enum certainty writes(const struct memory_access *current)
{
	const struct arg_usage *arg = current->usage ? &current->usage->args[current->arg] : NULL;

	if (current->used)
		return current->used->written.count ? SURELY : NO;
	if (!current->writes || (arg && arg->only_reads))
		return NO;
	return current->exact || (arg && (current->output || arg->writes)) ? SURELY : MAYBE;
}

static bool covers(const struct span *outer, const struct span *inner)
{
	size_t end = span_end(outer);
	bool solid = outer->width * outer->rows * outer->slices == end - outer->start;

	return solid && outer->start <= inner->start && span_end(inner) <= end;
}

/* Whether @p a takes in every byte that @p b might use. */
static bool engulfs(const struct memory_access *a, const struct memory_access *b)
{
	bool throughout = a->exact || (a->usage && a->usage->args[a->arg].writes_throughout);

	return throughout && covers(&a->span, &b->span);
}

static bool is_known_exactly(const struct memory_access *current)
{
	return current->exact || current->used;
}

/* The first byte that @p launch writes and @p other uses, or reads and that writes; or SIZE_MAX. */
static size_t find_contested(const struct used_bytes *launch, const struct memory_access *other)
{
	const struct used_bytes *theirs = other->used;

	if (!theirs)
		return MIN(byte_ranges_meet_span(&launch->written, &other->span),
			   other->writes ? byte_ranges_meet_span(&launch->read, &other->span)
					 : SIZE_MAX);

	size_t written = MIN(byte_ranges_meet(&launch->written, &theirs->written),
			     byte_ranges_meet(&launch->written, &theirs->read));

	return MIN(written, byte_ranges_meet(&launch->read, &theirs->written));
}

/* SIZE_MAX too if it is not known. */
static size_t first_contested(const struct memory_access *a, const struct memory_access *b)
{
	if (!is_known_exactly(a) || !is_known_exactly(b))
		return SIZE_MAX;
	return a->used	 ? find_contested(a->used, b)
	       : b->used ? find_contested(b->used, a)
			 : SIZE_MAX;
}

static enum certainty meet(const struct memory_access *a, const struct memory_access *b)
{
	if (a->mapping && b->mapping)
		return span_overlaps(&a->span, &b->span) ? SURELY : NO;
	/* Another region of mapped SVM is undefined too, but works on common devices. */
	if (a->mapping || b->mapping)
		return span_overlaps(&a->whole, &b->whole) ? SURELY
		       : a->coarse_svm && a->mem == b->mem ? MAYBE
							   : NO;
	/* A buffer and its sub-buffer conflict whichever bytes they use. */
	if (a->mem && (a->mem == b->parent || b->mem == a->parent))
		return SURELY;
	if (first_contested(a, b) != SIZE_MAX)
		return SURELY;
	if (!span_overlaps(&a->span, &b->span) ||
	    ((a->used || b->used) && is_known_exactly(a) && is_known_exactly(b)))
		return a->mem && a->mem == b->mem && a->device != b->device ? MAYBE : NO;
	return (a->exact && b->exact) || engulfs(a, b) || engulfs(b, a) ? SURELY : MAYBE;
}

enum certainty memory_accesses_conflict(const struct memory_access *a,
					const struct memory_access *b)
{
	enum certainty written = writes(a) > writes(b) ? writes(a) : writes(b);
	enum certainty met = written ? meet(a, b) : NO;

	return met < written ? met : written;
}

bool memory_access_passes_on(const struct memory_access *earlier, const struct memory_access *later)
{
	return (writes(earlier) == SURELY || (earlier->writes && earlier->output)) &&
	       later->reads && !earlier->mapping && span_overlaps(&earlier->span, &later->span);
}

bool memory_access_supersedes(const struct memory_access *later,
			      const struct memory_access *earlier)
{
	if (later->mem != earlier->mem || later->mapping != earlier->mapping ||
	    !covers(&later->span, &earlier->span))
		return false;
	if (later->exact)
		return later->writes || !earlier->writes;
	/*
	 * On the simulator, two launches of one kernel are told apart by the bytes that they use.
	 */
	return !earlier->exact && !earlier->is_simulated && later->usage == earlier->usage &&
	       later->arg == earlier->arg;
}

static void phrase(const struct memory_access *current, char text[PHRASE_SIZE])
{
	static const char *const verbs[] = {
		[NO] = "reads", [MAYBE] = "may write", [SURELY] = "writes"};
	const char *verb = verbs[writes(current)];

	if (current->usage)
		snprintf(text, PHRASE_SIZE, "kernel %s, which %s it as argument %d",
			 current->usage->name, verb, current->arg);
	else
		snprintf(text, PHRASE_SIZE, "%s, which %s it", current->side.label, verb);
}

static void report_mapped(struct violation *violation, const struct memory_access *mapping,
			  const struct memory_access *other)
{
	char what[PHRASE_SIZE];

	phrase(other, what);
	violation->rule = RULE_MAPPED_ACCESS;
	violation->sides[0] = other->side;
	violation->sides[1] = mapping->side;
	violation_report(violation, "the %s can be mapped for %s during %s", mapping->noun,
			 mapping->writes ? "writing" : "reading", what);
}

static const char *hint_for(const struct memory_access *a, const struct memory_access *b,
			    enum order order)
{
	if (order == ORDER_UNSEEN)
		return "a thread saw the first one end, but no call that clrig can see passes that on; unless atomics do, use an event or a lock";
	if (a->queue == b->queue)
		return "an out-of-order queue orders nothing: put the first one's event in the other's wait list, or a barrier between them";
	return "put the first one's event in the other's wait list and flush its queue, or wait for it first";
}

static void report_unordered(struct violation *violation, const struct memory_access *earlier,
			     const struct memory_access *later, enum order order)
{
	char first[PHRASE_SIZE], second[PHRASE_SIZE], place[PHRASE_SIZE] = "";
	size_t contested = first_contested(earlier, later);

	if (contested != SIZE_MAX)
		snprintf(place, sizeof(place), "; both use byte %zu", contested);
	phrase(earlier, first);
	phrase(later, second);
	violation->rule = RULE_UNORDERED_ACCESS;
	violation->hint = hint_for(earlier, later, order);
	violation->sides[0] = later->side;
	violation->sides[1] = earlier->side;
	violation_report(violation, "nothing orders two commands %s that use %s: %s, and %s%s",
			 earlier->queue == later->queue ? "on an out-of-order queue"
							: "on different queues",
			 !earlier->mem		      ? "the same host memory"
			 : earlier->mem == later->mem ? "one memory object"
						      : "one buffer, through a sub-buffer",
			 first, second, place);
}

void memory_accesses_report(const struct memory_access *earlier, const struct memory_access *later,
			    enum order order, const struct object *object)
{
	if (memory_accesses_conflict(earlier, later) == MAYBE) {
		if (earlier->usage && earlier->writes && !earlier->used)
			kernel_usage_investigate(earlier->usage, earlier->arg);
		if (later->usage && later->writes && !later->used)
			kernel_usage_investigate(later->usage, later->arg);
	}

	enum certainty certainty = memory_accesses_conflict(earlier, later);
	struct violation violation = {
		.level = certainty == SURELY && order == ORDER_NONE ? LEVEL_ERROR : LEVEL_WARNING,
		.object = object,
	};

	if (certainty == NO) {
		if (earlier->used || later->used)
			violation_report(&(struct violation){.rule = RULE_CLEARED_HAZARD,
							     .sides = {later->side, earlier->side}},
					 "two commands that nothing orders use different bytes");
		return;
	}
	if (violation.level == LEVEL_WARNING)
		schedule_note_suspects(earlier->side.stack, later->side.stack, certainty == MAYBE);
	if (earlier->mapping)
		report_mapped(&violation, earlier, later);
	else if (later->mapping)
		report_mapped(&violation, later, earlier);
	else
		report_unordered(&violation, earlier, later, order);
}
