/*
 * Writing the thread table: see thread-table-format.h. Until it is opened, or if it cannot be,
 * nothing shows.
 */
#ifndef SYNC_THREAD_TABLE_H
#define SYNC_THREAD_TABLE_H

#include "testbench/protocol/thread-table-format.h"

#include <stdbool.h>

/* True the one time that it opens the thread table. */
bool thread_table_open(void);
bool thread_table_is_open(void);

/* The folder of all the thread tables; NULL outside clrig. Needs no lock. */
const char *thread_table_folder(void);

/* In the child of a fork, which must not write on its parent's. */
void thread_table_abandon(void);

/* Never NULL. */
struct thread_table_header *thread_table_header(void);

/* @p slot is 0 at first; it is assigned here, and given up by showing THREAD_TABLE_FREE. */
void thread_table_show(uint32_t *slot, const struct thread_table_thread *thread);

#endif
