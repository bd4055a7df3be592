#include "config.h"

#include "testbench/worker/service.h"

#include "testbench/report/report.h"
#include "testbench/worker/own-signal.h"
#include "testbench/worker/run-statistics.h"
#include "testbench/worker/symptom.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define WORKER_SHM_GUARD_BYTES ((size_t)64 << 20)

MESSAGE_TYPE(worker_notice, MESSAGE_POINTER(worker_notice, statistics),
	     MESSAGE_POINTER(worker_notice, machine_trouble));
MESSAGE_TYPE(close_message, MESSAGE_POINTER(close_message, findings));

static struct worker_shm *own_worker_shm;
static bool is_forked;

static void note_fork(void)
{
	is_forked = true;
}

void service_after_call(void)
{
	if (is_forked)
		_exit(EXIT_PASSED);
	pthread_testcancel();
}

void service_reply(const struct message_type *type, const void *reply)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	json_t *message = message_pack(type, reply);
	char *line = must(json_dumps(message, JSON_COMPACT));

	json_decref(message);
	text_append(&line, "\n");
	pthread_mutex_lock(&lock);
	if (file_write_all(WORKER_CHANNEL_FD, line, strlen(line)) < 0)
		_exit(EXIT_MACHINE);
	pthread_mutex_unlock(&lock);
	free(line);
}

static json_t *receive(FILE *channel)
{
	char *line = NULL;
	size_t capacity;
	json_t *request = getline(&line, &capacity, channel) < 0 ? NULL : json_loads(line, 0, NULL);

	free(line);
	return request;
}

static struct rig *open_rig(struct worker_shm *worker_shm, const json_t *packed)
{
	struct rig_request *request = message_unpack(&rig_request_type, packed);
	struct rig_description *description = xcalloc(1, sizeof(*description));
	struct rig *rig = request ? rig_open(request, worker_shm, description) : NULL;

	service_reply(&rig_description_type, description);
	message_free(&rig_description_type, description);
	message_free(&rig_request_type, request);
	return rig;
}

static void close_rig(struct rig *rig, const struct service *const *services)
{
	struct findings findings = {0};

	rig_stop_driver(rig, &findings);
	SERVICE_REPLY(close_message, .findings = findings);
	findings_clear(&findings);
	for (; *services; services++) {
		if ((*services)->finish)
			(*services)->finish();
	}
	rig_free(rig);
}

/* @return false if no service takes that request */
static bool serve(const struct service *const *services, struct rig *rig, const json_t *packed)
{
	for (; *services; services++) {
		void *request = message_unpack((*services)->request_type, packed);

		if (request) {
			(*services)->run(rig, own_worker_shm, request);
			message_free((*services)->request_type, request);
			return true;
		}
	}
	return false;
}

/* Between guards, so that a driver that overruns its own memory cannot run on into it. */
static struct worker_shm *map_worker_shm(void)
{
	char *area = mmap(NULL, sizeof(struct worker_shm) + 2 * WORKER_SHM_GUARD_BYTES, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (area == MAP_FAILED)
		return MAP_FAILED;
	return mmap(area + WORKER_SHM_GUARD_BYTES, sizeof(struct worker_shm),
		    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, WORKER_SHM_FD, 0);
}

int service_main(const struct service *const *services)
{
	struct worker_shm *worker_shm = map_worker_shm();
	FILE *channel = worker_shm == MAP_FAILED ? NULL : fdopen(WORKER_CHANNEL_FD, "r");

	if (!channel && errno == ENOMEM)
		must(NULL);
	if (!channel) {
		fputs("clrig: only clrig itself starts workers\n", stderr);
		return EXIT_BAD_INPUT;
	}
	own_worker_shm = worker_shm;
	pthread_atfork(NULL, NULL, note_fork);
	symptom_start(worker_shm);
	prctl(PR_SET_NAME, "clrig-worker");
	close(WORKER_SHM_FD);
	fcntl(WORKER_CHANNEL_FD, F_SETFD, FD_CLOEXEC);
	setvbuf(stdout, NULL, _IOLBF, 0); /* what a driver prints survives its crash */
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a crash is routine here */

	json_t *request = receive(channel);
	struct rig *rig = request ? open_rig(worker_shm, request) : NULL;

	own_signal_start(worker_shm);
	do {
		json_t *statistics = run_statistics_take();

		SERVICE_REPLY(worker_notice, .is_done = true, .statistics = statistics);
		json_decref(statistics);
		json_decref(request);
		request = receive(channel);
	} while (rig && serve(services, rig, request));
	json_decref(request);
	worker_shm_enter(worker_shm, PHASE_CLOSE);
	if (rig)
		close_rig(rig, services);
	worker_shm_enter(worker_shm, PHASE_EXIT);
	return EXIT_PASSED;
}
