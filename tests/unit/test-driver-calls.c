/*
 * libclrig-driver: the three calls, on one thread and many, with other firmware and under faults.
 */
#include "config.h"

#include "driver/driver.h"
#include "driver/three-call/copy-threads.h"
#include "host/host-threads.h"
#include "tests/unit/job-kit.h"
#include "util/file.h"
#include "util/rng.h"
#include "util/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define WRONG_OUTPUT INT_MIN

static const char *const paths[] = {"auto", "plain", "batch", "zero-copy", "pinned"};

/* A request's seed, modulo the last of these, says how its inputs lie. */
enum {
	APART,
	SAME,
	OVERLAPPING,
	N_PLACINGS
};

static void fill(int *array, size_t count, struct rng *rng)
{
	for (size_t i = 0; i < count; i++)
		array[i] = (int)rng_next(rng);
}

/* @return the status, or WRONG_OUTPUT. */
static int request_on(CLObject *ocl, unsigned int count, int *a, int *b, struct rng rng)
{
	int *out = xcalloc(count + 2, sizeof(int));
	unsigned int w1 = (unsigned int)rng_next(&rng), w2 = (unsigned int)rng_next(&rng);
	int rc = run_driver(ocl, count, a, b, (int)w1, (int)w2, out + 1);

	for (size_t i = 0; rc == 0 && i < count; i++) {
		if ((unsigned int)out[i + 1] != w1 * a[i] * a[i] + w2 * b[i] * b[i])
			rc = WRONG_OUTPUT;
	}
	if (out[0] || out[count + 1])
		rc = WRONG_OUTPUT;
	free(out);
	return rc;
}

/* The same with random inputs, aligned to 4 bytes only. */
static int request(CLObject *ocl, unsigned int count, uint64_t seed)
{
	const size_t distances[] = {[APART] = count, [SAME] = 0, [OVERLAPPING] = 1};
	struct rng rng = {seed};
	int *inputs = xcalloc(2 * count + 2, sizeof(int));

	fill(inputs, 2 * count + 2, &rng);

	int rc = request_on(ocl, count, inputs + 1, inputs + 1 + distances[seed % N_PLACINGS], rng);
	free(inputs);
	return rc;
}

static CLObject *start(void)
{
	CLObject *ocl = init_driver();

	ck_assert_ptr_nonnull(ocl);
	return ocl;
}

static CLObject *start_on(const char *path)
{
	ck_assert_ok(setenv("CLRIG_DRIVER_PATH", path, 1));
	return start();
}

static void stop(CLObject *ocl)
{
	spy_reset();
	spy_expect_idle();
	ck_assert_ok(shutdown_driver(ocl));
	ck_assert_int_eq(spy_count_objects(), 0);
}

static void write_our_firmware(const char *prefix)
{
	char *text = file_read(suite_source_path("firmware/firmware.cl"), 1 << 20, NULL);

	ck_assert_ptr_nonnull(text);
	text_replace(&text, "%s%s", prefix, text);
	suite_write("firmware.cl", text);
	free(text);
}

START_TEST(any_size_is_computed)
{
	static const unsigned int sizes[] = {0, 1, 2, 255, 256, 257, 513, 8191, 8192, 8193, 60001};
	CLObject *ocl = start_on(paths[_i]);
	int word = 0, in_place[] = {1, 2, 3};

	for (size_t i = 0; i < N_PLACINGS * ARRAY_SIZE(sizes); i++)
		ck_assert_ok(request(ocl, sizes[i / N_PLACINGS], i));
	spy.busy_launches = 1;
	ck_assert_ok(run_driver(ocl, 3, in_place, in_place, 1, 2, in_place));
	ck_assert_ints(in_place, 3, 12, 27);
	ck_assert_ok(run_driver(ocl, 0, NULL, NULL, 1, 1, NULL));
	ck_assert_int_eq(run_driver(ocl, 1, &word, NULL, 1, 1, &word), CL_INVALID_VALUE);
	ck_assert_int_eq(run_driver(NULL, 1, &word, &word, 1, 1, &word), CL_INVALID_VALUE);
	ck_assert_int_eq(shutdown_driver(NULL), CL_INVALID_VALUE);
	stop(ocl);
}
END_TEST

static void expect_traffic(CLObject *ocl, unsigned int count, uint64_t seed, unsigned int commands,
			   unsigned int batches, unsigned int host_buffers)
{
	spy_reset();
	ck_assert_ok(request(ocl, count, seed));
	ck_assert_uint_eq(spy.commands, commands);
	ck_assert_uint_eq(spy.batches, batches);
	ck_assert_uint_eq(spy.host_buffers, host_buffers);
}

START_TEST(the_path_suits_the_device_and_the_size)
{
	CLObject *ocl = start();

	expect_traffic(ocl, 8192, APART, 1, 1, 0);
	expect_traffic(ocl, 8193, APART, 3, 0, 3);
	expect_traffic(ocl, 8193, SAME, 3, 0, 2);
	expect_traffic(ocl, 8193, OVERLAPPING, 7, 0, 0);
	stop(ocl);

	spy.has_own_memory = true;
	ocl = start();
	expect_traffic(ocl, 8192, APART, 3, 1, 0);
	expect_traffic(ocl, 8193, APART, 3, 1, 0);
	expect_traffic(ocl, 300000, OVERLAPPING, 9, 3, 0);
	expect_traffic(ocl, 200000, APART, 6, 2, 0); /* too few chunks for a second thread */
	ck_assert_uint_eq(spy.most_events, 6);	     /* two chunks were in flight together */
	stop(ocl);
}
END_TEST

START_TEST(a_path_can_be_forced)
{
	static const struct {
		const char *path;
		unsigned int commands, batches, host_buffers;
	} cases[] = {{"plain", 7, 0, 0},
		     {"batch", 3, 1, 0},
		     {"zero-copy", 3, 0, 3},
		     {"pinned", 12, 4, 0}};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLObject *ocl = start_on(cases[i].path);

		expect_traffic(ocl, 1024, APART, cases[i].commands, cases[i].batches,
			       cases[i].host_buffers);
		stop(ocl);
	}
	ck_assert_ok(setenv("CLRIG_DRIVER_PATH", "zerocopy", 1));
	ck_assert_ptr_null(init_driver());
	ck_assert_int_eq(spy_count_objects(), 0);
}
END_TEST

START_TEST(the_objects_fields_are_live_and_the_callers_to_use)
{
	CLObject *ocl = start();
	cl_program program;
	cl_context context;
	cl_device_id device;

	ck_assert_ok(
		clGetKernelInfo(ocl->kernel, CL_KERNEL_PROGRAM, sizeof(program), &program, NULL));
	ck_assert_ok(clGetCommandQueueInfo(ocl->command_queue, CL_QUEUE_CONTEXT, sizeof(context),
					   &context, NULL));
	ck_assert_ok(clGetCommandQueueInfo(ocl->command_queue, CL_QUEUE_DEVICE, sizeof(device),
					   &device, NULL));
	ck_assert(program == ocl->program && context == ocl->context && device == ocl->device_id);
	ck_assert_ok(pthread_mutex_lock(&ocl->device_lock));
	ck_assert_ok(request(ocl, 10, 0));
	ck_assert_ok(pthread_mutex_unlock(&ocl->device_lock));
	stop(ocl);
}
END_TEST

struct callers {
	CLObject *ocl;
	int expected;
	atomic_uint wrong;
	int *inputs; /* for all threads */
};

/* Of a request below that is small enough for a batch. */
#define MOST_GROUPS_ALONE 2

static void make_requests(unsigned int thread, void *context)
{
	struct callers *callers = context;

	for (unsigned int i = 0; i < 4; i++) {
		uint64_t seed = rng_derive(thread, i);
		unsigned int count = (i == 3 ? 8193 : 1) + seed % 512;

		callers->wrong += request(callers->ocl, count, seed) != callers->expected;
	}
}

/* Whether requests meet is up to the scheduler, so this goes on until some have. */
static void call_until_batched(CLObject *ocl, unsigned int threads, int expected)
{
	struct callers callers = {ocl, .expected = expected};

	spy.dawdles = expected == 0;
	for (int i = 0; i < 100 && spy.most_groups <= MOST_GROUPS_ALONE; i++)
		ck_assert_ok(host_run(threads, make_requests, &callers));
	ck_assert_uint_eq(callers.wrong, 0);
	ck_assert_uint_gt(spy.most_groups, MOST_GROUPS_ALONE);
	spy_reset();
}

START_TEST(concurrent_requests_share_launches)
{
	write_our_firmware("");

	CLObject *ocl = start_on(_i ? "batch" : "auto");

	call_until_batched(ocl, 256, 0);
	spy.largest_batch = MOST_GROUPS_ALONE;
	call_until_batched(ocl, 16, 0);
	spy.busy_launches = 50;
	call_until_batched(ocl, 16, 0);
	spy.busy_launches = INT_MAX;
	call_until_batched(ocl, 8, CLRIG_DEVICE_BUSY);
	stop(ocl);
}
END_TEST

/* The most that a batch takes of one caller, and all that the first batches have room for. */
#define LARGEST_SMALL_GROUPS 32

static void make_largest_small_requests(unsigned int thread, void *context)
{
	struct callers *callers = context;

	for (unsigned int i = 0; i < 4; i++)
		callers->wrong += request(callers->ocl, 8192 - thread, rng_derive(thread, i)) != 0;
}

START_TEST(batches_that_fill_up_get_more_room)
{
	struct callers callers = {.ocl = start_on(_i ? "batch" : "auto")};

	spy.dawdles = true;
	for (int i = 0; i < 100 && spy.most_groups <= 4 * LARGEST_SMALL_GROUPS; i++)
		ck_assert_ok(host_run(64, make_largest_small_requests, &callers));
	ck_assert_uint_eq(callers.wrong, 0);
	ck_assert_uint_gt(spy.most_groups, 4 * LARGEST_SMALL_GROUPS);
	ck_assert_ok(request(callers.ocl, 1, APART));
	stop(callers.ocl);
}
END_TEST

static void make_large_request(unsigned int thread, void *context)
{
	struct callers *callers = context;

	callers->wrong += request(callers->ocl, 9000, thread) != 0;
}

/*
 * Each has a queue, a kernel and four buffers; or two queues, kernels, mappings and pairs of
 * buffers, as each copy thread has too.
 */
START_TEST(many_threads_hold_device_memory_for_sixteen_requests)
{
	struct callers callers = {.ocl = start_on(_i ? "pinned" : "plain")};

	spy_reset();
	spy.dawdles = true;
	ck_assert_ok(host_run(100, make_large_request, &callers));
	ck_assert_uint_eq(callers.wrong, 0);
	ck_assert_uint_le(spy.created, _i ? (16 + COPY_THREADS_MAX) * 10 : 16 * 6);
	stop(callers.ocl);
}
END_TEST

#define SHARED_COUNT 1000

static void request_on_shared_inputs(unsigned int thread, void *context)
{
	struct callers *callers = context;
	int *a = callers->inputs + thread;

	callers->wrong += request_on(callers->ocl, SHARED_COUNT, a, a + SHARED_COUNT,
				     (struct rng){thread}) != 0;
}

/* Buffers must not overlap in host memory, so those that come second go the plain way. */
START_TEST(threads_share_read_only_inputs_without_aliasing_buffers)
{
	const unsigned int threads = 8, count = 2 * SHARED_COUNT + threads;
	struct callers callers = {start_on("zero-copy"),
				  .inputs = mmap(NULL, count * sizeof(int), PROT_READ | PROT_WRITE,
						 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};

	fill(callers.inputs, count, &(struct rng){1});
	ck_assert_ok(mprotect(callers.inputs, count * sizeof(int), PROT_READ));
	for (int i = 0; i == 0 || (i < 100 && spy.host_buffers == 3 * threads); i++) {
		spy_reset();
		spy.dawdles = true;
		ck_assert_ok(host_run(threads, request_on_shared_inputs, &callers));
	}
	ck_assert_uint_eq(callers.wrong, 0);
	ck_assert(0 < spy.host_buffers && spy.host_buffers < 3 * threads);
	stop(callers.ocl);
}
END_TEST

static void live_briefly(unsigned int thread, void *results)
{
	CLObject *ocl = init_driver();

	((int *)results)[thread] = ocl ? request(ocl, 100, thread) | shutdown_driver(ocl) : -1;
}

START_TEST(r7_threads_make_the_first_driver_call_together)
{
	int results[32];

	ck_assert_ok(host_run(ARRAY_SIZE(results), live_briefly, results));
	for (size_t i = 0; i < ARRAY_SIZE(results); i++)
		ck_assert_ok(results[i]);
	ck_assert_int_eq(spy_count_objects(), 0);
}
END_TEST

START_TEST(a_busy_device_gets_a_hundred_launches)
{
	CLObject *ocl = start_on(paths[_i]);

	spy.busy_launches = 99;
	ck_assert_ok(request(ocl, 5, 0));
	spy_reset();
	spy.busy_launches = 1000;
	ck_assert_int_eq(request(ocl, 5, 0), CLRIG_DEVICE_BUSY);
	ck_assert_uint_eq(spy.launches, 100);
	stop(ocl);
}
END_TEST

START_TEST(other_firmware_is_not_trusted)
{
	int in[] = {1, 2, 3}, out[] = {7, 8, 9};

	suite_write("firmware.cl",
		    "kernel void firmware(global int *a, global int *b, global int *out,\n"
		    "                     global int *status, int skipped, int code, uint count)\n"
		    "{\n"
		    "	int i = get_global_id(0);\n"
		    "	if (i != skipped) out[i + (skipped < 0)] = a[i];\n"
		    "	*status = code;\n"
		    "}\n");

	CLObject *ocl = start_on("zero-copy"); /* which is for our own firmware only */

	ck_assert_ok(run_driver(ocl, 3, in, in, 3, 0, (int[3]){0}));
	ck_assert_ok(run_driver(ocl, 3, in, in, 1, 0, out));
	ck_assert_ints(out, 1, 8, 3);
	ck_assert_int_eq(run_driver(ocl, 3, in, in, 1, 42, out), 42);
	ck_assert_int_eq(run_driver(ocl, 3, in, in, -1, 0, out), CLRIG_FIRMWARE_OVERRUN);
	stop(ocl);
}
END_TEST

START_TEST(overflow_is_judged_on_the_true_result)
{
	static const struct {
		int a, b, w1, w2, status;
	} cases[] = {
		{1, 0, INT_MAX, 0, 0},
		{1, 1, INT_MAX, 1, 1},
		{1, 0, INT_MIN, 0, 0},
		{1, 1, INT_MIN, -1, 1},
		{INT_MIN, INT_MIN, INT_MAX, -INT_MAX, 0}, /* huge terms cancel */
		{INT_MIN, 0, 4, 0, 1},			  /* 2^64 */
		{INT_MIN, INT_MIN, -2, -2, 1},		  /* -2^64 */
	};

	write_our_firmware("#define FIRMWARE_CHECK_OVERFLOW\n");

	CLObject *ocl = start();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int a[] = {0, cases[i].a, 0}, b[] = {0, cases[i].b, 0}, out[3];

		ck_assert_msg(run_driver(ocl, 3, a, b, cases[i].w1, cases[i].w2, out) ==
				      cases[i].status,
			      "case %zu", i);
	}
	stop(ocl);
}
END_TEST

START_TEST(unusable_firmware_is_never_replaced_by_ours)
{
	suite_write("firmware.cl", "");
	ck_assert_ptr_null(init_driver());
	suite_write("firmware.cl", "not OpenCL");
	ck_assert_ptr_null(init_driver());
	ck_assert_ok(remove("firmware.cl"));
	ck_assert_ok(mkdir("firmware.cl", 0700));
	ck_assert_ptr_null(init_driver());
	ck_assert_int_eq(spy_count_objects(), 0);
}
END_TEST

START_TEST(every_call_of_a_request_may_fail)
{
	CLObject *ocl = start_on(paths[_i]);

	for (int kind = 0; kind < 3; kind++) {
		unsigned int point = 0;
		const char *fired;

		do {
			spy_reset();
			*(kind == 2 ? &spy.terminated_command : &spy.failing_call) = ++point;
			spy.keeps_failing = kind == 1;

			int rc = request(ocl, 600 + point, N_PLACINGS * point);

			fired = spy.fired;
			ck_assert_int_ne(rc, WRONG_OUTPUT);
			/* Where arrays cannot become buffers, they are copied instead. */
			if (!fired || strcmp(fired, "clCreateBuffer") != 0 ||
			    strcmp(paths[_i], "zero-copy") != 0)
				ck_assert(fired && !strstr(fired, "Release") ? rc < 0 : rc == 0);
			spy_expect_idle();
			spy_reset();
			ck_assert_ok(request(ocl, 600, N_PLACINGS * point));
		} while (fired);
		ck_assert_uint_gt(point, kind == 2 ? 1 : 5);
	}
	stop(ocl);
}
END_TEST

START_TEST(every_call_of_init_and_shutdown_may_fail)
{
	unsigned int point = 0, refusals = 0;

	do {
		spy_reset();
		/*
		 * Each pass costs a build, and those in the middle only ask about more parameters.
		 */
		point += point >= 26 && point < 95 ? 14 : 1;
		spy.failing_call = point;

		CLObject *ocl = init_driver();

		refusals += !ocl;
		if (ocl)
			shutdown_driver(ocl);
		ck_assert_msg(spy_count_objects() == 0, "a leak after call %u, %s", point,
			      spy.fired);
	} while (spy.fired);
	ck_assert_uint_gt(refusals, 20);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, any_size_is_computed, 0, ARRAY_SIZE(paths));
	tcase_add_test(tests, the_path_suits_the_device_and_the_size);
	tcase_add_test(tests, a_path_can_be_forced);
	tcase_add_test(tests, the_objects_fields_are_live_and_the_callers_to_use);
	tcase_add_loop_test(tests, concurrent_requests_share_launches, 0, 2);
	tcase_add_loop_test(tests, batches_that_fill_up_get_more_room, 0, 2);
	tcase_add_loop_test(tests, many_threads_hold_device_memory_for_sixteen_requests, 0, 2);
	tcase_add_test(tests, threads_share_read_only_inputs_without_aliasing_buffers);
	tcase_add_test(tests, r7_threads_make_the_first_driver_call_together);
	tcase_add_loop_test(tests, a_busy_device_gets_a_hundred_launches, 0, ARRAY_SIZE(paths));
	tcase_add_test(tests, other_firmware_is_not_trusted);
	tcase_add_test(tests, overflow_is_judged_on_the_true_result);
	tcase_add_test(tests, unusable_firmware_is_never_replaced_by_ours);
	tcase_add_loop_test(tests, every_call_of_a_request_may_fail, 0, ARRAY_SIZE(paths));
	tcase_add_test(tests, every_call_of_init_and_shutdown_may_fail);
}
