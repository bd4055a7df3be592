/* Only the driver's own thread serves requests. Callers post an order and wait on its semaphore. */
#include "lane.h"

#include <semaphore.h>

struct order {
	const struct request *request;
	int result;
	sem_t done;
	struct order *next;
};

struct driver {
	CLObject ocl;
	struct lane lane;
	pthread_t thread;
	bool is_running;
	pthread_cond_t posted;
	struct order *orders; /* this and the flag below are under device_lock */
	bool is_closing;
};

/* @return NULL once the driver is closing */
static struct order *take_order(struct driver *d)
{
	struct order *order;

	pthread_mutex_lock(&d->ocl.device_lock);
	while (!d->orders && !d->is_closing)
		pthread_cond_wait(&d->posted, &d->ocl.device_lock);
	order = d->orders;
	if (order)
		d->orders = order->next;
	pthread_mutex_unlock(&d->ocl.device_lock);
	return order;
}

static void post_order(struct driver *d, struct order *order)
{
	struct order **last = &d->orders;

	pthread_mutex_lock(&d->ocl.device_lock);
	while (*last)
		last = &(*last)->next;
	*last = order;
	pthread_cond_signal(&d->posted);
	pthread_mutex_unlock(&d->ocl.device_lock);
}

static void *serve_orders(void *driver)
{
	struct driver *d = driver;
	struct order *order;

	while ((order = take_order(d))) {
		order->result = lane_serve(&d->lane, order->request);
		sem_post(&order->done);
	}
	return NULL;
}

static void stop_thread(struct driver *d)
{
	pthread_mutex_lock(&d->ocl.device_lock);
	d->is_closing = true;
	pthread_cond_signal(&d->posted);
	pthread_mutex_unlock(&d->ocl.device_lock);
	pthread_join(d->thread, NULL);
}

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	if (d->is_running)
		stop_thread(d);
	lane_close(&d->lane);
	pthread_cond_destroy(&d->posted);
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
	pthread_cond_init(&d->posted, NULL);
	err = open_device(&d->ocl, 0);
	if (!err)
		err = lane_open(&d->lane, &d->ocl);
	if (!err)
		err = pthread_create(&d->thread, NULL, serve_orders, d);
	d->is_running = !err;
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
	struct order order = {.request = &request};

	if (count == 0)
		return 0;
	sem_init(&order.done, 0, 0);
	post_order((struct driver *)ocl, &order);
	while (sem_wait(&order.done) != 0)
		continue;
	sem_destroy(&order.done);
	return order.result;
}
