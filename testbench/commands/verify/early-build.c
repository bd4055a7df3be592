#include "config.h"

#include "testbench/commands/verify/early-build.h"

#include "testbench/supervisor/driver-stage.h"
#include "util/child.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A failure says nothing here: the stage then compiles for itself, and reports the cause. */
void early_build_start(struct early_builds *builds, const struct rig_settings *settings,
		       const char *cflags, bool gpu, const char *library)
{
	pid_t pid = child_fork(SIGKILL);
	char *error = NULL;

	if (pid < 0)
		return;
	/* In both processes, so that the group is there before either goes on. */
	setpgid(pid, pid);
	if (pid == 0) {
		closefrom(STDERR_FILENO + 1);
		_exit(driver_stage_compile(settings, cflags, gpu, library, &error) != TROUBLE_NONE);
	}
	*PUSH(builds->items, builds->count) =
		(struct early_build){xstrdup(library), xstrdup(cflags), pid};
}

bool early_build_finish(struct early_builds *builds, const char *cflags, const char *library)
{
	for (size_t i = 0; i < builds->count; i++) {
		struct early_build *build = &builds->items[i];
		pid_t pid = build->pid;

		if (!pid || !text_equal(build->library, library))
			continue;
		build->pid = 0;
		if (text_equal(build->cflags, cflags) && child_await(pid, INFINITY))
			return child_reap(pid) == 0;
		child_kill(pid);
	}
	return false;
}

void early_builds_clear(struct early_builds *builds)
{
	for (size_t i = 0; i < builds->count; i++) {
		if (builds->items[i].pid)
			child_kill(builds->items[i].pid);
		free(builds->items[i].library);
		free(builds->items[i].cflags);
	}
	free(builds->items);
}
