/* Timing other programs. */
#ifndef BENCH_SHELL_H
#define BENCH_SHELL_H

#include <stdbool.h>

/*
 * Runs a shell command, which is ended at an interrupt, so it should `exec` its program.
 * @return whether it exited with 0
 */
bool shell_time(char *command, double *seconds);

#endif
