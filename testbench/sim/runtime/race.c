#include "config.h"

#include "testbench/sim/runtime/race.h"

#include "testbench/sim/runtime/event.h"
#include "testbench/sim/runtime/pages.h"
#include "testbench/sim/runtime/sync.h"

#include <string.h>

#define N_EXTRA_ENTRIES 0x10000
#define N_EXTRA_RECORDS 6

/* More records of cells whose flag says that there are many. An entry evicts what was there. */
struct extra_records {
	struct extra_entry {
		const struct cell *cell;
		uint64_t next;
		uint64_t records[N_EXTRA_RECORDS];
	} entries[N_EXTRA_ENTRIES];
};

/* One access to one cell. */
struct access {
	struct item *item;
	const struct run *run;
	const struct object *object;
	enum shared_space space;
	enum access_kind kind;
	uint64_t record;
	uint64_t offset, size; /* of the whole access */
	const uint8_t *data;
	struct cell *cell;
};

static enum access_kind get_kind(const struct access *access, uint64_t record)
{
	return access->run->kernel->access_kinds[record & RECORD_SITE];
}

static bool is_own_group(const struct access *access, uint64_t record)
{
	return !((record ^ access->record) & access->run->group_mask);
}

/* Whether it is the group's own, and no barrier has ordered it yet. */
static bool is_recent(const struct access *access, uint64_t record)
{
	const struct group *group = access->item->group;

	return record - group->floor[access->space] < group->span[access->space];
}

/* Whether nothing can race with it any more. */
static bool is_dead(const struct access *access, uint64_t record)
{
	return !record || ((access->space == SHARED_LOCAL || access->run->n_groups == 1) &&
			   !is_recent(access, record));
}

static bool is_ordered(const struct access *access, uint64_t record)
{
	const struct item *item = access->item;

	if (is_own_group(access, record) &&
	    (!is_recent(access, record) || !record_is_other(record, item)))
		return true;
	return access->run->kernel->tables->synchronises &&
	       sync_is_ordered(item, record, access->space);
}

static bool is_atomic(enum access_kind kind)
{
	return kind == ACCESS_ATOMIC_READ || kind == ACCESS_ATOMIC_WRITE;
}

static bool conflicts(const struct access *access, uint64_t record)
{
	const struct abi_site *sites = access->run->kernel->sites;
	enum access_kind kind = get_kind(access, record);

	if (kind < ACCESS_ATOMIC_WRITE && access->kind < ACCESS_ATOMIC_WRITE)
		return false;
	if (!is_atomic(kind) || !is_atomic(access->kind))
		return true;
	return !is_own_group(access, record) &&
	       ((sites[record & RECORD_SITE].flags | sites[access->record & RECORD_SITE].flags) &
		SITE_GROUP_SCOPE);
}

/* The first byte of the access that is in its cell. */
static uint64_t get_cell_offset(const struct access *access)
{
	const struct object *object = access->object;
	uint64_t start = (uint64_t)(access->cell - object->cells) << object->shift;

	return start > access->offset + object->bias ? start - object->bias : access->offset;
}

static bool stores_same_value(const struct access *access)
{
	uint64_t offset = get_cell_offset(access), rest = access->offset + access->size - offset;
	uint64_t block = 1ULL << access->object->shift;

	return access->data &&
	       !memcmp(access->object->base + offset, access->data + (offset - access->offset),
		       block < rest ? block : rest);
}

static enum event_kind classify(const struct access *access, uint64_t record)
{
	enum access_kind kind = get_kind(access, record);
	uint64_t write = access->cell->write;

	if ((kind == ACCESS_SEED_READ && access->kind == ACCESS_ATOMIC_WRITE) ||
	    (kind == ACCESS_ATOMIC_WRITE && access->kind == ACCESS_SEED_READ))
		return EVENT_SEED_RACE;
	/* A read counts with the write before it, if one work-item made both. */
	if (get_kind(access, write) == ACCESS_WRITE && !((write ^ record) >> RECORD_ITEM_SHIFT) &&
	    stores_same_value(access))
		return EVENT_SAME_VALUE_RACE;
	return EVENT_RACE;
}

/*
 * The group that draws the last ticket may reset the counter with a plain store, since it has seen
 * the result of every other group's atomic. If one more follows, that is a race.
 */
static bool resets_counter(const struct access *access, uint64_t record)
{
	const struct group *group = access->item->group;
	const uint8_t *address = access->object->base + access->offset;

	return access->kind == ACCESS_WRITE && get_kind(access, record) == ACCESS_ATOMIC_WRITE &&
	       !is_own_group(access, record) && address == group->ticket.address &&
	       !memcmp(address, &group->ticket.value, sizeof(group->ticket.value));
}

static __attribute__((noinline)) void report(const struct access *access, uint64_t record,
					     bool is_item_known)
{
	struct group *group = access->item->group;
	bool is_unfenced = is_recent(access, record) && !(record & RECORD_OTHER_GROUPS) &&
			   record < group->unfenced[access->space].clock;
	enum event_kind kind = classify(access, record);

	if (!group->run->is_parallel && resets_counter(access, record))
		return;
	if (kind == EVENT_RACE && is_unfenced)
		kind = EVENT_UNFENCED_RACE;
	if (group->run->is_parallel)
		run_stop(group->run, STOP_REPEAT_IN_ORDER);
	else if (!group->is_clock_spent && !group->has_diverged)
		event_add(access->item,
			  (struct event){.kind = kind,
					 .site = access->record & RECORD_SITE,
					 .other = record & RECORD_SITE,
					 .object = access->object->index,
					 .a = get_cell_offset(access),
					 .b = group->unfenced[access->space].site,
					 .other_stamp = is_item_known ? record : NO_STAMP});
}

/* The hash leaves addresses out, so that every run evicts the same entries. */
static struct extra_entry *find_entry(const struct access *access)
{
	struct runner *runner = access->item->group->runner;
	uint64_t hash = (uint64_t)(access->cell - access->object->cells) +
			access->object->size * 0x9e3779b1ULL;

	if (access->space == SHARED_LOCAL)
		hash += access->object->index * 0x1f35ULL;
	if (!runner->extra_records)
		runner->extra_records = pages_alloc(sizeof(*runner->extra_records));
	return runner->extra_records ? &runner->extra_records->entries[hash % N_EXTRA_ENTRIES]
				     : NULL;
}

static void check_extra_records(const struct access *access)
{
	const struct extra_entry *entry = find_entry(access);

	for (size_t i = 0; entry && entry->cell == access->cell && i < N_EXTRA_RECORDS; i++) {
		uint64_t record = entry->records[i];

		if (!is_dead(access, record) && conflicts(access, record) &&
		    !is_ordered(access, record)) {
			report(access, record, true);
			return;
		}
	}
}

static void add_extra_record(const struct access *access)
{
	struct extra_entry *entry = find_entry(access);
	size_t i = 0;

	if (!entry)
		return;
	if (entry->cell != access->cell)
		*entry = (struct extra_entry){.cell = access->cell};
	while (i < N_EXTRA_RECORDS && !is_dead(access, entry->records[i]) &&
	       ((entry->records[i] ^ access->record) & (access->run->group_mask | RECORD_ITEM)))
		i++;
	if (i == N_EXTRA_RECORDS)
		i = entry->next++ % N_EXTRA_RECORDS;
	entry->records[i] = access->record;
}

ALWAYS_INLINE void check_record(const struct access *access, uint64_t record)
{
	if (is_dead(access, record) || !conflicts(access, record))
		return;
	if (!is_ordered(access, record))
		report(access, record, true);
	else if ((record & (RECORD_MANY | RECORD_OTHER_GROUPS)) == RECORD_MANY &&
		 access->run->kernel->tables->synchronises)
		check_extra_records(access);
	else if ((record & RECORD_OTHER_GROUPS) ||
		 ((record & RECORD_MANY) && is_recent(access, record)))
		report(access, record, false);
}

/* @return what stands for both @p old and the access, neither of which overwrites the other */
ALWAYS_INLINE uint64_t merge(const struct access *access, uint64_t old)
{
	const struct abi_tables *tables = access->run->kernel->tables;
	enum access_kind kind;

	if (is_dead(access, old))
		return access->record;
	kind = get_kind(access, old);
	if (kind != access->kind)
		return kind > access->kind ? old : access->record;
	if (is_ordered(access, old)) {
		bool keeps_many = tables->synchronises || is_recent(access, old);

		return access->record |
		       (old & (RECORD_OTHER_GROUPS | (keeps_many ? RECORD_MANY : 0)));
	}
	if (!is_own_group(access, old) && !(tables->synchronises && tables->depends_on_order))
		return old | RECORD_OTHER_GROUPS;
	if (tables->synchronises)
		add_extra_record(access);
	return old | RECORD_MANY;
}

/* @return the cell's new write, which the caller stores */
static uint64_t update(const struct access *access, uint64_t write)
{
	struct cell *cell = access->cell;
	uint64_t read = cell->read;

	check_record(access, write);
	check_record(access, read);
	if (access->kind == ACCESS_WRITE) {
		cell->read = 0;
		return access->record;
	}
	if (access->kind != ACCESS_ATOMIC_WRITE) {
		cell->read = merge(access, read);
		return write;
	}
	if (is_dead(access, write) || get_kind(access, write) != ACCESS_WRITE)
		return merge(access, write);
	/* The atomics of other groups do not race with this one, but still may with the write. */
	cell->read = write;
	return access->record;
}

static uint64_t lock_cell(struct cell *cell)
{
	for (;;) {
		uint64_t write = __atomic_load_n(&cell->write, __ATOMIC_RELAXED) & ~RECORD_LOCKED;

		if (__atomic_compare_exchange_n(&cell->write, &write, write | RECORD_LOCKED, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return write;
		if (write & RECORD_LOCKED)
			sched_yield();
	}
}

/* Whether the cell already says that several groups read it in this way, and none writes it. */
ALWAYS_INLINE bool is_saturated(const struct run *run, const struct cell *cell, uint32_t site)
{
	uint64_t read = __atomic_load_n(&cell->read, __ATOMIC_RELAXED);
	const uint8_t *kinds = run->kernel->access_kinds;

	return (read & RECORD_OTHER_GROUPS) && !__atomic_load_n(&cell->write, __ATOMIC_RELAXED) &&
	       kinds[read & RECORD_SITE] == kinds[site];
}

/* Whether the cell has no record but the work-item's own, so that a plain access cannot race. */
ALWAYS_INLINE bool is_unshared(const struct item *item, uint64_t write, uint64_t read)
{
	return (!write || !((write ^ item->stamp) >> 16)) &&
	       (!read || !((read ^ item->stamp) >> 16));
}

static __attribute__((noinline)) void check_cells(struct item *item, const struct object *object,
						  uint64_t offset, uint64_t size, uint32_t site,
						  const void *data)
{
	const struct run *run = item->group->run;
	struct cell *cell = &object->cells[(offset + object->bias) >> object->shift];
	const struct cell *last =
		&object->cells[(offset + object->bias + size - 1) >> object->shift];
	enum access_kind kind = run->kernel->access_kinds[site];
	bool locks = run->is_parallel && object->space != SPACE_LOCAL;
	uint64_t record = item->stamp | site;

	if (object->slice) {
		cell += cell < object->slice ? object->slice - cell : 0;
		last = last < object->slice_end ? last : object->slice_end - 1;
	}
	for (; cell <= last; cell++) {
		uint64_t write;

		if (kind < ACCESS_ATOMIC_WRITE && object->space != SPACE_LOCAL &&
		    is_saturated(run, cell, site))
			continue;
		write = locks ? lock_cell(cell) : cell->write;
		if (!object->is_plain || !is_unshared(item, write, cell->read))
			write = update(&(struct access){item, run, object,
							object_get_shared_space(object), kind,
							record, offset, size, data, cell},
				       write);
		else if (kind == ACCESS_WRITE)
			write = record;
		else
			cell->read = record;
		__atomic_store_n(&cell->write, write, __ATOMIC_RELEASE);
	}
}

/* The commonest access is a plain one to a cell that no other work-item has used. */
void race_check_cells(struct item *item, const struct object *object, uint64_t offset,
		      uint64_t size, uint32_t site, const void *data)
{
	struct cell *cell = &object->cells[(offset + object->bias) >> object->shift];
	const struct run *run = item->group->run;
	uint64_t write = 0;

	if (run->n_slices > 1 || size != 1U << object->shift || (offset & (size - 1)) ||
	    !object->is_plain ||
	    (run->is_parallel &&
	     !__atomic_compare_exchange_n(&cell->write, &write, RECORD_LOCKED, false,
					  __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))) {
		check_cells(item, object, offset, size, site, data);
		return;
	}
	if (!run->is_parallel)
		write = cell->write;
	if (!is_unshared(item, write, cell->read)) {
		__atomic_store_n(&cell->write, write, __ATOMIC_RELEASE);
		check_cells(item, object, offset, size, site, data);
		return;
	}
	if (run->kernel->access_kinds[site] == ACCESS_WRITE)
		write = item->stamp | site;
	else
		cell->read = item->stamp | site;
	__atomic_store_n(&cell->write, write, __ATOMIC_RELEASE);
}

void race_free(struct runner *runner)
{
	pages_free(runner->extra_records, sizeof(*runner->extra_records));
	runner->extra_records = NULL;
}
