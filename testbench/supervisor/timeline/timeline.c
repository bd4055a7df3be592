#include "config.h"

#include "testbench/supervisor/timeline/timeline.h"

#include "testbench/protocol/journal-format.h"
#include "testbench/supervisor/timeline/histogram.h"
#include "testbench/supervisor/timeline/timeline-json.h"
#include "util/clock.h"
#include "util/file.h"

#define SCENARIO_SLOTS 4096
#define MAX_ATTACHED 32

static struct timeline_ring *timeline_ring;
static uint64_t scenario; /* or 0 */
static size_t n_attached;

/* Memory with no file behind it needs no cleaning up, and cannot fill a disk. */
int timeline_start(void)
{
	const uint64_t head[] = {TIMELINE_RING_MAGIC, TIMELINE_RING_SLOTS - 1};
	int fd = memfd_create("clrig-tape", MFD_CLOEXEC);

	if (fd < 0 || file_write_all(fd, head, sizeof(head)) < 0 ||
	    ftruncate(fd, sizeof(struct timeline_ring)) < 0)
		return -1;

	char *path = text_format("/proc/%d/fd/%d", getpid(), fd);

	setenv(TIMELINE_RING_VARIABLE, path, true);
	free(path);
	timeline_ring = timeline_ring_open();
	return timeline_ring ? 0 : -1;
}

bool timeline_is_on(void)
{
	return timeline_ring != NULL;
}

void timeline_begin_scenario(uint64_t id)
{
	if (!timeline_ring)
		return;
	scenario = id;
	timeline_ring->mask = SCENARIO_SLOTS - 1;
	timeline_ring_rewind(timeline_ring);
}

void timeline_note_death(int pid)
{
	if (!timeline_ring)
		return;

	bool is_first_failure = !timeline_ring->last;
	uint64_t now = clock_now();

	for (size_t i = 0; i < timeline_ring_count_slots(timeline_ring); i++) {
		struct timeline_ring_span *span = &timeline_ring->slots[i];

		if (!timeline_ring_holds(timeline_ring, span) || span->end ||
		    (pid && span->pid != pid))
			continue;
		span->end = now;
		timeline_ring_flag(timeline_ring, span, SPAN_UNFINISHED);
		if (is_first_failure && span->kind != SPAN_PENDING)
			timeline_ring_flag(timeline_ring, span, SPAN_FAILED);
	}
	timeline_ring_flag(timeline_ring, NULL, SPAN_FAILED);
}

void timeline_stop_if_failed(void)
{
	if (timeline_ring && timeline_ring->last > timeline_ring->head && timeline_ring->head)
		timeline_ring->last = timeline_ring->head;
}

json_t *timeline_take(const char *journals, bool marked)
{
	return timeline_ring ? transcript_make(timeline_ring, journals, marked) : NULL;
}

void timeline_attach(struct finding *finding, uint64_t id, const char *journals)
{
	if (timeline_ring && id == scenario && n_attached++ < MAX_ATTACHED)
		finding_attach(finding, "timeline", timeline_take(journals, true));
}

void timeline_report(struct report *report, const char *journals)
{
	if (!timeline_ring)
		return;

	bool marked = report_get_exit_status(report) != EXIT_PASSED;
	json_t *timeline = scenario ? NULL : timeline_take(journals, marked);

	if (timeline)
		report_set_section(report, "timelines", json_pack("[o]", timeline), NULL);
	histogram_report(&timeline_ring->latency, report);
}
