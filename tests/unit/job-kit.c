#include "config.h"

#include "tests/unit/job-kit.h"

#include "util/file.h"

#include <stdlib.h>

struct clrig_program *kit_build(struct clrig_device *device)
{
	char *text = file_read(suite_source_path("tests/data/driver/kernels.cl"), 1 << 20, NULL);
	struct clrig_program *program;

	ck_assert_ok(clrig_program_new(device, &program));
	ck_assert_ok(clrig_program_add_source(program, text, NULL));
	ck_assert_msg(clrig_program_build(program, NULL) == 0, "%s",
		      clrig_program_get_log(program));
	free(text);
	return program;
}

struct kit kit_open(void)
{
	struct kit kit = {0};

	ck_assert_ok(clrig_device_open(NULL, &kit.device));
	kit.program = kit_build(kit.device);
	kit_restart(&kit);
	return kit;
}

void kit_close(struct kit *kit)
{
	clrig_run_free(kit->run);
	clrig_job_free(kit->job);
	clrig_program_free(kit->program);
	clrig_device_free(kit->device);
	spy_expect_idle();
	ck_assert_int_eq(spy_count_objects(), 0);
}

void kit_restart(struct kit *kit)
{
	clrig_run_free(kit->run);
	kit->run = NULL;
	clrig_job_free(kit->job);
	ck_assert_ok(clrig_job_new(&kit->job));
}

size_t kit_add_buffer(struct kit *kit, struct clrig_buffer buffer)
{
	ck_assert_ok(clrig_job_add_buffer(kit->job, &buffer));
	return clrig_job_count_buffers(kit->job) - 1;
}

size_t kit_add_ints(struct kit *kit, size_t count)
{
	return kit_add_buffer(kit, (struct clrig_buffer){.size = count * sizeof(cl_int)});
}

size_t kit_add_step(struct kit *kit, struct clrig_step step)
{
	ck_assert_ok(clrig_job_add_step(kit->job, &step));
	return clrig_job_count_steps(kit->job) - 1;
}

size_t kit_add_step_after(struct kit *kit, struct clrig_step step, size_t after)
{
	step.after = &after;
	step.n_after = 1;
	return kit_add_step(kit, step);
}

struct clrig_run *kit_prepare(struct kit *kit, int mode)
{
	clrig_run_free(kit->run);
	ck_assert_ok(clrig_run_new(kit->program, kit->job, &kit->run));
	clrig_run_set_queue_mode(kit->run, (enum clrig_queue_mode)(mode % 3));
	clrig_run_set_memory_mode(kit->run, (enum clrig_memory_mode)(mode / 3));
	return kit->run;
}
