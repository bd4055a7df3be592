#include "config.h"

#include "testbench/vector/import/data-file.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/import/npy.h"
#include "testbench/vector/import/number-text.h"
#include "testbench/vector/text-file.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_BYTES 65536
#define GAPS " \t\r\n,;"
/* Fewer raw bytes than this are all printable by chance too often. */
#define MIN_PROSE_BYTES 12

char data_file_get_separator(const char *path)
{
	if (path_has_extension(path, ".csv"))
		return ',';
	if (path_has_extension(path, ".tsv"))
		return '\t';
	return path_has_extension(path, ".txt") ? ' ' : '\0';
}

static bool is_text(const char *text, size_t size)
{
	size_t foreign = 0;

	for (size_t i = 0; i < size; i++) {
		unsigned char byte = (unsigned char)text[i];

		if (byte == 0x7f || (byte < ' ' && !strchr("\t\r\n", byte)))
			return false;
		foreign += !isascii(byte);
	}
	return foreign <= size / 4 && strpbrk(text, GAPS);
}

/* The start of the data, in whole lines if it is cut short. @return NULL unless that is text */
static char *sample_text(const void *data, size_t size)
{
	size_t length = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
	char *text = xmalloc(length + 1), *error = NULL;

	memcpy(text, data, length);
	text[length] = '\0';
	text = text_decode(text, &length, &error);
	free(error);
	if (text && !is_text(text, length)) {
		free(text);
		return NULL;
	}
	if (text && size > SAMPLE_BYTES && strrchr(text, '\n'))
		*strrchr(text, '\n') = '\0';
	return text;
}

static bool parses(const char *path, const char *text)
{
	struct array array = {.type = type_of(SCALAR_DOUBLE, 1)};
	char *error = NULL;
	int rc = number_text_parse(path, text, strlen(text), &array, &error);

	free(array.data);
	free(error);
	return rc == 0;
}

static bool is_numbers(const char *path, const char *text)
{
	return (strpbrk(text, "0123456789") && !text[strspn(text, "0123456789+-.eE[]{}\"" GAPS)]) ||
	       parses(path, text);
}

static bool starts_with(const void *data, size_t size, const char *magic)
{
	return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static bool is_container(const void *data, size_t size)
{
	static const char *const magics[] = {"PK\x03\x04\x14", "\xd0\xcf\x11\xe0\xa1\xb1",
					     "\x89HDF\r\n",    "\x89PNG\r\n",
					     "MATLAB 5.0",     "MATLAB 7.3"};

	for (size_t i = 0; i < ARRAY_SIZE(magics); i++) {
		if (starts_with(data, size, magics[i]))
			return true;
	}
	return false;
}

/* Bytes may well be words or a whole file, for a kernel that parses them. Wider numbers are not. */
const char *data_file_check_raw(const char *path, const void *data, size_t size,
				const struct type *type)
{
	bool is_declared_raw = path_has_extension(path, ".bin") || path_has_extension(path, ".raw");
	bool is_bytes = !type_has_scalar(type, SCALAR_SHORT, SCALAR_DOUBLE);
	const char *problem = NULL;

	if (!size || (is_declared_raw && is_bytes))
		return NULL;
	if (starts_with(data, size, "\x93NUMPY"))
		return "is a NumPy array, but would be read as raw bytes: name it .npy";
	if (!is_bytes && !is_declared_raw && is_container(data, size))
		return "is a spreadsheet, a picture or an archive, but would be read as raw bytes: save its numbers as .csv or .npy";

	char *text = sample_text(data, size);

	if (text && size > 4 && is_declared_raw && is_numbers(path, text))
		problem =
			"is text, but would be read as raw bytes: name it .txt or .csv for its numbers";
	else if (text && !is_declared_raw &&
		 (is_numbers(path, text) || (!is_bytes && size >= MIN_PROSE_BYTES)))
		problem =
			"is text, but would be read as raw bytes: name it .txt or .csv for its numbers, or .bin for its bytes";
	free(text);
	return problem;
}

bool data_file_holds_numbers(const char *path, const struct type *type)
{
	struct array array = {0};
	char *error = NULL, *data = NULL;
	size_t size;
	bool holds;

	if (path_has_extension(path, ".npy")) {
		array.type = type;
		holds = npy_read(path, LIMIT_LOADED, &array, &error) == 0;
	} else if (data_file_get_separator(path)) {
		data = regular_file_read(path, LIMIT_LOADED, &size, &error);
		data = data ? text_decode(data, &size, &error) : NULL;
		holds = data && parses(path, data);
	} else {
		data = regular_file_read(path, LIMIT_LOADED, &size, &error);
		holds = data && !data_file_check_raw(path, data, size, type);
	}
	free(array.data);
	free(data);
	free(error);
	return holds;
}
