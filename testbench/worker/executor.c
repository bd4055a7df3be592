#include "config.h"

#include "testbench/worker/executor.h"

#include "testbench/protocol/timeline-ring.h"
#include "testbench/report/report.h"
#include "testbench/worker/symptom.h"
#include "util/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

/* One of the executor's places, which one thread after another may fill. */
struct slot {
	const struct executor *executor;
	unsigned int thread;
	uint64_t turn, end_turn;
	bool is_finished, has_returned;
};

static struct timeline_ring *timeline; /* NULL unless one is recorded */

/* A worker finds the variable as it starts. Later, a lock here would be a scheduling point. */
__attribute__((constructor)) static void find_timeline(void)
{
	timeline = timeline_ring_open();
}

static void check_threads(const struct executor *executor, int error)
{
	if (error)
		symptom_blame_machine(text_format("cannot start %u thread%s: %s", executor->threads,
						  text_plural(executor->threads), strerror(error)));
}

/* The lost thread may hold anything, so the supervisor goes on as after exit(). */
static void end_for_lost_thread(void *context)
{
	const struct executor *executor = context;

	executor->worker_shm->lost_thread = true;
	_exit(EXIT_FINDING);
}

static void *take_turns(void *argument)
{
	struct slot *slot = argument;
	const struct executor *executor = slot->executor;

	while (slot->turn < slot->end_turn && !slot->is_finished)
		slot->is_finished =
			!executor->take_turn(slot->thread, slot->turn++, executor->context);
	slot->has_returned = true;
	return NULL;
}

static void fill_slot(unsigned int thread, void *context)
{
	const struct executor *executor = context;
	struct slot slot = {.executor = executor, .thread = thread, .end_turn = UINT64_MAX};

	if (!executor->get_lifetime) {
		take_turns(&slot);
		return;
	}
	while (!slot.is_finished) {
		pthread_t id = 0;

		slot.end_turn = slot.turn + executor->get_lifetime(thread, executor->context);
		slot.has_returned = false;
		check_threads(executor, pthread_create(&id, NULL, take_turns, &slot));
		pthread_join(id, NULL);
		if (!slot.has_returned)
			end_for_lost_thread(context);
	}
}

void executor_run(const struct executor *executor)
{
	check_threads(executor, host_run_watched(executor->threads, fill_slot,
						 executor->is_followed ? NULL : end_for_lost_thread,
						 (void *)executor));
}

/* Under the scheduler, clock_gettime() gives a virtual time, and moves it on. */
static uint64_t read_real_clock(void)
{
	struct timespec now = {0};

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static void begin_span(struct request *request)
{
	struct timeline_ring_span span = {.pid = getpid(),
					  .tid = gettid(),
					  .host_thread = request->shown_thread + 1,
					  .kind = SPAN_REQUEST};

	if (request->shows_index)
		snprintf(span.name, sizeof(span.name), "%s%srequest %ju", request->name ?: "",
			 request->name ? ", " : "", (uintmax_t)request->index);
	else
		snprintf(span.name, sizeof(span.name), "%s", request->name);
	request->span_start = span.start = read_real_clock();
	request->span_ticket = timeline_ring_write(timeline, &span);
}

/* Otherwise a long request would be overwritten before its last calls, whose thread it names. */
static uint64_t move_span_to_head(uint64_t ticket)
{
	struct timeline_ring_span *old = timeline_ring_find(timeline, ticket);

	if (!old || TIMELINE_RING_GET(timeline->last))
		return ticket;

	struct timeline_ring_span copy = *old;

	copy.ticket = 0;

	uint64_t moved = timeline_ring_place(timeline, &copy);

	if (moved)
		TIMELINE_RING_SET(old->ticket, 0);
	return moved ? moved : ticket;
}

static void end_span(const struct request *request, int status, bool failed)
{
	uint64_t now = read_real_clock(), ticket = move_span_to_head(request->span_ticket);

	if (request->counts_toward_latency)
		latency_record(&timeline->latency, now - request->span_start);
	if (failed)
		timeline_ring_flag(timeline, timeline_ring_find(timeline, ticket), SPAN_FAILED);
	timeline_ring_end(timeline, ticket, now, status);
}

void executor_rewind_timeline(void)
{
	if (timeline)
		timeline_ring_rewind(timeline);
}

static void take_note(struct request_note *note, const struct request *request, uint64_t time)
{
	atomic_store_explicit(&note->item, request->item, memory_order_relaxed);
	atomic_store_explicit(&note->index, request->index, memory_order_relaxed);
	atomic_store_explicit(&note->time, time, memory_order_relaxed);
}

void request_begin(struct request *request)
{
	if (timeline)
		begin_span(request);
	if (!request->notes)
		return;
	request->start = clock_now();
	take_note(&request->notes->current, request, request->start);
}

void request_answered(struct request *request, int status, bool failed)
{
	if (request->notes)
		request->nanoseconds = clock_now() - request->start;
	if (timeline)
		end_span(request, status, failed);
}

void request_end(const struct request *request)
{
	struct thread_notes *notes = request->notes;

	if (notes) {
		take_note(request->calls_driver ? &notes->last_call : &notes->last_other, request,
			  request->start + request->nanoseconds);
		atomic_store_explicit(&notes->current.time, 0, memory_order_relaxed);
	}
	worker_shm_tick(request->worker_shm);
}
