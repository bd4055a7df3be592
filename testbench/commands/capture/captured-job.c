#include "config.h"

#include "testbench/commands/capture/captured-job.h"

#include "testbench/commands/capture/blob-arrays.h"
#include "testbench/commands/capture/buffer-layout.h"
#include "testbench/vector/image.h"

#include <stdlib.h>
#include <string.h>

#define MAX_VECTOR_BYTES ((uint64_t)4 << 30)
#define NO_WORDS "vectors cannot describe one of its arguments"

struct indices {
	size_t *items;
	size_t count;
};

/* Place i is the job's buffer i, and the views follow. */
struct assembly {
	struct workspace *workspace;
	struct types *types;
	struct candidate *candidate;
	struct vector *vector;
	struct layout layout;
	struct indices *users; /* of each place: its last writer, if any, then its readers since */
	bool *has_writer;
	const char *failure;
};

static void indices_add(struct indices *set, size_t index)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->items[i] == index)
			return;
	}
	*PUSH(set->items, set->count) = index;
}

static const struct type *use_type(struct vector *vector, const struct type *type)
{
	for (size_t i = 0; i < vector->n_types; i++) {
		if (vector->types[i] == type)
			return type;
	}
	if (type && type->fields)
		*PUSH(vector->types, vector->n_types) = (struct type *)type;
	return type;
}

static struct array describe_array(struct vector *vector, const struct type *type, size_t size)
{
	type = use_type(vector, type_to_fill(type, size));
	return (struct array){.type = type, .count = size / type->size};
}

static struct clrig_image describe_image(const struct region_record *region)
{
	struct clrig_image image = {region->image_type, .format = {region->order, region->channel}};

	image_set_region(&image,
			 (size_t[]){region->extent[0], region->extent[1], region->extent[2]});
	return image;
}

/* Takes @p name and the array's data. */
static size_t add_buffer(struct assembly *assembly, const struct clrig_buffer *buffer, char *name,
			 struct array array)
{
	struct vector *vector = assembly->vector;

	if (clrig_job_add_buffer(vector->job, buffer) < 0)
		assembly->failure = NO_WORDS;
	*PUSH(vector->buffers, vector->n_buffers) =
		(struct vector_buffer){.name = name, .array = array};
	return vector->n_buffers - 1;
}

/* What the program never wrote starts poisoned, so that stale bytes cannot pass for results. */
static void load_input(const struct assembly *assembly, const struct place *place,
		       struct array *array)
{
	struct candidate *candidate = assembly->candidate;

	if (candidate_get_lead(candidate)->record.status)
		return;
	if (place->region->fresh && place->written && candidate->state == CANDIDATE_PENDING &&
	    !json_object_get(candidate->unpoisoned, place->name))
		json_object_set_new_nocheck(candidate->poisoned, place->name, json_true());
	else
		contents_load(assembly->workspace, place->region->before, array);
}

static void add_place(struct assembly *assembly, const struct place *place)
{
	const struct region_record *region = place->region;
	struct clrig_buffer buffer = {
		.kind = region->svm ? CLRIG_BUFFER_SVM : CLRIG_BUFFER_PLAIN,
		.access = place->written && place->is_writable ? CLRIG_ACCESS_READ_WRITE
							       : CLRIG_ACCESS_READ,
		.size = region->size,
	};
	struct array array = describe_array(assembly->vector, place->type, region->size);

	if (region->image_type) {
		buffer.kind = CLRIG_BUFFER_IMAGE;
		buffer.image = describe_image(region);
		if (image_pixel_size(&buffer.image.format))
			image_describe(&buffer.image, &array);
		if (!image_pixel_size(&buffer.image.format) ||
		    array_bytes(&array) != region->size) {
			assembly->failure = "vectors cannot describe the format of its image";
			return;
		}
	}
	load_input(assembly, place, &array);
	add_buffer(assembly, &buffer, xstrdup(place->name), array);
}

static size_t find_view(struct assembly *assembly, const struct captured_step *step, size_t index,
			size_t parent)
{
	const struct captured_arg *arg = &step->args[index];
	struct vector *vector = assembly->vector;
	struct clrig_buffer view = {CLRIG_BUFFER_VIEW,
				    clrig_job_get_buffer(vector->job, parent)->access,
				    arg->record.size, parent, .offset = arg->record.offset};

	for (size_t i = assembly->layout.count; i < clrig_job_count_buffers(vector->job); i++) {
		const struct clrig_buffer *old = clrig_job_get_buffer(vector->job, i);

		if (old->parent == parent && old->offset == view.offset && old->size == view.size)
			return i;
	}
	return add_buffer(
		assembly, &view, layout_claim_name(&assembly->layout, step, index, ""),
		describe_array(vector, types_find(assembly->types, step, arg), view.size));
}

static struct clrig_arg convert_arg(struct assembly *assembly, const struct captured_step *step,
				    const size_t *places, size_t index)
{
	const struct captured_arg *arg = &step->args[index];
	const struct arg_record *record = &arg->record;

	switch (record->kind) {
	case VALUE_BYTES:
		return (struct clrig_arg){CLRIG_ARG_VALUE, .value = arg->value,
					  .size = record->size};
	case VALUE_LOCAL:
		return (struct clrig_arg){CLRIG_ARG_LOCAL, .size = record->size};
	case VALUE_SAMPLER:
		return (struct clrig_arg){
			CLRIG_ARG_SAMPLER,
			.sampler = {record->normalized, record->addressing, record->filter}};
	case VALUE_MEMORY:
		if (arg_is_view(step, arg))
			return (struct clrig_arg){
				CLRIG_ARG_BUFFER,
				.buffer = find_view(assembly, step, index, places[record->region])};
		return (struct clrig_arg){CLRIG_ARG_BUFFER, places[record->region],
					  .offset = record->offset};
	default:
		return (struct clrig_arg){.kind = CLRIG_ARG_NULL};
	}
}

/* The program never set those bytes, so they are whatever its stack held. */
static void clear_padding(const struct type *type, char *value)
{
	size_t end = 0;

	for (const struct leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves; leaf++) {
		memset(value + end, 0, leaf->offset - end);
		end = leaf->offset + scalar_size(leaf->scalar);
	}
	memset(value + end, 0, type->size - end);
}

/* Release its arguments with free(). */
static struct clrig_launch convert_launch(struct assembly *assembly,
					  const struct captured_step *step, const size_t *places,
					  struct vector_step *entry)
{
	const struct step_record *record = &step->record;
	struct clrig_arg *args = xcalloc(record->n_args, sizeof(*args));
	struct clrig_launch launch = {step->name, record->dimensions, .args = args,
				      .n_args = record->n_args};

	for (size_t i = 0; i < 3; i++) {
		launch.global[i] = record->global[i];
		launch.local[i] = record->local[i];
		launch.offset[i] = record->offset[i];
	}
	entry->arg_types = xcalloc(record->n_args, sizeof(*entry->arg_types));
	while (launch.n_args && step->args[launch.n_args - 1].record.is_indirect)
		launch.n_args--;
	for (size_t i = 0; i < launch.n_args; i++) {
		args[i] = convert_arg(assembly, step, places, i);
		if (args[i].kind != CLRIG_ARG_VALUE)
			continue;
		entry->arg_types[i] = use_type(assembly->vector,
					       types_find(assembly->types, step, &step->args[i]));
		if (entry->arg_types[i] && entry->arg_types[i]->size == args[i].size)
			clear_padding(entry->arg_types[i], step->args[i].value);
		else
			step->args[i].is_raw = args[i].size > 1;
	}
	if (record->local[0])
		assembly->vector->pins |= PIN_LOCAL;
	return launch;
}

static struct clrig_step convert_step(struct assembly *assembly, size_t index,
				      struct vector_step *entry)
{
	const struct captured_step *step = assembly->candidate->steps.steps[index];
	const size_t *places = assembly->layout.of_step[index];

	if (step->record.kind == STEP_LAUNCH)
		return (struct clrig_step){CLRIG_STEP_LAUNCH,
					   .launch = convert_launch(assembly, step, places, entry)};

	const struct arg_record *first = &step->args[0].record, *second = &step->args[1].record;

	if (step->record.kind == STEP_COPY)
		return (struct clrig_step){CLRIG_STEP_COPY,
					   .copy = {places[first->region], places[second->region],
						    first->offset, second->offset, first->size}};
	return (struct clrig_step){CLRIG_STEP_FILL,
				   .fill = {places[first->region], first->offset, first->size,
					    step->args[1].value, second->size}};
}

static void add_event_edges(const struct captured *steps, size_t index, struct indices *after)
{
	const struct captured_step *step = steps->steps[index];

	for (size_t i = 0; i < step->record.n_edges; i++) {
		size_t earlier = index;

		while (earlier-- > 0 && steps->steps[earlier]->record.serial != step->edges[i])
			continue;
		if (earlier < index)
			indices_add(after, earlier);
	}
}

/* The host may have ordered steps by waiting, which leaves no edge: shared memory shows where. */
static void add_memory_edges(struct assembly *assembly, size_t index, struct indices *after)
{
	const struct captured_step *step = assembly->candidate->steps.steps[index];

	for (size_t i = 0; i < step->record.n_regions; i++) {
		size_t place = assembly->layout.of_step[index][i];
		struct indices *users = &assembly->users[place];
		bool writes = step_may_write(step, i);
		size_t hazards = writes ? users->count : assembly->has_writer[place];

		for (size_t k = 0; k < hazards; k++)
			indices_add(after, users->items[k]);
		if (writes)
			users->count = 0;
		assembly->has_writer[place] |= writes;
		*PUSH(users->items, users->count) = index;
	}
}

/* An edge that follows from the others would only clutter the vector. */
static void drop_implied_edges(const struct clrig_job *job, struct indices *after)
{
	size_t count = clrig_job_count_steps(job), kept = 0;
	bool *listed = xcalloc(count, sizeof(bool)), *implied = xcalloc(count, sizeof(bool));

	for (size_t i = 0; i < after->count; i++)
		listed[after->items[i]] = true;
	for (size_t i = count, left = after->count; left && i-- > 0;) {
		const struct clrig_step *step = clrig_job_get_step(job, i);

		for (size_t k = 0; (listed[i] || implied[i]) && k < step->n_after; k++)
			implied[step->after[k]] = true;
		left -= listed[i];
	}
	for (size_t i = 0; i < after->count; i++) {
		if (!implied[after->items[i]])
			after->items[kept++] = after->items[i];
	}
	after->count = kept;
	free(implied);
	free(listed);
}

static void add_expectations(struct assembly *assembly, size_t index)
{
	struct candidate *candidate = assembly->candidate;
	const struct captured_step *step = candidate->steps.steps[index];
	struct vector *vector = assembly->vector;

	for (size_t i = 0; captured_is_whole(step) && i < step->record.n_regions; i++) {
		if (!step_may_write(step, i))
			continue;

		size_t place = assembly->layout.of_step[index][i];
		const struct vector_buffer *buffer = &vector->buffers[place];
		struct expectation *expectation =
			PUSH(vector->expectations, vector->n_expectations);

		*expectation = (struct expectation){
			.buffer = place,
			.step = candidate->steps.count > 1 ? index : CLRIG_NONE,
			.values = buffer->array,
			.length_buffer = CLRIG_NONE,
			.record = json_object_get(candidate->unordered, buffer->name) != NULL,
		};
		contents_load(assembly->workspace, step->regions[i].after, &expectation->values);
		if (region_changed(&step->regions[i]) || !buffer->array.data)
			candidate->changes_nothing = false;
	}
}

/* Those in the places that step @p index is the first to use. */
static void add_pointers(struct assembly *assembly, size_t index)
{
	const struct captured_step *step = assembly->candidate->steps.steps[index];
	const size_t *places = assembly->layout.of_step[index];
	size_t size = 0, n_regions = step->record.n_regions;
	struct pointer_record *records =
		(void *)workspace_read(assembly->workspace, step->record.pointers, &size);

	for (size_t i = 0; records && i < size / sizeof(*records); i++) {
		const struct pointer_record *record = &records[i];

		if (record->region >= n_regions || record->to >= n_regions) {
			assembly->failure = NO_WORDS;
			break;
		}

		struct clrig_pointer pointer = {places[record->region], record->at,
						places[record->to], record->offset};

		if (assembly->layout.places[pointer.buffer].region ==
			    &step->regions[record->region] &&
		    clrig_job_add_pointer(assembly->vector->job, &pointer) < 0)
			assembly->failure = NO_WORDS;
	}
	free(records);
}

static void add_step(struct assembly *assembly, size_t index)
{
	struct vector *vector = assembly->vector;
	const struct captured *steps = &assembly->candidate->steps;
	struct vector_step *entry = PUSH(vector->steps, vector->n_steps);
	struct clrig_step step = convert_step(assembly, index, entry);
	struct indices after = {0};

	add_event_edges(steps, index, &after);
	add_memory_edges(assembly, index, &after);
	drop_implied_edges(vector->job, &after);
	step.after = after.items;
	step.n_after = after.count;
	if (clrig_job_add_step(vector->job, &step) < 0)
		assembly->failure = NO_WORDS;
	add_pointers(assembly, index);
	add_expectations(assembly, index);
	free(after.items);
	free((void *)step.launch.args);
}

/* As it is in memory, where equal contents are not shared. */
static uint64_t count_bytes(const struct assembly *assembly)
{
	const struct captured *steps = &assembly->candidate->steps;
	uint64_t bytes = 0;

	for (size_t i = 0; i < assembly->layout.count; i++)
		bytes += assembly->layout.places[i].region->size;
	for (size_t i = 0; i < steps->count; i++) {
		for (size_t k = 0; k < steps->steps[i]->record.n_regions; k++)
			bytes += step_may_write(steps->steps[i], k)
					 ? steps->steps[i]->regions[k].size
					 : 0;
	}
	return bytes;
}

const char *job_assemble(struct workspace *workspace, struct types *types,
			 struct candidate *candidate, struct vector *vector)
{
	struct assembly assembly = {workspace, types, candidate, .vector = vector};
	struct layout *layout = &assembly.layout;

	layout_make(layout, candidate, types);
	assembly.users = xcalloc(layout->count, sizeof(*assembly.users));
	assembly.has_writer = xcalloc(layout->count, sizeof(bool));
	json_object_clear(candidate->poisoned);
	candidate->changes_nothing = vector->status == 0;
	if (count_bytes(&assembly) > MAX_VECTOR_BYTES || clrig_job_new(&vector->job) < 0)
		assembly.failure = "it is larger than a vector can be";
	for (size_t i = 0; !assembly.failure && i < layout->count; i++)
		add_place(&assembly, &layout->places[i]);
	for (size_t i = 0; !assembly.failure && i < candidate->steps.count; i++)
		add_step(&assembly, i);
	for (size_t i = 0; i < layout->count; i++) {
		const struct place *place = &layout->places[i];

		candidate->has_untyped |=
			place->written && !place->type && !place->region->image_type;
		candidate->writes_read_only |= place->is_misused;
		free(assembly.users[i].items);
	}
	free(assembly.users);
	free(assembly.has_writer);
	layout_clear(layout);
	return assembly.failure;
}
