#include "config.h"

#include "testbench/layer/record/capture/captured-step.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/record/capture/selection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void step_refuse(struct step *step, const char *reason)
{
	if (!step->refusal)
		step->refusal = reason;
}

struct step_arg *step_add_arg(struct step *step, enum value_kind kind)
{
	struct step_arg *arg = LAYER_PUSH(step->args, step->record.n_args);

	arg->record.kind = kind;
	return arg;
}

static struct step_region describe_image(struct mem *image)
{
	const size_t *extent = image->extent;

	return (struct step_region){
		.mem = image,
		.record = {.size = image->pixel_size * extent[0] * extent[1] * extent[2],
			   .image_type = image->type,
			   .order = image->format.image_channel_order,
			   .channel = image->format.image_channel_data_type,
			   .extent = {extent[0], extent[1], extent[2]}},
	};
}

/*
 * Of a sub-buffer only its own part is taken, since the rest may be huge, and in use elsewhere. A
 * pointer reaches all of its allocation, and the steps of a chain must agree on their regions.
 */
static struct step_region describe_buffer(struct mem *mem)
{
	bool svm = mem->root->address;
	struct mem *part = svm || capture_control->settings.chain ? mem->root : mem;

	return (struct step_region){.mem = mem->root,
				    .start = part->origin,
				    .cover = part,
				    .record = {.size = part->size, .svm = svm}};
}

static struct step_region describe_region(struct mem *mem)
{
	struct step_region region = mem_is_image(mem) ? describe_image(mem) : describe_buffer(mem);

	region.record.owner = region.mem->object.generation;
	region.record.mapped =
		mem->mappings || mem->root->mappings || mem->flags & CL_MEM_USE_HOST_PTR;
	region.record.read_only = mem->flags & CL_MEM_READ_ONLY;
	return region;
}

static size_t end_of(const struct step_region *region)
{
	return region->start + region->record.size;
}

/* Region @p last takes in the earlier region @p other, whose place the later ones close up. */
static void absorb(struct step *step, size_t last, size_t other)
{
	struct step_region *into = &step->regions[last], *from = &step->regions[other];
	size_t start = into->start < from->start ? into->start : from->start;
	size_t end = end_of(into) > end_of(from) ? end_of(into) : end_of(from);

	for (size_t i = 0; i < step->record.n_args; i++) {
		struct arg_record *arg = &step->args[i].record;

		if (arg->kind != VALUE_MEMORY)
			continue;
		if (arg->region == last || arg->region == other) {
			arg->offset += step->regions[arg->region].start - start;
			arg->region = (uint32_t)last;
		}
		arg->region -= arg->region > other;
	}
	if (into->record.size != end - start)
		into->cover = from->record.size == end - start ? from->cover : into->mem;
	into->start = start;
	into->record.size = end - start;
	into->record.mapped |= from->record.mapped;
	into->record.read_only &= from->record.read_only;
	memmove(from, from + 1, (last - other) * sizeof(*from));
	step->record.n_regions--;
}

static void merge_last_region(struct step *step)
{
	for (size_t i = step->record.n_regions - 1; i-- > 0;) {
		size_t last = step->record.n_regions - 1;
		const struct step_region *a = &step->regions[i], *b = &step->regions[last];

		if (a->mem == b->mem && a->start < end_of(b) && b->start < end_of(a))
			absorb(step, last, i);
	}
}

struct step_arg *step_add_memory(struct step *step, struct mem *mem, size_t offset, size_t size,
				 bool writable)
{
	struct step_arg *arg = step_add_arg(step, VALUE_MEMORY);
	struct step_region region = describe_region(mem);
	bool is_image = mem_is_image(mem);

	if (mem->type == CL_MEM_OBJECT_PIPE)
		step_refuse(step, "it takes a pipe");
	else if (!is_image && mem_is_image(mem->root))
		step_refuse(step, "it takes a buffer that was made from an image");
	else if (!region.record.size)
		step_refuse(step, "it takes memory whose layout is not known");
	else if (region.record.svm && mem->root->flags & CL_MEM_SVM_ATOMICS)
		step_refuse(step, "it shares atomics with the host");
	arg->record.region = (uint32_t)step->record.n_regions;
	arg->record.offset = is_image ? 0 : mem->origin + offset - region.start;
	arg->record.size = is_image ? region.record.size : size;
	arg->record.writable = writable;
	*LAYER_PUSH(step->regions, step->record.n_regions) = region;
	merge_last_region(step);
	return arg;
}

size_t step_find_region(const struct step *step, const struct mem *svm)
{
	size_t index = 0;

	while (index < step->record.n_regions && step->regions[index].mem != svm)
		index++;
	return index;
}

void step_add_target(struct step *step, struct mem *mem)
{
	if (step_find_region(step, mem) < step->record.n_regions)
		return;

	struct step_arg *arg = step_add_memory(step, mem, 0, mem->size, true);

	arg->record.is_indirect = true;
	arg->name = "target";
}

uint64_t step_count_bytes(const struct step *step)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < step->record.n_regions; i++)
		bytes += step->regions[i].record.size;
	return bytes;
}

static void put_text(FILE *out, const char *text)
{
	fputs(text ? text : "", out);
	fputc('\0', out);
}

static void put_step(FILE *out, const struct step *step)
{
	fwrite(&step->record, sizeof(step->record), 1, out);
	for (size_t i = 0; i < step->record.n_regions; i++)
		fwrite(&step->regions[i].record, sizeof(struct region_record), 1, out);
	for (size_t i = 0; i < step->record.n_args; i++)
		fwrite(&step->args[i].record, sizeof(struct arg_record), 1, out);
	for (size_t i = 0; i < step->record.n_edges; i++)
		fwrite(&step->edges[i], sizeof(*step->edges), 1, out);
	put_text(out, step->name);
	put_text(out, step->refusal);
	for (const struct step_arg *arg = step->args; arg < step->args + step->record.n_args;
	     arg++) {
		put_text(out, arg->name);
		put_text(out, arg->type);
		if (arg->record.kind == VALUE_BYTES)
			fwrite(arg->value, 1, arg->record.size, out);
	}
}

void step_journal(const struct step *step, enum capture_phase phase)
{
	char *payload = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&payload, &size);

	if (out)
		put_step(out, step);
	if (out && fclose(out) == 0)
		journal_write(phase, payload, size, NULL, 0);
	else
		journal_fail(ENOMEM);
	free(payload);
}

void step_clear(struct step *step)
{
	free(step->regions);
	free(step->args);
	step->regions = NULL;
	step->args = NULL;
	step->record.n_regions = step->record.n_args = 0;
}
