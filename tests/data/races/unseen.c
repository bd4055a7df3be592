/* A hand-off by a means that the instrumentation does not show. A macro chooses which. */
#include "around.h"

#include <linux/futex.h>
#include <sys/syscall.h>

struct note {
	int text, word, ends[2];
	volatile int flag;
};

static void *send_note(void *shared)
{
	struct note *note = shared;

	note->text = 1;
#if defined(PIPE)
	close(note->ends[1]);
#elif defined(FUTEX)
	while (syscall(SYS_futex, &note->word, FUTEX_WAKE, 1, NULL, NULL, 0) < 1)
		sched_yield();
#elif defined(ASSEMBLY)
	__asm__ volatile("lock incl %0" : "+m"(note->word) : : "memory");
#else
	note->flag = 1;
#endif
	return NULL;
}

static void receive_note(void *shared)
{
	struct note *note = shared;
	int got = 0;

#if defined(PIPE)
	while (read(note->ends[0], &got, 1) != 0)
		;
	close(note->ends[0]);
#elif defined(FUTEX)
	while (syscall(SYS_futex, &note->word, FUTEX_WAIT, 0, NULL, NULL, 0) != 0)
		;
#elif defined(ASSEMBLY)
	for (; !got; sched_yield())
		__asm__ volatile("xchgl %0, %1" : "+r"(got), "+m"(note->word) : : "memory");
#else
	while (!note->flag)
		;
#endif
	note->text += got;
}

static void exercise(CLObject *cl)
{
	struct note *note = calloc(1, sizeof(*note));

#ifdef PIPE
	if (pipe(note->ends) < 0)
		abort();
#endif
	side_by_side(send_note, receive_note, note);
	free(note);
}
