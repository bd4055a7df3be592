/*
 * `clrig bench-subject ELEMENTS LAUNCHES FILE`: the program that the capture benchmarks run. If
 * its results are right, it writes to FILE how many enqueues a second of its thread's CPU time
 * buys.
 */
#include "config.h"

#include "driver/clrig.h"
#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LAUNCHES_IN_FLIGHT 256
#define STEP 0x9e3779b9U

static const char *source = "kernel void advance(global uint *words, uint step)\n"
			    "{\n"
			    "	words[get_global_id(0)] += step * (get_global_id(0) + 1);\n"
			    "}\n";

struct subject {
	size_t elements, launches;
	cl_command_queue queue;
	cl_program program;
	cl_kernel kernel;
	cl_mem words;
};

static double thread_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A call that fails leaves a null handle, which the next call that takes it refuses. */
static bool set_up(struct subject *subject, const struct clrig_device *device)
{
	cl_context context = clrig_device_get_context(device);
	size_t size = subject->elements * sizeof(cl_uint);
	const cl_uint zero = 0, step = STEP;

	subject->queue = clCreateCommandQueue(context, clrig_device_get_id(device), 0, NULL);
	subject->words = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
	subject->program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	if (clBuildProgram(subject->program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL))
		return false;
	subject->kernel = clCreateKernel(subject->program, "advance", NULL);
	return !clSetKernelArg(subject->kernel, 0, sizeof(cl_mem), &subject->words) &&
	       !clSetKernelArg(subject->kernel, 1, sizeof(step), &step) &&
	       !clEnqueueFillBuffer(subject->queue, subject->words, &zero, sizeof(zero), 0, size, 0,
				    NULL, NULL);
}

/* @return the time that the enqueues took, or 0 */
static double launch_all(const struct subject *subject)
{
	double seconds = 0;

	for (size_t done = 0; done < subject->launches;) {
		double start = thread_seconds();

		do {
			if (clEnqueueNDRangeKernel(subject->queue, subject->kernel, 1, NULL,
						   &subject->elements, NULL, 0, NULL, NULL))
				return 0;
		} while (++done < subject->launches && done % LAUNCHES_IN_FLIGHT);
		seconds += thread_seconds() - start;
		if (clFinish(subject->queue))
			return 0;
	}
	return seconds;
}

static bool last_word_is_right(const struct subject *subject)
{
	cl_uint word;

	return !clEnqueueReadBuffer(subject->queue, subject->words, CL_TRUE,
				    (subject->elements - 1) * sizeof(word), sizeof(word), &word, 0,
				    NULL, NULL) &&
	       word == (cl_uint)(STEP * subject->elements * subject->launches);
}

int verb_bench_subject(int argc, char **argv)
{
	struct clrig_device *device;

	if (argc != 4)
		usage_error("bench-subject is for `clrig bench` to run");
	if (clrig_device_open(NULL, &device) < 0)
		return EXIT_MACHINE;

	struct subject subject = {strtoull(argv[1], NULL, 10),
				  .launches = strtoull(argv[2], NULL, 10)};
	double seconds = set_up(&subject, device) ? launch_all(&subject) : 0;
	char *rate = seconds > 0 && last_word_is_right(&subject)
			     ? text_format("%f\n", (double)subject.launches / seconds)
			     : NULL;
	bool written = rate && file_write(argv[3], rate, strlen(rate)) == 0;

	free(rate);
	clReleaseKernel(subject.kernel);
	clReleaseProgram(subject.program);
	clReleaseMemObject(subject.words);
	clReleaseCommandQueue(subject.queue);
	clrig_device_free(device);
	return written ? EXIT_PASSED : EXIT_MACHINE;
}
