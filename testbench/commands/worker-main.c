#include "config.h"

#include "testbench/commands/capture/confirm.h"
#include "testbench/commands/init/trial-runner.h"
#include "testbench/commands/mutate/mutant-service.h"
#include "testbench/commands/mutate/survey-task.h"
#include "testbench/commands/record/observe.h"
#include "testbench/commands/show/animation-frames.h"
#include "testbench/commands/stress/stress-service.h"
#include "testbench/commands/verbs.h"
#include "testbench/commands/verify/worker/verify-service.h"
#include "testbench/model/file-model.h"
#include "testbench/supervisor/builders.h"
#include "testbench/supervisor/control-kernel.h"
#include "testbench/worker/batch.h"
#include "testbench/worker/sim-task.h"

int verb_worker(int argc, char **argv)
{
	static const struct service *const services[] = {&batch_service,
							 &stress_service,
							 &verify_service,
							 &init_service,
							 &control_service,
							 &mutant_service,
							 NULL};
	static const struct task *const tasks[] = {&replay_task, &record_task, &confirm_task,
						   &frames_task, &sim_task,    &sim_unrecorded_task,
						   &survey_task, NULL};

	(void)argc;
	(void)argv;
	batch_set_up(tasks, builders_precompile);
	return service_main(services);
}

/* clrig file-model [DEVICE] FOLDER */
int verb_file_model(int argc, char **argv)
{
	return argc < 2 ? EXIT_BAD_INPUT
			: file_model_serve(argv[argc - 1], argc > 2 ? argv[1] : NULL);
}
