#include "config.h"

#include "testbench/commands/verify/worker/guard-pages.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A copy that is too long may start from its far end, so guards grow with the array. */
#define GUARD_FACTOR 8

#define MAX_SPARES 256
#define LARGEST_SPARE 65536
#define PERIOD 256 /* of a pattern */

/* Mappings of earlier scenarios, out of reach. To make one costs more than a small request. */
static struct {
	unsigned char *_Atomic mapping;
	size_t size, pages_size;
} spares[MAX_SPARES];

static size_t whole_pages(size_t size)
{
	size_t page = (size_t)getpagesize();

	return (size + page - 1) / page * page;
}

static unsigned char *take_mapping(size_t size, size_t pages_size)
{
	unsigned char *mapping = NULL;

	for (size_t i = 0; !mapping && i < MAX_SPARES; i++)
		if (spares[i].size == size && spares[i].pages_size == pages_size)
			mapping = atomic_exchange(&spares[i].mapping, NULL);
	if (mapping)
		return mapping;
	mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	must(mapping == MAP_FAILED ? NULL : mapping);
	/* With a flag of their own, the guards are not joined to the pages and split at each use.
	 */
	madvise(mapping + (size - pages_size) / 2, pages_size, MADV_RANDOM);
	return mapping;
}

static bool keep_mapping(const struct guarded_array *guarded_array)
{
	for (size_t i = 0; i < MAX_SPARES && guarded_array->pages_size <= LARGEST_SPARE; i++) {
		if (spares[i].mapping)
			continue;
		spares[i].size = guarded_array->mapping_size;
		spares[i].pages_size = guarded_array->pages_size;
		spares[i].mapping = guarded_array->mapping;
		return true;
	}
	return false;
}

void guarded_array_init(struct guarded_array *guarded_array, unsigned int which, size_t size,
			enum placement placement)
{
	size_t skew = placement == PLACEMENT_SKEWED ? (2 * which + 1) * sizeof(int) : 0;
	size_t guard = whole_pages(GUARDED_ARRAY_LEAST_GUARD + GUARD_FACTOR * size);
	size_t pages_size = whole_pages(skew + size), mapping_size = pages_size + 2 * guard;
	unsigned char *mapping = take_mapping(mapping_size, pages_size);

	*guarded_array = (struct guarded_array){
		.mapping = mapping,
		.pages = mapping + guard,
		.data = mapping + guard + (placement == PLACEMENT_END ? pages_size - size : skew),
		.mapping_size = mapping_size,
		.pages_size = pages_size,
		.size = size,
		.which = which,
	};
}

void guarded_array_clear(struct guarded_array *guarded_array)
{
	if (guarded_array->mapping && (guarded_array->open || !keep_mapping(guarded_array)))
		munmap(guarded_array->mapping, guarded_array->mapping_size);
	*guarded_array = (struct guarded_array){0};
}

/* Each array has its own, or a transfer from beside one to beside another would go unseen. */
static unsigned char pattern_at(const struct guarded_array *guarded_array, ptrdiff_t offset)
{
	return (unsigned char)(0xa5 + 37 * guarded_array->which + 13 * (size_t)offset);
}

/* A stretch of the array's own pages beside it, and the pattern from its start. */
struct margin {
	ptrdiff_t start, end; /* offsets */
	unsigned char pattern[PERIOD];
};

static struct margin margin_of(const struct guarded_array *guarded_array, bool is_after)
{
	ptrdiff_t first = guarded_array->pages - guarded_array->data;
	struct margin margin = {.start = is_after ? (ptrdiff_t)guarded_array->size : first,
				.end = is_after ? first + (ptrdiff_t)guarded_array->pages_size : 0};

	for (ptrdiff_t i = 0; i < PERIOD; i++)
		margin.pattern[i] = pattern_at(guarded_array, margin.start + i);
	return margin;
}

static size_t piece_at(const struct margin *margin, ptrdiff_t offset)
{
	return margin->end - offset < PERIOD ? (size_t)(margin->end - offset) : PERIOD;
}

void guarded_array_open(struct guarded_array *guarded_array)
{
	must(mprotect(guarded_array->pages, guarded_array->pages_size, PROT_READ | PROT_WRITE) == 0
		     ? guarded_array
		     : NULL);
	guarded_array->open = true;
	for (int side = 0; side < 2; side++) {
		struct margin margin = margin_of(guarded_array, side);

		for (ptrdiff_t at = margin.start; at < margin.end; at += PERIOD)
			memcpy(guarded_array->data + at, margin.pattern, piece_at(&margin, at));
	}
}

static void check_piece(const struct guarded_array *guarded_array, const struct margin *margin,
			ptrdiff_t start, struct clrig_overrun *overrun)
{
	ptrdiff_t size = (ptrdiff_t)piece_at(margin, start);

	if (memcmp(guarded_array->data + start, margin->pattern, (size_t)size) == 0)
		return;
	for (ptrdiff_t i = 0; i < size; i++) {
		if (guarded_array->data[start + i] == margin->pattern[i])
			continue;
		if (overrun->bytes++ == 0)
			overrun->first = start + i;
		overrun->last = start + i;
	}
}

struct clrig_overrun guarded_array_check(const struct guarded_array *guarded_array)
{
	struct clrig_overrun overrun = {0};

	for (int side = 0; side < 2; side++) {
		struct margin margin = margin_of(guarded_array, side);

		for (ptrdiff_t at = margin.start; at < margin.end; at += PERIOD)
			check_piece(guarded_array, &margin, at, &overrun);
	}
	return overrun;
}

void guarded_array_close(struct guarded_array *guarded_array)
{
	guarded_array->open = false;
	mprotect(guarded_array->pages, guarded_array->pages_size, PROT_NONE);
}
