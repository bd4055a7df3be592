/* What the rules about host memory allow. These are right on any device. */
#include "config.h"

#include "tests/programs/hostile/memory-helpers.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static void share_and_reuse_a_source(void)
{
	cl_mem first = new_zeros(0), second = new_zeros(0);
	cl_int *source = new_ints(N, 1);

	WRITE(first, CL_FALSE, BYTES, source);
	WRITE(second, CL_FALSE, BYTES, source);
	EXPECT(PEEK(source), 1);
	/* A later command of the queue tells of the earlier ones. */
	EXPECT(last_of(first), 1);
	source[N - 1] = 2;
	WRITE(first, CL_TRUE, BYTES, source);
	free(source);
	EXPECT(last_of(first) * 10 + last_of(second), 21);
	finish_and_release(first);
	finish_and_release(second);
}

static void relay_through_one_array(void)
{
	cl_mem from = new_many(6), to = new_many(0);
	cl_int *relay = new_ints(MANY, 3);

	WRITE(to, CL_FALSE, MANY_BYTES, relay);
	READ(from, CL_FALSE, MANY_BYTES, relay);
	WRITE(to, CL_FALSE, MANY_BYTES, relay);
	launch(queue, step, to, 7, NULL, NULL);
	READ(to, CL_FALSE, MANY_BYTES, relay);
	finish_and_release(from);
	finish_and_release(to);
	EXPECT(relay[0], 67);
	EXPECT(relay[MANY / 2], 6);
	free(relay);
}

static void relay_across_queues(void)
{
	cl_mem from = new_many(6), to = new_many(0);
	cl_command_queue other = new_queue(0);
	cl_int *relay = new_ints(MANY, 3);
	cl_event read;

	OK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, MANY_BYTES, relay, 0, NULL, &read));
	OK(clFlush(queue));
	OK(clEnqueueWriteBuffer(other, to, CL_FALSE, 0, MANY_BYTES, relay, 1, &read, NULL));
	OK(clFinish(other));
	EXPECT(last_of(to), 6);
	OK(clReleaseEvent(read));
	OK(clReleaseCommandQueue(other));
	finish_and_release(from);
	finish_and_release(to);
	free(relay);
}

/* More reads than are watched at a time, the last of which feeds a write. */
static void relay_behind_many_commands(void)
{
	const size_t reads = 1100;
	cl_mem from = new_many(6), to = new_zeros(0);
	cl_int *words = new_ints(reads, 0);
	cl_event first;

	OK(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, sizeof(*words), words, 0, NULL, &first));
	for (size_t i = 1; i < reads; i++)
		READ(from, CL_FALSE, sizeof(*words), words + i);
	OK(clWaitForEvents(1, &first));
	WRITE(to, CL_FALSE, BYTES, words + reads - N);
	EXPECT(last_of(to), 6);
	OK(clReleaseEvent(first));
	finish_and_release(from);
	finish_and_release(to);
	free(words);
}

static void touch_neighbours_and_gaps(void)
{
	const size_t origin[3] = {0}, host_origin[3] = {4, 1, 0}, region[3] = {4, 2, 1};
	cl_mem mem = new_many(8);
	cl_int *out = new_ints(MANY, 0), grid[3][4] = {0};

	READ(mem, CL_FALSE, MANY_BYTES - 8, out + 1);
	OK(clEnqueueReadBufferRect(queue, mem, CL_FALSE, origin, host_origin, region, 0, 0,
				   sizeof(grid[0]), 0, grid, 0, NULL, NULL));
	PEEK(out) = PEEK(out + MANY - 1) = PEEK(&grid[1][2]) = 1;
	finish_and_release(mem);
	EXPECT(out[0] + out[1] + out[MANY - 2] + out[MANY - 1], 18);
	EXPECT(grid[1][0] + grid[1][1] + grid[1][2] + grid[2][1], 17);
	free(out);
}

struct delivery {
	cl_int *ints;
	cl_int seen;
	sem_t done;
};

static void deliver(struct delivery *delivery)
{
	delivery->seen = delivery->ints[MANY / 2];
	free(delivery->ints);
	sem_post(&delivery->done);
}

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *delivery)
{
	(void)event;
	(void)status;
	deliver(delivery);
}

static void CL_CALLBACK on_deletion(cl_mem mem, void *delivery)
{
	(void)mem;
	deliver(delivery);
}

static void learn_by_callback_and_by_polling(void)
{
	struct delivery delivery = {.ints = new_ints(MANY, 0)};
	cl_mem mem = new_many(9);
	cl_event event;
	cl_int word = 0;

	OK(sem_init(&delivery.done, 0, 0));
	OK(clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, MANY_BYTES, delivery.ints, 0, NULL,
			       &event));
	OK(clSetEventCallback(event, CL_COMPLETE, on_complete, &delivery));
	OK(clReleaseEvent(event));
	OK(clFlush(queue));
	OK(sem_wait(&delivery.done));
	EXPECT(delivery.seen, 9);

	OK(clEnqueueReadBuffer(queue, mem, CL_FALSE, 0, sizeof(word), &word, 0, NULL, &event));
	OK(clFlush(queue));
	while (status_of(event) > CL_COMPLETE)
		continue;
	EXPECT(PEEK(&word), 9);
	OK(clReleaseEvent(event));
	finish_and_release(mem);
}

static void free_in_the_destructor(bool is_storage)
{
	struct delivery delivery = {.ints = new_ints(MANY, 0)};
	cl_mem mem =
		is_storage ? BUFFER(CL_MEM_USE_HOST_PTR, MANY_BYTES, delivery.ints) : new_many(0);

	OK(sem_init(&delivery.done, 0, 0));
	OK(clSetMemObjectDestructorCallback(mem, on_deletion, &delivery));
	WRITE(mem, CL_FALSE, MANY_BYTES, delivery.ints);
	OK(clReleaseMemObject(mem));
	OK(clFlush(queue));
	OK(sem_wait(&delivery.done));
	OK(clFinish(queue));
}

static void free_in_destructors(void)
{
	free_in_the_destructor(true);
	free_in_the_destructor(false);
}

static void CL_CALLBACK change_source(void *block)
{
	cl_int *source;

	memcpy(&source, block, sizeof(source));
	source[N - 1]++;
}

static void let_a_native_kernel_change_the_source(void)
{
	cl_mem mem = new_zeros(0);
	cl_int *source = new_ints(N, 1);

	WRITE(mem, CL_FALSE, BYTES, source);
	OK(clEnqueueNativeKernel(queue, change_source, &source, sizeof(source), 0, NULL, NULL, 0,
				 NULL, NULL));
	WRITE(mem, CL_FALSE, BYTES, source);
	EXPECT(last_of(mem), 2);
	finish_and_release(mem);
	free(source);
}

__attribute__((noinline)) static void start_upload(cl_mem mem, const cl_int *word)
{
	WRITE(mem, CL_FALSE, sizeof(*word), word);
}

static void upload_the_callers_local(void)
{
	cl_mem mem = new_zeros(0);
	cl_int word = 4;

	start_upload(mem, &word);
	launch(queue, step, mem, 1, NULL, NULL);
	READ(mem, CL_FALSE, sizeof(word), &word);
	finish_and_release(mem);
	EXPECT(word, 41);
}

static void reach_storage_by_map_and_transfer(void)
{
	cl_int *storage = new_ints(N, 1), *view;
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);
	void *told;

	OK(clGetMemObjectInfo(mem, CL_MEM_HOST_PTR, sizeof(told), &told, NULL));
	EXPECT(told, storage);
	launch(queue, step, mem, 2, NULL, NULL);
	view = MAP(mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, BYTES);
	EXPECT(storage[0], 12);
	storage[0] = 3;
	UNMAP(mem, view);
	launch(queue, step, mem, 4, NULL, NULL);
	READ(mem, CL_FALSE, BYTES, storage);
	OK(clFinish(queue));
	EXPECT(storage[0], 34);
	storage[N - 1] = 5;
	WRITE(mem, CL_FALSE, BYTES, storage);
	launch(queue, step, mem, 6, NULL, NULL);
	EXPECT(last_of(mem), 56);
	finish_and_release(mem);
	free(storage);
}

static void put_buffers_side_by_side(void)
{
	cl_int *storage = new_ints(2 * N, 1);
	cl_mem mems[] = {
		BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage),
		BUFFER(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, BYTES, storage + N),
		BUFFER(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, BYTES, storage + N),
		BUFFER(CL_MEM_COPY_HOST_PTR, BYTES, storage),
	};

	for (size_t i = 0; i < 3; i++)
		finish_and_release(mems[i]);
	finish_and_release(BUFFER(CL_MEM_USE_HOST_PTR, 2 * BYTES, storage));
	free(storage);
	EXPECT(last_of(mems[3]), 1);
	finish_and_release(mems[3]);
}

static void stage_through_a_mapping(void)
{
	cl_mem pinned = BUFFER(CL_MEM_ALLOC_HOST_PTR, MANY_BYTES, NULL), mem = new_many(2);
	cl_int *view = MAP(pinned, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, MANY_BYTES);

	READ(mem, CL_FALSE, MANY_BYTES, view);
	OK(clFinish(queue));
	READ(mem, CL_FALSE, MANY_BYTES, view);
	OK(clFinish(queue));
	EXPECT(view[MANY / 2], 2);
	view[N - 1] = 3;
	WRITE(mem, CL_FALSE, MANY_BYTES, view);
	UNMAP(pinned, view);
	launch(queue, step, pinned, 1, NULL, NULL);
	EXPECT(last_of(mem) * 100 + last_of(pinned), 331);
	finish_and_release(pinned);
	finish_and_release(mem);
}

static void update_part_of_a_mapping(void)
{
	cl_mem mem = new_many(2);
	cl_int *view = clEnqueueMapBuffer(queue, mem, CL_FALSE, CL_MAP_WRITE, 4, BYTES - 4, 0, NULL,
					  NULL, NULL);

	OK(clFinish(queue));
	view[N - 2] += view[0];
	UNMAP(mem, view);
	EXPECT(last_of(mem), 4);
	finish_and_release(mem);
}

static void free_svm_in_order(void)
{
	void *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	cl_int in[N] = {5}, out[N];

	OK(clEnqueueSVMMemcpy(queue, CL_FALSE, svm, in, BYTES, 0, NULL, NULL));
	OK(clEnqueueSVMMemcpy(queue, CL_FALSE, out, svm, BYTES, 0, NULL, NULL));
	OK(clEnqueueSVMFree(queue, 1, &svm, NULL, NULL, 0, NULL, NULL));
	OK(clFinish(queue));
	EXPECT(out[0], 5);
}

static void reach_svm_by_maps_and_a_buffer(void)
{
	cl_int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0), one = 1;
	cl_mem mem;

	OK(clEnqueueSVMMemFill(queue, svm, &one, sizeof(one), BYTES, 0, NULL, NULL));
	for (int round = 1; round < 3; round++) {
		OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, svm, BYTES, 0, NULL, NULL));
		EXPECT(svm[N - 1]++, round);
		OK(clEnqueueSVMUnmap(queue, svm, 0, NULL, NULL));
		OK(clEnqueueSVMMemFill(queue, svm, &one, sizeof(one), sizeof(one), 0, NULL, NULL));
	}
	OK(clFinish(queue));
	mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, svm);
	EXPECT(last_of(mem), 3);
	finish_and_release(mem);
	clSVMFree(context, svm);
}

static void write_svm_beside_a_pending_unmap(void)
{
	cl_int *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * BYTES, 0), in[N] = {0};

	OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, svm, BYTES, 0, NULL, NULL));
	svm[0] = 1;
	OK(clEnqueueSVMUnmap(queue, svm, 0, NULL, NULL));
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm + N, in, BYTES, 0, NULL, NULL));
	clSVMFree(context, svm);
}

const struct test_case legal_cases[] = {
	{"source", share_and_reuse_a_source},
	{"relay", relay_through_one_array},
	{"relay-across-queues", relay_across_queues},
	{"many-commands", relay_behind_many_commands},
	{"neighbours", touch_neighbours_and_gaps},
	{"callback", learn_by_callback_and_by_polling},
	{"destructors", free_in_destructors},
	{"native", let_a_native_kernel_change_the_source},
	{"local", upload_the_callers_local},
	{"storage", reach_storage_by_map_and_transfer},
	{"side-by-side", put_buffers_side_by_side},
	{"staging", stage_through_a_mapping},
	{"partial-update", update_part_of_a_mapping},
	{"svm", free_svm_in_order},
	{"svm-halves", write_svm_beside_a_pending_unmap},
	{"svm-maps", reach_svm_by_maps_and_a_buffer},
	{0},
};
