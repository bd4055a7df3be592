/* Files of numbers: .npy and text. Each input is read as several types. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/vector/import/npy.h"
#include "testbench/vector/import/number-text.h"
#include "tests/unit/same-vector.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_BYTES ((size_t)1 << 20)
#define N_TYPES 6

static const struct type *get_type(size_t index)
{
	static const char *const names[] = {"int", "float", "uchar3", "half2", "ulong"};
	static struct type *point, *record;

	if (!record) {
		point = type_new_struct("point");
		type_add_field(point, "x", type_find("float"), 0);
		record = type_new_struct("record");
		type_add_field(record, "id", type_find("char"), 0);
		type_add_field(record, "at", point, 2);
	}
	return index < ARRAY_SIZE(names) ? type_find(names[index]) : record;
}

static void read_npy_as(const struct type *type)
{
	struct array array = {.type = type}, copy = {0};
	char *error = NULL;

	if (npy_read("input.npy", MAX_BYTES, &array, &error) < 0) {
		REQUIRE(text_starts_with(error, "input.npy: "), error);
	} else {
		fuzz_accepted = true;
		copy.type = array.type;
		REQUIRE(npy_write("copy.npy", &array, &error) == 0, error);
		REQUIRE(npy_read("copy.npy", MAX_BYTES, &copy, &error) == 0, error);
		REQUIRE(arrays_are_same(&array, &copy), array.type->name);
		unlink("copy.npy");
	}
	free(copy.data);
	free(array.data);
	free(error);
}

void fuzz_npy(char *data, size_t size)
{
	fuzz_write("input.npy", data, size);
	read_npy_as(NULL);
	for (size_t i = 0; i < N_TYPES; i++)
		read_npy_as(get_type(i));
}

/* With a byte-order mark, CRLF and blank lines at the end. */
static char *as_windows_saves_it(const char *text)
{
	char *saved = xmalloc(2 * strlen(text) + 16);
	char *end = stpcpy(saved, text_starts_with(text, "\xef\xbb\xbf") ? "" : "\xef\xbb\xbf");

	for (const char *at = text; *at; *end++ = *at++)
		if (*at == '\n' && (at == text || at[-1] != '\r'))
			*end++ = '\r';
	stpcpy(end, "\r\n\r\n");
	return saved;
}

static void read_text_as(const char *name, const char *text, size_t size, const struct type *type)
{
	struct array array = {.type = type}, again = {.type = type};
	char *error = NULL;

	if (number_text_parse(name, text, size, &array, &error) < 0) {
		REQUIRE(text_starts_with(error, name), error);
	} else {
		char *saved = as_windows_saves_it(text);

		fuzz_accepted = true;
		REQUIRE(array.count > 0, NULL);
		REQUIRE(!array.rank || array.shape[0] * array.shape[1] == array.count, NULL);
		REQUIRE(number_text_parse(name, saved, strlen(saved), &again, &error) == 0, error);
		REQUIRE(arrays_are_same(&array, &again), type->name);
		free(saved);
	}
	free(again.data);
	free(array.data);
	free(error);
}

void fuzz_numbers(char *data, size_t size)
{
	for (size_t i = 0; i < N_TYPES; i++)
		read_text_as((size + i) % 2 ? "input.csv" : "input.txt", data, size, get_type(i));
}
