/* Running someone's program under the layer. */
#ifndef PROGRAM_PROGRAM_LAUNCH_H
#define PROGRAM_PROGRAM_LAUNCH_H

#include "testbench/supervisor/program/layer-environment.h"

struct program_outcome {
	int pid;
	int exit_status; /* as a shell gives it: 128 plus the signal, if one ended the program */
	int signal;	 /* that ended it, or 0 */
	bool timed_out;
	int interrupted; /* a signal that told clrig itself to stop meanwhile, or 0 */
	double seconds;
};

enum launch_result {
	LAUNCH_RAN,
	LAUNCH_BAD_PROGRAM = 2, /* these two are clrig's exit statuses */
	LAUNCH_BAD_MACHINE = 3,
};

/*
 * Runs @p argv, found by PATH, with clrig's standard streams, and passes signals on to it. Returns
 * once it and all its descendants have ended; after @p timeout seconds, unless that is 0, they are
 * killed. The caller must have no other children meanwhile.
 */
enum launch_result program_launch(const struct layer_setup *setup, char *const *argv,
				  double timeout, struct program_outcome *outcome, char **error);

/*
 * For a debugger: this very process becomes the program. A child stays behind, to remove the folder
 * @p scratch. It returns only on failure.
 */
enum launch_result program_become(const struct layer_setup *setup, char *const *argv,
				  const char *scratch, char **error);

/*
 * After a run: fails, with the cause and the cure, unless the layer checked in and every journal
 * is whole. That is exit status 3. @p program is what was run.
 */
int layer_confirm(const struct layer_setup *setup, const char *program, char **error);

/*
 * The same, but it passes if it finds no cause: the program may have ended before its first call.
 */
int layer_find_obstacle(const struct layer_setup *setup, const char *program, char **error);

/* Such as "exited with status 1" or "was killed by SIGSEGV". Release it with free(). */
char *program_describe_end(const struct program_outcome *outcome);
char *describe_signal(int signal);

#endif
