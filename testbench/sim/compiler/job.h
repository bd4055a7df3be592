/*
 * A process of the compiler does one job and then ends, so it releases little. The job comes from
 * the command line or from the server.
 */
#ifndef SIM_COMPILER_JOB_H
#define SIM_COMPILER_JOB_H

#include "testbench/sim/runtime/message.h"
#include "util/text.h"

/* From now on the process answers on @p socket, also if it crashes or takes too long. */
void job_begin(int socket);

_Noreturn void job_finish(const struct message *reply);

/* Ends the job, with the first line of the text as its cause. */
_Noreturn PRINTF(1, 2) void job_fail(const char *format, ...);

/* A file in memory that the tools can open. @return its path; @p fd may be NULL */
char *job_make_file(const void *data, size_t size, int *fd);

struct message job_read_file(int fd);

/* Runs clang or the linker. @return NULL, or what it said about its failure */
char *job_run_tool(char *const *argv, int output);

#endif
