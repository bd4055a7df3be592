/* Turning what Oclgrind prints, while its calls succeed, into findings. */
#ifndef WORKER_OCLGRIND_LOG_H
#define WORKER_OCLGRIND_LOG_H

#include "testbench/finding/finding.h"
#include "testbench/vector/vector.h"

#include <stdio.h>

/* Oclgrind calls every main source input.cl, but quotes the line, by which the file is found. */
struct kernel_origin {
	const struct vector *vector; /* or NULL */
	const char *firmware;	     /* the file that a driver was given; or NULL */
	/*
	 * For other code's kernels: they are looked for near this file and the working directory.
	 */
	const char *host_code;
};

/* Cuts up @p log. What is no diagnostic of Oclgrind's goes to @p others, unless that is NULL. */
void oclgrind_parse(char *log, const struct kernel_origin *origin, FILE *others,
		    struct findings *findings);

/* Diverts standard error, and ends that again. One thread at a time. */
void oclgrind_listen(const char *scratch);
void oclgrind_collect(const struct kernel_origin *origin, struct findings *findings);

/* For the worker @p pid, which has died: what Oclgrind had said since oclgrind_listen(). */
void oclgrind_recover(const char *scratch, int pid, const struct kernel_origin *origin,
		      struct findings *findings);

#endif
