/* Running a user's shell command for a limited time. */
#ifndef RECORD_MODEL_PROCESS_H
#define RECORD_MODEL_PROCESS_H

struct command {
	const char *line;
	const char *argument; /* added as the last word */
	const char *folder;   /* to run it in */
	const char *log;      /* the file that takes what it prints */
	double timeout;
	int interruption; /* out: the signal that asked this process to stop, or 0 */
};

/*
 * Runs the command to its end, and then ends whatever it left running. For a process with one
 * thread. @return 0 if it exited with 0, else -1 with *error, such as "exited with status 1".
 */
int command_run(struct command *command, char **error);

#endif
