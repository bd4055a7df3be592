/*
 * Keeps a sim_memory for each allocation, and follows every command that writes or reads it.
 * Whatever cannot be followed counts as written, so it raises no alarm.
 */
#ifndef SIMULATE_WRITTEN_BYTES_H
#define SIMULATE_WRITTEN_BYTES_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/simulate/scope.h"
#include "testbench/sim/runtime/sim.h"

/* The latest transfer from the host into an allocation. */
struct upload {
	struct side side; /* it has no label if there was none */
	size_t start, end;
};

void written_bytes_created(struct mem *mem);
void written_bytes_object_freed(struct mem *mem);

/* For a command whose effect on memory is not known. */
void written_bytes_assume(const struct command *command);

/* For a held command other than a launch, which has completed. @p report gets what it reads. */
void written_bytes_follow(const struct command *command, const struct scope *scope,
			  sim_report_fn *report, void *context);

/*
 * For a launch, which has the result to itself until it gives it back. NULL if memory ran out.
 * @p mem owns its storage.
 */
struct sim_memory *written_bytes_borrow(struct mem *mem);
void written_bytes_give_back(struct mem *mem, struct sim_memory *memory);

struct upload written_bytes_get_upload(const struct mem *mem);

#endif
