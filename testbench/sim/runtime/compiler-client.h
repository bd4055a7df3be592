/* Has clrig-sim-compiler do jobs. message.h has the protocol. */
#ifndef SIM_RUNTIME_COMPILER_CLIENT_H
#define SIM_RUNTIME_COMPILER_CLIENT_H

#include "testbench/sim/runtime/message.h"

#include <sys/types.h>

/* A socket of ours. The program may close it and use its number again, or fork. It starts zeroed.
 */
struct compiler_socket {
	int fd;
	pid_t owner;
	ino_t inode;
};

/* Starts a job in the background, unless many are there already or it cannot be started. */
void compiler_start(struct compiler_socket *job, const struct message *request);

bool compiler_has_answered(const struct compiler_socket *job);

/* Waits for the reply, and first starts the job if need be. Any failure is a FIELD_CAUSE. */
struct message compiler_finish(struct compiler_socket *job, const struct message *request);

void compiler_cancel(struct compiler_socket *job);

#endif
