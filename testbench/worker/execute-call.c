#include "config.h"

#include "testbench/worker/execute.h"

#include "testbench/worker/guarded-buffer.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/symptom.h"

void execute_call(struct rig *rig, const struct vector *vector, struct outcome *outcome)
{
	const struct vector_call *call = vector->call;
	struct guarded_buffer arrays[CALL_BUFFERS];

	for (size_t i = 0; i < CALL_BUFFERS; i++)
		guarded_buffer_init(&arrays[i], vector, i, outcome->poison);
	simulation_note_buffer(vector, CALL_OUTPUT, arrays[CALL_OUTPUT].data);
	outcome->status = plugin_call_driver(
		rig_get_plugin(rig), (unsigned int)vector->buffers[CALL_INPUT1].array.count,
		(int *)arrays[CALL_INPUT1].data,
		(int *)arrays[call->same_input ? CALL_INPUT1 : CALL_INPUT2].data, call->w1,
		call->w2, (int *)arrays[CALL_OUTPUT].data);
	if (outcome->status != 0)
		symptom_show(SYMPTOM_ERROR);
	outcome->has_data = true;
	for (size_t i = 0; i < CALL_BUFFERS; i++) {
		guarded_buffer_check(&arrays[i], &outcome->buffers[i].overrun);
		outcome->buffers[i].block = arrays[i].block;
		outcome->buffers[i].data = arrays[i].data;
	}
}
