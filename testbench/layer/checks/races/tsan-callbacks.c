/* The functions that code compiled with -fsanitize=thread calls. */
#include "config.h"

#include "testbench/layer/checks/races/tsan-callbacks.h"

#include <stdint.h>

/* The orders are numbered as the __ATOMIC_ constants are. GCC sets more bits above them. */
#define ORDER_MASK 7
#define UPDATE (DATA_READ | DATA_WRITE)

/*
 * NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*,readability-non-const-parameter):
 * the compilers chose the names and types
 */
CALLBACK(void, __tsan_init, void)
{
	hooks()->load(CALLER);
}

CALLBACK(void, __tsan_func_entry, void *caller)
{
	hooks()->enter_function(caller);
}

CALLBACK(void, __tsan_func_exit, void)
{
	hooks()->leave_function();
}

/* A destructor begins by storing the pointer that is there already, which harms no reader. */
CALLBACK(void, __tsan_vptr_update, void **table, void *value)
{
	TELL(table, sizeof(*table), *table == value ? DATA_READ : DATA_WRITE, NULL);
}

CALLBACK(void, __tsan_vptr_read, void **table)
{
	TELL(table, sizeof(*table), DATA_READ, NULL);
}

CALLBACK(void, __tsan_read_range, void *address, size_t size)
{
	TELL(address, size, DATA_READ, NULL);
}

CALLBACK(void, __tsan_write_range, void *address, size_t size)
{
	TELL(address, size, DATA_WRITE, NULL);
}

CALLBACK(void, __tsan_atomic_thread_fence, int order)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	hooks()->fence(order & ORDER_MASK);
}

CALLBACK(void, __tsan_atomic_signal_fence, int order)
{
	(void)order;
}

/* clang-format off */
#define PLAIN(name, size, flags)                           \
	CALLBACK(void, __tsan_##name##size, void *address) \
	{                                                  \
		TELL(address, size, flags, NULL);          \
	}

#define PLAIN_OF_SIZE(size)                                                \
	PLAIN(read, size, DATA_READ)                                     \
	PLAIN(write, size, DATA_WRITE)                                   \
	PLAIN(unaligned_read, size, DATA_READ)                           \
	PLAIN(unaligned_write, size, DATA_WRITE)                         \
	PLAIN(volatile_read, size, DATA_READ | DATA_VOLATILE)          \
	PLAIN(volatile_write, size, DATA_WRITE | DATA_VOLATILE)        \
	PLAIN(unaligned_volatile_read, size, DATA_READ | DATA_VOLATILE) \
	PLAIN(unaligned_volatile_write, size, DATA_WRITE | DATA_VOLATILE)

/* @p flags and @p order are evaluated after @p operation. */
#define ATOMICALLY(operation, flags, order)                                                       \
	bool entered = hooks()->begin_atomic(word, sizeof(*word), CALLER);                                \
                                                                                                  \
	operation;                                                                                \
	if (entered)                                                                                \
		hooks()->end_atomic(                                                     \
			&(struct data_access){word, sizeof(*word), (flags) | DATA_ATOMIC, CALLER, NULL}, \
			(order) & ORDER_MASK)

#define MODIFY(bits, name, builtin)                                                         \
	CALLBACK(uint##bits##_t, __tsan_atomic##bits##_##name, volatile uint##bits##_t *word, \
		 uint##bits##_t operand, int order)                                         \
	{                                                                                   \
		ATOMICALLY(uint##bits##_t old = builtin(word, operand, __ATOMIC_SEQ_CST),   \
			   UPDATE, order);                                                  \
		return old;                                                                 \
	}

#define COMPARE(expected)                                                                     \
	ATOMICALLY(bool won = __atomic_compare_exchange_n(word, expected, value, false,       \
							  __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST), \
		   won ? UPDATE : DATA_READ, won ? order : failure_order)

#define COMPARE_EXCHANGE(bits, name)                                                           \
	CALLBACK(int, __tsan_atomic##bits##_compare_exchange_##name, volatile uint##bits##_t *word, \
		 uint##bits##_t *expected, uint##bits##_t value, int order, int failure_order) \
	{                                                                                      \
		COMPARE(expected);                                                             \
		return won;                                                                    \
	}

#define ATOMICS_OF_SIZE(bits)                                                                     \
	CALLBACK(uint##bits##_t, __tsan_atomic##bits##_load, const volatile uint##bits##_t *word, \
		 int order)                                                                       \
	{                                                                                         \
		ATOMICALLY(uint##bits##_t value = __atomic_load_n(word, __ATOMIC_SEQ_CST),        \
			   DATA_READ, order);                                                   \
		return value;                                                                     \
	}                                                                                         \
	CALLBACK(void, __tsan_atomic##bits##_store, volatile uint##bits##_t *word,                \
		 uint##bits##_t value, int order)                                                 \
	{                                                                                         \
		ATOMICALLY(__atomic_store_n(word, value, __ATOMIC_SEQ_CST), DATA_WRITE, order); \
	}                                                                                         \
	CALLBACK(uint##bits##_t, __tsan_atomic##bits##_compare_exchange_val,                      \
		 volatile uint##bits##_t *word, uint##bits##_t expected, uint##bits##_t value,    \
		 int order, int failure_order)                                                    \
	{                                                                                         \
		COMPARE(&expected);                                                               \
		return expected;                                                                  \
	}                                                                                         \
	COMPARE_EXCHANGE(bits, strong)                                                            \
	COMPARE_EXCHANGE(bits, weak)                                                              \
	MODIFY(bits, exchange, __atomic_exchange_n)                                               \
	MODIFY(bits, fetch_add, __atomic_fetch_add)                                               \
	MODIFY(bits, fetch_sub, __atomic_fetch_sub)                                               \
	MODIFY(bits, fetch_and, __atomic_fetch_and)                                               \
	MODIFY(bits, fetch_or, __atomic_fetch_or)                                                 \
	MODIFY(bits, fetch_xor, __atomic_fetch_xor)                                               \
	MODIFY(bits, fetch_nand, __atomic_fetch_nand)

PLAIN_OF_SIZE(1)
PLAIN_OF_SIZE(2)
PLAIN_OF_SIZE(4)
PLAIN_OF_SIZE(8)
PLAIN_OF_SIZE(16)
ATOMICS_OF_SIZE(8)
ATOMICS_OF_SIZE(16)
ATOMICS_OF_SIZE(32)
ATOMICS_OF_SIZE(64)

/* The built-ins would take libatomic for 16 bytes, so these stand in for them from here on. */
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 uint128_t;

static uint128_t replace_wide(volatile uint128_t *word, const uint128_t *expected, uint128_t value)
{
	static bool locked;

	while (__atomic_test_and_set(&locked, __ATOMIC_SEQ_CST))
		;

	uint128_t old = *word;

	if (expected && old == *expected)
		*word = value;
	__atomic_clear(&locked, __ATOMIC_SEQ_CST);
	return old;
}

static bool compare_exchange_wide(volatile uint128_t *word, uint128_t *expected, uint128_t value)
{
	uint128_t wanted = *expected;

	*expected = replace_wide(word, &wanted, value);
	return *expected == wanted;
}

#define UPDATE_WIDE(word, result)                                \
	({                                                       \
		uint128_t seen = 0;                              \
		while (!compare_exchange_wide(word, &seen, result)) \
			;                                        \
		seen;                                            \
	})
#define __atomic_load_n(word, order) replace_wide((volatile uint128_t *)(word), NULL, 0)
#define __atomic_store_n(word, value, order) (void)UPDATE_WIDE(word, value)
#define __atomic_compare_exchange_n(word, expected, value, ...) compare_exchange_wide(word, expected, value)
#define __atomic_exchange_n(word, value, order) UPDATE_WIDE(word, value)
#define __atomic_fetch_add(word, value, order) UPDATE_WIDE(word, seen + (value))
#define __atomic_fetch_sub(word, value, order) UPDATE_WIDE(word, seen - (value))
#define __atomic_fetch_and(word, value, order) UPDATE_WIDE(word, seen & (value))
#define __atomic_fetch_or(word, value, order) UPDATE_WIDE(word, seen | (value))
#define __atomic_fetch_xor(word, value, order) UPDATE_WIDE(word, seen ^ (value))
#define __atomic_fetch_nand(word, value, order) UPDATE_WIDE(word, ~(seen & (value)))
ATOMICS_OF_SIZE(128)
#endif
/* clang-format on */
/*
 * NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*,readability-non-const-parameter)
 */
