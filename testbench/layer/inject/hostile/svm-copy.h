/*
 * The device has its own copy of coarse-grained SVM, which the host sees only through a map. The
 * runtime has just the one allocation, so the device's copy is put there for each command.
 */
#ifndef HOSTILE_SVM_COPY_H
#define HOSTILE_SVM_COPY_H

#include "testbench/layer/core/command.h"

/* Unlocks. */
void svm_created(struct mem *mem);
/* The runtime is to use @p pointer as host memory. If it is SVM, that has one copy from now on. */
void svm_share(const void *pointer);
/* Likewise for all SVM, which something that the layer does not know may use. */
void svm_share_all(void);
void svm_command(struct command *command);
void svm_before(const struct command *command);
void svm_after(const struct command *command, cl_int status);

#endif
