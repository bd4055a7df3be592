#include "config.h"

#include "testbench/vector/import/npy.h"

#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#define SUFFIX ".npy"
#define MAX_NAMES_SHOWN 20

static int refuse_name(zip_t *archive, const char *name, char **error)
{
	size_t shown = 0;

	text_replace(error, "it has no array '%s'", name);
	for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
		const char *member = zip_get_name(archive, (zip_uint64_t)i, 0);

		if (!member || !text_ends_with(member, SUFFIX) || shown++ >= MAX_NAMES_SHOWN)
			continue;
		text_append(error, "%s%.*s", shown == 1 ? "; give one of these as 'array': " : ", ",
			    (int)(strlen(member) - strlen(SUFFIX)), member);
	}
	if (shown > MAX_NAMES_SHOWN)
		text_append(error, " and %zu more", shown - MAX_NAMES_SHOWN);
	return -1;
}

static ssize_t read_member(void *member, char *bytes, size_t size)
{
	zip_int64_t got = zip_fread(member, bytes, size);

	if (got < 0)
		errno = EIO;
	return (ssize_t)got;
}

static int read_array(zip_t *archive, zip_uint64_t index, size_t max_bytes, struct array *array,
		      char **error)
{
	zip_stat_t status;
	zip_file_t *member = zip_stat_index(archive, index, 0, &status) < 0
				     ? NULL
				     : zip_fopen_index(archive, index, 0);

	if (!member)
		return FAIL(error, "%s", zip_strerror(archive));

	FILE *stream = must(fopencookie(member, "r", (cookie_io_functions_t){.read = read_member}));
	struct array result = {.type = array->type};
	int rc = npy_read_stream(stream, status.size, max_bytes, &result, error);

	/* The checksum is compared at the end of the data. */
	if (rc == 0 && fgetc(stream) != EOF)
		rc = FAIL(error, "it is longer than the archive says");
	if (ferror(stream))
		rc = FAIL(error, "it is damaged: %s", zip_file_strerror(member));
	if (rc < 0) {
		text_replace(error, "%s: %s", status.name, *error);
		free(result.data);
	} else {
		*array = result;
	}
	fclose(stream);
	zip_fclose(member);
	return rc;
}

static int refuse_archive(const char *path, int code, char **error)
{
	zip_error_t cause;

	zip_error_init_with_code(&cause, code);
	text_replace(error, "%s: %s", path, zip_error_strerror(&cause));
	zip_error_fini(&cause);
	return -1;
}

int npz_read(const char *path, const char *name, bool is_guess, size_t max_bytes,
	     struct array *array, char **error)
{
	int code = 0;
	zip_t *archive = zip_open(path, ZIP_RDONLY, &code);

	if (!archive)
		return refuse_archive(path, code, error);

	char *member = text_format("%s" SUFFIX, name);
	zip_int64_t index = is_guess && zip_get_num_entries(archive, 0) == 1
				    ? 0
				    : zip_name_locate(archive, member, 0);
	int rc = index < 0 ? refuse_name(archive, name, error)
			   : read_array(archive, (zip_uint64_t)index, max_bytes, array, error);

	if (rc < 0)
		text_replace(error, "%s: %s", path, *error);
	free(member);
	zip_discard(archive);
	return rc;
}
