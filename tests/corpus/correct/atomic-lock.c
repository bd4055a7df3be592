/* One lane behind a lock made of a C11 atomic, which no interposed function reveals. */
#include "lane.h"

#include <sched.h>
#include <stdatomic.h>

struct driver {
	CLObject ocl;
	atomic_bool taken;
	struct lane lane;
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	lane_close(&d->lane);
	close_device(ocl);
	free(d);
	return 0;
}

CLObject *init_driver(void)
{
	struct driver *d = calloc(1, sizeof(*d));
	cl_int err;

	if (!d)
		return NULL;
	atomic_init(&d->taken, false);
	err = open_device(&d->ocl, 0);
	if (!err)
		err = lane_open(&d->lane, &d->ocl);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	int result;

	if (count == 0)
		return 0;
	while (atomic_exchange_explicit(&d->taken, true, memory_order_acquire))
		sched_yield();
	result = lane_serve(&d->lane, &request);
	atomic_store_explicit(&d->taken, false, memory_order_release);
	return result;
}
