/* --save-actual: what came out of a vector, as FOLDER/VECTOR/BUFFER.npy. */
#ifndef REPLAY_SAVE_ACTUAL_H
#define REPLAY_SAVE_ACTUAL_H

#include "testbench/worker/task.h"

/* Keeps the vector's first failing run, or its first run while none has failed. */
void save_actual(const char *folder, struct task_run *task_run, const struct outcome *outcome);

#endif
