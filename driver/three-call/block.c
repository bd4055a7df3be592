#include "config.h"

#include "driver/three-call/block.h"

#include <string.h>
#include <sys/param.h>

/* The arrays start at multiples of this many words. */
#define ALIGNMENT 32

#define MIN_CAPACITY 16

/* The kernel's arguments. The first three say where those arrays start, in words. */
enum {
	STATUS,
	PARAMS,
	VALUES,
	BLOCK
};

/* Of one work-group, as the firmware reads them. */
struct params {
	cl_int w1, w2;
	cl_uint input2; /* where its part starts, in words */
};

struct layout {
	cl_uint at[BLOCK];
	size_t size; /* in bytes */
};

static struct layout lay_out(const struct block *block, size_t room)
{
	size_t count = roundup(room * block->firmware->group_size, ALIGNMENT);
	size_t status = count + room * sizeof(struct params) / sizeof(cl_int);
	size_t values = roundup(status + room, ALIGNMENT);

	return (struct layout){{[PARAMS] = count, [STATUS] = status, [VALUES] = values},
			       (values + count) * sizeof(cl_int)};
}

static int allocate_shared(struct block *block, cl_context context, size_t size)
{
	block->words =
		clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
	return block->words ? clSetKernelArgSVMPointer(block->lane.kernel, BLOCK, block->words)
			    : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/*
 * OpenCL has no call that pins memory. Runtimes pin a CL_MEM_ALLOC_HOST_PTR buffer, and transfer
 * straight from and to its mapping; so that buffer stays mapped, and no command ever names it.
 */
static int allocate_pinned(struct block *block, cl_context context, size_t size)
{
	cl_int rc;

	block->buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &rc);
	if (rc == 0)
		block->pinned = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
					       size, NULL, &rc);
	if (rc == 0)
		block->words =
			clEnqueueMapBuffer(block->lane.queue, block->pinned, CL_TRUE,
					   CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &rc);
	return rc != 0 ? rc
		       : clSetKernelArg(block->lane.kernel, BLOCK, sizeof(cl_mem), &block->buffer);
}

void block_clear(struct block *block)
{
	struct lane *lane = &block->lane;

	if (block->words && block->is_shared)
		clSVMFree(clrig_device_get_context(block->firmware->device), block->words);
	else if (block->words)
		lane_wait(lane,
			  LANE_ENQUEUE(lane, clEnqueueUnmapMemObject, block->pinned, block->words));
	if (block->pinned)
		clReleaseMemObject(block->pinned);
	if (block->buffer)
		clReleaseMemObject(block->buffer);
	lane_close(lane);
	*block = (struct block){block->firmware, .is_shared = block->is_shared};
}

static int check(struct block *block, int rc)
{
	if (rc != 0) {
		lane_wait(&block->lane, rc);
		block_clear(block);
	}
	return rc;
}

/* Pinning is slow, so the capacity doubles. */
static int grow(struct block *block, size_t n_groups)
{
	cl_context context = clrig_device_get_context(block->firmware->device);

	block_clear(block);
	for (block->capacity = MIN_CAPACITY; block->capacity < n_groups;)
		block->capacity *= 2;

	size_t size = lay_out(block, block->capacity).size;
	int rc = lane_open(&block->lane, block->firmware, FIRMWARE_BATCH_KERNEL);
	if (rc != 0)
		return rc;
	return block->is_shared ? allocate_shared(block, context, size)
				: allocate_pinned(block, context, size);
}

int block_begin(struct block *block, size_t room)
{
	int rc = room > block->capacity ? grow(block, room) : 0;

	block->room = room;
	return check(block, rc);
}

static void copy_padded(cl_int *to, const int *from, size_t count, size_t group_size)
{
	memcpy(to, from, count * sizeof(*to));
	memset(to + count, 0, (roundup(count, group_size) - count) * sizeof(*to));
}

void block_put(const struct block *block, const struct request *request)
{
	struct layout layout = lay_out(block, block->room);
	size_t size = block->firmware->group_size;
	size_t n_groups = firmware_count_groups(block->firmware, request->count);
	size_t values = layout.at[VALUES] + request->group * size;
	size_t input2 = layout.at[PARAMS] - (request->group + n_groups) * size;
	struct params *params =
		(struct params *)(block->words + layout.at[PARAMS]) + request->group;
	cl_int *status = block->words + layout.at[STATUS] + request->group;

	copy_padded(block->words + values, request->input1, request->count, size);
	copy_padded(block->words + input2, request->input2, request->count, size);
	for (size_t i = 0; i < n_groups; i++) {
		params[i] = (struct params){request->w1, request->w2, input2 + i * size};
		status[i] = STATUS_BUSY;
	}
}

/* Words @p first up to @p end, between the host's side and the device's. */
#define TRANSFER(block, function, first, end)                                      \
	LANE_ENQUEUE(&(block)->lane, function, (block)->buffer, CL_FALSE,          \
		     (first) * sizeof(cl_int), ((end) - (first)) * sizeof(cl_int), \
		     (block)->words + (first))

int block_start(struct block *block, size_t n_groups)
{
	struct layout layout = lay_out(block, block->room);
	struct lane *lane = &block->lane;
	size_t count = n_groups * block->firmware->group_size, end = layout.at[VALUES] + count;
	int rc = lane_set_words(lane, 0, layout.at, BLOCK);

	if (rc == 0 && !block->is_shared)
		rc = TRANSFER(block, clEnqueueWriteBuffer, layout.at[PARAMS] - count, end);
	if (rc == 0)
		rc = lane_launch(lane, n_groups);
	if (rc == 0 && !block->is_shared)
		rc = TRANSFER(block, clEnqueueReadBuffer, layout.at[STATUS], end);
	if (rc == 0)
		rc = clFlush(lane->queue);
	return check(block, rc);
}

int block_wait(struct block *block)
{
	return check(block, lane_wait(&block->lane, 0));
}

/* A request is busy if any of its work-groups is, and otherwise has their worst status. */
static int merge_status(const cl_int *words, size_t count)
{
	int status = 0;

	for (size_t i = 0; i < count; i++) {
		if (words[i] < 0)
			return STATUS_BUSY;
		status = MAX(status, words[i]);
	}
	return status;
}

int block_get(const struct block *block, const struct request *request)
{
	struct layout layout = lay_out(block, block->room);
	const cl_int *values = block->words + layout.at[VALUES];
	int status = merge_status(block->words + layout.at[STATUS] + request->group,
				  firmware_count_groups(block->firmware, request->count));

	if (status == 0)
		memcpy(request->output, values + request->group * block->firmware->group_size,
		       request->count * sizeof(cl_int));
	return status;
}
