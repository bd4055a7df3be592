#include "config.h"

#include "testbench/worker/local-memory.h"

#include "testbench/vector/device-info.h"
#include "testbench/vector/source/include-scan.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

/* As much as GPUs have. A CPU device offers megabytes, which would take long to fill. */
#define MAX_BYTES ((uint64_t)64 << 10)
#define GROUPS_A_UNIT 512

static const char source[] =
	"kernel void poison(volatile local uint *words, uint count, uint first)\n"
	"{\n"
	"	for (uint i = 0; i < count; i++)\n"
	"		words[i] = first + i;\n"
	"}\n";

/* The keyword, as opposed to a part of get_local_id. */
static bool mentions_local(const char *text)
{
	for (const char *at = text; at && (at = strstr(at, "local")); at++) {
		char next = at[strlen("local")];

		if (next != '_' && !isalnum((unsigned char)next))
			return true;
	}
	return false;
}

static bool may_use_local_memory(const struct vector_program *program)
{
	bool found = program->blob || mentions_local(program->options);
	struct includes includes;

	includes_find(program, &includes);
	for (size_t i = 0; i < program->n_sources; i++)
		found |= mentions_local(program->sources[i].text);
	for (size_t i = 0; i < program->n_headers; i++)
		found |= mentions_local(program->headers[i].text);
	for (size_t i = 0; i < includes.count; i++)
		found |= mentions_local(includes.files[i].text);
	includes_clear(&includes);
	return found;
}

/* Enough that every compute unit is likely to get one. */
static size_t count_groups(const struct clrig_device *device)
{
	uint64_t units = device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);

	return units > 1 ? (size_t)units * GROUPS_A_UNIT : 1;
}

static void fill(struct rig *rig, unsigned char poison)
{
	const struct clrig_device *device = rig_get_device(rig, 0);
	/* A runtime may keep some for itself, and refuses a launch that asks for it all. */
	uint64_t bytes = device_number(device, CL_DEVICE_LOCAL_MEM_SIZE) / 32 * 31;
	const cl_uint count = (cl_uint)(MIN(bytes, MAX_BYTES) / sizeof(cl_uint));
	/* Large in every type, but unlike the poison of buffers, which stands for "unwritten". */
	const cl_uint first = poison * 0x01010101U ^ 0x001d5e4cU;
	const struct clrig_arg args[] = {{CLRIG_ARG_LOCAL, .size = count * sizeof(cl_uint)},
					 {CLRIG_ARG_VALUE, .value = &count, .size = sizeof(count)},
					 {CLRIG_ARG_VALUE, .value = &first, .size = sizeof(first)}};
	const struct clrig_step step = {.launch = {"poison",
						   1,
						   {count_groups(device)},
						   {1},
						   .args = args,
						   .n_args = ARRAY_SIZE(args)}};
	struct vector *vector = vector_new();

	PUSH(vector->program.sources, vector->program.n_sources)->text = xstrdup(source);
	PUSH(vector->steps, vector->n_steps)->position = 1;
	if (clrig_job_new(&vector->job) == 0 && clrig_job_add_step(vector->job, &step) == 0) {
		struct fixture *fixture = fixture_new(rig, vector);
		struct outcome outcome;

		fixture_run(fixture, NULL, poison, &outcome);
		outcome_clear(&outcome, vector);
		fixture_free(fixture);
	}
	vector_free(vector);
}

void local_memory_poison(const struct fixture *fixture, unsigned char poison)
{
	const struct vector *vector = fixture_get_vector(fixture);

	if (fixture_get_program(fixture) && !vector->faults &&
	    may_use_local_memory(&vector->program))
		fill(fixture_get_rig(fixture), poison);
}
