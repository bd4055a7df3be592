/* The device memory behind one of a job's buffers, for one try. */
#ifndef CORE_STORAGE_H
#define CORE_STORAGE_H

#include "driver/core/guard.h"

/* What a buffer without input starts as, so that an earlier job's results never show. */
#define BLANK_BYTE 0xa5

struct storage {
	/* The caller sets these. */
	const struct clrig_buffer *buffer;
	struct clrig_device *device;
	enum clrig_memory_mode mode;
	struct guards guards;
	void *lent; /* the caller's memory, for all of the allocation; or NULL */

	cl_mem whole;  /* the allocation, guards included; a view borrows its parent's */
	char *svm;     /* the same, of an SVM buffer */
	size_t start;  /* of the buffer's own bytes in either */
	cl_mem handle; /* what kernels get: `whole`, a part of it, or an image */
	void *host;    /* the memory behind CL_MEM_USE_HOST_PTR */
	struct pool_key key;
};

/*
 * Allocates. A @p shared buffer is open to any access; @p parent is a view's. Whatever the result,
 * end with core_storage_release().
 */
int core_storage_acquire(struct storage *storage, bool shared, const struct storage *parent,
			 struct clrig_failure *failure);

/* Gives an SVM buffer a `whole`, for commands that take nothing but buffer objects. */
int core_storage_wrap_svm(struct storage *storage, struct clrig_failure *failure);

/* Nothing may be in flight, and views go before their parents. */
void core_storage_release(struct storage *storage, bool reusable);

/* An image's extents, as transfers want them. */
void core_image_get_region(const struct clrig_image *image, size_t region[3]);

#endif
