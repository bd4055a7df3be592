/* Kernel arguments: races between threads, and arguments that are dead or were not set. */
#include "config.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/inject/scheduler/scheduler.h"
#include "util/clock.h"
#include "util/digest.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LOSSES 256
/* Beyond this a size is likely to be wrong, and the runtime will say so without reading. */
#define MAX_VALUE_BYTES 1024
#define PAUSES_A_SCENARIO 32
#define PAUSE_NS 2000000

/* Which proof comes first is chance, so both make one claim. */
#define RACE_CLAIM "two threads race on the arguments of kernel %s: "

struct setting {
	struct side side;
	uint64_t value;		 /* a digest */
	uint64_t epoch, signals; /* its thread's, at the time */
	bool launched;
	cl_int status;
};

/* A setting that another thread overwrote before any launch had used it. */
struct loss {
	cl_uint index;
	struct setting setting;
};

struct use {
	struct side side;
	struct moment moment;
};

struct settings {
	struct use change, launch;	  /* the latest of each */
	unsigned n_changing, n_launching; /* calls under way */
	bool shared;			  /* several threads have changed it */
	bool proven;
	struct loss *losses;
	size_t n_losses;
	uint64_t overwrites; /* by one thread of another's value */
	struct signal overwritten;
	struct setting latest[];
};

static unsigned pauses_left = PAUSES_A_SCENARIO;

static struct settings *settings_of(const struct kernel *kernel)
{
	struct object_state *state = state_of(kernel);

	if (!state->settings)
		state->settings = layer_alloc(sizeof(struct settings) +
					      kernel->n_args * sizeof(struct setting));
	return state->settings;
}

static struct violation race(const struct kernel *kernel, enum violation_level level)
{
	settings_of(kernel)->proven |= level == LEVEL_ERROR;
	return (struct violation){
		.rule = RULE_ARG_RACE,
		.level = level,
		.subject = kernel->name,
		.once = true,
		.object = &kernel->object,
	};
}

/* Which argument is hit is chance, so a race is put at the line where the thread began. */
static void set_sides(struct violation *violation, const struct kernel *kernel,
		      const struct side *sides, size_t count)
{
	const struct monitor_thread *own = monitor_thread();
	struct side *next = violation->sides;

	if (own->preparing == kernel && own->first_setting.stack != sides->stack)
		*next++ = side_labelled(own->first_setting, "first argument set");
	memcpy(next, sides, count * sizeof(*sides));
}

static bool by_another(const struct side *side)
{
	return side->label && side->thread != layer_thread()->id;
}

static void report_overlap(struct call *call, const struct kernel *kernel, struct side other)
{
	struct violation violation = race(kernel, LEVEL_ERROR);

	set_sides(&violation, kernel, (struct side[]){side_of_call(call), other}, 2);
	violation_report(&violation, RACE_CLAIM "they are in %s and %s at once", kernel->name,
			 call_name(call->id), other.label);
}

static bool check_order(struct call *call, const struct kernel *kernel, const struct use *earlier)
{
	if (!by_another(&earlier->side) || !shim_is_present() ||
	    order_of_moment(earlier->moment) == ORDER_KNOWN)
		return true;

	struct violation violation = race(kernel, LEVEL_WARNING);

	schedule_note_suspects(call_stack(call), earlier->side.stack, false);
	violation.hint =
		"no lock or other call that clrig can see orders them; unless atomics do, hold one lock from the first clSetKernelArg to the enqueue, or give each thread its own kernel";
	set_sides(&violation, kernel, (struct side[]){side_of_call(call), earlier->side}, 2);
	violation_report(&violation, "%s may race with another thread's %s, on one kernel (%s)",
			 call_name(call->id), earlier->side.label, kernel->name);
	return false;
}

/* Gives another thread the chance to do what nothing visible keeps it from doing. Unlocks. */
static void pause_for_other_thread(struct kernel *kernel)
{
	const struct thread_state *state = thread_state_self();
	struct settings *settings = settings_of(kernel);
	uint64_t overwrites = settings->overwrites;

	if (!monitor.probing || !pauses_left || settings->proven ||
	    thread_state_holds_exclusive_lock(state) ||
	    (!settings->shared && kernel->object.thread == state->row.id) ||
	    !thread_state_has_others(state))
		return;
	pauses_left--;
	for (uint64_t end = clock_now() + PAUSE_NS;
	     settings->overwrites == overwrites && !settings->proven && clock_now() < end;)
		signal_wait(&settings->overwritten, end);
}

static void prepare(struct kernel *kernel)
{
	struct monitor_thread *own = monitor_thread();
	struct kernel *former = own->preparing;

	own->preparing = object_pin(kernel);
	object_unpin(former);
}

static void remove_loss(struct settings *settings, size_t i)
{
	settings->losses[i] = settings->losses[--settings->n_losses];
}

static void record_setting(struct call *call, struct kernel *kernel, cl_uint index, uint64_t value)
{
	const struct monitor_thread *own = monitor_thread();
	struct settings *settings = settings_of(kernel);
	struct setting *latest = &settings->latest[index];

	for (size_t i = settings->n_losses; i--;)
		if (settings->losses[i].index == index &&
		    !by_another(&settings->losses[i].setting.side))
			remove_loss(settings, i);
	if (by_another(&latest->side) && !latest->launched && latest->status == CL_SUCCESS) {
		if (settings->n_losses == MAX_LOSSES) {
			violation_unchecked(
				"some races on a kernel's arguments, since hundreds of settings were overwritten before a launch");
			remove_loss(settings, call->serial % MAX_LOSSES);
		}
		*LAYER_PUSH(settings->losses, settings->n_losses) = (struct loss){index, *latest};
	}
	if (by_another(&latest->side) && latest->value != value) {
		settings->overwrites++;
		signal_wake_all(&settings->overwritten);
	}
	if (latest->value != value && settings->n_launching && by_another(&settings->launch.side))
		report_overlap(call, kernel, settings->launch.side);
	*latest = (struct setting){side_of_call(call), value, own->epoch,
				   own->signals,       false, CL_SUCCESS};
}

/* False for a call that changes no argument. */
static bool argument_of(const struct call *call, const struct kernel *kernel, cl_uint *index)
{
	*index = call->asked.clSetKernelArg.index;
	return call_sets_arg(call->id) && *index < kernel->n_args;
}

static uint64_t value_of(const struct call *call)
{
	const struct clSetKernelArg_args *args = &call->asked.clSetKernelArg;

	if (call_sets_pointer(call->id))
		return (uintptr_t)call->asked.clSetKernelArgSVMPointer.pointer;
	return digest_bytes(0, args->size <= MAX_VALUE_BYTES ? args->value : NULL, args->size);
}

static void begin_change(struct call *call, struct kernel *kernel)
{
	struct monitor_thread *own = monitor_thread();
	struct settings *settings = settings_of(kernel);
	bool ordered = true;
	cl_uint index;

	if (own->preparing != kernel) {
		prepare(kernel);
		own->first_setting = side_of_call(call);
	}
	if (settings->n_changing++ && by_another(&settings->change.side)) {
		report_overlap(call, kernel, settings->change.side);
		signal_wake_all(&settings->overwritten);
	} else {
		ordered = check_order(call, kernel, &settings->change);
	}
	settings->shared |= by_another(&settings->change.side);
	if (argument_of(call, kernel, &index)) {
		uint64_t value = value_of(call);

		if (ordered && value != settings->latest[index].value)
			check_order(call, kernel, &settings->launch);
		record_setting(call, kernel, index, value);
	}
	settings->change = (struct use){side_of_call(call), order_now()};
	if (!ordered && monitor.probing && !pauses_left && !settings->proven)
		violation_unchecked(
			"a suspected race on a kernel's arguments was provoked only 32 times");
	if (!ordered)
		pause_for_other_thread(kernel);
}

static void end_change(const struct call *call, const struct kernel *kernel)
{
	struct settings *settings = settings_of(kernel);
	cl_uint index;

	settings->n_changing--;
	if (settings->shared && call->id == CALL_clSetKernelArg && call->status == CL_SUCCESS &&
	    call->asked.clSetKernelArg.value && call->asked.clSetKernelArg.size > MAX_VALUE_BYTES)
		violation_unchecked(
			"whether threads overwrite each other's kernel arguments of more than 1 KiB");
	if (argument_of(call, kernel, &index) && !by_another(&settings->latest[index].side))
		settings->latest[index].status = call->status;
}

/*
 * A thread may set an argument, hand the kernel over, and launch it when it comes back. That is
 * told from a race by the other thread's part: in a race it was preparing a launch of its own.
 */
static void check_loss(struct call *call, const struct kernel *kernel, const struct loss *loss)
{
	const struct monitor_thread *own = monitor_thread();
	const struct settings *settings = settings_of(kernel);
	const struct setting *lost = &loss->setting, *latest = &settings->latest[loss->index];
	bool is_race = latest->side.stack == lost->side.stack ||
		       (lost->signals == own->signals && by_another(&settings->launch.side));

	if (lost->epoch != own->epoch || latest->value == lost->value || !is_race)
		return;

	struct violation violation = race(kernel, LEVEL_ERROR);
	const struct side sides[] = {side_labelled(lost->side, "argument set"),
				     side_labelled(latest->side, "overwritten"),
				     side_labelled(side_of_call(call), "launched")};

	set_sides(&violation, kernel, sides, 3);
	violation_report(
		&violation,
		RACE_CLAIM
		"it is launched with another thread's value for argument %u, set after this thread's own",
		kernel->name, loss->index);
}

static void begin_launch(struct call *call, struct kernel *kernel)
{
	struct monitor_thread *own = monitor_thread();
	struct settings *settings = settings_of(kernel);

	if (own->preparing == kernel)
		pause_for_other_thread(kernel);
	for (size_t i = settings->n_losses; i--;) {
		if (!by_another(&settings->losses[i].setting.side)) {
			check_loss(call, kernel, &settings->losses[i]);
			remove_loss(settings, i);
		}
	}
	check_order(call, kernel, &settings->change);
	for (cl_uint i = 0; i < kernel->n_args; i++)
		settings->latest[i].launched = true;
	settings->launch = (struct use){side_of_call(call), order_now()};
	settings->n_launching++;
	if (own->preparing == kernel)
		prepare(NULL);
}

static void check_dead_argument(struct command *command, cl_uint index)
{
	struct kernel *kernel = command->launch.kernel;
	const struct arg *arg = command->launch.args[index];

	if (arg && arg->object && arg->object->kind == OBJECT_QUEUE)
		violation_unchecked("commands that kernels enqueue on a device queue");
	if (!arg || !arg->object || arg->object->refs || arg->object->uncounted ||
	    state_of(arg->object)->borrowed)
		return;
	/* It is another thread's value, which that thread was right to release. */
	if (settings_of(kernel)->proven && arg->thread != command->thread)
		return;

	/* A number can equal a handle. */
	const struct param *params = kernel_params(kernel);

	if (params && params[index].address == CL_KERNEL_ARG_ADDRESS_PRIVATE &&
	    arg->object->kind == OBJECT_MEM)
		return;

	struct violation violation = {
		.rule = RULE_USE_AFTER_RELEASE,
		.level = params ? LEVEL_ERROR : LEVEL_WARNING,
		.hint = "a kernel does not keep its arguments alive: release after the enqueue, or set the argument again",
		.subject = object_noun(arg->object),
		.sides = {side_of_command(command),
			  side_labelled(state_of(arg->object)->released, "released"),
			  side_labelled(settings_of(kernel)->latest[index].side, "argument set")},
		.object = arg->object,
		.is_argument = true,
	};

	violation_report(&violation, "argument %u of kernel %s is a released %s", index,
			 kernel->name, object_noun(arg->object));
}

static void check_dead_arguments(struct command *command)
{
	for (cl_uint i = 0; command->launch.kernel && i < command->launch.kernel->n_args; i++)
		check_dead_argument(command, i);
}

/* The runtime accepted the launch, so the program has had no second warning. */
static void check_unset_arguments(struct call *call, const struct kernel *kernel)
{
	for (cl_uint i = 0; i < kernel->n_args; i++) {
		const struct setting *latest = &settings_of(kernel)->latest[i];
		struct violation violation = {
			.rule = RULE_UNSET_ARGUMENT,
			.level = LEVEL_WARNING,
			.subject = latest->side.label,
			.sides = {latest->side, side_of_call(call)},
			.object = &kernel->object,
		};

		if (latest->status != CL_SUCCESS && !by_another(&latest->side))
			violation_report(
				&violation,
				"kernel %s is launched although setting argument %u failed with %s",
				kernel->name, i, status_name(latest->status));
	}
}

/* The call's kernel, if it changes or launches one. */
static struct kernel *kernel_of(const struct call *call, bool *launches)
{
	*launches = call->id == CALL_clEnqueueNDRangeKernel || call->id == CALL_clEnqueueTask;
	if (*launches)
		return object_find(OBJECT_KERNEL, call->asked.clEnqueueTask.kernel);
	if (call_sets_arg(call->id) || call->id == CALL_clSetKernelExecInfo ||
	    call->id == CALL_clCloneKernel)
		return (struct kernel *)call->subject;
	return NULL;
}

static void enter(struct call *call)
{
	bool launches;
	struct kernel *kernel = kernel_of(call, &launches);

	if (!kernel)
		return;
	call->slot[CLIENT_MONITOR] = object_pin(kernel);
	if (launches)
		begin_launch(call, kernel);
	else
		begin_change(call, kernel);
}

static void leave(struct call *call)
{
	struct kernel *kernel = call->slot[CLIENT_MONITOR];

	if (kernel && call_shape(call->id) == SHAPE_ENQUEUE) {
		settings_of(kernel)->n_launching--;
		if (call->status == CL_SUCCESS && !kernel->forgot_args)
			check_unset_arguments(call, kernel);
	} else if (kernel) {
		end_change(call, kernel);
	}
	object_unpin(kernel);
	if (call->status != CL_SUCCESS)
		monitor_thread()->epoch++;
}

static void before_sync(struct sync *sync)
{
	struct monitor_thread *own = monitor_thread();
	bool acquires =
		sync->op == SYNC_LOCK || sync->op == SYNC_READ_LOCK || sync->op == SYNC_TAKE;

	if (acquires && own->preparing)
		pause_for_other_thread(own->preparing);
	if (sync->op == SYNC_SIGNAL || sync->op == SYNC_BROADCAST || sync->op == SYNC_POST ||
	    sync->op == SYNC_ARRIVE || sync->op == SYNC_CREATE || sync->op == SYNC_FUTEX_WAKE ||
	    sync->op == SYNC_WRITE)
		own->signals++;
}

static void request_ended(void)
{
	monitor_thread()->epoch++;
	prepare(NULL);
}

static void scenario_began(void)
{
	pauses_left = PAUSES_A_SCENARIO;
}

static void object_freed(struct object *object)
{
	struct settings *settings = state_of(object)->settings;

	if (settings)
		free(settings->losses);
	free(settings);
}

const struct check kernel_arguments_check = {
	.hooks = {.enter = enter,
		  .leave = leave,
		  .command = check_dead_arguments,
		  .object_freed = object_freed},
	.shim.before = before_sync,
	.request_ended = request_ended,
	.scenario_began = scenario_began,
};
