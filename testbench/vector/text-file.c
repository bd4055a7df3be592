#include "config.h"

#include "testbench/vector/text-file.h"

#include "testbench/vector/bounds.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <iconv.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UTF8_MARK "\xef\xbb\xbf"

char *regular_file_read(const char *path, size_t limit, size_t *size, char **error)
{
	struct stat info;
	char *data;

	/* A pipe would block, and could not be read again by each worker. */
	if (access(path, R_OK) == 0 && stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
		text_replace(error, "it is not a regular file");
		return NULL;
	}
	data = file_read(path, limit, size);
	if (!data && errno == EFBIG)
		text_replace(error, "it is larger than the limit of %zu MiB", limit / MIB);
	else if (!data)
		text_replace(error, "%m");
	return data;
}

/* Takes @p text, which starts with its byte-order mark. */
static char *from_utf16(char *text, size_t *size)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * *size;
	char *result = xcalloc(room + 1, 1);
	char *in = text, *out = result;
	bool failed = iconv(converter, &in, size, &out, &room) == (size_t)-1;

	iconv_close(converter);
	free(text);
	*size = (size_t)(out - result);
	if (!failed)
		return result;
	free(result);
	return NULL;
}

char *text_decode(char *text, size_t *size, char **error)
{
	if (text_starts_with(text, UTF8_MARK)) {
		*size -= strlen(UTF8_MARK);
		memmove(text, text + strlen(UTF8_MARK), *size + 1);
	} else if (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff")) {
		text = from_utf16(text, size);
	}
	if (text && strlen(text) == *size)
		return text;
	text_replace(error, "it is neither UTF-8 text, nor UTF-16 with a byte-order mark");
	free(text);
	return NULL;
}

char *text_file_read(const char *path, size_t *size, char **error)
{
	char *text = regular_file_read(path, LIMIT_TEXT_FILE, size, error);

	return text ? text_decode(text, size, error) : NULL;
}

bool path_has_extension(const char *path, const char *extension)
{
	const char *dot = strrchr(path, '.');

	return dot && strcasecmp(dot, extension) == 0;
}

bool is_utf8(const char *text)
{
	json_t *string = json_string(text);

	json_decref(string);
	return string != NULL;
}
