#include "config.h"

#include "testbench/layer/core/mem-object.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/unknown-calls.h"

#include <errno.h>
#include <search.h>

#define KERNEL_FLAGS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)
#define HOST_FLAGS (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
#define POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define OTHER_FLAGS \
	(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS | CL_MEM_KERNEL_READ_AND_WRITE)

/* What is alive, by address. A device's addresses may equal the host's, so each has its own. */
static void *svm_tree, *buffer_tree;

bool mem_is_image(const struct mem *mem)
{
	return mem->type != CL_MEM_OBJECT_BUFFER && mem->type != CL_MEM_OBJECT_PIPE;
}

/* Overlapping ranges are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct mem *a = left, *b = right;
	uintptr_t a_start = (uintptr_t)a->address, b_start = (uintptr_t)b->address;

	if (a_start < b_start)
		return b_start - a_start < a->size ? 0 : -1;
	return a_start - b_start < b->size ? 0 : 1;
}

static struct mem *find_in(void *const *tree, const void *address)
{
	struct mem key = {.address = (char *)address, .size = 1};
	struct mem **found = tfind(&key, tree, compare_ranges);

	return found ? *found : NULL;
}

struct mem *mem_find_svm(const void *pointer)
{
	return find_in(&svm_tree, pointer);
}

struct mem *mem_find_by_device_address(const void *address)
{
	return find_in(&buffer_tree, address);
}

void mem_forget_address(struct mem *mem)
{
	void **tree = mem->object.kind == OBJECT_SVM ? &svm_tree : &buffer_tree;

	if (mem->address && find_in(tree, mem->address) == mem)
		tdelete(mem, tree, compare_ranges);
}

static void enter_address(void **tree, struct mem *mem)
{
	if (!tsearch(mem, tree, compare_ranges))
		journal_fail(ENOMEM);
}

static cl_mem_flags flags_of(enum call_id id, union call_args *args)
{
	return *(cl_mem_flags *)call_arg(id, args, "flags");
}

static void *host_ptr_of(enum call_id id, union call_args *args)
{
	void **place = call_arg(id, args, "host_ptr");

	return place ? *place : NULL;
}

static bool has_other_property(const cl_ulong *properties, cl_ulong known)
{
	for (; properties && *properties; properties += 2)
		if (*properties != known)
			return true;
	return false;
}

bool mem_call_is_opaque(struct call *call)
{
	const cl_mem_properties *const *properties = call_arg(call->id, &call->asked, "properties");
	cl_mem_flags known = KERNEL_FLAGS | HOST_FLAGS | POINTER_FLAGS | OTHER_FLAGS;

	return flags_of(call->id, &call->asked) & ~known ||
	       (properties && has_other_property(*properties, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT));
}

static struct mem *new_mem(struct call *call)
{
	struct mem *mem = layer_alloc(sizeof(*mem));
	void *host_ptr = host_ptr_of(call->id, &call->asked);

	mem->type = CL_MEM_OBJECT_BUFFER;
	mem->root = mem;
	mem->flags = flags_of(call->id, &call->asked);
	mem->object.opaque = mem_call_is_opaque(call);
	/* Some extensions pass a description of the memory there. */
	mem->host_ptr = mem->flags & CL_MEM_USE_HOST_PTR && !mem->object.opaque ? host_ptr : NULL;
	mem->disguised = mem->flags != flags_of(call->id, &call->args) ||
			 host_ptr != host_ptr_of(call->id, &call->args);
	return mem;
}

static void place_within(struct mem *mem, struct mem *parent, size_t offset)
{
	mem->parent = object_pin(parent);
	mem->root = parent->root;
	mem->object.opaque |= parent->object.opaque;
	mem->origin = parent->origin + offset;
	mem->host_ptr = parent->host_ptr ? parent->host_ptr + offset : NULL;
}

static void inherit(struct mem *mem, struct mem *parent, size_t offset)
{
	place_within(mem, parent, offset);
	mem->disguised |= parent->disguised;
	mem->flags |= parent->flags & POINTER_FLAGS;
	if (!(mem->flags & KERNEL_FLAGS))
		mem->flags |= parent->flags & KERNEL_FLAGS;
	if (!(mem->flags & HOST_FLAGS))
		mem->flags |= parent->flags & HOST_FLAGS;
}

/* With several devices it has an address on each, and the query then fails. Unlocks. */
static void ask_device_address(struct mem *mem, struct call *call)
{
	const cl_mem_properties *const *properties = call_arg(call->id, &call->asked, "properties");

	if (mem->object.opaque || !properties || !*properties || !**properties || !(*properties)[1])
		return;
	ASK(clGetMemObjectInfo, call->result, CL_MEM_DEVICE_ADDRESS_EXT, mem->address);
	mem->object.opaque = !mem->address || tfind(mem, &buffer_tree, compare_ranges);
	if (!mem->object.opaque)
		enter_address(&buffer_tree, mem);
}

void track_buffer(struct call *call)
{
	struct mem *mem, *svm;

	call_forward(call);
	if (!call->result)
		return;
	mem = new_mem(call);
	mem->size = *(size_t *)call_arg(call->id, &call->asked, "size");
	svm = mem_find_svm(mem->host_ptr);
	if (svm)
		place_within(mem, svm, (size_t)(mem->host_ptr - svm->host_ptr));
	else
		ask_device_address(mem, call);
	object_add(mem, OBJECT_MEM, call->result, (struct context *)call->subject, call);
}

void track_sub_buffer(struct call *call)
{
	const cl_buffer_region *region = call->asked.clCreateSubBuffer.info;
	struct mem *parent = (struct mem *)call->subject;
	struct mem *mem;

	call_forward(call);
	if (!call->result)
		return;
	if (!parent || call->asked.clCreateSubBuffer.type != CL_BUFFER_CREATE_TYPE_REGION) {
		/* It stays out of the table, like an object that an unknown function made. */
		unknown.calls++;
		return;
	}
	mem = new_mem(call);
	mem->size = region->size;
	inherit(mem, parent, region->origin);
	object_add(mem, OBJECT_MEM, call->result, parent->object.context, call);
}

/* What the application said of an image, by any of the calls that make one. */
static cl_image_desc image_desc(struct call *call)
{
	const cl_image_desc **desc = call_arg(call->id, &call->asked, "desc");
	const size_t *row_pitch = call_arg(call->id, &call->asked, "row_pitch");
	const size_t *slice_pitch = call_arg(call->id, &call->asked, "slice_pitch");

	if (desc)
		return **desc;
	return (cl_image_desc){
		.image_row_pitch = row_pitch ? *row_pitch : 0,
		.image_slice_pitch = slice_pitch ? *slice_pitch : 0,
	};
}

static void ask_extent(struct mem *mem, cl_mem handle)
{
	mem->extent[1] = mem->extent[2] = 1;
	ASK(clGetImageInfo, handle, CL_IMAGE_WIDTH, mem->extent[0]);
	if (mem->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
		ASK(clGetImageInfo, handle, CL_IMAGE_ARRAY_SIZE, mem->extent[1]);
	else if (mem->type != CL_MEM_OBJECT_IMAGE1D && mem->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
		ASK(clGetImageInfo, handle, CL_IMAGE_HEIGHT, mem->extent[1]);
	if (mem->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
		ASK(clGetImageInfo, handle, CL_IMAGE_ARRAY_SIZE, mem->extent[2]);
	else if (mem->type == CL_MEM_OBJECT_IMAGE3D)
		ASK(clGetImageInfo, handle, CL_IMAGE_DEPTH, mem->extent[2]);
}

struct span mem_image_layout(const struct mem *image, const size_t region[3], size_t row_pitch,
			     size_t slice_pitch)
{
	struct span span = {.rows = region[1], .slices = region[2]};

	span.width = region[0] * image->pixel_size;
	span.row_pitch = row_pitch ? row_pitch : span.width;
	/* The layers of a 1D array are counted as rows, but are a slice pitch apart. */
	if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
		span.row_pitch = slice_pitch;
	span.slice_pitch = span.row_pitch * span.rows;
	if (image->type != CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
		span.slice_pitch = slice_pitch;
	return span;
}

static void describe_image(struct mem *mem, struct call *call)
{
	cl_image_desc desc = image_desc(call);
	struct mem *parent;
	struct span layout;

	ASK(clGetImageInfo, call->result, CL_IMAGE_FORMAT, mem->format);
	ASK(clGetImageInfo, call->result, CL_IMAGE_ELEMENT_SIZE, mem->pixel_size);
	ask_extent(mem, call->result);
	mem->mipmapped = desc.num_mip_levels > 1;
	parent = object_find(OBJECT_MEM, desc.buffer);
	if (parent)
		inherit(mem, parent, 0);
	else if (desc.buffer)
		mem->object.opaque = true;
	if (parent && mem_is_image(parent))
		layout = mem_image_layout(mem, mem->extent, parent->pitch[0], 0);
	else if (parent || mem->host_ptr)
		layout = mem_image_layout(mem, mem->extent, desc.image_row_pitch,
					  desc.image_slice_pitch);
	else
		layout = mem_image_layout(mem, mem->extent, 0, 0);
	mem->pitch[0] = layout.row_pitch;
	mem->pitch[1] = layout.slice_pitch;
	mem->size = span_end(&layout);
}

/* Images, pipes and objects of other APIs, which the runtime is asked to describe. */
void track_other_mem(struct call *call)
{
	struct mem *mem;

	call_forward(call);
	if (!call->result)
		return;
	mem = new_mem(call);
	ASK(clGetMemObjectInfo, call->result, CL_MEM_TYPE, mem->type);
	if (mem_is_image(mem))
		describe_image(mem, call);
	else
		ASK(clGetMemObjectInfo, call->result, CL_MEM_SIZE, mem->size);
	object_add(mem, OBJECT_MEM, call->result, (struct context *)call->subject, call);
}

static void add_svm(struct call *call, struct mem *mem)
{
	struct mem **stale;

	mem->address = mem->host_ptr = call->result;
	mem->size = *(size_t *)call_arg(call->id, &call->asked, "size");
	/* An allocation that was here went with its context, or by a call that we did not see. */
	while ((stale = tfind(mem, &svm_tree, compare_ranges)))
		object_drop(&(*stale)->object);
	enter_address(&svm_tree, mem);
	object_add(mem, OBJECT_SVM, call->result, (struct context *)call->subject, call);
}

void track_svm(struct call *call)
{
	call_forward(call);
	if (call->result)
		add_svm(call, new_mem(call));
}

void track_usm(struct call *call)
{
	const cl_ulong *properties =
		*(const cl_ulong **)call_arg(call->id, &call->asked, "properties");
	struct mem *mem;

	call_forward(call);
	if (!call->result)
		return;
	mem = layer_alloc(sizeof(*mem));
	mem->type = CL_MEM_OBJECT_BUFFER;
	mem->root = mem;
	mem->usm = call->id == CALL_clHostMemAllocINTEL	    ? USM_HOST
		   : call->id == CALL_clDeviceMemAllocINTEL ? USM_DEVICE
							    : USM_SHARED;
	mem->flags =
		CL_MEM_READ_WRITE | (mem->usm == USM_DEVICE ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER);
	mem->object.opaque = has_other_property(properties, CL_MEM_ALLOC_FLAGS_INTEL);
	add_svm(call, mem);
}

void track_mem_info(struct call *call)
{
	const struct clGetMemObjectInfo_args *args = &call->args.clGetMemObjectInfo;
	const struct mem *mem = (const struct mem *)call->subject;

	call_forward(call);
	if (!mem || !mem->disguised || call->status != CL_SUCCESS)
		return;
	if (args->param == CL_MEM_FLAGS)
		call_reply(&mem->flags, sizeof(mem->flags), args->size, args->value, NULL);
	else if (args->param == CL_MEM_HOST_PTR)
		call_reply(&mem->host_ptr, sizeof(mem->host_ptr), args->size, args->value, NULL);
}
