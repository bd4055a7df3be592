#include "config.h"

#include "driver/driver.h"

#include "driver/three-call/dispatch.h"

#include <stdlib.h>

struct driver {
	CLObject ocl; /* first, so that its address is the driver's */
	struct clrig_device *device;
	struct firmware firmware;
	struct dispatch *dispatch;
};

static int fill_in_handles(struct driver *driver)
{
	CLObject *ocl = &driver->ocl;
	cl_int rc;

	ocl->device_id = clrig_device_get_id(driver->device);
	ocl->context = clrig_device_get_context(driver->device);
	ocl->program = clrig_program_get_id(driver->firmware.program);
	ocl->command_queue = clCreateCommandQueue(ocl->context, ocl->device_id, 0, &rc);
	if (rc == 0)
		ocl->kernel = clCreateKernel(ocl->program, FIRMWARE_KERNEL, &rc);
	return rc;
}

CLObject *init_driver(void)
{
	struct driver *driver = calloc(1, sizeof(*driver));

	if (!driver)
		return NULL;
	pthread_mutex_init(&driver->ocl.device_lock, NULL);
	if (clrig_device_open(NULL, &driver->device) == 0 &&
	    firmware_load(&driver->firmware, driver->device) == 0 && fill_in_handles(driver) == 0)
		driver->dispatch = dispatch_new(&driver->firmware);
	if (!driver->dispatch) {
		shutdown_driver(&driver->ocl);
		return NULL;
	}
	return &driver->ocl;
}

int run_driver(CLObject *ocl, unsigned int buffer_size, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct driver *driver = (struct driver *)ocl;
	struct request request = {buffer_size, input1, input2, w1, w2, .output = output};
	int cancel_state;

	if (!driver || (buffer_size && !(input1 && input2 && output)))
		return CL_INVALID_VALUE;
	if (buffer_size == 0)
		return 0;
	if (request_get_size(&request) / sizeof(int) != buffer_size)
		return CL_INVALID_BUFFER_SIZE;

	/* Other threads and the device hold pointers into this stack until the request is over. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	int status = dispatch_serve(driver->dispatch, &request);
	pthread_setcancelstate(cancel_state, NULL);
	return status;
}

int shutdown_driver(CLObject *ocl)
{
	struct driver *driver = (struct driver *)ocl;

	if (!driver)
		return CL_INVALID_VALUE;

	int kernel_rc = ocl->kernel ? clReleaseKernel(ocl->kernel) : 0;
	int queue_rc = ocl->command_queue ? clReleaseCommandQueue(ocl->command_queue) : 0;

	dispatch_free(driver->dispatch);
	firmware_unload(&driver->firmware);
	clrig_device_free(driver->device);
	pthread_mutex_destroy(&ocl->device_lock);
	free(driver);
	return kernel_rc != 0 ? kernel_rc : queue_rc;
}
