/*
 * Only a process's parent learns how it ended, and a wrapper script may not pass that on. So
 * whoever waits for a process, clrig or one of the program's, writes it on the process's thread
 * table. These are safe in a signal handler. @p folder is the journals'.
 */
#ifndef PROTOCOL_EXIT_STATUS_H
#define PROTOCOL_EXIT_STATUS_H

#include <stdbool.h>

/* Lets others find the thread table @p name by the calling process's id. Returns 0 or an errno. */
int exit_status_link_thread_table(const char *folder, const char *name);

/* Process @p pid has been waited for. @p signal ended it, or is 0. */
void exit_status_store(const char *folder, int pid, int signal);

/* A signal that one of the program's processes sends to another is not one from outside. */
void exit_status_note_sent(const char *folder, int signal);
bool exit_status_was_sent(const char *folder, int signal);

/*
 * @p program is started without the layer, so nothing will be known of it. This leaves a file in
 * the folder, whose name is the prefix and then the program's.
 */
#define UNFOLLOWED_PREFIX "unfollowed-"
void exit_status_note_unfollowed(const char *folder, const char *program);

#endif
