/* Violations that the monitor sees by itself. A comment marks the line of each finding. */
#include "config.h"

#include "tests/programs/hostile/memory-helpers.h"

#include <stdlib.h>
#include <sys/mman.h>

static void reuse_the_source(void)
{
	cl_mem mem = new_many(0);
	cl_int *source = new_ints(MANY, 1);

	WRITE(mem, CL_FALSE, MANY_BYTES, source); /* error: source-changed */
	source[MANY / 3] = 2;
	finish_and_release(mem);
	free(source);
}

static void change_the_source_before_reading_into_it(void)
{
	cl_mem mem = new_zeros(0);
	cl_int word = 1;

	WRITE(mem, CL_FALSE, sizeof(word), &word); /* error: source-changed */
	word = 2;
	READ(mem, CL_TRUE, sizeof(word), &word);
	finish_and_release(mem);
}

static void fill_the_source_behind_a_gate(void)
{
	cl_event gate = clCreateUserEvent(context, NULL);
	cl_mem mem = new_zeros(0);
	cl_int in[N] = {0};

	OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
	WRITE(mem, CL_FALSE, BYTES, in); /* warning: source-changed */
	in[N - 1] = 7;
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	EXPECT(last_of(mem), 7);
	OK(clReleaseEvent(gate));
	finish_and_release(mem);
}

/* Without the hostile device the runtime still reads it, so the memory has to stay mapped. */
static void free_sources(void)
{
	cl_mem mem = new_zeros(0);
	cl_int *first = new_ints(N, 1), *second = new_ints(N, 1);

	WRITE(mem, CL_FALSE, BYTES, first);
	WRITE(mem, CL_FALSE, BYTES, second);
	free(first);			     /* error: freed-in-use */
	second = realloc(second, 2 * BYTES); /* error: freed-in-use */
	finish_and_release(mem);
	WRITE(mem = new_zeros(0), CL_TRUE, BYTES, second);
	finish_and_release(mem);
	free(second);
}

__attribute__((noinline)) static void upload_a_local(cl_mem mem)
{
	cl_int word = 3;

	WRITE(mem, CL_FALSE, sizeof(word), &word); /* error: dead-frame */
}

static void return_from_under_a_write(void)
{
	cl_mem mem = new_zeros(0);

	upload_a_local(mem);
	finish_and_release(mem);
}

static void copy_from_a_pending_read(void)
{
	cl_mem mem = new_zeros(0), copy;
	cl_int out[N];

	READ(mem, CL_FALSE, BYTES, out); /* error: destination-touched */
	copy = BUFFER(CL_MEM_COPY_HOST_PTR, BYTES, out);
	finish_and_release(mem);
	finish_and_release(copy);
}

/* The block stays where it is, or the kernel would write over whoever had it next. */
static void resize_storage_under_a_launch(void)
{
	cl_int *storage = new_ints(N, 0);
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);

	launch(queue, step, mem, 1, NULL, NULL);
	OK(clReleaseMemObject(mem));
	storage = realloc(storage, BYTES); /* error: freed-in-use */
	OK(clFinish(queue));
	free(storage);
}

static void unmap_idle_storage(void)
{
	void *storage =
		mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);

	OK(munmap(storage, BYTES)); /* warning: host-pointer-freed */
	OK(clReleaseMemObject(mem));
}

static void use_a_buffer_whose_storage_is_freed(void)
{
	cl_int *storage = new_ints(N, 0);
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);

	free(storage); /* error: host-pointer-freed */
	last_of(mem);
	finish_and_release(mem);
}

static void alias_storage(void)
{
	cl_int *storage = new_ints(2 * N, 0);
	cl_mem first = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage), second;

	second =
		BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage + 1); /* warning: aliased-host-pointer */
	finish_and_release(first);
	finish_and_release(second);
	free(storage);
}

static void write_storage_after_the_unmap(void)
{
	cl_int *storage = new_ints(N, 0);
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, storage);
	cl_int *view = MAP(mem, CL_TRUE, CL_MAP_WRITE, BYTES);

	UNMAP(mem, view); /* error: use-after-unmap */
	view[1] = 1;
	finish_and_release(mem);
	free(storage);
}

static void free_svm_under_a_copy(void)
{
	void *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	cl_int out[N];

	OK(clEnqueueSVMMemcpy(queue, CL_FALSE, out, svm, BYTES, 0, NULL, NULL));
	clSVMFree(context, svm); /* error: freed-in-use */
	OK(clFinish(queue));
}

void break_monitor_rules(void)
{
	reuse_the_source();
	change_the_source_before_reading_into_it();
	fill_the_source_behind_a_gate();
	free_sources();
	return_from_under_a_write();
	copy_from_a_pending_read();
	resize_storage_under_a_launch();
	unmap_idle_storage();
	use_a_buffer_whose_storage_is_freed();
	alias_storage();
	write_storage_after_the_unmap();
	free_svm_under_a_copy();
}
