/* Reading a process's board: what its threads were doing when it hung or died. */
#ifndef PROGRAM_THREAD_DUMP_H
#define PROGRAM_THREAD_DUMP_H

#include "testbench/finding/finding.h"
#include "testbench/finding/symbols.h"
#include "testbench/protocol/thread-table-format.h"

struct autopsy {
	struct board_header header;
	struct board_thread *threads; /* header.n_slots of them */
	bool steady;		      /* the process changed nothing while it was read */
};

/* False if there is no board to read. */
bool autopsy_read(struct autopsy *autopsy, const char *path);
void autopsy_clear(struct autopsy *autopsy);

/* Whether some thread waits for a lock that will never be unlocked. */
bool autopsy_has_stuck_lock(const struct autopsy *autopsy);

/* Whether, on top of that, every other thread is waiting too. */
bool autopsy_is_at_standstill(const struct autopsy *autopsy);

/* As watch_explain(). */
void autopsy_explain(const struct autopsy *autopsy, struct symbols *symbols,
		     const struct journal *journal, struct finding *failure);

#endif
