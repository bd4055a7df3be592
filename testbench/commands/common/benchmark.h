/* Benchmarks: each measures a subject beside its baseline, and checks the results that it times. */
#ifndef COMMON_BENCHMARK_H
#define COMMON_BENCHMARK_H

#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/driver-plugin.h"

#define BENCH_MAX_ROUNDS 100

struct bench_settings {
	struct rig_settings rig;
	unsigned int threads, size; /* 0 for each benchmark's own */
	double duration;	    /* of a benchmark's timed rounds together, in seconds */
	unsigned int rounds;	    /* timed ones, of each side */
	const char *piglit;	    /* its absolute folder; NULL for the usual places */
	uint64_t seed;
};

/* What the benchmarks of one run share. The current folder is a scratch one, with firmware.cl. */
struct bench {
	const struct bench_settings *settings;
	struct clrig_device *device;
	struct plugin driver;
};

struct side {
	const char *name;
	/*
	 * Works for about @p seconds. @return the rate, or 0 with a finding or trouble in @p
	 * result.
	 */
	double (*round)(void *context, double seconds, struct result *result);
	void *context;
};

/* Of the rounds. */
struct rates {
	const char *name;
	double median, min, max;
};

/* A further figure of the subject's. */
struct detail {
	const char *key; /* in the JSON; NULL for no figure */
	const char *label, *unit;
	double value;
};

struct comparison {
	char *work; /* what was measured, in a few words; owned */
	struct rates subject, baseline;
	struct detail details[3];
};

struct benchmark {
	const char *name;
	const char *unit;
	/* @return false with a finding, trouble or a reason to skip in @p result. */
	bool (*measure)(const struct bench *bench, struct comparison *out, struct result *result);
};

/* It sorts the values. */
double bench_median(double *values, size_t count);

/* Warms both sides up, then alternates them, so that a change in the machine's load hits both. */
bool bench_compare(const struct bench *bench, const struct side *subject,
		   const struct side *baseline, struct comparison *out, struct result *result);

/* The same without the warm-up, for rounds that each start from nothing. */
bool bench_compare_cold(const struct bench *bench, const struct side *subject,
			const struct side *baseline, struct comparison *out, struct result *result);

/*
 * Runs a shell command, which is ended at an interrupt, so it should `exec` its program.
 * @return whether it exited with 0
 */
bool bench_time_command(const char *command, double *seconds);

#endif
