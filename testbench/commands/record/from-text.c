#include "config.h"

#include "testbench/commands/record/from-text.h"

#include "host/workloads/matmul.h"
#include "testbench/vector/edit/vector-write.h"
#include "testbench/vector/import/number-text.h"
#include "testbench/worker/workload-vector.h"
#include "util/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INPUT_NAME "standard input"
#define MAX_TEXT_BYTES (256 << 20)
#define MAX_EXTENT 16384
#define HEADER 3 /* N K M */

static int read_numbers(struct array *numbers, char **error)
{
	char *text = NULL;
	size_t size = 0;
	FILE *all = must(open_memstream(&text, &size));
	size_t total = 0;

	/* Not by its name under /dev, which a socket lacks and which would rewind a file. */
	for (int c; total <= MAX_TEXT_BYTES && (c = getchar_unlocked()) != EOF; total++)
		putc_unlocked(c, all);
	fclose(all);

	int rc = total > MAX_TEXT_BYTES
			 ? FAIL(error, INPUT_NAME ": more than %d MiB", MAX_TEXT_BYTES >> 20)
			 : number_text_parse(INPUT_NAME, text, size, numbers, error);

	free(text);
	return rc;
}

static struct stimulus *make_stimulus(const struct array *numbers, char **error)
{
	const float *values = numbers->data;
	bool whole = numbers->count >= HEADER;

	for (size_t i = 0; whole && i < HEADER; i++)
		whole = values[i] >= 1 && values[i] <= MAX_EXTENT && values[i] == floorf(values[i]);
	if (!whole) {
		text_replace(error,
			     INPUT_NAME ":1: it must start with N K M, whole numbers from 1 to %d",
			     MAX_EXTENT);
		return NULL;
	}

	size_t n = (size_t)values[0], k = (size_t)values[1], m = (size_t)values[2];

	if (numbers->count - HEADER != m * k + k * n) {
		text_replace(
			error,
			INPUT_NAME
			":1: N=%zu K=%zu M=%zu asks for %zu numbers of A (MxK) and %zu of B (KxN), but %zu follow",
			n, k, m, m * k, k * n, numbers->count - HEADER);
		return NULL;
	}
	for (size_t i = HEADER; i < numbers->count; i++) {
		if (!isfinite(values[i])) {
			text_replace(error,
				     INPUT_NAME
				     ": number %zu is not finite, so no tolerance can be derived",
				     i + 1);
			return NULL;
		}
	}
	return matmul_stimulus(m, k, n, values + HEADER, values + HEADER + m * k);
}

static struct vector *make_vector(const char *firmware_path, char **error)
{
	struct array numbers = {.type = type_of(SCALAR_FLOAT, 1)};
	struct vector *firmware =
		workload_vector_load_firmware(&matmul_workload, firmware_path, error);
	struct stimulus *stimulus = firmware && read_numbers(&numbers, error) == 0
					    ? make_stimulus(&numbers, error)
					    : NULL;
	struct vector *vector = stimulus ? workload_vector_new(stimulus, firmware, NULL) : NULL;

	stimulus_free(stimulus);
	vector_free(firmware);
	free(numbers.data);
	return vector;
}

void record_matmul_from_text(const char *path, const char *firmware, struct report *report)
{
	char *name = path_stem(path), *error = NULL;
	struct result *result = report_add(report, name, path);
	struct vector *vector = NULL;

	if (access(path, F_OK) == 0)
		text_replace(&error, "%s: it exists already, and would be lost", path);
	else
		vector = make_vector(firmware, &error);

	if (!vector) {
		result_set_trouble(result, TROUBLE_INPUT, "%s", error);
	} else {
		text_replace(&vector->name, "%s", name);
		vector->origin = json_pack("{s:s}", "workload", matmul_workload.name);
		if (vector_write(path, vector, &error) < 0)
			result_set_trouble(result,
					   errno == ENOENT ? TROUBLE_INPUT : TROUBLE_MACHINE, "%s",
					   error);
		else
			report_note(report,
				    "wrote %s, with the C model's product as its expectation",
				    path);
		result->runs = 1;
	}
	vector_free(vector);
	free(error);
	free(name);
}
