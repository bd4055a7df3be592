#include "config.h"

#include "testbench/supervisor/watchdog.h"

#include "util/cores.h"
#include "util/process-info.h"

#include <math.h>
#include <stdlib.h>

/* The most that does not count for compiling, and how much a compiler's memory must grow. */
#define COMPILER_SECONDS 30
#define GROWTH_BYTES (256 << 10)
/* A worker that wants a core gets this share of the timeout in CPU time, or this many timeouts. */
#define CPU_SHARE 0.5
#define MAX_STARVATION 10
/* Many threads are slow even if they are sound, so this many count as one more core. */
#define THREADS_PER_CORE 8
/* Ticks are far closer than this. A machine that is paused may charge the pause to its threads. */
#define MAX_SECONDS_PER_TICK 0.25
#define LIVELOCK_SHARE 0.3 /* of the limit on spinning */
#define IDLE_TICKS_AFTER_ERROR 30

struct thread_clock {
	long id;
	uint64_t nanoseconds; /* on a CPU since it began, at the last tick */
	double used;	      /* the seconds of that which fall in the stall */
};

/* Where only clrig and the runtime are at work, all of the allowance for compiling is given. */
static bool runs_only_trusted_code(enum phase phase)
{
	return phase == PHASE_OPEN || phase == PHASE_PREPARE || phase == PHASE_CLOSE;
}

/* Elsewhere, a compiler keeps taking memory, which tells it from a loop or a deadlock. */
static void discount_compiler(struct stall *stall, int pid)
{
	size_t resident = process_get_resident(pid);

	if (resident < stall->resident + GROWTH_BYTES || stall->compiling >= COMPILER_SECONDS)
		return;
	if (stall->resident) {
		stall->compiling += stall->seconds;
		stall->seconds = 0;
		stall->cpu_before = process_get_cpu_seconds(pid);
	}
	stall->resident = resident;
}

static bool has_timed_out(const struct stall *stall, int pid, double limit)
{
	return stall->seconds >= limit &&
	       (stall->seconds >= MAX_STARVATION * limit ||
		process_get_cpu_seconds(pid) - stall->cpu_before >= CPU_SHARE * limit ||
		!process_is_busy(pid));
}

/* A thread that has just ended reads as 0, and a new one may have the id of an old one. */
static double update_clock(struct stall *stall, const struct thread_sample *thread)
{
	for (struct thread_clock *clock = stall->clocks;
	     clock && clock < stall->clocks + stall->n_clocks; clock++) {
		if (clock->id != thread->id)
			continue;
		if (thread->nanoseconds < clock->nanoseconds)
			clock->used = 0;
		else
			clock->used +=
				fmin((double)(thread->nanoseconds - clock->nanoseconds) / 1e9,
				     MAX_SECONDS_PER_TICK);
		clock->nanoseconds = thread->nanoseconds;
		return clock->used;
	}
	*PUSH(stall->clocks, stall->n_clocks) =
		(struct thread_clock){.id = thread->id, .nanoseconds = thread->nanoseconds};
	return 0;
}

/* The CPU time of the busiest thread, or of each core if several threads share them. */
static double measure_spin(struct stall *stall, const struct thread_sample *threads, size_t count)
{
	double most = 0, sum = 0;

	for (size_t i = 0; i < count; i++) {
		double used = update_clock(stall, &threads[i]);

		most = fmax(most, used);
		sum += used;
	}
	return fmax(most, sum / fmax(cores_count(), (double)stall->n_clocks / THREADS_PER_CORE));
}

/* For how long the threads have only locked and yielded. */
static double measure_livelock(struct watchdog *watchdog, const struct thread_sample *threads,
			       size_t count)
{
	struct thread_dump dump;
	long *awake = NULL;
	size_t n_awake = 0;

	if (!watch_read_thread_table(watchdog->close->prover.watch, watchdog->pid, &dump))
		return 0;
	for (size_t i = 0; i < count; i++) {
		if (!threads[i].is_asleep)
			*PUSH(awake, n_awake) = threads[i].id;
	}
	livelock_look(&watchdog->stall.livelock, &dump, awake, n_awake);
	free(awake);
	return watchdog->stall.livelock.looks * WATCHDOG_TICK_SECONDS;
}

static enum hang look_closely(struct watchdog *watchdog, enum phase phase)
{
	struct close_watch *close = watchdog->close;
	struct stall *stall = &watchdog->stall;
	size_t count;
	struct thread_sample *threads = threads_sample(watchdog->pid, &count);
	enum hang hang = hang_prove(&close->prover, threads, count);

	/* In the other phases a compiler may be at work. */
	if (!hang && phase == PHASE_RUN) {
		if (close->has_free_threads && measure_livelock(watchdog, threads, count) >
						       LIVELOCK_SHARE * close->spin_seconds)
			hang = HANG_LIVELOCK;
		else if (measure_spin(stall, threads, count) > close->spin_seconds)
			hang = HANG_SPIN;
	}
	free(threads);
	stall->idle_ticks = process_is_busy(watchdog->pid) ? 0 : stall->idle_ticks + 1;
	if (!hang && stall->idle_ticks > IDLE_TICKS_AFTER_ERROR && close->has_error(close->context))
		return HANG_TIMEOUT;
	return hang;
}

enum hang watchdog_tick(struct watchdog *watchdog, uint64_t progress, enum phase phase,
			double elapsed)
{
	struct stall *stall = &watchdog->stall;
	double limit = watchdog->timeout;

	if (stall->has_begun && progress == stall->progress) {
		stall->seconds += elapsed;
	} else {
		watchdog_clear(watchdog);
		*stall = (struct stall){true, progress,
					.cpu_before = process_get_cpu_seconds(watchdog->pid)};
	}
	if (runs_only_trusted_code(phase))
		limit += COMPILER_SECONDS;
	else if (phase != PHASE_RUN || watchdog->is_short)
		discount_compiler(stall, watchdog->pid);
	if (has_timed_out(stall, watchdog->pid, limit)) {
		watchdog->limit = limit;
		return HANG_TIMEOUT;
	}
	watchdog->limit = stall->seconds;
	return watchdog->close && stall->seconds > 0 ? look_closely(watchdog, phase) : HANG_NONE;
}

void watchdog_clear(struct watchdog *watchdog)
{
	free(watchdog->stall.clocks);
	livelock_clear(&watchdog->stall.livelock);
	watchdog->stall = (struct stall){0};
}
