/*
 * A client for the layer's tests. It writes what it sees as lines of text, and CLRIG_PROBE lists
 * what else it does:
 *   log       note calls, objects, commands and callbacks, with their stacks
 *   hold      hold every command, run it only when forced, and then the newest first
 *   launches  hold launches alone, run them at once, and note their first buffer's first int
 *   faults    terminate the launches of "doomed", skip those of "idle", and fail clCreateSampler
 *   disguise  give the runtime copies of host-pointer buffers
 */
#include "config.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/program-object.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct client probe;
static bool logs, holds_all, holds_launches, injects, disguises;

__attribute__((format(printf, 2, 3))) static void note(uint32_t stack, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	journal_write(JOURNAL_TEST, &stack, sizeof(stack), text, strlen(text) + 1);
}

static struct command *choose(struct command *const *ready, size_t count,
			      enum engine_occasion occasion)
{
	if (occasion == ENGINE_CHANCE || occasion == ENGINE_POLL)
		return NULL;
	for (size_t i = count; i-- > 0;)
		if (occasion == ENGINE_STALL || ready[i]->needed || ready[i]->flushed)
			return ready[i];
	return NULL;
}

static bool start(void)
{
	const char *modes = getenv("CLRIG_PROBE");

	if (!modes)
		return false;
	logs = strstr(modes, "log");
	holds_all = strstr(modes, "hold");
	holds_launches = strstr(modes, "launches");
	injects = strstr(modes, "faults");
	disguises = strstr(modes, "disguise");
	probe.wants_sites = logs;
	probe.wants_engine = holds_all || holds_launches || strstr(modes, "engine");
	probe.choose = holds_all ? choose : NULL;
	/* So that a slow machine cannot change what a case sees. */
	if (strstr(modes, "patient"))
		engine_settings.idle_ns = engine_settings.stall_ns = UINT64_C(3600000000000);
	return true;
}

static void enter(struct call *call)
{
	struct clCreateBuffer_args *buffer = &call->args.clCreateBuffer;

	if (injects && call->id == CALL_clCreateSampler)
		call_answer(call, CL_OUT_OF_RESOURCES);
	if (disguises && call->id == CALL_clCreateBuffer && buffer->flags & CL_MEM_USE_HOST_PTR)
		buffer->flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
}

static void leave(struct call *call)
{
	if (logs)
		note(call_stack(call), "call %s %d", call_name(call->id), call->status);
}

static void created(struct object *object)
{
	if (logs && !object->permanent)
		note(object->stack, "created %s", object_noun(object));
}

static void note_leak(struct object *object, void *unused)
{
	(void)unused;
	note(object->stack, "leaked %s", object_noun(object));
}

static void finish(void)
{
	object_visit_live(note_leak, NULL);
}

static void note_launch(const struct command *command)
{
	struct kernel *kernel = command->launch.kernel;
	const struct param *params = kernel_params(kernel);
	const struct build *build = kernel->program->builds;

	note(command->stack, "launch %s(%s %s) options '%s' inputs %zu", kernel->name,
	     params ? params[0].type : "?", params ? params[0].name : "?",
	     build->options ? build->options : "", build->n_inputs);
}

static void command(struct command *command)
{
	command->hold = holds_all || (holds_launches && command->kind == COMMAND_LAUNCH);
	if (!logs || command->flaw)
		return;
	if (command->kind == COMMAND_LAUNCH)
		note_launch(command);
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		const struct span *span = &access->span;

		note(command->stack, "%s %s%s %zu+%zux%zu/%zu", call_name(command->id),
		     access->writes ? "writes " : "reads ",
		     access->mem ? object_noun(&access->mem->object) : "host",
		     access->mem ? span->start : 0, span->width, span->rows, span->row_pitch);
	}
}

static void note_contents(const char *when, struct command *command)
{
	cl_int value = 0;

	if (holds_launches && command->kind == COMMAND_LAUNCH && command->n_accesses &&
	    mem_read(command->queue, command->accesses[0].mem, 0, sizeof(value), &value) == 0)
		note(0, "%s %d", when, value);
}

static void before(struct command *command)
{
	note_contents("before", command);
	if (!injects || command->kind != COMMAND_LAUNCH)
		return;
	if (strcmp(command->launch.kernel->name, "doomed") == 0)
		engine_terminate(command, CL_OUT_OF_RESOURCES);
	command->skip = strcmp(command->launch.kernel->name, "idle") == 0;
}

static void after(struct command *command, cl_int status)
{
	if (status == CL_COMPLETE)
		note_contents("after", command);
}

static void callback_begin(struct callback *callback)
{
	if (logs)
		note(callback->stack, "callback on %s", object_noun(callback->object));
}

static struct client probe = {
	.id = CLIENT_TEST,
	.name = "probe",
	.start = start,
	.finish = finish,
	.enter = enter,
	.leave = leave,
	.created = created,
	.command = command,
	.before = before,
	.after = after,
	.callback_begin = callback_begin,
};
LAYER_CLIENT(probe);
