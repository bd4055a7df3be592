#include "config.h"

#include "testbench/commands/bench/driver-limits.h"

#include "driver/clrig.h"
#include "testbench/commands/bench/callers.h"
#include "util/clock.h"
#include "util/interrupt.h"

#include <string.h>

#define PATTERN 0x5a

enum {
	UP,
	DOWN,
	N_DIRECTIONS
};

struct direction {
	size_t size; /* in bytes */
	cl_command_queue queue;
	cl_mem buffer, pinned;
	unsigned char *host; /* the mapping of `pinned` */
};

static int transfer(const struct direction *way, bool writes, cl_bool blocks)
{
	int rc = writes ? clEnqueueWriteBuffer(way->queue, way->buffer, blocks, 0, way->size,
					       way->host, 0, NULL, NULL)
			: clEnqueueReadBuffer(way->queue, way->buffer, blocks, 0, way->size,
					      way->host, 0, NULL, NULL);

	return rc != 0 ? rc : clFlush(way->queue);
}

static int set_up(struct direction *way, const struct clrig_device *device)
{
	cl_context context = clrig_device_get_context(device);
	cl_int rc;

	way->queue = clCreateCommandQueue(context, clrig_device_get_id(device), 0, &rc);
	if (rc == 0)
		way->buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, way->size, NULL, &rc);
	if (rc == 0)
		way->pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, way->size, NULL, &rc);
	if (rc == 0)
		way->host = clEnqueueMapBuffer(way->queue, way->pinned, CL_TRUE,
					       CL_MAP_READ | CL_MAP_WRITE, 0, way->size, 0, NULL,
					       NULL, &rc);
	if (rc != 0)
		return rc;
	memset(way->host, PATTERN, way->size);
	return transfer(way, true, CL_TRUE);
}

static void tear_down(const struct direction *way)
{
	if (way->host)
		clEnqueueUnmapMemObject(way->queue, way->pinned, way->host, 0, NULL, NULL);
	if (way->queue) {
		clFinish(way->queue);
		clReleaseCommandQueue(way->queue);
	}
	if (way->pinned)
		clReleaseMemObject(way->pinned);
	if (way->buffer)
		clReleaseMemObject(way->buffer);
}

static int exchange(const struct direction directions[N_DIRECTIONS])
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < N_DIRECTIONS; i++)
		rc = transfer(&directions[i], i == UP, CL_FALSE);
	for (size_t i = 0; rc == 0 && i < N_DIRECTIONS; i++)
		rc = clFinish(directions[i].queue);
	return rc;
}

static bool has_pattern(const struct direction *way)
{
	return way->host[0] == PATTERN && memcmp(way->host, way->host + 1, way->size - 1) == 0;
}

static void complain(struct result *result, int rc)
{
	result_set_trouble(result, TROUBLE_MACHINE, "cannot measure pinned transfers: %s",
			   rc == 0 ? "wrong data came back"
				   : (clrig_status_get_name(rc) ?: "unknown error"));
}

static double run_round(void *context, double seconds, struct result *result)
{
	const struct direction *directions = context;
	size_t bytes = 0;
	int rc;

	memset(directions[DOWN].host, 0, directions[DOWN].size);

	uint64_t start = clock_now();
	do {
		rc = exchange(directions);
		bytes += directions[DOWN].size;
	} while (rc == 0 && clock_seconds_since(start) < seconds && !interrupt_signal());
	seconds = clock_seconds_since(start);
	if (rc != 0 || !has_pattern(&directions[DOWN])) {
		complain(result, rc);
		return 0;
	}
	return request_megabytes(bytes / sizeof(int)) / seconds;
}

bool compare_with_transfers(const struct bench *bench, const struct side *subject, size_t size,
			    struct comparison *out, struct result *result)
{
	struct direction directions[] = {
		[UP] = {.size = 2 * size * sizeof(int)}, [DOWN] = {.size = size * sizeof(int)}};
	const struct side limit = {"pinned transfers", run_round, directions};
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < N_DIRECTIONS; i++)
		rc = set_up(&directions[i], bench->device);
	if (rc != 0)
		complain(result, rc);

	bool measured = rc == 0 && bench_compare(bench, subject, &limit, out, result);
	for (size_t i = 0; i < N_DIRECTIONS; i++)
		tear_down(&directions[i]);
	return measured;
}
