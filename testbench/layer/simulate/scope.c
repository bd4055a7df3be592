#include "config.h"

#include "testbench/layer/simulate/scope.h"

#include <stdlib.h>

static struct scope *of_process, *of_process_session;

static struct scope **of_thread(void)
{
	return (struct scope **)&layer_thread()->slot[CLIENT_SIMULATOR];
}

struct scope *scope_current(void)
{
	return *of_thread() ?: of_process_session ?: of_process;
}

static struct scope *scope_new(const struct sim_settings *settings, struct sim_session *session)
{
	struct scope scope = {.settings = *settings, .session = session, .pins = 1};

	return layer_copy(&scope, sizeof(scope));
}

struct scope *scope_pin(struct scope *scope)
{
	scope->pins++;
	return scope;
}

void scope_unpin(struct scope *scope)
{
	if (!scope || --scope->pins)
		return;
	free(scope->kernels);
	free(scope);
}

struct kernel_tally *scope_find_kernel(struct scope *scope, uint64_t key)
{
	for (size_t i = 0; i < scope->n_kernels; i++)
		if (scope->kernels[i].key == key)
			return &scope->kernels[i];

	struct kernel_tally *tally = LAYER_PUSH(scope->kernels, scope->n_kernels);

	tally->key = key;
	return tally;
}

void scope_count(struct scope *scope, const struct sim_counts *counts)
{
	scope->work += counts->work;
	if (scope->session)
		sim_counts_add(&scope->session->counts, counts);
	if (!scope->session || !scope->session->is_warm_up)
		sim_counts_add(&worker_api.block->sim_counts, counts);
}

void scope_set_for_process(const struct sim_settings *settings)
{
	scope_unpin(of_process);
	of_process = settings ? scope_new(settings, NULL) : NULL;
}

static struct scope **place_of(const struct sim_session *session)
{
	return session->is_of_process ? &of_process_session : of_thread();
}

void scope_begin_session(struct sim_session *session)
{
	*place_of(session) = scope_new(&session->settings, session);
}

void scope_end_session(struct sim_session *session)
{
	struct scope **place = place_of(session);

	(*place)->session = NULL;
	scope_unpin(*place);
	*place = NULL;
}
