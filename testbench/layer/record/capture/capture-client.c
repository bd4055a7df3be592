/*
 * The capture client. A selected launch is held by the engine, so that its memory is read when it
 * runs, with all that it depends on ended and no other held command under way.
 */
#include "config.h"

#include "testbench/layer/core/client.h"

#include "testbench/layer/core/command-buffer.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/build-record.h"
#include "testbench/layer/record/capture/chain-edges.h"
#include "testbench/layer/record/capture/describe-command.h"
#include "testbench/layer/record/capture/selection.h"
#include "testbench/layer/record/capture/snapshot.h"
#include "testbench/layer/record/capture/undefined.h"

#include <stdlib.h>

#define LAUNCH_NS UINT64_C(1000000000)

/* In the slot of a selected launch, and of every command within a chain. */
struct tracked {
	bool is_step;
	struct step step;
	struct edges waits;
};

static struct client client;

static bool start(void)
{
	if (!worker_api.clients.capture)
		return false;
	capture_control = &worker_api.block->capture;
	store_start(capture_control->folder);
	client.wants_engine = !capture_control->settings.calls;
	command_buffers_are_expanded |= client.wants_engine;
	engine_settings.launch_ns = LAUNCH_NS;
	return true;
}

static struct tracked *track(struct command *command)
{
	void **slot = &command->slot[CLIENT_CAPTURE];

	if (!*slot)
		*slot = layer_alloc(sizeof(struct tracked));
	return *slot;
}

/* NULL unless the command is a step that has yet to end. */
static struct step *open_step(const struct command *command)
{
	struct tracked *tracked = command ? command->slot[CLIENT_CAPTURE] : NULL;

	return tracked && tracked->is_step && !tracked->step.ended ? &tracked->step : NULL;
}

static void end(struct step *step, cl_int status)
{
	step->record.status = status;
	step->ended = true;
	step_journal(step, CAPTURE_ENDED);
	step_clear(step);
}

/* Adds the steps that waiting for @p command means waiting for. */
static void add_meaning(struct edges *into, const struct command *command)
{
	const struct tracked *tracked = command ? command->slot[CLIENT_CAPTURE] : NULL;

	if (tracked && tracked->is_step)
		edges_add(into, command->serial);
	if (tracked && (!tracked->is_step || tracked->step.refusal))
		edges_merge(into, &tracked->waits);
}

static void link_into_chain(struct command *command)
{
	struct tracked *tracked = track(command);
	struct edges meaning = {0};

	if (command->flaw)
		return;
	edges_from_queue(&tracked->waits, command);
	for (size_t i = 0; i < command->n_wait; i++)
		add_meaning(&tracked->waits, command->wait[i]->command);
	tracked->step.edges = tracked->waits.serials;
	tracked->step.record.n_edges = tracked->waits.count;
	add_meaning(&meaning, command);
	edges_enqueue(command, &meaning);
	free(meaning.serials);
}

static void admit(struct command *command)
{
	struct tracked *tracked = track(command);
	struct step *step = &tracked->step;
	const char *reason = NULL;

	step->record.serial = command->serial;
	step->record.thread = command->thread;
	if (selection_admit(step_count_bytes(step), &reason) == ADMIT_COUNT)
		return;
	step_refuse(step, reason);
	tracked->is_step = true;
	command->hold |= !step->refusal;
	step_journal(step, CAPTURE_ENQUEUED);
}

/* @return whether it is selected. */
static bool consider_launch(struct command *command)
{
	const struct kernel *kernel = command->launch.kernel;
	uint64_t number = selection_number();

	if (!number || !selection_has_kernel(kernel ? kernel->name : "") ||
	    !selection_has_launch_shape(command))
		return false;

	struct step *step = &track(command)->step;

	capture_control->selected++;
	step->record.number = number;
	describe_launch(step, command);
	admit(command);
	return true;
}

/* On another queue, a transfer could otherwise land between a launch and its snapshots. */
static bool may_disturb(const struct command *command)
{
	return command->kind == COMMAND_WRITE || command->kind == COMMAND_COPY ||
	       command->kind == COMMAND_FILL;
}

static void on_command(struct command *command)
{
	bool in_chain = selection_in_chain();

	if (!client.wants_engine)
		return;
	if (command->kind == COMMAND_LAUNCH)
		in_chain |= consider_launch(command) && capture_control->settings.chain;
	else if (in_chain && describe_transfer(&track(command)->step, command))
		admit(command);
	if (may_disturb(command) && selection_is_open())
		command->hold = true;
	if (in_chain)
		link_into_chain(command);
	if (!open_step(command) || !command->hold)
		undefined_note_writes(command);
}

static void before(struct command *command)
{
	struct step *step = open_step(command);

	if (!step)
		return;
	describe_fully(step, command);
	snapshot_add_targets(step, command);
	snapshot_take(step, command->queue, MOMENT_BEFORE);
	undefined_note_writes(command);
	step_journal(step, CAPTURE_STARTED);
}

static void after(struct command *command, cl_int status)
{
	struct step *step = open_step(command);

	if (!step)
		return;
	if (status == CL_COMPLETE)
		snapshot_take(step, command->queue, MOMENT_AFTER);
	else if (command->refused)
		describe_fully(step, command);
	else
		step_refuse(step, "it was terminated");
	end(step, status);
}

static void leave_build(const struct call *call, struct program *program)
{
	if (call->status != CL_SUCCESS)
		capture_control->failed_builds++;
	else if (selection_is_open())
		build_record_note_build(program);
}

/* A step that the engine never took: it was refused, by the runtime or by this client. */
static void leave_enqueue(const struct call *call)
{
	struct step *step = open_step(call->command);

	if (!step || (call->status == CL_SUCCESS && !step->refusal))
		return;
	describe_fully(step, call->command);
	end(step, call->status);
}

static void enter(struct call *call)
{
	if (!client.wants_engine)
		return;
	undefined_enter(call);
	if (call->id == CALL_unknown && call->effects & EFFECT_ENQUEUES && selection_is_open())
		capture_control->unknown_enqueues = true;
}

static void leave(struct call *call)
{
	if (!client.wants_engine)
		return;
	undefined_leave(call);
	if (call->command)
		leave_enqueue(call);
	else if (call->id == CALL_clBuildProgram || call->id == CALL_clCompileProgram)
		leave_build(call, (struct program *)call->subject);
	else if (call->id == CALL_clLinkProgram)
		leave_build(call, object_find(OBJECT_PROGRAM, call->result));
}

static void created(struct object *object)
{
	if ((object->kind == OBJECT_SVM || object->kind == OBJECT_MEM) &&
	    ((struct mem *)object)->address)
		snapshot_note_svm((struct mem *)object);
	if (client.wants_engine && (object->kind == OBJECT_SVM || object->kind == OBJECT_MEM))
		undefined_created((struct mem *)object);
}

static void object_freed(struct object *object)
{
	if (object->kind == OBJECT_PROGRAM)
		build_record_forget((struct program *)object);
	else if (object->kind == OBJECT_QUEUE)
		edges_forget_queue((struct queue *)object);
}

static void command_freed(struct command *command)
{
	struct tracked *tracked = command->slot[CLIENT_CAPTURE];

	if (!tracked)
		return;
	step_clear(&tracked->step);
	free(tracked->waits.serials);
	free(tracked);
}

static struct client client = {
	.id = CLIENT_CAPTURE,
	.name = "capture",
	.start = start,
	.enter = enter,
	.leave = leave,
	.created = created,
	.object_freed = object_freed,
	.command = on_command,
	.command_freed = command_freed,
	.before = before,
	.after = after,
};
LAYER_CLIENT(client);
