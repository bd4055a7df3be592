#include "config.h"

#include "testbench/layer/core/layer.h"

#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/process-lifetime.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000U
#define SPINS 4000
#define POOL_BLOCKS 64

enum {
	UNLOCKED,
	LOCKED,
	CONTENDED
};

cl_icd_dispatch layer_next;
bool layer_serialises;
_Thread_local struct thread layer_self __attribute__((tls_model("initial-exec")));

static uint32_t lock_word;
/* Its waiters are woken by the next unlock. Any sooner, they would only run into the lock. */
static uint32_t *due_wake;
static uint32_t n_threads;
static pthread_key_t end_key;
static bool has_end_key;

/* The application's errno is left as it was, and the shim does not take the call for its own. */
static void futex(uint32_t *word, int operation, uint32_t value, const struct timespec *deadline)
{
	int saved = errno;
	bool was_inside = layer_self.inside;

	layer_self.inside = true;
	syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, deadline, NULL,
		FUTEX_BITSET_MATCH_ANY);
	layer_self.inside = was_inside;
	errno = saved;
}

static bool try_lock(void)
{
	uint32_t expected = UNLOCKED;

	return __atomic_compare_exchange_n(&lock_word, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

void layer_lock(void)
{
	if (try_lock())
		return;
	/* It is mostly held for far less time than sleeping and waking take. */
	for (int spin = 0; spin < SPINS; spin++) {
		uint32_t word = __atomic_load_n(&lock_word, __ATOMIC_RELAXED);

		if (word == CONTENDED)
			break;
		if (word == UNLOCKED && try_lock())
			return;
	}
	while (__atomic_exchange_n(&lock_word, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
		futex(&lock_word, FUTEX_WAIT_BITSET, CONTENDED, NULL);
}

void layer_unlock(void)
{
	uint32_t *word = due_wake;

	due_wake = NULL;
	if (__atomic_exchange_n(&lock_word, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
		futex(&lock_word, FUTEX_WAKE, 1, NULL);
	/* The signal may be gone by now, but a futex's users must bear a stray wake-up. */
	if (word)
		futex(word, FUTEX_WAKE, INT_MAX, NULL);
}

void signal_wait(struct signal *signal, uint64_t deadline)
{
	struct timespec until = {(time_t)(deadline / NS_PER_SECOND),
				 (long)(deadline % NS_PER_SECOND)};
	uint32_t round = signal->round;

	signal->waiters++;
	layer_unlock();
	futex(&signal->round, FUTEX_WAIT_BITSET, round, deadline == FOREVER ? NULL : &until);
	layer_lock();
	signal->waiters--;
}

void signal_wake_all(struct signal *signal)
{
	if (!signal->waiters)
		return;
	__atomic_add_fetch(&signal->round, 1, __ATOMIC_RELEASE);
	if (due_wake && due_wake != &signal->round)
		futex(due_wake, FUTEX_WAKE, INT_MAX, NULL);
	due_wake = &signal->round;
}

/* The thread that is in a serialised runtime. A callback may take it in again. */
static struct {
	const struct thread *thread;
	unsigned depth;
	struct signal left;
} occupant;

void runtime_begin(void)
{
	if (layer_serialises) {
		while (occupant.depth && occupant.thread != &layer_self)
			signal_wait(&occupant.left, FOREVER);
		occupant.thread = &layer_self;
		occupant.depth++;
	}
	layer_unlock();
}

void runtime_end(void)
{
	layer_lock();
	if (layer_serialises && --occupant.depth == 0)
		signal_wake_all(&occupant.left);
}

static void thread_ended(void *thread)
{
	if (!layer_enter())
		return;
	TELL_CLIENTS(thread_ended, thread);
	layer_leave();
}

static void adopt(struct thread *thread)
{
	thread->id = ++n_threads;
	if (thread->id == 1) {
		has_end_key = pthread_key_create(&end_key, thread_ended) == 0;
		process_start();
	}
	if (has_end_key)
		pthread_setspecific(end_key, thread);
}

struct thread *layer_enter(void)
{
	struct thread *thread = &layer_self;

	if (thread->inside)
		return NULL;
	thread->inside = true;
	layer_lock();
	if (!thread->id)
		adopt(thread);
	return thread;
}

void layer_leave(void)
{
	layer_unlock();
	layer_self.inside = false;
}

bool layer_enter_nested(void)
{
	bool was_inside = layer_self.inside;

	layer_self.inside = false;
	layer_enter();
	return was_inside;
}

void layer_leave_nested(bool inside)
{
	layer_unlock();
	layer_self.inside = inside;
}

static void wait_for_memory(void)
{
	static const struct timespec pause = {0, NS_PER_SECOND / 10};

	journal_fail(ENOMEM);
	nanosleep(&pause, NULL);
}

void *layer_resize(void *old, size_t size)
{
	void *memory;

	while (!(memory = realloc(old, size ? size : 1)))
		wait_for_memory();
	return memory;
}

void *layer_alloc(size_t size)
{
	return memset(layer_resize(NULL, size), 0, size);
}

void *pool_take(struct pool *pool, size_t size)
{
	void **block = pool->first;

	if (!block)
		return layer_alloc(size);
	pool->first = *block;
	pool->count--;
	return memset(block, 0, size);
}

void pool_give(struct pool *pool, void *block)
{
	if (!block || pool->count == POOL_BLOCKS) {
		free(block);
		return;
	}
	*(void **)block = pool->first;
	pool->first = block;
	pool->count++;
}

void *layer_copy(const void *data, size_t size)
{
	char *copy;

	if (!data)
		return NULL;
	copy = layer_resize(NULL, size + 1);
	copy[size] = '\0';
	return memcpy(copy, data, size);
}

char *layer_copy_text(const char *text)
{
	return text ? layer_copy(text, strlen(text)) : NULL;
}

void *layer_grow(void *array, size_t count, size_t item_size)
{
	enum {
		LEAST = 4
	};

	/* The capacity is implied: the next power of two. */
	if (!count)
		array = layer_resize(array, LEAST * item_size);
	else if (count >= LEAST && !(count & (count - 1)))
		array = layer_resize(array, 2 * count * item_size);
	memset((char *)array + count * item_size, 0, item_size);
	return array;
}

int layer_start_thread(void *(*routine)(void *), void *argument)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
	sigset_t blocked, former;
	pthread_t thread;
	int error;

	sigfillset(&blocked);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &former);
	error = pthread_create(&thread, NULL, routine, argument);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	if (!error)
		pthread_detach(thread);
	return error;
}
