#ifndef CORE_RUN_H
#define CORE_RUN_H

#include "driver/core/command-queues.h"
#include "driver/core/program.h"

struct run_buffer {
	const void *input;
	void *output;
	bool is_lent;
	size_t margin;	   /* on each side of a lent output */
	void *saved_input; /* a copy for later tries, when an output overwrites the input */
	struct clrig_overrun overrun;
};

struct watch {
	size_t buffer;
	void *output;
};

struct run_step {
	size_t local[3];
	struct watch *watches;
	size_t n_watches;
};

struct clrig_run {
	struct clrig_program *program;
	const struct clrig_job *job;
	struct run_buffer *buffers;
	struct run_step *steps;
	size_t n_buffers, n_steps;

	size_t guard_bytes;
	uint64_t guard_seed;
	enum clrig_queue_mode queue_mode;
	enum clrig_memory_mode memory_mode;
	bool profiling;

	struct progress progress;
	struct clrig_failure failure;
	struct clrig_profile profile;
	uint64_t *step_times;
	bool has_profile;
};

#endif
