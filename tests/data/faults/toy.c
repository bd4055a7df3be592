/*
 * A careful three-call driver, but for the flaw that $FLAW names. With -DPROGRAM it checks itself,
 * and exits with 7 after an error and 1 after wrong data. With -DHARNESS it is a harness.
 */
#include "driver.h"

#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has(const char *flaw)
{
	const char *chosen = getenv("FLAW");

	return chosen && strcmp(chosen, flaw) == 0;
}

int shutdown_driver(CLObject *ocl)
{
	if (ocl->kernel)
		clReleaseKernel(ocl->kernel);
	if (ocl->program)
		clReleaseProgram(ocl->program);
	if (ocl->command_queue)
		clReleaseCommandQueue(ocl->command_queue);
	if (ocl->context)
		clReleaseContext(ocl->context);
	free(ocl);
	return 0;
}

static cl_int build(CLObject *ocl)
{
	char source[8192] = "";
	const char *text = source;
	FILE *file = fopen("firmware.cl", "r");
	cl_int err;

	if (!file || !fread(source, 1, sizeof(source) - 1, file))
		abort();
	fclose(file);
	ocl->program = clCreateProgramWithSource(ocl->context, 1, &text, NULL, &err);
	if (!err)
		err = clBuildProgram(ocl->program, 0, NULL, NULL, NULL, NULL);
	if (!err)
		ocl->kernel = clCreateKernel(ocl->program, "firmware", &err);
	return err;
}

CLObject *init_driver(void)
{
	CLObject *ocl = calloc(1, sizeof(*ocl));

	if (!ocl)
		return NULL;

	cl_int err = clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &ocl->device_id, NULL);

	pthread_mutex_init(&ocl->device_lock, NULL);
	if (!err)
		ocl->context = clCreateContext(NULL, 1, &ocl->device_id, NULL, NULL, &err);
	if (!err)
		ocl->command_queue = clCreateCommandQueue(ocl->context, ocl->device_id, 0, &err);
	if (!err && !build(ocl))
		return ocl;
	shutdown_driver(ocl);
	return NULL;
}

static cl_int launch(CLObject *ocl, size_t count)
{
	cl_int status = CL_QUEUED, err;
	cl_event event;

	do
		err = clEnqueueNDRangeKernel(ocl->command_queue, ocl->kernel, 1, NULL, &count, NULL,
					     0, NULL, &event);
	while (err && has("insists"));
	if (err)
		return err;
	while (has("polls") && status != CL_COMPLETE && !clFlush(ocl->command_queue))
		clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status,
			       NULL);
	err = clWaitForEvents(1, &event);
	if (err && clFinish(ocl->command_queue) && has("aborts-in-clean-up"))
		abort();
	clReleaseEvent(event);
	return err;
}

static cl_int download(CLObject *ocl, cl_mem mem, size_t size, void *to)
{
	cl_int err = clEnqueueReadBuffer(ocl->command_queue, mem, !has("blind"), 0, size, to, 0,
					 NULL, NULL);

	if (has("blind") && !err)
		return clFinish(ocl->command_queue);
	return has("ignores") ? 0 : err;
}

static int compute(CLObject *ocl, const cl_mem *mems, size_t count, int *output)
{
	int word = -1, tries = has("impatient") ? 1 : 100, err = 0;

	while (!err && word == -1 && (tries-- || has("tireless") || has("plods"))) {
		err = launch(ocl, count);
		if (!err)
			err = clEnqueueReadBuffer(ocl->command_queue, mems[3], CL_TRUE, 0,
						  sizeof(word), &word, 0, NULL, NULL);
		if (word == -1 && has("drowsy"))
			sleep(60);
		if (tries < -200 && has("plods"))
			poll(NULL, 0, 1000000);
	}
	if (err || word)
		return err ? err : has("vague") ? -1 : word;
	return download(ocl, mems[2], count * sizeof(int), output);
}

/* Its calls serve no purpose but to fail. */
static cl_int prepare(CLObject *ocl, const cl_mem *mems, const int *input1, const int *input2)
{
	cl_command_queue queue = ocl->command_queue;
	cl_int err = clEnqueueWriteBuffer(queue, mems[0], CL_FALSE, 0, 4, input1, 0, NULL, NULL);

	if (!err)
		err = clEnqueueWriteBuffer(queue, mems[1], CL_FALSE, 0, 4, input2, 0, NULL, NULL);
	return err ? err : clFlush(queue);
}

/* Likewise. */
static cl_int probe(CLObject *ocl)
{
	size_t size;
	cl_int err = clGetContextInfo(ocl->context, CL_CONTEXT_DEVICES, 0, NULL, &size);

	return err ? err : clGetKernelInfo(ocl->kernel, CL_KERNEL_NUM_ARGS, 0, NULL, &size);
}

static cl_int pass_gate(CLObject *ocl)
{
	cl_int err;
	cl_event gate = clCreateUserEvent(ocl->context, &err);

	if (err)
		return err;
	err = clEnqueueMarkerWithWaitList(ocl->command_queue, 1, &gate, NULL);
	if (clSetUserEventStatus(gate, CL_COMPLETE))
		clSetUserEventStatus(gate, CL_COMPLETE);
	clReleaseEvent(gate);
	return err;
}

static cl_int take_detour(CLObject *ocl, const cl_mem *mems, const int *input1, const int *input2)
{
	static void *volatile scratch;

	if (has("keeps-memory") && !scratch && !(scratch = malloc(64)))
		abort();
	while (has("probes-for-ever") && probe(ocl))
		continue;
	if (has("probes-once") && !ocl->thread_num++)
		ocl->status = probe(ocl);
	if (has("leaves-writes"))
		return prepare(ocl, mems, input1, input2);
	return has("gated") ? pass_gate(ocl) : ocl->status;
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	int busy = -1, scalars[] = {w1, w2, (int)count};
	int *contents[] = {input1, input2, output, &busy};
	cl_mem mems[4] = {0};
	cl_int err = 0;

	if (!count)
		return 0;
	pthread_mutex_lock(&ocl->device_lock);
	for (cl_uint i = 0; i < 4 && !err; i++)
		mems[i] = clCreateBuffer(ocl->context, CL_MEM_COPY_HOST_PTR,
					 (i < 3 ? count : 1) * sizeof(int), contents[i], &err);
	if (has("trusts-buffers") && err) {
		clEnqueueWriteBuffer(ocl->command_queue, mems[0], CL_TRUE, 0, 4, input1, 0, NULL,
				     NULL);
		abort();
	}
	for (cl_uint i = 0; i < 7 && (!err || (i && has("keeps-last-error"))); i++)
		err = i < 4 ? clSetKernelArg(ocl->kernel, i, sizeof(cl_mem), &mems[i])
			    : clSetKernelArg(ocl->kernel, i, sizeof(int), &scalars[i - 4]);
	if (!err)
		err = take_detour(ocl, mems, input1, input2);
	if (!err && !(has("skips-after-tries") && probe(ocl) && probe(ocl)))
		err = compute(ocl, mems, count, output);
	if (err && (has("exits") || has("keeps-last-error")))
		exit(3);
	for (int i = 0; i < 4 && mems[i]; i++)
		clReleaseMemObject(mems[i]);
	pthread_mutex_unlock(&ocl->device_lock);
	return err;
}

#if defined PROGRAM || defined HARNESS
static int check_itself(CLObject *ocl)
{
	int a[] = {1, 2, 3}, b[] = {4, 5, 6}, output[3] = {0};

	if (run_driver(ocl, 3, a, b, 6, 7, output))
		return 7;
	return output[0] != 118 || output[2] != 306;
}
#endif

#ifdef PROGRAM
int main(void)
{
	CLObject *ocl = init_driver();
	int status = ocl ? check_itself(ocl) : 7;

	if (ocl)
		shutdown_driver(ocl);
	return status;
}
#endif

#ifdef HARNESS
#include <harness.h>

int clrig_harness_setup(void **state)
{
	*state = init_driver();
	return *state ? 0 : -1;
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t size)
{
	int status = check_itself(state);

	return status == 7 ? CLRIG_ANSWER_CLEAN_ERROR
	       : status	   ? CLRIG_ANSWER_WRONG
			   : CLRIG_ANSWER_RIGHT;
}

int clrig_harness_teardown(void *state)
{
	return shutdown_driver(state);
}
#endif
