#include "config.h"

#include "testbench/worker/timeline-stamp.h"

#include "testbench/protocol/timeline-ring.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

static struct tape *tape;

/* A worker finds the variable as it starts. Later, a lock here would be a scheduling point. */
__attribute__((constructor)) static void find_tape(void)
{
	tape = tape_open();
}

/* Under the scheduler, clock_gettime() gives a virtual time, and moves it on. */
static uint64_t read_real_clock(void)
{
	struct timespec now = {0};

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

struct stamp stamp_begin(unsigned int thread, const char *format, ...)
{
	if (!tape)
		return (struct stamp){0};

	struct tape_span span = {
		.pid = getpid(), .tid = gettid(), .seat = thread + 1, .kind = SPAN_REQUEST};
	va_list args;

	va_start(args, format);
	vsnprintf(span.name, sizeof(span.name), format, args);
	va_end(args);
	span.start = read_real_clock();
	return (struct stamp){tape_write(tape, &span), span.start};
}

/* Otherwise a long request would be overwritten before its last calls, whose thread it names. */
static uint64_t move_to_head(uint64_t ticket)
{
	struct tape_span *old = tape_find(tape, ticket);

	if (!old || TAPE_GET(tape->last))
		return ticket;

	struct tape_span copy = *old;

	copy.ticket = 0;

	uint64_t moved = tape_place(tape, &copy);

	if (moved)
		TAPE_SET(old->ticket, 0);
	return moved ? moved : ticket;
}

void stamp_end(struct stamp stamp, int status, bool failed)
{
	if (!tape)
		return;
	stamp.ticket = move_to_head(stamp.ticket);
	if (failed)
		tape_flag(tape, tape_find(tape, stamp.ticket), SPAN_FAILED);
	tape_end(tape, stamp.ticket, read_real_clock(), status);
}

void stamp_count(struct stamp stamp)
{
	if (tape)
		latency_record(&tape->latency, read_real_clock() - stamp.start);
}

void stamp_forget_all(void)
{
	if (tape)
		tape_rewind(tape);
}
