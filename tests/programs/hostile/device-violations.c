/* Violations that only the hostile device brings out. A comment marks the line of each finding. */
#include "config.h"

#include "tests/programs/hostile/memory-helpers.h"

#include <stdlib.h>

/* The command runs, but no thread learns that it has ended. */
static void let_it_run(void)
{
	OK(clFlush(queue));
	arm(0, HOSTILE_POISON_VARIED, HOSTILE_ALL & ~HOSTILE_LATE);
	OK(clFlush(queue));
	arm(0, HOSTILE_POISON_VARIED, HOSTILE_ALL);
}

static void read_the_destination_early(void)
{
	cl_mem mem = new_many(5);
	cl_int *out = new_ints(MANY, 0);

	READ(mem, CL_FALSE, MANY_BYTES, out); /* error: destination-touched */
	let_it_run();
	EXPECT(PEEK(out + MANY / 2) == 5, false);
	finish_and_release(mem);
	EXPECT(out[MANY / 2], 5);
	free(out);
}

static void write_a_small_destination(void)
{
	cl_mem mem = new_zeros(0);
	cl_int word;

	READ(mem, CL_FALSE, sizeof(word), &word); /* error: destination-touched */
	PEEK(&word) = 0;
	finish_and_release(mem);
}

static void change_storage_without_a_map(void)
{
	cl_int *storage = new_ints(N, 1), out[N];
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);

	storage[N - 1] = 2;
	READ(mem, CL_TRUE, BYTES, out); /* warning: stale-host-pointer */
	EXPECT(out[N - 1], 1);
	finish_and_release(mem);
	free(storage);
}

static void change_svm_without_a_map(void)
{
	cl_int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0), out[N] = {1};

	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm, out, BYTES, 0, NULL, NULL));
	svm[0] = 2;
	OK(clEnqueueSVMMemcpy(queue, 1, out, svm, BYTES, 0, 0, 0)); /* warning: unmapped-svm */
	EXPECT(out[0], 1);
	clSVMFree(context, svm);
}

static void use_a_map_early(void)
{
	cl_mem mem = new_zeros(0);
	cl_int *view = MAP(mem, CL_FALSE, CL_MAP_READ, BYTES);

	let_it_run();
	PEEK(view); /* error: use-before-map */
	OK(clFinish(queue));
	UNMAP(mem, view);
	finish_and_release(mem);
}

static void use_a_map_late(void)
{
	cl_mem mem = new_zeros(0);
	cl_int *view = MAP(mem, CL_TRUE, CL_MAP_WRITE, BYTES);

	UNMAP(mem, view);
	PEEK(view) = 1; /* error: use-after-unmap */
	finish_and_release(mem);
}

static void stage_through_a_closed_map(void)
{
	cl_mem staging = new_zeros(0), mem = new_zeros(0);
	cl_int *view = MAP(staging, CL_TRUE, CL_MAP_WRITE, BYTES);

	UNMAP(staging, view);
	WRITE(mem, CL_TRUE, BYTES, view); /* error: use-after-unmap */
	finish_and_release(staging);
	finish_and_release(mem);
}

static void overrun_maps(void)
{
	cl_mem mem = new_many(0);
	cl_int *view = MAP(mem, CL_TRUE, CL_MAP_WRITE, 1024 * sizeof(*view));

	PEEK(view + 1024); /* error: map-overrun */
	UNMAP(mem, view);
	view = MAP(mem, CL_TRUE, CL_MAP_WRITE, sizeof(*view)); /* error: map-overrun */
	PEEK(view + 1) = 1;
	UNMAP(mem, view);
	finish_and_release(mem);
}

static void write_to_a_map_for_reading(void)
{
	cl_mem mem = new_zeros(0);
	cl_int *view = MAP(mem, CL_TRUE, CL_MAP_READ, BYTES);

	PEEK(view + N - 1) = 1; /* warning: read-mapping-written */
	UNMAP(mem, view);
	EXPECT(last_of(mem), 0);
	finish_and_release(mem);
}

void break_device_rules(void)
{
	read_the_destination_early();
	write_a_small_destination();
	change_storage_without_a_map();
	change_svm_without_a_map();
	use_a_map_early();
	use_a_map_late();
	stage_through_a_closed_map();
	overrun_maps();
	write_to_a_map_for_reading();
}
