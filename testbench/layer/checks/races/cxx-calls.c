/*
 * As libc-calls.c, for C++: new, delete, and the guards of local statics. The functions are weak,
 * since C code does not load the library that has them.
 */
#include "config.h"

#include "testbench/layer/checks/races/tsan-callbacks.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*): the ABI's names
 */

/* What follows the first argument is a size, an alignment or a tag: at most two words. */
#define NEW(name)                                                          \
	__attribute__((weak)) void *name(size_t size, size_t a, size_t b); \
	CALLBACK(void *, __wrap_##name, size_t size, size_t a, size_t b)   \
	{                                                                  \
		void *block = name(size, a, b);                            \
                                                                           \
		if (block)                                                 \
			hooks()->allocated(block, size);                   \
		return block;                                              \
	}
#define DELETE(name)                                                      \
	__attribute__((weak)) void name(void *block, size_t a, size_t b); \
	CALLBACK(void, __wrap_##name, void *block, size_t a, size_t b)    \
	{                                                                 \
		hooks()->freeing(block, "delete", CALLER);                \
		name(block, a, b);                                        \
	}
#define WRAPPED(name)
#include "testbench/protocol/race-wrapped-calls.def"

__attribute__((weak)) int __cxa_guard_acquire(void *guard);
__attribute__((weak)) void __cxa_guard_release(void *guard);
__attribute__((weak)) void __cxa_guard_abort(void *guard);

/* The compiler's own code tests the guard's first byte with an atomic load. */
static void use_guard(void *guard, unsigned flags, int order, const void *caller)
{
	if (hooks()->begin_atomic(guard, 0, caller))
		hooks()->end_atomic(
			&(struct data_access){guard, 1, flags | DATA_ATOMIC, caller, NULL}, order);
}

CALLBACK(int, __wrap___cxa_guard_acquire, void *guard)
{
	int is_first = __cxa_guard_acquire(guard);

	use_guard(guard, DATA_READ, __ATOMIC_ACQUIRE, CALLER);
	return is_first;
}

CALLBACK(void, __wrap___cxa_guard_release, void *guard)
{
	use_guard(guard, DATA_WRITE, __ATOMIC_RELEASE, CALLER);
	__cxa_guard_release(guard);
}

CALLBACK(void, __wrap___cxa_guard_abort, void *guard)
{
	use_guard(guard, DATA_WRITE, __ATOMIC_RELEASE, CALLER);
	__cxa_guard_abort(guard);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*) */
