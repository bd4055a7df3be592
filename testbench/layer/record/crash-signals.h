/*
 * Telling a crash from a signal that the program handles. The layer's handler stands in for the
 * program's own, or for the default action, and sigaction() goes on showing the program what it
 * set. A signal is a crash once it is sure to end the process: it meets the default action, its
 * handler exits, or its handler returns into abort(). One that is handled costs two system calls.
 */
#ifndef RECORD_CRASH_SIGNALS_H
#define RECORD_CRASH_SIGNALS_H

/* Until this is called, the process's signals are left alone. */
void crash_signals_take_over(void);

/* In the child of a fork. */
void crash_signals_forked(void);

#endif
