/* Reading a process's thread table: what its threads were doing when it hung or died. */
#ifndef PROGRAM_THREAD_DUMP_H
#define PROGRAM_THREAD_DUMP_H

#include "testbench/finding/finding.h"
#include "testbench/finding/symbols.h"
#include "testbench/protocol/thread-table-format.h"

struct thread_dump {
	struct thread_table_header header;
	struct thread_table_thread *threads; /* header.n_slots of them */
	bool steady;			     /* the process changed nothing while it was read */
};

/* False if there is no thread table to read. */
bool thread_dump_read(struct thread_dump *thread_dump, const char *path);
void thread_dump_clear(struct thread_dump *thread_dump);

/* Whether some thread waits for a lock that will never be unlocked. */
bool thread_dump_has_stuck_lock(const struct thread_dump *thread_dump);

/* Whether, on top of that, every other thread is waiting too. */
bool thread_dump_is_all_blocked(const struct thread_dump *thread_dump);

/* As watch_explain(). */
void thread_dump_explain(const struct thread_dump *thread_dump, struct symbols *symbols,
			 const struct journal *journal, struct finding *failure);

#endif
