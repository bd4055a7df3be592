#include "config.h"

#include "host/workloads/matmul.h"

#include "host/draw.h"
#include "host/workload-job.h"
#include "util/alloc.h"

#include <math.h>

#define TILE 16 /* as in firmware/matmul.cl */
/* Beyond this K, the tolerance could hide a missing term. */
#define MAX_K 520
/* K can always span three tiles. It is larger only within these limits on a request's cost. */
#define ALWAYS_K (2 * TILE + 1)
#define MAX_PRODUCTS (1 << 19)
#define MAX_INPUT (1 << 14)
#define MAX_EXPONENT 20

enum {
	AXIS_M,
	AXIS_K,
	AXIS_N,
	AXES
};

enum {
	PORT_A,
	PORT_B,
	PORT_C,
	PORTS
};

static size_t largest_k(size_t m, size_t n)
{
	size_t by_work = MAX_PRODUCTS / (m * n), by_memory = MAX_INPUT / (m > n ? m : n);
	size_t k = by_work < by_memory ? by_work : by_memory;

	return k < ALWAYS_K ? ALWAYS_K : k > MAX_K ? MAX_K : k;
}

static void choose(struct stimulus *stimulus, struct rng *rng, struct size_range range)
{
	size_t m, n;

	draw_extents(rng, range, &m, &n);

	struct size_range depths = {1, largest_k(m, n)};
	bool square = m == n && m <= depths.max && draw_one_in(rng, 2);

	stimulus->sizes[AXIS_M] = m;
	stimulus->sizes[AXIS_K] = square ? m : draw_size(rng, depths);
	stimulus->sizes[AXIS_N] = n;
}

/* A matrix keeps to one scale, since its largest sum sets the tolerance for all. */
static void fill(struct stimulus *stimulus, size_t port, struct rng *rng)
{
	float *values = stimulus->inputs[port];
	size_t count = stimulus_count(stimulus, port);
	float scale = draw_one_in(rng, 4) ? ldexpf(1, draw_small(rng, MAX_EXPONENT)) : 1;
	int32_t whole = draw_one_in(rng, 3) ? 1 + (int32_t)rng_below(rng, 9) : 0;

	for (size_t i = 0; i < count; i++)
		values[i] = scale * (whole ? (float)draw_small(rng, whole) : draw_fraction(rng));
}

static void add_steps(const struct stimulus *stimulus, struct clrig_job *job)
{
	const size_t *sizes = stimulus->sizes;
	const struct clrig_arg args[] = {ARG_PORT(PORT_A),	  ARG_PORT(PORT_B),
					 ARG_PORT(PORT_C),	  ARG_UINT(sizes[AXIS_M]),
					 ARG_UINT(sizes[AXIS_K]), ARG_UINT(sizes[AXIS_N])};
	struct clrig_step step = {.launch = {.dimensions = 2,
					     .global = {sizes[AXIS_N], sizes[AXIS_M]},
					     .local = {TILE, TILE},
					     .args = args,
					     .n_args = ARRAY_SIZE(args)}};

	launch_add(job, stimulus, step, true);
}

static void predict(const struct stimulus *stimulus, struct prediction *prediction)
{
	const size_t *sizes = stimulus->sizes;
	float *c = xmalloc(stimulus_bytes(stimulus, PORT_C));
	double bound = matmul_model(sizes[AXIS_M], sizes[AXIS_K], sizes[AXIS_N],
				    stimulus->inputs[PORT_A], stimulus->inputs[PORT_B], c);

	*prediction = (struct prediction){c, .abs = bound};
}

const struct workload matmul_workload = {
	.name = "matmul",
	.size_names = {"M", "K", "N"},
	.n_sizes = AXES,
	.ports = {{"a", ELEMENT_FLOAT, .is_input = true, .rank = 2, .axes = {AXIS_M, AXIS_K}},
		  {"b", ELEMENT_FLOAT, .is_input = true, .rank = 2, .axes = {AXIS_K, AXIS_N}},
		  {"c", ELEMENT_FLOAT, .rank = 2, .axes = {AXIS_M, AXIS_N}}},
	.n_ports = PORTS,
	.result = PORT_C,
	.fixed_local = true,
	.choose = choose,
	.fill = fill,
	.add_steps = add_steps,
	.predict = predict,
};

struct stimulus *matmul_stimulus(size_t m, size_t k, size_t n, const float *a, const float *b)
{
	return stimulus_new(&matmul_workload, (size_t[]){m, k, n}, (const void *[]){a, b});
}
