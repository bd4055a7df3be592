/* A small process that ends whatever clrig has started once clrig is gone, even by SIGKILL. */
#ifndef UTIL_REAPER_H
#define UTIL_REAPER_H

#include <sys/types.h>

/* After SIGTERM, what clrig is waiting for gets this long, so that the reports come in time. */
#define TERM_GRACE_SECONDS 5

/* For use before there are threads or children. exit() then waits for the reaper's work. */
void reaper_start(void);

/* What exit() does, for those who leave by _exit(). */
void reaper_finish(void);

/* Has what is running after TERM_GRACE_SECONDS ended, though clrig lives. For a signal handler. */
void reaper_hurry(void);

/* It is a child that wait() does not see. 0 if there is none. */
pid_t reaper_get_pid(void);

#endif
