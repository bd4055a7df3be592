#include "config.h"

#include "testbench/supervisor/control-kernel.h"

#include "testbench/supervisor/worker-process.h"
#include "util/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SOURCE "kernel void control(global int *x) { x[0] = 42; }"
#define ANSWER 42
#define MARGIN_BYTES (512 << 10)
#define TIMEOUT_SECONDS 10

/* The request, which says nothing, and each reply. */
static MESSAGE_TYPE(control, MESSAGE_POINTER(control, output));

static bool gives_answer(struct clrig_program *program)
{
	const struct clrig_arg buffer = {.kind = CLRIG_ARG_BUFFER};
	const struct clrig_step step = {
		.kind = CLRIG_STEP_LAUNCH,
		.launch = {.kernel = "control",
			   .dimensions = 1,
			   .global = {1},
			   .args = &buffer,
			   .n_args = 1},
	};
	struct clrig_job *job = NULL;
	struct clrig_run *run = NULL;
	cl_int answer = 0;
	bool ran = clrig_job_new(&job) == 0 &&
		   clrig_job_add_buffer(job, &(struct clrig_buffer){.size = sizeof(answer)}) >= 0 &&
		   clrig_job_add_step(job, &step) >= 0 && clrig_run_new(program, job, &run) == 0 &&
		   clrig_run_bind(run, 0, NULL, &answer) == 0 && clrig_run_execute(run) == 0;

	clrig_run_free(run);
	clrig_job_free(job);
	return ran && answer == ANSWER;
}

static void serve(struct rig *rig, struct worker_shm *worker_shm, const void *request)
{
	struct clrig_program *program = NULL;

	(void)request;
	(void)worker_shm;
	if (clrig_program_new(rig_get_device(rig, 0), &program) == 0 &&
	    clrig_program_add_source(program, SOURCE, NULL) == 0 &&
	    clrig_program_build(program, NULL) == 0) {
		SERVICE_REPLY(control, .reached = CONTROL_BUILT);
		if (gives_answer(program))
			SERVICE_REPLY(control, .reached = CONTROL_RAN);
	} else if (program) {
		SERVICE_REPLY(control, .reached = CONTROL_OPENED,
			      .output = (char *)clrig_program_get_log(program));
	}
	clrig_program_free(program);
}

const struct service control_service = {.request_type = &control_type, .run = serve};

static void on_opened(void *reply, void *context)
{
	const struct rig_description *description = reply;
	struct control *control = context;

	control->reached = description->error ? CONTROL_STARTED : CONTROL_OPENED;
	control->output = xstrdup(description->error);
}

static void on_progress(void *reply, void *context)
{
	const struct control *progress = reply;
	struct control *control = context;

	control->reached = progress->reached;
	control->output = xstrdup(progress->output);
}

static void ask(struct worker *worker, struct worker_request request, struct control *control)
{
	request.timeout = TIMEOUT_SECONDS;
	request.is_probe = true;
	request.context = control;

	struct ending ending = worker_ask(worker, &request);
	struct findings crash = {0};

	if (ending.kind == ENDING_CRASH)
		control->signal = ending.code;
	if (ending.kind != ENDING_DONE) {
		ending.phase = PHASE_RUN; /* the phase only gave it time to compile */

		const struct finding *finding =
			worker_explain(worker, ending, BLAME_UNKNOWN, &crash);

		text_replace(&control->output, "%s\n%s", finding->message,
			     finding->detail ? finding->detail : "");
	}
	findings_clear(&crash);
}

/* The kernel that failed may be larger, so the control has to do with less room than that had. */
static void take_room(const char *folder)
{
	char *path = text_format("%s/margin", folder);
	void *zeros = xcalloc(MARGIN_BYTES, 1);
	int fd =
		file_make_dirs(folder) == 0 ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;

	if (fd >= 0) {
		file_write_all(fd, zeros, MARGIN_BYTES);
		close(fd);
	}
	free(zeros);
	free(path);
}

struct control control_run(const char *device, const char *cache)
{
	char *own_cache = cache ? text_format("%s/clrig-control-%d", cache, getpid()) : NULL;

	if (own_cache)
		take_room(own_cache);

	char *environment[] = {xstrdup(CLRIG_CACHE_VARIABLE "=off"),
			       cache ? text_format("POCL_CACHE_DIR=%s", own_cache) : NULL, NULL};
	char *scratch = file_make_scratch();
	struct worker *worker = scratch ? worker_start(environment, false) : NULL;
	struct control control = {CONTROL_STARTED};

	if (worker)
		ask(worker,
		    (struct worker_request){
			    .type = &rig_request_type,
			    .message = &(struct rig_request){.device = device, .scratch = scratch},
			    .reply_type = &rig_description_type,
			    .on_reply = on_opened},
		    &control);
	if (control.reached == CONTROL_OPENED && !control.output)
		ask(worker,
		    (struct worker_request){.type = &control_type,
					    .message = &control,
					    .reply_type = &control_type,
					    .on_reply = on_progress},
		    &control);
	worker_free(worker);
	if (own_cache)
		file_remove_tree(own_cache);
	if (scratch)
		file_remove_tree(scratch);
	free(scratch);
	free(environment[0]);
	free(environment[1]);
	free(own_cache);
	return control;
}
