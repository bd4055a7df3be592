#include "config.h"

#include "testbench/sim/runtime/footprint.h"

#include "testbench/sim/runtime/pages.h"

#include <string.h>

static uint64_t get_size(uint64_t n_blocks)
{
	return n_blocks + n_blocks / USE_MAP_PAGE + 1;
}

bool use_map_init(struct use_map *map, uint64_t n_blocks, bool is_dense)
{
	map->blocks = pages_alloc_as(get_size(n_blocks), is_dense ? PAGES_DENSE : PAGES_SPARSE);
	map->pages = map->blocks ? map->blocks + n_blocks : NULL;
	return map->blocks;
}

void use_map_free(struct use_map *map, uint64_t n_blocks, bool is_dense)
{
	pages_free_as(map->blocks, get_size(n_blocks), is_dense ? PAGES_DENSE : PAGES_SPARSE);
	*map = (struct use_map){0};
}

static bool add_range(struct sim_ranges *ranges, size_t *room, size_t begin, size_t end)
{
	if (ranges->count && ranges->items[ranges->count - 1].end == begin)
		ranges->items[ranges->count - 1].end = end;
	else if (array_reserve(&ranges->items, room, ranges->count + 1, sizeof(struct sim_range)))
		ranges->items[ranges->count++] = (struct sim_range){begin, end};
	else
		return false;
	return true;
}

bool use_map_list(const struct use_map *map, unsigned int shift, uint64_t size,
		  struct sim_ranges *ranges)
{
	size_t room = 0;

	*ranges = (struct sim_ranges){0};
	for (const uint8_t *page = map->blocks; page < map->pages; page += USE_MAP_PAGE) {
		const uint8_t *limit =
			map->pages - page < USE_MAP_PAGE ? map->pages : page + USE_MAP_PAGE;
		const uint8_t *begin,
			*end = map->pages[(page - map->blocks) / USE_MAP_PAGE] ? page : limit;

		while ((begin = memchr(end, 1, limit - end))) {
			size_t last;

			end = memchr(begin, 0, limit - begin);
			end = end ? end : limit;
			last = (size_t)(end - map->blocks) << shift;
			if (!add_range(ranges, &room, (size_t)(begin - map->blocks) << shift,
				       last < size ? last : size))
				return false;
		}
	}
	return true;
}
