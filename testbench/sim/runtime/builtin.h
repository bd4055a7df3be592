/*
 * Built-ins that the runtime implements, because they use the group or memory in ways of their own.
 * builtins.def lists them. The compiler passes their arguments as struct abi_value.
 */
#ifndef SIM_RUNTIME_BUILTIN_H
#define SIM_RUNTIME_BUILTIN_H

#include "testbench/sim/runtime/abi.h"
#include "testbench/sim/runtime/sim.h"

struct item;

/* One work-item's call. The result starts as zeros, all of them initialised. */
struct builtin_call {
	struct item *item;
	const struct abi_item *ids;
	uint32_t site;
	const char *name; /* as the source has it */
	uint64_t iterations;
	struct abi_value *result, *arguments;
	const struct abi_type *result_type, *types;
	size_t n_arguments;
};

#define BUILTIN(prefix, function) void function(struct builtin_call *call);
#include "testbench/sim/runtime/builtins.def"
#undef BUILTIN

/*
 * Checked accesses of up to ABI_MAX_VALUE bytes, at the call's site. A load that is out of bounds
 * gives zeros and false.
 */
bool builtin_load(struct builtin_call *call, uint32_t object, const void *pointer, size_t size,
		  struct abi_value *value);
void builtin_store(struct builtin_call *call, uint32_t object, void *pointer, size_t size,
		   const struct abi_value *value);

const char *builtin_get_name(const struct builtin_call *call, uint32_t object);

/* The launch's argument that an image came from, or NULL if there is none. */
const struct sim_argument *builtin_get_image(const struct builtin_call *call, uint32_t object);

enum gathering {
	GATHER_GROUP,
	GATHER_SUB_GROUP,
	GATHER_ACTIVE, /* those of the sub-group that come, since not all have to */
};

/*
 * Waits until every work-item of @p who has made this call. Then
 * @p complete runs once, with their calls in the order of their ids, and all go on. If some never
 * come, that is reported, and it gets the calls of those that did.
 */
void builtin_gather(struct builtin_call *call, enum gathering who,
		    void (*complete)(struct builtin_call **calls, size_t count));

/* Reports an error at the call, once for each site. @p object is the subject, or 0. */
__attribute__((format(printf, 4, 5))) void builtin_report(struct builtin_call *call, enum rule rule,
							  uint32_t object, const char *format, ...);

/* Reports `uninitialised-value` if the first @p size bytes of an address or coordinate have one. */
void builtin_check_address(struct builtin_call *call, const struct abi_value *value, size_t size);

/* Adds to the launch's output. */
void builtin_print(struct builtin_call *call, const char *text, size_t size);

#endif
