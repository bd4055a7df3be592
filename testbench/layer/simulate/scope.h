/* What a simulated command runs under: a worker's session, a run of the target, or the process. */
#ifndef SIMULATE_SCOPE_H
#define SIMULATE_SCOPE_H

#include "testbench/layer/core/control.h"
#include "testbench/layer/core/layer.h"

struct scope {
	struct sim_settings settings;
	struct sim_session *session; /* or NULL, also once it has ended */
	uint64_t launches, work;     /* so far */

	unsigned pins;
	struct kernel_tally *kernels;
	size_t n_kernels;
};

struct kernel_tally {
	uint64_t key, launches;
	bool has_hung;
};

/* That of the calling thread's commands; NULL if they are not simulated. */
struct scope *scope_current(void);

struct scope *scope_pin(struct scope *scope);
void scope_unpin(struct scope *scope);

/* It lasts until the lock is dropped. */
struct kernel_tally *scope_find_kernel(struct scope *scope, uint64_t key);

/* Adds to the counts of its session and of the control block. */
void scope_count(struct scope *scope, const struct sim_counts *counts);

/* As the client starts, and around each run of the target. @p settings may be NULL for none. */
void scope_set_for_process(const struct sim_settings *settings);

void scope_begin_session(struct sim_session *session);
void scope_end_session(struct sim_session *session);

#endif
