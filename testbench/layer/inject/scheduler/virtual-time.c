#include "config.h"

#include "testbench/layer/inject/scheduler/virtual-time.h"

#include "testbench/layer/inject/scheduler/blocked-task.h"
#include "testbench/layer/inject/scheduler/scheduler.h"
#include "testbench/layer/sync/interpose.h"

#include <sys/time.h>

#define SECOND UINT64_C(1000000000)
#define TICK 1000
#define STALL_TICK 2000000
#define MOST_SKIP SECOND
#define MOST_SECONDS (UINT64_C(1) << 33)

HIDES(clock_gettime)
HIDES(gettimeofday)
HIDES(timespec_get)
HIDES(time)

static struct {
	uint64_t now, skipped_time, idled_until;
	uint64_t calendar, monotonic; /* what those clocks show at 0 */
} clocks;

/* Whole, so that sums of nanoseconds carry alike in every run. */
static uint64_t next_second(clockid_t clock)
{
	struct timespec now;

	NEXT(clock_gettime)(clock, &now);
	return ((uint64_t)now.tv_sec + 1) * SECOND;
}

void virtual_time_begin(void)
{
	clocks.now = 1;
	clocks.skipped_time = clocks.idled_until = 0;
	clocks.calendar = next_second(CLOCK_REALTIME);
	clocks.monotonic = next_second(CLOCK_BOOTTIME);
}

void virtual_time_tick(void)
{
	clocks.now += TICK;
}

uint64_t virtual_time_deadline(const struct timespec *time, bool relative)
{
	uint64_t seconds = time->tv_sec < 0 ? 0 : (uint64_t)time->tv_sec;
	uint64_t at = (seconds < MOST_SECONDS ? seconds : MOST_SECONDS) * SECOND +
		      (uint64_t)time->tv_nsec;

	if (relative)
		return clocks.now + at;

	/* The two clocks are decades apart, so the time itself tells which is meant. */
	uint64_t start = at >= clocks.calendar / 2 ? clocks.calendar : clocks.monotonic;

	return at > start ? at - start : 1;
}

bool virtual_time_is_up(uint64_t deadline)
{
	return deadline && deadline <= clocks.now;
}

uint64_t virtual_time_until(uint64_t deadline)
{
	return deadline - clocks.now;
}

void virtual_time_idle_until(uint64_t deadline)
{
	clocks.now = clocks.idled_until = deadline;
}

bool virtual_time_may_skip_to(uint64_t deadline)
{
	return deadline && deadline - clocks.now <= MOST_SKIP - clocks.skipped_time;
}

void virtual_time_skip_to(uint64_t deadline)
{
	clocks.skipped_time += deadline - clocks.now;
	clocks.now = deadline;
	schedule.block->log.skipped_time = true;
}

void virtual_time_race_ahead(void)
{
	clocks.now += STALL_TICK;
	schedule.block->log.skipped_time = true;
}

void virtual_time_note_timeout(uint64_t deadline)
{
	schedule.block->log.skipped_time |= deadline != clocks.idled_until;
}

static bool is_virtual(void)
{
	return schedule_runs_this_thread() && !layer_thread()->inside;
}

/* Each reading ticks, so a loop that watches the clock ends. Only the running task may do that. */
static struct timespec read_clock(uint64_t start)
{
	if (task_self()->is_blocked && layer_enter()) {
		blocked_task_return(task_self());
		layer_leave();
	}
	virtual_time_tick();
	return (struct timespec){(time_t)((start + clocks.now) / SECOND),
				 (long)((start + clocks.now) % SECOND)};
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED int clock_gettime(clockid_t clock, struct timespec *now)
{
	bool is_calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
	bool is_monotonic = clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
			    clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME;

	if (!is_virtual() || !(is_calendar || is_monotonic))
		return NEXT(clock_gettime)(clock, now);
	*now = read_clock(is_calendar ? clocks.calendar : clocks.monotonic);
	return 0;
}

INTERPOSED int gettimeofday(struct timeval *now, void *zone)
{
	int result = NEXT(gettimeofday)(now, zone);

	if (result == 0 && is_virtual()) {
		struct timespec exact = read_clock(clocks.calendar);

		TIMESPEC_TO_TIMEVAL(now, &exact);
	}
	return result;
}

INTERPOSED int timespec_get(struct timespec *now, int base)
{
	if (!is_virtual() || base != TIME_UTC)
		return NEXT(timespec_get)(now, base);
	*now = read_clock(clocks.calendar);
	return base;
}

INTERPOSED time_t time(time_t *copy)
{
	if (!is_virtual())
		return NEXT(time)(copy);

	time_t now = read_clock(clocks.calendar).tv_sec;

	if (copy)
		*copy = now;
	return now;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
