/*
 * Data races in local and global memory.
 *
 * Memory is cut into blocks of the smallest size that the kernel accesses, so conflicts are exact
 * to the byte. A block's cell records the latest write and one read. Where only barriers order
 * accesses, that and two flags suffice: unordered readers are all alike, so it is enough to know
 * that there are more. Where atomics, sub-groups or copies order them too, a few more readers of
 * each block are kept aside. A record that is dropped can hide a race, but never invent one.
 *
 * When groups run on several threads, a global cell is locked while it changes, and any race makes
 * the launch start again on one thread.
 */
#ifndef SIM_RUNTIME_RACE_H
#define SIM_RUNTIME_RACE_H

#include "testbench/sim/runtime/run.h"

#include <string.h>

/* @p data is what a plain write is about to store, and otherwise NULL. */
void race_check_cells(struct item *item, const struct object *object, uint64_t offset,
		      uint64_t size, uint32_t site, const void *data);

/* After an atomic: a work-item that uses the result knows what the word now holds. */
static inline void race_note_ticket(struct item *item, const struct object *object,
				    const struct abi_site *site, const void *address)
{
	if (!(site->flags & SITE_RESULT_USED) || object->space != SPACE_GLOBAL)
		return;
	item->group->ticket.address = address;
	memcpy(&item->group->ticket.value, address, sizeof(item->group->ticket.value));
}

void race_free(struct runner *runner);

static inline bool record_is_other(uint64_t record, const struct item *item)
{
	return (record ^ item->stamp) & RECORD_ITEM;
}

/* The usual case of local memory, inline. @return false, if it has to be looked at more closely */
ALWAYS_INLINE bool race_pass_local(const struct item *item, struct cell *cell, uint32_t site,
				   bool is_write)
{
	uint64_t floor = item->group->floor[SHARED_LOCAL], span = item->group->span[SHARED_LOCAL];
	uint64_t write = cell->write, read = cell->read;

	if (UNLIKELY(write - floor < span && record_is_other(write, item)))
		return false;
	if (is_write) {
		if (UNLIKELY(read - floor < span &&
			     ((read & RECORD_MANY) || record_is_other(read, item))))
			return false;
		cell->write = item->stamp | site;
	} else if (read - floor >= span) {
		cell->read = item->stamp | site;
	} else if (!(read & RECORD_MANY) && record_is_other(read, item)) {
		cell->read = read | RECORD_MANY;
	}
	return true;
}

/* Records an atomic update of one block, if all that its cell holds came from the same site. */
ALWAYS_INLINE bool race_pass_atomic(const struct item *item, const struct object *object,
				    uint64_t offset, uint32_t site)
{
	struct cell *cell = &object->cells[(offset + object->bias) >> object->shift];
	uint64_t floor = item->group->floor[SHARED_LOCAL], span = item->group->span[SHARED_LOCAL];
	uint64_t write = __atomic_load_n(&cell->write, __ATOMIC_RELAXED);

	if (object->space != SPACE_LOCAL)
		return !cell->read && (write & RECORD_OTHER_GROUPS) &&
		       (write & RECORD_SITE) == site &&
		       !(item_get_site(item, site)->flags & SITE_GROUP_SCOPE);
	if (cell->read - floor < span)
		return false;
	if (write - floor >= span)
		cell->write = item->stamp | site;
	else if ((write & RECORD_SITE) != site)
		return false;
	else if (record_is_other(write, item))
		cell->write = write | RECORD_MANY;
	return true;
}

ALWAYS_INLINE void race_check(struct item *item, const struct object *object, uint64_t offset,
			      uint64_t size, uint32_t site, const void *data, bool is_write)
{
	if (!object->cells)
		return;
	if (object->local_block) {
		struct cell *cell = &object->cells[offset >> object->shift];
		const struct cell *last = &object->cells[(offset + size - 1) >> object->shift];

		while (race_pass_local(item, cell, site, is_write))
			if (LIKELY(cell++ == last))
				return;
	}
	race_check_cells(item, object, offset, size, site, data);
}

#endif
