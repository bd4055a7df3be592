/* One command's use of one piece of memory, and the verdict on two that are not ordered. */
#ifndef CHECKS_MEMORY_ACCESS_H
#define CHECKS_MEMORY_ACCESS_H

#include "testbench/layer/checks/argument-access.h"
#include "testbench/layer/checks/used-bytes.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/happens-before.h"

/* A plain value, which outlasts the command. Objects are named by their generations. */
struct memory_access {
	/* What a search through thousands reads comes first, to share a cache line. */
	struct moment end;
	uint64_t mem; /* 0 for host memory */
	bool reads, writes;
	bool mapping; /* from its map to its unmap, it takes the whole object */
	size_t limit; /* span_end() of the span */
	struct span span;

	struct side side;
	uint64_t serial;
	uint64_t queue, device;
	uint64_t parent; /* only for sub-buffers */
	const char *noun;
	struct span whole; /* of the object */
	bool coarse_svm;

	/* Kernels may use any part of the span. */
	bool exact;
	struct kernel_usage *usage; /* NULL unless it is an argument */
	int arg;
	bool output;	   /* the buffer's flags or history show that the kernel writes it */
	bool is_simulated; /* so the bytes that it used may be known once it has ended */
	const struct used_bytes *used; /* those, for the length of a report; or NULL */
};

struct memory_access memory_access_of(const struct command *command, const struct access *access);

enum certainty {
	NO,
	MAYBE,
	SURELY
};

/* Whether they conflict if they are not ordered, for all that is known so far. */
enum certainty memory_accesses_conflict(const struct memory_access *a,
					const struct memory_access *b);

/* Whether whatever conflicts with @p earlier conflicts as surely with @p later. */
bool memory_access_supersedes(const struct memory_access *later,
			      const struct memory_access *earlier);

/* Reports two accesses between which there is only @p order, if they conflict. Unlocks. */
void memory_accesses_report(const struct memory_access *earlier, const struct memory_access *later,
			    enum order order, const struct object *object);

/* Whether @p later reads something that @p earlier is known to write. */
bool memory_access_passes_on(const struct memory_access *earlier,
			     const struct memory_access *later);

#endif
