/* Finds commands that use the same memory with nothing to order them, and misplaced mappings. */
#include "config.h"

#include "testbench/layer/checks/memory-access.h"
#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/core/unknown-calls.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ACCESSES 256
#define MAX_HOST_ACCESSES 4096
#define HOST_SWEEP_SLACK 16
#define MAX_HAZARDS 16
#define USED_BYTES_SLACK 8

/* The accesses of one piece of storage that a new command might still conflict with. */
struct history {
	struct memory_access *accesses; /* oldest first */
	size_t count;
	size_t lowest, highest;				 /* no access lies outside these */
	struct vclock forgotten_reads, forgotten_writes; /* the ends of those that found no room */
	struct open_mapping {
		struct memory_access map;
		const struct mapping *mapping;
	} * mappings;
	size_t n_mappings;

	struct used_bytes_list used;

	/* If nothing had filled it, the first kernel argument that it was given as. */
	bool filled;
	const struct kernel_usage *filler;
	int filler_arg;
};

struct hazard {
	enum {
		UNORDERED,
		WEAKLY_ORDERED,
		MAPPED_TWICE,
		EARLY_UNMAP
	} kind;
	struct memory_access earlier, later;
	enum order order;
	const struct mem *mem; /* pinned by the command */
};

static struct history host_history;

/* Hazards that wait for a simulated launch to end. Each pins its memory object. */
static struct hazard *deferred;
static size_t n_deferred;

static struct history *history_of(const struct mem *mem)
{
	struct object_state *state = state_of(mem->root);

	if (!state->history) {
		state->history = layer_alloc(sizeof(*state->history));
		state->history->filled =
			mem->root->object.kind == OBJECT_SVM ||
			mem->root->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR);
	}
	return state->history;
}

static void add_hazard(struct command *command, struct hazard hazard)
{
	struct command_state *state = command_state(command);

	/* Launches from one line use different bytes, and the history bounds their number. */
	if (hazard.earlier.is_simulated || hazard.later.is_simulated) {
		*LAYER_PUSH(state->hazards, state->n_hazards) = hazard;
		return;
	}
	for (size_t i = 0; i < state->n_hazards; i++) {
		const struct hazard *known = &state->hazards[i];

		if (known->earlier.side.stack == hazard.earlier.side.stack &&
		    known->later.arg == hazard.later.arg && known->mem == hazard.mem &&
		    known->order <= hazard.order)
			return;
	}
	if (state->n_hazards < MAX_HAZARDS)
		*LAYER_PUSH(state->hazards, state->n_hazards) = hazard;
	else
		violation_unchecked("further hazards of a command that has 16");
}

/* An access whose end some thread has seen can give no more than a warning. */
static void drop_observed(struct history *history)
{
	size_t kept = 0;

	for (size_t i = 0; i < history->count; i++)
		if (!graph_is_observed(history->accesses[i].end))
			history->accesses[kept++] = history->accesses[i];
	history->count = kept;
}

/* Half at a time, so that it is seldom needed. */
static void drop_oldest(struct history *history, size_t most)
{
	size_t excess = history->count > most / 2 ? history->count - most / 2 : 0;

	for (size_t i = 0; i < excess; i++)
		vclock_add(history->accesses[i].writes ? &history->forgotten_writes
						       : &history->forgotten_reads,
			   history->accesses[i].end);
	history->count -= excess;
	memmove(history->accesses, history->accesses + excess,
		history->count * sizeof(*history->accesses));
}

static void check_forgotten(const struct history *history, const struct memory_access *current,
			    const struct vclock *before)
{
	if (!vclock_has_all(before, &history->forgotten_writes) ||
	    (current->writes && !vclock_has_all(before, &history->forgotten_reads)))
		violation_unchecked(
			"some hazards, since hundreds of commands were in flight on the same memory");
}

static void clear_forgotten(struct history *history)
{
	vclock_clear(&history->forgotten_reads);
	vclock_clear(&history->forgotten_writes);
}

static void remember(struct history *history, const struct memory_access *current)
{
	static size_t next_host_sweep;
	bool is_host = history == &host_history;
	size_t most = is_host ? MAX_HOST_ACCESSES : MAX_ACCESSES;

	if (is_host && history->count >= next_host_sweep) {
		drop_observed(history);
		next_host_sweep = 2 * history->count + HOST_SWEEP_SLACK;
	}
	if (history->count == most) {
		drop_observed(history);
		drop_oldest(history, most);
	}
	if (!history->count || current->span.start < history->lowest)
		history->lowest = current->span.start;
	if (!history->count || current->limit > history->highest)
		history->highest = current->limit;
	*LAYER_PUSH(history->accesses, history->count) = *current;
}

/* Most pairs are in different places, which is far quicker to see than their order. */
static bool are_apart(const struct memory_access *a, const struct memory_access *b)
{
	/* One test, since which of the two comes first cannot be predicted. */
	size_t start = a->span.start > b->span.start ? a->span.start : b->span.start;
	size_t limit = a->limit < b->limit ? a->limit : b->limit;

	return start >= limit && a->mem == b->mem && (!a->mem || a->device == b->device) &&
	       !a->mapping && !b->mapping;
}

/* Returns whether @p earlier is still worth keeping. */
static bool compare_one(struct command *command, const struct memory_access *earlier,
			const struct memory_access *current, const struct mem *mem)
{
	if (earlier->serial == current->serial)
		return true;

	enum order order = graph_order(earlier->end, command);

	/* Threads reuse each other's host memory through malloc(), which is not seen. */
	if (!mem && order != ORDER_NONE && graph_is_observed(earlier->end))
		return false;
	if (order == ORDER_KNOWN && mem && !graph_is_firm(earlier->end, command) &&
	    memory_access_passes_on(earlier, current))
		add_hazard(command,
			   (struct hazard){WEAKLY_ORDERED, *earlier, *current, order, mem});
	if (order == ORDER_KNOWN)
		return !memory_access_supersedes(current, earlier);
	if (order == ORDER_UNSEEN && (!mem || !shim_is_present()))
		return true;

	enum certainty certainty = memory_accesses_conflict(earlier, current);

	if (certainty != NO)
		add_hazard(command, (struct hazard){UNORDERED, *earlier, *current, order, mem});
	/* One missing edge is one finding, whatever else comes after. */
	return certainty != SURELY || order != ORDER_NONE || earlier->is_simulated ||
	       current->is_simulated;
}

/* The index of the first access, from @p i on, that @p current may conflict with or supersede. */
static size_t next_concerned(const struct history *history, size_t i,
			     const struct memory_access *current, const struct vclock *before)
{
	for (; i < history->count; i++) {
		const struct memory_access *earlier = &history->accesses[i];

		if (!are_apart(earlier, current) &&
		    (earlier->writes || current->writes || vclock_has(before, earlier->end)))
			break;
	}
	return i;
}

static void compare(struct command *command, struct history *history,
		    const struct memory_access *current, const struct mem *mem)
{
	const struct vclock *before = graph_clock_of(command);
	struct memory_access *accesses = history->accesses;
	size_t kept = 0;

	check_forgotten(history, current, before);
	if (!mem && (current->span.start >= history->highest || current->limit <= history->lowest))
		return;
	for (size_t i = 0; i < history->count;) {
		size_t next = next_concerned(history, i, current, before);
		bool stays = next < history->count &&
			     compare_one(command, &accesses[next], current, mem);
		size_t staying = next - i + stays;

		if (kept != i)
			memmove(accesses + kept, accesses + i, staying * sizeof(*accesses));
		kept += staying;
		i = next + 1;
	}
	history->count = kept;
}

static struct open_mapping *find_mapping(const struct history *history,
					 const struct mapping *mapping)
{
	for (size_t i = 0; i < history->n_mappings; i++)
		if (history->mappings[i].mapping == mapping)
			return &history->mappings[i];
	return NULL;
}

static void close_mapping(struct history *history, struct open_mapping *open)
{
	if (open)
		*open = history->mappings[--history->n_mappings];
}

/* The command is enqueued between a map and its unmap, so it is neither before nor after both. */
static void compare_with_mappings(struct command *command, const struct history *history,
				  const struct memory_access *current, const struct mem *mem)
{
	for (size_t i = 0; i < history->n_mappings; i++) {
		const struct memory_access *map = &history->mappings[i].map;

		if (memory_accesses_conflict(map, current) != NO)
			add_hazard(command,
				   (struct hazard){current->mapping ? MAPPED_TWICE : UNORDERED,
						   *map, *current, ORDER_NONE, mem});
	}
}

static void check_unmap(struct command *command, struct history *history,
			const struct memory_access *current, const struct mem *mem)
{
	struct open_mapping *open = find_mapping(history, command->mapping);
	enum order order = open ? graph_order(open->map.end, command) : ORDER_KNOWN;

	if (order == ORDER_NONE || (order == ORDER_UNSEEN && shim_is_present()))
		add_hazard(command, (struct hazard){EARLY_UNMAP, open->map, *current, order, mem});
	close_mapping(history, open);
	remember(history, current);
}

/* A kernel that is the first to be given an empty buffer is there to fill it. */
static void trace_filling(struct history *history, struct memory_access *current)
{
	if (current->exact || !current->usage) {
		history->filled |= current->writes;
		return;
	}
	if (!history->filled && current->writes) {
		history->filled = true;
		history->filler = current->usage;
		history->filler_arg = current->arg;
	}
	current->output |= history->filler == current->usage && history->filler_arg == current->arg;
}

static void check_access(struct command *command, const struct access *access)
{
	const struct mem *mem = access->mem;
	struct history *history = mem ? history_of(mem) : &host_history;
	struct memory_access current = memory_access_of(command, access);

	if (mem && mem->root->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER && !current.exact) {
		violation_unchecked(
			"kernels' use of fine-grained SVM, which the host may share while they run");
		return;
	}
	if (mem && current.mapping && command->kind == COMMAND_UNMAP) {
		check_unmap(command, history, &current, mem);
		return;
	}
	if (mem) {
		history->filled |= unknown_may_have_written(mem);
		trace_filling(history, &current);
	}
	if (current.is_simulated)
		used_bytes_expect(&history->used, command->serial, access->arg);
	compare_with_mappings(command, history, &current, mem);
	compare(command, history, &current, mem);
	if (current.mapping)
		*LAYER_PUSH(history->mappings, history->n_mappings) =
			(struct open_mapping){current, command->mapping};
	else
		remember(history, &current);
}

static bool is_in_history(const struct used_bytes *used, const void *context)
{
	const struct history *history = context;

	for (size_t i = 0; i < history->count; i++)
		if (history->accesses[i].serial == used->serial)
			return true;
	return false;
}

/* A launch in a loop uses the same bytes each time, and stands for those before it in its queue. */
static void drop_repeated(struct history *history, const struct command *command,
			  const struct used_bytes *used)
{
	size_t kept = 0;

	if (command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		return;
	for (size_t i = 0; i < history->count; i++) {
		const struct memory_access *earlier = &history->accesses[i];
		bool may_repeat = earlier->is_simulated && earlier->serial < command->serial &&
				  earlier->queue == command->queue->object.generation;
		const struct used_bytes *former =
			may_repeat ? used_bytes_find(&history->used, earlier->serial, earlier->arg)
				   : NULL;

		if (!former || !used_bytes_are_same(former, used))
			history->accesses[kept++] = *earlier;
	}
	history->count = kept;
}

static void take_footprint(struct command *command)
{
	for (size_t i = 0; command->may_get_footprint && i < command->n_accesses; i++) {
		struct history *history = history_of(command->accesses[i].mem);

		if (!n_deferred && history->used.count > 2 * history->count + USED_BYTES_SLACK)
			used_bytes_prune(&history->used, is_in_history, history);

		const struct used_bytes *used =
			used_bytes_take(&history->used, command, &command->accesses[i]);

		if (used)
			drop_repeated(history, command, used);
	}
}

void hazards_check_command(struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++)
		if (!span_is_empty(&command->accesses[i].span) &&
		    !command->accesses[i].is_incidental)
			check_access(command, &command->accesses[i]);
	/* One that waited for a user event is checked only when the call that set it returns. */
	if (command_state(command)->has_ended)
		take_footprint(command);
}

static void report_mapping(const struct hazard *hazard)
{
	struct violation violation = {
		.rule = RULE_BAD_MAPPING,
		.sides = {hazard->later.side, hazard->earlier.side},
		.object = &hazard->mem->object,
	};

	if (hazard->kind == EARLY_UNMAP) {
		violation.level = hazard->order == ORDER_NONE ? LEVEL_ERROR : LEVEL_WARNING;
		violation.hint = "wait for the map, or put its event in the unmap's wait list";
		violation_report(&violation, "nothing orders this unmap after its map");
	} else {
		violation.level = LEVEL_WARNING;
		violation.hint =
			"unmap first: other runtimes refuse this with CL_INVALID_OPERATION";
		violation_report(&violation,
				 "two mappings of one %s overlap, and one is for writing",
				 hazard->later.noun);
	}
}

static void report_weak_order(const struct hazard *hazard)
{
	struct violation violation = {
		.rule = RULE_NO_SYNC_POINT,
		.sides = {hazard->earlier.side, hazard->later.side},
		.object = &hazard->mem->object,
	};

	violation_report(
		&violation,
		"%s uses what %s wrote, after only a poll or the return of a blocking write, which need not make it visible to other commands",
		hazard->later.side.label, hazard->earlier.side.label);
}

static const struct used_bytes *find_used(const struct mem *mem, const struct memory_access *access)
{
	return access->is_simulated
		       ? used_bytes_find(&history_of(mem)->used, access->serial, access->arg)
		       : NULL;
}

static bool must_wait(const struct hazard *hazard)
{
	const struct used_bytes *earlier = find_used(hazard->mem, &hazard->earlier);
	const struct used_bytes *later = find_used(hazard->mem, &hazard->later);

	return (earlier && !earlier->has_ended) || (later && !later->has_ended);
}

/* The report may unlock, but not once both sides are known exactly. */
static void report_unordered(struct hazard hazard)
{
	const struct used_bytes *earlier = find_used(hazard.mem, &hazard.earlier);
	const struct used_bytes *later = find_used(hazard.mem, &hazard.later);

	if ((hazard.earlier.exact || (earlier && earlier->is_known)) &&
	    (hazard.later.exact || (later && later->is_known))) {
		hazard.earlier.used = earlier;
		hazard.later.used = later;
	}
	memory_accesses_report(&hazard.earlier, &hazard.later, hazard.order,
			       (const struct object *)hazard.mem);
}

/* With @p all, what has not run is judged as on a real device. */
static void report_deferred(bool all)
{
	for (size_t i = 0; i < n_deferred;) {
		struct hazard hazard = deferred[i];

		if (!all && must_wait(&hazard)) {
			i++;
			continue;
		}
		deferred[i] = deferred[--n_deferred];
		report_unordered(hazard);
		object_unpin((void *)hazard.mem);
	}
}

void hazards_report(struct command *command)
{
	struct command_state *state = command_state(command);

	while (state->n_hazards) {
		struct hazard hazard = state->hazards[--state->n_hazards];

		if (hazard.kind == WEAKLY_ORDERED) {
			report_weak_order(&hazard);
		} else if (hazard.kind != UNORDERED) {
			report_mapping(&hazard);
		} else if (must_wait(&hazard)) {
			object_pin((void *)hazard.mem);
			*LAYER_PUSH(deferred, n_deferred) = hazard;
		} else {
			report_unordered(hazard);
		}
	}
	report_deferred(false);
}

static void ask_for_footprint(struct command *command)
{
	command->wants_footprint = true;
}

static void after(struct command *command, cl_int status)
{
	(void)status;
	command_state(command)->has_ended = true;
	take_footprint(command);
	report_deferred(false);
}

void hazards_conclude(void)
{
	report_deferred(true);
}

/* The runtime refused the command, so it accesses nothing. */
static void withdraw(const struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct mem *mem = command->accesses[i].mem;
		struct history *history = mem ? history_of(mem) : &host_history;
		size_t kept = 0;

		for (size_t t = 0; t < history->count; t++)
			if (history->accesses[t].serial != command->serial)
				history->accesses[kept++] = history->accesses[t];
		history->count = kept;
		if (command->kind == COMMAND_MAP)
			close_mapping(history, find_mapping(history, command->mapping));
	}
}

/* Every command on a memory object has ended by the time of its destructor. */
static void callback_begin(struct callback *callback)
{
	const struct mem *mem = (const struct mem *)callback->object;

	if (!mem || callback->kind != CALLBACK_MEM_DESTRUCTOR)
		return;

	const struct history *history = history_of(mem);

	for (size_t i = 0; i < history->count; i++)
		if (mem == mem->root || history->accesses[i].mem == mem->object.generation)
			graph_learn(history->accesses[i].end);
}

static void leave(struct call *call)
{
	if (call->command && call->status == CL_SUCCESS)
		hazards_report(call->command);
	else if (call->command)
		withdraw(call->command);
}

static void object_freed(struct object *object)
{
	struct history *history = state_of(object)->history;

	/* Its unmap may have been terminated before it was checked. */
	if (object->kind == OBJECT_MAPPING) {
		const struct mapping *mapping = (struct mapping *)object;
		struct history *mapped = history_of(mapping->mem);

		close_mapping(mapped, find_mapping(mapped, mapping));
	}
	if (!history)
		return;
	clear_forgotten(history);
	used_bytes_clear(&history->used);
	free(history->accesses);
	free(history->mappings);
	free(history);
}

static void command_freed(struct command *command)
{
	free(command_state(command)->hazards);
}

/* What an earlier scenario left in flight is its own affair. */
static void scenario_began(void)
{
	host_history.count = 0;
	clear_forgotten(&host_history);
}

const struct check hazards_check = {
	.hooks = {.leave = leave,
		  .command = ask_for_footprint,
		  .after = after,
		  .object_freed = object_freed,
		  .command_freed = command_freed,
		  .callback_begin = callback_begin},
	.scenario_began = scenario_began,
};
