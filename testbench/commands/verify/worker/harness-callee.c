#include "config.h"

#include "testbench/commands/verify/worker/callee.h"

#include "testbench/worker/harness-plugin.h"

#include <dlfcn.h>

static struct harness *harness;
static void *handle;

static int load(struct play *play, char **error)
{
	harness = harness_load(play->library, play->worker_shm, error);
	if (!harness)
		return -1;
	handle = dlopen(play->library, RTLD_NOW | RTLD_NOLOAD);
	/* From here on, the one reference is this file's. */
	dlclose(handle);
	return 0;
}

static void unload(void)
{
	harness_free(harness);
	dlclose(handle);
}

static enum answer request(const struct play *play, const struct step *step,
			   struct findings *findings)
{
	struct stimulus_key key = {play->scenario.seed, step->thread, step->index};
	enum clrig_answer answer = harness_request(harness, key, findings);

	if (answer == CLRIG_ANSWER_RIGHT)
		return ANSWER_RIGHT;
	return answer == CLRIG_ANSWER_CLEAN_ERROR ? ANSWER_CLEAN_ERROR : ANSWER_WRONG;
}

static void take_step(struct play *play, struct step *step, struct findings *findings)
{
	struct moment moment = {.step = step};
	const char *entry = "clrig_harness_request";
	enum answer answer;

	play_enter(&moment, 0);
	if (step->kind == STEP_INIT) {
		entry = "clrig_harness_setup";
		answer = harness_start(harness, findings) ? ANSWER_RIGHT : ANSWER_CLEAN_ERROR;
	} else if (step->kind == STEP_SHUTDOWN) {
		entry = "clrig_harness_teardown";
		harness_stop(harness, findings);
		answer = findings->count ? ANSWER_CLEAN_ERROR : ANSWER_RIGHT;
	} else {
		answer = request(play, step, findings);
	}
	play_leave(&moment);
	step->answer = answer;
	step->status = answer == ANSWER_CLEAN_ERROR ? -1 : 0;
	if (answer != ANSWER_RIGHT)
		play_note_sites(dlsym(handle, entry));
}

const struct callee harness_callee = {.load = load, .take_step = take_step, .unload = unload};
