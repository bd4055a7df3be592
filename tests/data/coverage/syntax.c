/*
 * C that counters must leave as it is. It checks itself when it is loaded. "never" marks each line
 * that is not reached, and "one way" each that is reached but has a branch that is not.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                    \
	do {                         \
		if ((call) < 0)      \
			goto failed; \
	} while (0)
#define LARGER(a, b)                            \
	({                                      \
		__typeof__(a) x = (a), y = (b); \
		x > y ? x : y;                  \
	})

struct __attribute__((packed)) pair {
	char a : 2 > 1 ? 3 : 4, b;
};

static const int table[] = {sizeof(struct pair) ? 1 : 2, '}', '"'};
static int (*const pointer)(int) = abs;

static inline int unused(void) /* never */
{
	return 1; /* never */
}

inline int has_no_other_definition(int x)
{
	return x + 1;
}

static int old_style(a, b)
int a, b;
{
	return a - b;
}

static int (*choose(int which))(int)
{
	return which ? pointer : NULL; /* one way */
}

static int dangling(int a, int b)
{
	if (a)
		if (b)
			return 1;
		else
			return 2;
	else if (b &&		/* one way */
		 !(a || b > 5)) /* one way */
		return 3;
	return 4; /* never */
}

static int falls(int x)
{
	int sum = 0, room[x + 1];

	switch (x) {
	case 1:
		sum += 1;
		__attribute__((fallthrough));
	case 2 ... 3:
		sum += 10;
		break;
		sum = 0;
	}
	switch (x) { /* one way */
	default:
		room[0] = sum;
	case 7:
		return sum + (int)sizeof(room[0] ? 'a' : 'b') - 4;
	}
}

static int jumps(int n)
{
	static const char text[] = "if (x) { return; }";
	enum {
		LIMIT = 1 ? 3 : 4
	};
	int i = 0;

	if (0)
		abort();
#pragma GCC unroll 2
	for (int k = 0; k < LIMIT; k++)
		if (k == 1)
			continue;
		else
			i++;
	do
		i += 10;
	while (i < 20);
	for (;;)
		if (i++, i > 22) /* one way */
			break;
	TRY(n);
	TRY(0 * n); /* one way */
	return i + (int)strlen(text);
failed:
	return (n ?: 5) * LARGER(n, 1); /* one way */
}

__attribute__((constructor)) static void check(void)
{
	assert(table[0] == 1 && has_no_other_definition(1) == 2 && old_style(5, 3) == 2);
	assert(choose(1)(-3) == 3);
	assert(dangling(1, 1) == 1 && dangling(1, 0) == 2 && dangling(0, 1) == 3);
	assert(falls(1) == 11 && falls(3) == 10 && falls(4) == 0);
	assert(jumps(1) == 41 && jumps(-2) == -2);
}
