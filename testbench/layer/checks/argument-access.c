#include "config.h"

#include "testbench/layer/checks/argument-access.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/core/program-object.h"
#include "util/digest.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 256
#define SAMPLES 4
#define MAX_SAMPLE_BYTES (16 << 20)
/* The widest element that a kernel might leave partly as it was. */
#define EDGE_BYTES 16

/* A buffer's contents before a launch. */
struct sample {
	const struct access *access;
	char *before;
	struct sample *next;
};

static struct kernel_usage *buckets[BUCKETS];

static uint64_t digest_of(const struct program *program)
{
	struct object_state *state = state_of(program);

	if (state->digest)
		return state->digest;
	if (program->text)
		state->digest = digest_bytes(0, program->text, program->size);
	else if (program->n_binaries)
		state->digest = digest_bytes(0, program->binaries->data, program->binaries->size);
	else
		state->digest = program->object.generation;
	return state->digest;
}

static uint64_t key_of(const struct kernel *kernel)
{
	const struct program *program = kernel->program;
	uint64_t key = rng_derive(digest_text(0, kernel->name), kernel->n_args);

	if (!program)
		return rng_derive(key, kernel->object.generation);
	return digest_text(rng_derive(key, digest_of(program)),
			   program->builds ? program->builds->options : NULL);
}

static struct kernel_usage *find_usage(const struct kernel *kernel)
{
	uint64_t key = key_of(kernel);
	struct kernel_usage **link = &buckets[key % BUCKETS];

	while (*link && (*link)->key != key)
		link = &(*link)->next;
	if (!*link) {
		*link = layer_alloc(sizeof(**link) + kernel->n_args * sizeof(struct arg_usage));
		(*link)->key = key;
		(*link)->name = layer_copy_text(kernel->name);
		(*link)->n_args = kernel->n_args;
	}
	return *link;
}

struct kernel_usage *kernel_usage_of(const struct kernel *kernel)
{
	struct object_state *state = state_of(kernel);

	if (!state->usage)
		state->usage = find_usage(kernel);
	state->usage->example = kernel->object.handle;
	return state->usage;
}

static void consult_qualifiers(struct kernel_usage *usage)
{
	struct kernel *kernel = object_find(OBJECT_KERNEL, usage->example);

	if (!kernel || !kernel->object.refs || state_of(kernel)->usage != usage)
		return;
	object_keep(kernel);

	const struct param *params = kernel_params(kernel);

	for (cl_uint i = 0; params && i < usage->n_args; i++) {
		usage->args[i].only_reads = params[i].address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
					    params[i].qualifiers & CL_KERNEL_ARG_TYPE_CONST ||
					    params[i].access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
		usage->args[i].writes |= params[i].access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
	}
	usage->consulted = true;
	object_let_go(kernel);
}

void kernel_usage_investigate(struct kernel_usage *usage, int arg)
{
	if (!usage->consulted)
		consult_qualifiers(usage);
	usage->args[arg].suspected = true;
}

static bool wants_sample(const struct kernel_usage *usage, const struct access *access)
{
	const struct arg_usage *arg = access->arg >= 0 ? &usage->args[access->arg] : NULL;

	/* Until the launch runs, disguised SVM holds the host's copy. */
	if (arg && access->mem->object.kind == OBJECT_SVM && access->mem->disguised)
		return false;
	if (!arg || !arg->suspected || arg->only_reads || arg->writes_throughout ||
	    arg->samples >= SAMPLES || !access->writes || access->mem->type != CL_MEM_OBJECT_BUFFER)
		return false;
	if (access->mem->size > MAX_SAMPLE_BYTES)
		violation_unchecked(
			"whether kernels write to buffers above 16 MiB, so conflicts there stay warnings");
	return access->mem->size <= MAX_SAMPLE_BYTES;
}

static void hold_if_wanted(struct command *command)
{
	for (size_t i = 0; monitor.probing && command->launch.kernel && i < command->n_accesses;
	     i++)
		command->hold |= wants_sample(kernel_usage_of(command->launch.kernel),
					      &command->accesses[i]);
}

/* NULL on failure. Unlocks. */
static char *contents_of(const struct command *command, const struct access *access)
{
	char *contents = malloc(access->mem->size);

	if (contents &&
	    mem_read(command->queue, access->mem, 0, access->mem->size, contents) == CL_SUCCESS)
		return contents;
	free(contents);
	return NULL;
}

/* A buffer that is in two arguments cannot show which of them was written. */
static bool is_aliased(const struct command *command, const struct access *access)
{
	for (size_t i = 0; i < command->n_accesses; i++)
		if (&command->accesses[i] != access &&
		    command->accesses[i].mem->root == access->mem->root)
			return true;
	return false;
}

static void before(struct command *command)
{
	for (size_t i = 0; monitor.probing && command->launch.kernel && i < command->n_accesses;
	     i++) {
		const struct access *access = &command->accesses[i];
		struct command_state *state = command_state(command);

		if (!wants_sample(kernel_usage_of(command->launch.kernel), access) ||
		    is_aliased(command, access))
			continue;

		struct sample sample = {access, contents_of(command, access), state->sample};

		state->sample = layer_copy(&sample, sizeof(sample));
	}
}

static void compare(struct arg_usage *arg, const char *before, const char *after, size_t size)
{
	size_t edge = size < EDGE_BYTES ? size : EDGE_BYTES;

	arg->samples++;
	arg->writes |= memcmp(before, after, size) != 0;
	arg->writes_throughout |= memcmp(before, after, edge) != 0 &&
				  memcmp(before + size - edge, after + size - edge, edge) != 0;
}

static void after(struct command *command, cl_int status)
{
	struct command_state *state = command_state(command);

	while (state->sample) {
		struct sample *sample = state->sample;
		const struct access *access = sample->access;
		char *now = sample->before && status == CL_COMPLETE && !command->skip
				    ? contents_of(command, access)
				    : NULL;

		if (now)
			compare(&kernel_usage_of(command->launch.kernel)->args[access->arg],
				sample->before, now, access->mem->size);
		state->sample = sample->next;
		free(now);
		free(sample->before);
		free(sample);
	}
}

const struct check argument_access_check = {
	.hooks = {.command = hold_if_wanted, .before = before, .after = after},
};
