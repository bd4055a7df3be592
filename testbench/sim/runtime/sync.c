#include "config.h"

#include "testbench/sim/runtime/sync.h"

#include "testbench/sim/runtime/pages.h"

#include <stdlib.h>

#define RELEASES_PER_CHUNK 1024
#define KEY_GROUP UINT64_MAX
#define KEY_SUB_GROUP (1ULL << 32)

/* It covers the records that are below its bounds, and those that its parents cover. */
struct release {
	uint64_t stamp; /* of its work-item; 0 in a join, which only has parents */
	uint64_t floor, sub_group_floor;
	struct release *parents[2];
	uint64_t mark;
};

struct chunk {
	struct chunk *next;
	size_t count;
	struct release releases[RELEASES_PER_CHUNK];
};

/* A hash table from pairs of numbers. An entry is in use if it has the table's generation. */
struct table {
	struct entry {
		uint64_t key[2], generation;
		union {
			uint64_t bound;
			struct release *release;
		};
	} * entries;
	size_t count, room;
	uint64_t generation;
};

/* The bounds of all that one release covers. Along a chain of releases it only grows. */
struct closure {
	const struct release *root;
	struct table bounds;
	uint64_t mark;
};

struct sync_state {
	struct chunk *chunks;
	struct table locations; /* what has been released through each address */
	struct closure closures[N_SHARED];
	uint64_t n_marks;
	struct release **found;
	size_t found_room;
};

static struct entry *probe(const struct table *table, uint64_t a, uint64_t b)
{
	uint64_t hash = (a ^ a >> 29) * 0x9e3779b97f4a7c15ULL + b * 0xbf58476d1ce4e5b9ULL;

	for (size_t i = hash >> 32 ^ hash >> 7;; i++) {
		struct entry *entry = &table->entries[i & (table->room - 1)];

		if (entry->generation != table->generation + 1 ||
		    (entry->key[0] == a && entry->key[1] == b))
			return entry;
	}
}

static const struct entry *table_find(const struct table *table, uint64_t a, uint64_t b)
{
	static const struct entry none;
	const struct entry *entry = table->count ? probe(table, a, b) : &none;

	return entry->generation == table->generation + 1 ? entry : &none;
}

static struct entry *table_add(struct table *table, uint64_t a, uint64_t b)
{
	struct entry *entry;

	if (2 * table->count >= table->room) {
		struct table old = *table;

		table->room = old.room ? 2 * old.room : 64;
		table->entries = calloc(table->room, sizeof(*entry));
		if (!table->entries) {
			*table = old;
			return NULL;
		}
		for (entry = old.entries; entry && entry < old.entries + old.room; entry++)
			if (entry->generation == table->generation + 1)
				*probe(table, entry->key[0], entry->key[1]) = *entry;
		free(old.entries);
	}
	entry = probe(table, a, b);
	if (entry->generation != table->generation + 1) {
		*entry = (struct entry){.key = {a, b}, .generation = table->generation + 1};
		table->count++;
	}
	return entry;
}

static void *checked(const struct group *group, void *pointer)
{
	if (!pointer)
		run_stop(group->run, STOP_OUT_OF_MEMORY);
	return pointer;
}

static struct sync_state *get_state(const struct group *group)
{
	if (!group->runner->sync)
		group->runner->sync = calloc(1, sizeof(struct sync_state));
	return checked(group, group->runner->sync);
}

static struct release *add_release(const struct group *group, struct release release)
{
	struct sync_state *state = get_state(group);
	struct chunk *chunk = state ? state->chunks : NULL;

	if (state && (!chunk || chunk->count == RELEASES_PER_CHUNK)) {
		chunk = checked(group, malloc(sizeof(*chunk)));
		if (chunk) {
			chunk->next = state->chunks;
			chunk->count = 0;
			state->chunks = chunk;
		}
	}
	if (!chunk)
		return NULL;
	chunk->releases[chunk->count] = release;
	return &chunk->releases[chunk->count++];
}

static bool is_parent(const struct release *parent, const struct release *child)
{
	return child->parents[0] == parent || child->parents[1] == parent;
}

static struct release *join(const struct group *group, struct release *a, struct release *b)
{
	if (!a || a == b || (b && is_parent(a, b)))
		return b;
	if (!b || is_parent(b, a))
		return a;
	return add_release(group, (struct release){.parents = {a, b}});
}

static uint64_t get_sub_group(const struct run *run, uint64_t record)
{
	return record_get_item(record) / run->shape.sub_group_size;
}

static void raise_bound(const struct group *group, struct table *bounds, uint64_t stamp,
			uint64_t key, uint64_t bound)
{
	struct entry *entry =
		bound ? checked(group, table_add(bounds, stamp & group->run->group_mask, key))
		      : NULL;

	if (entry && entry->bound < bound)
		entry->bound = bound;
}

/* Lists the releases above @p root that the closure lacks, and marks them. */
static size_t collect(struct sync_state *state, const struct group *group, struct closure *closure,
		      struct release *root, bool *has_old_root)
{
	struct release *const *parents = (struct release *[]){root, NULL};
	size_t count = 0;

	for (size_t next = 0;; parents = state->found[next++]->parents) {
		if (!array_reserve(&state->found, &state->found_room, count + 2, sizeof(root))) {
			checked(group, NULL);
			return 0;
		}
		for (size_t i = 0; i < 2; i++) {
			*has_old_root |= parents[i] && parents[i] == closure->root;
			if (parents[i] && parents[i]->mark != closure->mark) {
				parents[i]->mark = closure->mark;
				state->found[count++] = parents[i];
			}
		}
		if (next == count)
			return count;
	}
}

static void move_closure(struct sync_state *state, const struct group *group,
			 struct closure *closure, struct release *root)
{
	bool has_old_root = false;
	size_t count = closure->root ? collect(state, group, closure, root, &has_old_root) : 0;

	if (!has_old_root) {
		closure->mark = ++state->n_marks;
		closure->bounds.generation++;
		closure->bounds.count = 0;
		count = collect(state, group, closure, root, &has_old_root);
	}
	closure->root = root;
	for (size_t i = 0; i < count; i++) {
		const struct release *release = state->found[i];
		uint64_t stamp = release->stamp;

		if (!stamp)
			continue;
		raise_bound(group, &closure->bounds, stamp, KEY_GROUP, release->floor);
		raise_bound(group, &closure->bounds, stamp,
			    KEY_SUB_GROUP + get_sub_group(group->run, stamp),
			    release->sub_group_floor);
		raise_bound(group, &closure->bounds, stamp, record_get_item(stamp),
			    stamp | (RECORD_TICK - 1));
	}
}

/* The search is spared where the latest holder of a lock made the access. */
static bool is_covered_nearby(const struct run *run, const struct release *release, uint64_t record)
{
	for (int depth = 0; release && depth < 4; depth++, release = release->parents[1])
		if (release->stamp &&
		    !((release->stamp ^ record) & (run->group_mask | RECORD_ITEM)) &&
		    record < (release->stamp | (RECORD_TICK - 1)))
			return true;
	return false;
}

bool sync_is_ordered(const struct item *item, uint64_t record, enum shared_space space)
{
	const struct group *group = item->group;
	const struct run *run = group->run;
	struct release *known = item->sync.known[space];
	uint64_t key = record & run->group_mask, sub_group = get_sub_group(run, record);
	struct closure *closure;

	if (key == (item->stamp & run->group_mask)) {
		if (record_get_item(record) == COPIER_INDEX)
			return record < group->copy_floor;
		if (item == &group->copier && run->shape.size == 1)
			return true;
		if (sub_group == get_sub_group(run, item->stamp) &&
		    record < item->sync.sub_group_floor[space])
			return true;
	}
	if (!known)
		return false;
	if (is_covered_nearby(run, known, record))
		return true;
	closure = &group->runner->sync->closures[space];
	if (closure->root != known)
		move_closure(group->runner->sync, group, closure, known);
	return record < table_find(&closure->bounds, key, KEY_GROUP)->bound ||
	       record < table_find(&closure->bounds, key, record_get_item(record))->bound ||
	       record < table_find(&closure->bounds, key, KEY_SUB_GROUP + sub_group)->bound;
}

static bool acquires(uint8_t order)
{
	return order == ORDER_ACQUIRE || order >= ORDER_ACQ_REL;
}

static bool releases(uint8_t order)
{
	return order >= ORDER_RELEASE;
}

static bool is_wide(uint8_t scope)
{
	return scope == SCOPE_DEVICE || scope == SCOPE_ALL_DEVICES;
}

/* A location has an entry for the device, and one for each group that released through it. */
static uint64_t get_location_key(const struct group *group, bool is_device, enum shared_space space)
{
	return (is_device ? 0 : group->index + 1) * N_SHARED + space;
}

static struct release *release_now(const struct item *item, enum shared_space space)
{
	const struct group *group = item->group;

	return add_release(group,
			   (struct release){.stamp = item->stamp,
					    .floor = group->floor[space],
					    .sub_group_floor = item->sync.sub_group_floor[space],
					    .parents = {item->sync.known[space]}});
}

void sync_acquire(struct item *item, const void *address, enum shared_space space,
		  const struct abi_site *site, union abi_mode mode)
{
	const struct group *group = item->group;
	const struct sync_state *state = group->runner->sync;
	bool is_legacy = site->flags & SITE_LEGACY;

	if (!state || !(site->flags & SITE_RESULT_USED))
		return;
	for (enum shared_space each = 0; each < N_SHARED; each++) {
		bool is_now = is_legacy || (acquires(mode.order) && each == space);
		struct release **into =
			is_now ? &item->sync.known[each] : &item->sync.pending[each];

		for (int is_device = 0; is_device <= is_wide(mode.scope); is_device++)
			*into = join(group, *into,
				     table_find(&state->locations, (uintptr_t)address,
						get_location_key(group, is_device, each))
					     ->release);
	}
	item->sync.has_legacy_acquire |= is_legacy;
}

static void publish(const struct group *group, const void *address, uint64_t key,
		    struct release *release, bool continues)
{
	struct sync_state *state = release ? get_state(group) : group->runner->sync;
	struct entry *entry;

	if (!state ||
	    (!release &&
	     (continues || !table_find(&state->locations, (uintptr_t)address, key)->release)))
		return;
	entry = checked(group, table_add(&state->locations, (uintptr_t)address, key));
	if (entry)
		entry->release = continues ? join(group, entry->release, release) : release;
}

/* What the group did in global memory before its latest barrier that fenced that. */
static struct release *get_barrier_release(struct group *group)
{
	uint64_t floor = group->floor[SHARED_GLOBAL];

	if (!group->barrier_release && (floor & ~group->run->group_mask) > RECORD_TICK)
		group->barrier_release = add_release(
			group, (struct release){.stamp = (floor - RECORD_TICK) | RECORD_ITEM,
						.floor = floor,
						.parents = {group->known[SHARED_GLOBAL]}});
	return group->barrier_release;
}

void sync_release(struct item *item, const void *address, enum shared_space space,
		  const struct abi_site *site, union abi_mode mode)
{
	struct group *group = item->group;
	bool continues = site->operation != ATOMIC_STORE;

	for (enum shared_space each = 0; each < N_SHARED; each++) {
		bool is_now = releases(mode.order) && each == space;
		struct release *near = is_now ? release_now(item, each) : item->sync.released[each];
		struct release *far = is_now || item->sync.released_widely[each] ? near : NULL;

		publish(group, address, get_location_key(group, false, each), near, continues);
		if (space != SHARED_GLOBAL || each != SHARED_GLOBAL ||
		    !group->run->kernel->tables->depends_on_order)
			continue;
		if (!is_now && ((site->flags & SITE_LEGACY) || group->is_barrier_wide))
			far = join(group, get_barrier_release(group), far);
		publish(group, address, get_location_key(group, true, each),
			is_wide(mode.scope) ? far : NULL, continues);
	}
	if (releases(mode.order))
		item_tick(item);
}

void sync_fence(struct item *item, const struct abi_site *site, union abi_mode mode)
{
	struct item_sync *sync = &item->sync;

	for (enum shared_space space = 0; space < N_SHARED; space++) {
		if (!(mode.flags & 1 << space))
			continue;
		if (acquires(mode.order)) {
			sync->known[space] =
				join(item->group, sync->known[space], sync->pending[space]);
			sync->pending[space] = NULL;
		}
		if (releases(mode.order) && mode.scope != SCOPE_WORK_ITEM) {
			sync->released[space] = release_now(item, space);
			sync->released_widely[space] =
				(site->flags & SITE_LEGACY) || is_wide(mode.scope);
		}
	}
	if (releases(mode.order))
		item_tick(item);
}

static void share_knowledge(struct group *group, struct item *const *items, size_t count,
			    bool is_sub_group, enum shared_space space, bool is_fenced)
{
	struct release *shared = is_sub_group ? NULL : group->known[space];

	for (size_t i = 0; i < count; i++) {
		struct item_sync *sync = items[i] ? &items[i]->sync : NULL;

		if (sync && (is_fenced || sync->has_legacy_acquire) &&
		    sync->known[space] != group->known[space])
			shared = join(group, shared, sync->known[space]);
		if (sync && is_fenced) {
			shared = join(group, shared, sync->pending[space]);
			sync->pending[space] = NULL;
		}
	}
	for (size_t i = 0; i < count; i++) {
		struct item_sync *sync = items[i] ? &items[i]->sync : NULL;

		if (sync && !is_sub_group &&
		    (is_fenced || sync->known[space] == group->known[space]))
			sync->known[space] = shared;
		else if (sync)
			sync->known[space] = join(group, sync->known[space], shared);
		if (sync && is_sub_group && is_fenced)
			sync->sub_group_floor[space] = group->clock;
	}
	if (!is_sub_group)
		group->known[space] = group->copier.sync.known[space] = shared;
}

void sync_barrier(struct group *group, struct item *const *items, size_t count, bool is_sub_group,
		  union abi_mode mode)
{
	for (enum shared_space space = 0; space < N_SHARED; space++)
		share_knowledge(group, items, count, is_sub_group, space, mode.flags & 1 << space);
	if (!is_sub_group && (mode.flags & FENCE_GLOBAL)) {
		group->barrier_release = NULL;
		group->is_barrier_wide = is_wide(mode.scope);
	}
}

void sync_free(struct runner *runner)
{
	struct sync_state *state = runner->sync;

	if (!state)
		return;
	while (state->chunks) {
		struct chunk *chunk = state->chunks;

		state->chunks = chunk->next;
		free(chunk);
	}
	for (enum shared_space space = 0; space < N_SHARED; space++)
		free(state->closures[space].bounds.entries);
	free(state->locations.entries);
	free(state->found);
	free(state);
	runner->sync = NULL;
}
