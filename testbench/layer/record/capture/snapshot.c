#include "config.h"

#include "testbench/layer/record/capture/snapshot.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/undefined.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define UNREADABLE "the runtime would not read one of its arguments back"
#define MAX_POINTERS 65536
#define SCAN_BYTES ((size_t)1 << 20)

/* By region, then by place. */
struct pointers {
	struct pointer_record *items;
	size_t count;
};

struct device_source {
	struct source source;
	struct queue *queue;
	const struct step_region *region;
	cl_mem pixels; /* of an image */
	const struct step *step;
	struct pointers *pointers;
};

/* Every SVM allocation so far lies within these, which rule most numbers out quickly. */
static uintptr_t svm_start = UINTPTR_MAX, svm_end;

void snapshot_note_svm(const struct mem *allocation)
{
	uintptr_t start = (uintptr_t)allocation->address;

	if (start < svm_start)
		svm_start = start;
	if (start + allocation->size > svm_end)
		svm_end = start + allocation->size;
}

static const struct mem *find_allocation(const char *address)
{
	return mem_find_svm(address) ?: mem_find_by_device_address(address);
}

/* The allocation that @p word points into, or just past; or NULL. */
static const struct mem *find_target(const char *word)
{
	if ((uintptr_t)word < svm_start || (uintptr_t)word > svm_end)
		return NULL;
	return find_allocation(word) ?: find_allocation(word - 1);
}

bool snapshot_has_pointer(const void *data, size_t size)
{
	const char *word;

	for (size_t at = 0; svm_end && at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, (const char *)data + at, sizeof(word));
		if (find_target(word))
			return true;
	}
	return false;
}

/*
 * Notes the addresses in @p size bytes from @p offset of a region, and puts zeros in their place.
 */
static const char *take_pointers(const struct device_source *self, size_t offset, size_t size,
				 char *data)
{
	struct pointers *found = self->pointers;
	const struct step *step = self->step;
	size_t region = (size_t)(self->region - step->regions);
	const char *word;

	for (size_t at = 0; svm_end && at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, data + at, sizeof(word));

		const struct mem *target = find_target(word);
		const struct pointer_record *last =
			found->count ? &found->items[found->count - 1] : NULL;

		if (!target)
			continue;
		memset(data + at, 0, sizeof(word));
		/* Contents are read more than once. */
		if (last && last->region == region && last->at >= offset + at)
			continue;
		if (step_find_region(step, target) == step->record.n_regions)
			return "a buffer holds a pointer into SVM that the launch was not told of";
		if (found->count == MAX_POINTERS)
			return "its buffers hold too many pointers into SVM";
		*LAYER_PUSH(found->items, found->count) =
			(struct pointer_record){region, offset + at, step_find_region(step, target),
						(uint64_t)(word - target->address)};
	}
	return NULL;
}

static const char *read_buffer(const struct source *source, size_t offset, size_t size, void *to)
{
	const struct device_source *self = (const struct device_source *)source;
	struct mem *cover = self->region->cover;

	/* The application may have released a sub-buffer's parent. */
	if (mem_read(self->queue, cover, self->region->start - cover->origin + offset, size, to))
		return UNREADABLE;
	return take_pointers(self, offset, size, to);
}

static void add_targets_in(struct step *step, const struct command *command, const char *data,
			   size_t size)
{
	const char *word;

	for (size_t at = 0; at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, data + at, sizeof(word));

		const struct mem *target = find_target(word);

		for (size_t i = 0; target && i < command->n_accesses; i++)
			if (command->accesses[i].mem == target)
				step_add_target(step, command->accesses[i].mem);
	}
}

void snapshot_add_targets(struct step *step, const struct command *command)
{
	char *data = NULL;

	for (size_t i = 0; !data && i < command->n_accesses; i++)
		if (command->accesses[i].is_incidental)
			data = layer_alloc(SCAN_BYTES);
	/* The regions grow meanwhile, and move. */
	for (size_t i = 0; data && !step->refusal && i < step->record.n_regions; i++) {
		struct step_region region = step->regions[i];

		for (size_t at = 0; !region.record.image_type && at < region.record.size;
		     at += SCAN_BYTES) {
			size_t size = MIN(SCAN_BYTES, region.record.size - at);

			if (!mem_read(command->queue, region.cover,
				      region.start - region.cover->origin + at, size, data))
				add_targets_in(step, command, data, size);
		}
	}
	free(data);
}

static const char *read_pixels(const struct source *source, size_t offset, size_t size, void *to)
{
	const struct device_source *self = (const struct device_source *)source;

	return RUNTIME(clEnqueueReadBuffer(queue_for_held(self->queue), self->pixels, CL_TRUE,
					   offset, size, to, 0, NULL, NULL))
		       ? UNREADABLE
		       : NULL;
}

static const char *read_parent(const struct source *source, size_t offset, size_t size, void *to)
{
	const struct device_source *self = (const struct device_source *)source;

	return mem_read(self->queue, self->region->mem->parent, offset, size, to) ? UNREADABLE
										  : NULL;
}

/* For NVIDIA's runtime, which refuses to copy a 1D image array to a buffer. */
static cl_int pack_through_host(const struct device_source *self)
{
	static const size_t origin[3];
	const struct mem *image = self->region->mem;
	cl_command_queue queue = queue_for_held(self->queue);
	void *pixels = malloc(self->source.size);
	cl_int status =
		pixels ? RUNTIME(clEnqueueReadImage(queue, image->object.handle, CL_TRUE, origin,
						    image->extent, 0, 0, pixels, 0, NULL, NULL))
		       : CL_OUT_OF_HOST_MEMORY;

	if (status == CL_SUCCESS)
		status = RUNTIME(clEnqueueWriteBuffer(queue, self->pixels, CL_TRUE, 0,
						      self->source.size, pixels, 0, NULL, NULL));
	free(pixels);
	return status;
}

/* A copy on the device packs the pixels, and is allowed whatever the image's host flags say. */
static const char *store_image(struct device_source *self, struct blob *blob)
{
	static const size_t origin[3];
	const struct mem *image = self->region->mem;
	const char *failure = UNREADABLE;
	cl_event copied;

	/*
	 * Its buffer has the pixels packed already, and PoCL crashes on a copy from such an image.
	 */
	if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
		self->source.read = read_parent;
		return image->parent ? store_contents(&self->source, blob) : failure;
	}
	self->source.read = read_pixels;
	self->pixels = RUNTIME(clCreateBuffer(self->queue->object.context->object.handle,
					      CL_MEM_READ_WRITE, self->source.size, NULL, NULL));
	if (!self->pixels)
		return failure;
	if (RUNTIME(clEnqueueCopyImageToBuffer(queue_for_held(self->queue), image->object.handle,
					       self->pixels, origin, image->extent, 0, 0, NULL,
					       &copied)) == CL_SUCCESS) {
		if (RUNTIME(clWaitForEvents(1, &copied)) == CL_SUCCESS)
			failure = store_contents(&self->source, blob);
		RUNTIME(clReleaseEvent(copied));
	} else if (pack_through_host(self) == CL_SUCCESS) {
		failure = store_contents(&self->source, blob);
	}
	RUNTIME(clReleaseMemObject(self->pixels));
	return failure;
}

/* Only an image can: buffers that overlap are one region. */
static bool shares_storage(const struct step *step, const struct step_region *region)
{
	const struct mem *image = region->mem;

	for (size_t i = 0; region->record.image_type && i < step->record.n_regions; i++) {
		const struct step_region *other = &step->regions[i];
		size_t start = other->record.image_type ? other->mem->origin : other->start;
		size_t size = other->record.image_type ? other->mem->size : other->record.size;

		if (other != region && other->mem->root == image->root &&
		    start < image->origin + image->size && image->origin < start + size)
			return true;
	}
	return false;
}

static void store_regions(struct step *step, struct queue *queue, enum moment moment,
			  struct pointers *pointers)
{
	for (size_t i = 0; i < step->record.n_regions && !step->refusal; i++) {
		struct region_record *record = &step->regions[i].record;
		struct blob *blob = moment == MOMENT_BEFORE ? &record->before : &record->after;

		if (undefined_has_leftovers(step->regions[i].mem)) {
			step_refuse(
				step,
				"it takes memory that could not be cleared, and may hold the process's other data");
			return;
		}
		if (moment == MOMENT_BEFORE)
			record->fresh = undefined_is_fresh(step->regions[i].mem);

		struct device_source self = {
			.source = {read_buffer, record->size},
			.queue = queue,
			.region = &step->regions[i],
			.step = step,
			.pointers = pointers,
		};

		step_refuse(step, record->image_type ? store_image(&self, blob)
						     : store_contents(&self.source, blob));
		/* In a vector, each image has storage of its own. */
		if (moment == MOMENT_AFTER && !blob_equals(record->before, record->after) &&
		    shares_storage(step, &step->regions[i]))
			step_refuse(
				step,
				"it changes an image that shares its memory with another argument");
	}
}

void snapshot_take(struct step *step, struct queue *queue, enum moment moment)
{
	struct pointers pointers = {0};
	struct blob blob = {0};

	store_regions(step, queue, moment, &pointers);
	if (pointers.count && !step->refusal)
		blob = store_bytes(pointers.items, pointers.count * sizeof(*pointers.items));
	if (moment == MOMENT_BEFORE)
		step->record.pointers = blob;
	else if (!blob_equals(blob, step->record.pointers))
		step_refuse(step, "it stores or changes a pointer into SVM");
	free(pointers.items);
}
