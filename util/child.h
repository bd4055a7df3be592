/*
 * Starting a child process, waiting for it and reaping it. A status is what waitpid() gives, or -1
 * with errno set. What outlives clrig all the same is ended by util/reaper.h.
 */
#ifndef UTIL_CHILD_H
#define UTIL_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#define CHILD_DEV_NULL (-1)
#define CHILD_MAX_FDS 8

/* What to run, and how. Give `argv` or `shell`; the rest may be left zero. */
struct child_setup {
	char *const *argv;
	const char *shell;	  /* a command for /bin/sh */
	const char *program;	  /* the file to run, if it is not argv[0] on $PATH */
	char *const *environment; /* in place of ours */
	char *const *settings;	  /* each NAME=VALUE, on top of the environment */
	const char *folder;	  /* to run in */
	const int *fds;		  /* become its descriptors 0, 1, 2 and so on */
	int n_fds;
	const sigset_t *blocked; /* its signal mask, which is otherwise empty */
	/* It leads a process group, out of reach of Ctrl-C, and dies with the calling thread. */
	bool own_group;
};

/* The file that @p name means on $PATH, or "". Release it with free(). */
char *child_find_program(const char *name);

/* @return the child's id, or -1 with errno set, also if the program cannot be executed */
pid_t child_start(const struct child_setup *setup);

/* Runs the program in place of this process. Returns only on failure, with errno set. */
void child_exec(const struct child_setup *setup);

/* As fork(), with our buffers flushed. The copy gets @p death_signal, unless 0, when we end. */
pid_t child_fork(int death_signal);

/* It does not reap the child, so the id, and its group's, cannot become anyone else's. */
bool child_has_ended(pid_t pid);

/* Waits at most @p seconds, and not past an interrupt. @return child_has_ended() */
bool child_await(pid_t pid, double seconds);

/* Waits for the child's end. @return its status */
int child_reap(pid_t pid);

/* Kills the child, and its group if it leads one, and reaps it. @return its status */
int child_kill(pid_t pid);

/*
 * Runs a shell command to its end, with no input. Unless @p output is NULL, it gets the standard
 * output, even after a failure; release that with free(). @return its status
 */
int child_run_shell(const char *command, char **output);

#endif
