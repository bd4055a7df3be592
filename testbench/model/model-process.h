/*
 * A model's process. It answers a request by exiting with status 0, or by writing a line to its
 * descriptor 3. In that case it is kept, and a line to that descriptor tells it of the next
 * request.
 */
#ifndef MODEL_MODEL_PROCESS_H
#define MODEL_MODEL_PROCESS_H

#include "testbench/model/model-command.h"

#include <sys/types.h>

#define MODEL_CHANNEL_FD 3

/* Zeroed but for `log`, none is running. */
struct model_process {
	int log; /* a file opened for appending, for all that it prints */
	pid_t pid;
	int channel, end; /* the latter becomes readable when it exits; or -1 */
	char *shell, *folder;
	int exit_status; /* of the one that failed the last request, if it exited; else 0 */
};

/*
 * Has the request in the folder @p request answered, by the running process if it is that
 * command's.
 * @return 0, or -1 with what it did in *error, such as "exited with status 1"
 */
int model_process_ask(struct model_process *process, const struct model_command *command,
		      const char *request, double timeout, char **error);

/* The end of what it printed during the last request, or NULL. Release it with free(). */
char *model_process_read_log(const struct model_process *process);

/* Ends it and whatever it left running. */
void model_process_stop(struct model_process *process);

#endif
