/* The manual's self-checking program. It exits with 2 after an honest failure, 1 for wrong data. */
#include <clrig.h>

static const char source[] =
	"kernel void filter(global int *x, int a, int b, int c, global int *status)"
	"{ *x = a + b + c; *status = 0; }";

static int plan(struct clrig_job *job)
{
	static const int term = 5;
	const struct clrig_buffer buffer = {.size = sizeof(int)};
	const struct clrig_arg value = {CLRIG_ARG_VALUE, .value = &term, .size = sizeof(term)};
	const struct clrig_arg args[] = {{CLRIG_ARG_BUFFER, .buffer = 0},
					 value,
					 value,
					 value,
					 {CLRIG_ARG_BUFFER, .buffer = 1}};
	const struct clrig_step step = {.launch = {"filter", 1, {1}, .args = args, .n_args = 5}};

	for (int i = 0; i < 2; i++) {
		if (clrig_job_add_buffer(job, &buffer))
			return -1;
	}
	return clrig_job_add_step(job, &step) || clrig_job_set_status_word(job, 1, 100);
}

int main(void)
{
	struct clrig_device *device = NULL;
	struct clrig_program *program = NULL;
	struct clrig_job *job = NULL;
	struct clrig_run *run = NULL;
	int x = 0;
	bool failed = clrig_device_open(NULL, &device) || clrig_program_new(device, &program) ||
		      clrig_program_add_source(program, source, NULL) ||
		      clrig_program_build(program, NULL) || clrig_job_new(&job) || plan(job) ||
		      clrig_run_new(program, job, &run) || clrig_run_bind(run, 0, NULL, &x) ||
		      clrig_run_execute(run);

	clrig_run_free(run);
	clrig_job_free(job);
	clrig_program_free(program);
	clrig_device_free(device);
	return failed ? 2 : x != 15;
}
