/*
 * The reference for `clrig record --model`: it answers from the C models in host/workloads, so that
 * no expectation in this folder comes from the kernel that it tests. See README.md.
 */
#include "config.h"

#include "host/workloads/firmware.h"
#include "host/workloads/life.h"
#include "host/workloads/matmul.h"
#include "host/workloads/vadd.h"
#include "testbench/commands/bench/sim-kernels.h"
#include "testbench/vector/import/npy.h"
#include "util/file.h"
#include "util/text.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
	json_t *root;
	const json_t *step; /* the first */
	struct array first, second, result;
};

static struct array read_input(const char *name)
{
	char *path = text_format("in/%s.npy", name), *error = NULL;
	struct array array = {0};

	if (npy_read(path, SIZE_MAX, &array, &error) < 0)
		errx(EXIT_FAILURE, "%s", error);
	free(path);
	return array;
}

static void write_result(const struct request *request, const char *name)
{
	char *path = text_format("out/%s.npy", name), *error = NULL;

	if (npy_write(path, &request->result, &error) < 0)
		errx(EXIT_FAILURE, "%s", error);
	free(path);
}

/* The result starts as a copy of the first input. @p second may be NULL. */
static void read_inputs(struct request *request, const char *first, const char *second)
{
	request->result = request->first = read_input(first);
	request->result.data = xmemdup(request->first.data, array_bytes(&request->first));
	if (second)
		request->second = read_input(second);
}

static int32_t get_weight(const struct request *request, const char *name, size_t argument)
{
	const json_t *call = json_object_get(request->root, "call");
	const json_t *args = json_object_get(request->step, "args");

	return (int32_t)json_integer_value(call ? json_object_get(call, name)
						: json_array_get(args, argument));
}

static void answer_firmware(struct request *request)
{
	const char *options = json_string_value(json_object_get(request->root, "options"));

	read_inputs(request, "input1", "input2");

	bool fits = firmware_model(request->first.count, request->first.data, request->second.data,
				   get_weight(request, "w1", 4), get_weight(request, "w2", 5),
				   request->result.data);
	bool overflow = !fits && options && strstr(options, "FIRMWARE_CHECK_OVERFLOW");

	if (file_write("out/status", overflow ? "1" : "0", 1) < 0)
		err(EXIT_FAILURE, "out/status");
	write_result(request, "output");
}

static void answer_vadd(struct request *request)
{
	read_inputs(request, "a", "b");
	vadd_model(request->first.count, request->first.data, request->second.data,
		   request->result.data);
	write_result(request, "c");
}

static void answer_matmul(struct request *request)
{
	read_inputs(request, "a", "b");

	size_t m = request->first.shape[0], k = request->first.shape[1],
	       n = request->second.shape[1];
	struct array *c = &request->result;

	*c = (struct array){
		c->type, m * n, 2, {m, n}, xreallocarray(c->data, m * n, sizeof(float))};
	matmul_model(m, k, n, request->first.data, request->second.data, c->data);
	write_result(request, "c");
}

static void answer_life(struct request *request)
{
	read_inputs(request, "grid", NULL);
	life_model(request->first.shape[0], request->first.shape[1], request->result.data,
		   (size_t)json_integer_value(json_object_get(request->step, "repeat")));
	write_result(request, "grid");
}

static void answer_bench(struct request *request, const struct bench_kernel *kernel)
{
	struct array *out = &request->result;

	read_inputs(request, "a", kernel->second == SECOND_NONE ? NULL : "b");
	memset(out->data, 0, array_bytes(out));
	kernel->model(request->first.data, request->second.data, out->data, out->count);
	if (kernel->inputs_per_output != 1)
		out->count = out->shape[0] = kernel->inputs_per_output
						     ? out->count / kernel->inputs_per_output
						     : BENCH_KERNEL_GROUP;
	write_result(request, "out");
}

int main(int argc, char **argv)
{
	struct request request = {0};

	if (argc != 2 || chdir(argv[1]) < 0 ||
	    !(request.root = json_load_file("vector.json", 0, NULL)))
		errx(EXIT_FAILURE, "this is a command for clrig record --model");
	request.step = json_array_get(json_object_get(request.root, "steps"), 0);

	const char *kernel = json_string_value(json_object_get(request.step, "kernel"));

	if (!kernel || strcmp(kernel, "firmware") == 0)
		answer_firmware(&request);
	else if (strcmp(kernel, "vadd") == 0)
		answer_vadd(&request);
	else if (strcmp(kernel, "matmul") == 0)
		answer_matmul(&request);
	else if (strcmp(kernel, "life") == 0)
		answer_life(&request);
	else if (bench_kernel_find(kernel))
		answer_bench(&request, bench_kernel_find(kernel));
	else
		errx(EXIT_FAILURE, "there is no model of the kernel %s", kernel);
	free(request.result.data);
	free(request.second.data);
	free(request.first.data);
	json_decref(request.root);
	return EXIT_SUCCESS;
}
