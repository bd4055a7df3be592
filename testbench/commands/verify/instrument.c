#include "config.h"

#include "testbench/commands/verify/instrument.h"

static const struct worker_api *layer;
static struct run_control *run;

bool instrument_attach(struct worker_api *api, void (*give_up)(void))
{
	if (!api || !api->monitor || !api->activity || !api->hostile || !api->scheduler ||
	    !api->races || !api->clients.faults)
		return false;
	layer = api;
	run = &api->block->run;
	api->give_up = give_up;
	return true;
}

void instrument_begin_thread(const struct step *first, unsigned int threads)
{
	if (!run->has_schedule)
		return;
	if (first->kind == STEP_REQUEST)
		layer->scheduler->join_group(first->thread + 1, first->thread, threads);
	else
		layer->scheduler->join_group(first->kind == STEP_BEFORE ? BEFORE_TASK : AFTER_TASK,
					     0, 1);
}

void instrument_begin_call(const struct library_call *call)
{
	struct step *step = call->step;

	if (run->has_faults) {
		step->faults_before = step->faults_after = run->faults.firings;
		run->faults.phase = step->kind;
	}
	if (call->n_arrays)
		layer->hostile->begin_arrays(call->arrays, call->n_arrays);
	if (run->has_schedule)
		layer->scheduler->pass(step->kind == STEP_INIT	     ? "the set-up"
				       : step->kind == STEP_SHUTDOWN ? "the shutdown"
								     : "a request");
}

void instrument_end_call(const struct library_call *call)
{
	const struct race_exemption *exemption = &run->race_exemption;

	if (call->object && exemption->size)
		layer->races->exempt((const char *)call->object + exemption->offset,
				     exemption->size);
	if (call->n_arrays)
		layer->hostile->end_arrays(call->step->status);
	if (run->has_faults) {
		call->step->faults_after = run->faults.firings;
		run->faults.streak = 0;
	}
}

void instrument_drain(void)
{
	if (run->has_schedule)
		layer->scheduler->drain();
	layer->hostile->drain();
}
