/* How the preloaded layer stands in for a function of libc. */
#ifndef SYNC_INTERPOSE_H
#define SYNC_INTERPOSE_H

#include "testbench/layer/core/layer.h"

#define INTERPOSED __attribute__((visibility("default")))

/* The definition that ours hides, which is looked up into @p cache when first needed. */
void *interpose_next(void **cache, const char *name);

/* At file scope, this makes NEXT(name) callable. */
#define HIDES(name)                                                     \
	static void *next_##name;                                       \
	__attribute__((constructor)) static void find_next_##name(void) \
	{                                                               \
		interpose_next(&next_##name, #name);                    \
	}
#define NEXT(name)                                                            \
	((__typeof__(name) *)(__atomic_load_n(&next_##name, __ATOMIC_RELAXED) \
				      ?: interpose_next(&next_##name, #name)))

#endif
