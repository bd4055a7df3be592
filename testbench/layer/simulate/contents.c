#include "config.h"

#include "testbench/layer/simulate/contents.h"

#include "testbench/layer/simulate/written-bytes.h"

#include <stdlib.h>
#include <sys/param.h>

/* No device aligns a buffer further. */
#define COPY_ALIGNMENT 4096

#define HOST_FLAGS (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)

/* The part of one allocation that the launch's arguments cover. */
struct view {
	struct mem *root;
	struct mem *only; /* the one object through which the launch uses it; or NULL */
	size_t start, end;
	struct sim_memory *memory;

	char *data; /* the byte at `start` */
	void *copy; /* to free; NULL if `data` is the runtime's own */
	bool is_mapped;
};

struct contents {
	const struct command *command;
	size_t count;
	struct view views[];
};

static struct view *find_view(const struct contents *contents, const struct mem *mem)
{
	for (size_t i = 0; i < contents->count; i++)
		if (contents->views[i].root == mem->root)
			return (struct view *)&contents->views[i];
	return NULL;
}

static void cover(struct contents *contents, struct mem *mem)
{
	struct view *view = find_view(contents, mem);

	if (!view) {
		view = &contents->views[contents->count++];
		*view = (struct view){.root = mem->root, .only = mem, .start = mem->origin};
	}
	if (view->only != mem)
		view->only = NULL;
	view->start = MIN(view->start, mem->origin);
	view->end = MAX(view->end, mem->origin + mem->size);
}

/* Kernels may keep pointers into SVM, so it has to be used where it is. */
static void open_svm(struct view *view, cl_command_queue queue)
{
	const struct mem *svm = view->root;

	view->data = svm->host_ptr + view->start;
	if (!svm->mappings && !svm->usm && !(svm->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
		view->is_mapped = RUNTIME(clEnqueueSVMMap(
					  queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, view->data,
					  view->end - view->start, 0, NULL, NULL)) == CL_SUCCESS;
}

static void try_to_map(struct view *view, cl_command_queue queue)
{
	const struct mem *mem = view->only;

	if (!mem || mem_is_image(mem) || mem->flags & HOST_FLAGS || mem->mappings ||
	    mem->root->mappings)
		return;

	cl_map_flags flags = CL_MAP_READ | (mem->flags & CL_MEM_READ_ONLY ? 0 : CL_MAP_WRITE);

	view->data = RUNTIME(clEnqueueMapBuffer(queue, mem->object.handle, CL_TRUE, flags, 0,
						mem->size, 0, NULL, NULL, NULL));
	view->is_mapped = view->data != NULL;
}

static char *data_of(const struct view *view, const struct mem *mem)
{
	return view->data + (mem->origin - view->start);
}

/* Through a buffer, which the CL_MEM_HOST_* flags do not forbid. @p packed has no gaps. */
static cl_int stage_image(const struct queue *queue, const struct mem *image, char *packed,
			  size_t size, bool writes)
{
	static const size_t origin[3];
	cl_command_queue handle = queue_for_held(queue);
	cl_int status;
	cl_mem staging = RUNTIME(clCreateBuffer(queue->object.context->object.handle,
						writes ? CL_MEM_COPY_HOST_PTR : 0, size,
						writes ? packed : NULL, &status));

	if (!staging)
		return status;
	if (writes)
		status =
			RUNTIME(clEnqueueCopyBufferToImage(handle, staging, image->object.handle, 0,
							   origin, image->extent, 0, NULL, NULL));
	else
		status = RUNTIME(clEnqueueCopyImageToBuffer(handle, image->object.handle, staging,
							    origin, image->extent, 0, 0, NULL,
							    NULL));
	if (status == CL_SUCCESS)
		status = RUNTIME(clFinish(handle));
	if (status == CL_SUCCESS && !writes)
		status = RUNTIME(clEnqueueReadBuffer(handle, staging, CL_TRUE, 0, size, packed, 0,
						     NULL, NULL));
	RUNTIME(clReleaseMemObject(staging));
	return status;
}

static cl_int move_packed(const struct queue *queue, const struct mem *image, char *packed,
			  size_t size, bool writes)
{
	static const size_t origin[3];
	cl_command_queue handle = queue_for_held(queue);

	if (image->flags & HOST_FLAGS)
		return stage_image(queue, image, packed, size, writes);
	if (!writes)
		return RUNTIME(clEnqueueReadImage(handle, image->object.handle, CL_TRUE, origin,
						  image->extent, 0, 0, packed, 0, NULL, NULL));

	cl_int status = RUNTIME(clEnqueueWriteImage(handle, image->object.handle, CL_FALSE, origin,
						    image->extent, 0, 0, packed, 0, NULL, NULL));

	return status == CL_SUCCESS ? RUNTIME(clFinish(handle)) : status;
}

static cl_int move_image(const struct queue *queue, const struct mem *image, char *data,
			 bool writes)
{
	struct span tight = mem_image_layout(image, image->extent, 0, 0), own = tight;
	size_t size = span_end(&tight);

	if (size == image->size)
		return move_packed(queue, image, data, size, writes);

	char *packed = malloc(size);

	if (!packed)
		return CL_OUT_OF_HOST_MEMORY;
	own.row_pitch = image->pitch[0];
	own.slice_pitch = image->pitch[1];
	if (writes)
		span_copy(packed, &tight, data, &own);

	cl_int status = move_packed(queue, image, packed, size, writes);

	if (!writes)
		span_copy(data, &own, packed, &tight);
	free(packed);
	return status;
}

static cl_int move(struct queue *queue, const struct view *view, struct mem *mem, bool writes)
{
	char *data = data_of(view, mem);
	size_t size = mem->size;

	/* Runtimes mishandle transfers of an image that is made from a buffer. */
	if (mem_is_image(mem) && mem->parent && !mem_is_image(mem->parent) &&
	    object_is_usable(mem->parent))
		mem = mem->parent;
	if (mem_is_image(mem))
		return move_image(queue, mem, data, writes);
	return writes ? mem_write(queue, mem, 0, size, data) : mem_read(queue, mem, 0, size, data);
}

static bool open_copy(const struct command *command, struct view *view)
{
	size_t skew = view->start % COPY_ALIGNMENT;

	if (posix_memalign(&view->copy, COPY_ALIGNMENT, skew + view->end - view->start) != 0)
		return false;
	view->data = (char *)view->copy + skew;
	for (size_t i = 0; i < command->n_accesses; i++) {
		struct mem *mem = command->accesses[i].mem;

		if (mem->root == view->root && move(command->queue, view, mem, false) != CL_SUCCESS)
			return false;
	}
	return true;
}

static bool is_cpu(const struct device *device)
{
	cl_device_type type = 0;

	ASK(clGetDeviceInfo, device->object.handle, CL_DEVICE_TYPE, type);
	return type & CL_DEVICE_TYPE_CPU;
}

/* Pointers in memory lead to the device's addresses, so a copy elsewhere would not do. */
static bool follows_pointers(const struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].arg < 0)
			return true;
	return false;
}

static bool open_view(const struct command *command, struct view *view)
{
	cl_command_queue queue = queue_for_held(command->queue);

	if (view->root->type == CL_MEM_OBJECT_PIPE || view->root->mipmapped)
		return false;
	if (view->root->storage)
		view->data = view->root->storage + view->start;
	else if (view->root->object.kind == OBJECT_MEM)
		try_to_map(view, queue);
	else if (view->root->usm != USM_DEVICE || is_cpu(command->queue->device))
		open_svm(view, queue);
	if (!view->data && !open_copy(command, view))
		return false;
	if (view->root->address && view->data != view->root->address + view->start &&
	    follows_pointers(command))
		return false;
	view->memory = written_bytes_borrow(view->root);
	return view->memory != NULL;
}

struct contents *contents_open(const struct command *command)
{
	struct contents *contents =
		layer_alloc(sizeof(*contents) + command->n_accesses * sizeof(struct view));

	contents->command = command;
	for (size_t i = 0; i < command->n_accesses; i++)
		cover(contents, command->accesses[i].mem);
	for (size_t i = 0; i < contents->count; i++) {
		if (!open_view(command, &contents->views[i])) {
			contents_close(contents);
			return NULL;
		}
	}
	return contents;
}

bool contents_has_copies(const struct contents *contents)
{
	for (size_t i = 0; i < contents->count; i++)
		if (contents->views[i].copy)
			return true;
	return false;
}

static struct sim_image describe_image(const struct mem *image)
{
	bool is_1d_array = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
	bool is_2d_array = image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;

	return (struct sim_image){
		.type = image->type,
		.channel_order = image->format.image_channel_order,
		.channel_type = image->format.image_channel_data_type,
		.width = image->extent[0],
		.height = is_1d_array ? 1 : image->extent[1],
		.depth = is_2d_array ? 1 : image->extent[2],
		.array_size = is_1d_array   ? image->extent[1]
			      : is_2d_array ? image->extent[2]
					    : 1,
		.row_pitch = image->pitch[0],
		.slice_pitch = is_1d_array ? image->pitch[0] : image->pitch[1],
	};
}

void contents_describe(const struct contents *contents, const struct access *access,
		       struct sim_argument *argument)
{
	const struct mem *mem = access->mem;
	const struct view *view = find_view(contents, mem);

	argument->data = data_of(view, mem);
	argument->size = mem->size;
	argument->memory = view->memory;
	argument->offset = mem->origin;
	argument->is_read_only = mem->flags & CL_MEM_READ_ONLY;
	argument->is_write_only = mem->flags & CL_MEM_WRITE_ONLY;
	argument->is_shared_with_host = mem->root->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
	if (mem_is_image(mem))
		argument->image = describe_image(mem);
}

cl_int contents_store(const struct contents *contents, const struct access *access)
{
	const struct view *view = find_view(contents, access->mem);

	return view->copy ? move(contents->command->queue, view, access->mem, true) : CL_SUCCESS;
}

void contents_close(struct contents *contents)
{
	cl_command_queue queue = queue_for_held(contents->command->queue);
	bool has_unmapped = false;

	for (size_t i = 0; i < contents->count; i++) {
		struct view *view = &contents->views[i];

		if (view->memory)
			written_bytes_give_back(view->root, view->memory);
		if (view->is_mapped && view->root->object.kind == OBJECT_SVM)
			RUNTIME(clEnqueueSVMUnmap(queue, view->data, 0, NULL, NULL));
		else if (view->is_mapped)
			RUNTIME(clEnqueueUnmapMemObject(queue, view->only->object.handle,
							view->data, 0, NULL, NULL));
		has_unmapped |= view->is_mapped;
		free(view->copy);
	}
	if (has_unmapped)
		RUNTIME(clFinish(queue));
	free(contents);
}
