/* What the kernel knows about processes. */
#ifndef UTIL_PROCESS_INFO_H
#define UTIL_PROCESS_INFO_H

#include <stdbool.h>
#include <sys/types.h>

/* Of all its threads together; 0 once it is gone. */
double process_get_cpu_seconds(pid_t pid);

/* Whether any of its threads is running, or waiting for a core or for the disk. */
bool process_is_busy(pid_t pid);

/* Its resident memory in bytes; 0 once it is gone. */
size_t process_get_resident(pid_t pid);

/* The most resident memory that this process has had since it started, or since the reset. */
size_t process_get_peak_resident(void);
void process_reset_peak_resident(void);

/* Whether its first thread has ended. The others may live on. */
bool process_has_lost_main_thread(pid_t pid);

/* Whether all of it has ended, but for its exit status. */
bool process_is_zombie(pid_t pid);

/* 0 if the process has gone. */
pid_t process_get_parent(pid_t pid);

/* Calls @p test for every process. @return for how many it held */
size_t process_count_if(bool (*test)(pid_t pid, void *context), void *context);

/* Of this process. */
bool process_is_debugged(void);

/* NULL if nothing traces this process. Release it with free(). */
char *process_get_tracer_name(void);

#endif
