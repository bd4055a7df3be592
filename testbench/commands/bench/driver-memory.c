#include "config.h"

#include "testbench/commands/bench/driver-limits.h"

#include "host/host-threads.h"
#include "testbench/commands/bench/callers.h"
#include "util/clock.h"
#include "util/cores.h"
#include "util/interrupt.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Spelt out, so that the rate does not depend on what the compiler chooses to vectorise. */
#define QUAD 4
typedef uint32_t quad __attribute__((vector_size(QUAD * sizeof(uint32_t))));

struct stream {
	quad *input1, *input2, *output;
	size_t n_quads;
	unsigned int threads;

	uint64_t deadline;
	_Atomic uint64_t quads_done;
};

static void add_until_deadline(unsigned int thread, void *context)
{
	struct stream *stream = context;
	const quad *input1 = stream->input1, *input2 = stream->input2;
	quad *output = stream->output;
	size_t first = stream->n_quads * thread / stream->threads;
	size_t end = stream->n_quads * (thread + 1) / stream->threads, done = 0;

	do {
		for (size_t i = first; i < end; i++)
			output[i] = input1[i] + input2[i];
		done += end - first;
	} while (clock_now() < stream->deadline && !interrupt_signal());
	stream->quads_done += done;
}

static bool is_right(const struct stream *stream)
{
	for (size_t i = 0; i < stream->n_quads; i++) {
		quad error = stream->output[i] - stream->input1[i] - stream->input2[i];

		if (error[0] | error[1] | error[2] | error[3])
			return false;
	}
	return true;
}

static double run_round(void *context, double seconds, struct result *result)
{
	struct stream *stream = context;

	memset(stream->output, 0, stream->n_quads * sizeof(quad));
	stream->quads_done = 0;

	uint64_t start = clock_now();
	stream->deadline = start + (uint64_t)(seconds * 1e9);

	int error = host_run(stream->threads, add_until_deadline, stream);
	seconds = clock_seconds_since(start);
	if (error || !is_right(stream)) {
		result_set_trouble(result, TROUBLE_MACHINE,
				   "cannot measure the memory's bandwidth: %s",
				   error ? strerror(error) : "the sums are wrong");
		return 0;
	}
	return request_megabytes(stream->quads_done * QUAD) / seconds;
}

/* Untouched pages would all be the same page of zeros. */
static quad *filled(size_t n_quads, int byte)
{
	return memset(xcalloc(n_quads, sizeof(quad)), byte, n_quads * sizeof(quad));
}

bool compare_with_memory(const struct bench *bench, const struct side *subject, size_t size,
			 struct comparison *out, struct result *result)
{
	size_t n_quads = howmany(size, QUAD);
	struct stream stream = {filled(n_quads, 1), filled(n_quads, 2), filled(n_quads, 0), n_quads,
				.threads = cores_count()};
	const struct side limit = {"all cores, in C", run_round, &stream};
	bool measured = bench_compare(bench, subject, &limit, out, result);

	free(stream.input1);
	free(stream.input2);
	free(stream.output);
	return measured;
}
