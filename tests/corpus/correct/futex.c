/* One lane behind a lock that sleeps in the futex system call, bypassing libc's locks. */
#include "lane.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	FREE,
	TAKEN,
	CONTENDED
};

struct driver {
	CLObject ocl;
	atomic_int word;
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
	atomic_init(&d->word, FREE);
	err = open_device(&d->ocl, 0);
	if (!err)
		err = lane_open(&d->lane, &d->ocl);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static void lock(atomic_int *word)
{
	int expected = FREE;

	if (atomic_compare_exchange_strong(word, &expected, TAKEN))
		return;
	while (atomic_exchange(word, CONTENDED) != FREE)
		syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, CONTENDED, NULL, NULL, 0);
}

static void unlock(atomic_int *word)
{
	if (atomic_exchange(word, FREE) == CONTENDED)
		syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	int result;

	if (count == 0)
		return 0;
	lock(&d->word);
	result = lane_serve(&d->lane, &request);
	unlock(&d->word);
	return result;
}
