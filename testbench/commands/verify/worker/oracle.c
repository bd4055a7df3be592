#include "config.h"

#include "testbench/commands/verify/worker/oracle.h"

#include "host/workloads/firmware.h"
#include "testbench/supervisor/driver-stage.h"
#include "testbench/worker/workload-vector.h"

#include <stdlib.h>
#include <string.h>

/* Our own driver. Once started, it runs for as long as the worker. */
static struct plugin reference;

static void choose_poison(struct expected_call *expected_call)
{
	const struct array *expected = &expected_call->vector->expectations[0].values;
	unsigned char word[sizeof(int)];

	expected_call->poison = POISON_FIRST - 1;
	do
		memset(word, ++expected_call->poison, sizeof(word));
	while (expected_call->poison != POISON_SECOND &&
	       memmem(expected->data, array_bytes(expected), word, sizeof(word)));
}

void oracle_predict(struct expected_call *expected_call, enum traffic traffic,
		    struct stimulus_key key)
{
	int error;

	expected_call->shape = traffic_get_shape(traffic, key);

	struct stimulus *stimulus = traffic_make_stimulus(&expected_call->shape, key);

	expected_call->vector = workload_vector_new(stimulus, NULL, &error);
	expected_call->overflows = error == FIRMWARE_OVERFLOW;
	choose_poison(expected_call);
	stimulus_free(stimulus);
}

void oracle_clear(struct expected_call *expected_call)
{
	vector_free(expected_call->vector);
	expected_call->vector = NULL;
}

static bool start_reference(struct rig *rig, struct findings *findings)
{
	char *library = driver_stage_library(NULL, NULL), *error = NULL;
	struct finding *finding = NULL;

	if (plugin_load(library, &reference, &error) < 0)
		findings_append_blamed(findings, RULE_INIT_FAILED, BLAME_HOST, "%s", error);
	else
		finding = plugin_start(&reference, findings);
	if (finding) {
		rig_explain_failed_init(rig, finding);

		text_replace(&finding->message, "clrig's own driver cannot load the firmware: %s",
			     finding->message);
		finding->blame = BLAME_FIRMWARE;
	}
	free(error);
	free(library);
	return reference.is_running;
}

static int run_reference(const struct vector *vector, int *output)
{
	const struct array *input1 = &vector->buffers[CALL_INPUT1].array;
	const struct array *input2 = &vector->buffers[CALL_INPUT2].array;

	return reference.run(reference.object, (unsigned int)input1->count, input1->data,
			     vector->call->same_input ? input1->data : input2->data,
			     vector->call->w1, vector->call->w2, output);
}

bool oracle_consult_firmware(struct rig *rig, struct expected_call *expected_call,
			     struct findings *findings)
{
	if (!reference.is_running && !start_reference(rig, findings))
		return false;

	struct vector *vector = expected_call->vector;
	struct array *expected = &vector->expectations[0].values;
	int *again = xmalloc(array_bytes(expected));
	int *modelled = xmemdup(expected->data, array_bytes(expected));

	memset(expected->data, POISON_FIRST, array_bytes(expected));
	memset(again, POISON_SECOND, array_bytes(expected));
	vector->status = run_reference(vector, expected->data);

	bool steady = run_reference(vector, again) == vector->status &&
		      (vector->status || memcmp(again, expected->data, array_bytes(expected)) == 0);

	if (vector->status < 0)
		findings_append_blamed(
			findings, RULE_WRONG_STATUS, BLAME_FIRMWARE,
			"clrig's own driver, alone, gets status %d from the firmware",
			vector->status)
			->hint = xstrdup(
			"it must take the seven arguments of firmware/firmware.cl, and store 0 or an error in the status word");
	else if (!steady)
		findings_append_blamed(
			findings, RULE_WRONG_OUTPUT, BLAME_FIRMWARE,
			"clrig's own driver, alone, gets two answers to one request from the firmware")
			->hint = xstrdup("it must write every output, and from its inputs only");
	expected_call->odd_firmware =
		vector->status || memcmp(modelled, expected->data, array_bytes(expected)) != 0;
	choose_poison(expected_call);
	free(modelled);
	free(again);
	return steady && vector->status >= 0;
}

/* The firmware has an error for this request, or may have. The output is then unspecified. */
static enum answer judge_refusal(int error, int status, struct findings *findings)
{
	if (status == 0) {
		findings_append(findings, RULE_FALSE_SUCCESS,
				"run_driver returned 0, but the firmware answers with error %d",
				error)
			->hint = xstrdup("read the status word after the launch, and return it");
		return ANSWER_WRONG;
	}
	if (status != error) {
		struct finding *finding = findings_append(
			findings, RULE_WRONG_STATUS,
			"run_driver returned %d, where the firmware's error would be %d", status,
			error);

		finding->severity = SEVERITY_WARNING;
		finding->hint = xstrdup("pass the firmware's code on to the caller");
	}
	return ANSWER_RIGHT;
}

enum answer oracle_judge(const struct expected_call *expected_call, const struct outcome *outcome,
			 struct findings *findings)
{
	struct vector vector = *expected_call->vector;
	int error = vector.status;
	enum answer answer = outcome->status ? ANSWER_CLEAN_ERROR : ANSWER_RIGHT;

	if (!error && outcome->status && expected_call->overflows)
		error = FIRMWARE_OVERFLOW;
	if (error) {
		answer = judge_refusal(error, outcome->status, findings);
		vector.status = outcome->status;
		vector.n_expectations = 0;
	}
	score_outcome(&vector, outcome, NULL, findings);
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i].rule != RULE_WRONG_STATUS)
			answer = ANSWER_WRONG;
	}
	return answer;
}
