/* The numbers in a built-in's arguments and results, whatever their types. */
#ifndef SIM_RUNTIME_NUMBER_H
#define SIM_RUNTIME_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A size is in bytes: 1, 2, 4 or 8. A float of 2 bytes is a half. */
uint64_t number_get_unsigned(const void *bytes, size_t size);
int64_t number_get_signed(const void *bytes, size_t size);
double number_get_float(const void *bytes, size_t size);

/* Integers wrap, and floats round to the nearest. */
void number_set_integer(void *bytes, size_t size, uint64_t value);
void number_set_float(void *bytes, size_t size, double value);

/* The runtime does not link libm. Halves round to even. */
double number_round(double value);
double number_floor(double value);

#endif
