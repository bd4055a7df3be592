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

void instrument_arm(void)
{
	layer->arm(run);
}

void instrument_disarm(void)
{
	layer->disarm(run);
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

void instrument_begin_call(const struct moment *moment)
{
	struct step *step = moment->step;

	if (run->has_faults) {
		step->faults_before = step->faults_after = run->faults.firings;
		run->faults.phase = step->kind;
	}
	if (moment->n_loans)
		layer->hostile->begin_arrays(moment->loans, moment->n_loans);
	if (run->has_schedule)
		layer->scheduler->pass(step->kind == STEP_INIT	     ? "the set-up"
				       : step->kind == STEP_SHUTDOWN ? "the shutdown"
								     : "a request");
}

void instrument_end_call(const struct moment *moment)
{
	const struct race_exemption *exemption = &run->race_exemption;

	if (moment->object && exemption->size)
		layer->races->exempt((const char *)moment->object + exemption->offset,
				     exemption->size);
	if (moment->n_loans)
		layer->hostile->end_arrays(moment->step->status);
	if (run->has_faults) {
		moment->step->faults_after = run->faults.firings;
		run->faults.streak = 0;
	}
}

void instrument_drain(void)
{
	if (run->has_schedule)
		layer->scheduler->drain();
	layer->hostile->drain();
}
