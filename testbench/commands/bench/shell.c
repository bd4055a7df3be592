#include "config.h"

#include "testbench/commands/bench/shell.h"

#include "util/clock.h"
#include "util/interrupt.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MICROSECONDS 1000

bool shell_time(char *command, double *seconds)
{
	char *words[] = {(char[]){"sh"}, (char[]){"-c"}, command, NULL};
	uint64_t start = clock_now();
	bool is_told = false;
	int status = -1;
	pid_t pid;

	if (posix_spawn(&pid, "/bin/sh", NULL, NULL, words, environ) == 0) {
		while (waitpid(pid, &status, WNOHANG) == 0) {
			if (interrupt_signal() && !is_told)
				is_told = kill(pid, SIGTERM) == 0;
			usleep(POLL_MICROSECONDS);
		}
	}
	*seconds = clock_seconds_since(start);
	return status == 0;
}
