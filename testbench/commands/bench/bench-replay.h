/* Whole runs of `clrig replay`, from the start of the process to its end. */
#ifndef BENCH_BENCH_REPLAY_H
#define BENCH_BENCH_REPLAY_H

#include "testbench/commands/common/benchmark.h"

/* Many small vectors, beside a tenth of them. */
bool bench_replay_many(const struct bench *bench, struct comparison *out, struct result *result);

/* piglit's execute folder, beside cl-program-tester under GNU parallel. */
bool bench_replay_cold(const struct bench *bench, struct comparison *out, struct result *result);
bool bench_replay_warm(const struct bench *bench, struct comparison *out, struct result *result);

/*
 * Runs `clrig VERB WORDS` with the @p environment; all are shell words.
 * @return the JSON report; or NULL with a finding or trouble, unless something passed and nothing
 *         failed.
 */
json_t *bench_time_verb(const char *environment, const char *verb, const char *words,
			double *seconds, struct result *result);

#endif
