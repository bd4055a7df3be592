#include "config.h"

#include "testbench/sim/runtime/binding.h"

#include "testbench/sim/runtime/memory.h"
#include "testbench/sim/runtime/pages.h"
#include "testbench/sim/runtime/pixel.h"

#include <stdlib.h>
#include <string.h>

/* What the binding knows of an object, and owns for it. */
struct bound {
	struct sim_argument *argument;
	bool may_write;
	size_t cells_size; /* if it owns its cells: the first of those in one memory does */
	void *value;	   /* a copy, of the size that the kernel expects */
	void *saved_data;
	struct sim_memory *saved_memory;
};

struct binding {
	struct run *run;
	struct bound bound[];
};

#define LEAST_ROOM_FOR_CELLS (16 << 20)

static bool always = true, never;

static uint8_t lower_shift(uint8_t shift, uint64_t multiple)
{
	return multiple && __builtin_ctzll(multiple) < shift ? __builtin_ctzll(multiple) : shift;
}

static size_t image_get_pixel_size(const struct sim_image *image)
{
	struct pixel_format format;

	return pixel_find_format(image, &format) ? format.size : 1;
}

static void bind_memory(struct object *object, void **pointer, const struct sim_argument *argument)
{
	object->base = argument->memory ? argument->data : NULL;
	object->size = object->base ? argument->size : 0;
	object->memory = object->size ? argument->memory : NULL;
	object->bias = argument->offset;
	object->is_read_only |= argument->is_read_only;
	object->is_write_only = argument->is_write_only;
	object->shift = lower_shift(object->shift, argument->offset | argument->pointer_offset);
	*pointer = object->base ? object->base + argument->pointer_offset : NULL;
}

static bool bind_value(struct object *object, void **pointer, struct bound *bound)
{
	size_t size = bound->argument->size < object->size ? bound->argument->size : object->size;

	*pointer = object->base = bound->value = pages_alloc(object->size);
	if (bound->value && bound->argument->data)
		memcpy(bound->value, bound->argument->data, size);
	return bound->value;
}

static bool bind_variable(const struct run *run, struct object *object, void **pointer)
{
	const struct program_variable *variable;

	if (object->space == SPACE_CONSTANT)
		*pointer = object->base = run->kernel->addresses[object->index];
	if (object->space != SPACE_GLOBAL)
		return true;
	variable = globals_find(run->launch->globals, run->kernel, object->index);
	if (variable) {
		*pointer = object->base = variable->data;
		object->memory = variable->memory;
	}
	return variable;
}

/* Memory that is no argument is reached by pointers of unknown origin, as object 0 describes. */
static bool bind_object(struct binding *binding, uint32_t index)
{
	const struct run *run = binding->run;
	const struct abi_tables *tables = run->kernel->tables;
	bool is_extra = index >= tables->n_objects;
	const struct abi_object *info = &run->kernel->objects[is_extra ? 0 : index];
	struct object *object = &run->objects[index];
	struct bound *bound = &binding->bound[index];
	void **pointer = &run->pointers[index];

	*object = (struct object){
		.index = index,
		.size = info->size,
		.space = is_extra ? SPACE_GLOBAL : info->space,
		.shift = info->cell_shift,
		.is_plain = !info->has_atomics && !tables->synchronises,
		.is_read_only = !is_extra && info->space == SPACE_CONSTANT,
		.has_unwritten = info->space == SPACE_LOCAL ? &always : &never,
	};
	bound->may_write = info->may_write;
	if (!index || (!is_extra && info->kind == OBJECT_VARIABLE))
		return bind_variable(run, object, pointer);
	bound->argument =
		&run->launch->arguments[is_extra ? index - tables->n_objects + tables->n_parameters
						 : index - 1];
	if (info->kind == OBJECT_VALUE || info->kind == OBJECT_SAMPLER)
		return bind_value(object, pointer, bound);
	if (info->kind == OBJECT_IMAGE)
		object->shift =
			lower_shift(object->shift, image_get_pixel_size(&bound->argument->image) |
							   bound->argument->image.row_pitch |
							   bound->argument->image.slice_pitch);
	if (object->space == SPACE_LOCAL)
		object->size = bound->argument->size;
	else
		bind_memory(object, pointer, bound->argument);
	return true;
}

/* Objects in one memory share their cells, so they must agree on the size of a block. */
static void unite_aliases(struct binding *binding)
{
	const struct run *run = binding->run;

	for (size_t i = 0; i < run->n_objects; i++) {
		struct object *object = &run->objects[i];

		for (size_t k = 0; object->memory && k < run->n_objects; k++) {
			if (run->objects[k].memory != object->memory)
				continue;
			object->is_plain &= run->objects[k].is_plain;
			if (run->objects[k].shift < object->shift)
				object->shift = run->objects[k].shift;
		}
		if (object->space == SPACE_PRIVATE)
			object->size = 0;
		if (object->space == SPACE_LOCAL && object->is_plain)
			object->local_block = 1 << object->shift;
		object->limit[false] = object->is_write_only ? 0 : object->size;
		object->limit[true] = object->is_read_only ? 0 : object->size;
		binding->bound[i].may_write &= object->memory != NULL;
	}
}

struct binding *binding_new(struct run *run)
{
	const struct abi_tables *tables = run->kernel->tables;
	size_t n_objects = tables->n_objects + run->launch->n_arguments - tables->n_parameters;
	struct binding *binding = calloc(1, sizeof(*binding) + n_objects * sizeof(struct bound));
	bool is_bound;

	if (!binding)
		return NULL;
	binding->run = run;
	run->objects = calloc(n_objects, sizeof(*run->objects));
	run->pointers = calloc(n_objects, sizeof(*run->pointers));
	is_bound = run->objects && run->pointers;
	for (run->n_objects = 0; is_bound && run->n_objects < n_objects;)
		is_bound = bind_object(binding, run->n_objects++);
	if (!is_bound) {
		binding_free(binding);
		return NULL;
	}
	unite_aliases(binding);
	return binding;
}

static size_t count_blocks(const struct object *object)
{
	return (object->size >> object->shift) + 1;
}

/* Whether the launch is likely to use most of so many blocks. */
static bool is_dense(const struct run *run, uint64_t n_blocks)
{
	return n_blocks / 64 < run->n_groups * run->shape.size &&
	       (!run->launch->budget || n_blocks < 1 << 20);
}

static enum pages_use get_use_of_cells(const struct run *run, size_t size)
{
	return run->n_slices == 1 && is_dense(run, size / sizeof(struct cell)) ? PAGES_DENSE
									       : PAGES_SPARSE;
}

static void free_checks(struct binding *binding)
{
	const struct run *run = binding->run;

	for (size_t i = 0; i < run->n_objects; i++) {
		struct object *object = &run->objects[i];
		size_t size = binding->bound[i].cells_size;

		pages_free_as(size ? object->cells : NULL, size, get_use_of_cells(run, size));
		binding->bound[i].cells_size = 0;
		object->cells = NULL;
		for (int is_write = 0; is_write <= 1; is_write++)
			use_map_free(&object->used[is_write], count_blocks(object),
				     is_dense(run, count_blocks(object)));
	}
}

void binding_free(struct binding *binding)
{
	if (!binding)
		return;
	free_checks(binding);
	for (size_t i = 0; i < binding->run->n_objects; i++) {
		pages_free(binding->bound[i].value, binding->run->objects[i].size);
		pages_free_as(binding->bound[i].saved_data, binding->run->objects[i].size,
			      PAGES_COPY);
		sim_memory_free(binding->bound[i].saved_memory);
	}
	free(binding->run->objects);
	free(binding->run->pointers);
	free(binding);
}

uint64_t binding_get_writable_size(const struct binding *binding)
{
	uint64_t size = 0;

	for (size_t i = 0; i < binding->run->n_objects; i++)
		size += binding->bound[i].may_write ? binding->run->objects[i].size : 0;
	return size;
}

bool binding_save(struct binding *binding)
{
	for (size_t i = 0; i < binding->run->n_objects; i++) {
		const struct object *object = &binding->run->objects[i];
		struct bound *bound = &binding->bound[i];

		if (!bound->may_write)
			continue;
		bound->saved_data = pages_alloc_as(object->size, PAGES_COPY);
		bound->saved_memory = sim_memory_new(object->size, true);
		if (!bound->saved_data || !bound->saved_memory)
			return false;
		memcpy(bound->saved_data, object->base, object->size);
		sim_memory_copy(bound->saved_memory, 0, object->memory, object->bias, object->size);
	}
	return true;
}

static size_t count_cells(const struct object *object)
{
	return (object->memory->size >> object->shift) + 1;
}

unsigned int binding_count_slices(const struct binding *binding)
{
	const struct run *run = binding->run;
	uint64_t buffers = 0, others = 0, cells = 0, room;

	for (size_t i = 0; i < run->n_objects; i++) {
		const struct object *object = &run->objects[i];
		bool may_write = binding->bound[i].may_write;

		if (!object->memory)
			continue;
		buffers += object->size;
		others +=
			(1 + 2 * may_write) * object->size + (1 + may_write) * count_blocks(object);
		if (may_write && is_dense(run, count_blocks(object)))
			cells += count_blocks(object) * sizeof(struct cell);
	}
	room = buffers * 15 / 2 - others;
	room = room > LEAST_ROOM_FOR_CELLS ? room : LEAST_ROOM_FOR_CELLS;
	return cells <= room + room / 1024 ? 1 : cells / room + 1;
}

static bool make_cells(struct binding *binding, uint32_t index)
{
	const struct run *run = binding->run;
	struct object *object = &run->objects[index];
	size_t n_cells = count_cells(object), size = n_cells * sizeof(struct cell);

	if (object->cells || !binding->bound[index].may_write)
		return true;
	object->cells = pages_alloc_as(size, get_use_of_cells(run, size));
	if (!object->cells)
		return false;
	binding->bound[index].cells_size = size;

	size_t n_slices = run->n_slices ?: 1;

	if (n_slices > 1)
		pages_expect_use(object->cells, size);
	for (struct object *alias = run->objects; alias < run->objects + run->n_objects; alias++) {
		if (alias->memory != object->memory)
			continue;
		alias->cells = object->cells;
		alias->slice = object->cells + n_cells * run->slice / n_slices;
		alias->slice_end = object->cells + n_cells * (run->slice + 1) / n_slices;
	}
	return true;
}

bool binding_prepare(struct binding *binding)
{
	const struct run *run = binding->run;

	for (size_t i = 0; i < run->n_objects; i++) {
		struct object *object = &run->objects[i];

		if (!object->memory)
			continue;
		if (!memory_prepare(object->memory) || !make_cells(binding, i))
			return false;
		object->shadow = object->memory->shadow;
		object->origins = object->memory->origins;
		object->has_unwritten = &object->memory->has_unwritten;
		for (int is_write = 0;
		     run->launch->wants_footprint && is_write <= binding->bound[i].may_write;
		     is_write++)
			if (!use_map_init(&object->used[is_write], count_blocks(object),
					  is_dense(run, count_blocks(object))))
				return false;
	}
	return true;
}

static void restore(struct binding *binding, bool gives_up)
{
	for (size_t i = 0; i < binding->run->n_objects; i++) {
		const struct object *object = &binding->run->objects[i];
		const struct bound *bound = &binding->bound[i];

		if (!bound->may_write)
			continue;
		memcpy(object->base, bound->saved_data, object->size);
		if (gives_up)
			memory_assume_written(object->memory, object->bias, object->size);
		else
			sim_memory_copy(object->memory, object->bias, bound->saved_memory, 0,
					object->size);
	}
	free_checks(binding);
}

void binding_restore(struct binding *binding)
{
	restore(binding, false);
}

void binding_give_up(struct binding *binding)
{
	restore(binding, true);
}

bool binding_list_uses(const struct binding *binding)
{
	bool is_whole = true;

	for (size_t i = 0; i < binding->run->n_objects; i++) {
		const struct object *object = &binding->run->objects[i];
		struct sim_argument *argument = binding->bound[i].argument;

		if (argument) {
			is_whole &= use_map_list(&object->used[false], object->shift, object->size,
						 &argument->read);
			is_whole &= use_map_list(&object->used[true], object->shift, object->size,
						 &argument->written);
		}
	}
	return is_whole;
}
