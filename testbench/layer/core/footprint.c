#include "config.h"

#include "testbench/layer/core/footprint.h"

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/unknown-calls.h"

#include <string.h>

#define MAX_PATTERN 128

enum {
	READS = 1,
	WRITES = 2
};

/* @p span is within @p mem, or in host memory if that is NULL. */
static struct access *touch(struct command *command, struct mem *mem, struct span span, int mode)
{
	struct access *access = LAYER_PUSH(command->accesses, command->n_accesses);

	if (mem)
		span.start = span_add_product(span.start, 1, mem->origin);
	command->opaque |= mem && mem->object.opaque;
	*access = (struct access){object_pin(mem), span, mode & READS,
				  mode & WRITES,   true, .arg = -1};
	return access;
}

static struct access *touch_all(struct command *command, struct mem *mem, int mode)
{
	return touch(command, mem, span_range(0, mem->size), mode);
}

static void touch_host(struct command *command, const void *pointer, struct span span, int mode)
{
	span.start = span_add_product(span.start, 1, (uintptr_t)pointer);
	if (pointer)
		touch(command, NULL, span, mode);
	else
		command_set_flaw(command, CL_INVALID_VALUE);
}

/* SVM calls take plain host memory too. Gives the allocation, if there is one. */
static struct mem *touch_svm(struct command *command, const void *pointer, size_t size, int mode)
{
	struct mem *svm = mem_find_svm(pointer);

	if (svm)
		touch(command, svm,
		      span_range((size_t)((const char *)pointer - svm->host_ptr), size), mode);
	else
		touch_host(command, pointer, span_range(0, size), mode);
	return svm;
}

static struct mem *find_mem(struct command *command, cl_mem handle)
{
	struct mem *mem = object_find_usable(OBJECT_MEM, handle);

	if (!mem)
		command_note_bad_handle(command, OBJECT_MEM, handle, CL_INVALID_MEM_OBJECT);
	return mem;
}

static struct mem *touch_buffer(struct command *command, cl_mem handle, struct span span, int mode)
{
	struct mem *mem = find_mem(command, handle);

	if (mem && mem->type == CL_MEM_OBJECT_BUFFER) {
		touch(command, mem, span, mode);
		return mem;
	}
	command_set_flaw(command, CL_INVALID_MEM_OBJECT);
	return NULL;
}

/* Makes an origin or a region the command's own. */
static bool copy_triple(struct command *command, const size_t **triple)
{
	*triple = command_copy(command, *triple, 3 * sizeof(**triple));
	if (!*triple)
		command_set_flaw(command, CL_INVALID_VALUE);
	return *triple;
}

static size_t offset_of(const size_t origin[3], size_t item_size, const struct span *layout)
{
	size_t offset = span_add_product(0, origin[0], item_size);

	offset = span_add_product(offset, origin[1], layout->row_pitch);
	return span_add_product(offset, origin[2], layout->slice_pitch);
}

static struct span rectangle(struct command *command, const size_t **origin, const size_t **region,
			     size_t row_pitch, size_t slice_pitch)
{
	struct span span = {0};

	if (!copy_triple(command, origin) || !copy_triple(command, region))
		return span;
	span = (struct span){0, (*region)[0], (*region)[1], (*region)[2], row_pitch, slice_pitch};
	if (!row_pitch)
		span.row_pitch = span.width;
	if (!slice_pitch)
		span.slice_pitch = span_add_product(0, span.rows, span.row_pitch);
	span.start = offset_of(*origin, 1, &span);
	return span;
}

static struct mem *touch_image(struct command *command, cl_mem handle, const size_t **origin,
			       const size_t **region, int mode)
{
	struct mem *image = find_mem(command, handle);
	struct span span;

	if (!image || !mem_is_image(image)) {
		command_set_flaw(command, CL_INVALID_MEM_OBJECT);
		return NULL;
	}
	/* Its origins hold a level too, and the levels' layout is unknown. */
	if (image->mipmapped) {
		command_set_opaque(command, CL_INVALID_OPERATION);
		return NULL;
	}
	if (!copy_triple(command, origin) || !copy_triple(command, region))
		return NULL;
	for (int i = 0; i < 3; i++) {
		if (!(*region)[i] ||
		    span_add_product((*origin)[i], 1, (*region)[i]) > image->extent[i]) {
			command_set_flaw(command, CL_INVALID_VALUE);
			return NULL;
		}
	}
	span = mem_image_layout(image, *region, 0, 0);
	span.row_pitch = image->pitch[0];
	span.slice_pitch = image->pitch[1];
	span.start = offset_of(*origin, image->pixel_size, &span);
	touch(command, image, span, mode);
	return image;
}

/* For a transfer whose destination had to be described first. */
static void put_source_first(struct command *command)
{
	if (command->n_accesses == 2 && command->accesses[0].writes) {
		struct access destination = command->accesses[0];

		command->accesses[0] = command->accesses[1];
		command->accesses[1] = destination;
	}
}

/* What a read or a write does to the device's side. The host's side gets the opposite. */
static int device_mode(const struct command *command)
{
	return command->kind == COMMAND_READ ? READS : WRITES;
}

static int opposite(int mode)
{
	return mode ^ (READS | WRITES);
}

/* Reads and writes have arguments of one layout, here and in the next two. */
static void transfer_buffer(struct command *command)
{
	struct clEnqueueReadBuffer_args *a = &command->args.clEnqueueReadBuffer;
	int mode = device_mode(command);

	touch_buffer(command, a->mem, span_range(a->offset, a->size), mode);
	touch_host(command, a->pointer, span_range(0, a->size), opposite(mode));
}

static void transfer_rectangle(struct command *command)
{
	struct clEnqueueReadBufferRect_args *a = &command->args.clEnqueueReadBufferRect;
	int mode = device_mode(command);

	touch_buffer(command, a->mem,
		     rectangle(command, &a->origin, &a->region, a->row_pitch, a->slice_pitch),
		     mode);
	touch_host(command, a->pointer,
		   rectangle(command, &a->host_origin, &a->region, a->host_row_pitch,
			     a->host_slice_pitch),
		   opposite(mode));
}

static void transfer_image(struct command *command)
{
	struct clEnqueueReadImage_args *a = &command->args.clEnqueueReadImage;
	int mode = device_mode(command);
	struct mem *image = touch_image(command, a->mem, &a->origin, &a->region, mode);

	if (image)
		touch_host(command, a->pointer,
			   mem_image_layout(image, a->region, a->row_pitch, a->slice_pitch),
			   opposite(mode));
}

static void copy_buffer(struct command *command)
{
	struct clEnqueueCopyBuffer_args *a = &command->args.clEnqueueCopyBuffer;

	touch_buffer(command, a->from, span_range(a->from_offset, a->size), READS);
	touch_buffer(command, a->to, span_range(a->to_offset, a->size), WRITES);
}

static void copy_rectangle(struct command *command)
{
	struct clEnqueueCopyBufferRect_args *a = &command->args.clEnqueueCopyBufferRect;

	touch_buffer(command, a->from,
		     rectangle(command, &a->from_origin, &a->region, a->from_row_pitch,
			       a->from_slice_pitch),
		     READS);
	touch_buffer(
		command, a->to,
		rectangle(command, &a->to_origin, &a->region, a->to_row_pitch, a->to_slice_pitch),
		WRITES);
}

static void copy_image(struct command *command)
{
	struct clEnqueueCopyImage_args *a = &command->args.clEnqueueCopyImage;

	touch_image(command, a->from, &a->from_origin, &a->region, READS);
	touch_image(command, a->to, &a->to_origin, &a->region, WRITES);
}

static struct span packed(const struct mem *image, const size_t region[3], size_t offset)
{
	return span_range(offset, region[0] * region[1] * region[2] * image->pixel_size);
}

static void copy_image_to_buffer(struct command *command)
{
	struct clEnqueueCopyImageToBuffer_args *a = &command->args.clEnqueueCopyImageToBuffer;
	struct mem *image = touch_image(command, a->from, &a->origin, &a->region, READS);

	if (image)
		touch_buffer(command, a->to, packed(image, a->region, a->offset), WRITES);
}

static void copy_buffer_to_image(struct command *command)
{
	struct clEnqueueCopyBufferToImage_args *a = &command->args.clEnqueueCopyBufferToImage;
	struct mem *image = touch_image(command, a->to, &a->origin, &a->region, WRITES);

	if (image)
		touch_buffer(command, a->from, packed(image, a->region, a->offset), READS);
}

static void copy_svm(struct command *command)
{
	struct clEnqueueSVMMemcpy_args *a = &command->args.clEnqueueSVMMemcpy;

	touch_svm(command, a->from, a->size, READS);
	touch_svm(command, a->to, a->size, WRITES);
}

static void copy_pattern(struct command *command, const void **pattern, size_t pattern_size,
			 size_t start, size_t size)
{
	if (!*pattern || !pattern_size || pattern_size > MAX_PATTERN ||
	    pattern_size & (pattern_size - 1) || start % pattern_size || size % pattern_size)
		command_set_flaw(command, CL_INVALID_VALUE);
	else
		*pattern = command_copy(command, *pattern, pattern_size);
}

static void fill_buffer(struct command *command)
{
	struct clEnqueueFillBuffer_args *a = &command->args.clEnqueueFillBuffer;

	touch_buffer(command, a->mem, span_range(a->offset, a->size), WRITES);
	copy_pattern(command, &a->pattern, a->pattern_size, a->offset, a->size);
}

static void fill_svm(struct command *command)
{
	struct clEnqueueSVMMemFill_args *a = &command->args.clEnqueueSVMMemFill;

	touch_svm(command, a->pointer, a->size, WRITES);
	copy_pattern(command, &a->pattern, a->pattern_size, (uintptr_t)a->pointer, a->size);
}

static void set_usm(struct command *command)
{
	struct clEnqueueMemsetINTEL_args *a = &command->args.clEnqueueMemsetINTEL;

	touch_svm(command, a->pointer, a->size, WRITES);
}

static void fill_image(struct command *command)
{
	struct clEnqueueFillImage_args *a = &command->args.clEnqueueFillImage;
	struct mem *image = touch_image(command, a->mem, &a->origin, &a->region, WRITES);
	cl_float color[4] = {0};

	if (!image || !a->color) {
		command_set_flaw(command, CL_INVALID_VALUE);
		return;
	}
	memcpy(color, a->color,
	       image->format.image_channel_order == CL_DEPTH ? sizeof(*color) : sizeof(color));
	a->color = command_copy(command, color, sizeof(color));
}

static int map_mode(cl_map_flags flags)
{
	return flags & CL_MAP_WRITE_INVALIDATE_REGION ? WRITES : READS;
}

/* The mapping joins the table when the map has been accepted. */
static void begin_mapping(struct command *command, struct mem *mem, cl_map_flags flags)
{
	struct mapping *mapping;

	if (!mem)
		return;
	mapping = command->mapping = layer_alloc(sizeof(*mapping));
	object_pin(mapping);
	mapping->object.kind = OBJECT_MAPPING;
	mapping->mem = object_pin(mem);
	mapping->flags = flags;
	mapping->span = mapping->host = command->accesses[0].span;
	mapping->host.start = 0;
	if (!mem->host_ptr) {
		mapping->host.row_pitch = mapping->host.width;
		mapping->host.slice_pitch = mapping->host.width * mapping->host.rows;
	}
}

static void map_buffer(struct command *command)
{
	struct clEnqueueMapBuffer_args *a = &command->args.clEnqueueMapBuffer;
	struct span span = span_range(a->offset, a->size);

	begin_mapping(command, touch_buffer(command, a->mem, span, map_mode(a->flags)), a->flags);
}

static void map_image(struct command *command)
{
	struct clEnqueueMapImage_args *a = &command->args.clEnqueueMapImage;
	struct mem *image =
		touch_image(command, a->mem, &a->origin, &a->region, map_mode(a->flags));
	bool has_slices = image && (image->type == CL_MEM_OBJECT_IMAGE3D ||
				    image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
				    image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY);

	if (!a->row_pitch || (has_slices && !a->slice_pitch))
		command_set_flaw(command, CL_INVALID_VALUE);
	if (a->row_pitch)
		begin_mapping(command, image, a->flags);
}

static void map_svm(struct command *command)
{
	struct clEnqueueSVMMap_args *a = &command->args.clEnqueueSVMMap;

	begin_mapping(command, touch_svm(command, a->pointer, a->size, map_mode(a->flags)),
		      a->flags);
}

/* Takes the mapping off its list at once, so that no other unmap can claim it. */
static void end_mapping(struct command *command, struct mem *mem, const void *pointer)
{
	struct mapping **link = &mem->mappings;
	struct span span;

	while (*link && (*link)->pointer != pointer)
		link = &(*link)->next;
	if (!*link) {
		command->opaque |= unknown.calls || mem->mipmapped;
		command_set_flaw(command, CL_INVALID_VALUE);
		return;
	}
	command->mapping = object_pin(*link);
	*link = command->mapping->next;
	span = command->mapping->span;
	span.start -= mem->origin;
	touch(command, mem, span, command->mapping->flags == CL_MAP_READ ? READS : WRITES);
}

static void unmap_mem(struct command *command)
{
	struct clEnqueueUnmapMemObject_args *a = &command->args.clEnqueueUnmapMemObject;
	struct mem *mem = find_mem(command, a->mem);

	if (mem)
		end_mapping(command, mem, a->pointer);
}

static void unmap_svm(struct command *command)
{
	const void *pointer = command->args.clEnqueueSVMUnmap.pointer;
	struct mem *svm = mem_find_svm(pointer);

	if (svm)
		end_mapping(command, svm, pointer);
	else if (!pointer)
		command_set_flaw(command, CL_INVALID_VALUE);
}

/* Touches the whole of each, and makes the list the command's own. */
static void touch_list(struct command *command, const cl_mem **list, cl_uint count, int mode)
{
	if (!count != !*list) {
		command_set_flaw(command, CL_INVALID_VALUE);
		return;
	}
	for (cl_uint i = 0; i < count; i++) {
		struct mem *mem = find_mem(command, (*list)[i]);

		if (!mem)
			return;
		touch_all(command, mem, mode)->exact = command->kind == COMMAND_MIGRATE;
	}
	*list = command_copy(command, *list, count * sizeof(**list));
}

static int migration_mode(struct command *command, cl_mem_migration_flags flags, cl_uint count)
{
	if (!count)
		command_set_flaw(command, CL_INVALID_VALUE);
	else if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST |
						   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
		command_set_opaque(command, CL_INVALID_VALUE);
	return flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? WRITES : READS;
}

static void migrate_mems(struct command *command)
{
	struct clEnqueueMigrateMemObjects_args *a = &command->args.clEnqueueMigrateMemObjects;

	touch_list(command, &a->mems, a->n_mems, migration_mode(command, a->flags, a->n_mems));
}

static void migrate_svm(struct command *command)
{
	struct clEnqueueSVMMigrateMem_args *a = &command->args.clEnqueueSVMMigrateMem;
	int mode = migration_mode(command, a->flags, a->pointers ? a->count : 0);

	for (cl_uint i = 0; !command->flaw && i < a->count; i++) {
		struct mem *svm = mem_find_svm(a->pointers[i]);

		if (!svm)
			command_set_opaque(command, CL_INVALID_VALUE);
		else if (a->sizes && a->sizes[i])
			touch_svm(command, a->pointers[i], a->sizes[i], mode);
		else
			touch_all(command, svm, mode);
	}
	if (command->flaw)
		return;
	a->pointers = command_copy(command, a->pointers, a->count * sizeof(*a->pointers));
	a->sizes = command_copy(command, a->sizes, a->count * sizeof(*a->sizes));
}

static void migrate_usm(struct command *command)
{
	struct clEnqueueMigrateMemINTEL_args *a = &command->args.clEnqueueMigrateMemINTEL;

	if (!touch_svm(command, a->pointer, a->size, migration_mode(command, a->flags, 1)))
		command_set_opaque(command, CL_INVALID_VALUE);
}

static void free_svm(struct command *command)
{
	struct clEnqueueSVMFree_args *a = &command->args.clEnqueueSVMFree;

	if (!a->count != !a->pointers) {
		command_set_flaw(command, CL_INVALID_VALUE);
		return;
	}
	for (cl_uint i = 0; i < a->count; i++) {
		struct mem *svm = object_find_usable(OBJECT_SVM, a->pointers[i]);

		if (svm)
			touch_all(command, svm, WRITES);
	}
	a->pointers = command_copy(command, a->pointers, a->count * sizeof(*a->pointers));
}

/* All four calls have arguments of one layout. */
static void share(struct command *command)
{
	struct clEnqueueAcquireGLObjects_args *a = &command->args.clEnqueueAcquireGLObjects;

	touch_list(command, &a->mems, a->n_mems, READS | WRITES);
}

static void old_marker(struct command *command)
{
	if (!command->args.clEnqueueMarker.event)
		command_set_flaw(command, CL_INVALID_VALUE);
}

/* The footprints and snapshots of kernels, native ones too. */

static void describe_native_kernel(struct command *command)
{
	struct clEnqueueNativeKernel_args *a = &command->args.clEnqueueNativeKernel;
	const char *given = a->block;

	if (!a->function || !a->block != !a->size || !a->n_mems != !a->mem_places ||
	    (a->n_mems && !a->block))
		command_set_flaw(command, CL_INVALID_VALUE);
	touch_list(command, &a->mems, a->n_mems, READS | WRITES);
	if (command->flaw)
		return;
	a->block = command_copy(command, given, a->size);
	a->mem_places = command_copy(command, a->mem_places, a->n_mems * sizeof(*a->mem_places));
	for (cl_uint i = 0; i < a->n_mems; i++) {
		size_t offset = (uintptr_t)a->mem_places[i] - (uintptr_t)given;

		if (span_add_product(offset, 1, sizeof(cl_mem)) > a->size)
			command_set_flaw(command, CL_INVALID_VALUE);
		else
			a->mem_places[i] = (char *)a->block + offset;
	}
}

static void touch_from_kernel(struct command *command, struct mem *mem, int arg)
{
	int mode = (mem->flags & CL_MEM_WRITE_ONLY ? 0 : READS) |
		   (mem->flags & CL_MEM_READ_ONLY ? 0 : WRITES);
	struct access *access = touch_all(command, mem, mode);

	access->exact = false;
	access->arg = arg;
}

struct usm_search {
	struct command *command;
	enum usm_kind kind;
};

static void touch_if_usm(struct object *object, void *data)
{
	const struct usm_search *search = data;
	struct command *command = search->command;
	struct mem *mem = (struct mem *)object;

	if (object->kind != OBJECT_SVM || mem->usm != search->kind ||
	    object->context != command->launch.kernel->object.context)
		return;
	touch_from_kernel(command, mem, -1);
	command->accesses[command->n_accesses - 1].is_incidental = true;
}

static void touch_indirectly(struct command *command, const struct arg *setting)
{
	struct usm_search search = {command, exec_info_get_usm_kind(setting)};

	for (size_t i = 0; i < exec_info_count_listed(setting); i++) {
		struct mem *mem = exec_info_get_listed(setting, i);

		if (mem)
			touch_from_kernel(command, mem, -1);
	}
	if (search.kind)
		object_visit_live(touch_if_usm, &search);
}

/* The engine could not keep such an object alive for a held launch. Unlocks. */
static bool has_unknown_handle(const struct launch *launch)
{
	for (cl_uint i = 0; i < launch->kernel->n_args; i++) {
		const struct arg *arg = launch->args[i];
		const struct param *params;

		if (!arg || arg->object || arg->kind != ARG_BYTES || arg->size != sizeof(void *) ||
		    !*(void *const *)arg->bytes)
			continue;
		params = kernel_params(launch->kernel);
		if (!params || params[i].address != CL_KERNEL_ARG_ADDRESS_PRIVATE ||
		    strcmp(params[i].type, "sampler_t") == 0)
			return true;
	}
	return false;
}

static void snapshot_kernel(struct command *command, cl_kernel handle)
{
	struct kernel *kernel = object_find_usable(OBJECT_KERNEL, handle);
	struct launch *launch = &command->launch;

	if (!kernel) {
		command_note_bad_handle(command, OBJECT_KERNEL, handle, CL_INVALID_KERNEL);
		return;
	}
	launch->kernel = object_pin(kernel);
	launch->args = args_share(kernel->args, kernel->n_args);
	launch->exec_info = args_share(kernel->exec_info, kernel->n_exec_info);
	launch->n_exec_info = kernel->n_exec_info;
	for (cl_uint i = 0; i < kernel->n_args; i++) {
		struct object *object = launch->args[i] ? launch->args[i]->object : NULL;

		command->opaque |= object ? object->opaque : !launch->args[i] && unknown.calls;
		if (!object)
			continue;
		command->opaque |= object->uncounted;
		if (!object_is_usable(object))
			command_set_flaw(command, CL_INVALID_KERNEL_ARGS);
		if (object->kind == OBJECT_MEM || object->kind == OBJECT_SVM)
			touch_from_kernel(command, (struct mem *)object, (int)i);
	}
	for (size_t i = 0; i < launch->n_exec_info; i++)
		touch_indirectly(command, launch->exec_info[i]);
	command->opaque |= kernel->object.opaque || (unknown.calls && has_unknown_handle(launch));
}

static void copy_range(const size_t **given, size_t copy[3], cl_uint dimensions)
{
	if (*given)
		*given = memcpy(copy, *given, dimensions * sizeof(*copy));
}

static void describe_launch_range(struct command *command)
{
	struct clEnqueueNDRangeKernel_args *a = &command->args.clEnqueueNDRangeKernel;
	struct launch *launch = &command->launch;

	snapshot_kernel(command, a->kernel);
	launch->dimensions = a->dimensions;
	if (a->dimensions < 1 || a->dimensions > 3) {
		command_set_flaw(command, CL_INVALID_WORK_DIMENSION);
		return;
	}
	launch->has_local = a->local;
	copy_range(&a->offset, launch->offset, a->dimensions);
	copy_range(&a->global, launch->global, a->dimensions);
	copy_range(&a->local, launch->local, a->dimensions);
}

static void describe_launch_task(struct command *command)
{
	struct launch *launch = &command->launch;

	snapshot_kernel(command, command->args.clEnqueueTask.kernel);
	launch->dimensions = 1;
	launch->global[0] = launch->local[0] = 1;
	launch->has_local = true;
}

#define ENQUEUE(name, kind, type, describe) \
	[CALL_clEnqueue##name] = {COMMAND_##kind, CL_COMMAND_##type, describe}

static const struct {
	enum command_kind kind;
	cl_command_type type;
	void (*describe)(struct command *command);
} enqueues[CALL_COUNT] = {
	ENQUEUE(ReadBuffer, READ, READ_BUFFER, transfer_buffer),
	ENQUEUE(WriteBuffer, WRITE, WRITE_BUFFER, transfer_buffer),
	ENQUEUE(ReadBufferRect, READ, READ_BUFFER_RECT, transfer_rectangle),
	ENQUEUE(WriteBufferRect, WRITE, WRITE_BUFFER_RECT, transfer_rectangle),
	ENQUEUE(ReadImage, READ, READ_IMAGE, transfer_image),
	ENQUEUE(WriteImage, WRITE, WRITE_IMAGE, transfer_image),
	ENQUEUE(CopyBuffer, COPY, COPY_BUFFER, copy_buffer),
	ENQUEUE(CopyBufferRect, COPY, COPY_BUFFER_RECT, copy_rectangle),
	ENQUEUE(CopyImage, COPY, COPY_IMAGE, copy_image),
	ENQUEUE(CopyImageToBuffer, COPY, COPY_IMAGE_TO_BUFFER, copy_image_to_buffer),
	ENQUEUE(CopyBufferToImage, COPY, COPY_BUFFER_TO_IMAGE, copy_buffer_to_image),
	ENQUEUE(SVMMemcpy, COPY, SVM_MEMCPY, copy_svm),
	ENQUEUE(FillBuffer, FILL, FILL_BUFFER, fill_buffer),
	ENQUEUE(FillImage, FILL, FILL_IMAGE, fill_image),
	ENQUEUE(SVMMemFill, FILL, SVM_MEMFILL, fill_svm),
	ENQUEUE(MapBuffer, MAP, MAP_BUFFER, map_buffer),
	ENQUEUE(MapImage, MAP, MAP_IMAGE, map_image),
	ENQUEUE(SVMMap, MAP, SVM_MAP, map_svm),
	ENQUEUE(UnmapMemObject, UNMAP, UNMAP_MEM_OBJECT, unmap_mem),
	ENQUEUE(SVMUnmap, UNMAP, SVM_UNMAP, unmap_svm),
	ENQUEUE(MigrateMemObjects, MIGRATE, MIGRATE_MEM_OBJECTS, migrate_mems),
	ENQUEUE(SVMMigrateMem, MIGRATE, SVM_MIGRATE_MEM, migrate_svm),
	ENQUEUE(MemcpyINTEL, COPY, MEMCPY_INTEL, copy_svm),
	ENQUEUE(MemFillINTEL, FILL, MEMFILL_INTEL, fill_svm),
	ENQUEUE(MemsetINTEL, FILL, MEMFILL_INTEL, set_usm),
	ENQUEUE(MigrateMemINTEL, MIGRATE, MIGRATEMEM_INTEL, migrate_usm),
	ENQUEUE(MemAdviseINTEL, MIGRATE, MEMADVISE_INTEL, NULL),
	ENQUEUE(NDRangeKernel, LAUNCH, NDRANGE_KERNEL, describe_launch_range),
	ENQUEUE(Task, LAUNCH, TASK, describe_launch_task),
	ENQUEUE(NativeKernel, NATIVE, NATIVE_KERNEL, describe_native_kernel),
	ENQUEUE(Marker, MARKER, MARKER, old_marker),
	ENQUEUE(MarkerWithWaitList, MARKER, MARKER, NULL),
	ENQUEUE(Barrier, BARRIER, BARRIER, NULL),
	ENQUEUE(BarrierWithWaitList, BARRIER, BARRIER, NULL),
	ENQUEUE(WaitForEvents, BARRIER, BARRIER, NULL),
	ENQUEUE(SVMFree, SVM_FREE, SVM_FREE, free_svm),
	ENQUEUE(AcquireGLObjects, SHARE, ACQUIRE_GL_OBJECTS, share),
	ENQUEUE(ReleaseGLObjects, SHARE, RELEASE_GL_OBJECTS, share),
	ENQUEUE(AcquireEGLObjectsKHR, SHARE, ACQUIRE_EGL_OBJECTS_KHR, share),
	ENQUEUE(ReleaseEGLObjectsKHR, SHARE, RELEASE_EGL_OBJECTS_KHR, share),
};

void command_describe(struct command *command)
{
	command->kind = enqueues[command->id].kind;
	command->type = enqueues[command->id].type;
	if (enqueues[command->id].describe)
		enqueues[command->id].describe(command);
	if (command->kind == COMMAND_WRITE || command->kind == COMMAND_COPY)
		put_source_first(command);
}
