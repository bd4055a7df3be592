#include "config.h"

#include "driver/three-call/zero-copy.h"

#include "driver/three-call/arrays-in-use.h"

/* The kernel's first arguments. */
enum {
	INPUT1,
	INPUT2,
	OUTPUT,
	STATUS,
	N_BUFFERS
};

/* The inputs may be in read-only pages, so nothing but the kernel ever touches their buffers. */
static bool wrap(cl_context context, const struct request *request, cl_mem buffers[N_BUFFERS])
{
	const cl_mem_flags reads = CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
	const cl_mem_flags writes = CL_MEM_USE_HOST_PTR | CL_MEM_WRITE_ONLY;
	size_t size = request_get_size(request);
	cl_int rc, busy = STATUS_BUSY;

	buffers[INPUT1] = clCreateBuffer(context, reads, size, (void *)request->input1, &rc);
	if (rc == 0 && request->input2 != request->input1)
		buffers[INPUT2] =
			clCreateBuffer(context, reads, size, (void *)request->input2, &rc);
	if (rc == 0)
		buffers[OUTPUT] = clCreateBuffer(context, writes, size, request->output, &rc);
	if (rc == 0)
		buffers[STATUS] =
			clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(busy), &busy, &rc);
	return rc == 0;
}

static int set_arguments(struct lane *lane, const struct request *request,
			 const cl_mem buffers[N_BUFFERS])
{
	const cl_uint words[] = {request->w1, request->w2, request->count};
	int rc = lane_set_words(lane, N_BUFFERS, words, sizeof(words) / sizeof(*words));

	for (cl_uint i = 0; rc == 0 && i < N_BUFFERS; i++)
		rc = clSetKernelArg(lane->kernel, i, sizeof(cl_mem),
				    &buffers[buffers[i] ? i : INPUT1]);
	return rc;
}

static void launch(const struct firmware *firmware, struct lane *lane, struct request *request,
		   const cl_mem buffers[N_BUFFERS])
{
	cl_int word = STATUS_BUSY;
	int rc = lane_open(lane, firmware, FIRMWARE_KERNEL);

	if (rc == 0)
		rc = set_arguments(lane, request, buffers);
	if (rc == 0)
		rc = lane_launch(lane, firmware_count_groups(firmware, request->count));
	/* A device may have worked on a copy. If it has not, this read moves nothing. */
	if (rc == 0)
		rc = LANE_ENQUEUE(lane, clEnqueueReadBuffer, buffers[OUTPUT], CL_FALSE, 0,
				  request_get_size(request), request->output);
	if (rc == 0)
		rc = LANE_ENQUEUE(lane, clEnqueueReadBuffer, buffers[STATUS], CL_FALSE, 0,
				  sizeof(word), &word);
	rc = lane_wait(lane, rc);
	if (rc != 0)
		lane_close(lane);
	request_answer(request, rc, word);
}

void zero_copy_serve(const struct firmware *firmware, struct lane *lane, struct request *request)
{
	cl_mem buffers[N_BUFFERS] = {0};
	struct arrays_in_use use;

	if (!arrays_in_use_add(&use, request))
		return;
	if (wrap(clrig_device_get_context(firmware->device), request, buffers))
		launch(firmware, lane, request, buffers);
	for (size_t i = 0; i < N_BUFFERS; i++) {
		if (buffers[i])
			clReleaseMemObject(buffers[i]);
	}
	arrays_in_use_remove(&use);
}
