#ifndef SIM_COMPILER_SERVER_H
#define SIM_COMPILER_SERVER_H

/* Does the jobs that come over standard input, until that closes or none has come for a while. */
void server_run(void);

#endif
