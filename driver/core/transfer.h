/*
 * Commands that move bytes. Offsets count from the buffer's start, and images move only as a whole.
 * Host memory is in use until the schedule is settled or closed.
 */
#ifndef CORE_TRANSFER_H
#define CORE_TRANSFER_H

#include "driver/core/command-queues.h"
#include "driver/core/storage.h"

/* These two go by the storage's memory mode. */
int core_upload(struct schedule *schedule, const struct storage *storage, ptrdiff_t offset,
		size_t size, const void *data);
int core_download(struct schedule *schedule, const struct storage *storage, ptrdiff_t offset,
		  size_t size, void *data);

/* Reads the buffer without holding up the host, whatever the mode. */
int core_peek(struct schedule *schedule, const struct storage *storage, void *data);

int core_upload_blank(struct schedule *schedule, struct storage *storage);
int core_upload_guards(struct schedule *schedule, struct storage *storage);
int core_download_guards(struct schedule *schedule, struct storage *storage);

int core_copy(struct schedule *schedule, const struct clrig_copy *copy, struct storage *from,
	      struct storage *to);
int core_fill(struct schedule *schedule, const struct clrig_fill *fill,
	      const struct storage *storage);

#endif
