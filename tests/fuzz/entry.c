#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct target {
	const char *name;
	void (*run)(char *data, size_t size);
} targets[] = {
	{"vector", fuzz_vector},	 {"piglit", fuzz_piglit},
	{"oclgrind", fuzz_oclgrind},	 {"npy", fuzz_npy},
	{"numbers", fuzz_numbers},	 {"journal", fuzz_journal},
	{"schedule", fuzz_schedule},	 {"suppressions", fuzz_suppressions},
	{"faults", fuzz_faults},	 {"amend", fuzz_amend},
	{"expression", fuzz_expression},
};

static const struct target *target;
bool fuzz_accepted;

void fuzz_fail(const char *file, int line, const char *condition, const char *detail)
{
	fprintf(stderr, "%s:%d: not so: %s\n%s\n", file, line, condition, detail ? detail : "");
	abort();
}

/* Unlike file_write(), it does not wait for the disk. */
void fuzz_write(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, path);
}

/* Slashes stay only in the marks of comments. YAML can also spell one as an escape. */
void fuzz_confine(char *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		bool in_mark = data[i + 1] == '*' || (i && data[i - 1] == '*');

		if (data[i] == '/' && !in_mark)
			data[i] = '_';
		if (strncasecmp(data + i, "\\x2f", 4) == 0)
			data[i + 2] = '5';
		if (strncasecmp(data + i, "002f", 4) == 0)
			data[i + 2] = '5';
	}
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *folder = getenv(FUZZ_FOLDER_VARIABLE);

	(void)argc;
	(void)argv;
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (text_equal(targets[i].name, getenv(FUZZ_TARGET_VARIABLE)))
			target = &targets[i];
	REQUIRE(target, FUZZ_TARGET_VARIABLE " must name a target");
	REQUIRE(folder && chdir(folder) == 0, FUZZ_FOLDER_VARIABLE " must name a folder");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = xcalloc(size + 1, 1);

	memcpy(copy, data, size);
	fuzz_accepted = false;
	target->run(copy, size);
	free(copy);
	return 0;
}
