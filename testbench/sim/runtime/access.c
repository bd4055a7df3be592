#include "config.h"

#include "testbench/sim/runtime/access.h"

#include "testbench/sim/runtime/atomic-operation.h"
#include "testbench/sim/runtime/event.h"
#include "testbench/sim/runtime/memory.h"
#include "testbench/sim/runtime/race.h"
#include "testbench/sim/runtime/sync.h"

#include <string.h>

#define SITE_OF(access) ((access)&0xffff)

/* The part of an access that is within its object. */
struct place {
	struct object *object;
	uint64_t offset, size;
	uint64_t skipped; /* bytes of the access before it */
	bool is_misaligned;
	struct object private_view;
};

static bool always = true;

static struct object *view_object(const struct item *item, uint32_t index, struct object *view)
{
	const struct sim_kernel *kernel = item->group->run->kernel;
	const struct abi_object *info =
		&kernel->objects[index < kernel->tables->n_objects ? index : 0];
	uint8_t *base = item->abi.frame + info->frame_offset;
	uint64_t stride = abi_frame_stride(info->size);

	if (!info->in_frame)
		return &item->objects[index];
	*view = (struct object){
		.base = base,
		.size = info->size,
		.shadow = base + stride,
		.origins = (uint32_t *)(base + 2 * stride),
		.has_unwritten = &always,
		.space = SPACE_PRIVATE,
		.index = index,
	};
	return view;
}

/* A pointer whose origin is lost belongs to the object that it is in, or failing that, just past.
 */
static struct object *find_object(const struct item *item, const void *pointer, uint32_t index,
				  struct object *view)
{
	uint32_t n_objects = item->group->run->n_objects;

	if (index && index < n_objects)
		return view_object(item, index, view);
	for (uint64_t slack = 0; slack <= 1; slack++) {
		for (index = 1; index < n_objects; index++) {
			struct object *object = view_object(item, index, view);

			if (object->base &&
			    (uintptr_t)pointer - (uintptr_t)object->base < object->size + slack)
				return object;
		}
	}
	return &item->objects[0];
}

enum abi_space access_get_space(struct item *item, const void *pointer, uint32_t object)
{
	struct object view;

	return find_object(item, pointer, object, &view)->space;
}

static void complain(struct item *item, enum event_kind kind, uint32_t access, bool is_write,
		     const struct place *place)
{
	event_add(item,
		  (struct event){.kind = kind,
				 .site = SITE_OF(access),
				 .other = is_write,
				 .object = place->object->index,
				 .a = place->object->index ? place->offset : place->offset < 4096,
				 .b = place->size});
}

static void clip(struct place *place)
{
	uint64_t limit = place->object->size, before = -place->offset;

	if (before < place->size) {
		place->skipped = before;
		place->size -= before;
		place->offset = 0;
	}
	if (place->offset >= limit)
		place->size = 0;
	else if (place->size > limit - place->offset)
		place->size = limit - place->offset;
}

/* Reports what is wrong with an access. @return whether any of it can be made */
static bool locate(struct item *item, const void *pointer, uint32_t access, uint64_t size,
		   bool is_write, struct place *place)
{
	struct object *object = find_object(item, pointer, access >> 16, &place->private_view);
	uint32_t alignment = item_get_site(item, SITE_OF(access))->alignment;

	place->object = object;
	place->offset = (uintptr_t)pointer - (uintptr_t)object->base;
	place->size = size;
	place->skipped = 0;
	place->is_misaligned = alignment && place->offset % alignment;
	if (!size)
		return false;
	if (place->offset >= object->size || size > object->size - place->offset) {
		complain(item, EVENT_OUT_OF_BOUNDS, access, is_write, place);
		clip(place);
	} else if (place->is_misaligned) {
		complain(item, EVENT_MISALIGNED, access, is_write, place);
	}
	if (place->size && (is_write ? object->is_read_only : object->is_write_only))
		complain(item, EVENT_ACCESS_FLAGS, access, is_write, place);
	return place->size && !(is_write && object->space == SPACE_CONSTANT);
}

ALWAYS_INLINE void mark_used(const struct object *object, uint64_t offset, uint64_t size,
			     bool is_write)
{
	uint64_t block = offset >> object->shift;

	if (!object->used[is_write].blocks)
		return;
	do
		use_map_mark(&object->used[is_write], block);
	while (UNLIKELY(++block << object->shift < offset + size));
}

ALWAYS_INLINE void record_access(struct item *item, struct object *object, uint64_t offset,
				 uint64_t size, uint32_t access, const void *data, bool is_write)
{
	race_check(item, object, offset, size, SITE_OF(access), data, is_write);
	mark_used(object, offset, size, is_write);
}

/* A misaligned access shares its race cells with neighbours that it does not touch. */
static void record_place(struct item *item, const struct place *place, uint32_t access,
			 const void *data, bool is_write)
{
	if (!place->is_misaligned)
		race_check(item, place->object, place->offset, place->size, SITE_OF(access), data,
			   is_write);
	mark_used(place->object, place->offset, place->size, is_write);
}

static uint64_t find_unwritten(const uint8_t *shadow, uint64_t size)
{
	uint64_t i = 0;

	for (uint64_t word; i + sizeof(word) <= size; i += sizeof(word)) {
		memcpy(&word, shadow + i, sizeof(word));
		if (word)
			break;
	}
	while (i < size && !shadow[i])
		i++;
	return i;
}

static uint32_t get_origin(const struct object *object, uint64_t offset, uint32_t access)
{
	uint32_t origin = object->origins[(offset + object->bias) / 4];

	return origin ? origin : ABI_ORIGIN(object->index, SITE_OF(access));
}

/* What a buffer keeps for a store of a value from @p origin. */
static uint32_t make_taint(struct item *item, const struct object *object, uint64_t offset,
			   uint32_t access, uint32_t origin)
{
	const struct run *run = item->group->run;
	struct event *event;

	object->memory->has_taints = true;
	if (origin & ORIGIN_TAINT)
		return origin;
	event = event_add(item, (struct event){.kind = EVENT_TAINT,
					       .site = SITE_OF(access),
					       .other = origin,
					       .object = object->index,
					       .a = offset});
	if (event && !event->b)
		event->b = taint_add(run->kernel->serial, SITE_OF(access), origin);
	return event ? event->b : 0;
}

/* Notes where one uninitialised byte came from. @p is_padding: it may be, so it is no taint. */
static void set_origin(struct item *item, const struct object *object, uint64_t offset,
		       uint32_t access, uint32_t origin, bool is_padding)
{
	if (object->space == SPACE_GLOBAL)
		origin = is_padding ? 0 : make_taint(item, object, offset, access, origin);
	else if (object->space == SPACE_LOCAL)
		item->group->has_local_origins = true;
	*object->has_unwritten = true;
	object->origins[(offset + object->bias) / 4] = origin;
}

static void store_shadow(struct item *item, const struct object *object, uint64_t offset,
			 uint64_t size, uint32_t access, const uint8_t *shadow, uint32_t origin)
{
	uint64_t i = find_unwritten(shadow, size);

	if (object->space == SPACE_PRIVATE && size >= 4) {
		/* It also tells where a pointer came from. */
		for (uint64_t word = offset / 4; word < (offset + size) / 4; word++)
			object->origins[word] = origin;
	}
	if (i < size || *object->has_unwritten)
		memcpy(object->shadow + object->bias + offset, shadow, size);
	for (; i < size; i++) {
		if (shadow[i]) {
			set_origin(item, object, offset + i, access, origin, false);
			i += 3 - (offset + object->bias + i) % 4;
		}
	}
}

bool access_load(struct item *item, const void *pointer, uint32_t access, size_t size,
		 struct abi_value *value)
{
	struct place place;
	bool is_located = locate(item, pointer, access, size, false, &place);
	struct object *object = place.object;
	uint64_t first;

	if (place.size < size)
		memset(value->data, 0, size);
	memset(value->shadow, 0, size);
	value->origin = 0;
	if (!is_located)
		return false;
	record_place(item, &place, access, NULL, false);
	memcpy(value->data + place.skipped, object->base + place.offset, place.size);
	if (*object->has_unwritten) {
		const uint8_t *shadow = object->shadow + object->bias + place.offset;

		memcpy(value->shadow + place.skipped, shadow, place.size);
		first = find_unwritten(shadow, place.size);
		if (first < place.size)
			value->origin = get_origin(object, place.offset + first, access);
		else if (object->space == SPACE_PRIVATE)
			value->origin = object->origins[place.offset / 4];
	}
	return place.size == size;
}

ALWAYS_INLINE void store_data(struct item *item, const struct object *object, uint64_t offset,
			      const void *data, uint64_t size)
{
	item->group->changes[object_get_shared_space(object)] +=
		memcmp(object->base + offset, data, size) != 0;
	memmove(object->base + offset, data, size);
}

void access_store(struct item *item, void *pointer, uint32_t access, size_t size,
		  const struct abi_value *value)
{
	struct place place;

	if (!locate(item, pointer, access, size, true, &place))
		return;
	record_place(item, &place, access, value->data + place.skipped, true);
	store_data(item, place.object, place.offset, value->data + place.skipped, place.size);
	store_shadow(item, place.object, place.offset, place.size, access,
		     value->shadow + place.skipped, value->origin);
}

void access_announce(struct item *item, const void *pointer, uint32_t access, size_t size,
		     bool is_write)
{
	struct place place;

	if (locate(item, pointer, access, size, is_write, &place) && !place.is_misaligned)
		race_check(item, place.object, place.offset, place.size, SITE_OF(access), NULL,
			   is_write);
}

static __attribute__((noinline)) struct abi_word load_slowly(struct item *item, const void *pointer,
							     uint32_t access, size_t size)
{
	struct abi_word word = {0};
	struct abi_value value;

	access_load(item, pointer, access, size, &value);
	memcpy(&word.data, value.data, size);
	memcpy(&word.shadow, value.shadow, size);
	item->abi.origin = value.origin;
	return word;
}

static __attribute__((noinline)) void store_slowly(struct item *item, void *pointer,
						   uint32_t access, uint64_t data, uint64_t shadow,
						   uint32_t origin)
{
	struct abi_value value;

	memcpy(value.data, &data, sizeof(data));
	memcpy(value.shadow, &shadow, sizeof(shadow));
	value.origin = origin;
	access_store(item, pointer, access, item_get_site(item, SITE_OF(access))->size, &value);
}

ALWAYS_INLINE bool is_usual(const struct object *object, uint64_t offset, size_t size,
			    size_t alignment, bool is_write)
{
	return offset < object->limit[is_write] && offset + size <= object->limit[is_write] &&
	       !(offset & (alignment - 1));
}

ALWAYS_INLINE uint64_t read_word(const void *pointer, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, pointer, size);
	return word;
}

/* The rest of a load that is within bounds and initialised. */
ALWAYS_INLINE struct abi_word finish_load(struct item *item, const void *pointer, uint32_t access,
					  size_t size)
{
	struct object *object = &item->objects[access >> 16];

	record_access(item, object, (const uint8_t *)pointer - object->base, size, access, NULL,
		      false);
	return (struct abi_word){read_word(pointer, size), 0};
}

ALWAYS_INLINE void write_word(struct item *item, void *pointer, size_t size, uint64_t data,
			      enum shared_space space)
{
	item->group->changes[space] += read_word(pointer, size) != data;
	memcpy(pointer, &data, size);
}

/* The rest of a store that is within bounds, of a value that is initialised. */
ALWAYS_INLINE void finish_store(struct item *item, void *pointer, uint32_t access, size_t size,
				uint64_t data)
{
	struct object *object = &item->objects[access >> 16];
	uint64_t offset = (uint8_t *)pointer - object->base;

	record_access(item, object, offset, size, access, &(uint64_t){data}, true);
	write_word(item, pointer, size, data, object_get_shared_space(object));
	if (*object->has_unwritten)
		memset(object->shadow + object->bias + offset, 0, size);
}

/* The commonest cases call nothing but in the tail, so they need no stack frame. */
ALWAYS_INLINE struct abi_word
load_word(struct item *item, const void *pointer, uint32_t access, size_t size,
	  struct abi_word (*finish)(struct item *, const void *, uint32_t))
{
	struct object *object = &item->objects[access >> 16];
	uint64_t offset = (uintptr_t)pointer - (uintptr_t)object->base;

	if (UNLIKELY(!is_usual(object, offset, size, size, false)))
		return load_slowly(item, pointer, access, size);
	if (object->local_block == size) {
		if (UNLIKELY(read_word(object->shadow + offset, size)))
			return load_slowly(item, pointer, access, size);
		if (UNLIKELY(!race_pass_local(item, &object->cells[offset / size], SITE_OF(access),
					      false)))
			return finish(item, pointer, access);
		return (struct abi_word){read_word(pointer, size), 0};
	}
	if (*object->has_unwritten &&
	    UNLIKELY(read_word(object->shadow + object->bias + offset, size)))
		return load_slowly(item, pointer, access, size);
	if (object->cells || (object->used[false].blocks && 1U << object->shift != size))
		return finish(item, pointer, access);
	if (object->used[false].blocks)
		use_map_mark(&object->used[false], offset / size);
	return (struct abi_word){read_word(pointer, size), 0};
}

ALWAYS_INLINE void store_word(struct item *item, void *pointer, uint32_t access, size_t size,
			      struct abi_word word, uint32_t origin,
			      void (*finish)(struct item *, void *, uint32_t, uint64_t))
{
	struct object *object = &item->objects[access >> 16];
	uint64_t offset = (uintptr_t)pointer - (uintptr_t)object->base;

	if (UNLIKELY(word.shadow || !is_usual(object, offset, size, size, true))) {
		store_slowly(item, pointer, access, word.data, word.shadow, origin);
	} else if (object->local_block == size &&
		   race_pass_local(item, &object->cells[offset / size], SITE_OF(access), true)) {
		memset(object->shadow + offset, 0, size);
		write_word(item, pointer, size, word.data, SHARED_LOCAL);
	} else {
		finish(item, pointer, access, word.data);
	}
}

#define WORD_CALLS(size)                                                                          \
	static __attribute__((noinline)) struct abi_word finish_load_##size(                      \
		struct item *item, const void *pointer, uint32_t access)                          \
	{                                                                                         \
		return finish_load(item, pointer, access, size);                                  \
	}                                                                                         \
	static __attribute__((noinline)) void finish_store_##size(                                \
		struct item *item, void *pointer, uint32_t access, uint64_t data)                 \
	{                                                                                         \
		finish_store(item, pointer, access, size, data);                                  \
	}                                                                                         \
	static struct abi_word load_##size(struct abi_item *item, const void *pointer,            \
					   uint32_t access)                                       \
	{                                                                                         \
		return load_word(item_from_abi(item), pointer, access, size, finish_load_##size); \
	}                                                                                         \
	static void store_##size(struct abi_item *item, void *pointer, uint32_t access,           \
				 uint64_t data, uint64_t shadow, uint32_t origin)                 \
	{                                                                                         \
		store_word(item_from_abi(item), pointer, access, size,                            \
			   (struct abi_word){data, shadow}, origin, finish_store_##size);         \
	}
WORD_CALLS(1)
WORD_CALLS(2)
WORD_CALLS(4)
WORD_CALLS(8)

ALWAYS_INLINE void load_vector(struct item *item, const void *pointer, uint32_t access, size_t size,
			       size_t alignment, struct abi_value *value)
{
	struct object *object = &item->objects[access >> 16];
	uint64_t offset = (uintptr_t)pointer - (uintptr_t)object->base;

	if (UNLIKELY(!is_usual(object, offset, size, alignment, false) ||
		     (*object->has_unwritten &&
		      find_unwritten(object->shadow + object->bias + offset, size) < size))) {
		access_load(item, pointer, access, size, value);
		return;
	}
	record_access(item, object, offset, size, access, NULL, false);
	memcpy(value->data, pointer, size);
	memset(value->shadow, 0, size);
}

ALWAYS_INLINE void store_vector(struct item *item, void *pointer, uint32_t access, size_t size,
				size_t alignment, const struct abi_value *value)
{
	struct object *object = &item->objects[access >> 16];
	uint64_t offset = (uintptr_t)pointer - (uintptr_t)object->base;

	if (UNLIKELY(!is_usual(object, offset, size, alignment, true) ||
		     find_unwritten(value->shadow, size) < size)) {
		access_store(item, pointer, access, size, value);
		return;
	}
	record_access(item, object, offset, size, access, value->data, true);
	store_data(item, object, offset, value->data, size);
	if (*object->has_unwritten)
		memset(object->shadow + object->bias + offset, 0, size);
}

/* The commonest size has its own copy, in which the moves are inline. */
static void load_wide(struct abi_item *abi, const void *pointer, uint32_t access,
		      struct abi_value *value)
{
	struct item *item = item_from_abi(abi);
	const struct abi_site *site = item_get_site(item, SITE_OF(access));

	if (site->size == 16)
		load_vector(item, pointer, access, 16, site->alignment, value);
	else
		load_vector(item, pointer, access, site->size, site->alignment, value);
}

static void store_wide(struct abi_item *abi, void *pointer, uint32_t access,
		       const struct abi_value *value)
{
	struct item *item = item_from_abi(abi);
	const struct abi_site *site = item_get_site(item, SITE_OF(access));

	if (site->size == 16)
		store_vector(item, pointer, access, 16, site->alignment, value);
	else
		store_vector(item, pointer, access, site->size, site->alignment, value);
}

static void copy_shadow(struct item *item, const struct place *to, uint32_t to_access,
			const struct place *from, uint32_t from_access)
{
	const struct abi_site *site = item_get_site(item, SITE_OF(to_access));
	const char *fields = item->group->run->kernel->strings + site->name;
	const struct object *target = to->object, *source = from->object;
	uint8_t *shadow = target->shadow + target->bias + to->offset;
	uint64_t size = to->size, n_fields = site->flags & SITE_AGGREGATE ? strlen(fields) : 0;
	uint64_t i = *source->has_unwritten
			     ? find_unwritten(source->shadow + source->bias + from->offset, size)
			     : size;

	for (uint64_t k = 0; target->space == SPACE_PRIVATE && k + 4 <= size; k += 4)
		target->origins[(to->offset + k) / 4] =
			source->space == SPACE_PRIVATE ? source->origins[(from->offset + k) / 4]
						       : 0;
	if (i < size)
		memmove(shadow, source->shadow + source->bias + from->offset, size);
	else if (*target->has_unwritten)
		memset(shadow, 0, size);
	for (; i < size; i++) {
		bool is_padding =
			(site->flags & SITE_AGGREGATE) && (i >= n_fields || fields[i] != 'y');

		if (!shadow[i])
			continue;
		set_origin(item, target, to->offset + i, to_access,
			   get_origin(source, from->offset + i, from_access), is_padding);
		if (!is_padding)
			i += 3 - (to->offset + target->bias + i) % 4;
	}
}

static void fill_place(struct item *item, const struct place *place, uint32_t access, int byte)
{
	struct object *object = place->object;

	record_place(item, place, access, NULL, true);
	item->group->changes[object_get_shared_space(object)]++;
	memset(object->base + place->offset, byte, place->size);
	if (*object->has_unwritten)
		memset(object->shadow + object->bias + place->offset, 0, place->size);
	if (object->space == SPACE_PRIVATE)
		memset(object->origins + (place->offset + 3) / 4, 0, place->size / 4 * 4);
}

void access_copy(struct abi_item *abi, void *to, uint32_t to_access, const void *from,
		 uint32_t from_access, uint64_t size)
{
	struct item *item = item_from_abi(abi);
	struct place source, target;
	bool can_read = locate(item, from, from_access, size, false, &source);
	const uint8_t *data;

	if (can_read)
		record_place(item, &source, from_access, NULL, false);
	if (!locate(item, to, to_access, size, true, &target))
		return;
	if (!can_read || source.size < size || target.size < size) {
		fill_place(item, &target, to_access, 0);
		if (can_read && source.skipped == target.skipped)
			memmove(target.object->base + target.offset,
				source.object->base + source.offset,
				source.size < target.size ? source.size : target.size);
		return;
	}
	data = source.object->base + source.offset;
	record_place(item, &target, to_access, data, true);
	store_data(item, target.object, target.offset, data, size);
	copy_shadow(item, &target, to_access, &source, from_access);
}

static void fill(struct abi_item *abi, void *to, uint32_t access, uint64_t byte, uint64_t size)
{
	struct place place;

	if (locate(item_from_abi(abi), to, access, size, true, &place))
		fill_place(item_from_abi(abi), &place, access, (int)byte);
}

/* Makes the operation's change. @return the old value */
ALWAYS_INLINE uint64_t modify(struct item *item, const struct object *object, void *pointer,
			      const struct abi_site *site, uint64_t operand)
{
	const struct run *run = item->group->run;
	bool is_contended = (run->is_parallel || run->is_shared_with_host) &&
			    object->space == SPACE_GLOBAL && (uintptr_t)pointer % site->size == 0;

	for (;;) {
		uint64_t old = 0, new;
		uint32_t narrow;

		if (site->size == 4) {
			memcpy(&narrow, pointer, 4);
			old = narrow;
			new = (uint32_t)atomic_combine(site, old, item->abi.compare, operand);
		} else {
			memcpy(&old, pointer, 8);
			new = atomic_combine(site, old, item->abi.compare, operand);
		}
		if (new == old) {
			item->has_polled |= site->flags & SITE_RESULT_USED;
			return old;
		}
		item->group->changes[object_get_shared_space(object)]++;
		if (is_contended) {
			if (site->size == 4
				    ? __sync_bool_compare_and_swap((uint32_t *)pointer, old, new)
				    : __sync_bool_compare_and_swap((uint64_t *)pointer, old, new))
				return old;
			continue;
		}
		narrow = new;
		if (site->size == 4)
			memcpy(pointer, &narrow, 4);
		else
			memcpy(pointer, &new, 8);
		return old;
	}
}

static void modify_shadow(struct item *item, const struct place *place, uint32_t access,
			  enum abi_atomic operation, uint64_t operand, struct abi_word *old)
{
	const struct object *object = place->object;
	uint64_t shadow = item->abi.operand_shadow;
	uint32_t origin = item->abi.origin;

	if (*object->has_unwritten && place->size == 4)
		memcpy(&old->shadow, object->shadow + object->bias + place->offset, 4);
	else if (*object->has_unwritten)
		memcpy(&old->shadow, object->shadow + object->bias + place->offset, 8);
	if (LIKELY(!old->shadow && !shadow))
		return;
	if (old->shadow)
		item->abi.origin = get_origin(object, place->offset, access);
	if (operation == ATOMIC_LOAD)
		return;
	if (operation > ATOMIC_EXCHANGE) {
		origin = shadow ? origin : item->abi.origin;
		/* These two may set some bits of a word and leave the others alone. */
		if (operation == ATOMIC_AND || operation == ATOMIC_OR)
			shadow |= old->shadow & (operation == ATOMIC_AND ? operand : ~operand);
		else
			shadow = UINT64_MAX;
	}
	store_shadow(item, object, place->offset, place->size, access, (uint8_t *)&shadow, origin);
}

static __attribute__((noinline)) struct abi_word
atomic_slowly(struct abi_item *abi, void *pointer, uint32_t access, uint32_t bits, uint64_t operand)
{
	struct item *item = item_from_abi(abi);
	const struct abi_site *site = item_get_site(item, SITE_OF(access));
	bool reads = site->operation != ATOMIC_STORE, writes = site->operation != ATOMIC_LOAD;
	bool synchronises = item->group->run->kernel->tables->synchronises;
	union abi_mode mode = {.bits = bits};
	struct abi_word old = {0};
	struct place place;
	struct object *object = place.object = &item->objects[access >> 16];

	place.offset = (uintptr_t)pointer - (uintptr_t)object->base;
	place.size = site->size;
	if (UNLIKELY(!is_usual(object, place.offset, site->size, site->size, writes) ||
		     object->is_write_only)) {
		if (!locate(item, pointer, access, site->size, writes, &place) ||
		    place.size < site->size)
			return old;
		object = place.object;
		if (reads && writes && object->is_write_only)
			complain(item, EVENT_ACCESS_FLAGS, access, false, &place);
	}
	old.data = modify(item, object, pointer, site, operand);
	modify_shadow(item, &place, access, site->operation, operand, &old);
	if (site->operation == ATOMIC_COMPARE_EXCHANGE && old.data != abi->compare) {
		mode.order = mode.failure_order;
		writes = false;
		access++;
	}
	race_note_ticket(item, object, site, pointer);
	if (synchronises && reads)
		sync_acquire(item, pointer, object_get_shared_space(object), site, mode);
	record_access(item, object, place.offset, site->size, access, NULL, writes);
	if (reads && writes)
		mark_used(object, place.offset, site->size, false);
	if (synchronises && writes)
		sync_release(item, pointer, object_get_shared_space(object), site, mode);
	return old;
}

/* The commonest is one of many that count in a word, in a kernel whose atomics order nothing. */
static struct abi_word atomic(struct abi_item *abi, void *pointer, uint32_t access, uint32_t mode,
			      uint64_t operand)
{
	struct item *item = item_from_abi(abi);
	const struct abi_site *site = item_get_site(item, SITE_OF(access));
	const struct object *object = &item->objects[access >> 16];
	uint64_t offset = (uintptr_t)pointer - (uintptr_t)object->base, old;

	if (site->size != 4 || site->operation < ATOMIC_ADD || object->shift != 2 ||
	    abi->operand_shadow || !is_usual(object, offset, 4, 4, true) || object->is_write_only ||
	    item->group->run->kernel->tables->synchronises ||
	    (*object->has_unwritten && read_word(object->shadow + object->bias + offset, 4)) ||
	    !race_pass_atomic(item, object, offset, SITE_OF(access)))
		return atomic_slowly(abi, pointer, access, mode, operand);
	mark_used(object, offset, 4, false);
	mark_used(object, offset, 4, true);
	old = modify(item, object, pointer, site, operand);
	race_note_ticket(item, object, site, pointer);
	return (struct abi_word){old, 0};
}

static void set_origins(uint32_t *origins, uint32_t origin, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		origins[i] = origin;
}

void access_get_calls(struct abi_calls *calls)
{
	*calls = (struct abi_calls){
		.load = {load_1, load_2, load_4, load_8},
		.store = {store_1, store_2, store_4, store_8},
		.load_wide = load_wide,
		.store_wide = store_wide,
		.copy = access_copy,
		.fill = fill,
		.atomic = atomic,
		.set_origins = set_origins,
	};
}
