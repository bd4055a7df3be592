#include "config.h"

#include "testbench/supervisor/worker-process.h"

#include "testbench/report/report.h"
#include "testbench/worker/service.h"
#include "util/child.h"
#include "util/clock.h"
#include "util/interrupt.h"
#include "util/process-info.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define TAIL_BYTES 1500
#define READ_BYTES 65536

struct worker {
	pid_t first_pid;
	pid_t pid;			    /* 0 once it has been reaped */
	int channel, output, worker_shm_fd; /* the first two are -1 once they have ended */
	struct worker_shm *worker_shm;
	bool show_output;
	bool is_parent;
	bool (*blames_machine)(const struct worker_shm *worker_shm, void *context);
	void *blame_context;
	char *machine_trouble;
	double waited;
	json_t *run_statistics;
	char *inbox; /* an unfinished line from the channel */
	size_t inbox_size;
	char tail[TAIL_BYTES + 1]; /* the end of what it printed during this request */
	size_t tail_size;
};

static bool starts_in_place;

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void worker_start_in_place(void)
{
	starts_in_place = true;
}

static int map_worker_shm(struct worker *worker)
{
	worker->worker_shm_fd = memfd_create("clrig-worker-shm", MFD_CLOEXEC);
	if (worker->worker_shm_fd < 0 ||
	    ftruncate(worker->worker_shm_fd, sizeof(struct worker_shm)) < 0)
		return -1;

	void *worker_shm = mmap(NULL, sizeof(struct worker_shm), PROT_READ | PROT_WRITE, MAP_SHARED,
				worker->worker_shm_fd, 0);

	if (worker_shm == MAP_FAILED)
		return -1;
	worker->worker_shm = worker_shm;
	return 0;
}

static pid_t start_child(const struct worker *worker, char *const *environment, int channel,
			 int output)
{
	static char *const argv[] = {(char *)"clrig", (char *)"worker", NULL};
	int fds[] = {
		CHILD_DEV_NULL, output,
		output, [WORKER_CHANNEL_FD] = channel, [WORKER_SHM_FD] = worker->worker_shm_fd};
	/* The link still leads to this very program after an upgrade has replaced the file. */
	struct child_setup setup = {.argv = argv,
				    .program = "/proc/self/exe",
				    .settings = environment,
				    .fds = fds,
				    .n_fds = ARRAY_SIZE(fds),
				    .own_group = !worker->is_parent};

	if (!worker->is_parent)
		return child_start(&setup);

	pid_t parent = getpid(), child = child_fork(0);

	if (child <= 0)
		return child ?: parent;
	fds[STDIN_FILENO] = STDIN_FILENO;
	fds[STDOUT_FILENO] = fds[STDERR_FILENO] = STDERR_FILENO;
	/* A debugger finds the program by the path that is executed. */
	setup.program = realpath(setup.program, NULL) ?: setup.program;
	child_exec(&setup);
	perror("cannot start a worker");
	_exit(127);
}

struct worker *worker_start(char *const *environment, bool show_output)
{
	struct worker *worker = xcalloc(1, sizeof(*worker));
	int channel[2] = {-1, -1}, output[2] = {-1, -1};
	pid_t pid = -1;

	worker->is_parent = starts_in_place;
	starts_in_place = false;
	if (map_worker_shm(worker) == 0 && pipe2(output, O_CLOEXEC) == 0 &&
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0)
		pid = start_child(worker, environment, channel[1], output[1]);

	int cause = errno;

	close_fd(&channel[1]);
	close_fd(&output[1]);
	worker->channel = channel[0];
	worker->output = output[0];
	worker->show_output = show_output;
	if (pid < 0) {
		worker_free(worker);
		errno = cause;
		return NULL;
	}
	worker->pid = worker->first_pid = pid;
	return worker;
}

/* @return its wait status */
static int kill_and_reap(struct worker *worker)
{
	if (worker->is_parent)
		return 0;

	int status = child_kill(worker->pid);

	worker->pid = 0;
	return status;
}

void worker_free(struct worker *worker)
{
	if (!worker)
		return;
	if (worker->pid)
		kill_and_reap(worker);
	close_fd(&worker->channel);
	close_fd(&worker->output);
	close_fd(&worker->worker_shm_fd);
	if (worker->worker_shm)
		munmap(worker->worker_shm, sizeof(struct worker_shm));
	json_decref(worker->run_statistics);
	free(worker->machine_trouble);
	free(worker->inbox);
	free(worker);
}

int worker_get_pid(const struct worker *worker)
{
	return worker->first_pid;
}

const struct worker_shm *worker_get_shm(const struct worker *worker)
{
	return worker->worker_shm;
}

void worker_check_symptoms(struct worker *worker,
			   bool (*blames_machine)(const struct worker_shm *worker_shm,
						  void *context),
			   void *context)
{
	worker->blames_machine = blames_machine;
	worker->blame_context = context;
}

const char *worker_get_machine_trouble(const struct worker *worker)
{
	return worker->machine_trouble;
}

double worker_get_waited(const struct worker *worker)
{
	return worker->waited;
}

json_t *worker_get_run_statistics(const struct worker *worker)
{
	return worker->run_statistics;
}

static void read_output(struct worker *worker)
{
	char chunk[READ_BYTES];
	ssize_t got = read(worker->output, chunk, sizeof(chunk));

	if (got <= 0) {
		close_fd(&worker->output);
		return;
	}
	if (worker->show_output)
		fwrite(chunk, 1, (size_t)got, stderr);

	size_t fresh = (size_t)got < TAIL_BYTES ? (size_t)got : TAIL_BYTES;
	size_t kept =
		worker->tail_size < TAIL_BYTES - fresh ? worker->tail_size : TAIL_BYTES - fresh;

	memmove(worker->tail, worker->tail + worker->tail_size - kept, kept);
	memcpy(worker->tail + kept, chunk + got - fresh, fresh);
	worker->tail_size = kept + fresh;
	worker->tail[worker->tail_size] = '\0';
}

/* @return whether the line was the request's last */
static bool deliver(struct worker *worker, const char *line, size_t length,
		    const struct worker_request *request)
{
	json_t *packed = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
	struct worker_notice *notice = message_unpack(&worker_notice_type, packed);
	void *reply = message_unpack(request->reply_type, packed);
	bool is_done = notice && notice->is_done;

	if (is_done)
		worker->run_statistics = json_incref(notice->statistics);
	else if (notice && notice->machine_trouble)
		text_replace(&worker->machine_trouble, "%s", notice->machine_trouble);
	else if (reply)
		request->on_reply(reply, request->context);
	message_free(request->reply_type, reply);
	message_free(&worker_notice_type, notice);
	json_decref(packed);
	return is_done;
}

/* @return whether the request is done */
static bool read_channel(struct worker *worker, const struct worker_request *request)
{
	char *inbox = worker->inbox =
		xreallocarray(worker->inbox, worker->inbox_size + READ_BYTES, 1);
	ssize_t got = read(worker->channel, inbox + worker->inbox_size, READ_BYTES);
	bool done = false;

	if (got <= 0) {
		close_fd(&worker->channel);
		return false;
	}

	char *line = inbox, *end = inbox + worker->inbox_size + got;

	for (char *from = end - got, *stop; (stop = memchr(from, '\n', (size_t)(end - from)));) {
		done |= deliver(worker, line, (size_t)(stop - line), request);
		from = line = stop + 1;
	}
	worker->inbox_size = (size_t)(end - line);
	memmove(inbox, line, worker->inbox_size);
	return done;
}

/* Waits up to @p ms for something to read. @return whether there was any */
static bool listen_for(struct worker *worker, const struct worker_request *request, int ms,
		       bool *done)
{
	struct pollfd fds[] = {{worker->channel, POLLIN, 0}, {worker->output, POLLIN, 0}};

	if (poll(fds, ARRAY_SIZE(fds), ms) <= 0)
		return false;
	if (fds[1].revents)
		read_output(worker);
	if (fds[0].revents)
		*done |= read_channel(worker, request);
	return true;
}

static bool has_ended(const struct worker *worker)
{
	return worker->is_parent ? worker->channel < 0 : child_has_ended(worker->pid);
}

/* Also reads what is left in the pipes. @p kind is ENDING_EXIT if it ended by itself. */
static struct ending end_worker(struct worker *worker, const struct worker_request *request,
				enum ending_kind kind)
{
	int status = kill_and_reap(worker);
	struct ending ending = {kind, WEXITSTATUS(status), .phase = worker->worker_shm->phase,
				.has_harness = request->has_harness};
	bool done = false;

	/* Bounded, since something that left the group may be writing still. */
	for (int i = 0; i < 1000 && listen_for(worker, request, 0, &done); i++)
		;
	if (kind == ENDING_EXIT && worker->worker_shm->lost_thread) {
		ending.code = ENDING_LOST_THREAD;
	} else if (kind == ENDING_EXIT && WIFSIGNALED(status)) {
		ending.kind = ENDING_CRASH;
		ending.code = WTERMSIG(status);
	}
	return ending;
}

static void send_request(struct worker *worker, const struct worker_request *request)
{
	json_t *packed = message_pack(request->type, request->message);
	char *line = must(json_dumps(packed, JSON_COMPACT));
	ssize_t put = 0;

	text_append(&line, "\n");
	/* A failure means that the worker is dead, which the caller is about to see. */
	for (size_t sent = 0, size = strlen(line); put >= 0 && sent < size; sent += (size_t)put)
		put = send(worker->channel, line + sent, size - sent, MSG_NOSIGNAL);
	free(line);
	json_decref(packed);
}

static const char *describe_phase(enum phase phase, bool has_harness)
{
	static const char *const during[][2] = {
		[PHASE_RUN] = {""},
		[PHASE_OPEN] = {" while opening the device"},
		[PHASE_PREPARE] = {" while loading the vector and building its program", ""},
		[PHASE_DRIVER_LOAD] = {" while loading the driver", " while loading the harness"},
		[PHASE_DRIVER_INIT] = {" in init_driver", " in clrig_harness_setup"},
		[PHASE_DRIVER_SHUTDOWN] = {" in shutdown_driver", " in clrig_harness_teardown"},
		[PHASE_CLOSE] = {" while the worker was closing"},
		[PHASE_EXIT] = {" while the worker was closing"},
	};

	/* The shared memory is within reach of a wild write. */
	if ((size_t)phase >= ARRAY_SIZE(during))
		return "";
	return during[phase][has_harness] ?: during[phase][0];
}

static void announce_timeout(const struct worker_shm *worker_shm,
			     const struct worker_request *request)
{
	char *more = request->describe ? request->describe(worker_shm, request->context) : NULL;
	char *text = text_format("nothing has finished for %g second%s%s%.*s%s%s", request->timeout,
				 request->timeout == 1 ? "" : "s",
				 describe_phase(worker_shm->phase, request->has_harness),
				 (int)sizeof(worker_shm->stuck), worker_shm->stuck,
				 more ? "; " : "", more ? more : "");

	report_alert(text);
	free(text);
	free(more);
}

/*
 * The runtime's threads keep a process alive whose first thread has ended. A process that is dying
 * looks the same, but it is busy until it is gone.
 */
static bool has_lost_main_thread(const struct worker *worker, bool is_hang)
{
	return process_has_lost_main_thread(worker->pid) &&
	       (is_hang || !process_is_busy(worker->pid)) && !has_ended(worker);
}

/* @return false if the machine is at fault */
static bool clear_symptom(struct worker *worker)
{
	if (worker->worker_shm->symptom == SYMPTOM_NONE)
		return true;
	if (worker->blames_machine &&
	    worker->blames_machine(worker->worker_shm, worker->blame_context))
		return false;
	worker_shm_tick(worker->worker_shm);
	worker->worker_shm->symptom = SYMPTOM_NONE;
	return true;
}

static struct ending await_end(struct worker *worker, const struct worker_request *request,
			       struct watchdog *watchdog)
{
	struct worker_shm *worker_shm = worker->worker_shm;
	uint64_t start = clock_now(), last_tick = start;
	double stopping = 0;
	bool done = false, is_announced = false;

	for (;;) {
		listen_for(worker, request,
			   worker->channel < 0 ? 1 : (int)(WATCHDOG_TICK_SECONDS * 1000), &done);
		if (done)
			return (struct ending){ENDING_DONE};
		if (has_ended(worker))
			return end_worker(worker, request, ENDING_EXIT);
		if (!clear_symptom(worker))
			return end_worker(worker, request, ENDING_INTERRUPT);

		/* A long gap means that we were suspended, which is not the worker's fault. */
		double elapsed = fmin(clock_seconds_since(last_tick), 1);

		if (elapsed < WATCHDOG_TICK_SECONDS || worker->is_parent)
			continue;
		last_tick = clock_now();

		enum phase phase = worker_shm->compiling > 0 ? PHASE_PREPARE : worker_shm->phase;
		enum hang hang = watchdog_tick(watchdog, worker_shm->progress, phase, elapsed);

		worker->waited = watchdog->stall.seconds;
		if (worker->waited >= request->timeout && !is_announced && !request->is_probe)
			announce_timeout(worker_shm, request);
		is_announced = worker->waited >= request->timeout;
		if (worker->waited > 0 && has_lost_main_thread(worker, hang == HANG_TIMEOUT)) {
			worker_shm->lost_thread = true;
			return end_worker(worker, request, ENDING_EXIT);
		}
		if (hang ||
		    (request->time_limit && clock_seconds_since(start) > request->time_limit)) {
			struct ending ending = end_worker(worker, request, ENDING_HANG);

			ending.hang = hang;
			ending.seconds = watchdog->limit;
			return ending;
		}
		if (interrupt_signal()) {
			worker_shm->stop = true;
			stopping += elapsed;
		}
		if (stopping > request->grace)
			return end_worker(worker, request, ENDING_INTERRUPT);
		if (request->on_tick)
			request->on_tick(worker_shm, request->context);
	}
}

void worker_send(struct worker *worker, const struct worker_request *request)
{
	/* This zeroes it without touching every page. */
	madvise(worker->worker_shm, sizeof(*worker->worker_shm), MADV_REMOVE);
	worker->worker_shm->phase = PHASE_OPEN;
	worker->tail_size = 0;
	json_decref(worker->run_statistics);
	worker->run_statistics = NULL;
	send_request(worker, request);
}

struct ending worker_ask(struct worker *worker, const struct worker_request *request)
{
	struct watchdog watchdog = {.pid = worker->pid,
				    .timeout = request->timeout,
				    .is_short = request->is_short,
				    .close = request->close_watch};

	if (!request->is_sent)
		worker_send(worker, request);

	struct ending ending = await_end(worker, request, &watchdog);

	watchdog_clear(&watchdog);
	return ending;
}

struct finding *worker_explain(const struct worker *worker, struct ending ending, enum blame blame,
			       struct findings *findings)
{
	const char *when = describe_phase(ending.phase, ending.has_harness);
	struct finding *finding;

	if (ending.kind == ENDING_CRASH)
		finding = findings_append_blamed(findings, RULE_CRASH, blame,
						 "the process died of signal %d (%s)%s",
						 ending.code, strsignal(ending.code), when);
	else if (ending.code == ENDING_LOST_THREAD)
		finding = findings_append_blamed(
			findings, RULE_EXIT, blame,
			"a call ended the caller's thread instead of returning%s", when);
	else if (ending.kind == ENDING_EXIT)
		finding = findings_append_blamed(findings, RULE_EXIT, blame,
						 "the process was ended by exit(%d)%s", ending.code,
						 when);
	else
		finding = findings_append_blamed(
			findings, RULE_TIMEOUT, blame, "nothing finished for %g seconds%s%.*s",
			ending.seconds, when, (int)sizeof(worker->worker_shm->stuck),
			worker->worker_shm->stuck);

	if (ending.code == ENDING_LOST_THREAD)
		finding->hint = xstrdup(
			"return an error instead of calling pthread_exit() or cancelling the thread");
	text_append(&finding->message, "%.*s", (int)sizeof(worker->worker_shm->activity),
		    worker->worker_shm->activity);
	if (worker->tail_size) {
		const char *break_at =
			worker->tail_size == TAIL_BYTES ? strchr(worker->tail, '\n') : NULL;

		finding->detail =
			text_format("its last output:\n%s",
				    break_at && break_at[1] ? break_at + 1 : worker->tail);
	}
	return finding;
}
