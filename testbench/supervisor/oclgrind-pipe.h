/*
 * Oclgrind's log for other processes, whose standard error may go anywhere. It is a named pipe,
 * because each context that a process makes would empty a file.
 */
#ifndef SUPERVISOR_OCLGRIND_PIPE_H
#define SUPERVISOR_OCLGRIND_PIPE_H

struct oclgrind_pipe;

/* Processes that start from now on log to a pipe in @p folder. @return NULL with errno set */
struct oclgrind_pipe *oclgrind_pipe_open(const char *folder);
void oclgrind_pipe_close(struct oclgrind_pipe *pipe);

/* The first megabytes of what has been logged since the last call. Release it with free(). */
char *oclgrind_pipe_take(struct oclgrind_pipe *pipe);

#endif
