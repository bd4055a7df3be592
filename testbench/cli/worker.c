#include "config.h"

#include "testbench/capture/confirm.h"
#include "testbench/cli/verbs.h"
#include "testbench/init/lab.h"
#include "testbench/play/film.h"
#include "testbench/record/observe.h"
#include "testbench/run/batch.h"
#include "testbench/run/control.h"
#include "testbench/stress/service.h"

extern const struct service verify_service;

int verb_worker(int argc, char **argv)
{
	static const struct service *const services[] = {&batch_service,   &stress_service,
							 &verify_service,  &init_service,
							 &control_service, NULL};
	static const struct task *const tasks[] = {&replay_task, &record_task, &confirm_task,
						   &film_task, NULL};

	(void)argc;
	(void)argv;
	batch_offer_tasks(tasks);
	return service_main(services);
}
