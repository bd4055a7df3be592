/* What the scenes about host memory share, beyond the stage. */
#ifndef HOSTILE_KIT_H
#define HOSTILE_KIT_H

#include "testbench/protocol/worker-api.h"
#include "tests/programs/layer/stage.h"

/* Enough ints to hold whole pages. */
#define MANY 65536
#define MANY_BYTES (MANY * sizeof(cl_int))

/* These are macros, so that a finding names the scene's line. */
#define WRITE(mem, blocking, size, from) \
	OK(clEnqueueWriteBuffer(queue, mem, blocking, 0, size, from, 0, NULL, NULL))
#define READ(mem, blocking, size, to) \
	OK(clEnqueueReadBuffer(queue, mem, blocking, 0, size, to, 0, NULL, NULL))
#define MAP(mem, blocking, flags, size) \
	((cl_int *)clEnqueueMapBuffer(queue, mem, blocking, flags, 0, size, 0, NULL, NULL, NULL))
#define UNMAP(mem, pointer) \
	OK(clEnqueueUnmapMemObject(queue, mem, (void *)(pointer), 0, NULL, NULL))
#define BUFFER(flags, size, host) clCreateBuffer(context, flags, size, host, NULL)

/* @p count ints, each @p value. Release them with free(). */
cl_int *new_ints(size_t count, cl_int value);
/* A buffer of MANY ints, each @p value. */
cl_mem new_many(cl_int value);
void finish_and_release(cl_mem mem);
/* An access that the compiler must keep. */
#define PEEK(pointer) (*(volatile cl_int *)(pointer))

const struct hostile_api *get_hostile(void);
void arm(uint64_t seed, enum hostile_poison poison, unsigned behaviours);
struct hostile_counts disarm(void);
/* Lends N ints of each, in pages of their own, as "input" and "output". */
void lend_both(cl_int *input, cl_int *output);

/* The scenes of special_scenes. */
void break_rules_in_plain_sight(void);
void break_rules_on_the_device(void);
void break_loans(void);
void keep_loans(void);
void show_liberties(void);

#endif
