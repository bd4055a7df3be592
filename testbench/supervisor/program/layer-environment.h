/* The environment of a process that runs under the layer. */
#ifndef PROGRAM_LAYER_ENVIRONMENT_H
#define PROGRAM_LAYER_ENVIRONMENT_H

#include <stdbool.h>

struct layer_setup {
	const char *folder;	     /* an existing folder for the journals, which is readied */
	const char *const *settings; /* "NAME=value" for the clients, then NULL; may be NULL */
	bool preload;		     /* also preload the layer, so that it sees pthread calls */
	bool wants_sources;	     /* of the kernels, in every run */
	bool keeps_build_cache;	 /* else programs are built from source, which clients may read */
	const char *only_device; /* an identity, as in protocol/device-list.h; or NULL for all */
	const char *layer;	 /* a path; NULL for the layer that came with clrig */
	bool quiet_stdout;	 /* program_launch() sends the program's to standard error */
	int output; /* unless 0, it gives the program this file for both, and no input */
	/*
	 * program_launch() asks this now and then, and times the program out if so. It may be NULL.
	 * @p pid is 0 once only the program's descendants are left.
	 */
	bool (*is_stuck)(int pid, void *context);
	void *context;
};

/*
 * This process's environment, changed so that a child and its descendants load the layer, for
 * execve() or posix_spawn(). NULL, with a message, if the machine does not allow it.
 */
char **layer_environment(const struct layer_setup *setup, char **error);
void layer_environment_free(char **environment);

/* The layer that @p setup means. Release it with free(). */
char *layer_get_path(const struct layer_setup *setup);

#endif
