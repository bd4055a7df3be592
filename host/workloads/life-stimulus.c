#include "config.h"

#include "host/workloads/life.h"

#include "host/draw.h"
#include "host/workload-job.h"
#include "util/alloc.h"

#define GROUP 8
#define MAX_GENERATIONS 17

enum {
	AXIS_HEIGHT,
	AXIS_WIDTH,
	AXIS_GENERATIONS,
	AXES
};

enum {
	PORT_GRID,
	PORT_NEXT,
	PORTS
};

static void choose(struct stimulus *stimulus, struct rng *rng, struct size_range range)
{
	draw_extents(rng, range, &stimulus->sizes[AXIS_HEIGHT], &stimulus->sizes[AXIS_WIDTH]);
	stimulus->sizes[AXIS_GENERATIONS] = draw_size(rng, (struct size_range){1, MAX_GENERATIONS});
}

static void fill(struct stimulus *stimulus, size_t port, struct rng *rng)
{
	/* In eighths. Most are near the density that lives longest. */
	static const uint64_t densities[] = {0, 1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 6, 8};
	uint64_t density = densities[rng_below(rng, ARRAY_SIZE(densities))];
	uint8_t *cells = stimulus->inputs[port];
	size_t count = stimulus_count(stimulus, port);

	for (size_t i = 0; i < count; i++)
		cells[i] = rng_below(rng, 8) < density;
}

static void add_steps(const struct stimulus *stimulus, struct clrig_job *job)
{
	size_t height = stimulus->sizes[AXIS_HEIGHT], width = stimulus->sizes[AXIS_WIDTH];
	const struct clrig_arg args[] = {ARG_PORT(PORT_GRID), ARG_PORT(PORT_NEXT), ARG_UINT(width),
					 ARG_UINT(height)};
	struct clrig_step step = {
		.launch = {.dimensions = 2,
			   .global = {width, height},
			   .local = {GROUP, GROUP},
			   .args = args,
			   .n_args = ARRAY_SIZE(args)},
		.repeat = stimulus->sizes[AXIS_GENERATIONS],
		.swaps = true,
		.swap = {PORT_GRID, PORT_NEXT},
	};

	launch_add(job, stimulus, step, true);
}

static void predict(const struct stimulus *stimulus, struct prediction *prediction)
{
	const size_t *sizes = stimulus->sizes;
	uint8_t *grid = xmemdup(stimulus->inputs[PORT_GRID], stimulus_bytes(stimulus, PORT_GRID));

	life_model(sizes[AXIS_HEIGHT], sizes[AXIS_WIDTH], grid, sizes[AXIS_GENERATIONS]);
	*prediction = (struct prediction){.values = grid};
}

const struct workload life_workload = {
	.name = "life",
	.size_names = {"height", "width", "generations"},
	.n_sizes = AXES,
	.ports = {{"grid", ELEMENT_UCHAR, .is_input = true, .rank = 2,
		   .axes = {AXIS_HEIGHT, AXIS_WIDTH}},
		  {"next", ELEMENT_UCHAR, .rank = 2, .axes = {AXIS_HEIGHT, AXIS_WIDTH}}},
	.n_ports = PORTS,
	.result = PORT_GRID,
	.choose = choose,
	.fill = fill,
	.add_steps = add_steps,
	.predict = predict,
};
