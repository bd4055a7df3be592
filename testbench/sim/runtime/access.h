/* Checked loads, stores, copies and atomics: all accesses that a kernel does not check inline. */
#ifndef SIM_RUNTIME_ACCESS_H
#define SIM_RUNTIME_ACCESS_H

#include "testbench/sim/runtime/run.h"

/* Fills in the calls for accesses. */
void access_get_calls(struct abi_calls *calls);

/* @return false if some of it was out of bounds, which reads as zeros */
bool access_load(struct item *item, const void *pointer, uint32_t access, size_t size,
		 struct abi_value *value);
void access_store(struct item *item, void *pointer, uint32_t access, size_t size,
		  const struct abi_value *value);
void access_copy(struct abi_item *item, void *to, uint32_t to_access, const void *from,
		 uint32_t from_access, uint64_t size);

/* Checks an access and records it, without making it. */
void access_announce(struct item *item, const void *pointer, uint32_t access, size_t size,
		     bool is_write);

/* The space of the object that @p pointer came from, or is in; SPACE_PRIVATE if there is none. */
enum abi_space access_get_space(struct item *item, const void *pointer, uint32_t object);

#endif
