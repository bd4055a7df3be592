/* Compiles a variant of the target in the background, while the stages before it run. */
#ifndef VERIFY_EARLY_BUILD_H
#define VERIFY_EARLY_BUILD_H

#include "testbench/worker/rig-settings.h"

#include <sys/types.h>

/* It starts zeroed. */
struct early_builds {
	struct early_build {
		char *library, *cflags;
		pid_t pid; /* 0 once it has been waited for */
	} * items;
	size_t count;
};

/* The arguments are those of driver_stage_compile(). */
void early_build_start(struct early_builds *builds, const struct rig_settings *settings,
		       const char *cflags, bool gpu, const char *library);

/* Waits for such a build, if one was started. @return whether it has made the library */
bool early_build_finish(struct early_builds *builds, const char *cflags, const char *library);

/* Ends those that are still at work. */
void early_builds_clear(struct early_builds *builds);

#endif
