/*
 * The calls by which instrumented code has come to where it is. Each access keeps its path, so that
 * a race within a template or a helper can be shown at the line that called it.
 */
#ifndef RACES_CALL_PATH_H
#define RACES_CALL_PATH_H

#include <stdint.h>

/* For the calling thread. Between these two, the next two need no lock. */
void call_path_begin_thread(void);
void call_path_end_thread(void);

/* @p caller is the function's return address. */
void call_path_enter(const void *caller);
void call_path_leave(void);

/* The calling thread's. Equal paths have equal ids. */
uint32_t call_path_get(void);

/* The stack of an access, whose return address is @p caller, at the end of @p path. */
uint32_t call_path_to_stack(uint32_t path, const void *caller);

#endif
