/* The blocks of an argument that a launch read, or wrote. Several threads may mark them at once. */
#ifndef SIM_RUNTIME_FOOTPRINT_H
#define SIM_RUNTIME_FOOTPRINT_H

#include "testbench/sim/runtime/sim.h"

#define USE_MAP_PAGE 4096

/* A byte for each block; and one for each page of those, so that unused pages need not be read. */
struct use_map {
	uint8_t *blocks, *pages;
};

bool use_map_init(struct use_map *map, uint64_t n_blocks, bool is_dense);
void use_map_free(struct use_map *map, uint64_t n_blocks, bool is_dense);

/* Blocks have 1 << @p shift bytes, of @p size in all. @return false if memory ran out */
bool use_map_list(const struct use_map *map, unsigned int shift, uint64_t size,
		  struct sim_ranges *ranges);

/* It looks first, because a store to a line that other cores read would take it from them. */
static inline void use_map_mark(const struct use_map *map, uint64_t block)
{
	if (map->blocks[block])
		return;
	map->blocks[block] = 1;
	if (!map->pages[block / USE_MAP_PAGE])
		map->pages[block / USE_MAP_PAGE] = 1;
}

#endif
