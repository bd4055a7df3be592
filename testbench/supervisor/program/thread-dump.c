#include "config.h"

#include "testbench/supervisor/program/thread-dump.h"

#include "testbench/report/describe.h"
#include "util/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREAD_TABLE_SIZE (64 << 20)
#define MAX_GROUPS 12
#define SHOWN_CRASH_FRAMES 16

struct dump_context {
	const struct thread_dump *thread_dump;
	struct symbols *symbols;
	const struct journal *journal;
};

/* The process may have scribbled on its thread table. */
static void sanitize(struct thread_table_thread *thread)
{
	thread->call[sizeof(thread->call) - 1] = '\0';
	thread->wait_call[sizeof(thread->wait_call) - 1] = '\0';
	if (thread->n_held > THREAD_TABLE_MAX_HELD || thread->state == THREAD_TABLE_FREE)
		thread->n_held = 0;
	if (thread->state != THREAD_TABLE_ACTIVE)
		thread->wait = THREAD_TABLE_NO_WAIT;
}

static bool read_header(const char *path, struct thread_table_header *header)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool whole = fd >= 0 && read(fd, header, sizeof(*header)) == sizeof(*header);

	if (fd >= 0)
		close(fd);
	header->crash.paths[sizeof(header->crash.paths) - 1] = '\0';
	header->kernel[sizeof(header->kernel) - 1] = '\0';
	return whole;
}

bool thread_dump_read(struct thread_dump *thread_dump, const char *path)
{
	struct thread_table_header *header = &thread_dump->header, later;
	size_t size = 0;

	*thread_dump = (struct thread_dump){0};
	if (!path || !read_header(path, header))
		return false;

	char *data = file_read(path, MAX_THREAD_TABLE_SIZE, &size);
	size_t needed = header->n_slots * sizeof(*thread_dump->threads);
	bool whole = data && size >= sizeof(*header) + needed;

	if (whole) {
		thread_dump->threads = xmemdup(data + sizeof(*header), needed);
		for (size_t i = 0; i < header->n_slots; i++)
			sanitize(&thread_dump->threads[i]);
		thread_dump->steady = read_header(path, &later) &&
				      later.changes == header->changes && header->changes % 2 == 0;
	}
	free(data);
	return whole;
}

void thread_dump_clear(struct thread_dump *thread_dump)
{
	free(thread_dump->threads);
}

static const struct thread_table_thread *end_of(const struct thread_dump *thread_dump)
{
	return thread_dump->threads + thread_dump->header.n_slots;
}

static bool waits_for_lock(const struct thread_table_thread *thread)
{
	return thread->wait == THREAD_TABLE_LOCK || thread->wait == THREAD_TABLE_READ_LOCK;
}

/* The hold by which @p holder keeps @p waiter waiting, or NULL. */
static const struct thread_table_lock *hold_against(const struct thread_table_thread *holder,
						    const struct thread_table_thread *waiter)
{
	for (size_t i = 0; waits_for_lock(waiter) && i < holder->n_held; i++)
		if (holder->held[i].address == waiter->awaited &&
		    (!holder->held[i].shared || waiter->wait == THREAD_TABLE_LOCK))
			return &holder->held[i];
	return NULL;
}

/* Of several readers, one that is itself held up is the more telling. */
static const struct thread_table_thread *blocker_of(const struct thread_dump *thread_dump,
						    const struct thread_table_thread *waiter)
{
	const struct thread_table_thread *found = NULL;

	for (const struct thread_table_thread *holder = thread_dump->threads;
	     holder < end_of(thread_dump); holder++) {
		if (hold_against(holder, waiter) &&
		    (!found || holder->state != THREAD_TABLE_ACTIVE || waits_for_lock(holder)))
			found = holder;
	}
	return found;
}

/* A thread on a cycle of locks, or one that waits for a holder that has gone; or NULL. */
static const struct thread_table_thread *find_stuck(const struct thread_dump *thread_dump)
{
	for (const struct thread_table_thread *start = thread_dump->threads;
	     start < end_of(thread_dump); start++) {
		const struct thread_table_thread *thread = start;

		for (size_t steps = 0; thread && waits_for_lock(thread); steps++) {
			const struct thread_table_thread *blocker = blocker_of(thread_dump, thread);

			if (blocker && (blocker->state != THREAD_TABLE_ACTIVE || blocker == start ||
					steps > thread_dump->header.n_slots))
				return thread;
			thread = blocker;
		}
	}
	return NULL;
}

bool thread_dump_has_stuck_lock(const struct thread_dump *thread_dump)
{
	return thread_dump->steady && find_stuck(thread_dump);
}

/* With no time limits and no callback to come, threads that all wait do so for ever. */
static bool all_wait(const struct thread_dump *thread_dump)
{
	bool any = false;

	for (const struct thread_table_thread *thread = thread_dump->threads;
	     thread < end_of(thread_dump); thread++) {
		if (thread->state == THREAD_TABLE_ACTIVE && thread->wait == THREAD_TABLE_NO_WAIT)
			return false;
		any |= thread->wait != THREAD_TABLE_NO_WAIT && thread->wait != THREAD_TABLE_JOIN;
	}
	return any && !thread_dump->header.callbacks;
}

bool thread_dump_is_all_blocked(const struct thread_dump *thread_dump)
{
	return thread_dump_has_stuck_lock(thread_dump) && all_wait(thread_dump);
}

static bool may_be_spinning(const struct thread_table_thread *thread)
{
	return thread->state == THREAD_TABLE_ACTIVE && !thread->in_call &&
	       thread->wait == THREAD_TABLE_NO_WAIT &&
	       thread->tries - thread->tries_before_call >= THREAD_TABLE_SPIN_TRIES;
}

/* A thread that is running tells more about a hang than those that wait for it. */
static int interest_of(const struct thread_table_thread *thread)
{
	static const int by_wait[] = {
		[THREAD_TABLE_NO_WAIT] = 5,   [THREAD_TABLE_USER_EVENT] = 4,
		[THREAD_TABLE_SIGNAL] = 3,    [THREAD_TABLE_LOCK] = 2,
		[THREAD_TABLE_READ_LOCK] = 2, [THREAD_TABLE_JOIN] = 1,
	};

	if (thread->state != THREAD_TABLE_ACTIVE || thread->wait >= ARRAY_SIZE(by_wait))
		return 0;
	/* One that has never called OpenCL may be a harmless timer, so it only outranks a join. */
	if (!thread->wait && !thread->call[0])
		return may_be_spinning(thread) ? 2 * by_wait[THREAD_TABLE_JOIN] + 1 : 0;
	/* One that waits with a lock in hand holds the others up. */
	return 2 * by_wait[thread->wait] + (thread->n_held > 0);
}

static const struct thread_table_thread *find_suspect(const struct thread_dump *thread_dump)
{
	const struct thread_table_thread *best = NULL;

	for (const struct thread_table_thread *thread = thread_dump->threads;
	     thread < end_of(thread_dump); thread++) {
		if (thread_dump->header.crash.signal && thread->state != THREAD_TABLE_FREE &&
		    thread->id == thread_dump->header.crash.thread && thread->call[0])
			return thread;
		if (!best || interest_of(thread) > interest_of(best) ||
		    (interest_of(thread) == interest_of(best) && thread->serial > best->serial))
			best = thread;
	}
	return best;
}

static void append_at(const struct dump_context *context, char **text, uint32_t stack)
{
	char *where = symbols_where(context->symbols, context->journal, stack);

	if (where)
		text_append(text, " at %s", where);
	free(where);
}

static void append_wait(const struct dump_context *context, char **text,
			const struct thread_table_thread *thread)
{
	const struct thread_table_thread *blocker = blocker_of(context->thread_dump, thread);

	if (thread->wait == THREAD_TABLE_USER_EVENT)
		text_append(text, "  waits for a user event that is not set, created");
	else
		text_append(text, "  waits in %s", thread->wait_call);
	append_at(context, text, thread->wait_stack);
	if (blocker)
		text_append(text, " for lock %#" PRIx64 ", which thread %u holds", thread->awaited,
			    blocker->id);
	text_append(text, "\n");
}

/* NULL if there is nothing to say. */
static char *describe_thread(const struct dump_context *context,
			     const struct thread_table_thread *thread)
{
	char *text = NULL;

	if (thread->state != THREAD_TABLE_ACTIVE && !thread->n_held)
		return NULL;
	if (thread->state != THREAD_TABLE_ACTIVE)
		text_append(&text, "  has %s\n",
			    thread->state == THREAD_TABLE_ENDED ? "ended" : "returned");
	if (thread->call[0]) {
		text_append(&text, "  %s %s", thread->in_call ? "is in" : "last called",
			    thread->call);
		append_at(context, &text, thread->call_stack);
		text_append(&text, "\n");
	}
	if (may_be_spinning(thread)) {
		text_append(&text, "  goes round and round, now");
		append_at(context, &text, thread->try_stack);
		text_append(&text, "\n");
	}
	for (size_t i = 0; i < thread->n_held; i++) {
		text_append(&text, "  holds lock %#" PRIx64 ", taken", thread->held[i].address);
		append_at(context, &text, thread->held[i].stack);
		text_append(&text, "\n");
	}
	if (thread->wait != THREAD_TABLE_NO_WAIT)
		append_wait(context, &text, thread);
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

static void list_threads(const struct dump_context *context,
			 const struct thread_table_thread *first, char **text)
{
	struct group *groups = NULL;
	size_t count = 0;

	if (first)
		add_to_groups(&groups, &count, describe_thread(context, first), first->id);
	for (const struct thread_table_thread *thread = context->thread_dump->threads;
	     thread < end_of(context->thread_dump); thread++) {
		add_to_groups(&groups, &count, describe_thread(context, thread), thread->id);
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

static void point_at(const struct dump_context *context, struct finding *failure, uint32_t stack)
{
	struct backtrace backtrace = symbols_backtrace(context->symbols, context->journal, stack);

	finding_place_at(failure, &backtrace);
	free(backtrace.frames);
}

static void call_deadlock(struct finding *failure, const char *message, const char *hint)
{
	finding_set_rule(failure, RULE_DEADLOCK);
	text_replace(&failure->message, "%s", message);
	text_replace(&failure->hint, "%s", hint);
	failure->blame = BLAME_DRIVER;
}

/* Which of these lines closes the cycle is a matter of chance. */
static void list_cycle(const struct dump_context *context, const struct thread_table_thread *first,
		       struct finding *failure)
{
	const struct thread_table_thread *thread = first;

	for (size_t i = 0; thread && i < MAX_GROUPS && (!i || thread != first); i++) {
		char *where = symbols_where(context->symbols, context->journal, thread->wait_stack);

		finding_add_side(failure, where);
		free(where);
		thread = blocker_of(context->thread_dump, thread);
	}
}

static void explain_stuck(const struct dump_context *context,
			  const struct thread_table_thread *stuck, struct finding *failure)
{
	const struct thread_table_thread *blocker = blocker_of(context->thread_dump, stuck);

	point_at(context, failure, stuck->wait_stack);
	if (blocker == stuck || blocker->state != THREAD_TABLE_ACTIVE) {
		point_at(context, failure, hold_against(blocker, stuck)->stack);
		call_deadlock(
			failure, "a thread waits for a lock that was taken here and never unlocked",
			"unlock on every path out of the function, those for errors included");
	} else {
		call_deadlock(failure, "threads wait for each other's locks",
			      "take the locks in one order everywhere");
		list_cycle(context, stuck, failure);
	}
}

static void explain_suspect(const struct dump_context *context,
			    const struct thread_table_thread *suspect, struct finding *failure,
			    bool hung)
{
	bool in_wait =
		suspect->wait != THREAD_TABLE_NO_WAIT && suspect->wait != THREAD_TABLE_USER_EVENT;

	point_at(context, failure, suspect->call_stack);
	if (hung && in_wait)
		point_at(context, failure, suspect->wait_stack);
	if (hung && may_be_spinning(suspect))
		point_at(context, failure, suspect->try_stack);
	if (!hung || !all_wait(context->thread_dump))
		return;
	if (suspect->wait == THREAD_TABLE_USER_EVENT)
		call_deadlock(failure,
			      "a thread waits for a user event that no thread is left to set",
			      "set the event before waiting, on every path");
	else
		call_deadlock(
			failure, "every thread is waiting, so none can wake another",
			"signal after each change that a waiter depends on, on error paths too");
}

static struct backtrace look_up_crash(const struct thread_table_crash *crash,
				      struct symbols *symbols)
{
	struct backtrace backtrace = {0};

	for (size_t i = 0; i < crash->n_frames && i < THREAD_TABLE_CRASH_FRAMES; i++) {
		const struct thread_table_frame *frame = &crash->frames[i];

		if (frame->module && frame->module < sizeof(crash->paths))
			symbols_add_frame(symbols, &backtrace, crash->paths + frame->module,
					  frame->address);
	}
	return backtrace;
}

static void explain_crash(const struct thread_table_crash *crash, struct symbols *symbols,
			  struct finding *failure)
{
	struct backtrace backtrace = look_up_crash(crash, symbols);
	const struct site *top = backtrace_top(&backtrace);
	bool has_own_frame = top && top->owner != OWNER_SYSTEM;

	text_append(&failure->detail, "the signal came in ");
	if (crash->in_runtime)
		text_append(&failure->detail,
			    "a thread of the runtime's, so in a kernel or a transfer");
	else if (crash->thread)
		text_append(&failure->detail, "thread %u", crash->thread);
	else
		text_append(&failure->detail, "a thread that made no OpenCL call");
	if (!has_own_frame && !crash->in_runtime)
		text_append(
			&failure->detail,
			", with only the C library or the runtime on its stack, so memory may have been damaged earlier");
	text_append(&failure->detail, has_own_frame ? ":\n" : "\n");
	/* For a kernel or an interpreter, the last OpenCL call says more than an offset does. */
	if (has_own_frame &&
	    !((crash->in_runtime || top->owner == OWNER_WRAPPER) && failure->where))
		finding_place_at(failure, &backtrace);
	if (has_own_frame)
		describe_backtrace(&failure->detail, &backtrace, SHOWN_CRASH_FRAMES);
	free(backtrace.frames);
}

void thread_dump_explain(const struct thread_dump *thread_dump, struct symbols *symbols,
			 const struct journal *journal, struct finding *failure)
{
	const struct dump_context context = {thread_dump, symbols, journal};
	const struct thread_table_crash *crash = &thread_dump->header.crash;

	/* The program's handler has exited, or has got stuck on its way there. */
	if (crash->signal && failure->rule != RULE_CRASH) {
		finding_set_rule(failure, RULE_CRASH);
		text_replace(&failure->message, "the process got the fatal signal %d (%s)",
			     crash->signal, strsignal(crash->signal));
		free(failure->hint);
		failure->hint = NULL;
	}

	bool hung = failure->rule != RULE_CRASH && failure->rule != RULE_EXIT;
	const struct thread_table_thread *stuck = hung ? find_stuck(thread_dump) : NULL;
	const struct thread_table_thread *suspect = stuck ? stuck : find_suspect(thread_dump);

	if (failure->detail && !text_ends_with(failure->detail, "\n"))
		text_append(&failure->detail, "\n");
	if (stuck)
		explain_stuck(&context, stuck, failure);
	else if (suspect)
		explain_suspect(&context, suspect, failure, hung);
	failure->is_in_opencl = crash->in_runtime || crash->in_call;
	failure->is_null_access = crash->signal && crash->is_near_null;
	if (crash->signal)
		explain_crash(crash, symbols, failure);
	else if (failure->rule == RULE_CRASH && thread_dump->header.killed_by == SIGSEGV)
		text_append(&failure->detail,
			    "no handler could run to take the stack, as after a stack overflow\n");
	if (thread_dump->header.kernel[0] &&
	    (crash->in_runtime || (failure->rule == RULE_TIMEOUT && suspect && suspect->in_call))) {
		text_replace(&failure->subject, "%s", thread_dump->header.kernel);
		text_append(&failure->detail, "the last kernel that was enqueued is %s\n",
			    failure->subject);
	}
	list_threads(&context, suspect, &failure->detail);
}
