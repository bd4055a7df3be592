/* The small formats that steer a run: a saved schedule, suppressions and --fault. */
#include "config.h"

#include "tests/fuzz/fuzz.h"

#include "testbench/commands/verify/schedule/schedule-file.h"
#include "testbench/finding/suppressions.h"
#include "testbench/protocol/fault-notation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *write_schedule(const struct saved_schedule *saved)
{
	char *path = schedule_file_write(saved, ".", "copy");

	REQUIRE(path, NULL);
	return path;
}

/* A schedule's file is named for its contents, so equal names mean equal schedules. */
static void check_round_trip(const struct saved_schedule *saved)
{
	struct saved_schedule *copy = xcalloc(1, sizeof(*copy));
	char *first = write_schedule(saved), *error = NULL;

	REQUIRE(schedule_file_read(copy, first, &error) == 0, error);
	unlink(first);

	char *second = write_schedule(copy);

	REQUIRE(strcmp(first, second) == 0, NULL);
	unlink(second);
	free(second);
	free(first);
	free(error);
	free(copy);
}

void fuzz_schedule(char *data, size_t size)
{
	struct saved_schedule *saved = xcalloc(1, sizeof(*saved));
	char *error = NULL;

	fuzz_write("input.schedule", data, size);
	fuzz_accepted = schedule_file_read(saved, "input.schedule", &error) == 0;
	if (fuzz_accepted) {
		free(schedule_describe(&saved->schedule));
		check_round_trip(saved);
	} else {
		REQUIRE(text_starts_with(error, "input.schedule:"), error);
	}
	free(error);
	free(saved);
}

void fuzz_suppressions(char *data, size_t size)
{
	struct findings findings = {0};
	struct report *report = report_new("monitor", 0, false);
	struct finding *finding = findings_append(&findings, RULE_LEAK, "a buffer leaks");
	char *error = NULL;

	fuzz_write("input.supp", data, size);

	struct suppressions *suppressions = suppressions_load("input.supp", &error);

	fuzz_accepted = suppressions;
	REQUIRE(suppressions || text_starts_with(error, "input.supp:"), error);
	finding->where = xstrdup("driver.c:88");
	suppressions_match(suppressions, finding);
	suppressions_report(suppressions, report);
	suppressions_free(suppressions);
	findings_clear(&findings);
	report_free(report);
	free(error);
}

void fuzz_faults(char *data, size_t size)
{
	struct fault_plan plan = {0}, copy = {0};
	char *error = NULL;

	(void)size;
	data[strcspn(data, "\n")] = '\0';
	fault_plan_set_status_arg(&plan, data, &error);
	fuzz_accepted = fault_plan_parse(&plan, data, &error) == 0;
	if (fuzz_accepted) {
		char *text = fault_plan_format(&plan);

		REQUIRE(fault_plan_parse(&copy, text, &error) == 0, error);
		REQUIRE(copy.count == plan.count, text);
		for (size_t i = 0; i < plan.count; i++) {
			char *before = fault_describe(&plan.faults[i]);
			char *after = fault_describe(&copy.faults[i]);

			REQUIRE(strcmp(before, after) == 0, text);
			free(after);
			free(before);
		}
		free(text);
	}
	free(error);
}
