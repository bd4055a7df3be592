#include "config.h"

#include "testbench/supervisor/timeline/timeline-json.h"

#include "driver/clrig.h"
#include "testbench/finding/finding.h"
#include "testbench/finding/symbols.h"
#include "util/clock.h"
#include "util/json.h"

#include <sys/param.h>

#define KEY_SIZE 32

static const char *const kind_names[SPAN_KINDS] = {
	[SPAN_REQUEST] = "request",   [SPAN_CALL] = "call",	  [SPAN_SYNC] = "sync",
	[SPAN_CALLBACK] = "callback", [SPAN_PENDING] = "pending", [SPAN_COMMAND] = "command",
	[SPAN_VIOLATION] = "finding", [SPAN_SWITCH] = "switch",
};

/* In the order in which a process's lanes are listed. */
enum lane_kind {
	LANE_MAIN,
	LANE_HOST_THREAD, /* a host thread, and those that replace it */
	LANE_THREAD,
	LANE_SILENT, /* the layer has seen nothing of it */
	LANE_QUEUE,
};

struct lane {
	size_t process;
	enum lane_kind kind;
	uint32_t id;
};

struct entry {
	struct timeline_ring_span span;
	struct lane lane;
	size_t row; /* the index of its lane */
};

struct source {
	int pid;
	struct journal *journal; /* or NULL */
	json_t *places;		 /* by stack */
	bool has_host_threads;
};

struct snapshot {
	struct entry *entries;
	size_t count;
	struct source *processes;
	size_t n_processes;
	struct symbols *symbols;
	uint64_t origin, end;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_lane(const void *left, const void *right)
{
	const struct lane *a = &((const struct entry *)left)->lane;
	const struct lane *b = &((const struct entry *)right)->lane;

	return a->process != b->process ? ORDER(a->process, b->process)
	       : a->kind != b->kind	? ORDER(a->kind, b->kind)
					: ORDER(a->id, b->id);
}

/* A span comes before those that it contains. */
static int by_time(const void *left, const void *right)
{
	const struct timeline_ring_span *a = &((const struct entry *)left)->span;
	const struct timeline_ring_span *b = &((const struct entry *)right)->span;

	return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->ticket, b->ticket);
}

/* A wild write may have reached the ring buffer, so what makes no sense is left out. */
static void copy_spans(struct snapshot *snapshot, const struct timeline_ring *ring)
{
	uint64_t now = clock_now();

	for (size_t i = 0; i < timeline_ring_count_slots(ring); i++) {
		struct timeline_ring_span span = ring->slots[i];

		if (!timeline_ring_holds(ring, &span) || span.kind >= SPAN_KINDS || !span.start ||
		    MAX(span.start, span.end) > now || (span.end && span.end < span.start))
			continue;
		span.name[sizeof(span.name) - 1] = '\0';
		snapshot->end = MAX(snapshot->end, MAX(span.start, span.end));
		PUSH(snapshot->entries, snapshot->count)->span = span;
	}
}

/* A command that nobody waited for may have ended at any time, so it gets no length. */
static void end_open_spans(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++) {
		struct timeline_ring_span *span = &snapshot->entries[i].span;

		if (span->end)
			continue;
		span->flags |= SPAN_UNFINISHED;
		span->end = span->kind == SPAN_PENDING ? span->start : snapshot->end;
	}
}

/*
 * An error that a request owns up to may be the right answer, so it counts only if nothing else
 * did.
 */
static void mark_failed_requests(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++) {
		if (snapshot->entries[i].span.flags & SPAN_FAILED)
			return;
	}
	for (size_t i = 0; i < snapshot->count; i++) {
		struct timeline_ring_span *span = &snapshot->entries[i].span;

		if (span->kind == SPAN_REQUEST && span->status)
			span->flags |= SPAN_FAILED;
	}
}

static size_t find_process(struct snapshot *snapshot, int pid, const char *journals)
{
	size_t index = snapshot->n_processes;

	while (index--) {
		if (snapshot->processes[index].pid == pid)
			return index;
	}
	*PUSH(snapshot->processes, snapshot->n_processes) =
		(struct source){pid, journals ? journal_read_newest(journals, pid) : NULL,
				must(json_object()), false};
	return snapshot->n_processes - 1;
}

static const char *key_of_thread(const struct timeline_ring_span *span, char key[KEY_SIZE])
{
	snprintf(key, KEY_SIZE, "%d %d", span->pid, span->tid);
	return key;
}

/* The worker's spans have one of a thread's numbers, and the layer's the other. */
static void choose_lanes(struct snapshot *snapshot, const char *journals)
{
	json_t *host_threads = must(json_object()), *ids = must(json_object());
	char key[KEY_SIZE];

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct timeline_ring_span *span = &snapshot->entries[i].span;

		if (span->host_thread || span->thread)
			json_object_set_new(
				span->host_thread ? host_threads : ids, key_of_thread(span, key),
				json_integer(span->host_thread ? span->host_thread : span->thread));
	}
	for (size_t i = 0; i < snapshot->count; i++) {
		struct entry *entry = &snapshot->entries[i];
		const struct timeline_ring_span *span = &entry->span;
		size_t process = find_process(snapshot, span->pid, journals);
		uint32_t host_thread =
			(uint32_t)json_get_count(host_threads, key_of_thread(span, key));
		uint32_t id = (uint32_t)json_get_count(ids, key);

		if (span_is_on_queue(span))
			entry->lane = (struct lane){process, LANE_QUEUE, span->queue};
		else if (span->tid == span->pid)
			entry->lane = (struct lane){process, LANE_MAIN, 0};
		else if (host_thread)
			entry->lane = (struct lane){process, LANE_HOST_THREAD, host_thread - 1};
		else if (id)
			entry->lane = (struct lane){process, LANE_THREAD, id};
		else
			entry->lane = (struct lane){process, LANE_SILENT, (uint32_t)span->tid};
		snapshot->processes[process].has_host_threads |= host_thread != 0;
	}
	json_decref(ids);
	json_decref(host_threads);
}

/* Threads and queues have the numbers that findings use. */
static json_t *name_lane(const struct snapshot *snapshot, struct lane lane, unsigned int ordinal)
{
	bool is_numbered =
		lane.kind == LANE_HOST_THREAD ||
		(lane.kind == LANE_THREAD && !snapshot->processes[lane.process].has_host_threads);

	if (lane.kind == LANE_MAIN)
		return json_string("main thread");
	if (lane.kind == LANE_QUEUE)
		return json_sprintf("queue %u", lane.id);
	return is_numbered ? json_sprintf("thread %u", lane.id)
			   : json_sprintf("other thread %u", ordinal);
}

static json_t *list_lanes(struct snapshot *snapshot)
{
	json_t *lanes = must(json_array());
	unsigned int ordinal = 0;

	qsort(snapshot->entries, snapshot->count, sizeof(struct entry), by_lane);
	for (size_t i = 0; i < snapshot->count; i++) {
		struct entry *entry = &snapshot->entries[i];

		if (!i || by_lane(entry - 1, entry) != 0) {
			bool goes_on = i && entry[-1].lane.process == entry->lane.process &&
				       entry[-1].lane.kind == entry->lane.kind;

			ordinal = goes_on ? ordinal + 1 : 1;
			json_array_append_new(
				lanes,
				json_pack("{s:o, s:s, s:i}", "name",
					  name_lane(snapshot, entry->lane, ordinal), "kind",
					  entry->lane.kind == LANE_QUEUE ? "queue" : "thread",
					  "process", entry->span.pid));
		}
		entry->row = json_array_size(lanes) - 1;
	}
	return lanes;
}

static json_t *find_place(const struct snapshot *snapshot, const struct entry *entry)
{
	const struct source *process = &snapshot->processes[entry->lane.process];
	char key[KEY_SIZE];

	if (!process->journal || !entry->span.stack)
		return NULL;
	snprintf(key, sizeof(key), "%u", entry->span.stack);
	if (!json_object_get(process->places, key)) {
		char *where = symbols_where(snapshot->symbols, process->journal, entry->span.stack);

		json_object_set_new(process->places, key, where ? json_text(where) : json_null());
		free(where);
	}

	json_t *place = json_object_get(process->places, key);

	return json_is_string(place) ? place : NULL;
}

static json_t *describe_status(const struct timeline_ring_span *span)
{
	const char *name = span->kind == SPAN_REQUEST ? NULL : clrig_status_get_name(span->status);

	if (!span->status)
		return NULL;
	return name ? json_string(name) : json_sprintf("%d", span->status);
}

static json_t *list_spans(const struct snapshot *snapshot, bool marked)
{
	json_t *spans = must(json_array());

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct entry *entry = &snapshot->entries[i];
		const struct timeline_ring_span *span = &entry->span;
		const char *mark = span->flags & SPAN_FAILED	 ? "failed"
				   : span->flags & SPAN_INVOLVED ? "involved"
								 : NULL;

		json_array_append_new(
			spans,
			json_pack("{s:I, s:s, s:o, s:I, s:I, s:O*, s:o*, s:s*, s:o*}", "lane",
				  (json_int_t)entry->row, "kind", kind_names[span->kind], "name",
				  json_text(span->name), "start",
				  (json_int_t)(span->start - snapshot->origin), "end",
				  (json_int_t)(span->end - snapshot->origin), "where",
				  find_place(snapshot, entry), "status", describe_status(span),
				  "mark", marked ? mark : NULL, "unfinished",
				  span->flags & SPAN_UNFINISHED ? json_true() : NULL));
	}
	return spans;
}

static json_t *describe_range(const struct snapshot *snapshot, uint64_t start, uint64_t end)
{
	return json_pack("{s:I, s:I}", "start", (json_int_t)(start - snapshot->origin), "end",
			 (json_int_t)(end - snapshot->origin));
}

/* It ends with the first failure, and starts with the first span that had a part in that. */
static json_t *describe_failure(const struct snapshot *snapshot)
{
	uint64_t start = UINT64_MAX, end = UINT64_MAX;

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct timeline_ring_span *span = &snapshot->entries[i].span;

		if (span->flags & (SPAN_FAILED | SPAN_INVOLVED))
			start = MIN(start, span->start);
		if (span->flags & SPAN_FAILED)
			end = MIN(end, span->end);
	}
	return end == UINT64_MAX ? NULL : describe_range(snapshot, start, end);
}

/* The range is the part from which nothing is missing. */
static json_t *describe_cut(const struct snapshot *snapshot, const struct timeline_ring *ring)
{
	uint64_t kept = snapshot->count + ring->late;
	uint64_t earlier = ring->offered > kept ? ring->offered - kept : 0;
	uint64_t start = earlier ? snapshot->end : snapshot->origin, last = snapshot->origin;

	if (!earlier && !ring->late)
		return NULL;
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct timeline_ring_span *span = &snapshot->entries[i].span;

		last = MAX(last, span->start);
		/* These two kinds are written after their starts. */
		if (span->ticket + timeline_ring_count_slots(ring) > ring->head)
			start = MIN(start, span->kind == SPAN_REQUEST || span->kind == SPAN_PENDING
						   ? span->end
						   : span->start);
	}

	json_t *cut = describe_range(snapshot, start, ring->late ? last : snapshot->end);

	json_object_set_new(cut, "earlier", json_integer((json_int_t)earlier));
	json_object_set_new(cut, "later", json_integer((json_int_t)ring->late));
	return cut;
}

json_t *timeline_to_json(const struct timeline_ring *ring, const char *journals, bool marked)
{
	struct snapshot snapshot = {0};

	copy_spans(&snapshot, ring);
	if (!snapshot.count)
		return NULL;
	end_open_spans(&snapshot);
	mark_failed_requests(&snapshot);
	qsort(snapshot.entries, snapshot.count, sizeof(struct entry), by_time);
	snapshot.origin = snapshot.entries[0].span.start;
	snapshot.symbols = symbols_new();
	choose_lanes(&snapshot, journals);

	json_t *lanes = list_lanes(&snapshot);

	qsort(snapshot.entries, snapshot.count, sizeof(struct entry), by_time);

	json_t *timeline = json_pack("{s:o*, s:o*, s:o, s:o}", "failure",
				     marked ? describe_failure(&snapshot) : NULL, "cut",
				     describe_cut(&snapshot, ring), "lanes", lanes, "spans",
				     list_spans(&snapshot, marked));

	symbols_free(snapshot.symbols);
	for (size_t i = 0; i < snapshot.n_processes; i++) {
		if (snapshot.processes[i].journal)
			journal_close(snapshot.processes[i].journal);
		json_decref(snapshot.processes[i].places);
	}
	free(snapshot.processes);
	free(snapshot.entries);
	return timeline;
}
