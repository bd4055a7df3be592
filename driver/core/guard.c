#include "config.h"

#include "driver/core/guard.h"

#include "util/rng.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/*
 * Every byte is from 0x80 to 0xbf, so storing 0, -1 or a small number changes it. Read as floats or
 * doubles, zones hold small values of like size, so that adding one to another changes it too.
 */
#define FIXED_BITS 0xbc808080b8808080U
#define VARYING_BITS 0x033f3f3f073f3f3fU
#define EACH_BYTE 0x0101010101010101U
#define BYTE_VALUES 64

/* Buffers share a random stream and add their index to it, so their zones differ for certain. */
static void write_pattern(unsigned char *zone, size_t size, uint64_t seed, size_t buffer)
{
	struct rng rng = {rng_derive(seed, buffer / BYTE_VALUES)};
	uint64_t shift = buffer % BYTE_VALUES * EACH_BYTE;

	for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
		uint64_t word =
			FIXED_BITS | (((rng_next(&rng) & VARYING_BITS) + shift) & VARYING_BITS);

		/* With a constant size the copy is one instruction. */
		if (size - i >= sizeof(word))
			memcpy(zone + i, &word, sizeof(word));
		else
			memcpy(zone + i, &word, size - i);
	}
}

void core_guards_init(struct guards *guards, const struct clrig_device *device, size_t size,
		      size_t wanted, uint64_t seed, size_t buffer)
{
	size_t room = size < device->max_allocation ? device->max_allocation - size : 0;
	size_t unit = device->alignment;

	wanted = MIN(wanted, room);
	*guards = (struct guards){.seed = seed, .buffer = buffer};
	if (wanted == 0)
		return;
	guards->front = MIN(roundup(wanted, unit), room / 2 / unit * unit);
	guards->back = MIN(wanted, room - guards->front);
}

bool core_guards_draw(struct guards *guards)
{
	size_t total = guards->front + guards->back;

	if (guards->pattern)
		return true;
	guards->pattern = malloc(2 * total);
	if (!guards->pattern)
		return false;
	guards->found = guards->pattern + total;
	write_pattern(guards->pattern, guards->front, ~guards->seed, guards->buffer);
	write_pattern(guards->pattern + guards->front, guards->back, guards->seed, guards->buffer);
	return true;
}

void core_guards_drop(struct guards *guards)
{
	free(guards->pattern);
	guards->pattern = guards->found = NULL;
}

void core_guards_inspect(const struct guards *guards, size_t size, struct clrig_overrun *damage)
{
	size_t total = guards->front + guards->back;

	if (!guards->pattern || memcmp(guards->pattern, guards->found, total) == 0)
		return;
	damage->bytes = 0;
	for (size_t i = 0; i < total; i++) {
		if (guards->pattern[i] == guards->found[i])
			continue;
		damage->last =
			(ptrdiff_t)(i < guards->front ? i : i + size) - (ptrdiff_t)guards->front;
		if (damage->bytes++ == 0)
			damage->first = damage->last;
	}
}
