/* Shows that the device shows each behaviour. */
#include "config.h"

#include "tests/programs/hostile/memory-helpers.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#define TIMES 32

static cl_int last_of_fresh(cl_mem_flags flags)
{
	cl_mem fresh = BUFFER(flags, BYTES, NULL), copy = new_zeros(0);
	cl_mem_flags told;
	cl_int last;

	OK(clGetMemObjectInfo(fresh, CL_MEM_FLAGS, sizeof(told), &told, NULL));
	EXPECT(told, flags);
	OK(clEnqueueCopyBuffer(queue, fresh, copy, 0, 0, BYTES, 0, NULL, NULL));
	last = last_of(copy);
	finish_and_release(fresh);
	finish_and_release(copy);
	return last;
}

static void vary_the_poison(void)
{
	bool zeros = false, ones = false, junk = false;

	arm(1, HOSTILE_POISON_VARIED, HOSTILE_FRESH);
	for (int i = 0; i < TIMES; i++) {
		cl_int last = last_of_fresh(CL_MEM_READ_WRITE);

		zeros |= last == 0;
		ones |= last == -1;
		junk |= last > 0;
	}
	EXPECT(zeros && ones && junk, true);
	EXPECT(disarm().poisoned, TIMES);
}

static void poison_an_image(void)
{
	const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
	const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
	const size_t origin[3] = {0}, region[3] = {2, 2, 1};
	cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &desc, NULL, NULL);
	cl_int out[N];

	OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, out, 0, NULL, NULL));
	EXPECT(out[N - 1], -1);
	finish_and_release(image);
}

static void poison_all_that_is_undefined(void)
{
	cl_mem mem = new_zeros(0);
	cl_int out[N], *view;
	void *svm;

	arm(1, HOSTILE_POISON_ONES, HOSTILE_ALL);
	EXPECT(last_of_fresh(CL_MEM_ALLOC_HOST_PTR | CL_MEM_HOST_NO_ACCESS), -1);
	poison_an_image();

	svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, out, svm, BYTES, 0, NULL, NULL));
	EXPECT(out[N - 1], -1);
	clSVMFree(context, svm);
	EXPECT(disarm().cached, 1);
	arm(1, HOSTILE_POISON_ONES, HOSTILE_ALL);

	view = MAP(mem, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, BYTES);
	EXPECT(view[N - 1], -1);
	view[N - 1] = 4;
	UNMAP(mem, view);
	EXPECT(last_of(mem), 4);
	OK(clEnqueueMigrateMemObjects(queue, 1, &mem, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
				      NULL, NULL));
	EXPECT(last_of(mem), -1);
	finish_and_release(mem);
}

/* The buffer stays cached when the device is disarmed. */
static void cache_host_pointers(void)
{
	cl_int *storage = new_ints(N, 1), *view;
	cl_mem mem;

	arm(1, HOSTILE_POISON_VARIED, HOSTILE_CACHE);
	mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);
	EXPECT(disarm().cached, 1);
	launch(queue, step, mem, 2, NULL, NULL);
	OK(clFinish(queue));
	EXPECT(storage[0], 1);
	view = MAP(mem, CL_TRUE, CL_MAP_READ, BYTES);
	EXPECT(view, storage);
	EXPECT(storage[0], 12);
	UNMAP(mem, view);
	finish_and_release(mem);
	free(storage);
}

static void reorder_unordered_commands(void)
{
	cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem mem = new_many(0);
	struct hostile_counts counts;
	cl_int zero = 0;

	arm(1, HOSTILE_POISON_VARIED, HOSTILE_LATE);
	for (size_t i = 0; i < TIMES; i++)
		OK(clEnqueueFillBuffer(unordered, mem, &zero, sizeof(zero), i * BYTES, BYTES, 0,
				       NULL, NULL));
	OK(clFinish(unordered));
	counts = disarm();
	EXPECT(counts.held, TIMES);
	EXPECT(counts.reordered > 0, true);
	OK(clReleaseCommandQueue(unordered));
	OK(clReleaseMemObject(mem));
}

static void withhold_a_read(void)
{
	cl_mem mem = new_zeros(0);
	cl_int word = 0;

	arm(1, HOSTILE_POISON_ZEROS, HOSTILE_LATE);
	READ(mem, CL_FALSE, sizeof(word), &word);
	EXPECT(PEEK(&word) > 0, true);
	finish_and_release(mem);
	EXPECT(word, 0);
	EXPECT(disarm().poisoned_reads, 1);
}

static pthread_t caller;

static void CL_CALLBACK note_caller(cl_event event, cl_int status, void *done)
{
	(void)event;
	(void)status;
	caller = pthread_self();
	sem_post(done);
}

static void call_back_on_another_thread(void)
{
	cl_event event;
	sem_t done;

	arm(1, HOSTILE_POISON_ZEROS, HOSTILE_LATE);
	OK(sem_init(&done, 0, 0));
	OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
	OK(clFinish(queue));
	OK(clSetEventCallback(event, CL_COMPLETE, note_caller, &done));
	OK(sem_wait(&done));
	EXPECT(pthread_equal(caller, pthread_self()), false);
	OK(clReleaseEvent(event));
	get_hostile()->drain();
}

void show_behaviours(void)
{
	vary_the_poison();
	poison_all_that_is_undefined();
	cache_host_pointers();
	reorder_unordered_commands();
	withhold_a_read();
	call_back_on_another_thread();
}
