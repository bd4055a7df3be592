/* Runs a target without libFuzzer: on each file, whole and cut short, and tells which it took. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "util/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define CUTS 7

int main(int argc, char **argv)
{
	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 1; i < argc; i++) {
		size_t size;
		char *data = file_read(argv[i], INT_MAX, &size);

		REQUIRE(data, argv[i]);
		for (size_t cut = 0; cut <= CUTS; cut++)
			LLVMFuzzerTestOneInput((uint8_t *)data, size * cut / CUTS);
		printf("%s %s\n", fuzz_accepted ? "accepted" : "refused", argv[i]);
		free(data);
	}
	return EXIT_SUCCESS;
}
