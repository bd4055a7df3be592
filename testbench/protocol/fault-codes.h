/*
 * The errors that the OpenCL specification lists for each function, and that no care on the
 * caller's part can rule out; and those of libc-calls.def. This is linked into both the layer and
 * clrig.
 */
#ifndef PROTOCOL_FAULT_CODES_H
#define PROTOCOL_FAULT_CODES_H

#include <stdbool.h>
#include <stdint.h>

#define FAULT_CODE_COUNT 18

struct fault_code {
	int32_t value;
	const char *name;
	const char
		*calls; /* globs, between spaces; the first that matches decides, and ! refuses */
};

extern const struct fault_code fault_codes[FAULT_CODE_COUNT];

/* The bit of a code in a set, which is that of its row; 0 if it has none. */
uint32_t fault_code_bit(int32_t value);

/* The set for a function, whatever its arguments. It is empty for an unknown name. */
uint32_t fault_codes_of(const char *call);

bool fault_call_is_libc(const char *call);

/* Whether @p glob matches a function that has any. */
bool fault_codes_exist_for(const char *glob);

/* Whether @p glob matches a clRetain* or clRelease* function. */
bool fault_codes_match_references(const char *glob);

/* The code at @p index in a set that is not empty, counting round and round. */
int32_t fault_codes_pick(uint32_t set, uint64_t index);

#endif
