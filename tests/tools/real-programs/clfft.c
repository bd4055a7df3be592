/* Transforms an impulse, whose spectrum is flat. The argument is how many threads share the plan.
 */
#include "setup.h"

#include <clFFT.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* Long enough to take several kernels, with a buffer of the plan's between them. */
#define LENGTH 8192
#define MAX_THREADS 2

struct transform {
	pthread_t thread;
	cl_command_queue queue;
	cl_float2 values[LENGTH];
	enum outcome outcome;
};

static cl_context context;
static clfftPlanHandle plan;

static void *transform(void *argument)
{
	struct transform *own = argument;
	float height = own->values[0].x;
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(own->values),
				       own->values, NULL);

	own->outcome = FAILED;
	if (!buffer)
		return NULL;
	if (clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &own->queue, 0, NULL, NULL, &buffer, NULL,
				  NULL) == CLFFT_SUCCESS &&
	    clEnqueueReadBuffer(own->queue, buffer, CL_TRUE, 0, sizeof(own->values), own->values, 0,
				NULL, NULL) == CL_SUCCESS)
		own->outcome = RIGHT;
	for (size_t i = 0; i < LENGTH && own->outcome == RIGHT; i++)
		if (!(fabsf(own->values[i].x - height) < 0.01F))
			own->outcome = WRONG;
	clReleaseMemObject(buffer);
	return NULL;
}

static enum outcome run_threads(struct transform *transforms, int count)
{
	enum outcome outcome = RIGHT;

	for (int i = 0; i < count; i++) {
		transforms[i].values[0].x = (float)i + 1;
		if (pthread_create(&transforms[i].thread, NULL, transform, &transforms[i]) != 0)
			exit(FAILED);
	}
	for (int i = 0; i < count; i++) {
		pthread_join(transforms[i].thread, NULL);
		if (outcome != WRONG && transforms[i].outcome != RIGHT)
			outcome = transforms[i].outcome;
	}
	return outcome;
}

int main(int argc, char **argv)
{
	static struct transform transforms[MAX_THREADS];
	int count = argc > 1 && strtol(argv[1], NULL, 10) > 1 ? MAX_THREADS : 1;
	clfftSetupData setup = {clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0};
	cl_device_id device;

	context = open_context(&device);
	if (!context || clfftSetup(&setup) != CLFFT_SUCCESS)
		return FAILED;
	for (int i = 0; i < count; i++)
		if (!(transforms[i].queue = clCreateCommandQueue(context, device, 0, NULL)))
			return FAILED;
	if (clfftCreateDefaultPlan(&plan, context, CLFFT_1D, &(size_t){LENGTH}) != CLFFT_SUCCESS)
		return FAILED;

	enum outcome outcome =
		clfftBakePlan(plan, 1, &transforms[0].queue, NULL, NULL) == CLFFT_SUCCESS
			? run_threads(transforms, count)
			: FAILED;

	clfftDestroyPlan(&plan);
	clfftTeardown();
	for (int i = 0; i < count; i++)
		clReleaseCommandQueue(transforms[i].queue);
	clReleaseContext(context);
	return (int)outcome;
}
