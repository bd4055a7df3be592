/*
 * `clrig bench-kernel NAME SIZE SECONDS FILE`: the OpenCL program that `clrig bench sim` runs under
 * each simulator. It launches a kernel until the launches add up to SECONDS, checks each result,
 * and writes its figures to FILE. A SIZE of 0 is the kernel's own.
 */
#include "config.h"

#include "driver/clrig.h"
#include "testbench/commands/bench/sim-kernels.h"
#include "testbench/commands/verbs.h"
#include "testbench/report/report.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/install-paths.h"
#include "util/process-info.h"
#include "util/rng.h"
#include "util/text.h"

#include <jansson.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct subject {
	const struct bench_kernel *shape;
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
};

struct words {
	union word *items;
	size_t count;
};

struct problem {
	struct words a, b, expected, found;
};

static void check(cl_int status, const char *call)
{
	if (status == CL_SUCCESS)
		return;
	fprintf(stderr, "clrig: %s: %s\n", call, clrig_status_get_name(status) ?: "unknown error");
	exit(EXIT_MACHINE);
}

static void open_subject(struct subject *subject)
{
	char *path = install_path_data("firmware/bench.cl");
	const char *source = file_read(path, SIZE_MAX, NULL);
	struct clrig_device *chosen;
	cl_program program;
	cl_device_id device;
	cl_int status;

	check(source ? CL_SUCCESS : CL_INVALID_VALUE, path);
	check(clrig_device_open(NULL, &chosen), "opening the device");
	device = clrig_device_get_id(chosen);
	subject->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	check(status, "clCreateContext");
	subject->queue =
		clCreateCommandQueueWithProperties(subject->context, device, NULL, &status);
	check(status, "clCreateCommandQueueWithProperties");
	program = clCreateProgramWithSource(subject->context, 1, &source, NULL, &status);
	check(status, "clCreateProgramWithSource");
	check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "clBuildProgram");
	subject->kernel = clCreateKernel(program, subject->shape->name, &status);
	check(status, "clCreateKernel");
	check(clReleaseProgram(program), "clReleaseProgram");
	clrig_device_free(chosen);
	free((void *)source);
	free(path);
}

static void close_subject(struct subject *subject)
{
	check(clReleaseKernel(subject->kernel), "clReleaseKernel");
	check(clReleaseCommandQueue(subject->queue), "clReleaseCommandQueue");
	check(clReleaseContext(subject->context), "clReleaseContext");
}

static struct words draw_words(size_t count, bool are_floats, struct rng *rng)
{
	struct words words = {xcalloc(count, sizeof(union word)), count};

	for (size_t i = 0; i < count; i++) {
		if (are_floats)
			words.items[i].real = (float)rng_below(rng, 100);
		else
			words.items[i].integer = (uint32_t)rng_next(rng);
	}
	return words;
}

static struct problem make_problem(const struct bench_kernel *shape, size_t size)
{
	size_t n_outputs =
		shape->inputs_per_output ? size / shape->inputs_per_output : BENCH_KERNEL_GROUP;
	size_t n_second = shape->second == SECOND_SQUARE  ? BENCH_KERNEL_WIDTH * BENCH_KERNEL_WIDTH
			  : shape->second == SECOND_ALIKE ? size
							  : 0;
	struct rng rng = {size};
	struct problem problem = {.expected = {xcalloc(n_outputs, sizeof(union word)), n_outputs}};

	problem.a = draw_words(size, shape->has_floats, &rng);
	problem.b = draw_words(n_second, shape->has_floats, &rng);
	problem.found = draw_words(n_outputs, false, &rng);
	shape->model(problem.a.items, problem.b.items, problem.expected.items, size);
	return problem;
}

static void clear_problem(struct problem *problem)
{
	free(problem->a.items);
	free(problem->b.items);
	free(problem->expected.items);
	free(problem->found.items);
}

static cl_mem add_buffer(const struct subject *subject, cl_uint index, const struct words *words,
			 bool has_contents)
{
	size_t bytes = words->count * sizeof(*words->items);
	cl_int status;
	cl_mem buffer = clCreateBuffer(subject->context, CL_MEM_READ_WRITE, bytes, NULL, &status);

	check(status, "clCreateBuffer");
	if (has_contents)
		check(clEnqueueWriteBuffer(subject->queue, buffer, CL_TRUE, 0, bytes, words->items,
					   0, NULL, NULL),
		      "clEnqueueWriteBuffer");
	check(clSetKernelArg(subject->kernel, index, sizeof(buffer), &buffer), "clSetKernelArg");
	return buffer;
}

static double time_launch(const struct subject *subject, size_t size)
{
	size_t global[] = {size / subject->shape->inputs_per_item, 1};
	size_t local[] = {BENCH_KERNEL_GROUP, 1};
	uint64_t start = clock_now();

	if (subject->shape->is_grid) {
		global[0] = BENCH_KERNEL_WIDTH;
		global[1] = size / BENCH_KERNEL_WIDTH;
		local[0] = local[1] = BENCH_KERNEL_TILE;
	}
	check(clEnqueueNDRangeKernel(subject->queue, subject->kernel, 1 + subject->shape->is_grid,
				     NULL, global, local, 0, NULL, NULL),
	      "clEnqueueNDRangeKernel");
	check(clFinish(subject->queue), "clFinish");
	return clock_seconds_since(start);
}

/* On new buffers. @return the launch's seconds */
static double solve(const struct subject *subject, struct problem *problem)
{
	size_t bytes = problem->found.count * sizeof(union word);
	cl_mem buffers[3];
	cl_uint count = 1;
	double seconds;

	memset(problem->found.items, 0, bytes);
	buffers[0] = add_buffer(subject, 0, &problem->a, true);
	if (problem->b.count)
		buffers[count++] = add_buffer(subject, 1, &problem->b, true);
	buffers[count] =
		add_buffer(subject, count, &problem->found, !subject->shape->inputs_per_output);
	seconds = time_launch(subject, problem->a.count);
	check(clEnqueueReadBuffer(subject->queue, buffers[count], CL_TRUE, 0, bytes,
				  problem->found.items, 0, NULL, NULL),
	      "clEnqueueReadBuffer");
	for (cl_uint i = 0; i <= count; i++)
		check(clReleaseMemObject(buffers[i]), "clReleaseMemObject");
	if (memcmp(problem->found.items, problem->expected.items, bytes) != 0) {
		fprintf(stderr, "clrig: kernel %s gave a wrong result\n", subject->shape->name);
		exit(EXIT_FINDING);
	}
	return seconds;
}

static json_t *measure(const struct subject *subject, size_t size, double duration)
{
	struct problem problem = make_problem(subject->shape, size);
	size_t bytes = (size + problem.b.count + problem.found.count) * sizeof(union word);
	size_t launches = 1, before, growth;
	double seconds;

	/* Memory that the compiler has freed would otherwise hide what the launch takes. */
	malloc_trim(0);
	process_reset_peak_resident();
	before = process_get_resident(getpid());
	seconds = solve(subject, &problem);
	growth = MAX(process_get_peak_resident(), before) - before;
	for (; seconds < duration; launches++)
		seconds += solve(subject, &problem);
	clear_problem(&problem);
	return json_pack("{s:f, s:f}", "rate", (double)(launches * size) / seconds, "memory",
			 (double)growth / (double)bytes);
}

int verb_bench_kernel(int argc, char **argv)
{
	struct subject subject = {.shape = argc == 5 ? bench_kernel_find(argv[1]) : NULL};
	struct problem small;
	json_t *figures;
	size_t size;
	int rc;

	if (!subject.shape)
		return EXIT_BAD_INPUT;
	size = roundup(strtoul(argv[2], NULL, 10), BENCH_KERNEL_STEP) ?: subject.shape->size;
	open_subject(&subject);

	/* Whatever a simulator compiles on first use is not timed. */
	small = make_problem(subject.shape,
			     subject.shape->is_grid
				     ? BENCH_KERNEL_WIDTH * BENCH_KERNEL_TILE
				     : subject.shape->inputs_per_item * BENCH_KERNEL_GROUP);
	solve(&subject, &small);
	clear_problem(&small);

	figures = measure(&subject, size, strtod(argv[3], NULL));
	rc = json_dump_file(figures, argv[4], 0);
	json_decref(figures);
	close_subject(&subject);
	return rc < 0 ? EXIT_MACHINE : EXIT_PASSED;
}
