#include "config.h"

#include "testbench/layer/inject/faults/libc-faults.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/inject/faults/trigger.h"
#include "testbench/layer/memory/heap-blocks.h"
#include "testbench/layer/memory/loaded-library.h"
#include "testbench/protocol/fault-codes.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

static void *library; /* its handle; NULL while none is watched */
static void *(*next_new)(size_t size);

static bool fails(const char *name)
{
	bool was_inside = layer_enter_nested();
	const struct fault *fault = NULL;

	if (library && armed) {
		struct target_call made = {.name = name};
		uint32_t codes = fault_codes_of(name);

		trigger_count_call(made, codes);
		fault = trigger_find_failure(made, codes);
	}
	if (fault)
		trigger_fire(fault, (struct side){name, layer_thread()->id, stack_here()});
	layer_leave_nested(was_inside);
	if (fault)
		errno = fault->code;
	return fault;
}

static void *got(const char *name, void *block, size_t size)
{
	int saved = errno;
	bool was_inside = layer_enter_nested();

	if (library && block)
		heap_blocks_add(block, size, (struct side){name, layer_thread()->id, stack_here()});
	layer_leave_nested(was_inside);
	errno = saved;
	return block;
}

static void forget(const void *block)
{
	bool was_inside = layer_enter_nested();

	heap_blocks_remove(block);
	layer_leave_nested(was_inside);
}

void libc_faults_note_free(const struct freeing *freeing)
{
	heap_blocks_remove(freeing->start);
}

#define ALLOCATE(function, size, ...) \
	(fails(#function) ? NULL : got(#function, function(__VA_ARGS__), size))

static void *watched_malloc(size_t size)
{
	return ALLOCATE(malloc, size, size);
}

static void *watched_calloc(size_t count, size_t size)
{
	return ALLOCATE(calloc, count * size, count, size);
}

static void *watched_aligned_alloc(size_t alignment, size_t size)
{
	return ALLOCATE(aligned_alloc, size, alignment, size);
}

static char *watched_strdup(const char *text)
{
	return ALLOCATE(strdup, strlen(text) + 1, text);
}

static void *watched_realloc(void *old, size_t size)
{
	if (size && fails("realloc"))
		return NULL;
	forget(old);
	/* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the size is the caller's */
	return got("realloc", realloc(old, size), size);
}

static int watched_posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = fails("posix_memalign") ? ENOMEM : posix_memalign(block, alignment, size);

	if (!error)
		got("posix_memalign", *block, size);
	return error;
}

/* The shim does not see it under AddressSanitizer. */
static void watched_free(void *block)
{
	forget(block);
	free(block);
}

/* It does not fail: nothing that the C interface could do with std::bad_alloc is expected. */
static void *watched_new(size_t size)
{
	return got("operator new", next_new(size), size);
}

static int watched_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
				  void *(*routine)(void *), void *argument)
{
	return fails("pthread_create") ? EAGAIN
				       : pthread_create(thread, attributes, routine, argument);
}

static int watched_thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	return fails("thrd_create") ? thrd_error : thrd_create(thread, routine, argument);
}

static void watch(void *handle)
{
	static const struct import imports[] = {
#define LIBC_CALL(name) {#name, (void *)watched_##name},
#include "testbench/protocol/libc-calls.def"
		{"free", (void *)watched_free},
	};
	static const struct import news[] = {{"_Znwm", (void *)watched_new},
					     {"_Znam", (void *)watched_new}};
	bool is_redirected = library_redirect(handle, imports, COUNT_OF(imports));

	/* A sanitizer's operator delete does not end in free(). */
	next_new = dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size")
			   ? NULL
			   : (void *(*)(size_t))dlsym(handle, "_Znwm");
	if (next_new)
		is_redirected &= library_redirect(handle, news, COUNT_OF(news));
	dlerror();
	layer_lock();
	library = is_redirected ? handle : NULL;
	if (!is_redirected)
		violation_unchecked(
			"leaks of host memory and failures of malloc, since the library's imports could not be changed");
	shim_watch_frees(CLIENT_FAULTS, library);
	layer_unlock();
}

static void find_kept(void)
{
	struct span *roots = NULL;
	size_t count = library ? library_list_variables(library, &roots) : 0;

	layer_lock();
	heap_blocks_mark_kept(roots, count);
	layer_unlock();
	free(roots);
}

static void conclude(bool is_unloaded)
{
	layer_lock();
	if (is_unloaded)
		heap_blocks_report();
	heap_blocks_clear();
	library = NULL;
	shim_watch_frees(CLIENT_FAULTS, false);
	layer_unlock();
}

const struct libc_api libc_faults_api = {watch, find_kept, conclude};
