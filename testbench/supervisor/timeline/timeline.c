#include "config.h"

#include "testbench/supervisor/timeline/timeline.h"

#include "testbench/protocol/journal-format.h"
#include "testbench/supervisor/timeline/histogram.h"
#include "testbench/supervisor/timeline/timeline-json.h"
#include "util/clock.h"
#include "util/file.h"

#define SCENARIO_SLOTS 4096
#define MAX_ATTACHED 32

static struct tape *tape;
static uint64_t scenario; /* or 0 */
static size_t n_attached;

/* Memory with no file behind it needs no cleaning up, and cannot fill a disk. */
int timeline_start(void)
{
	const uint64_t head[] = {TAPE_MAGIC, TAPE_SLOTS - 1};
	int fd = memfd_create("clrig-tape", MFD_CLOEXEC);

	if (fd < 0 || file_write_all(fd, head, sizeof(head)) < 0 ||
	    ftruncate(fd, sizeof(struct tape)) < 0)
		return -1;

	char *path = text_format("/proc/%d/fd/%d", getpid(), fd);

	setenv(TAPE_VARIABLE, path, true);
	free(path);
	tape = tape_open();
	return tape ? 0 : -1;
}

bool timeline_is_on(void)
{
	return tape != NULL;
}

void timeline_begin_scenario(uint64_t id)
{
	if (!tape)
		return;
	scenario = id;
	tape->mask = SCENARIO_SLOTS - 1;
	tape_rewind(tape);
}

void timeline_note_death(int pid)
{
	if (!tape)
		return;

	bool is_first_failure = !tape->last;
	uint64_t now = clock_now();

	for (size_t i = 0; i < tape_count_slots(tape); i++) {
		struct tape_span *span = &tape->slots[i];

		if (!tape_holds(tape, span) || span->end || (pid && span->pid != pid))
			continue;
		span->end = now;
		tape_flag(tape, span, SPAN_UNFINISHED);
		if (is_first_failure && span->kind != SPAN_PENDING)
			tape_flag(tape, span, SPAN_FAILED);
	}
	tape_flag(tape, NULL, SPAN_FAILED);
}

void timeline_stop_if_failed(void)
{
	if (tape && tape->last > tape->head && tape->head)
		tape->last = tape->head;
}

json_t *timeline_take(const char *journals, bool marked)
{
	return tape ? transcript_make(tape, journals, marked) : NULL;
}

void timeline_attach(struct finding *finding, uint64_t id, const char *journals)
{
	if (tape && id == scenario && n_attached++ < MAX_ATTACHED)
		finding_set_exhibit(finding, "timeline", timeline_take(journals, true));
}

void timeline_report(struct report *report, const char *journals)
{
	if (!tape)
		return;

	bool marked = report_get_exit_status(report) != EXIT_PASSED;
	json_t *timeline = scenario ? NULL : timeline_take(journals, marked);

	if (timeline)
		report_set_section(report, "timelines", json_pack("[o]", timeline), NULL);
	histogram_report(&tape->latency, report);
}
