#include "config.h"

#include "testbench/commands/common/benchmark.h"

#include "util/child.h"
#include "util/clock.h"
#include "util/interrupt.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double bench_median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_value);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static struct rates summarise(const char *name, double *rates, size_t count)
{
	double median = bench_median(rates, count);

	return (struct rates){name, median, rates[0], rates[count - 1]};
}

/* Round 0 is the warm-up. */
static bool alternate(const struct bench *bench, const struct side *const sides[2],
		      unsigned int first, struct comparison *out, struct result *result)
{
	unsigned int rounds = bench->settings->rounds;
	double seconds = bench->settings->duration / (2 * rounds);
	double rates[2][1 + BENCH_MAX_ROUNDS] = {{0}};

	for (unsigned int round = first; round <= rounds; round++) {
		report_progress("%s: round %u of %u", result->name, round, rounds);
		for (size_t i = 0; i < 2; i++) {
			rates[i][round] = sides[i]->round(sides[i]->context, seconds, result);
			if (rates[i][round] <= 0 || interrupt_signal())
				return false;
		}
	}
	out->subject = summarise(sides[0]->name, &rates[0][1], rounds);
	out->baseline = summarise(sides[1]->name, &rates[1][1], rounds);
	return true;
}

bool bench_time_command(const char *command, double *seconds)
{
	uint64_t start = clock_now();
	pid_t pid = child_start(&(struct child_setup){.shell = command});

	if (pid > 0 && !child_await(pid, INFINITY))
		kill(pid, SIGTERM);

	bool passed = pid > 0 && child_reap(pid) == 0;

	*seconds = clock_seconds_since(start);
	return passed;
}

bool bench_compare(const struct bench *bench, const struct side *subject,
		   const struct side *baseline, struct comparison *out, struct result *result)
{
	return alternate(bench, (const struct side *[]){subject, baseline}, 0, out, result);
}

bool bench_compare_cold(const struct bench *bench, const struct side *subject,
			const struct side *baseline, struct comparison *out, struct result *result)
{
	return alternate(bench, (const struct side *[]){subject, baseline}, 1, out, result);
}
