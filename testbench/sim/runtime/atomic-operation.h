/* What each atomic operation computes. */
#ifndef SIM_RUNTIME_ATOMIC_OPERATION_H
#define SIM_RUNTIME_ATOMIC_OPERATION_H

#include "testbench/sim/runtime/abi.h"

#include <stdbool.h>
#include <stddef.h>

static inline int64_t extend_sign(uint64_t value, size_t size)
{
	return size == 4 ? (int32_t)value : (int64_t)value;
}

static inline uint64_t combine_floats(enum abi_atomic operation, uint64_t old, uint64_t operand,
				      size_t size)
{
	union {
		uint64_t bits;
		float single;
		double real;
	} a = {old}, b = {operand};
	double x = size == 4 ? a.single : a.real, y = size == 4 ? b.single : b.real;

	if (operation == ATOMIC_FMIN || operation == ATOMIC_FMAX)
		return x != x || (operation == ATOMIC_FMIN ? y < x : y > x) ? operand : old;
	if (size == 4)
		a.single = operation == ATOMIC_FADD ? a.single + b.single : a.single - b.single;
	else
		a.real = operation == ATOMIC_FADD ? x + y : x - y;
	return a.bits;
}

/* @return the new value, whose bits past the size may be anything */
static inline uint64_t atomic_combine(const struct abi_site *site, uint64_t old, uint64_t compare,
				      uint64_t operand)
{
	bool is_less = extend_sign(operand, site->size) < extend_sign(old, site->size);

	switch (site->operation) {
	case ATOMIC_LOAD:
		return old;
	case ATOMIC_STORE:
	case ATOMIC_EXCHANGE:
		return operand;
	case ATOMIC_COMPARE_EXCHANGE:
		return old == compare ? operand : old;
	case ATOMIC_ADD:
		return old + operand;
	case ATOMIC_SUB:
		return old - operand;
	case ATOMIC_AND:
		return old & operand;
	case ATOMIC_OR:
		return old | operand;
	case ATOMIC_XOR:
		return old ^ operand;
	case ATOMIC_MIN:
		return is_less ? operand : old;
	case ATOMIC_MAX:
		return is_less ? old : operand;
	case ATOMIC_UMIN:
		return operand < old ? operand : old;
	case ATOMIC_UMAX:
		return operand < old ? old : operand;
	default:
		return combine_floats(site->operation, old, operand, site->size);
	}
}

#endif
