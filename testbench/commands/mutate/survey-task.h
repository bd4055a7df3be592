/*
 * The first half of `mutate`, in a worker: each vector runs with no mutant, is judged as by `replay
 * --device sim`, and tells what it reached.
 */
#ifndef MUTATE_SURVEY_TASK_H
#define MUTATE_SURVEY_TASK_H

#include "testbench/worker/task.h"

/*
 * The run's one fact, an object of:
 *  entry, is_call  of the vector
 *  work            that its launches took
 *  reached         for each program, by a key: a text with a 0 or a 1 for each of its counters
 *  lists           by the same keys, the programs' mutants, unless an earlier run has given them
 */
#define SURVEY_FACT "survey"

extern const struct task survey_task;

#endif
