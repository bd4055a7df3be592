/*
 * What the instrumented code tells the layer. The callbacks that the compiler names live in a
 * library of their own, clrig-races.so, since in the preloaded layer they would hide those of a
 * program that uses the real ThreadSanitizer. Each hook takes the lock itself.
 */
#ifndef RACES_RACE_HOOKS_H
#define RACES_RACE_HOOKS_H

#include <stdbool.h>
#include <stddef.h>

enum {
	DATA_READ = 1 << 0,
	DATA_WRITE = 1 << 1,
	DATA_ATOMIC = 1 << 2,
	DATA_VOLATILE = 1 << 3,
};

struct data_access {
	const volatile void *address;
	size_t size;
	unsigned flags;
	const void *caller; /* a return address in the target */
	const char *name;   /* of the function that makes it on the target's behalf; or NULL */
};

struct races_hooks {
	void (*load)(const void *caller);
	void (*enter_function)(const void *caller);
	void (*leave_function)(void);
	void (*access)(const struct data_access *access);

	/* The operation goes between these two, so that the edges match the values. */
	bool (*begin_atomic)(const volatile void *address, size_t size, const void *caller);
	/* Only if that returned true. @p order is one of the __ATOMIC_ constants. */
	void (*end_atomic)(const struct data_access *access, int order);
	void (*fence)(int order);
	void (*futex)(const void *word);

	void (*allocated)(void *start, size_t size);
	/* Before the memory goes. @return the block's size, or 0 if it is not known */
	size_t (*freeing)(const void *start, const char *name, const void *caller);
};

__attribute__((visibility("default"))) extern const struct races_hooks clrig_races_hooks;

#endif
