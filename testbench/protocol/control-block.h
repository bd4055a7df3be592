/*
 * The control block: all that clrig tells the layer's clients, and the counters and logs that they
 * keep for clrig. It is a file in the journals' folder, which clrig and every process under the
 * layer map, so it outlives a crash. It is also within reach of the target's wild writes, so clrig
 * trusts no count or length in it.
 *
 * `clients` says which clients start in a process. `run` says what they do in one run of the
 * target. A program's processes arm the clients with it as they start. A worker makes many runs,
 * and arms them with it before each (see worker-api.h).
 */
#ifndef PROTOCOL_CONTROL_BLOCK_H
#define PROTOCOL_CONTROL_BLOCK_H

#include "testbench/protocol/capture-format.h"
#include "testbench/protocol/fault-control.h"
#include "testbench/protocol/hostile-control.h"
#include "testbench/protocol/schedule-log.h"
#include "testbench/protocol/sim-control.h"

#include <limits.h>
#include <stddef.h>

#define CONTROL_BLOCK_FILE "control"

/* Who arms the clients with the block's `run`. Unless nobody does, the activity client starts. */
enum armed_by {
	ARMED_BY_NOBODY,
	ARMED_BY_PROGRAM,
	ARMED_BY_WORKER,
};

/*
 * Each process reads this once. All but faults, build reuse and the simulator need the layer
 * preloaded.
 */
struct layer_clients {
	enum armed_by armed_by;
	bool monitor;
	bool probe; /* the monitor also provokes what it suspects, by legal means, to prove it */
	bool hostile, races; /* these need the monitor */
	bool faults, scheduler, capture;
	bool serialises;  /* the runtime is not thread-safe, so threads take turns in it */
	bool build_reuse; /* repeated builds are served from binaries, so no header may change */
	bool direct_transfers; /* at all times, not only while schedules or faults are armed */
	enum sim_mode sim_mode;
	bool sim_has_compiler;
	struct sim_settings sim; /* for launches that no session or run has other settings for */
};

/* Bytes of the object that init_driver() returns, in which no access is a race. */
struct race_exemption {
	uint64_t offset, size;
};

struct race_counts {
	uint64_t accesses;   /* to the target's own memory */
	uint64_t unlocked;   /* atomic and volatile ones */
	bool bare_futex;     /* it used a futex whose word no atomic operation orders */
	char file[PATH_MAX]; /* the instrumented one that was loaded last, which offsets refer to */
};

/* One run of the target. Zeros arm nothing. */
struct run_control {
	bool probe, has_hostile, has_faults, has_schedule, has_simulator;
	struct sim_settings sim;
	struct hostile_settings hostile;
	struct hostile_counts hostile_counts; /* filled in when a worker disarms */
	struct race_exemption race_exemption;
	struct race_counts race_counts;
	struct fault_block faults;
	struct schedule_block schedule;
};

struct control_block {
	struct sim_counts sim_counts; /* of all processes so far */
	bool is_instrumented;	      /* a process has had code for the race detector */
	struct layer_clients clients;
	union {
		struct run_control run;
		struct capture_control capture;
	};
};

/* What the clients are to do in one run. The pointers are borrowed, and may be NULL. */
struct layer_plan {
	bool probe;
	struct hostile_settings hostile; /* off if it has no behaviours */
	struct race_exemption race_exemption;
	const struct sim_settings *sim;
	const struct fault_plan *faults;
	const struct schedule_plan *schedule;
	const struct switches *switches; /* with `schedule` */
};

/* The bytes of a block up to the end of @p member. A file holds only as much as is used. */
#define CONTROL_BLOCK_SIZE(member) \
	(offsetof(struct control_block, member) + sizeof(((struct control_block *)0)->member))

/*
 * Claims the space of a file that will be mapped: a store into a hole would raise SIGBUS on a full
 * disk, and passing the limit on file size raises SIGXFSZ. @return 0, or an errno value
 */
int mapped_file_reserve(int fd, size_t size);

/*
 * Maps the block in @p folder. Unless @p size is 0, its file is first made, or extended with zeros,
 * to that size. NULL, with errno set, on failure.
 */
struct control_block *control_block_map(const char *folder, size_t size);
void control_block_unmap(struct control_block *block);

/* Sets `run` up for the next run, and turns on the clients that it needs. */
void control_block_plan(struct control_block *block, const struct layer_plan *plan);

#endif
