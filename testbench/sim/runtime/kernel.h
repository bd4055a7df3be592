/* A loaded kernel, with its tables unpacked. */
#ifndef SIM_RUNTIME_KERNEL_H
#define SIM_RUNTIME_KERNEL_H

#include "testbench/sim/runtime/builtin.h"

/* Kinds of access, in rising order of how many others they conflict with. */
enum access_kind {
	ACCESS_ATOMIC_READ,
	ACCESS_SEED_READ, /* it only seeds a compare-and-exchange */
	ACCESS_READ,
	ACCESS_ATOMIC_WRITE,
	ACCESS_WRITE,
};

struct sim_kernel {
	void *library;
	uint64_t serial; /* no other kernel of this process has had it */
	void (*entry)(struct abi_item *item);
	const struct abi_tables *tables;
	const struct abi_object *objects;
	const struct abi_site *sites;
	const struct abi_frame *frames;
	const struct abi_type *types;
	const char *strings;
	void *const *addresses;

	/* For each site. */
	uint8_t *access_kinds;
	void (**builtins)(struct builtin_call *call);
};

struct program_variable {
	struct program_variable *next;
	char *name;
	size_t size;
	void *data;
	struct sim_memory *memory;
};

/* The first kernel that asks for a variable gives it its initial value. @return NULL if out of
 * memory */
struct program_variable *globals_find(struct sim_globals *globals, const struct sim_kernel *kernel,
				      uint32_t object);

#endif
