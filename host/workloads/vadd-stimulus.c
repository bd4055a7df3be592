#include "config.h"

#include "host/workloads/vadd.h"

#include "host/draw.h"
#include "host/workload-job.h"
#include "util/alloc.h"

#include <float.h>
#include <math.h>

#define GROUP 64
#define MAX_EXPONENT 40

enum {
	PORT_A,
	PORT_B,
	PORT_T1,
	PORT_T2,
	PORT_C,
	PORTS
};

/* Nothing is near FLT_MIN, since devices may flush what is smaller to zero. */
static const float edges[] = {0,	-0.0F,	 1,	   -1,	     FLT_EPSILON, 0x1p24F,
			      0x1p-80F, FLT_MAX, -FLT_MAX, INFINITY, -INFINITY,	  NAN};

static void choose(struct stimulus *stimulus, struct rng *rng, struct size_range range)
{
	stimulus->sizes[0] = draw_size(rng, range);
}

static void fill(struct stimulus *stimulus, size_t port, struct rng *rng)
{
	float *values = stimulus->inputs[port];
	float scale = draw_one_in(rng, 4) ? ldexpf(1, draw_small(rng, MAX_EXPONENT)) : 1000;

	draw_fractions(rng, scale, values, stimulus->sizes[0]);
	if (draw_one_in(rng, 4))
		draw_edges(rng, edges, ARRAY_SIZE(edges), values, stimulus->sizes[0]);
}

static void add_sum(const struct stimulus *stimulus, struct clrig_job *job, size_t left,
		    size_t right, size_t sum)
{
	static const size_t both[] = {0, 1};
	size_t count = stimulus->sizes[0];
	const struct clrig_arg args[] = {ARG_PORT(left), ARG_PORT(right), ARG_PORT(sum),
					 ARG_UINT(count)};
	struct clrig_step step = {
		.launch = {.dimensions = 1,
			   .global = {count},
			   .local = {GROUP},
			   .args = args,
			   .n_args = ARRAY_SIZE(args)},
		.after = both,
		.n_after = sum == PORT_C ? ARRAY_SIZE(both) : 0,
	};

	launch_add(job, stimulus, step, sum == PORT_C);
}

static void add_steps(const struct stimulus *stimulus, struct clrig_job *job)
{
	add_sum(stimulus, job, PORT_A, PORT_A, PORT_T1);
	add_sum(stimulus, job, PORT_B, PORT_B, PORT_T2);
	add_sum(stimulus, job, PORT_T1, PORT_T2, PORT_C);
}

static void predict(const struct stimulus *stimulus, struct prediction *prediction)
{
	/* The doublings are exact, which leaves one rounding. */
	*prediction =
		(struct prediction){xmalloc(stimulus_bytes(stimulus, PORT_C)), .rel = FLT_EPSILON};
	vadd_model(stimulus->sizes[0], stimulus->inputs[PORT_A], stimulus->inputs[PORT_B],
		   prediction->values);
}

const struct workload vadd_workload = {
	.name = "vadd",
	.size_names = {"count"},
	.n_sizes = 1,
	.ports = {{"a", ELEMENT_FLOAT, .is_input = true, .rank = 1},
		  {"b", ELEMENT_FLOAT, .is_input = true, .rank = 1},
		  {"t1", ELEMENT_FLOAT, .rank = 1},
		  {"t2", ELEMENT_FLOAT, .rank = 1},
		  {"c", ELEMENT_FLOAT, .rank = 1}},
	.n_ports = PORTS,
	.result = PORT_C,
	.choose = choose,
	.fill = fill,
	.add_steps = add_steps,
	.predict = predict,
};
