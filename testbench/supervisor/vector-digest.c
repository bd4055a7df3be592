#include "config.h"

#include "testbench/supervisor/vector-digest.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/source/include-scan.h"
#include "util/digest.h"
#include "util/file.h"

#include <stdlib.h>

static uint64_t add_array(uint64_t digest, const struct array *array)
{
	char *hash = array->data ? array_hash(array) : NULL;

	digest = digest_text(digest, hash);
	free(hash);
	return digest;
}

static uint64_t add_includes(uint64_t digest, const struct vector_program *program)
{
	struct includes includes;

	includes_find(program, &includes);
	for (size_t i = 0; i < includes.count; i++)
		digest = digest_text(digest, includes.files[i].text);
	includes_clear(&includes);
	return digest;
}

uint64_t digest_includes(uint64_t digest, const char *path)
{
	char *folder = path_dir(path);
	struct vector_source source = {.text = file_read(path, LIMIT_TEXT_FILE, NULL)};
	struct vector_program program = {
		.sources = &source, .n_sources = 1, .include_dirs = &folder, .n_include_dirs = 1};

	if (source.text)
		digest = add_includes(digest, &program);
	free(source.text);
	free(folder);
	return digest;
}

static uint64_t add_vector(uint64_t digest, const struct vector *vector)
{
	const struct vector_program *program = &vector->program;

	for (size_t i = 0; i < program->n_sources; i++)
		digest = digest_text(digest, program->sources[i].text);
	for (size_t i = 0; i < program->n_headers; i++)
		digest = digest_text(digest, program->headers[i].text);
	digest = add_includes(digest, program);
	for (size_t i = 0; i < vector->n_buffers; i++)
		digest = add_array(digest, &vector->buffers[i].array);
	for (size_t i = 0; i < vector->n_expectations; i++)
		digest = add_array(digest, &vector->expectations[i].values);
	return digest_bytes(digest, program->blob, program->blob_size);
}

uint64_t digest_vector_file(uint64_t digest, const char *path, const struct vector_file *file)
{
	/* What did not load may be a pipe or a device. */
	char *text =
		file->count > 1 || file->entries[0].vector ? file_read(path, SIZE_MAX, NULL) : NULL;

	digest = digest_text(digest_text(digest, path), text);
	for (size_t i = 0; i < file->count; i++) {
		const struct vector *vector = file->entries[i].vector;

		digest = vector ? add_vector(digest, vector) : digest_text(digest, NULL);
	}
	free(text);
	return digest;
}
