/* Files of vectors: clrig's YAML and piglit's format. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/load.h"
#include "tests/unit/same-vector.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define COPY_FOLDER "copy"
#define COPY COPY_FOLDER "/copy.yaml"

/* Under a sanitizer this shows that each array is as long as it says. */
static void read_through(const struct array *array)
{
	if (array->data)
		free(array_hash(array));
}

static void check_vector(const struct vector *vector)
{
	for (size_t i = 0; i < vector->n_buffers; i++)
		read_through(&vector->buffers[i].array);
	for (size_t i = 0; i < vector->n_steps; i++)
		free(vector_step_label(vector, i));
	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];

		REQUIRE(expectation->buffer < vector->n_buffers, NULL);
		REQUIRE(expectation->step == CLRIG_NONE || expectation->step < vector->n_steps,
			NULL);
		REQUIRE(array_bytes(&expectation->values) <=
				array_bytes(&vector->buffers[expectation->buffer].array),
			NULL);
		read_through(&expectation->values);
	}
}

static void load(const char *path, unsigned int flags, struct vector_file *file)
{
	vector_file_load(path, flags, file);
	REQUIRE(file->count > 0, NULL);
	for (size_t i = 0; i < file->count; i++) {
		const struct vector_entry *entry = &file->entries[i];

		REQUIRE(!entry->vector != !entry->error, entry->error);
		if (entry->vector)
			check_vector(entry->vector);
		else
			REQUIRE(text_starts_with(entry->error, path) &&
					isdigit((unsigned char)entry->error[strlen(path) + 1]),
				entry->error);
	}
}

/* The writer may refuse a vector, but what it writes must load as the same. */
static void check_round_trip(const struct vector *vector)
{
	struct vector_file file = {0};
	char *error = NULL;

	REQUIRE(file_make_dirs(COPY_FOLDER) == 0, NULL);
	if (vector_write(COPY, vector, &error) < 0) {
		REQUIRE(errno == EINVAL, error);
	} else {
		load(COPY, 0, &file);

		const struct vector *copy = file.entries->vector;

		/* Spelt out, it may pass the fuzzers' small limits. */
		REQUIRE(copy || strstr(file.entries->error, "the limit of"), file.entries->error);
		REQUIRE(!copy || !vectors_differ(vector, copy), vectors_differ(vector, copy));
	}
	vector_file_clear(&file);
	file_remove_tree(COPY_FOLDER);
	free(error);
}

static bool has_only_vectors(const struct vector_file *file)
{
	for (size_t i = 0; i < file->count; i++)
		if (!file->entries[i].vector)
			return false;
	return true;
}

void fuzz_vector(char *data, size_t size)
{
	bool unrecorded = size % 4 == 3; /* as `record` loads it */
	struct vector_file file;

	fuzz_confine(data, size);
	fuzz_write("input.yaml", data, size);
	load("input.yaml", unrecorded ? LOAD_UNRECORDED : 0, &file);
	fuzz_accepted = has_only_vectors(&file);
	if (!unrecorded && file.entries[size % file.count].vector)
		check_round_trip(file.entries[size % file.count].vector);
	vector_file_clear(&file);
}

void fuzz_piglit(char *data, size_t size)
{
	const char *path = strstr(data, "/*") ? "input.cl" : "input.program_test";
	struct vector_file file;

	fuzz_confine(data, size);
	fuzz_write(path, data, size);
	load(path, 0, &file);
	fuzz_accepted = has_only_vectors(&file);
	vector_file_clear(&file);
}
