/*
 * Unwinding takes microseconds, which is as long as a quick OpenCL call. But a walk also shows
 * where each return address lies. If the stack is as deep as it was then, and those places hold the
 * same addresses, it is the same stack.
 */
#include "config.h"

#include "testbench/layer/core/unwind.h"

#include "testbench/layer/core/layer.h"
#include "util/rng.h"

#include <dlfcn.h>
#include <string.h>
#include <unwind.h>

#define SETS 512
#define WAYS 32

struct walk {
	uintptr_t depth;
	uint64_t epoch;
	uint32_t id;
	size_t count;
	struct {
		void *address;
		size_t place; /* in words, from the base */
	} frames[];
};

static struct set {
	struct walk *ways[WAYS]; /* the last used first */
} sets[SETS];

/* backtrace() does not say where frames lie, but the library that it loads does. */
static struct {
	__typeof__(_Unwind_Backtrace) *walk;
	__typeof__(_Unwind_GetCFA) *top;
	__typeof__(_Unwind_GetIPInfo) *return_address;
} unwinder;

void unwind_prepare(void)
{
	void *library = unwinder.walk ? NULL : dlopen("libgcc_s.so.1", RTLD_NOW);

	if (!library)
		return;
	unwinder.top = dlsym(library, "_Unwind_GetCFA");
	unwinder.return_address = dlsym(library, "_Unwind_GetIPInfo");
	if (unwinder.top && unwinder.return_address)
		__atomic_store_n(&unwinder.walk, dlsym(library, "_Unwind_Backtrace"),
				 __ATOMIC_RELEASE);
}

struct visitor {
	bool (*visit)(uintptr_t return_address, uintptr_t top, void *data);
	void *data;
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *data)
{
	const struct visitor *visitor = data;
	int interrupted;
	uintptr_t address = unwinder.return_address(context, &interrupted);

	return address && visitor->visit(address, unwinder.top(context), visitor->data)
		       ? _URC_NO_REASON
		       : _URC_END_OF_STACK;
}

bool unwind_walk(bool (*visit)(uintptr_t return_address, uintptr_t top, void *data), void *data)
{
	__auto_type walk = __atomic_load_n(&unwinder.walk, __ATOMIC_ACQUIRE);

	if (walk)
		walk(step, &(struct visitor){visit, data});
	return walk;
}

static _Unwind_Reason_Code seek_signal(struct _Unwind_Context *context, void *found)
{
	unwinder.return_address(context, found);
	return *(int *)found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool unwind_finds_signal_frame(void)
{
	__auto_type walk = __atomic_load_n(&unwinder.walk, __ATOMIC_ACQUIRE);
	int found = 0;

	if (walk)
		walk(seek_signal, &found);
	return found;
}

struct recording {
	void *const *base;
	bool repeatable; /* every return address was found on the stack */
	size_t count;
	void *addresses[UNWIND_MAX_FRAMES];
	uint32_t places[UNWIND_MAX_FRAMES];
};

/* Not every architecture keeps the address just under the top, and a signal's frame does not. */
static bool record(uintptr_t return_address, uintptr_t top, void *data)
{
	struct recording *walk = data;
	uintptr_t place = (top - (uintptr_t)walk->base) / sizeof(void *) - 1;

	/* The frames of the walk itself. */
	if (!walk->count && top <= (uintptr_t)walk->base)
		return true;
	memcpy(&walk->addresses[walk->count], &return_address, sizeof(void *));
	walk->repeatable = walk->repeatable && place <= UINT32_MAX &&
			   walk->base[place] == walk->addresses[walk->count];
	walk->places[walk->count] = (uint32_t)place;
	return ++walk->count < UNWIND_MAX_FRAMES;
}

/* Inner frames first: while they match, the next place is within the stack. */
static bool repeats(const struct walk *walk, void *const *base)
{
	for (size_t i = 0; i < walk->count; i++)
		if (base[walk->frames[i].place] != walk->frames[i].address)
			return false;
	return true;
}

static void put_first(struct set *set, size_t way)
{
	struct walk *walk = set->ways[way];

	for (; way; way--)
		set->ways[way] = set->ways[way - 1];
	set->ways[0] = walk;
}

static void remember(struct set *set, const struct walk *head, const struct recording *recording)
{
	put_first(set, WAYS - 1);

	struct walk *walk = set->ways[0] =
		layer_resize(set->ways[0], sizeof(*walk) + head->count * sizeof(*walk->frames));

	*walk = *head;
	for (size_t i = 0; i < head->count; i++) {
		walk->frames[i].address = recording->addresses[i];
		walk->frames[i].place = recording->places[i];
	}
}

__attribute__((noinline)) uint32_t unwind_identify(uint32_t (*identify)(void *const *addresses,
									size_t count),
						   uint64_t epoch, const void *landmark)
{
	void *const *base = __builtin_frame_address(0);
	/* A thread's storage lies at a fixed distance from its stack, so threads share entries. */
	uintptr_t depth = (uintptr_t)layer_thread() - (uintptr_t)base;
	struct set *set = &sets[rng_derive((uintptr_t)landmark, depth) % SETS];

	for (size_t i = 0; i < WAYS && set->ways[i]; i++) {
		struct walk *known = set->ways[i];

		if (known->depth == depth && known->epoch == epoch && repeats(known, base)) {
			put_first(set, i);
			return known->id;
		}
	}

	struct recording recording = {base, .repeatable = true};

	unwind_walk(record, &recording);

	uint32_t id = identify(recording.addresses, recording.count);

	if (recording.repeatable && recording.count)
		remember(set, &(struct walk){depth, epoch, id, recording.count}, &recording);
	return id;
}
