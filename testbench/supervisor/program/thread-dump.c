#include "config.h"

#include "testbench/supervisor/program/thread-dump.h"

#include "util/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_BOARD_SIZE (64 << 20)
#define MAX_GROUPS 12
#define SHOWN_CRASH_FRAMES 16

struct teller {
	const struct autopsy *autopsy;
	struct symbols *symbols;
	const struct journal *journal;
};

/* The process may have scribbled on its board. */
static void sanitize(struct board_thread *thread)
{
	thread->call[sizeof(thread->call) - 1] = '\0';
	thread->wait_call[sizeof(thread->wait_call) - 1] = '\0';
	if (thread->n_held > BOARD_MAX_HELD || thread->life == BOARD_VACANT)
		thread->n_held = 0;
	if (thread->life != BOARD_ACTIVE)
		thread->wait = BOARD_NO_WAIT;
}

static bool read_header(const char *path, struct board_header *header)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool whole = fd >= 0 && read(fd, header, sizeof(*header)) == sizeof(*header);

	if (fd >= 0)
		close(fd);
	header->crash.paths[sizeof(header->crash.paths) - 1] = '\0';
	header->kernel[sizeof(header->kernel) - 1] = '\0';
	return whole;
}

bool autopsy_read(struct autopsy *autopsy, const char *path)
{
	struct board_header *header = &autopsy->header, later;
	size_t size = 0;

	*autopsy = (struct autopsy){0};
	if (!path || !read_header(path, header))
		return false;

	char *data = file_read(path, MAX_BOARD_SIZE, &size);
	size_t needed = header->n_slots * sizeof(*autopsy->threads);
	bool whole = data && size >= sizeof(*header) + needed;

	if (whole) {
		autopsy->threads = xmemdup(data + sizeof(*header), needed);
		for (size_t i = 0; i < header->n_slots; i++)
			sanitize(&autopsy->threads[i]);
		autopsy->steady = read_header(path, &later) && later.changes == header->changes &&
				  header->changes % 2 == 0;
	}
	free(data);
	return whole;
}

void autopsy_clear(struct autopsy *autopsy)
{
	free(autopsy->threads);
}

static const struct board_thread *end_of(const struct autopsy *autopsy)
{
	return autopsy->threads + autopsy->header.n_slots;
}

static bool waits_for_lock(const struct board_thread *thread)
{
	return thread->wait == BOARD_LOCK || thread->wait == BOARD_READ_LOCK;
}

/* The hold by which @p holder keeps @p waiter waiting, or NULL. */
static const struct board_lock *hold_against(const struct board_thread *holder,
					     const struct board_thread *waiter)
{
	for (size_t i = 0; waits_for_lock(waiter) && i < holder->n_held; i++)
		if (holder->held[i].address == waiter->awaited &&
		    (!holder->held[i].shared || waiter->wait == BOARD_LOCK))
			return &holder->held[i];
	return NULL;
}

/* Of several readers, one that is itself held up is the more telling. */
static const struct board_thread *blocker_of(const struct autopsy *autopsy,
					     const struct board_thread *waiter)
{
	const struct board_thread *found = NULL;

	for (const struct board_thread *holder = autopsy->threads; holder < end_of(autopsy);
	     holder++) {
		if (hold_against(holder, waiter) &&
		    (!found || holder->life != BOARD_ACTIVE || waits_for_lock(holder)))
			found = holder;
	}
	return found;
}

/* A thread on a cycle of locks, or one that waits for a holder that has gone; or NULL. */
static const struct board_thread *find_stuck(const struct autopsy *autopsy)
{
	for (const struct board_thread *start = autopsy->threads; start < end_of(autopsy);
	     start++) {
		const struct board_thread *thread = start;

		for (size_t steps = 0; thread && waits_for_lock(thread); steps++) {
			const struct board_thread *blocker = blocker_of(autopsy, thread);

			if (blocker && (blocker->life != BOARD_ACTIVE || blocker == start ||
					steps > autopsy->header.n_slots))
				return thread;
			thread = blocker;
		}
	}
	return NULL;
}

bool autopsy_has_stuck_lock(const struct autopsy *autopsy)
{
	return autopsy->steady && find_stuck(autopsy);
}

/* With no time limits and no callback to come, threads that all wait do so for ever. */
static bool all_wait(const struct autopsy *autopsy)
{
	bool any = false;

	for (const struct board_thread *thread = autopsy->threads; thread < end_of(autopsy);
	     thread++) {
		if (thread->life == BOARD_ACTIVE && thread->wait == BOARD_NO_WAIT)
			return false;
		any |= thread->wait != BOARD_NO_WAIT && thread->wait != BOARD_JOIN;
	}
	return any && !autopsy->header.callbacks;
}

bool autopsy_is_at_standstill(const struct autopsy *autopsy)
{
	return autopsy_has_stuck_lock(autopsy) && all_wait(autopsy);
}

/* A thread that is running tells more about a hang than those that wait for it. */
static int interest_of(const struct board_thread *thread)
{
	static const int by_wait[] = {
		[BOARD_NO_WAIT] = 5, [BOARD_USER_EVENT] = 4, [BOARD_SIGNAL] = 3,
		[BOARD_LOCK] = 2,    [BOARD_READ_LOCK] = 2,  [BOARD_JOIN] = 1,
	};

	if (thread->life != BOARD_ACTIVE || thread->wait >= ARRAY_SIZE(by_wait) ||
	    (!thread->wait && !thread->call[0]))
		return 0;
	/* One that waits with a lock in hand holds the others up. */
	return 2 * by_wait[thread->wait] + (thread->n_held > 0);
}

static const struct board_thread *find_suspect(const struct autopsy *autopsy)
{
	const struct board_thread *best = NULL;

	for (const struct board_thread *thread = autopsy->threads; thread < end_of(autopsy);
	     thread++) {
		if (autopsy->header.crash.signal && thread->life != BOARD_VACANT &&
		    thread->id == autopsy->header.crash.thread && thread->call[0])
			return thread;
		if (!best || interest_of(thread) > interest_of(best) ||
		    (interest_of(thread) == interest_of(best) && thread->serial > best->serial))
			best = thread;
	}
	return best;
}

static void append_at(const struct teller *teller, char **text, uint32_t stack)
{
	char *where = symbols_where(teller->symbols, teller->journal, stack);

	if (where)
		text_append(text, " at %s", where);
	free(where);
}

static void append_wait(const struct teller *teller, char **text, const struct board_thread *thread)
{
	const struct board_thread *blocker = blocker_of(teller->autopsy, thread);

	if (thread->wait == BOARD_USER_EVENT)
		text_append(text, "  waits for a user event that is not set, created");
	else
		text_append(text, "  waits in %s", thread->wait_call);
	append_at(teller, text, thread->wait_stack);
	if (blocker)
		text_append(text, " for lock %#" PRIx64 ", which thread %u holds", thread->awaited,
			    blocker->id);
	text_append(text, "\n");
}

/* NULL if there is nothing to say. */
static char *describe_thread(const struct teller *teller, const struct board_thread *thread)
{
	char *text = NULL;

	if (thread->life != BOARD_ACTIVE && !thread->n_held)
		return NULL;
	if (thread->life != BOARD_ACTIVE)
		text_append(&text, "  has %s\n",
			    thread->life == BOARD_ENDED ? "ended" : "returned");
	if (thread->call[0]) {
		text_append(&text, "  %s %s", thread->in_call ? "is in" : "last called",
			    thread->call);
		append_at(teller, &text, thread->call_stack);
		text_append(&text, "\n");
	}
	for (size_t i = 0; i < thread->n_held; i++) {
		text_append(&text, "  holds lock %#" PRIx64 ", taken", thread->held[i].address);
		append_at(teller, &text, thread->held[i].stack);
		text_append(&text, "\n");
	}
	if (thread->wait != BOARD_NO_WAIT)
		append_wait(teller, &text, thread);
	return text;
}

struct group {
	char *text;
	uint32_t first;
	size_t others;
};

static void add_to_groups(struct group **groups, size_t *count, char *text, uint32_t thread)
{
	for (size_t i = 0; text && i < *count; i++) {
		if (strcmp((*groups)[i].text, text) == 0) {
			(*groups)[i].others += (*groups)[i].first != thread;
			free(text);
			return;
		}
	}
	if (text)
		*PUSH(*groups, *count) = (struct group){text, thread, 0};
}

static void list_threads(const struct teller *teller, const struct board_thread *first, char **text)
{
	struct group *groups = NULL;
	size_t count = 0;

	if (first)
		add_to_groups(&groups, &count, describe_thread(teller, first), first->id);
	for (const struct board_thread *thread = teller->autopsy->threads;
	     thread < end_of(teller->autopsy); thread++) {
		add_to_groups(&groups, &count, describe_thread(teller, thread), thread->id);
	}
	for (size_t i = 0; i < count; i++) {
		if (i < MAX_GROUPS && groups[i].others)
			text_append(text, "thread %u, and %zu more like it:\n%s", groups[i].first,
				    groups[i].others, groups[i].text);
		else if (i < MAX_GROUPS)
			text_append(text, "thread %u:\n%s", groups[i].first, groups[i].text);
		free(groups[i].text);
	}
	if (count > MAX_GROUPS)
		text_append(text, "and threads in %zu other states\n", count - MAX_GROUPS);
	free(groups);
}

static void point_at(const struct teller *teller, struct finding *failure, uint32_t stack)
{
	char *where = symbols_where(teller->symbols, teller->journal, stack);

	if (!where)
		return;
	free(failure->where);
	failure->where = where;
}

static void call_deadlock(struct finding *failure, const char *message, const char *hint)
{
	text_replace(&failure->kind, "deadlock");
	text_replace(&failure->message, "%s", message);
	text_replace(&failure->hint, "%s", hint);
	failure->blame = BLAME_DRIVER;
}

/* Which of these lines closes the cycle is a matter of chance. */
static void list_cycle(const struct teller *teller, const struct board_thread *first,
		       struct finding *failure)
{
	const struct board_thread *thread = first;

	for (size_t i = 0; thread && i < MAX_GROUPS && (!i || thread != first); i++) {
		char *where = symbols_where(teller->symbols, teller->journal, thread->wait_stack);

		if (where)
			text_append(&failure->sides, "%s%s", failure->sides ? "\n" : "", where);
		free(where);
		thread = blocker_of(teller->autopsy, thread);
	}
}

static void explain_stuck(const struct teller *teller, const struct board_thread *stuck,
			  struct finding *failure)
{
	const struct board_thread *blocker = blocker_of(teller->autopsy, stuck);

	point_at(teller, failure, stuck->wait_stack);
	if (blocker == stuck || blocker->life != BOARD_ACTIVE) {
		point_at(teller, failure, hold_against(blocker, stuck)->stack);
		call_deadlock(
			failure, "a thread waits for a lock that was taken here and never unlocked",
			"unlock on every path out of the function, those for errors included");
	} else {
		call_deadlock(failure, "threads wait for each other's locks",
			      "take the locks in one order everywhere");
		list_cycle(teller, stuck, failure);
	}
}

static void explain_suspect(const struct teller *teller, const struct board_thread *suspect,
			    struct finding *failure, bool hung)
{
	bool in_wait = suspect->wait != BOARD_NO_WAIT && suspect->wait != BOARD_USER_EVENT;

	point_at(teller, failure, suspect->call_stack);
	if (hung && in_wait)
		point_at(teller, failure, suspect->wait_stack);
	if (!hung || !all_wait(teller->autopsy))
		return;
	if (suspect->wait == BOARD_USER_EVENT)
		call_deadlock(failure,
			      "a thread waits for a user event that no thread is left to set",
			      "set the event before waiting, on every path");
	else
		call_deadlock(
			failure, "every thread is waiting, so none can wake another",
			"signal after each change that a waiter depends on, on error paths too");
}

static struct symbols_stack look_up_crash(const struct board_crash *crash, struct symbols *symbols)
{
	struct symbols_frame frames[BOARD_CRASH_FRAMES];
	size_t count = 0;

	for (size_t i = 0; i < crash->n_frames && i < BOARD_CRASH_FRAMES; i++) {
		const struct board_frame *frame = &crash->frames[i];

		if (frame->module && frame->module < sizeof(crash->paths))
			frames[count++] = (struct symbols_frame){crash->paths + frame->module,
								 frame->address};
	}
	return symbols_look_up(symbols, frames, count);
}

static void explain_crash(const struct board_crash *crash, struct symbols *symbols,
			  struct finding *failure)
{
	struct symbols_stack stack = look_up_crash(crash, symbols);
	char *rest = stack.is_plumbing ? NULL : stack.backtrace;

	text_append(&failure->detail, "the signal came in ");
	if (crash->in_runtime)
		text_append(&failure->detail,
			    "a thread of the runtime's, so in a kernel or a transfer");
	else if (crash->thread)
		text_append(&failure->detail, "thread %u", crash->thread);
	else
		text_append(&failure->detail, "a thread that made no OpenCL call");
	if (stack.is_plumbing && !crash->in_runtime)
		text_append(
			&failure->detail,
			", with only the C library or the runtime on its stack, so memory may have been damaged earlier");
	text_append(&failure->detail, rest ? ":\n" : "\n");
	/* For a kernel, the call that the runtime was serving says more than an offset does. */
	if (rest && !(crash->in_runtime && failure->where))
		text_replace(&failure->where, "%s", stack.where);
	for (size_t i = 0; rest && *rest && i < SHOWN_CRASH_FRAMES; i++)
		text_append(&failure->detail, "  %s\n", strsep(&rest, "\n"));
	free(stack.backtrace);
	free(stack.where);
}

void autopsy_explain(const struct autopsy *autopsy, struct symbols *symbols,
		     const struct journal *journal, struct finding *failure)
{
	const struct teller teller = {autopsy, symbols, journal};
	const struct board_crash *crash = &autopsy->header.crash;

	/* The program's handler has exited, or has got stuck on its way there. */
	if (crash->signal && !finding_is(failure, "crash")) {
		text_replace(&failure->kind, "crash");
		text_replace(&failure->message, "the process got the fatal signal %d (%s)",
			     crash->signal, strsignal(crash->signal));
		free(failure->hint);
		failure->hint = NULL;
	}

	bool hung = !finding_is(failure, "crash") && !finding_is(failure, "exit");
	const struct board_thread *stuck = hung ? find_stuck(autopsy) : NULL;
	const struct board_thread *suspect = stuck ? stuck : find_suspect(autopsy);

	if (failure->detail && !text_ends_with(failure->detail, "\n"))
		text_append(&failure->detail, "\n");
	if (stuck)
		explain_stuck(&teller, stuck, failure);
	else if (suspect)
		explain_suspect(&teller, suspect, failure, hung);
	if (crash->signal)
		explain_crash(crash, symbols, failure);
	else if (finding_is(failure, "crash") && autopsy->header.killed_by == SIGSEGV)
		text_append(&failure->detail,
			    "no handler could run to take the stack, as after a stack overflow\n");
	if (autopsy->header.kernel[0] && (crash->in_runtime || (finding_is(failure, "timeout") &&
								suspect && suspect->in_call))) {
		text_replace(&failure->subject, "%s", autopsy->header.kernel);
		text_append(&failure->detail, "the last kernel that was enqueued is %s\n",
			    failure->subject);
	}
	list_threads(&teller, suspect, &failure->detail);
}
