/* Writing the board: see thread-table-format.h. Until it is opened, or if it cannot be, nothing
 * shows. */
#ifndef SYNC_THREAD_TABLE_H
#define SYNC_THREAD_TABLE_H

#include "testbench/protocol/thread-table-format.h"

#include <stdbool.h>

/* True the one time that it opens the board. */
bool board_open(void);
bool board_is_open(void);

/* The folder of all the boards; NULL outside clrig. Needs no lock. */
const char *board_folder(void);

/* In the child of a fork, which must not write on its parent's. */
void board_abandon(void);

/* Never NULL. */
struct board_header *board_header(void);

/* @p slot is 0 at first; it is assigned here, and given up by showing BOARD_VACANT. */
void board_show(uint32_t *slot, const struct board_thread *thread);

#endif
