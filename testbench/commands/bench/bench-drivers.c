#include "config.h"

#include "testbench/commands/bench/bench-drivers.h"

#include "testbench/commands/bench/callers.h"
#include "testbench/commands/bench/driver-limits.h"
#include "testbench/commands/bench/textbook.h"

#include <unistd.h>

#define SMALL 1024
#define LARGE (4 << 20)
#define BULK_THREADS 8
#define MANY_THREADS 64
#define CROWD_THREADS 1024

struct running_driver {
	const char *name;
	const struct plugin *driver;
	unsigned int threads;
	void *object;
};

static bool start(struct running_driver *running, struct result *result)
{
	running->object = running->driver->init();
	if (!running->object)
		findings_append_blamed(&result->findings, RULE_WRONG_STATUS, BLAME_UNKNOWN,
				       "%s: init_driver() returned NULL", running->name);
	return running->object;
}

/* The other half of memory is for the drivers' own copies. */
static bool fits_in_memory(unsigned int threads, unsigned int size, struct result *result)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t needed = callers_get_bytes(threads, size);

	if (needed > memory / 2)
		result_set_trouble(
			result, TROUBLE_INPUT,
			"the requests take %ju MiB, more than half of the machine's memory: lower --threads or --size",
			(uintmax_t)(needed >> 20));
	return needed <= memory / 2;
}

static char *describe(unsigned int threads, unsigned int size)
{
	return text_format("%u thread%s x %u element%s", threads, text_plural(threads), size,
			   text_plural(size));
}

static void add_fairness(const struct callers *callers, struct comparison *out)
{
	struct fairness fairness = callers_get_fairness(callers);

	out->details[0] = (struct detail){"least_share", "least served thread", "of the mean",
					  fairness.least_share};
	out->details[1] =
		(struct detail){"longest_wait", "longest request", "s", fairness.longest_wait};
}

static bool race(const struct bench *bench, const struct running_driver pair[2], unsigned int size,
		 struct comparison *out, struct result *result)
{
	struct callers *callers[2];
	struct side sides[2];

	size = bench->settings->size ? bench->settings->size : size;
	if (!fits_in_memory(pair[0].threads + pair[1].threads, size, result))
		return false;
	for (size_t i = 0; i < 2; i++) {
		callers[i] = callers_new(pair[i].name, pair[i].driver, pair[i].object,
					 pair[i].threads, size, bench->settings->seed);
		sides[i] = callers_get_side(callers[i]);
	}
	out->work = describe(pair[0].threads, size);

	bool measured = bench_compare(bench, &sides[0], &sides[1], out, result);
	if (measured && pair[0].threads > 1)
		add_fairness(callers[0], out);
	callers_free(callers[0]);
	callers_free(callers[1]);
	return measured;
}

static struct running_driver subject(const struct bench *bench, unsigned int threads)
{
	const struct bench_settings *settings = bench->settings;

	return (struct running_driver){
		.name = settings->rig.driver ? "your driver" : "clrig's driver",
		.driver = &bench->driver,
		.threads = settings->threads ? settings->threads : threads,
	};
}

static bool race_textbook(const struct bench *bench, unsigned int threads, unsigned int size,
			  struct comparison *out, struct result *result)
{
	struct running_driver pair[2];

	pair[0] = subject(bench, threads);
	pair[1] = (struct running_driver){"textbook driver", &textbook_driver,
					  .threads = pair[0].threads};

	bool measured = start(&pair[0], result) && start(&pair[1], result) &&
			race(bench, pair, size, out, result);
	for (size_t i = 0; i < 2 && pair[i].object; i++)
		pair[i].driver->shutdown(pair[i].object);
	return measured;
}

static bool race_limit(const struct bench *bench, unsigned int threads, limit_comparer *compare,
		       struct comparison *out, struct result *result)
{
	struct running_driver driver = subject(bench, threads);
	unsigned int size = bench->settings->size ? bench->settings->size : LARGE;

	/* The limit's own arrays take no more than two threads' do. */
	if (!fits_in_memory(driver.threads + 2, size, result) || !start(&driver, result))
		return false;

	struct callers *callers = callers_new(driver.name, driver.driver, driver.object,
					      driver.threads, size, bench->settings->seed);
	struct side side = callers_get_side_in_bytes(callers);
	bool measured = compare(bench, &side, size, out, result);

	out->work = describe(driver.threads, size);
	callers_free(callers);
	driver.driver->shutdown(driver.object);
	return measured;
}

bool bench_driver(const struct bench *bench, struct comparison *out, struct result *result)
{
	return race_textbook(bench, MANY_THREADS, SMALL, out, result);
}

bool bench_driver_alone(const struct bench *bench, struct comparison *out, struct result *result)
{
	return race_textbook(bench, 1, SMALL, out, result);
}

bool bench_driver_large(const struct bench *bench, struct comparison *out, struct result *result)
{
	return race_textbook(bench, 1, LARGE, out, result);
}

bool bench_driver_bulk(const struct bench *bench, struct comparison *out, struct result *result)
{
	return race_textbook(bench, BULK_THREADS, LARGE, out, result);
}

bool bench_driver_memory(const struct bench *bench, struct comparison *out, struct result *result)
{
	return race_limit(bench, 1, compare_with_memory, out, result);
}

bool bench_driver_transfer(const struct bench *bench, struct comparison *out, struct result *result)
{
	return race_limit(bench, BULK_THREADS, compare_with_transfers, out, result);
}

bool bench_driver_crowd(const struct bench *bench, struct comparison *out, struct result *result)
{
	struct running_driver pair[2];

	pair[0] = subject(bench, CROWD_THREADS);
	if (!start(&pair[0], result))
		return false;
	pair[1] = (struct running_driver){"the same on 64 threads", pair[0].driver, MANY_THREADS,
					  pair[0].object};

	bool measured = race(bench, pair, SMALL, out, result);
	pair[0].driver->shutdown(pair[0].object);
	return measured;
}
