#include "config.h"

#include "driver/core/storage.h"

#include "driver/core/command-queues.h"

#include <stdlib.h>
#include <sys/param.h>

#define HOST_ALIGNMENT 4096

static cl_mem_flags access_flags(enum clrig_access access)
{
	if (access == CLRIG_ACCESS_READ)
		return CL_MEM_READ_ONLY;
	return access == CLRIG_ACCESS_WRITE ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
}

/* OpenCL has no empty allocations. */
static size_t whole_size(const struct storage *storage)
{
	return MAX(storage->guards.front + storage->buffer->size + storage->guards.back, 1);
}

static int create_whole(struct storage *storage, cl_mem_flags flags, void *host,
			struct clrig_failure *failure)
{
	cl_int rc;

	storage->whole =
		clCreateBuffer(storage->device->context, flags, whole_size(storage), host, &rc);
	return core_check(failure, "clCreateBuffer", rc);
}

static int create_on_host(struct storage *storage, cl_mem_flags flags,
			  struct clrig_failure *failure)
{
	storage->host = aligned_alloc(HOST_ALIGNMENT, roundup(whole_size(storage), HOST_ALIGNMENT));
	if (!storage->host)
		return core_check(failure, "malloc", CL_OUT_OF_HOST_MEMORY);
	return create_whole(storage, flags | CL_MEM_USE_HOST_PTR, storage->host, failure);
}

/* Only a buffer of the very same size is reused: spare bytes would hide an access out of bounds. */
static int take_from_pool(struct storage *storage, cl_mem_flags flags,
			  struct clrig_failure *failure)
{
	if (storage->mode == CLRIG_MEMORY_MAPPED)
		flags |= CL_MEM_ALLOC_HOST_PTR;
	storage->key = (struct pool_key){whole_size(storage), flags};
	storage->whole = core_pool_take(storage->device->buffers, storage->key);
	return storage->whole ? 0 : create_whole(storage, flags, NULL, failure);
}

static int create_part(struct storage *storage, cl_mem_flags flags, struct clrig_failure *failure)
{
	cl_buffer_region region = {storage->start, MAX(storage->buffer->size, 1)};
	cl_int rc;

	storage->handle = clCreateSubBuffer(storage->whole, flags, CL_BUFFER_CREATE_TYPE_REGION,
					    &region, &rc);
	return core_check(failure, "clCreateSubBuffer", rc);
}

static int acquire_plain(struct storage *storage, cl_mem_flags flags, struct clrig_failure *failure)
{
	/* Runtimes differ on when they refuse this, and some never do. */
	if (storage->buffer->size > storage->device->max_allocation)
		return core_check(failure, "clCreateBuffer", CL_INVALID_BUFFER_SIZE);

	int rc;
	if (storage->lent)
		rc = create_whole(storage, flags | CL_MEM_USE_HOST_PTR, storage->lent, failure);
	else if (storage->mode == CLRIG_MEMORY_HOST)
		rc = create_on_host(storage, flags, failure);
	else
		rc = take_from_pool(storage, flags, failure);
	if (rc != 0)
		return rc;
	storage->start = storage->guards.front;
	if (storage->guards.back)
		return create_part(storage, flags, failure);
	storage->handle = storage->whole;
	return 0;
}

static int acquire_view(struct storage *storage, cl_mem_flags flags, const struct storage *parent,
			struct clrig_failure *failure)
{
	storage->whole = parent->whole;
	storage->start = parent->start + storage->buffer->offset;
	return storage->buffer->size ? create_part(storage, flags, failure) : 0;
}

static int acquire_svm(struct storage *storage, struct clrig_failure *failure)
{
	const struct clrig_device *device = storage->device;
	cl_device_svm_capabilities svm = 0;

	/* An OpenCL 1.2 device refuses the query, and may lack the functions altogether. */
	int rc = clGetDeviceInfo(device->entry.id, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm,
				 NULL);
	if (rc != 0 && rc != CL_INVALID_VALUE)
		return core_check(failure, "clGetDeviceInfo", rc);
	if (!(svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
		return core_check(failure, "clSVMAlloc", CL_INVALID_OPERATION);

	storage->start = storage->guards.front;
	storage->svm = clSVMAlloc(device->context, CL_MEM_READ_WRITE, whole_size(storage), 0);
	return core_check(failure, "clSVMAlloc",
			  storage->svm ? 0 : CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

int core_storage_wrap_svm(struct storage *storage, struct clrig_failure *failure)
{
	if (storage->whole)
		return 0;
	return create_whole(storage, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, storage->svm,
			    failure);
}

void core_image_get_region(const struct clrig_image *image, size_t region[3])
{
	region[0] = image->width;
	region[1] = region[2] = 1;
	switch (image->type) {
	case CL_MEM_OBJECT_IMAGE1D_ARRAY:
		region[1] = image->layers;
		break;
	case CL_MEM_OBJECT_IMAGE2D:
		region[1] = image->height;
		break;
	case CL_MEM_OBJECT_IMAGE2D_ARRAY:
		region[1] = image->height;
		region[2] = image->layers;
		break;
	case CL_MEM_OBJECT_IMAGE3D:
		region[1] = image->height;
		region[2] = image->depth;
		break;
	default:
		break;
	}
}

/* Transfers move the whole image, so the caller's memory must have exactly its size. */
static int check_image_size(const struct storage *storage, struct clrig_failure *failure)
{
	size_t pixel, region[3];
	int rc =
		clGetImageInfo(storage->handle, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel), &pixel, NULL);

	if (rc != 0)
		return core_check(failure, "clGetImageInfo", rc);
	core_image_get_region(&storage->buffer->image, region);
	if (pixel * region[0] * region[1] * region[2] != storage->buffer->size)
		return core_check(failure, "clCreateImage", CL_INVALID_IMAGE_SIZE);
	return 0;
}

static int acquire_image(struct storage *storage, cl_mem_flags flags, struct clrig_failure *failure)
{
	const struct clrig_image *image = &storage->buffer->image;
	cl_image_desc description = {
		.image_type = image->type,
		.image_width = image->width,
		.image_height = image->height,
		.image_depth = image->depth,
		.image_array_size = image->layers,
	};
	cl_int rc;

	if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
		rc = create_whole(storage, flags, NULL, failure);
		if (rc != 0)
			return rc;
		description.buffer = storage->whole;
	}
	storage->handle = clCreateImage(storage->device->context, flags, &image->format,
					&description, NULL, &rc);
	return rc != 0 ? core_check(failure, "clCreateImage", rc)
		       : check_image_size(storage, failure);
}

int core_storage_acquire(struct storage *storage, bool shared, const struct storage *parent,
			 struct clrig_failure *failure)
{
	cl_mem_flags flags = shared ? CL_MEM_READ_WRITE : access_flags(storage->buffer->access);

	switch (storage->buffer->kind) {
	case CLRIG_BUFFER_VIEW:
		return acquire_view(storage, flags, parent, failure);
	case CLRIG_BUFFER_SVM:
		return acquire_svm(storage, failure);
	case CLRIG_BUFFER_IMAGE:
		return acquire_image(storage, flags, failure);
	default:
		return acquire_plain(storage, flags, failure);
	}
}

void core_storage_release(struct storage *storage, bool reusable)
{
	if (storage->handle && storage->handle != storage->whole)
		clReleaseMemObject(storage->handle);
	if (storage->whole && storage->buffer->kind != CLRIG_BUFFER_VIEW) {
		if (reusable && storage->key.bytes)
			core_pool_give(storage->device->buffers, storage->key, storage->whole);
		else
			clReleaseMemObject(storage->whole);
	}
	if (storage->svm)
		clSVMFree(storage->device->context, storage->svm);
	free(storage->host);
	core_guards_drop(&storage->guards);
}
