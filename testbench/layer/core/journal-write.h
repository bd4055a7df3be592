/* Writing the journal, which is the layer's only output. */
#ifndef CORE_JOURNAL_WRITE_H
#define CORE_JOURNAL_WRITE_H

#include "testbench/protocol/journal-format.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

#define JOURNAL_MAX_PARTS 14

/*
 * Appends one record, whose payload is the parts end to end. It is not buffered: once this
 * returns, the record survives a kill. False if it was not written; nothing is written after
 * that, and clrig learns of the failure. The lock stays held, so write large contents as records
 * of a few megabytes.
 */
bool journal_write_parts(uint32_t type, const struct iovec *parts, size_t count);

/* The usual payload: a struct, then @p tail_size bytes, which may be none. */
bool journal_write(uint32_t type, const void *head, size_t head_size, const void *tail,
		   size_t tail_size);

/* Tells clrig that the journal is incomplete, for the reason @p error, an errno. */
void journal_fail(int error);

/* For the rest of the core. */

/* Opens the journal if need be. False if there is none to write. */
bool journal_begin(void);
void journal_forked(void);

#endif
