/* libclrig's runs: every kind of buffer and step, in every mode, and under every fault. */
#include "config.h"

#include "host/host-threads.h"
#include "tests/unit/job-kit.h"

#include <stdlib.h>

#define BLANK ((int)0xa5a5a5a5)

/* 2C = (A+A) + (B+B), as buffers 0, 1 and 4. */
static void add_event_graph(struct kit *kit, size_t count)
{
	struct clrig_step last = LAUNCH("add", count, BUFFER(2), BUFFER(3), BUFFER(4));

	for (size_t i = 0; i < 5; i++)
		kit_add_ints(kit, count);
	kit_add_step(kit, LAUNCH("add", count, BUFFER(0), BUFFER(0), BUFFER(2)));
	kit_add_step(kit, LAUNCH("add", count, BUFFER(1), BUFFER(1), BUFFER(3)));
	last.after = (size_t[]){0, 1};
	last.n_after = 2;
	kit_add_step(kit, last);
}

static struct clrig_run *prepare_event_graph(struct kit *kit, int mode, int sum[3])
{
	static const int a[] = {1, 2, 3}, b[] = {10, 20, 30};
	struct clrig_run *run = kit_prepare(kit, mode);

	ck_assert_ok(clrig_run_bind(run, 0, a, NULL));
	ck_assert_ok(clrig_run_bind(run, 1, b, NULL));
	ck_assert_ok(clrig_run_bind(run, 4, NULL, sum));
	return run;
}

START_TEST(an_event_graph_runs_in_every_mode)
{
	struct kit kit = kit_open();

	add_event_graph(&kit, 3);
	for (int i = 0; i < 2 * N_MODES; i++) {
		int sum[3] = {0}, early[3] = {0};
		struct clrig_run *run = prepare_event_graph(&kit, i / 2, sum);

		clrig_run_set_guards(run, i % 2 ? 100 : 0, 1);
		clrig_run_set_profiling(run, i % 2);
		ck_assert_ok(clrig_run_watch(run, 1, 3, early));
		ck_assert_ok(clrig_run_execute(run));
		ck_assert_ints(sum, 22, 44, 66);
		ck_assert_ints(early, 20, 40, 60);
		ck_assert_ptr_null(clrig_run_get_failure(run));
		ck_assert_ptr_null(clrig_run_get_overrun(run, 4));

		const struct clrig_profile *times = clrig_run_get_profile(run);
		ck_assert(i % 2 ? times && times->setup && times->upload && times->steps[2] &&
					  times->download
				: !times);
	}
	kit_close(&kit);
}
END_TEST

START_TEST(a_repeated_run_creates_nothing_and_waits_once)
{
	struct kit kit = kit_open();
	int sum[3];

	add_event_graph(&kit, 3);
	ck_assert_ok(clrig_run_execute(prepare_event_graph(&kit, 0, sum)));
	spy_reset();
	ck_assert_ok(clrig_run_execute(prepare_event_graph(&kit, 0, sum)));
	ck_assert_uint_eq(spy.created, 0);
	ck_assert_uint_eq(spy.waits, 1);
	kit_close(&kit);
}
END_TEST

START_TEST(reused_buffers_show_no_earlier_data_and_stay_few)
{
	struct kit kit = kit_open();
	int data[] = {1, 2};

	kit_add_ints(&kit, 2);
	ck_assert_ok(clrig_run_bind(kit_prepare(&kit, 0), 0, data, data));
	ck_assert_ok(clrig_run_execute(kit.run));
	ck_assert_ok(clrig_run_bind(kit.run, 0, NULL, data));
	ck_assert_ok(clrig_run_execute(kit.run));
	ck_assert_ints(data, BLANK, BLANK);

	for (size_t count = 0; count < 1000; count++) {
		kit_restart(&kit);
		kit_add_ints(&kit, count);
		ck_assert_ok(clrig_run_execute(kit_prepare(&kit, 0)));
	}
	ck_assert_int_lt(spy_count_objects(), 300);
	kit_close(&kit);
}
END_TEST

/* The device has one thread here, and so takes ready commands as they come. */
START_TEST(a_missing_edge_shows_where_the_order_is_free)
{
	setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);

	struct kit kit = kit_open();

	kit_add_ints(&kit, 1);
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(0), INT(0), INT(1)));
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(0), INT(0), INT(2)));
	for (int mode = 0; mode < 3; mode++) {
		int last = 2;

		ck_assert_ok(clrig_run_bind(kit_prepare(&kit, mode), 0, NULL, &last));
		for (int i = 0; i < 100 && last == 2; i++)
			ck_assert_ok(clrig_run_execute(kit.run));
		ck_assert_int_eq(last, mode == CLRIG_QUEUE_IN_ORDER ? 2 : 1);
	}
	kit_close(&kit);
}
END_TEST

START_TEST(swaps_hold_for_later_rounds_steps_and_outputs)
{
	struct kit kit = kit_open();
	size_t from =
		kit_add_buffer(&kit, (struct clrig_buffer){.access = CLRIG_ACCESS_READ, .size = 4});
	size_t to = kit_add_ints(&kit, 1), one = kit_add_ints(&kit, 1),
	       total = kit_add_ints(&kit, 1);
	struct clrig_step count_up = LAUNCH("add", 1, BUFFER(from), BUFFER(one), BUFFER(to));

	count_up.repeat = 1001;
	count_up.swaps = true;
	count_up.swap[1] = to;
	kit_add_step(&kit, count_up);
	kit_add_step_after(&kit, LAUNCH("add", 0, BUFFER(to), BUFFER(to), BUFFER(to)), 0);
	kit_add_step_after(&kit, LAUNCH("add", 1, BUFFER(from), BUFFER(from), BUFFER(total)), 1);
	for (int mode = 0; mode < 3; mode++) {
		struct clrig_run *run = kit_prepare(&kit, mode);
		int values[] = {0, 0, 1, 0}, watched = 0;

		for (size_t i = 0; i < ARRAY_SIZE(values); i++)
			ck_assert_ok(clrig_run_bind(run, i, &values[i], &values[i]));
		ck_assert_ok(clrig_run_watch(run, 0, from, &watched));
		ck_assert_ok(clrig_run_execute(run));
		ck_assert_ints(values, 1001, 1000, 1, 2002);
		ck_assert_int_eq(watched, 1001);
	}
	ck_assert_uint_le(spy.most_events, 128);
	kit_close(&kit);
}
END_TEST

START_TEST(ranges_have_three_dimensions_offsets_and_local_memory)
{
	struct kit kit = kit_open();
	struct clrig_arg args[] = {BUFFER(0), {CLRIG_ARG_LOCAL, .size = 8}};
	int out[8];

	kit_add_ints(&kit, 8);
	kit_add_step(&kit, (struct clrig_step){
				   .launch = {"locate", 3, {2, 2, 2}, {3, 1, 1}, {5}, args, 2}});
	ck_assert_ok(clrig_run_bind(kit_prepare(&kit, 0), 0, NULL, out));
	ck_assert_int_eq(clrig_run_execute(kit.run), CL_INVALID_WORK_GROUP_SIZE);
	ck_assert_ok(clrig_run_set_local(kit.run, 0, (size_t[]){2, 0, 1}));
	ck_assert_int_eq(clrig_run_execute(kit.run), CL_INVALID_WORK_GROUP_SIZE);
	ck_assert_ok(clrig_run_set_local(kit.run, 0, (size_t[]){2, 1, 1}));
	ck_assert_ok(clrig_run_execute(kit.run));
	ck_assert_ints(out, 2005, 2006, 2015, 2016, 2105, 2106, 2115, 2116);
	kit_close(&kit);
}
END_TEST

START_TEST(views_and_svm_alias_as_described)
{
	struct kit kit = kit_open();
	size_t parent = kit_add_ints(&kit, 258);
	size_t view = kit_add_buffer(
		&kit, (struct clrig_buffer){CLRIG_BUFFER_VIEW, .size = 8, .offset = 1024});
	size_t svm = kit_add_buffer(&kit, (struct clrig_buffer){CLRIG_BUFFER_SVM, .size = 12});
	size_t svm2 = kit_add_buffer(&kit, (struct clrig_buffer){CLRIG_BUFFER_SVM, .size = 8});

	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(view), INT(1), INT(7)));
	kit_add_step_after(
		&kit, (struct clrig_step){CLRIG_STEP_FILL, .fill = {svm, 0, 12, &(int){3}, 4}}, 0);
	kit_add_step_after(&kit, (struct clrig_step){CLRIG_STEP_COPY, .copy = {view, svm, 4, 0, 4}},
			   1);
	kit_add_step_after(
		&kit, LAUNCH("poke", 1, {CLRIG_ARG_BUFFER, svm, .offset = 4}, INT(1), INT(9)), 2);
	kit_add_step_after(&kit, (struct clrig_step){CLRIG_STEP_COPY, .copy = {svm, svm2, 8, 4, 4}},
			   3);
	for (int mode = 0; mode < N_MODES; mode++) {
		struct clrig_run *run = kit_prepare(&kit, mode);
		int whole[258] = {[256] = 5}, part[2], shared[3], shared2[2];

		clrig_run_set_guards(run, 64, mode);
		ck_assert_ok(clrig_run_bind(run, parent, whole, whole));
		ck_assert_ok(clrig_run_bind(run, view, NULL, part));
		ck_assert_ok(clrig_run_bind(run, svm, NULL, shared));
		ck_assert_ok(clrig_run_bind(run, svm2, NULL, shared2));
		ck_assert_ok(clrig_run_execute(run));
		ck_assert_ints(&whole[255], 0, 5, 7);
		ck_assert_ints(part, 5, 7);
		ck_assert_ints(shared, 7, 3, 9);
		ck_assert_ints(shared2, BLANK, 9);
	}
	kit_close(&kit);
}
END_TEST

START_TEST(images_are_sampled_and_must_have_their_size)
{
	struct kit kit = kit_open();
	struct clrig_buffer image = {
		CLRIG_BUFFER_IMAGE, .size = 48,
		.image = {CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, CL_SIGNED_INT32}, 3, 1}};
	struct clrig_arg args[] = {BUFFER(0),
				   {CLRIG_ARG_SAMPLER, .sampler = {false, CL_ADDRESS_CLAMP_TO_EDGE,
								   CL_FILTER_NEAREST}},
				   BUFFER(1)};
	int from[] = {1, 1, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6}, to[12];

	kit_add_buffer(&kit, image);
	kit_add_buffer(&kit, image);
	kit_add_step(&kit,
		     (struct clrig_step){
			     .launch = {"shift", 2, {3, 1}, {1, 1}, .args = args, .n_args = 3}});
	for (int mode = 0; mode < N_MODES; mode++) {
		ck_assert_ok(clrig_run_bind(kit_prepare(&kit, mode), 0, from, NULL));
		ck_assert_ok(clrig_run_bind(kit.run, 1, NULL, memset(to, 0, sizeof(to))));
		ck_assert_ok(clrig_run_execute(kit.run));
		ck_assert_ints(to, 2, 2, 2, 2, 3, 4, 5, 6, 3, 4, 5, 6);
	}
	image.size = 44;
	kit_add_buffer(&kit, image);
	ck_assert_int_eq(clrig_run_execute(kit_prepare(&kit, 0)), CL_INVALID_IMAGE_SIZE);
	ck_assert_uint_eq(clrig_run_get_failure(kit.run)->buffer, 2);
	kit_close(&kit);
}
END_TEST

static void expect_overrun(struct kit *kit, int mode, size_t buffer, ptrdiff_t first)
{
	clrig_run_set_guards(kit_prepare(kit, mode), 16, mode);
	ck_assert_ok(clrig_run_execute(kit->run));

	const struct clrig_overrun *overrun = clrig_run_get_overrun(kit->run, buffer);
	ck_assert_ptr_nonnull(overrun);
	ck_assert_int_eq(overrun->first, first);
	ck_assert_int_eq(overrun->last, first + 3);
	ck_assert_uint_eq(overrun->bytes, 4);
}

START_TEST(guards_show_a_write_just_outside)
{
	struct kit kit = kit_open();

	kit_add_ints(&kit, 3);
	kit_add_ints(&kit, 3);
	kit_add_ints(&kit, 0);
	kit_add_buffer(&kit, (struct clrig_buffer){CLRIG_BUFFER_SVM, .size = 4});
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(0), INT(3), INT(0)));
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(1), INT(-1), INT(-1)));
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(2), INT(0), INT(1)));
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(3), INT(4), INT(1)));
	for (int mode = 0; mode < N_MODES; mode++) {
		expect_overrun(&kit, mode, 0, 12);
		expect_overrun(&kit, mode, 1, -4);
		expect_overrun(&kit, mode, 2, 0);
		expect_overrun(&kit, mode, 3, 16);
	}
	kit_close(&kit);
}
END_TEST

START_TEST(each_of_many_buffers_has_its_own_guards)
{
	struct kit kit = kit_open();
	const size_t count = 100;

	for (size_t i = 0; i < count; i++) {
		kit_add_ints(&kit, 1);
		if (i % 3)
			kit_add_step(&kit,
				     LAUNCH("poke", 1, BUFFER(i), INT(i % 2 ? 1 : -1), INT(0)));
	}
	for (int mode = 0; mode < N_MODES; mode += 4) {
		expect_overrun(&kit, mode, 1, 4);
		for (size_t i = 0; i < count; i++) {
			const struct clrig_overrun *overrun = clrig_run_get_overrun(kit.run, i);

			ck_assert_int_eq(overrun ? overrun->first : 0, i % 3 ? i % 2 ? 4 : -4 : 0);
		}
	}
	kit_close(&kit);
}
END_TEST

START_TEST(one_guard_copied_onto_another_is_seen)
{
	struct kit kit = kit_open();
	size_t from = kit_add_ints(&kit, 3), zeros = kit_add_ints(&kit, 4),
	       to = kit_add_ints(&kit, 3);

	kit_add_step(&kit, (struct clrig_step){CLRIG_STEP_FILL, .fill = {zeros, 0, 16, "", 1}});
	kit_add_step(&kit, LAUNCH("add", 4, BUFFER(from), BUFFER(zeros), BUFFER(to)));
	expect_overrun(&kit, 0, to, 12);
	ck_assert_ptr_null(clrig_run_get_overrun(kit.run, from));
	kit_close(&kit);
}
END_TEST

START_TEST(guards_shrink_at_the_devices_limit)
{
	setenv("POCL_MEMORY_LIMIT", "1", 1);

	struct kit kit = kit_open();
	cl_ulong limit;

	ck_assert_ok(clGetDeviceInfo(clrig_device_get_id(kit.device), CL_DEVICE_MAX_MEM_ALLOC_SIZE,
				     sizeof(limit), &limit, NULL));
	kit_add_buffer(&kit, (struct clrig_buffer){.size = limit - 4});
	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(0), INT((int)(limit / 4 - 1)), INT(0)));
	expect_overrun(&kit, 0, 0, (ptrdiff_t)limit - 4);

	kit_restart(&kit);
	kit_add_buffer(&kit, (struct clrig_buffer){.size = limit + 1});
	ck_assert_int_eq(clrig_run_execute(kit_prepare(&kit, 0)), CL_INVALID_BUFFER_SIZE);
	kit_close(&kit);
}
END_TEST

START_TEST(a_busy_job_starts_again_from_its_inputs)
{
	struct kit kit = kit_open();
	size_t value = kit_add_ints(&kit, 1), word = kit_add_ints(&kit, 2);
	int number = 3;

	kit_add_step(&kit, LAUNCH("poke", 1, BUFFER(word), INT(0), INT(5)));
	kit_add_step(&kit, (struct clrig_step){CLRIG_STEP_COPY, .copy = {value, word, 0, 4, 4}});
	kit_add_step(&kit,
		     (struct clrig_step){CLRIG_STEP_FILL, .fill = {value, 0, 4, &(int){8}, 4}});
	ck_assert_ok(clrig_job_set_status_word(kit.job, word, 4));

	int words[] = {0, 0};
	ck_assert_ok(clrig_run_bind(kit_prepare(&kit, 0), value, &number, &number));
	ck_assert_ok(clrig_run_bind(kit.run, word, words, words));
	spy.busy_launches = 3;
	ck_assert_int_eq(clrig_run_execute(kit.run), 5);
	ck_assert_ints(words, 5, 3);
	ck_assert_int_eq(number, 8);

	spy_reset();
	spy.busy_launches = 100;
	ck_assert_int_eq(clrig_run_execute(kit.run), CLRIG_DEVICE_BUSY);
	ck_assert_uint_eq(spy.launches, 4);
	ck_assert_ptr_null(clrig_run_get_failure(kit.run));
	kit_close(&kit);
}
END_TEST

static void expect_launch(struct kit *kit, struct clrig_step step, int code, size_t arg)
{
	kit_restart(kit);
	kit_add_ints(kit, 1);
	kit_add_buffer(kit,
		       (struct clrig_buffer){
			       CLRIG_BUFFER_IMAGE, .size = 16,
			       .image = {CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, CL_SIGNED_INT32}, 1, 1}});
	kit_add_step(kit, step);
	ck_assert_int_eq(clrig_run_execute(kit_prepare(kit, 0)), code);
	if (code) {
		ck_assert_uint_eq(clrig_run_get_failure(kit->run)->step, 0);
		ck_assert_uint_eq(clrig_run_get_failure(kit->run)->arg, arg);
	}
	spy_expect_idle();
}

#define WILD_HANDLE ((struct clrig_arg){CLRIG_ARG_VALUE, .value = &(cl_ulong){1234}, .size = 8})

START_TEST(wrong_arguments_are_refused)
{
	struct kit kit = kit_open();
	struct clrig_arg local = {CLRIG_ARG_LOCAL, .size = 8}, null = {CLRIG_ARG_NULL};

	expect_launch(&kit, LAUNCH("poke", 1, null, INT(0), INT(1)), 0, 0);
	expect_launch(&kit, LAUNCH("poke", 1, BUFFER(0), INT(0)), CL_INVALID_KERNEL_ARGS, 2);
	expect_launch(&kit, LAUNCH("poke", 1, null, INT(0), INT(1), INT(2)), CL_INVALID_ARG_INDEX,
		      3);
	expect_launch(&kit, LAUNCH("poke", 1, WILD_HANDLE), CL_INVALID_MEM_OBJECT, 0);
	expect_launch(&kit, LAUNCH("poke", 1, local), CL_INVALID_MEM_OBJECT, 0);
	expect_launch(&kit, LAUNCH("poke", 1, BUFFER(1)), CL_INVALID_MEM_OBJECT, 0);
	expect_launch(&kit, LAUNCH("poke", 1, null, BUFFER(0)), CL_INVALID_ARG_VALUE, 1);
	expect_launch(&kit, LAUNCH("poke", 1, null, WILD_HANDLE), CL_INVALID_ARG_SIZE, 1);
	expect_launch(&kit, LAUNCH("locate", 1, null, BUFFER(0)), CL_INVALID_ARG_VALUE, 1);
	expect_launch(&kit, LAUNCH("shift", 1, BUFFER(0)), CL_INVALID_MEM_OBJECT, 0);
	expect_launch(&kit, LAUNCH("shift", 1, BUFFER(1), WILD_HANDLE), CL_INVALID_SAMPLER, 1);
	expect_launch(&kit, LAUNCH("absent", 0, null), CL_INVALID_KERNEL_NAME, CLRIG_NONE);
	ck_assert_str_eq(clrig_run_get_failure(kit.run)->call, "clCreateKernel");

	ck_assert_int_eq(clrig_run_bind(kit.run, 2, NULL, NULL), CL_INVALID_VALUE);
	ck_assert_int_eq(clrig_run_watch(kit.run, 1, 0, &local), CL_INVALID_VALUE);
	ck_assert_int_eq(clrig_run_watch(kit.run, 0, 0, NULL), CL_INVALID_VALUE);
	ck_assert_int_eq(clrig_run_set_local(kit.run, 1, (size_t[3]){1}), CL_INVALID_VALUE);
	kit_add_ints(&kit, 1);
	ck_assert_int_eq(clrig_run_execute(kit.run), CL_INVALID_OPERATION);
	kit_close(&kit);
}
END_TEST

START_TEST(pointers_are_known_without_argument_info)
{
	struct kit kit = kit_open();

	spy.hides_argument_info = true;
	expect_launch(&kit, LAUNCH("poke", 1, {CLRIG_ARG_NULL, .size = 40}, INT(0), INT(1)), 0, 0);
	expect_launch(&kit, LAUNCH("locate", 0, BUFFER(0), {CLRIG_ARG_LOCAL, .size = 4}), 0, 0);
	expect_launch(&kit, LAUNCH("poke", 1, BUFFER(0), INT(0), INT(1)), 0, 0);
	expect_launch(&kit, LAUNCH("poke", 1, WILD_HANDLE), CL_INVALID_MEM_OBJECT, 0);
	expect_launch(&kit, LAUNCH("poke", 1, BUFFER(0), BUFFER(0)), CL_INVALID_ARG_VALUE, 1);
	kit_close(&kit);
}
END_TEST

START_TEST(a_null_with_a_size_suits_global_and_local_pointers)
{
	struct kit kit = kit_open();
	struct clrig_arg null = {CLRIG_ARG_NULL, .size = 40};

	expect_launch(&kit, LAUNCH("poke", 1, null, INT(0), INT(1)), 0, 0);
	expect_launch(&kit, LAUNCH("locate", 0, BUFFER(0), null), 0, 0);
	expect_launch(&kit, LAUNCH("locate", 0, BUFFER(0), {CLRIG_ARG_NULL}), CL_INVALID_ARG_VALUE,
		      1);
	kit_close(&kit);
}
END_TEST

/* @return whether the fault was reached. */
static bool survives_fault(struct kit *kit, int mode, unsigned int call, bool persistent)
{
	int sum[3] = {0};
	struct clrig_run *run = prepare_event_graph(kit, mode, sum);

	clrig_run_set_guards(run, mode == 0 ? 4 : 0, 0);
	clrig_run_set_profiling(run, mode == 1);
	spy_reset();
	spy.failing_call = call;
	spy.keeps_failing = persistent;

	int rc = clrig_run_execute(run);
	const char *fired = spy.fired;

	spy_expect_idle();
	if (rc == 0) {
		ck_assert_msg(!fired || strstr(fired, "Release"), "%s failed unnoticed", fired);
	} else {
		ck_assert_int_eq(rc, CL_OUT_OF_HOST_MEMORY);
		ck_assert_str_eq(clrig_run_get_failure(run)->call, fired);
		spy_reset();
		ck_assert_ok(clrig_run_execute(run));
	}
	ck_assert_ints(sum, 22, 44, 66);
	return fired;
}

START_TEST(every_call_of_a_run_may_fail)
{
	struct kit kit = kit_open();

	add_event_graph(&kit, 3);
	for (int i = 0; i < 2 * N_MODES; i++) {
		unsigned int call = 1;

		survives_fault(&kit, i / 2, 0, false);
		while (survives_fault(&kit, i / 2, call, i % 2))
			call++;
		ck_assert_uint_gt(call, 20);
	}
	kit_close(&kit);
}
END_TEST

struct callers {
	const struct kit *kit;
	atomic_uint right;
};

static void run_every_mode(unsigned int thread, void *context)
{
	struct callers *callers = context;
	int a = (int)thread, sum = 0;
	struct clrig_run *run;

	if (clrig_run_new(callers->kit->program, callers->kit->job, &run) != 0)
		return;
	for (int mode = 0; mode < N_MODES; mode++) {
		clrig_run_set_queue_mode(run, (enum clrig_queue_mode)(mode % 3));
		clrig_run_set_memory_mode(run, (enum clrig_memory_mode)(mode / 3));
		clrig_run_bind(run, 0, &a, NULL);
		clrig_run_bind(run, 1, &mode, NULL);
		clrig_run_bind(run, 4, NULL, &sum);
		callers->right += clrig_run_execute(run) == 0 && sum == 2 * (a + mode);
	}
	clrig_run_free(run);
}

START_TEST(threads_share_a_program_and_a_job)
{
	struct kit kit = kit_open();
	struct callers callers = {.kit = &kit};

	add_event_graph(&kit, 1);
	ck_assert_ok(host_run(64, run_every_mode, &callers));
	ck_assert_uint_eq(callers.right, 64 * N_MODES);
	kit_close(&kit);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, an_event_graph_runs_in_every_mode);
	tcase_add_test(tests, a_repeated_run_creates_nothing_and_waits_once);
	tcase_add_test(tests, reused_buffers_show_no_earlier_data_and_stay_few);
	tcase_add_test(tests, a_missing_edge_shows_where_the_order_is_free);
	tcase_add_test(tests, swaps_hold_for_later_rounds_steps_and_outputs);
	tcase_add_test(tests, ranges_have_three_dimensions_offsets_and_local_memory);
	tcase_add_test(tests, views_and_svm_alias_as_described);
	tcase_add_test(tests, images_are_sampled_and_must_have_their_size);
	tcase_add_test(tests, guards_show_a_write_just_outside);
	tcase_add_test(tests, each_of_many_buffers_has_its_own_guards);
	tcase_add_test(tests, one_guard_copied_onto_another_is_seen);
	tcase_add_test(tests, guards_shrink_at_the_devices_limit);
	tcase_add_test(tests, a_busy_job_starts_again_from_its_inputs);
	tcase_add_test(tests, wrong_arguments_are_refused);
	tcase_add_test(tests, pointers_are_known_without_argument_info);
	tcase_add_test(tests, a_null_with_a_size_suits_global_and_local_pointers);
	tcase_add_test(tests, every_call_of_a_run_may_fail);
	tcase_add_test(tests, threads_share_a_program_and_a_job);
}
