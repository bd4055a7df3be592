#include "config.h"

#include "testbench/commands/capture/capture-benchmark.h"

#include "testbench/commands/capture/capture.h"
#include "testbench/commands/common/options.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/rng.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDER "captured"
#define RATE_FILE "rate"
#define LAUNCHES_A_SECOND 50000 /* roughly, to size a round */
#define LARGE_ELEMENTS (16 << 20)
#define LARGE_LAUNCHES 7
#define LARGE_CONTENTS (LARGE_LAUNCHES + 1)
#define SMALL_ELEMENTS 64
#define SMALL_LAUNCHES 10000
#define OPEN_FOLDERS 8

struct subject {
	char *words[6];
};

static struct subject subject_new(size_t elements, size_t launches)
{
	return (struct subject){{install_path_self(), xstrdup("bench-subject"),
				 text_format("%zu", elements), text_format("%zu", launches),
				 xstrdup(RATE_FILE)}};
}

/* It writes its rate only if its results were right. */
static double subject_finish(struct subject *subject, struct result *result)
{
	char *text = file_read(RATE_FILE, BUFSIZ, NULL);
	double rate = text ? strtod(text, NULL) : 0;

	if (rate <= 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: the program to be captured failed",
				   result->name);
	result->runs++;
	unlink(RATE_FILE);
	for (char **word = subject->words; *word; word++)
		free(*word);
	free(text);
	return result->trouble ? 0 : rate;
}

/* Captures launches from @p first on. @return the vectors written; if @p confirming, that passed */
static size_t capture_subject(const struct subject *subject, uint64_t first,
			      const struct campaign *confirming, struct result *result)
{
	struct capture capture = {
		FOLDER, subject->words, .confirming = confirming,
		.settings = {.first = first, .last = UINT64_MAX, .max_bytes = INT64_MAX}};
	struct report *report = report_new("capture", 0, false);
	size_t vectors = 0;

	capture_run(&capture, report);
	for (size_t i = 0; i < report_count(report); i++) {
		const struct result *part = report_get(report, i);

		vectors += part->file &&
			   (!confirming || report_get_result_verdict(report, part) == VERDICT_PASS);
		if (part->trouble == TROUBLE_MACHINE)
			result_set_trouble(result, TROUBLE_MACHINE, "%s",
					   part->findings.items[0].message);
	}
	report_free(report);
	return vectors;
}

static size_t launches_for(double seconds)
{
	return 1 + (size_t)(seconds * LAUNCHES_A_SECOND);
}

static double not_selected(void *context, double seconds, struct result *result)
{
	struct subject subject = subject_new(1, launches_for(seconds));

	(void)context;
	capture_subject(&subject, UINT64_MAX, NULL, result);
	file_remove_tree(FOLDER);
	return subject_finish(&subject, result);
}

static double without_layer(void *context, double seconds, struct result *result)
{
	struct subject subject = subject_new(1, launches_for(seconds));
	pid_t pid = child_start(&(struct child_setup){.argv = subject.words});

	(void)context;
	if (pid > 0)
		child_reap(pid);
	return subject_finish(&subject, result);
}

bool bench_capture_idle(const struct bench *bench, struct comparison *out, struct result *result)
{
	const struct side subject = {"not selected", not_selected, NULL},
			  baseline = {"without the layer", without_layer, NULL};

	if (!bench_compare(bench, &subject, &baseline, out, result))
		return false;
	out->work = text_format(
		"enqueues, by their thread's CPU time; one that is not selected takes %+.2f microseconds",
		1e6 / out->subject.median - 1e6 / out->baseline.median);
	return true;
}

static int sync_file(const char *path, const struct stat *status, int kind)
{
	int fd = kind == FTW_F ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	(void)status;
	if (fd < 0)
		return kind == FTW_F ? -1 : 0;
	return fsync(fd) | close(fd);
}

/* Both sides end when their files are on the disk. */
static double finish_writing(size_t elements, uint64_t start, struct result *result)
{
	if (ftw(FOLDER, sync_file, OPEN_FOLDERS) != 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", result->name,
				   strerror(errno));

	double seconds = clock_seconds_since(start);

	file_remove_tree(FOLDER);
	return result->trouble ? 0
			       : (double)(LARGE_CONTENTS * elements * sizeof(int)) / 1e6 / seconds;
}

static double captured(void *context, double seconds, struct result *result)
{
	size_t elements = *(const size_t *)context;
	struct subject subject = subject_new(elements, LARGE_LAUNCHES);
	uint64_t start = clock_now();

	(void)seconds;
	if (capture_subject(&subject, 1, NULL, result) != LARGE_LAUNCHES && !result->trouble)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: not every launch was captured",
				   result->name);
	subject_finish(&subject, result);
	return finish_writing(elements, start, result);
}

static int write_plainly(const void *data, size_t size)
{
	int fd = file_make_dirs(FOLDER) < 0
			 ? -1
			 : open(FOLDER "/plain", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	int rc = fd < 0 ? -1 : 0;

	for (size_t i = 0; rc == 0 && i < LARGE_CONTENTS; i++)
		rc = file_write_all(fd, data, size);
	return fd < 0 || close(fd) < 0 ? -1 : rc;
}

static double written(void *context, double seconds, struct result *result)
{
	size_t elements = *(const size_t *)context;
	uint32_t *data = xcalloc(elements, sizeof(*data));
	struct rng rng = {elements};

	(void)seconds;
	for (size_t i = 0; i < elements; i++)
		data[i] = (uint32_t)rng_next(&rng);

	uint64_t start = clock_now();

	if (write_plainly(data, elements * sizeof(*data)) < 0)
		result_set_trouble(result, TROUBLE_MACHINE, "%s: %s", result->name,
				   strerror(errno));

	double rate = finish_writing(elements, start, result);

	free(data);
	return rate;
}

bool bench_capture_write(const struct bench *bench, struct comparison *out, struct result *result)
{
	size_t elements = bench->settings->size ? bench->settings->size : LARGE_ELEMENTS;
	const struct side subject = {"capture", captured, &elements},
			  baseline = {"plain writes", written, &elements};

	out->work = text_format(
		"%d contents of %zu elements, from the program's start until they are on disk",
		LARGE_CONTENTS, elements);
	return bench_compare(bench, &subject, &baseline, out, result);
}

static double capture_small(void *confirming, double seconds, struct result *result)
{
	struct subject subject = subject_new(SMALL_ELEMENTS, SMALL_LAUNCHES);
	uint64_t start = clock_now();

	if (capture_subject(&subject, 1, confirming, result) != SMALL_LAUNCHES && !result->trouble)
		result_set_trouble(result, TROUBLE_MACHINE,
				   "%s: not every launch gave a sound vector", result->name);
	seconds = clock_seconds_since(start);
	file_remove_tree(FOLDER);
	return subject_finish(&subject, result) > 0 ? SMALL_LAUNCHES / seconds : 0;
}

bool bench_capture_small(const struct bench *bench, struct comparison *out, struct result *result)
{
	struct campaign confirming = {.settings = bench->settings->rig, .threads = DEFAULT_THREADS};
	const struct side subject = {"confirmed", capture_small, &confirming},
			  baseline = {"--no-confirm", capture_small, NULL};

	out->work = text_format("whole captures of %d launches of %d elements", SMALL_LAUNCHES,
				SMALL_ELEMENTS);
	return bench_compare_cold(bench, &subject, &baseline, out, result);
}
