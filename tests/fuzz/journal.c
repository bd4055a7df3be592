/* A journal, which a program under test may have damaged, read as `monitor` and `capture` do. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/commands/capture/candidate.h"
#include "testbench/finding/finding-record.h"
#include "testbench/protocol/violation-format.h"
#include "util/file.h"

#include <stdlib.h>

#define FOLDER "journals"
#define PATH FOLDER "/1-0" JOURNAL_SUFFIX

static bool read_findings(struct journal *journal, char **error)
{
	struct symbols *symbols = symbols_new();
	struct journal_record record;
	struct findings findings = {0};
	int rc;

	while ((rc = journal_next(journal, &record, error)) > 0) {
		if (record.type == JOURNAL_VIOLATION)
			finding_record_read(&findings, symbols, journal, record,
					    &(struct kernel_files){0});
	}
	findings_clear(&findings);
	symbols_free(symbols);
	return rc == 0;
}

static bool read_launches(bool chain, char **error)
{
	struct report *report = report_new("capture", 0, false);
	struct captured captured = {0};
	struct candidates candidates = {0};
	struct workspace workspace = {.small_blobs = json_object()};
	int rc = captured_read(&captured, &workspace, FOLDER, report, error);

	candidates_make(&candidates, &captured, chain);
	candidates_sort(&candidates);
	candidates_clear(&candidates);
	captured_clear(&captured);
	workspace_close(&workspace);
	report_free(report);
	return rc == 0;
}

/* Keeps the modules' paths within the working directory. A slash's code can be part of a size. */
static void confine_paths(char *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (data[i] == '/' && (unsigned char)data[i + 1] >= ' ')
			data[i] = '_';
}

void fuzz_journal(char *data, size_t size)
{
	char *error = NULL;

	confine_paths(data, size);
	REQUIRE(file_make_dirs(FOLDER) == 0, NULL);
	fuzz_write(PATH, data, size);

	struct journal *journal = journal_open(PATH, &error);

	fuzz_accepted = journal && read_findings(journal, &error);
	fuzz_accepted &= read_launches(size / JOURNAL_ALIGNMENT % 2, &error);
	REQUIRE(fuzz_accepted || error, NULL);
	journal_close(journal);
	free(error);
}
