/* Ctrl-C and its kin end a run early, so that the reports are still written. */
#ifndef UTIL_INTERRUPT_H
#define UTIL_INTERRUPT_H

#include <stdbool.h>

/*
 * Catches SIGINT, SIGTERM and SIGHUP from now on, unless they are being ignored. One that is
 * repeated long after the first ends the process.
 */
void interrupt_catch(void);

/* The signal that came, or 0. */
int interrupt_signal(void);

/*
 * For when a child has died of @p signal. One that is sent to a whole job reaches its processes in
 * any order, so this waits a little for ours, if it is of that kind. @return interrupt_signal()
 */
int interrupt_await(int signal);

/* Whether it is one of those that interrupt_catch() catches. */
bool interrupt_is_kind(int signal);

/* Makes a write beyond the file-size limit an error that can be reported, in this process alone. */
void interrupt_survive_size_limit(void);

#endif
