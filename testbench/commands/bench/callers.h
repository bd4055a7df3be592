/* Threads that call a three-call driver back to back, and check every answer. */
#ifndef BENCH_CALLERS_H
#define BENCH_CALLERS_H

#include "testbench/commands/common/benchmark.h"

struct callers;

/* Of a request's three arrays. */
static inline double request_megabytes(size_t size)
{
	return 3.0 * (double)size * sizeof(int) / 1e6;
}

/* How much memory callers_new() takes. */
uint64_t callers_get_bytes(unsigned int threads, unsigned int size);

/* @p object is the running driver's. Each request has @p size elements. */
struct callers *callers_new(const char *name, const struct plugin *driver, void *object,
			    unsigned int threads, unsigned int size, uint64_t seed);
void callers_free(struct callers *callers);

/* Its rate is in requests a second. */
struct side callers_get_side(struct callers *callers);

/* The same in MB a second, of all three arrays. A lone thread's checks are left out of the time. */
struct side callers_get_side_in_bytes(struct callers *callers);

/* How the thread that fared worst did, in the rounds after the first. */
struct fairness {
	double least_share;  /* its requests, as a part of the mean */
	double longest_wait; /* for one request, in seconds */
};

struct fairness callers_get_fairness(const struct callers *callers);

#endif
