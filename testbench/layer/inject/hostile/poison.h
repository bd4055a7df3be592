/* A poison is a word, repeated from the start of each row, that stands for undefined contents. */
#ifndef HOSTILE_POISON_H
#define HOSTILE_POISON_H

#include "testbench/layer/core/span.h"
#include "testbench/layer/core/violation.h"
#include "testbench/protocol/caller-array.h"
#include "testbench/protocol/hostile-control.h"

uint32_t poison_draw(enum hostile_poison kind);
uint32_t poison_draw_for_read(void);
/* Whether finding it somewhere says that it came from us. */
bool poison_is_recognisable(uint32_t poison);
void poison_fill(const struct span *span, uint32_t poison);
/* Whether all of the memory, or any word of it, holds the poison. */
bool poison_is_intact(const struct span *span, uint32_t poison);
bool poison_is_in(const struct span *span, uint32_t poison);

/* Poison that the driver may have copied to the caller. */
struct poison_origin {
	uint32_t poison;
	enum rule rule;
	/* Where it stood, in words around the command's name. */
	const char *before_name, *after_name;
	struct side command;
};

void poison_origin_add(const struct poison_origin *origin);
void poison_origin_check(const struct caller_array *array);

#endif
