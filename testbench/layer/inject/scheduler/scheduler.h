/*
 * The scheduler runs the target's threads one at a time, and chooses from a seed or from a saved
 * schedule which one goes next. A bug that needs a rare interleaving can so be searched for, and
 * then replayed and shrunk. The search itself is in commands/verify/schedule/.
 *
 * A task (scheduler-task.h) is a thread, a held command or an event callback. Each OpenCL call and
 * each call that the shim sees is a scheduling point, as are the atomic and volatile accesses of
 * instrumented code. There the running task says what it is about to do and what it needs for that,
 * and picks the next among the ready tasks (turn.c). decide.c logs the choice, which strategy.c
 * makes. There is no scheduler thread.
 *
 * Invariants:
 *  - Exactly one task has the turn. A task calls into libc only once the call cannot block, and
 *    condition variables, barriers, futexes and sleeps are emulated (waits.c, virtual-time.c).
 *    One that blocks all the same loses its turn (blocked-task.h).
 *  - The same plan gives the same moves. No choice depends on an address or on real time, unless
 *    a task waits for something outside the schedule: another process, or a resident kernel.
 *  - If no task is ready and no deadline is to come, that is a deadlock. Many moves without
 *    progress are a livelock. turn.c detects both, logs where each task stands, and ends the
 * process.
 *  - What the scheduler cannot see or control (a spin, a signal between threads, an unknown
 *    command) ends the run as SCHEDULE_LOST, never as a finding. clrig then falls back to injected
 *    delays (delay.c).
 *
 * Cost: each move looks at every task, and a switch takes a futex wake and a wait. Threads do not
 * overlap, and every command goes through the engine.
 */
#ifndef SCHEDULER_SCHEDULER_H
#define SCHEDULER_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Call this with the lock held, just before the access, on the thread that makes it. Other tasks
 * may run meanwhile, so it unlocks. It does nothing unless a schedule is under way.
 *
 * Which accesses are announced must not depend on addresses or on real time, or schedules will not
 * replay. @p name is a constant such as "reads", and @p caller a return address in the target.
 * @p size is that of a variable that the thread may be polling, and otherwise 0.
 */
void schedule_access(const char *name, const void *address, size_t size, const void *caller);

/* Whether the plan makes the plain access whose return address is @p caller a scheduling point. */
bool schedule_stops_at(const void *caller);

/*
 * For later schedules to be steered at: two calls that may conflict, or two accesses that race.
 * @p needs_bytes says that only the simulator can tell.
 */
void schedule_note_suspects(uint32_t stack, uint32_t other_stack, bool needs_bytes);
void schedule_note_race(const void *caller, const void *other_caller);

/* Whether a schedule is under way, and the scheduler runs the calling thread. Needs no lock. */
bool schedule_runs_this_thread(void);

#endif
