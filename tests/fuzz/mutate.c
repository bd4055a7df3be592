/*
 * Most changes of single bytes only break a text's syntax. These keep it, and change a whole word.
 */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "util/alloc.h"
#include "util/rng.h"

#include <ctype.h>
#include <string.h>

struct word {
	const uint8_t *text;
	size_t length;
};

static const char *const extremes[] = {
	"0",
	"1",
	"2",
	"3",
	"-1",
	"255",
	"65536",
	"2147483648",
	"4294967296",
	"4611686018427387904",
	"9223372036854775808",
	"18446744073709551614",
	"18446744073709551615",
	"1e308",
	"0.5",
	"nan",
	"inf",
	"null",
	"[]",
	"{}",
	"''",
	"[[]]",
	"[0, 0]",
	"{bytes: 3}",
	"${T}",
	"char3",
	"double16",
};

static bool is_in_word(uint8_t byte)
{
	return isalnum(byte) || byte == '_' || byte == '.';
}

/* The word at or after a random place or, if a bracket comes first, all that it encloses. */
static struct word draw_word(struct rng *rng, const uint8_t *data, size_t size)
{
	size_t start = rng_below(rng, size), end, depth = 0;

	while (start < size && !is_in_word(data[start]) && !strchr("[{", data[start]))
		start++;
	while (start && start < size && is_in_word(data[start]) && is_in_word(data[start - 1]))
		start--;
	for (end = start; end < size; end++) {
		if (strchr("[{", data[end]) && (depth || end == start))
			depth++;
		else if (strchr("]}", data[end]) && depth)
			depth--;
		else if (!depth && !is_in_word(data[end]))
			break;
	}
	return (struct word){data + start, end - start};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	struct rng rng = {seed};

	if (!size || memchr(data, '\0', size) || rng_below(&rng, 3) == 0)
		return LLVMFuzzerMutate(data, size, max_size);

	const char *extreme = extremes[rng_below(&rng, ARRAY_SIZE(extremes))];
	struct word old = draw_word(&rng, data, size), fresh = draw_word(&rng, data, size);
	size_t start = (size_t)(old.text - data), rest = size - start - old.length;
	uint8_t copy[256];

	if (rng_below(&rng, 2) || fresh.length > sizeof(copy))
		fresh = (struct word){(const uint8_t *)extreme, strlen(extreme)};
	if (start + fresh.length + rest > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	memcpy(copy, fresh.text, fresh.length);
	memmove(data + start + fresh.length, old.text + old.length, rest);
	memcpy(data + start, copy, fresh.length);
	return start + fresh.length + rest;
}
