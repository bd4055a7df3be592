/* First come, first served: one lane, and numbered tickets on C11's mutex and condition. */
#include "lane.h"

#include <threads.h>

struct driver {
	CLObject ocl;
	struct lane lane;
	mtx_t lock;
	cnd_t called;
	unsigned long issued, serving;
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	lane_close(&d->lane);
	cnd_destroy(&d->called);
	mtx_destroy(&d->lock);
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
	mtx_init(&d->lock, mtx_plain);
	cnd_init(&d->called);
	err = open_device(&d->ocl, 0);
	if (!err)
		err = lane_open(&d->lane, &d->ocl);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static void wait_for_turn(struct driver *d)
{
	unsigned long ticket;

	mtx_lock(&d->lock);
	ticket = d->issued++;
	while (d->serving != ticket)
		cnd_wait(&d->called, &d->lock);
	mtx_unlock(&d->lock);
}

static void call_next(struct driver *d)
{
	mtx_lock(&d->lock);
	d->serving++;
	cnd_broadcast(&d->called);
	mtx_unlock(&d->lock);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	int result;

	if (count == 0)
		return 0;
	wait_for_turn(d);
	result = lane_serve(&d->lane, &request);
	call_next(d);
	return result;
}
