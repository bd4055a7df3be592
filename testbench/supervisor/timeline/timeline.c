#include "config.h"

#include "testbench/supervisor/timeline/timeline.h"

#include "testbench/protocol/journal-format.h"
#include "testbench/supervisor/timeline/histogram.h"
#include "testbench/supervisor/timeline/timeline-json.h"
#include "util/clock.h"
#include "util/file.h"

#define SCENARIO_SLOTS 4096
#define MAX_ATTACHED 32

static struct timeline_ring *ring;
static uint64_t scenario; /* or 0 */
static size_t n_attached;

/* Memory with no file behind it needs no cleaning up, and cannot fill a disk. */
int timeline_start(void)
{
	const uint64_t head[] = {TIMELINE_RING_MAGIC, TIMELINE_RING_SLOTS - 1};
	int fd = memfd_create("clrig-timeline", MFD_CLOEXEC);

	if (fd < 0 || file_write_all(fd, head, sizeof(head)) < 0 ||
	    ftruncate(fd, sizeof(struct timeline_ring)) < 0)
		return -1;

	char *path = text_format("/proc/%d/fd/%d", getpid(), fd);

	setenv(TIMELINE_RING_VARIABLE, path, true);
	free(path);
	ring = timeline_ring_open();
	return ring ? 0 : -1;
}

bool timeline_is_on(void)
{
	return ring != NULL;
}

void timeline_begin_scenario(uint64_t id)
{
	if (!ring)
		return;
	scenario = id;
	ring->mask = SCENARIO_SLOTS - 1;
	timeline_ring_rewind(ring);
}

void timeline_note_crash(int pid)
{
	if (!ring)
		return;

	bool is_first_failure = !ring->last;
	uint64_t now = clock_now();

	for (size_t i = 0; i < timeline_ring_count_slots(ring); i++) {
		struct timeline_ring_span *span = &ring->slots[i];

		if (!timeline_ring_holds(ring, span) || span->end || (pid && span->pid != pid))
			continue;
		span->end = now;
		timeline_ring_flag(ring, span, SPAN_UNFINISHED);
		if (is_first_failure && span->kind != SPAN_PENDING)
			timeline_ring_flag(ring, span, SPAN_FAILED);
	}
	timeline_ring_flag(ring, NULL, SPAN_FAILED);
}

void timeline_stop_if_failed(void)
{
	if (ring && ring->last > ring->head && ring->head)
		ring->last = ring->head;
}

json_t *timeline_take(const char *journals, bool marked)
{
	return ring ? timeline_to_json(ring, journals, marked) : NULL;
}

void timeline_attach(struct finding *finding, uint64_t id, const char *journals)
{
	if (ring && id == scenario && n_attached++ < MAX_ATTACHED)
		finding_attach(finding, "timeline", timeline_take(journals, true));
}

void timeline_report(struct report *report, const char *journals)
{
	if (!ring)
		return;

	bool marked = report_get_exit_status(report) != EXIT_PASSED;
	json_t *timeline = scenario ? NULL : timeline_take(journals, marked);

	if (timeline)
		report_set_section(report, "timelines", json_pack("[o]", timeline), NULL);
	histogram_report(&ring->latency, report);
}
