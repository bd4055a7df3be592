#include "config.h"

#include "testbench/layer/simulate/run-launch.h"

#include "testbench/layer/simulate/code-coverage.h"
#include "testbench/layer/simulate/contents.h"
#include "testbench/layer/simulate/kernel-findings.h"
#include "testbench/layer/simulate/mutation.h"
#include "testbench/layer/simulate/written-bytes.h"
#include "util/cores.h"
#include "util/digest.h"
#include "util/rng.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Of a scope's budget: what a launch gets however much is spent. */
#define LEAST_BUDGET_SHARE 16
/* Of the timeout: for a kernel that has hung before, and may be launched in a loop. */
#define REPEAT_TIMEOUT_SHARE 10

/* OpenCL C's CLK_ constants. */
#define SAMPLER_NORMALIZED 0x1
#define SAMPLER_ADDRESS_SHIFT 1
#define SAMPLER_NEAREST 0x10
#define SAMPLER_LINEAR 0x20

struct run {
	struct command *command;
	struct scope *scope;
	struct contents *contents;
	struct sim_argument *arguments;
	size_t *places;	    /* for each of the command's accesses, its index among them */
	uint32_t *samplers; /* one for each parameter */
	bool is_unsafe;	    /* a real device might crash or hang on it */
	bool has_hung;
	struct sim_feedback feedback;
};

static void report(void *context, const struct sim_finding *finding)
{
	struct run *run = context;

	run->is_unsafe |=
		finding->severity == SEVERITY_ERROR &&
		(finding->rule == RULE_OUT_OF_BOUNDS || finding->rule == RULE_BARRIER_DIVERGENCE ||
		 finding->rule == RULE_MISALIGNED_ACCESS);
	run->has_hung |= finding->rule == RULE_TIMEOUT;
	layer_lock();
	kernel_findings_report(run->command, run->scope, finding);
	layer_unlock();
}

/* As PoCL does, past the application's own buffer. */
static void print(void *context, const char *text, size_t size)
{
	(void)context;
	while (size) {
		ssize_t written = write(STDOUT_FILENO, text, size);

		if (written < 0 && errno != EINTR)
			return;
		text += MAX(written, 0);
		size -= (size_t)MAX(written, 0);
	}
}

static void tick(void *context)
{
	(void)context;
	if (worker_api.note_progress)
		worker_api.note_progress();
}

static void compare(void *context, const struct sim_comparison *comparison)
{
	const struct run *run = context;

	run->feedback.compare(run->feedback.context, comparison);
}

static uint32_t sampler_bits(const struct sampler *sampler)
{
	return (sampler->normalized ? SAMPLER_NORMALIZED : 0) |
	       (sampler->addressing - CL_ADDRESS_NONE) << SAMPLER_ADDRESS_SHIFT |
	       (sampler->filter == CL_FILTER_LINEAR ? SAMPLER_LINEAR : SAMPLER_NEAREST);
}

static void describe_plain(struct run *run, cl_uint index)
{
	struct arg *arg = run->command->launch.args[index];
	struct sim_argument *argument = &run->arguments[index];

	if (arg->object && arg->object->kind == OBJECT_SAMPLER) {
		run->samplers[index] = sampler_bits((struct sampler *)arg->object);
		argument->data = &run->samplers[index];
		argument->size = sizeof(*run->samplers);
	} else {
		argument->data = arg->kind == ARG_BYTES ? arg->bytes : NULL;
		argument->size = arg->size;
	}
}

/* @return how many arguments there are */
static size_t describe_arguments(struct run *run)
{
	const struct command *command = run->command;
	const struct launch *launch = &command->launch;
	size_t count = launch->kernel->n_args;

	run->arguments = layer_alloc((count + command->n_accesses) * sizeof(*run->arguments));
	run->places = layer_alloc(command->n_accesses * sizeof(*run->places));
	run->samplers = layer_alloc(count * sizeof(*run->samplers));
	for (cl_uint i = 0; i < count; i++)
		describe_plain(run, i);
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		const struct arg *arg = access->arg >= 0 ? launch->args[access->arg] : NULL;
		struct sim_argument *argument;

		run->places[i] = arg ? (size_t)access->arg : count++;
		argument = &run->arguments[run->places[i]];
		contents_describe(run->contents, access, argument);
		if (arg && arg->kind == ARG_SVM)
			argument->pointer_offset = arg_get_offset(arg);
	}
	return count;
}

static bool may_wait_for_host(const struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].mem->root->flags & CL_MEM_SVM_ATOMICS)
			return true;
	return false;
}

static uint64_t key_of(const struct kernel *kernel)
{
	return digest_text(simulated_kernel_of(kernel)->program->digest, kernel->name);
}

static void apply_settings(struct sim_launch *launch, const struct run *run)
{
	struct scope *scope = run->scope;
	const struct sim_settings *settings = &scope->settings;
	uint64_t left = settings->budget - MIN(scope->work, settings->budget);

	launch->seed = rng_derive(settings->seed, scope->launches);
	launch->threads = settings->for_debugger ? 1 : settings->threads ?: cores_count();
	launch->sub_group_size = settings->sub_group_size ?: SIM_DEFAULT_SUB_GROUP_SIZE;
	if (settings->budget)
		launch->budget = MAX(left, settings->budget / LEAST_BUDGET_SHARE + 1);
	launch->timeout = may_wait_for_host(run->command) ? 0 : settings->timeout;
	if (scope_find_kernel(scope, key_of(run->command->launch.kernel))->has_hung)
		launch->timeout /= REPEAT_TIMEOUT_SHARE;
}

static struct sim_launch describe_launch(struct run *run)
{
	const struct launch *asked = &run->command->launch;
	const struct simulated_kernel *kernel = simulated_kernel_of(asked->kernel);
	const struct code_coverage *coverage = kernel->program->coverage;
	struct sim_launch launch = {
		.kernel = kernel->kernel,
		.globals = kernel->program->globals,
		.n_arguments = describe_arguments(run),
		.work_dim = asked->dimensions,
		.wants_footprint =
			run->command->wants_footprint || contents_has_copies(run->contents),
		.context = run,
		.report = report,
		.print = print,
		.tick = tick,
		.compare = run->feedback.compare ? compare : NULL,
		.reached = coverage ? layer_alloc(coverage->n_counters) : NULL,
	};

	launch.arguments = run->arguments;
	for (cl_uint i = 0; i < 3; i++) {
		bool is_used = i < asked->dimensions;

		launch.global_offset[i] = asked->offset[i];
		launch.global_size[i] = is_used ? asked->global[i] : 1;
		launch.local_size[i] = is_used ? asked->local[i] : asked->has_local;
	}
	apply_settings(&launch, run);
	return launch;
}

static cl_int store_results(const struct run *run, bool has_footprint)
{
	cl_int status = CL_SUCCESS;

	for (size_t i = 0; status == CL_SUCCESS && i < run->command->n_accesses; i++) {
		const struct access *access = &run->command->accesses[i];

		if (access->writes &&
		    (!has_footprint || run->arguments[run->places[i]].written.count))
			status = contents_store(run->contents, access);
	}
	return status;
}

static struct byte_ranges take_ranges(const struct sim_ranges *ranges, const struct mem *mem)
{
	struct byte_ranges taken = {layer_alloc(ranges->count * sizeof(*taken.items)),
				    ranges->count};

	for (size_t i = 0; i < ranges->count; i++)
		taken.items[i] = (struct byte_range){mem->origin + ranges->items[i].begin,
						     mem->origin + ranges->items[i].end};
	return taken;
}

static void pass_on_footprint(const struct run *run)
{
	struct command *command = run->command;

	for (size_t i = 0; i < command->n_accesses; i++) {
		struct access *access = &command->accesses[i];
		const struct sim_argument *argument = &run->arguments[run->places[i]];

		access->read = take_ranges(&argument->read, access->mem);
		access->written = take_ranges(&argument->written, access->mem);
	}
	command->has_footprint = true;
}

static void release(struct run *run, size_t n_arguments)
{
	for (size_t i = 0; i < n_arguments; i++) {
		free(run->arguments[i].read.items);
		free(run->arguments[i].written.items);
	}
	free(run->samplers);
	free(run->places);
	free(run->arguments);
	contents_close(run->contents);
}

static void count(struct launch_outcome *outcome, const struct sim_result *result)
{
	bool is_sampled = result->end == SIM_SAMPLED;

	outcome->cause = result->cause;
	outcome->counts = (struct sim_counts){
		.launches = 1,
		.unchecked = result->end == SIM_UNABLE,
		.sampled = is_sampled,
		.stopped = result->end == SIM_STOPPED,
		.sampled_groups = is_sampled ? result->groups : 0,
		.sampled_groups_checked = is_sampled ? result->groups_checked : 0,
		.work = result->work,
	};
}

/* It releases @p reached. */
static void pass_on_reached(const struct run *run, uint8_t *reached)
{
	struct simulated_program *program =
		simulated_kernel_of(run->command->launch.kernel)->program;
	const struct sim_session *session = run->scope->session;

	if (reached && !(session && session->is_warm_up))
		code_coverage_add_reached(program, reached);
	if (reached && run->feedback.reach)
		run->feedback.reach(run->feedback.context, program->coverage->digest, reached,
				    program->coverage->n_counters);
	free(reached);
}

static struct sim_mutation *get_mutation(const struct scope *scope)
{
	return scope->session ? scope->session->mutation : NULL;
}

static bool simulate(struct run *run, struct launch_outcome *outcome, cl_int *status)
{
	struct command *command = run->command;
	struct sim_launch launch = describe_launch(run);
	struct simulated_program *program = simulated_kernel_of(command->launch.kernel)->program;

	mutation_before_launch(get_mutation(run->scope), program, &launch);
	run->scope->launches++;
	kernel_findings_note_launch(command);
	layer_unlock();

	struct sim_result result = sim_run(&launch);

	layer_lock();
	count(outcome, &result);
	mutation_after_launch(get_mutation(run->scope), program, &launch, &result);
	pass_on_reached(run, launch.reached);
	scope_find_kernel(run->scope, key_of(command->launch.kernel))->has_hung |= run->has_hung;

	bool is_complete = result.end == SIM_COMPLETE;

	if (is_complete || result.end == SIM_STOPPED)
		*status = store_results(run, is_complete && launch.wants_footprint);
	if (is_complete && command->wants_footprint)
		pass_on_footprint(run);
	release(run, launch.n_arguments);
	if (!is_complete)
		written_bytes_assume(command);
	return is_complete || result.end == SIM_STOPPED || run->is_unsafe;
}

/* Once the budget is spent, a kernel is simulated at its 1st, 2nd, 4th, 8th... launch. */
static bool is_passed_over(struct scope *scope, const struct kernel *kernel)
{
	uint64_t number = ++scope_find_kernel(scope, key_of(kernel))->launches;

	return scope->settings.budget && scope->work >= scope->settings.budget &&
	       number & (number - 1);
}

static bool points_to_unknown_memory(const struct launch *launch)
{
	for (cl_uint i = 0; i < launch->kernel->n_args; i++) {
		const struct arg *arg = launch->args[i];

		if (arg->kind == ARG_SVM && !arg->object && *(void *const *)arg->bytes)
			return true;
	}
	for (size_t i = 0; i < launch->n_exec_info; i++) {
		const struct arg *setting = launch->exec_info[i];

		if (setting->param == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM &&
		    setting->kind == ARG_BYTES && *(const cl_bool *)setting->bytes)
			return true;
	}
	return false;
}

static const char *find_obstacle(const struct command *command)
{
	const struct simulated_kernel *kernel = simulated_kernel_of(command->launch.kernel);

	/* Only the runtime can tell whether that is an error. */
	if (command->is_doubtful)
		return "its launch goes beyond what OpenCL or the device promises";
	if (!kernel)
		return "it was enqueued before the simulator was on";
	if (!kernel->kernel)
		return kernel->cause;
	return points_to_unknown_memory(&command->launch) ? "it is given plain host memory" : NULL;
}

static bool is_empty(const struct launch *launch)
{
	for (cl_uint i = 0; i < launch->dimensions; i++)
		if (!launch->global[i])
			return true;
	return false;
}

bool run_launch(struct command *command, struct scope *scope, struct launch_outcome *outcome,
		cl_int *status)
{
	struct run run = {.command = command, .scope = scope};

	if (is_empty(&command->launch))
		return false;
	if (scope->session)
		run.feedback = scope->session->feedback;
	outcome->counts.launches = 1;
	outcome->cause = find_obstacle(command);
	if (!outcome->cause && is_passed_over(scope, command->launch.kernel))
		outcome->counts.passed_over = 1;
	else if (!outcome->cause && !(run.contents = contents_open(command)))
		outcome->cause = "the contents of its memory objects could not be read";
	if (run.contents)
		return simulate(&run, outcome, status);
	outcome->counts.unchecked = outcome->cause != NULL;
	written_bytes_assume(command);
	return false;
}
