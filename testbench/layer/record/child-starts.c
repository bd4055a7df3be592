/* The calls that start a program. One that is not handed the layer's variables is out of sight. */
#include "config.h"

#include "testbench/layer/sync/interpose.h"
#include "testbench/layer/sync/thread-table.h"
#include "testbench/protocol/exit-status.h"
#include "testbench/protocol/journal-format.h"

#include <spawn.h>
#include <string.h>
#include <unistd.h>

HIDES(execve)
HIDES(execvpe)
HIDES(posix_spawn)
HIDES(posix_spawnp)

static bool has_entry(char *const *environment, const char *start)
{
	while (environment && *environment && strncmp(*environment, start, strlen(start)) != 0)
		environment++;
	return environment && *environment;
}

static void check_environment(const char *program, char *const *environment)
{
	if (thread_table_folder() && !(has_entry(environment, "OPENCL_LAYERS=") &&
				       has_entry(environment, JOURNAL_FOLDER_VARIABLE "=")))
		exit_status_note_unfollowed(thread_table_folder(), program);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED int execve(const char *path, char *const argv[], char *const environment[])
{
	check_environment(path, environment);
	return NEXT(execve)(path, argv, environment);
}

INTERPOSED int execvpe(const char *file, char *const argv[], char *const environment[])
{
	check_environment(file, environment);
	return NEXT(execvpe)(file, argv, environment);
}

INTERPOSED int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

INTERPOSED int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

INTERPOSED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
			   const posix_spawnattr_t *attributes, char *const argv[],
			   char *const environment[])
{
	check_environment(path, environment);
	return NEXT(posix_spawn)(pid, path, actions, attributes, argv, environment);
}

INTERPOSED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
			    const posix_spawnattr_t *attributes, char *const argv[],
			    char *const environment[])
{
	check_environment(file, environment);
	return NEXT(posix_spawnp)(pid, file, actions, attributes, argv, environment);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
