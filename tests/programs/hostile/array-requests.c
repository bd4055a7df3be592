/* Requests on the caller's arrays. A comment marks the line of each finding. */
#include "config.h"

#include "tests/programs/hostile/memory-helpers.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int request_fn(cl_int *input, cl_int *output);

/* What lies beyond the array is the test's own, so an overrun does no harm. */
static cl_int *new_page(cl_int value)
{
	cl_int *page = aligned_alloc((size_t)getpagesize(), (size_t)getpagesize());

	for (size_t i = 0; page && i <= N; i++)
		page[i] = value;
	return page;
}

static void make_request(request_fn *request)
{
	cl_int *input = new_page(1), *output = new_page(2);

	begin_arrays(input, output);
	get_hostile()->end_arrays(request(input, output));
	EXPECT(output[N], 2);
	OK(clFinish(queue));
	free(input);
	free(output);
}

static int write_back_a_tail(cl_int *input, cl_int *output)
{
	cl_mem mem = new_many(0);

	WRITE(mem, CL_TRUE, BYTES + 4, input); /* error: transfer-overrun */
	READ(mem, CL_TRUE, BYTES + 4, output); /* error: transfer-overrun */
	WRITE(mem, CL_TRUE, 4, input + N + 1); /* error: transfer-overrun */
	finish_and_release(mem);
	return 0;
}

static int create_too_much(cl_int *input, cl_int *output)
{
	cl_mem in, out;

	in = BUFFER(CL_MEM_COPY_HOST_PTR, BYTES + 4, input);  /* error: transfer-overrun */
	out = BUFFER(CL_MEM_USE_HOST_PTR, BYTES + 4, output); /* error: transfer-overrun */
	finish_and_release(in);
	finish_and_release(out);
	return -1;
}

static int pass_the_pointers_addresses(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_COPY_HOST_PTR, BYTES, &input); /* error: pointer-address */

	WRITE(mem, CL_TRUE, BYTES, &input); /* error: pointer-address */
	READ(mem, CL_TRUE, BYTES, &output); /* error: pointer-address */
	EXPECT(output[0], 1);
	finish_and_release(mem);
	return 0;
}

static int read_into_the_input(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_COPY_HOST_PTR, BYTES, output);

	READ(mem, CL_TRUE, BYTES, input); /* error: input-modified */
	finish_and_release(mem);
	return 0;
}

static int borrow_a_word_of_the_input(cl_int *input, cl_int *output)
{
	PEEK(input) = *output; /* error: input-modified */
	PEEK(input) = 1;
	return 0;
}

static int compute_in_the_input(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, input); /* error: input-modified */
	cl_int *view;

	launch(queue, step, mem, 1, NULL, NULL);
	view = MAP(mem, CL_TRUE, CL_MAP_READ, BYTES);
	memcpy(output, view, BYTES);
	UNMAP(mem, view);
	finish_and_release(mem);
	return 0;
}

static int return_without_waiting(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_COPY_HOST_PTR, BYTES, input);

	READ(mem, CL_FALSE, BYTES, output); /* error: in-use-after-return */
	OK(clFlush(queue));
	OK(clReleaseMemObject(mem));
	return 0;
}

static cl_mem kept;

static int keep_a_buffer(cl_int *input, cl_int *output)
{
	kept = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, input); /* error: in-use-after-return */
	READ(kept, CL_TRUE, BYTES, output);
	return 0;
}

static int never_fetch_the_output(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, output); /* error: unsynced-host-pointer */

	launch(queue, step, mem, *input, NULL, NULL);
	finish_and_release(mem);
	return 0;
}

static int copy_results_too_early(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_COPY_HOST_PTR, BYTES, input);
	cl_int staging[N], word, status;

	READ(mem, CL_FALSE, BYTES, staging);	  /* error: destination-touched */
	READ(mem, CL_FALSE, sizeof(word), &word); /* error: destination-touched */
	memcpy(output, staging, BYTES);
	status = PEEK(&word);
	finish_and_release(mem);
	return status;
}

static int read_svm_without_a_map(cl_int *input, cl_int *output)
{
	void *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);

	OK(clEnqueueSVMMemcpy(queue, 1, svm, input, BYTES, 0, 0, 0)); /* error: unmapped-svm */
	memcpy(output, svm, BYTES);
	clSVMFree(context, svm);
	return 0;
}

void misuse_arrays(void)
{
	make_request(write_back_a_tail);
	make_request(create_too_much);
	make_request(pass_the_pointers_addresses);
	make_request(read_into_the_input);
	make_request(borrow_a_word_of_the_input);
	make_request(compute_in_the_input);
	make_request(return_without_waiting);
	make_request(keep_a_buffer);
	OK(clReleaseMemObject(kept));
	make_request(never_fetch_the_output);
	make_request(copy_results_too_early);
	make_request(read_svm_without_a_map);
}

static int go_in_halves(cl_int *input, cl_int *output)
{
	cl_mem padded = new_many(0);

	for (size_t at = 0; at < N; at += N / 2) {
		WRITE(padded, CL_FALSE, BYTES / 2, input + at);
		READ(padded, CL_FALSE, BYTES / 2, output + at);
	}
	finish_and_release(padded);
	EXPECT(output[N - 1], 1);
	return 0;
}

static int go_without_copies(cl_int *input, cl_int *output)
{
	cl_mem in = BUFFER(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, BYTES, input);
	cl_mem out = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, output);

	WRITE(in, CL_FALSE, BYTES, input);
	OK(clEnqueueCopyBuffer(queue, in, out, 0, 0, BYTES, 0, NULL, NULL));
	UNMAP(out, MAP(out, CL_TRUE, CL_MAP_READ, BYTES));
	finish_and_release(in);
	finish_and_release(out);
	EXPECT(output[N - 1], 1);
	return 0;
}

static int give_up_cleanly(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(CL_MEM_USE_HOST_PTR, BYTES, output);

	launch(queue, step, mem, *input, NULL, NULL);
	finish_and_release(mem);
	return CL_OUT_OF_RESOURCES;
}

static void *serve(void *arrays)
{
	go_in_halves(((cl_int **)arrays)[0], ((cl_int **)arrays)[1]);
	return NULL;
}

static int have_another_thread_serve(cl_int *input, cl_int *output)
{
	cl_int *arrays[] = {input, output};
	pthread_t server;

	OK(pthread_create(&server, NULL, serve, arrays));
	return pthread_join(server, NULL);
}

static int return_fresh_memory(cl_int *input, cl_int *output)
{
	cl_mem mem = BUFFER(0, BYTES, NULL);

	(void)input;
	READ(mem, CL_TRUE, BYTES, output);
	finish_and_release(mem);
	return CL_OUT_OF_RESOURCES;
}

/* With one seed, the first draw goes to a pending read once, and to fresh memory the next time. */
static void reuse_a_seed(void)
{
	cl_mem mem = new_zeros(0);
	cl_int word;

	arm(1, HOSTILE_POISON_RANDOM, HOSTILE_LATE);
	READ(mem, CL_FALSE, sizeof(word), &word);
	finish_and_release(mem);
	EXPECT(disarm().poisoned_reads, 1);
	arm(1, HOSTILE_POISON_RANDOM, HOSTILE_FRESH);
	make_request(return_fresh_memory);
	EXPECT(disarm().poisoned, 1);
}

void use_arrays_properly(void)
{
	make_request(go_in_halves);
	make_request(go_without_copies);
	make_request(give_up_cleanly);
	make_request(have_another_thread_serve);
	EXPECT(disarm().compared, 12);
	reuse_a_seed();
}
