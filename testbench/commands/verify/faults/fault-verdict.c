#include "config.h"

#include "testbench/commands/verify/faults/fault-verdict.h"

#include "testbench/protocol/fault-codes.h"

#include <CL/cl.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The tries that the three-call contract asks for. */
#define MAX_ITERS 100

struct fault_outcome {
	struct run_result *run_result;
	const struct scenario *scenario;
	const struct fault_block *block;
	bool is_program, is_driver;
	const struct fault
		*fault; /* the last of the plan; a one-off error if they came by chance */
};

/* Adds a violation at the site of the last evidence of rule @p site, or else of the fault. */
static struct finding *add_violation(const struct fault_outcome *outcome, enum rule rule,
				     enum rule site, const char *message)
{
	struct run_result *run_result = outcome->run_result;
	const struct finding *evidence = findings_find_last(&run_result->evidence, site);
	struct finding *finding = findings_append(&run_result->violations, rule, "%s", message);

	if (!evidence)
		evidence = findings_find_last(&run_result->evidence, RULE_INJECTED_FAULT);
	if (!evidence)
		return finding;
	finding->where = xstrdup(evidence->where);
	finding->subject = xstrdup(evidence->subject);
	for (size_t i = 0; i < evidence->sides.count; i++)
		event_sites_add_copy(&finding->sides, &evidence->sides.items[i]);
	for (size_t i = 0; i < evidence->history.count; i++)
		event_sites_add_copy(&finding->history, &evidence->history.items[i]);
	return finding;
}

static bool terminates(const struct fault *fault)
{
	return fault->kind == FAULT_TERMINATE || fault->kind == FAULT_LOSE;
}

static bool is_lasting_error(const struct fault *fault)
{
	return fault->kind == FAULT_ERROR && fault->times == FAULT_FOREVER;
}

static const char *hint_at_false_success(const struct fault_outcome *outcome, bool untold)
{
	if (untold)
		return "clFinish does not tell of a terminated command: wait for its event, or end with a blocking read";
	if (terminates(outcome->fault))
		return "this is where the termination was made known: take a negative status for a failure";
	if (outcome->fault->kind == FAULT_BUSY)
		return "set the status word to -1 before each launch, and succeed only once it has become 0";
	if (outcome->fault->kind == FAULT_FIRMWARE)
		return "read the status word after the launch, and return it if it is positive";
	if (is_lasting_error(outcome->fault))
		return "keep this call's error until the caller has it, also when the tries run out";
	return "check what this call returns, and keep the error until the caller has it";
}

static bool is_wrong_after_fault(const struct fault_outcome *outcome)
{
	for (size_t i = 0; i < outcome->run_result->n_steps; i++)
		if (outcome->run_result->steps[i].answer == ANSWER_WRONG &&
		    outcome->run_result->steps[i].faults_after)
			return true;
	return outcome->is_program;
}

/* The findings carry the line of the fault, which had no part in them. */
static void report_without_fault(struct run_result *run_result, struct findings *wrong)
{
	struct finding *finding =
		findings_append(&run_result->symptoms, wrong->items[0].rule,
				"a request gave wrong output before any fault had fired");

	finding->detail = xstrdup(wrong->items[0].message);
	findings_clear(wrong);
}

static void judge_data(const struct fault_outcome *outcome)
{
	struct run_result *run_result = outcome->run_result;
	struct findings wrong = {0};
	bool untold = outcome->block->untold != 0;

	findings_take(&run_result->symptoms, RULE_WRONG_OUTPUT, &wrong);
	findings_take(&run_result->symptoms, RULE_UNWRITTEN_OUTPUT, &wrong);
	if (wrong.count && !is_wrong_after_fault(outcome))
		report_without_fault(run_result, &wrong);
	if (!wrong.count)
		return;

	enum rule site = untold ? RULE_INJECTED_FAULT : RULE_TOLD_OF_FAULT;
	struct finding *finding = add_violation(
		outcome, RULE_FALSE_SUCCESS, site,
		outcome->is_program ? "the program went on, and its own check found wrong data"
				    : "a request reported success with wrong output");

	finding->hint = xstrdup(hint_at_false_success(outcome, untold));
	if (untold)
		finding->severity = SEVERITY_WARNING;
	/* One loop that loses the error of its last try does so for every function in it. */
	finding->is_global = is_lasting_error(outcome->fault);
	if (finding->is_global)
		text_replace(&finding->subject, "a lasting failure");
	finding->detail = text_format("%s\n", wrong.items[0].message);
	findings_clear(&wrong);
	/* They are the way from the ignored call to the wrong data. */
	findings_take(&run_result->violations, RULE_UNSET_ARGUMENT, NULL);
	findings_take(&run_result->violations, RULE_FAILED_CALL_OUTPUT, NULL);
}

/* The argument's former buffer is rightly released, and it is the failed call that needs a look. */
static void judge_stale_argument(const struct fault_outcome *outcome)
{
	struct findings *violations = &outcome->run_result->violations;
	const struct finding *use = findings_find_last(violations, RULE_USE_AFTER_RELEASE);

	if (!text_starts_with(outcome->fault->call, "clSetKernelArg") || !use || !use->is_argument)
		return;
	findings_take(violations, RULE_USE_AFTER_RELEASE, NULL);
	findings_take(violations, RULE_UNSET_ARGUMENT, NULL);
	add_violation(
		outcome, RULE_UNSET_ARGUMENT, RULE_INJECTED_FAULT,
		"the kernel is launched with an earlier request's buffer, which has been released");
}

static bool is_request(const struct step *step)
{
	return step->kind != STEP_INIT && step->kind != STEP_SHUTDOWN;
}

/* Among threads, a request that begins after a fault may still share the fate of one it failed. */
static size_t count_late_failures(const struct fault_outcome *outcome)
{
	const struct run_result *run_result = outcome->run_result;
	size_t failures = 0;
	bool fired_in_a_call = false;

	for (size_t i = 0; i < run_result->n_steps; i++) {
		const struct step *step = &run_result->steps[i];
		bool is_single_threaded =
			step->kind != STEP_REQUEST || outcome->scenario->threads == 1;

		fired_in_a_call |= step->faults_after > step->faults_before;
		failures += is_request(step) && is_single_threaded &&
			    step->answer == ANSWER_CLEAN_ERROR &&
			    step->faults_before == outcome->block->firings;
	}
	/* What fails between calls, on a thread of the driver's, has to be told to some caller. */
	return failures && !fired_in_a_call ? failures - 1 : failures;
}

static bool is_one_off(const struct fault_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		if (terminates(&plan->faults[i]) || plan->faults[i].times == FAULT_FOREVER)
			return false;
	return true;
}

static void judge_recovery(const struct fault_outcome *outcome)
{
	if (outcome->is_program || !is_one_off(&outcome->block->plan) ||
	    !count_late_failures(outcome))
		return;

	struct finding *finding =
		add_violation(outcome, RULE_NO_RECOVERY, RULE_INJECTED_FAULT,
			      "a later request failed too, though nothing was wrong any more");

	/* OpenCL permits that, but the fault model promises that a failed call has no effect. */
	if (outcome->fault->drops_arg)
		finding->severity = SEVERITY_WARNING;
}

/* Whether a request, or the program, gave that answer; with that status, unless it is 0. */
static bool has_answered(const struct run_result *run_result, enum answer answer, int status)
{
	for (size_t i = 0; i < run_result->n_steps; i++) {
		const struct step *step = &run_result->steps[i];

		if (is_request(step) && step->answer == answer &&
		    (!status || step->status == status))
			return true;
	}
	return false;
}

/* After two faults there may be no wait left to try. */
static void judge_failed_wait(const struct fault_outcome *outcome)
{
	const char *call = outcome->fault->call;

	if (outcome->block->plan.count == 1 &&
	    (strcmp(call, "clFinish") == 0 || strcmp(call, "clWaitForEvents") == 0) &&
	    findings_find_last(&outcome->run_result->evidence, RULE_PENDING_AFTER_FAILED_WAIT))
		add_violation(
			outcome, RULE_FAILED_WAIT, RULE_INJECTED_FAULT,
			"run_driver returned with a command still pending on the caller's arrays");
}

static void judge_status(const struct fault_outcome *outcome)
{
	const struct run_result *run_result = outcome->run_result;
	const struct fault *fault = outcome->fault;

	if (fault->kind == FAULT_BUSY && fault->times < MAX_ITERS &&
	    has_answered(run_result, ANSWER_CLEAN_ERROR, 0))
		add_violation(outcome, RULE_GAVE_UP_EARLY, RULE_INJECTED_FAULT,
			      "a request failed instead of trying again");
	else if (fault->kind == FAULT_FIRMWARE && outcome->is_driver &&
		 !has_answered(run_result, ANSWER_WRONG, 0) &&
		 !has_answered(run_result, ANSWER_PENDING, 0) &&
		 !has_answered(run_result, ANSWER_CLEAN_ERROR, fault->code))
		add_violation(outcome, RULE_FIRMWARE_ERROR_LOST, RULE_INJECTED_FAULT,
			      "run_driver did not return the firmware's code");
}

/* To end the process reports the failure, unless the status says that all is well. */
static void judge_exit(struct run_result *run_result)
{
	struct finding *finding = findings_find_last(&run_result->symptoms, RULE_EXIT);

	if (!finding)
		return;
	/* A driver that exits on errors does so at every call. */
	finding->is_global = true;
	if (run_result->ending.code != 0)
		finding->severity = SEVERITY_WARNING;
}

/*
 * Where atomics order the threads, only the commands that they wait for show it, and a fault takes
 * those away. A race that is proven stays.
 */
static void drop_suspected_races(struct findings *violations)
{
	struct findings races = {0};

	findings_take(violations, RULE_ARG_RACE, &races);
	findings_take(violations, RULE_UNORDERED_ACCESS, &races);
	if (findings_have_error(&races))
		findings_merge(violations, &races);
	findings_clear(&races);
}

/* A harness need not survive the failure of its own allocations, which are not under test. */
static bool is_in_test_code(const struct fault_outcome *outcome, const struct target *target)
{
	const struct findings *evidence = &outcome->run_result->evidence;

	for (size_t i = 0; i < evidence->count; i++)
		if (evidence->items[i].rule == RULE_INJECTED_FAULT &&
		    fault_call_is_libc(evidence->items[i].subject ?: "") &&
		    target_is_test_code(target, evidence->items[i].where))
			return true;
	return false;
}

static void judge_allocation(const struct fault_outcome *outcome)
{
	struct run_result *run_result = outcome->run_result;
	struct finding *crash = findings_find_last(&run_result->symptoms, RULE_CRASH);

	if (!crash || !fault_call_is_libc(outcome->fault->call) ||
	    findings_have_error(&run_result->violations))
		return;
	if (crash->is_null_access && outcome->fault->code == ENOMEM)
		add_violation(outcome, RULE_FAILED_CALL_OUTPUT, RULE_INJECTED_FAULT,
			      "the NULL from a failed allocation is used");
	/* To abort when memory runs out is a policy, as to exit is. */
	else if (run_result->ending.code == SIGABRT && outcome->fault->code == ENOMEM)
		crash->severity = SEVERITY_WARNING;
}

static bool refuses_a_number(int status)
{
	return status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
	       status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_INVALID_BUFFER_SIZE ||
	       status == CL_MISALIGNED_SUB_BUFFER_OFFSET || status == CL_INVALID_VALUE;
}

/* The poison shows as a number that OpenCL refuses, or as a division by zero. */
static void judge_query(const struct fault_outcome *outcome)
{
	const struct run_result *run_result = outcome->run_result;
	const struct finding *refusal =
		findings_find_last(&run_result->evidence, RULE_OPENCL_ERROR);
	const struct finding *fault =
		findings_find_last(&run_result->evidence, RULE_INJECTED_FAULT);
	bool is_refused = refusal && fault && refusal->order > fault->order &&
			  refuses_a_number(refusal->status);

	if (!outcome->block->plan.poisons_queries ||
	    !text_starts_with(outcome->fault->call, "clGet") ||
	    !(is_refused ||
	      (run_result->ending.kind == ENDING_CRASH && run_result->ending.code == SIGFPE)))
		return;

	char *detail =
		is_refused ? text_format("%s: %s\n", refusal->where ?: "later", refusal->message)
			   : NULL;

	add_violation(outcome, RULE_FAILED_CALL_OUTPUT, RULE_INJECTED_FAULT,
		      "the answer of a failed query is used, though it may be anything")
		->detail = detail;
}

/* Pauses between the tries let the time run out before the layer has counted enough of them. */
static void judge_slow_retries(const struct fault_outcome *outcome)
{
	struct run_result *run_result = outcome->run_result;
	uint64_t tries = outcome->block->streak / MAX(outcome->scenario->threads, 1);

	if (tries <= UINT8_MAX || !findings_find_last(&run_result->symptoms, RULE_TIMEOUT))
		return;

	char *message = text_format("the call was tried %ju times, with no sign of giving up",
				    (uintmax_t)tries);

	findings_take(&run_result->symptoms, RULE_TIMEOUT, NULL);
	add_violation(outcome, RULE_UNBOUNDED_RETRY, RULE_INJECTED_FAULT, message)->hint =
		xstrdup("give up after a fixed number of tries, with a counter that cannot wrap");
	free(message);
}

/*
 * A program that gives up is about to end, and one that ends on the spot has no error path to leak
 * on. And an object that a single failure leaves does not grow
 * with the work, though it looks so beside a later one that is kept until exit.
 */
static void judge_leaks(const struct fault_outcome *outcome)
{
	struct findings *violations = &outcome->run_result->violations;
	uint64_t firings = outcome->block->firings;
	bool gave_up = outcome->run_result->steps[0].answer != ANSWER_RIGHT;

	if (gave_up && !outcome->block->cleaned_up && !outcome->block->went_on)
		findings_take(violations, RULE_LEAK, NULL);
	for (size_t i = 0; i < violations->count; i++)
		if (violations->items[i].rule == RULE_LEAK &&
		    (gave_up || (firings == outcome->block->plan.count &&
				 violations->items[i].amount <= firings + 1)))
			violations->items[i].severity = SEVERITY_WARNING;
}

void faults_judge(struct run_result *run_result, const struct scenario *scenario,
		  const struct fault_block *block, const struct target *target)
{
	static const struct fault by_chance = {.kind = FAULT_ERROR, .times = 1};
	const struct fault_plan *plan = &block->plan;
	struct fault_outcome outcome = {run_result,
					scenario,
					block,
					!target_can(target, TARGET_TAKES_REQUESTS),
					target_can(target, TARGET_TAKES_TRAFFIC),
					plan->count ? &plan->faults[plan->count - 1] : &by_chance};

	if (!block->firings)
		return;
	findings_clear(&run_result->failures);
	drop_suspected_races(&run_result->violations);
	if (is_in_test_code(&outcome, target)) {
		findings_clear(&run_result->violations);
		findings_clear(&run_result->symptoms);
		return;
	}
	if (block->loop_broken) {
		/* Whatever came after that came of the layer's letting the loop out. */
		findings_clear(&run_result->symptoms);
		return;
	}
	/* The kernels were sound without the fault, so it is the driver that has misled them. */
	for (size_t i = 0; i < run_result->symptoms.count; i++)
		if (run_result->symptoms.items[i].blame == BLAME_FIRMWARE)
			run_result->symptoms.items[i].blame = BLAME_DRIVER;
	judge_data(&outcome);
	if (outcome.fault->kind == FAULT_ERROR) {
		judge_stale_argument(&outcome);
		/*
		 * To use what a failed call never gave is only a warning, until a crash comes of
		 * it.
		 */
		if (findings_find_last(&run_result->symptoms, RULE_CRASH))
			findings_set_severity(&run_result->violations, RULE_FAILED_CALL_OUTPUT,
					      SEVERITY_ERROR);
		judge_allocation(&outcome);
		judge_query(&outcome);
		judge_recovery(&outcome);
		judge_failed_wait(&outcome);
	} else {
		judge_status(&outcome);
	}
	judge_slow_retries(&outcome);
	judge_exit(run_result);
	if (outcome.is_program)
		judge_leaks(&outcome);
}
