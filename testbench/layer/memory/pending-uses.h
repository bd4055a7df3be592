/*
 * The host memory that commands may still be using: from a non-blocking enqueue until some thread
 * has learnt of the command's end, however early the device finished.
 */
#ifndef MEMORY_PENDING_PENDING_USES_H
#define MEMORY_PENDING_PENDING_USES_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/memory/stack-frame.h"

struct use {
	struct command *command;
	struct span span;    /* host addresses */
	size_t end;	     /* of the span */
	struct mem *storage; /* the buffer or SVM allocation that lives there, or NULL */
	bool writes;
	bool excused; /* the application may know of its end in a way that we cannot follow */
	bool summed;
	uint64_t sum;
	struct frame frame;
};

/* For the hostile device. Neither hook may unlock. */
struct use_listener {
	/* Nothing else has a right to the bytes that this command is going to write. */
	void (*claimed)(const struct use *use);
	/* That is over, or never was so. If they are @p gone, they must not be touched again. */
	void (*yielded)(const struct use *use, bool gone);
};

void pending_uses_listen(const struct use_listener *listener);

/* From a client's `start`. Otherwise large sources are sampled, to keep the monitor cheap. */
void pending_uses_checksum_everything(void);

/* The first use of a byte of @p span, among those that write if @p writing; or NULL. */
const struct use *pending_uses_find(const struct span *span, bool writing);

/* How findings speak of it: "the source of clEnqueueWriteBuffer". Valid until the next call. */
const char *use_describe(const struct use *use);

/* A warning where runtimes have no reason to touch the memory, and otherwise an error. */
enum violation_level use_level(const struct use *use);

/*
 * The memory goes away. Calls @p report for each use of it that is not excused, and keeps held
 * commands off it. @p report must not unlock.
 */
void pending_uses_revoke(const struct span *span,
			 void (*report)(const struct use *use, const void *data), const void *data);

/* Whether there are any. */
bool pending_uses_exist(void);

/* The rest are the client's hooks. */

/*
 * Notes the excused commands that are pending on a caller's array, and waits for any that another
 * thread has begun to run, since it cannot be revoked. Unlocks.
 */
void pending_uses_await_excused(const struct span *span);

/* Before the command goes anywhere. */
void pending_uses_check_enqueue(const struct command *command);
/* Its enqueue is returning. One that is said to have failed may be under way even so. Unlocks. */
void pending_uses_begin(struct command *command, bool succeeded);
void pending_uses_check_before(const struct command *command);
void pending_uses_check_gated(void);
/* Reports the uses of this thread's dead frames; with @p all, every frame counts as dead. */
void pending_uses_check_frames(bool all);
/* Ends those that are known to be over. */
void pending_uses_sweep(void);
/* Every command on the memory object has ended, since it is being deleted. */
void pending_uses_end_for(const struct mem *mem);
/* Something is about to run that may use any memory. */
void pending_uses_share_all(void);
void pending_uses_excuse_all(void);
void pending_uses_forget_all(void);

#endif
