#include "config.h"

#include "testbench/commands/verify/faults/fault-verdict.h"

#include "testbench/protocol/caller-array.h"

#include <stdlib.h>
#include <string.h>

/* The tries that the three-call contract asks for. */
#define MAX_ITERS 100

struct hearing {
	struct run_result *run_result;
	const struct scenario *scenario;
	const struct fault_block *block;
	enum subject_kind subject;
	const struct fault
		*fault; /* the last of the plan; a one-off error if they came by chance */
};

/* Moves the findings of one kind from @p from to the end of @p to. */
static void take(struct findings *from, const char *kind, struct findings *to)
{
	size_t kept = 0;

	for (size_t i = 0; i < from->count; i++) {
		if (finding_is(&from->items[i], kind))
			*PUSH(to->items, to->count) = from->items[i];
		else
			from->items[kept++] = from->items[i];
	}
	from->count = kept;
}

static void drop(struct findings *from, const char *kind)
{
	struct findings dropped = {0};

	take(from, kind, &dropped);
	findings_clear(&dropped);
}

static const struct finding *find_last(const struct findings *findings, const char *kind)
{
	for (size_t i = findings->count; i--;)
		if (finding_is(&findings->items[i], kind))
			return &findings->items[i];
	return NULL;
}

/* Adds a cause, at the line of the last evidence of kind @p site, or else of the fault. */
static struct finding *accuse(const struct hearing *hearing, const char *kind, const char *site,
			      const char *message, const char *hint)
{
	struct run_result *run_result = hearing->run_result;
	const struct finding *evidence = find_last(&run_result->evidence, site);
	struct finding *finding =
		findings_add(&run_result->violations, kind, BLAME_DRIVER, "%s", message);

	if (!evidence)
		evidence = find_last(&run_result->evidence, FAULT_FIRED_EVIDENCE);
	if (evidence) {
		finding->where = xstrdup(evidence->where);
		finding->subject = xstrdup(evidence->subject);
		finding->detail = xstrdup(evidence->detail);
	}
	finding->hint = xstrdup(hint);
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

static const char *hint_at_false_success(const struct hearing *hearing, bool untold)
{
	if (untold)
		return "clFinish does not tell of a terminated command: wait for its event, or end with a blocking read";
	if (terminates(hearing->fault))
		return "this is where the termination was made known: take a negative status for a failure";
	if (hearing->fault->kind == FAULT_BUSY)
		return "set the status word to -1 before each launch, and succeed only once it has become 0";
	if (hearing->fault->kind == FAULT_FIRMWARE)
		return "read the status word after the launch, and return it if it is positive";
	if (is_lasting_error(hearing->fault))
		return "keep this call's error until the caller has it, also when the tries run out";
	return "check what this call returns, and keep the error until the caller has it";
}

static bool is_wrong_after_fault(const struct hearing *hearing)
{
	for (size_t i = 0; i < hearing->run_result->n_steps; i++)
		if (hearing->run_result->steps[i].answer == ANSWER_WRONG &&
		    hearing->run_result->steps[i].faults_after)
			return true;
	return hearing->subject == SUBJECT_PROGRAM;
}

/* The findings carry the line of the fault, which had no part in them. */
static void acquit_fault(struct run_result *run_result, struct findings *wrong)
{
	struct finding *finding =
		findings_add(&run_result->symptoms, wrong->items[0].kind, BLAME_DRIVER,
			     "a request gave wrong output before any fault had fired");

	finding->detail = xstrdup(wrong->items[0].message);
	findings_clear(wrong);
}

static void judge_data(const struct hearing *hearing)
{
	struct run_result *run_result = hearing->run_result;
	struct findings wrong = {0};
	bool untold = hearing->block->untold != 0;

	take(&run_result->symptoms, "wrong-output", &wrong);
	take(&run_result->symptoms, "unwritten-output", &wrong);
	if (wrong.count && !is_wrong_after_fault(hearing))
		acquit_fault(run_result, &wrong);
	if (!wrong.count)
		return;

	const char *site = untold ? FAULT_FIRED_EVIDENCE : FAULT_TOLD_EVIDENCE;
	struct finding *finding =
		accuse(hearing, "false-success", site,
		       hearing->subject == SUBJECT_PROGRAM
			       ? "the program went on, and its own check found wrong data"
			       : "a request reported success with wrong output",
		       hint_at_false_success(hearing, untold));

	if (untold)
		finding->severity = SEVERITY_WARNING;
	/* One loop that loses the error of its last try does so for every function in it. */
	if (is_lasting_error(hearing->fault))
		text_replace(&finding->subject, "a lasting failure");
	text_replace(&finding->detail, "%s\n%s", wrong.items[0].message,
		     finding->detail ? finding->detail : "");
	findings_clear(&wrong);
	/* They are the way from the ignored call to the wrong data. */
	drop(&run_result->violations, "unset-argument");
	drop(&run_result->violations, "failed-call-output");
}

/* The argument's former buffer is rightly released, and it is the failed call that needs a look. */
static void judge_stale_argument(const struct hearing *hearing)
{
	struct findings *violations = &hearing->run_result->violations;
	const struct finding *use = find_last(violations, "use-after-release");

	if (!text_starts_with(hearing->fault->call, "clSetKernelArg") || !use ||
	    !text_starts_with(use->message, "argument "))
		return;
	drop(violations, "use-after-release");
	drop(violations, "unset-argument");
	accuse(hearing, "unset-argument", FAULT_FIRED_EVIDENCE,
	       "the kernel is launched with an earlier request's buffer, which has been released",
	       "check what each clSetKernelArg returns: after a failure the old value may be kept");
}

/* To use what a failed call never gave is only a warning, until a crash comes of it. */
static void judge_crash(struct run_result *run_result)
{
	bool has_crashed = find_last(&run_result->symptoms, "crash");

	for (size_t i = 0; has_crashed && i < run_result->violations.count; i++)
		if (finding_is(&run_result->violations.items[i], "failed-call-output"))
			run_result->violations.items[i].severity = SEVERITY_ERROR;
}

static bool is_request(const struct step *step)
{
	return step->kind != STEP_INIT && step->kind != STEP_SHUTDOWN;
}

/* Among threads, a request that begins after a fault may still share the fate of one it struck. */
static size_t count_late_failures(const struct hearing *hearing)
{
	const struct run_result *run_result = hearing->run_result;
	size_t failures = 0;
	bool struck_a_call = false;

	for (size_t i = 0; i < run_result->n_steps; i++) {
		const struct step *step = &run_result->steps[i];
		bool is_alone = step->kind != STEP_REQUEST || hearing->scenario->threads == 1;

		struck_a_call |= step->faults_after > step->faults_before;
		failures += is_request(step) && is_alone && step->answer == ANSWER_CLEAN_ERROR &&
			    step->faults_before == hearing->block->firings;
	}
	/* What fails between calls, on a thread of the driver's, has to be told to some caller. */
	return failures && !struck_a_call ? failures - 1 : failures;
}

static bool is_one_off(const struct fault_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		if (terminates(&plan->faults[i]) || plan->faults[i].times == FAULT_FOREVER)
			return false;
	return true;
}

static void judge_recovery(const struct hearing *hearing)
{
	if (hearing->subject == SUBJECT_PROGRAM || !is_one_off(&hearing->block->plan) ||
	    !count_late_failures(hearing))
		return;

	struct finding *finding = accuse(
		hearing, "no-recovery", FAULT_FIRED_EVIDENCE,
		"a later request failed too, though nothing was wrong any more",
		"check this call, and let its failure change no state that later requests rely on");

	/* A set-up that is never taken up again is so after each of its steps. */
	if (!text_starts_with(hearing->fault->call, "clSetKernelArg") &&
	    !text_starts_with(hearing->fault->call, "clEnqueue"))
		text_replace(&finding->subject, "the set-up");
	/* OpenCL permits that, but the fault model promises that a failed call has no effect. */
	if (hearing->fault->drops_arg)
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

static void warn(const struct hearing *hearing, const char *kind, const char *message,
		 const char *hint)
{
	accuse(hearing, kind, FAULT_FIRED_EVIDENCE, message, hint)->severity = SEVERITY_WARNING;
}

/* After two faults there may be no wait left to try. */
static void judge_failed_wait(const struct hearing *hearing)
{
	const char *call = hearing->fault->call;

	if (hearing->block->plan.count == 1 &&
	    (strcmp(call, "clFinish") == 0 || strcmp(call, "clWaitForEvents") == 0) &&
	    find_last(&hearing->run_result->evidence, LENT_EXCUSED_EVIDENCE))
		warn(hearing, "failed-wait",
		     "run_driver returned with a command still pending on the caller's arrays",
		     "a wait that fails has not waited: fall back on clFinish or clWaitForEvents, whichever is the other");
}

static void judge_status(const struct hearing *hearing)
{
	const struct run_result *run_result = hearing->run_result;
	const struct fault *fault = hearing->fault;

	if (fault->kind == FAULT_BUSY && fault->times < MAX_ITERS &&
	    has_answered(run_result, ANSWER_CLEAN_ERROR, 0))
		warn(hearing, "gave-up-early", "a request failed instead of trying again",
		     "launch again while the status word is -1, up to MAX_ITERS times");
	else if (fault->kind == FAULT_FIRMWARE && hearing->subject == SUBJECT_DRIVER &&
		 !has_answered(run_result, ANSWER_WRONG, 0) &&
		 !has_answered(run_result, ANSWER_PENDING, 0) &&
		 !has_answered(run_result, ANSWER_CLEAN_ERROR, fault->code))
		warn(hearing, "firmware-error-lost",
		     "run_driver did not return the firmware's code",
		     "return a positive status word as it is, without launching again");
}

/* To end the process is rude but honest, unless the status says that all is well. */
static void judge_exit(struct run_result *run_result)
{
	for (size_t i = 0; i < run_result->symptoms.count; i++)
		if (finding_is(&run_result->symptoms.items[i], "exit") &&
		    run_result->ending.code != 0)
			run_result->symptoms.items[i].severity = SEVERITY_WARNING;
}

/* A program that gives up may leave its objects to the end of the process. */
static void judge_leaks_of_program(struct run_result *run_result)
{
	for (size_t i = 0;
	     run_result->steps[0].answer != ANSWER_RIGHT && i < run_result->violations.count; i++)
		if (finding_is(&run_result->violations.items[i], "leak"))
			run_result->violations.items[i].severity = SEVERITY_WARNING;
}

/*
 * Where atomics order the threads, only the commands that they wait for show it, and a fault takes
 * those away. A race that is proven stays.
 */
static void drop_suspected_races(struct findings *violations)
{
	struct findings races = {0};

	take(violations, "arg-race", &races);
	take(violations, "unordered-access", &races);
	if (findings_have_error(&races))
		findings_merge(violations, &races);
	findings_clear(&races);
}

void faults_judge(struct run_result *run_result, const struct scenario *scenario,
		  const struct fault_block *block, enum subject_kind subject)
{
	static const struct fault by_chance = {.kind = FAULT_ERROR, .times = 1};
	const struct fault_plan *plan = &block->plan;
	struct hearing hearing = {run_result, scenario, block, subject,
				  plan->count ? &plan->faults[plan->count - 1] : &by_chance};

	if (!block->firings)
		return;
	findings_clear(&run_result->failures);
	drop_suspected_races(&run_result->violations);
	if (block->relented) {
		/* Whatever came after that came of the layer's letting the loop out. */
		findings_clear(&run_result->symptoms);
		return;
	}
	/* The kernels were sound without the fault, so it is the driver that has misled them. */
	for (size_t i = 0; i < run_result->symptoms.count; i++)
		if (run_result->symptoms.items[i].blame == BLAME_FIRMWARE)
			run_result->symptoms.items[i].blame = BLAME_DRIVER;
	judge_data(&hearing);
	if (hearing.fault->kind == FAULT_ERROR) {
		judge_stale_argument(&hearing);
		judge_crash(run_result);
		judge_recovery(&hearing);
		judge_failed_wait(&hearing);
	} else {
		judge_status(&hearing);
	}
	judge_exit(run_result);
	if (subject == SUBJECT_PROGRAM)
		judge_leaks_of_program(run_result);
}
