#include "config.h"

#include "testbench/layer/checks/races/watched-region.h"

#include "testbench/layer/core/layer.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_CELLS 256

static struct region *regions; /* in order of address */
static size_t n_regions;

/*
 * It holds only atomic objects: those in memory that is not the target's own are edges all the
 * same.
 */
static struct region elsewhere;

static size_t cell_index(const struct region *region, uintptr_t address)
{
	return address / CELL_BYTES - region->start / CELL_BYTES;
}

static size_t count_cells(const struct region *region)
{
	return cell_index(region, region->end - 1) + 1;
}

static size_t count_pages(const struct region *region)
{
	return (count_cells(region) + PAGE_CELLS - 1) / PAGE_CELLS;
}

static size_t page_length(const struct region *region)
{
	return count_cells(region) < PAGE_CELLS ? count_cells(region) : PAGE_CELLS;
}

static void clear(struct region *region)
{
	for (size_t page = 0; region->pages && page < count_pages(region); page++) {
		for (size_t i = 0; region->pages[page] && i < page_length(region); i++)
			free(region->pages[page][i].marks);
		free(region->pages[page]);
	}
	for (size_t i = 0; i < region->n_atomics; i++)
		vclock_clear(&region->atomics[i].released);
	free(region->pages);
	free(region->atomics);
}

static size_t first_ending_after(uintptr_t address)
{
	size_t low = 0, high = n_regions;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (regions[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

void region_forget(uintptr_t start, size_t size)
{
	size_t first = first_ending_after(start), last = first;

	while (size && last < n_regions && regions[last].start < start + size)
		clear(&regions[last++]);
	if (last > first)
		memmove(regions + first, regions + last, (n_regions - last) * sizeof(*regions));
	n_regions -= last - first;
}

void region_add(enum region_kind kind, uintptr_t start, size_t size)
{
	if (!size)
		return;
	region_forget(start, size);

	size_t index = first_ending_after(start);

	regions = layer_resize(regions, (n_regions + 1) * sizeof(*regions));
	memmove(regions + index + 1, regions + index, (n_regions++ - index) * sizeof(*regions));
	regions[index] = (struct region){.kind = kind, .start = start, .end = start + size};
}

struct region *region_at(uintptr_t address)
{
	size_t index = first_ending_after(address);

	return index < n_regions && regions[index].start <= address ? &regions[index] : NULL;
}

struct cell *region_cell(struct region *region, uintptr_t address, bool make)
{
	size_t index = cell_index(region, address);

	if (!region->pages)
		region->pages = layer_alloc(count_pages(region) * sizeof(struct cell *));

	struct cell **page = &region->pages[index / PAGE_CELLS];

	if (!*page && make)
		*page = layer_alloc(page_length(region) * sizeof(**page));
	return *page ? *page + index % PAGE_CELLS : NULL;
}

struct atomic_object *region_find_atomic(uintptr_t address)
{
	struct region *own = region_at(address), *region = own ? own : &elsewhere;

	for (size_t i = 0; i < region->n_atomics; i++)
		if (region->atomics[i].address == address)
			return &region->atomics[i];

	struct atomic_object *atomic_object = LAYER_PUSH(region->atomics, region->n_atomics);

	atomic_object->address = address;
	return atomic_object;
}
