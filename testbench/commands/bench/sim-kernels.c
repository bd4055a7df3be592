#include "config.h"

#include "testbench/commands/bench/sim-kernels.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

#define GROUP BENCH_KERNEL_GROUP
#define WIDTH BENCH_KERNEL_WIDTH
#define HASH_WORDS 8
#define KI ((size_t)1024)

/* A model's output starts as zeros. */

static void stream(const union word *a, const union word *b, union word *out, size_t size)
{
	for (size_t i = 0; i < size; i++)
		out[i].real = a[i].real + 3 * b[i].real;
}

static void stencil(const union word *a, const union word *b, union word *out, size_t size)
{
	(void)b;
	for (size_t i = 0; i < size; i++) {
		float across = a[i % WIDTH ? i - 1 : i].real + a[(i + 1) % WIDTH ? i + 1 : i].real;
		float down = a[i >= WIDTH ? i - WIDTH : i].real +
			     a[i + WIDTH < size ? i + WIDTH : i].real;

		out[i].real = (4 * a[i].real + across + down) / 8;
	}
}

static void reduction(const union word *a, const union word *b, union word *out, size_t size)
{
	(void)b;
	for (size_t i = 0; i < size; i++)
		out[i / GROUP].integer += a[i].integer;
}

static void scan(const union word *a, const union word *b, union word *out, size_t size)
{
	(void)b;
	for (size_t i = 0; i < size; i++)
		out[i].integer = a[i].integer + (i % GROUP ? out[i - 1].integer : 0);
}

static void product(const union word *a, const union word *b, union word *out, size_t size)
{
	for (size_t i = 0; i < size; i++)
		for (size_t k = 0; k < WIDTH; k++)
			out[i].real += a[i - i % WIDTH + k].real * b[k * WIDTH + i % WIDTH].real;
}

static void histogram(const union word *a, const union word *b, union word *out, size_t size)
{
	(void)b;
	for (size_t i = 0; i < size; i++)
		out[a[i].integer % GROUP].integer++;
}

static int by_value(const void *left, const void *right)
{
	const union word *a = left, *b = right;

	return (a->integer > b->integer) - (a->integer < b->integer);
}

static void sort(const union word *a, const union word *b, union word *out, size_t size)
{
	(void)b;
	memcpy(out, a, size * sizeof(*a));
	for (size_t i = 0; i < size; i += GROUP)
		qsort(out + i, GROUP, sizeof(*out), by_value);
}

static void hash(const union word *a, const union word *b, union word *out, size_t size)
{
	(void)b;
	for (size_t i = 0; i < size / HASH_WORDS; i++) {
		uint32_t words[HASH_WORDS], state = 1;

		memcpy(words, a + i * HASH_WORDS, sizeof(words));
		for (size_t k = 0; k < 4 * HASH_WORDS; k++) {
			state = (state ^ words[k % HASH_WORDS]) * 0x9e3779b1U;
			state ^= state >> 15;
			words[k % HASH_WORDS] += state;
		}
		out[i].integer = state;
	}
}

/* Each size takes Oclgrind about two seconds. */
static const struct bench_kernel kernels[] = {
	{"stream", 256 * KI, 1, 1, SECOND_ALIKE, .has_floats = true, .model = stream},
	{"stencil", 128 * KI, 1, 1, .has_floats = true, .is_grid = true, .model = stencil},
	{"reduction", 32 * KI, 1, GROUP, .model = reduction},
	{"scan", 16 * KI, 1, 1, .model = scan},
	{"product", 4 * KI, 1, 1, SECOND_SQUARE, .has_floats = true, .is_grid = true,
	 .model = product},
	{"histogram", 256 * KI, 16, 0, .model = histogram},
	{"sort", 8 * KI, 1, 1, .model = sort},
	{"hash", 64 * KI, HASH_WORDS, HASH_WORDS, .model = hash},
};

const struct bench_kernel *bench_kernel_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++)
		if (strcmp(kernels[i].name, name) == 0)
			return &kernels[i];
	return NULL;
}
