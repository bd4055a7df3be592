/*
 * The calls by which instrumented code gets, gives back and touches memory. The linker sends them
 * here, by a --wrap for each row of race-wrapped-calls.def.
 */
#include "config.h"

#include "testbench/layer/checks/races/tsan-callbacks.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SYSCALL_ARGUMENTS 6

static void *got(void *block, size_t size)
{
	if (block)
		hooks()->allocated(block, size);
	return block;
}

static void *resize(void *old, size_t count, size_t size, const void *caller)
{
	size_t old_size = hooks()->freeing(old, "realloc", caller);
	void *block = reallocarray(old, count, size);

	if (!block && count && size)
		got(old, old_size); /* NOLINT(clang-analyzer-unix.Malloc): it was kept */
	return got(block, count * size);
}

/* The bytes that printing @p length characters has written to a buffer of @p size. */
static size_t printed(int length, size_t size)
{
	return (size_t)length < size ? (size_t)length + 1 : size;
}

#define PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker and Clang chose the names */
CALLBACK(void *, __wrap_malloc, size_t size)
{
	return got(malloc(size), size);
}

CALLBACK(void *, __wrap_calloc, size_t count, size_t size)
{
	return got(calloc(count, size), count * size);
}

CALLBACK(void *, __wrap_aligned_alloc, size_t alignment, size_t size)
{
	return got(aligned_alloc(alignment, size), size);
}

CALLBACK(void *, __wrap_memalign, size_t alignment, size_t size)
{
	return got(memalign(alignment, size), size);
}

CALLBACK(int, __wrap_posix_memalign, void **block, size_t alignment, size_t size)
{
	int error = posix_memalign(block, alignment, size);

	if (!error) {
		got(*block, size);
		TELL(block, sizeof(*block), DATA_WRITE, "posix_memalign");
	}
	return error;
}

CALLBACK(void *, __wrap_realloc, void *old, size_t size)
{
	return resize(old, 1, size, CALLER);
}

CALLBACK(void *, __wrap_reallocarray, void *old, size_t count, size_t size)
{
	return resize(old, count, size, CALLER);
}

CALLBACK(char *, __wrap_strdup, const char *text)
{
	TELL(text, strlen(text) + 1, DATA_READ, "strdup");
	return got(strdup(text), strlen(text) + 1);
}

CALLBACK(void, __wrap_free, void *block)
{
	hooks()->freeing(block, "free", CALLER);
	free(block);
}

CALLBACK(void *, __wrap_mmap, void *hint, size_t size, int protection, int flags, int fd, off_t at)
{
	void *start = mmap(hint, size, protection, flags, fd, at);

	return start == MAP_FAILED ? start : got(start, size);
}

CALLBACK(int, __wrap_munmap, void *start, size_t size)
{
	hooks()->freeing(start, "munmap", CALLER);
	return munmap(start, size);
}

/* Compilers also call these for assignments, and Clang does so under names of its own. */
#define COPY(callback, function)                                            \
	CALLBACK(void *, callback, void *to, const void *from, size_t size) \
	{                                                                   \
		TELL(from, size, DATA_READ, #function);                     \
		TELL(to, size, DATA_WRITE, #function);                      \
		return function(to, from, size);                            \
	}
#define FILL(callback)                                              \
	CALLBACK(void *, callback, void *to, int byte, size_t size) \
	{                                                           \
		TELL(to, size, DATA_WRITE, "memset");               \
		return memset(to, byte, size);                      \
	}

COPY(__wrap_memcpy, memcpy)
COPY(__tsan_memcpy, memcpy)
COPY(__wrap_memmove, memmove)
COPY(__tsan_memmove, memmove)
FILL(__wrap_memset)
FILL(__tsan_memset)

CALLBACK(int, __wrap_memcmp, const void *left, const void *right, size_t size)
{
	TELL(left, size, DATA_READ, "memcmp");
	TELL(right, size, DATA_READ, "memcmp");
	return memcmp(left, right, size);
}

CALLBACK(size_t, __wrap_strlen, const char *text)
{
	size_t length = strlen(text);

	TELL(text, length + 1, DATA_READ, "strlen");
	return length;
}

CALLBACK(char *, __wrap_strcpy, char *to, const char *from)
{
	size_t size = strlen(from) + 1;

	TELL(from, size, DATA_READ, "strcpy");
	TELL(to, size, DATA_WRITE, "strcpy");
	return memcpy(to, from, size);
}

CALLBACK(char *, __wrap_strncpy, char *to, const char *from, size_t size)
{
	TELL(from, strnlen(from, size), DATA_READ, "strncpy");
	TELL(to, size, DATA_WRITE, "strncpy");
	return strncpy(to, from, size);
}

CALLBACK(PRINTF(3, 0) int, __wrap_vsnprintf, char *to, size_t size, const char *format,
	 va_list args)
{
	int length = vsnprintf(to, size, format, args);

	TELL(to, printed(length, size), DATA_WRITE, "vsnprintf");
	return length;
}

CALLBACK(PRINTF(3, 4) int, __wrap_snprintf, char *to, size_t size, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	int length = vsnprintf(to, size, format, args);

	va_end(args);
	TELL(to, printed(length, size), DATA_WRITE, "snprintf");
	return length;
}

CALLBACK(PRINTF(2, 3) int, __wrap_sprintf, char *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	int length = vsprintf(to, format, args);

	va_end(args);
	TELL(to, (size_t)length + 1, DATA_WRITE, "sprintf");
	return length;
}

/* Like syscall() itself, this passes on as many arguments as any call has. */
CALLBACK(long, __wrap_syscall, long number, ...)
{
	long given[SYSCALL_ARGUMENTS];
	va_list args;

	va_start(args, number);
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		given[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_futex)
		hooks()->futex((const void *)given[0]);
	return syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
