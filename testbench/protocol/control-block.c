#include "config.h"

#include "testbench/protocol/control-block.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

int mapped_file_reserve(int fd, size_t size)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
		return EFBIG;
	return posix_fallocate(fd, 0, (off_t)size);
}

struct control_block *control_block_map(const char *folder, size_t size)
{
	struct control_block *block = MAP_FAILED;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" CONTROL_BLOCK_FILE, folder);

	int fd = open(path, O_RDWR | O_CLOEXEC | (size ? O_CREAT : 0), 0600);

	if (fd < 0)
		return NULL;

	int error = size ? mapped_file_reserve(fd, size) : 0;

	if (!error) {
		block = mmap(NULL, sizeof(*block), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		error = errno;
	}
	close(fd);
	errno = error;
	return block == MAP_FAILED ? NULL : block;
}

void control_block_unmap(struct control_block *block)
{
	if (block)
		munmap(block, sizeof(*block));
}

/* The long arrays are valid only up to their counts, so they are neither cleared nor copied. */
static void plan_schedule(struct schedule_block *schedule, const struct layer_plan *plan)
{
	const struct switches *switches = plan->switches;

	memset(&schedule->log, 0, offsetof(struct schedule_log, switches.items));
	schedule->plan = *plan->schedule;
	schedule->to_replay.count = switches->count;
	memcpy(schedule->to_replay.items, switches->items,
	       switches->count * sizeof(*switches->items));
}

void control_block_plan(struct control_block *block, const struct layer_plan *plan)
{
	struct run_control *run = &block->run;

	memset(run, 0,
	       plan->faults ? offsetof(struct run_control, schedule)
			    : offsetof(struct run_control, faults));
	run->probe = plan->probe;
	run->hostile = plan->hostile;
	run->race_exemption = plan->race_exemption;
	if (plan->hostile.behaviours)
		block->clients.hostile = run->has_hostile = true;
	if (plan->sim) {
		run->has_simulator = true;
		run->sim = *plan->sim;
	}
	if (plan->faults) {
		block->clients.faults = run->has_faults = true;
		run->faults.plan = *plan->faults;
		run->faults.plan.in_library = block->clients.armed_by == ARMED_BY_WORKER;
	}
	if (plan->schedule) {
		block->clients.scheduler = run->has_schedule = true;
		plan_schedule(&run->schedule, plan);
	}
}
