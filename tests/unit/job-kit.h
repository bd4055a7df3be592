/* Short ways to write libclrig's jobs in tests. Each asserts that its calls succeed. */
#ifndef UNIT_JOB_KIT_H
#define UNIT_JOB_KIT_H

#include "driver/clrig.h"
#include "tests/unit/spy.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

#define ck_assert_ok(call) ck_assert_int_eq((call), 0)

#define ck_assert_ints(actual, ...)                                                   \
	do {                                                                          \
		const int expected_[] = {__VA_ARGS__};                                \
		for (size_t i_ = 0; i_ < ARRAY_SIZE(expected_); i_++)                 \
			ck_assert_int_eq(((const int *)(actual))[i_], expected_[i_]); \
	} while (0)

#define BUFFER(index) ((struct clrig_arg){CLRIG_ARG_BUFFER, .buffer = (index)})
#define INT(number) \
	((struct clrig_arg){CLRIG_ARG_VALUE, .value = &(cl_int){number}, .size = sizeof(cl_int)})

/* A step that launches @p items work-items, each a group of its own. */
#define LAUNCH(name, items, ...)                                                              \
	((struct clrig_step){.launch = {name,                                                 \
					1,                                                    \
					{items},                                              \
					{1},                                                  \
					.args = (struct clrig_arg[]){__VA_ARGS__},            \
					.n_args = sizeof((struct clrig_arg[]){__VA_ARGS__}) / \
						  sizeof(struct clrig_arg)}})

/* Every pairing of a queue mode with a memory mode has a number below this. */
#define N_MODES 9

/* The default device, data/driver/kernels.cl built for it, and a job. */
struct kit {
	struct clrig_device *device;
	struct clrig_program *program;
	struct clrig_job *job;
	struct clrig_run *run;
};

struct kit kit_open(void);

/* Also asserts that no OpenCL object is left. */
void kit_close(struct kit *kit);

/* Builds data/driver/kernels.cl. */
struct clrig_program *kit_build(struct clrig_device *device);

/* Drops the run, and starts an empty job. */
void kit_restart(struct kit *kit);

/* These add to the job, and give the index. A step follows the steps in @p after. */
size_t kit_add_buffer(struct kit *kit, struct clrig_buffer buffer);
size_t kit_add_ints(struct kit *kit, size_t count);
size_t kit_add_step(struct kit *kit, struct clrig_step step);
size_t kit_add_step_after(struct kit *kit, struct clrig_step step, size_t after);

/* Makes the kit's run anew, in one of N_MODES. */
struct clrig_run *kit_prepare(struct kit *kit, int mode);

#endif
