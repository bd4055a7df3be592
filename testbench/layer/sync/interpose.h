/* What the shim's interposed functions share. */
#ifndef SYNC_INTERPOSE_H
#define SYNC_INTERPOSE_H

#include "testbench/layer/sync/shim.h"

#define INTERPOSED __attribute__((visibility("default")))

/* The definition that ours hides, which is looked up into @p cache when first needed. */
void *shim_next(void **cache, const char *name);

/*
 * Set within shim_next(), when nothing may be freed: free() may be what is looked up, and dlsym()
 * frees the last error, which a dlerror() further up the stack may still be writing to.
 */
extern _Thread_local bool shim_is_looking_up __attribute__((tls_model("initial-exec")));

/* At file scope, this makes NEXT(name) callable. */
#define HIDES(name)                                                     \
	static void *next_##name;                                       \
	__attribute__((constructor)) static void find_next_##name(void) \
	{                                                               \
		shim_next(&next_##name, #name);                         \
	}
#define NEXT(name)                                                            \
	((__typeof__(name) *)(__atomic_load_n(&next_##name, __ATOMIC_RELAXED) \
				      ?: shim_next(&next_##name, #name)))

#define SYNC_CALL(function, ...)                                                      \
	{                                                                             \
		.name = #function, .caller = __builtin_return_address(0), __VA_ARGS__ \
	}

/* False for most calls that shim_before() would turn down, and cheaper than describing them. */
bool shim_concerns(const void *object, const void *caller);

/* Runs the `before` hooks. False if the call is not the application's, or nobody listens. */
bool shim_before(struct sync *sync);
void shim_after(struct sync *sync);

/* Both at once, for what is only news. */
void shim_tell(struct sync *sync);

/* Whether any client listens. It starts the clients if need be. */
bool shim_is_heard(void);

bool shim_wants_frees(const void *caller);
void shim_tell_freeing(const char *name, void *start, size_t size);

#endif
