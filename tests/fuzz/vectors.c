/* Files of vectors: clrig's YAML, and the formats of piglit and Oclgrind. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/import/oclgrind-arg.h"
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

/*
 * These are the parameters of the seed's kernel, since to compile one for each input is too slow.
 */
static bool read_oclgrind_args(struct oclgrind_script *script)
{
	static const struct {
		const char *type;
		cl_kernel_arg_address_qualifier address;
	} parameters[] = {
		{"float2*", CL_KERNEL_ARG_ADDRESS_GLOBAL},
		{"short*", CL_KERNEL_ARG_ADDRESS_CONSTANT},
		{"pair*", CL_KERNEL_ARG_ADDRESS_GLOBAL},
		{"long*", CL_KERNEL_ARG_ADDRESS_GLOBAL},
		{"uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL},
		{"int*", CL_KERNEL_ARG_ADDRESS_GLOBAL},
		{"long*", CL_KERNEL_ARG_ADDRESS_LOCAL},
		{"int2", CL_KERNEL_ARG_ADDRESS_PRIVATE},
	};
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < ARRAY_SIZE(parameters); i++) {
		struct clrig_parameter parameter = {.type = parameters[i].type,
						    .address = parameters[i].address,
						    .access = CL_KERNEL_ARG_ACCESS_NONE};
		struct oclgrind_arg arg = {0};

		rc = oclgrind_arg_read(script, &parameter, 1 << 16, &arg);
		REQUIRE(rc == 0 || (script->error && script->line > 0), NULL);
		REQUIRE(rc < 0 || !arg.array.type || array_bytes(&arg.array) == arg.size, NULL);
		read_through(&arg.array);
		free(arg.array.data);
	}
	return rc == 0;
}

void fuzz_oclgrind(char *data, size_t size)
{
	struct oclgrind_script script = {.rest = data, .rest_line = 1};
	struct vector_file file;

	fuzz_confine(data, size);
	fuzz_write("input.sim", data, size);
	load("input.sim", 0, &file);
	vector_file_clear(&file);

	/* The source, the kernel and the six sizes. */
	for (int i = 0; i < 8; i++)
		oclgrind_take_word(&script);
	fuzz_accepted = read_oclgrind_args(&script);
	free(script.word);
	free(script.error);
}
